"""Work that runs in the background and gives its results one at a time.

Nothing here calls Streamlit. A thread exists only while the work is moving and a page keeps
calling `tend`, so a pause, a reload or a closed tab leaves none behind.
"""

import logging
import os
import threading
import time
from collections.abc import Iterator
from enum import Enum
from typing import Generic, TypeVar

from cifeatures.errors import DataError

UNTENDED_SECONDS = 5
_WORKING = threading.BoundedSemaphore(os.cpu_count() or 1)  # shared by all users' jobs

T = TypeVar("T")


class State(Enum):
    RUNNING, PAUSED, FINISHED, FAILED = range(4)


class Job(Generic[T]):
    """Draws `results` from `source`, which must do its work only when it is asked for one.

    `ended` is set when the job is over, so a source that shares it can give up a long step.
    """

    def __init__(
        self, source: Iterator[T], ended: threading.Event | None = None, paused: bool = False
    ) -> None:
        self.results: list[T] = []
        self.state = State.PAUSED if paused else State.RUNNING
        self.error = ""
        self._source, self._ended = source, ended or threading.Event()
        self._lock, self._interrupt = threading.RLock(), threading.Event()
        self._has_thread, self._tended_at = False, 0.0
        self.tend()

    @property
    def is_over(self) -> bool:
        return self.state in (State.FINISHED, State.FAILED)

    @property
    def is_moving(self) -> bool:
        return self.state is State.RUNNING

    def tend(self) -> None:
        """Say that someone is still watching, and start a thread if there is work for one."""
        with self._lock:
            self._tended_at = time.monotonic()
            if self.is_moving and not self._has_thread:
                self._has_thread = True
                threading.Thread(target=self._work, name="cifeatures-job", daemon=True).start()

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
                self._ended.set()
        self._interrupt.set()
        self.tend()

    def _work(self) -> None:
        while self._should_continue():
            start, seconds = time.monotonic(), 0.0
            try:
                with _WORKING:
                    result = next(self._source)
                with self._lock:
                    seconds = 0 if self.is_over else self._keep(result)
            except StopIteration:
                self._change(State.FINISHED)
            except Exception as error:
                self._fail(error)
            if self.state is State.RUNNING:
                self._interrupt.wait(start + seconds - time.monotonic())

    def _should_continue(self) -> bool:
        with self._lock:
            self._interrupt.clear()
            watched = time.monotonic() - self._tended_at < UNTENDED_SECONDS
            self._has_thread = self.is_moving and watched
            return self._has_thread

    def _fail(self, error: Exception) -> None:
        self.error = str(error)
        if not isinstance(error, DataError):
            logging.getLogger(__name__).error("A background job failed", exc_info=error)
            self.error = "The work failed unexpectedly. The server's log has the details."
        self._change(State.FAILED)
