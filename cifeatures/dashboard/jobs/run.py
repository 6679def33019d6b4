"""A search that runs in the background, at a pace that people can follow."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from math import inf

import pandas as pd
from sklearn.base import clone

from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.study import Study
from cifeatures.exports.link import Link
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.population import Improvement
from cifeatures.methods.story import drops_the_best, improvements

MAX_CELLS_VALIDATED_LIVE = 1_000_000  # beyond that, each tree would hold up the search
MAX_POPULATION_BYTES = 20_000_000  # kept for replay; beyond that, the oldest generations go
# How long a step stays on screen, at normal speed.
SECONDS_ON_A_GAIN, SECONDS_ON_A_SMALL_GAIN, SECONDS_ON_A_PLATEAU = 0.6, 0.25, 0.15
PLATEAU_DECAY, LEAST_SECONDS = 0.8, 0.005  # so that a hundred unchanged steps take about a second
SMALL_GAIN = 0.005  # of the fitness


@dataclass
class Frame:
    """One step, as the page replays it."""

    snapshot: Snapshot
    improvements: tuple[Improvement, ...] = ()
    validation: float | None = None  # accuracy; measured when the best changes and time allows
    is_thinned: bool = False  # whether its population has been let go


class SearchRun:
    """A search, whose job gives a `Frame` for each step.

    If it is `paused`, it takes one step. If it comes from a `link`, it stops where the sender did.
    """

    def __init__(
        self,
        study: Study,
        method: Method,
        speed: float,
        paused: bool,
        link: Link | None = None,
        is_watched: bool = True,
    ) -> None:
        self.study, self.method, self.speed, self.link = study, method, speed, link
        self.validates_live = is_watched and study.n_cells <= MAX_CELLS_VALIDATED_LIVE
        self.job = Job(self._search, study=study)
        self.frames = self.job.results
        self._pause_at = 1 if paused else inf  # frames
        self.replayed: int | None = None  # the position of the frame on show, if not the last
        self.picked: int | None = None  # the rank of the individual on show
        self.drops_the_best = False  # known once it has finished
        self._names = tuple(study.dataset.X.columns)
        self._n_unchanged = self._population_bytes = 0
        self._may_validate_at = self._seconds_to_start = 0.0
        self._result: Result | None = None

    @property
    def is_playing(self) -> bool:
        """Moving, and not just for a step."""
        return self.job.is_running and self._pause_at == inf

    @property
    def seconds_left(self) -> float:
        """Of work, at the pace so far, if the search goes on to its limit of steps."""
        step, limit = self.frames[-1].snapshot.step, getattr(self.method, self.method.step_limit)
        if step == 0 or limit is None:
            return 0
        return (self.job.ticket.elapsed_seconds - self._seconds_to_start) / step * (limit - step)

    def play(self) -> None:
        self._pause_at, self.replayed, self.picked = inf, None, None
        self.job.resume()

    def step(self) -> None:
        """Take one more step, beyond any that are still owed, and pause."""
        is_stepping = self.job.is_running and not self.is_playing
        self._pause_at = (self._pause_at if is_stepping else len(self.frames)) + 1
        self.replayed = self.picked = None
        self.job.resume()

    def replay(self, position: int, rank: int | None = None) -> None:
        """Pause, and show that frame, and perhaps one of its individuals."""
        if not self.job.is_over:
            self.job.pause()
        self.replayed, self.picked = position, rank

    def name_of(self, snapshot: Snapshot) -> str:
        return "the start" if snapshot.is_partial else f"{self.method.step_name} {snapshot.step}"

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
            for other in list(self.frames):  # or the curve would rise later than the search did
                if _best_of(other.snapshot) == _best_of(frame.snapshot):
                    other.validation = frame.validation
        return frame.validation

    def validation_curve(self, seconds: float) -> pd.Series:
        """Accuracy by step. A fast run skips measurements, so up to `seconds` go on them."""
        frames, deadline = list(self.frames), time.monotonic() + seconds
        for _, alike in groupby(frames, lambda frame: frame.snapshot.best_fitness):
            if time.monotonic() < deadline:
                self.validation(next(alike))
        self.validation(frames[-1])
        steps = [frame.snapshot.step for frame in frames]
        return pd.Series([frame.validation for frame in frames], steps, dtype=float).dropna()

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
            if self._is_past_the_link(snapshot):
                break
            frame, seconds = self._frame_of(snapshot), 0.0
            self.job.yield_turn()  # a step that ends during a pause is not shown until afterwards
            if self._is_the_same_step(snapshot):
                frame.improvements = self.frames[-1].improvements + frame.improvements
                self.frames[-1] = frame
            else:
                yield frame
                seconds = self._seconds_on(frame)
                self._keep_within_memory(frame)
            if snapshot.stop_reason:
                break
            self._seconds_to_start = self._seconds_to_start or self.job.ticket.elapsed_seconds
            if len(self.frames) >= self._pause_at:
                self.job.pause()
            self.job.yield_turn(seconds / self.speed if self.is_playing else 0)
        self.job.stop()  # the page need not wait for the method to tidy up

    def _frame_of(self, snapshot: Snapshot) -> Frame:
        last = self.frames[-1] if self.frames else None
        earlier, higher_is_better = last.snapshot if last else None, self.method.higher_is_better
        frame = Frame(snapshot, improvements(earlier, snapshot, self._names, higher_is_better))
        if last and _best_of(last.snapshot) == _best_of(snapshot) and not frame.improvements:
            frame.validation = last.validation
        if self.validates_live:
            self._validate_if_time_allows(frame)
        if snapshot.stop_reason:
            self.drops_the_best = drops_the_best(snapshot, self._names)
        for improvement in frame.improvements:
            _ = improvement.after.formulas  # or the page would have to wait for them
        return frame

    def _is_the_same_step(self, snapshot: Snapshot) -> bool:
        """A long step is reported more than once. Each find within the first is a step to see."""
        if not self.frames:
            return False
        last = self.frames[-1]
        is_a_find = last.snapshot.is_partial and last.improvements
        return snapshot is last.snapshot or (snapshot.step == last.snapshot.step and not is_a_find)

    def _seconds_on(self, frame: Frame) -> float:
        """Time on screen goes to where things happen."""
        if not frame.improvements:
            self._n_unchanged += 1
            decay = PLATEAU_DECAY ** (self._n_unchanged - 1)
            return max(SECONDS_ON_A_PLATEAU * decay, LEAST_SECONDS)
        self._n_unchanged = 0
        least = SMALL_GAIN * abs(frame.snapshot.best_fitness)
        is_small = all(change.before and change.gain < least for change in frame.improvements)
        return SECONDS_ON_A_SMALL_GAIN if is_small else SECONDS_ON_A_GAIN

    def _keep_within_memory(self, new: Frame) -> None:
        """Let the oldest populations go, first those that brought no improvement."""
        self._population_bytes += new.snapshot.population.n_bytes if new.snapshot.population else 0
        if self._population_bytes <= MAX_POPULATION_BYTES:
            return
        for frame in sorted(self.frames[:-2], key=lambda frame: bool(frame.improvements)):
            if frame.snapshot.population and self._population_bytes > MAX_POPULATION_BYTES:
                self._population_bytes -= frame.snapshot.population.n_bytes
                frame.snapshot, frame.is_thinned = replace(frame.snapshot, population=None), True

    def _is_past_the_link(self, snapshot: Snapshot) -> bool:
        """A long step is reported more than once, so only what follows shows that it is whole."""
        if not self.frames or not self.link or self.link.halted_at is None:
            return False
        if self.frames[-1].snapshot.is_partial:
            return False
        last = self.frames[-1].snapshot.step
        return last >= self.link.halted_at and (snapshot.step > last or bool(snapshot.stop_reason))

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
    return snapshot.best_fitness, snapshot.subsets, snapshot.beam
