"""Progress on stderr: a bar if that is a terminal, and anywhere an estimate for long work."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from math import ceil
from threading import Event, RLock, Thread
from time import monotonic
from typing import Self, TypeVar

from tqdm import tqdm

from cifeatures.wording import LONG_SECONDS, rough_time

Item = TypeVar("Item")

TICK_SECONDS = 0.25
SECONDS_TO_JUDGE = 3  # of watching the pace

tqdm.set_lock(RLock())  # its own is a semaphore, which Python reports as leaked after Ctrl-C


class Progress:
    """A context for one stage of a command. A thread keeps its clock moving during a long step.

    `at_most` means that the work may end before `total`. `at_once` is for a few long steps,
    of which that many run together.
    """

    def __init__(
        self, label: str, total: float | None = None, *, at_most: bool = False, at_once: int = 0
    ) -> None:
        self._label, self._total, self._at_most, self._at_once = label, total, at_most, at_once
        self._first: tuple[float, float] | None = None  # seconds and work done, at the first step
        self._latest = (0.0, 0.0)
        self._seconds_told, self._warned = 0.0, False
        self._over = Event()

    def __enter__(self) -> Self:
        width, height = shutil.get_terminal_size()  # tqdm hides if a terminal reports no size
        layout = "{l_bar}{bar}| {elapsed}" if self._total else "{desc} {elapsed}"
        if self._total and not self._at_most:
            layout += ", {remaining} left"
        self._bar = tqdm(
            desc=self._label,
            total=self._total,
            leave=False,
            ncols=width - 1,
            nrows=height,
            bar_format=layout,
            disable=None,
        )
        self._start, self._ticker = monotonic(), Thread(target=self._tick, daemon=True)
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._ticker.join()
        self._bar.close()

    def reach(self, done: float) -> None:
        if done > self._latest[1]:
            self._bar.n, self._latest = done, (monotonic() - self._start, done)
            self._first = self._first or self._latest

    def counting(self, steps: Iterable[Item]) -> Iterator[Item]:
        for done, step in enumerate(steps, start=1):
            self.reach(done)
            yield step

    def estimate(self, elapsed: float) -> str | None:
        """What to tell now: that over a minute is left, or that it takes twice what was told."""
        seconds = self._seconds_in_all()
        if seconds is None:
            n_rounds = ceil(self._total / self._at_once) if self._total and self._at_once else 0
            if self._warned or elapsed * n_rounds <= LONG_SECONDS:
                return None
            self._warned = True
            return f"{self._label} may take more than a minute. Ctrl-C stops it."
        if seconds <= max(LONG_SECONDS, elapsed, 2 * self._seconds_told):
            return None
        self._seconds_told, time = seconds, rough_time(seconds)
        if self._at_most:
            return f"{self._label} takes {time} in all, unless it ends early. Ctrl-C stops it."
        return f"{self._label} takes {time} in all. Ctrl-C stops it."

    def _seconds_in_all(self) -> float | None:
        if not self._total or not self._first:
            return None
        seconds, done = self._latest
        if self._at_once:
            return seconds / ceil(done / self._at_once) * ceil(self._total / self._at_once)
        # The first step also compiles kernels or starts workers, so it does not set the pace.
        watched, gained = seconds - self._first[0], done - self._first[1]
        if watched < SECONDS_TO_JUDGE:
            return None
        return seconds + (self._total - done) * watched / gained

    def _tick(self) -> None:
        while not self._over.wait(TICK_SECONDS):
            if estimate := self.estimate(monotonic() - self._start):
                self._bar.clear()
                print(estimate, file=sys.stderr)
            self._bar.refresh()
