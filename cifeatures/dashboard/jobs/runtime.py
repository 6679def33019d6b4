"""Telling how long some work will take, by timing it on a little."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import thread_time
from typing import NamedTuple

from cifeatures.errors import DataError
from cifeatures.parallel.stopping import until
from cifeatures.wording import LONG_SECONDS, rough_time

SECONDS_SIGNIFICANT = 1.0  # a smaller difference between two tries may be chance
MAX_SECONDS = 10.0  # of one try
GROWTH = 4


class RuntimeEstimate(NamedTuple):
    seconds: float
    is_cut_short: bool = False  # even a try took too long to finish

    @property
    def is_long(self) -> bool:
        return self.is_cut_short or self.seconds > LONG_SECONDS

    def __str__(self) -> str:
        return rough_time(self.seconds) + ", perhaps much more" * self.is_cut_short


@dataclass(frozen=True)
class RuntimeEstimator:
    """Work that consists of rounds, such as folds, each of some size, such as its rows."""

    one_round: Callable[[int], Iterable[object]]  # does a round of this size as it is iterated
    sizes: Sequence[float]  # of the real rounds
    first_size: int = 250

    def estimate(self) -> RuntimeEstimate:
        """Time ever larger rounds, until the work is surely short or one is slow enough to tell."""
        whole, largest = sum(self.sizes), round(max(self.sizes))
        if whole <= self.first_size:  # a try would be all of it
            return RuntimeEstimate(0)
        size, tries = min(self.first_size, largest), []
        while True:
            seconds = self._time(size)
            tries.append((seconds, size))
            at_most = seconds * sum(max(real_size / size, 1) for real_size in self.sizes)
            if at_most <= LONG_SECONDS and seconds < MAX_SECONDS:
                return RuntimeEstimate(at_most)
            is_significant = seconds >= min(min(tries)[0] + SECONDS_SIGNIFICANT, MAX_SECONDS)
            if len(tries) > 1 and (
                is_significant or size == largest
            ):  # the first may have compiled
                return RuntimeEstimate(
                    self._extended(min(tries), tries[-1]), seconds >= MAX_SECONDS
                )
            size = min(GROWTH * size, largest)

    def _time(self, size: int) -> float:
        def steps() -> Iterator[object]:  # so that the limit also holds while the round is set up
            yield from self.one_round(size)

        start = thread_time()
        with suppress(DataError):  # a few rows may be refused where all would not be
            deque(until(lambda: thread_time() - start > MAX_SECONDS, steps()), maxlen=0)
        return thread_time() - start

    def _extended(self, quickest: tuple[float, int], last: tuple[float, int]) -> float:
        """A round has a fixed cost and one that grows with its size, and two tries give both."""
        (least_seconds, least_size), (seconds, size) = quickest, last
        slope = (seconds - least_seconds) / (size - least_size) if size > least_size else 0
        return sum(max(seconds + slope * (real_size - size), 0) for real_size in self.sizes)
