"""A search that runs in the background, at a pace that people can follow.

Nothing here calls Streamlit. A thread exists only while the search is moving and a page keeps
calling `tend`, so a pause, a reload or a closed tab leaves none behind.
"""

import logging
import os
import threading
import time
from dataclasses import dataclass
from enum import Enum

from sklearn.base import clone

from cifeatures.dashboard.study import Result, Study
from cifeatures.errors import DataError
from cifeatures.evaluation.comparison import score_tree
from cifeatures.methods.base import Method, Snapshot

UNTENDED_SECONDS = 5
SECONDS_ON_A_NEW_BEST = 0.3
SECONDS_OF_PATIENCE = 3  # for all the generations that a default search waits in vain
_WORKING = threading.BoundedSemaphore(os.cpu_count() or 1)  # shared by all users' runs


class State(Enum):
    RUNNING, PAUSED, FINISHED, FAILED = range(4)


@dataclass
class Frame:
    """One generation, as the page replays it."""

    snapshot: Snapshot
    validation: float | None = None  # accuracy; measured when the best changes and time allows


class Run:
    def __init__(self, study: Study, method: Method, speed: float, paused: bool) -> None:
        self.study, self.method, self.speed = study, method, speed
        self.state = State.PAUSED if paused else State.RUNNING
        self.frames: list[Frame] = []
        self.error = ""
        self._search = clone(method).search(*study.training_rows())
        self._steps_owed = int(paused)
        patience = type(method)().get_params().get("patience", 1)
        self._seconds_unchanged = min(SECONDS_OF_PATIENCE / patience, SECONDS_ON_A_NEW_BEST)
        self._lock, self._interrupt = threading.Lock(), threading.Event()
        self._has_thread = False
        self._tended_at = self._may_validate_at = 0.0
        self._result: Result | None = None
        self.tend()

    @property
    def is_over(self) -> bool:
        return self.state in (State.FINISHED, State.FAILED)

    @property
    def is_moving(self) -> bool:
        return self.state is State.RUNNING or (self.state is State.PAUSED and self._steps_owed > 0)

    def tend(self) -> None:
        """Say that someone is still watching, and start a thread if there is work for one."""
        with self._lock:
            self._tended_at = time.monotonic()
            if self.is_moving and not self._has_thread:
                self._has_thread = True
                threading.Thread(target=self._work, name="cifeatures-run", daemon=True).start()

    def resume(self) -> None:
        self._change(State.RUNNING)

    def pause(self) -> None:
        self._change(State.PAUSED)

    def step(self) -> None:
        self._change(State.PAUSED, extra_steps=1)

    def stop(self) -> None:
        """End at once with the best so far. A step still under way is discarded."""
        self._change(State.FINISHED)

    def result(self) -> Result | None:
        """The best so far, with the settings that reproduce it."""
        if not self.frames:
            return None
        snapshot = self.frames[-1].snapshot
        if self._result is None or self._result.snapshot is not snapshot:
            self._result = Result(self.study, self.method, snapshot)
        return self._result

    def validation(self, frame: Frame) -> float:
        """The accuracy on the validation rows of a tree that has this generation's features."""
        if frame.validation is None:
            data, split = self.study.dataset, self.study.split
            X = frame.snapshot.representation.apply(data.X)
            frame.validation = score_tree(X, data.y, split.training, split.validation).accuracy
        return frame.validation

    def _change(self, state: State, extra_steps: int = 0) -> None:
        with self._lock:
            if not self.is_over:
                self.state = state
                self._steps_owed = self._steps_owed + extra_steps if extra_steps else 0
        self._interrupt.set()
        self.tend()

    def _work(self) -> None:
        while self._should_continue():
            start, seconds_on_show = time.monotonic(), 0.0
            try:
                with _WORKING:
                    seconds_on_show = self._advance() / self.speed
            except Exception as error:
                self._fail(error)
            if self.state is State.RUNNING:
                self._interrupt.wait(start + seconds_on_show - time.monotonic())

    def _should_continue(self) -> bool:
        with self._lock:
            self._interrupt.clear()
            watched = time.monotonic() - self._tended_at < UNTENDED_SECONDS
            self._has_thread = self.is_moving and watched
            return self._has_thread

    def _advance(self) -> float:
        """Take one step, and return how many seconds it deserves on screen at normal speed."""
        frame, previous = Frame(next(self._search)), self.frames[-1] if self.frames else None
        snapshot = frame.snapshot
        unchanged = previous is not None and _best_of(previous.snapshot) == _best_of(snapshot)
        frame.validation = previous.validation if previous and unchanged else None
        self._validate_if_time_allows(frame)
        with self._lock:
            if self.is_over:
                return 0
            if snapshot.stop_reason:
                self.state = State.FINISHED
            if previous and previous.snapshot.step == snapshot.step:  # a long step, still going
                self.frames[-1] = frame
                return 0
            self.frames.append(frame)
            self._steps_owed = max(self._steps_owed - 1, 0)
        return self._seconds_unchanged if unchanged else SECONDS_ON_A_NEW_BEST

    def _validate_if_time_allows(self, frame: Frame) -> None:
        """On a large table a tree is slow to grow, so it may take only half of the time."""
        start = time.monotonic()
        if frame.validation is None and (
            start >= self._may_validate_at or frame.snapshot.stop_reason
        ):
            self.validation(frame)
            if self.frames:  # the first may have had to wait for the compiler
                self._may_validate_at = start + 2 * (time.monotonic() - start)

    def _fail(self, error: Exception) -> None:
        self.error = str(error)
        if not isinstance(error, DataError):
            logging.getLogger(__name__).error("The search failed", exc_info=error)
            self.error = "The search failed unexpectedly. The server's log has the details."
        self._change(State.FAILED)


def _best_of(snapshot: Snapshot) -> object:
    return snapshot.subsets, snapshot.best_fitness
