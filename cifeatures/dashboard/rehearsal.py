"""Telling how long some work will take, by timing it on a little. Nothing here calls Streamlit."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import thread_time
from typing import NamedTuple

from cifeatures.parallel.stopping import CalledOff, Signal, heeding, never
from cifeatures.wording import rough_time

SECONDS_UNASKED = 60  # longer work waits for a person to agree
SECONDS_TELLING, MAX_SECONDS = 1.0, 6.0  # of one try
GROWTH = 4


class Estimate(NamedTuple):
    seconds: float
    is_cut_short: bool = False  # even a try took too long to finish

    @property
    def is_long(self) -> bool:
        return self.is_cut_short or self.seconds > SECONDS_UNASKED

    def __str__(self) -> str:
        return rough_time(self.seconds) + ", perhaps much more" * self.is_cut_short


@dataclass(frozen=True)
class Rehearsal:
    """Work that consists of rounds, such as folds, each of some size, such as its rows."""

    one_round: Callable[[int], Iterable[object]]  # does a round of this size as it is iterated
    sizes: Sequence[float]  # of the real rounds
    first_size: int = 250

    def estimate(self, called_off: Signal = never) -> Estimate:
        """Try ever larger rounds, until the work is surely short or a try is telling."""
        whole, largest = sum(self.sizes), round(max(self.sizes))
        if whole <= self.first_size:  # a try would be all of it
            return Estimate(0)
        size = min(self.first_size, largest)
        tries = [(size, self._time(size, called_off))]
        while True:
            size, seconds = tries[-1]
            in_proportion = seconds * sum(max(one / size, 1) for one in self.sizes)
            if (in_proportion <= SECONDS_UNASKED and seconds < MAX_SECONDS) or called_off():
                return Estimate(in_proportion)
            if len(tries) > 1:  # the first try is repeated, since it may have had to compile
                if seconds >= MAX_SECONDS:
                    return Estimate(in_proportion, is_cut_short=True)
                if size == largest or seconds >= SECONDS_TELLING:
                    return Estimate(self._extended(*tries[-2:]))
                size = min(GROWTH * size, largest)
            tries.append((size, self._time(size, called_off)))

    def _time(self, size: int, called_off: Signal) -> float:
        start = thread_time()
        with (
            suppress(CalledOff),
            heeding(lambda: called_off() or thread_time() - start > MAX_SECONDS),
        ):
            deque(self.one_round(size), maxlen=0)
        return thread_time() - start

    def _extended(self, earlier: tuple[int, float], later: tuple[int, float]) -> float:
        """A round has a fixed cost and one that grows with its size, and two tries give both."""
        size, seconds = later
        slope = seconds / size
        if earlier[0] < size:
            slope = max(seconds - earlier[1], 0) / (size - earlier[0])
        fixed = max(seconds - slope * size, 0)
        return sum(fixed + slope * one for one in self.sizes)
