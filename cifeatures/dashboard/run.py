"""A search that runs in the background, at a pace that people can follow."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sklearn.base import clone

from cifeatures.dashboard.job import Job, State
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.study import Study
from cifeatures.methods.base import Method, Snapshot

MAX_CELLS_VALIDATED_LIVE = 1_000_000  # beyond that, each tree would hold up the search
SECONDS_ON_A_NEW_BEST = 0.3
SECONDS_OF_PATIENCE = 3  # for all the generations that a default search waits in vain


@dataclass
class Frame:
    """One generation, as the page replays it."""

    snapshot: Snapshot
    validation: float | None = None  # accuracy; measured when the best changes and time allows


class Run(Job[Frame]):
    def __init__(
        self,
        study: Study,
        method: Method,
        speed: float,
        paused: bool,
        visitor_is_here: Callable[[], bool] = lambda: True,
    ) -> None:
        self.study, self.method, self.speed = study, method, speed
        self._steps_owed = int(paused)
        patience = type(method)().get_params().get("patience", 1)
        self._seconds_unchanged = min(SECONDS_OF_PATIENCE / patience, SECONDS_ON_A_NEW_BEST)
        self._may_validate_at = self._seconds_to_start = 0.0
        self._result: Result | None = None
        super().__init__(self._search(), visitor_is_here, paused)

    @property
    def frames(self) -> list[Frame]:
        return self.results

    @property
    def is_moving(self) -> bool:
        return super().is_moving or (self.state is State.PAUSED and self._steps_owed > 0)

    @property
    def validates_live(self) -> bool:
        return self.study.n_cells <= MAX_CELLS_VALIDATED_LIVE

    @property
    def seconds_left(self) -> float:
        """Of work, at the pace so far, if the search goes on to its limit of steps."""
        step, limit = self.frames[-1].snapshot.step, getattr(self.method, self.method.step_limit)
        if step == 0 or limit is None:
            return 0
        return (self.seconds - self._seconds_to_start) / step * (limit - step)

    def resume(self) -> None:
        self._change(State.RUNNING)

    def pause(self) -> None:
        with self._lock:
            self._steps_owed = 0
            self._change(State.PAUSED)

    def step(self) -> None:
        with self._lock:
            self._steps_owed = self._steps_owed + 1 if self.state is State.PAUSED else 1
            self._change(State.PAUSED)

    def result(self) -> Result | None:
        """The best so far, with the settings that reproduce it."""
        if not self.frames:
            return None
        self._result = self._result_at(self.frames[-1].snapshot)
        return self._result

    def validation(self, frame: Frame) -> float:
        """The accuracy on the validation rows of a tree that has this generation's features."""
        if frame.validation is None:
            frame.validation = self._result_at(frame.snapshot).validation.accuracy
        return frame.validation

    def _result_at(self, snapshot: Snapshot) -> Result:
        kept = self._result
        return (
            kept
            if kept and kept.snapshot is snapshot
            else Result(self.study, self.method, snapshot)
        )

    def _search(self) -> Iterator[Frame]:
        data = self.study.training
        for snapshot in clone(self.method).search(data.X, data.y, data.groups):
            frame = Frame(snapshot)
            if self._is_unchanged(snapshot):
                frame.validation = self.frames[-1].validation
            if self.validates_live:
                self._validate_if_time_allows(frame)
            yield frame

    def _keep(self, result: Frame) -> float:
        snapshot = result.snapshot
        seconds = self._seconds_unchanged if self._is_unchanged(snapshot) else SECONDS_ON_A_NEW_BEST
        if self.frames and self.frames[-1].snapshot.step == snapshot.step:  # a long step goes on
            self.frames[-1], seconds = result, 0
        else:
            self.frames.append(result)
            self._steps_owed = max(self._steps_owed - 1, 0)
        if len(self.frames) == 1 and self._seconds_to_start == 0:
            self._seconds_to_start = self.seconds
        if snapshot.stop_reason:
            self._change(State.FINISHED)
        return seconds / self.speed

    def _is_unchanged(self, snapshot: Snapshot) -> bool:
        return bool(self.frames) and _best_of(self.frames[-1].snapshot) == _best_of(snapshot)

    def _validate_if_time_allows(self, frame: Frame) -> None:
        """On a large table a tree is slow to grow, so it may take only half of the time."""
        start = time.monotonic()
        if frame.validation is None and (
            start >= self._may_validate_at or frame.snapshot.stop_reason
        ):
            _ = self.validation(frame), self.study.plain
            if self.frames:  # the first may have had to wait for the compiler
                self._may_validate_at = start + 2 * (time.monotonic() - start)


def _best_of(snapshot: Snapshot) -> object:
    return snapshot.subsets, snapshot.best_fitness, snapshot.beam
