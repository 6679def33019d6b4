"""What each attribute tells about the class alone, with a partner and in larger sets."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import combinations
from math import comb
from threading import Event
from time import thread_time
from typing import Any

import numpy as np
import pandas as pd

from cifeatures.bitsets import (
    Integers,
)
from cifeatures.caching import cached
from cifeatures.errors import DataError
from cifeatures.information import Floats
from cifeatures.interactions.labelled import MAX_LEVELS, LabelledTable
from cifeatures.interactions.scan import shortlist_size
from cifeatures.interactions.screen import BLOCK_WORK, MAX_BLOCK_SCORES

TRIAL_WORK = BLOCK_WORK / 5
# What a scan spends beyond counting cells, as measured on one core of an AMD EPYC.
SECONDS_PER_ROW, SECONDS_PER_PREFIX, SECONDS_PER_SCORE = 1e-7, 2e-6, 2e-8


class Survey:
    """Gains are in bits a row, less what chance alone would give, and never below zero."""

    def __init__(self, X: Any, y: Any, groups: Any = None) -> None:
        self.table = LabelledTable.of(X, y, groups)
        self.names = self.table.X.columns
        if len(self.names) < 2:
            raise DataError(
                f"An interaction needs two attributes of at most {MAX_LEVELS} values each. "
                "Bring back a column, or choose another table."
            )
        self._table, self._code = self.table.packed, self.table.code
        self._unsplit = self._code.bits(self._table.class_sizes)
        self._seconds_to_count = cache(self._time_counting)
        self.alone = self._gains(np.arange(len(self.names))[:, None])

    def best_partners(
        self, progress: Callable[[float], object] | None = None, cancel: Event | None = None
    ) -> list[tuple[str, str]]:
        """For each attribute, the pair in which it adds most. If cancelled, for the first few."""
        n = len(self.names)
        step = int(max(1, min(BLOCK_WORK / self._table.work(2), MAX_BLOCK_SCORES) // n))
        pairs: list[tuple[str, str]] = []
        for first in range(0, n, step):
            block = np.arange(first, min(first + step, n))
            bits = self._table.extension_bits(block[:, None], self._code, onward=False)
            added = self._per_row(bits) - self.alone
            added[np.arange(len(block)), block] = -np.inf
            pairs += zip(self.names[block], self.names[added.argmax(axis=1)], strict=True)
            if progress:
                progress(len(pairs) / n)
            if cancel and cancel.is_set():
                break
        return pairs

    def alone_and_jointly(self, subsets: Iterable[Sequence[str]]) -> pd.DataFrame:
        """A row an attribute, highest first.

        `jointly` is the most that it adds to the rest of any of `subsets`, and `partners` is that
        rest. If it is in none of them, `jointly` is NaN.
        """
        jointly = np.full(len(self.names), -1.0)
        partners: list[tuple[str, ...]] = [()] * len(self.names)
        by_size: dict[int, list[Sequence[str]]] = {}
        for subset in subsets:
            by_size.setdefault(len(subset), []).append(subset)
        for size, named in sorted(by_size.items()):
            sets = self._positions([name for subset in named for name in subset]).reshape(-1, size)
            whole = self._gains(sets)
            for place in range(size):
                rests = np.delete(sets, place, axis=1)
                added = (whole - self._gains(rests)).clip(min=0)
                for attribute, gain, rest in zip(sets[:, place], added, rests, strict=True):
                    if gain > jointly[attribute] + 1e-9:
                        jointly[attribute], partners[attribute] = gain, tuple(self.names[rest])
        table = pd.DataFrame(
            {
                "attribute": self.names,
                "alone": self.alone,
                "jointly": np.where(jointly < 0, np.nan, jointly),
                "partners": partners,
            }
        )
        return table.iloc[np.argsort(-np.maximum(self.alone, jointly), kind="stable")]

    def pair_interactions(self, names: Sequence[str]) -> pd.DataFrame:
        """What each pair tells beyond a scorecard, and beyond its two attributes."""
        extra = np.full((len(names), len(names)), np.nan)
        for (i, a), (j, b) in combinations(enumerate(self._positions(names).tolist()), 2):
            extra[i, j] = extra[j, i] = self.table.interaction_bits((min(a, b), max(a, b)))
        return pd.DataFrame(extra / len(self.table.y), index=list(names), columns=list(names))

    def seconds_to_scan(self, largest: int, n_permutations: int = 0) -> float:
        """Roughly how long a scan up to this size takes on one core, judged from a short trial."""
        once = sum(self._seconds_to_count(order) for order in range(2, largest + 1))
        return once + n_permutations * (once + self._seconds_to_redraw)

    @cached
    def _seconds_to_redraw(self) -> float:
        start = thread_time()
        _ = self.table.redrawn(np.random.default_rng(0)).unexplained
        return thread_time() - start

    def _time_counting(self, order: int) -> float:
        n, rng = len(self.names), np.random.default_rng(0)
        n_prefixes = int(np.clip(TRIAL_WORK / self._table.work(order) / n, 1, 300))
        subsets = np.sort([rng.choice(n, order, replace=False) for _ in range(n_prefixes)])
        start = thread_time()
        bits = self._table.extension_bits(subsets[:, :-1].copy(), self._code, onward=True)
        counting = (thread_time() - start) / int(np.isfinite(bits).sum()) * comb(n, order)
        n_shortlisted = min(comb(n, order), shortlist_size(self.table))
        ranking = comb(n - 1, order - 1) * (SECONDS_PER_PREFIX + n * SECONDS_PER_SCORE)
        return counting + SECONDS_PER_ROW * len(self.table.y) * n_shortlisted + ranking

    def _positions(self, names: Sequence[str]) -> Integers:
        return np.array([self.names.get_loc(name) for name in names], dtype=np.int64)

    def _gains(self, subsets: Integers) -> Floats:
        return self._per_row(self._table.subset_bits(subsets, self._code))

    def _per_row(self, bits: Floats) -> Floats:
        return (self._unsplit - bits).clip(min=0) / len(self.table.y)
