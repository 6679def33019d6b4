"""A search that runs in the background, at a pace that people can follow."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from sklearn.base import clone

from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.study import Study
from cifeatures.exports.link import Link
from cifeatures.methods.base import Method, Snapshot

MAX_CELLS_VALIDATED_LIVE = 1_000_000  # beyond that, each tree would hold up the search
SECONDS_ON_A_NEW_BEST = 0.3
SECONDS_OF_PATIENCE = 3  # for all the generations that a default search waits in vain


@dataclass
class Frame:
    """One generation, as the page replays it."""

    snapshot: Snapshot
    validation: float | None = None  # accuracy; measured when the best changes and time allows


class Run:
    """A search, whose job gives a `Frame` for each step.

    If it is `paused`, it takes one step. If it comes from a `link`, it stops where the sender did.
    """

    def __init__(
        self, study: Study, method: Method, speed: float, paused: bool, link: Link | None = None
    ) -> None:
        self.study, self.method, self.speed, self.link = study, method, speed, link
        self.job = Job(self._search, study=study)
        self.frames = self.job.results
        self._pause_at = 1 if paused else inf  # frames
        patience = type(method)().get_params().get("patience", 1)
        self._seconds_unchanged = min(SECONDS_OF_PATIENCE / patience, SECONDS_ON_A_NEW_BEST)
        self._may_validate_at = self._seconds_to_start = 0.0
        self._result: Result | None = None

    @property
    def is_playing(self) -> bool:
        """Moving, and not just for a step."""
        return self.job.is_moving and self._pause_at == inf

    @property
    def validates_live(self) -> bool:
        return self.study.n_cells <= MAX_CELLS_VALIDATED_LIVE

    @property
    def seconds_left(self) -> float:
        """Of work, at the pace so far, if the search goes on to its limit of steps."""
        step, limit = self.frames[-1].snapshot.step, getattr(self.method, self.method.step_limit)
        if step == 0 or limit is None:
            return 0
        return (self.job.ticket.seconds_so_far - self._seconds_to_start) / step * (limit - step)

    def play(self) -> None:
        self._pause_at = inf
        self.job.resume()

    def step(self) -> None:
        """Take one more step, beyond any that are still owed, and pause."""
        is_stepping = self.job.is_moving and not self.is_playing
        self._pause_at = (self._pause_at if is_stepping else len(self.frames)) + 1
        self.job.resume()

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
        search = clone(self.method).search(data.X, data.y, data.groups)
        for snapshot in search:
            frame, seconds = Frame(snapshot), SECONDS_ON_A_NEW_BEST
            if self._is_unchanged(snapshot):
                frame.validation, seconds = self.frames[-1].validation, self._seconds_unchanged
            if self.validates_live:
                self._validate_if_time_allows(frame)
            if self._is_past_the_link(snapshot):
                break
            self.job.rest()  # a step that ends during a pause is not shown until afterwards
            if self.frames and self.frames[-1].snapshot.step == snapshot.step:  # a long step
                self.frames[-1], seconds = frame, 0
            else:
                yield frame
            if snapshot.stop_reason:
                break
            self._seconds_to_start = self._seconds_to_start or self.job.ticket.seconds_so_far
            if len(self.frames) >= self._pause_at:
                self.job.pause()
            self.job.rest(seconds / self.speed if self.is_playing else 0)
        self.job.stop()  # the page need not wait for the method to tidy up

    def _is_past_the_link(self, snapshot: Snapshot) -> bool:
        """A long step is reported more than once, so only what follows shows that it is whole."""
        if not self.frames or not self.link or self.link.halted_at is None:
            return False
        last = self.frames[-1].snapshot.step
        return last >= self.link.halted_at and (snapshot.step > last or bool(snapshot.stop_reason))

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
