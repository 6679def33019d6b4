"""Work that runs in the background and gives its results one at a time.

Nothing here calls Streamlit. A thread exists only while the work is moving and its visitor is
there, so a pause, a reload or a closed tab leaves none behind.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from enum import Enum
from typing import Generic, TypeVar

from joblib import cpu_count

from cifeatures.dashboard.turns import Ticket, Turns
from cifeatures.errors import NO_MEMORY, DataError
from cifeatures.parallel.stopping import CalledOff, heeding

SECONDS_TO_RECONNECT = 10  # after that, a step under way is given up
SECONDS_UNNOTICED = 0.5  # a wait shorter than this is not worth a message
# Shared by all visitors. More threads would only fight the pages for Python's global lock.
_TURNS = Turns(places=min(cpu_count(), 4))

T = TypeVar("T")


class State(Enum):
    RUNNING, PAUSED, FINISHED, FAILED = range(4)


class Job(Generic[T]):
    """Draws `results` from `source`, which must do its work only when it is asked for one.

    It begins at the first `tend`. A click can end a page's script at any line, and a job that had
    begun before it was stored would run on with nobody to stop it.
    """

    def __init__(
        self,
        source: Iterator[T],
        visitor_is_here: Callable[[], bool] = lambda: True,
        paused: bool = False,
    ) -> None:
        self.results: list[T] = []
        self.state = State.PAUSED if paused else State.RUNNING
        self.error = ""
        self._source, self._visitor_is_here, self._ticket = source, visitor_is_here, Ticket()
        self._lock, self._interrupt = threading.RLock(), threading.Event()
        self._over = threading.Event()
        self._thread: threading.Thread | None = None
        self._started_at = self._seen_at = time.monotonic()

    @property
    def is_over(self) -> bool:
        return self.state in (State.FINISHED, State.FAILED)

    @property
    def is_moving(self) -> bool:
        return self.state is State.RUNNING

    @property
    def number(self) -> int:
        """No other job has it, whereas `id` is reused."""
        return self._ticket.number

    @property
    def age(self) -> float:
        return time.monotonic() - self._started_at

    @property
    def seconds(self) -> float:
        """How long it has worked, without the time in the queue."""
        return self._ticket.seconds_so_far

    @property
    def place_in_queue(self) -> int | None:
        """1 if it goes next, and None unless it has been kept waiting."""
        kept_waiting = time.monotonic() - self._ticket.since > SECONDS_UNNOTICED
        return _TURNS.place_of(self._ticket) if kept_waiting else None

    def tend(self) -> None:
        """Begin, or go on if the job was left waiting when its visitor lost the connection."""
        with self._lock:
            self._seen_at = time.monotonic()
            if self.is_moving and self._thread is None:
                self._thread = threading.Thread(None, self._work, "cifeatures-job", daemon=True)
                self._thread.start()

    def wait(self, seconds: float) -> bool:
        """Whether it is over, after waiting at most so long."""
        return self._over.wait(seconds)

    def stop(self) -> None:
        """End at once with what has arrived. A step still under way is discarded."""
        self._change(State.FINISHED)

    def _keep(self, result: T) -> float:
        """Add a result, and return the least seconds from this step's start to the next's."""
        self.results.append(result)
        return 0

    def _change(self, state: State) -> None:
        with self._lock:
            if not self.is_over:
                self.state = state
            if self.is_over:
                self._source = iter(())  # frees whatever the work was holding
                self._over.set()
        self._interrupt.set()
        self.tend()

    def _work(self) -> None:
        source = self._source
        while self._should_continue():
            if _TURNS.take(self._ticket, self._is_wanted):
                next_start = time.monotonic() + self._take_step(source)
                if self.state is State.RUNNING and next_start > time.monotonic():
                    _TURNS.leave(self._ticket)
                    self._interrupt.wait(next_start - time.monotonic())

    def _take_step(self, source: Iterator[T]) -> float:
        try:
            with heeding(self._is_called_off):
                result = next(source)
            with self._lock:
                return 0 if self.is_over else self._keep(result)
        except (StopIteration, CalledOff):
            self._change(State.FINISHED)
        except Exception as error:
            self._fail(error)
        return 0

    def _should_continue(self) -> bool:
        with self._lock:
            self._interrupt.clear()
            if not self._is_wanted():
                self._thread = None
                _TURNS.leave(self._ticket)
            return self._thread is not None

    def _is_wanted(self) -> bool:
        return self.is_moving and self._visitor_is_here()

    def _is_called_off(self) -> bool:
        """The library asks this often during a long step, so shorter jobs can pass here too."""
        is_own_thread = threading.current_thread() is self._thread
        if is_own_thread and not _TURNS.take(self._ticket, self._is_worth_finishing):
            self.stop()
        return self.is_over

    def _is_worth_finishing(self) -> bool:
        if self._visitor_is_here():
            self._seen_at = time.monotonic()
        return not self.is_over and time.monotonic() - self._seen_at < SECONDS_TO_RECONNECT

    def _fail(self, error: Exception) -> None:
        self.error = str(error)
        if isinstance(error, MemoryError):
            self.error = NO_MEMORY
        elif not isinstance(error, DataError):
            logging.getLogger(__name__).error("A background job failed", exc_info=error)
            self.error = "The work failed unexpectedly. The server's log has the details."
        self._change(State.FAILED)
