"""Work that runs on a thread of its own and gives its results one at a time."""

import logging
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from joblib import cpu_count

from cifeatures.dashboard.jobs.queue import Queue, Ticket
from cifeatures.dashboard.jobs.runtime import RuntimeEstimate, RuntimeEstimator
from cifeatures.dashboard.study import Study
from cifeatures.errors import NO_MEMORY, DataError
from cifeatures.parallel.stopping import Cancelled, cancel_scope, checkpoint, taking_turns

POLL_SECONDS = 0.5  # for a visitor who has lost the connection
# Shared by all visitors. More threads would only fight the pages for Python's global lock.
QUEUE = Queue(places=min(cpu_count(), 4))

T = TypeVar("T")


@dataclass(eq=False, repr=False)
class Job(Generic[T]):
    """A task that can be stopped, with its results so far.

    At each `checkpoint` of the library it lets shorter jobs pass, and waits if its visitor is away.

    Parameters
    ----------
    steps : callable
        Gives the results. It is called on the job's thread, so it must not call Streamlit.
    estimator : RuntimeEstimator, optional
        If it finds the work long, the job sets `estimate` and pauses until it is resumed.
    total : int
        How many results to expect.
    unit, made_by : str
        What the results are, such as "folds", and the data and settings behind them.
    about : object
        Whatever a page needs in order to draw the results.
    study : Study, optional
        The table that it uses. Choosing another one stops it.
    """

    steps: Callable[[], Iterable[T]]
    estimator: RuntimeEstimator | None = None
    total: int = 1
    unit: str = ""
    made_by: str = ""
    about: Any = None
    study: Study | None = None

    def __post_init__(self) -> None:
        self.results: list[T] = []
        self.error = ""
        self.share_done = 0.0
        self.estimate: RuntimeEstimate | None = None
        self.is_paused = False
        self.ticket = Ticket()
        self._over, self._changed = threading.Event(), threading.Event()

    @property
    def is_over(self) -> bool:
        return self._over.is_set()

    @property
    def is_running(self) -> bool:
        return not (self.is_over or self.is_paused)

    def start(self, is_connected: Callable[[], bool] = lambda: True) -> None:
        self._is_connected = is_connected
        threading.Thread(target=self._work, name="cifeatures-job", daemon=True).start()

    def pause(self) -> None:
        """It takes effect when the work next calls `yield_turn`."""
        self.is_paused = True

    def resume(self) -> None:
        self.is_paused, self.estimate = False, None
        self._changed.set()

    def stop(self) -> None:
        """End at once with what has arrived. A step still under way is discarded."""
        self._over.set()
        self._changed.set()

    def wait(self, seconds: float) -> bool:
        """Whether it is over, after waiting at most so long."""
        return self._over.wait(seconds)

    def report_progress(self, share: float) -> None:
        """For work with one long step, to call from within it. It is also a checkpoint."""
        self.share_done = share
        checkpoint()

    def yield_turn(self, seconds: float = 0) -> None:
        """For the work to call. It gives up its turn for so long, and for as long as any pause."""
        if seconds:
            QUEUE.leave(self.ticket)
            self._sleep(seconds)
        while self.is_paused and not self.is_over:
            QUEUE.leave(self.ticket)
            self._sleep(None)
        checkpoint()

    def pause_if_long(self, estimator: RuntimeEstimator | None) -> None:
        """For the work to call. If it would take long, set `estimate` and wait to be resumed."""
        if estimator and (estimate := estimator.estimate()).is_long:
            self.estimate = estimate
            self.pause()
            self.yield_turn()

    def _work(self) -> None:
        try:
            with taking_turns(self._wait_for_turn), cancel_scope(self._over.is_set):
                self.pause_if_long(self.estimator)
                for result in self.steps():
                    checkpoint()
                    self.results.append(result)
                    self.share_done = min(len(self.results) / self.total, 1)
        except Cancelled:
            pass
        except DataError as error:
            self.error = str(error)
        except MemoryError:
            self.error = NO_MEMORY
        except Exception:
            logging.getLogger(__name__).exception("A background job failed")
            self.error = "The work failed unexpectedly. The server's log has the details."
        finally:
            del self.steps, self.estimator, self._is_connected  # and all that they hold
            QUEUE.leave(self.ticket)
            self.stop()

    def _wait_for_turn(self) -> None:
        def is_wanted() -> bool:
            return not self.is_over and self._is_connected()

        while not QUEUE.wait_for_turn(self.ticket, is_wanted) and not self.is_over:
            self._sleep(POLL_SECONDS)

    def _sleep(self, seconds: float | None) -> None:
        """`resume` and `stop` cut it short."""
        self._changed.wait(seconds)
        self._changed.clear()
