"""What each attribute tells about the class alone, with a partner and in larger sets."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import comb
from threading import Event
from time import thread_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from cifeatures.data.binning import discretise, discretise_and_encode
from cifeatures.data.validation import check_examples
from cifeatures.errors import DataError
from cifeatures.interactions.bits import Floats, Integers
from cifeatures.interactions.labelled import MAX_LEVELS, code_beyond_chance, pack
from cifeatures.interactions.scan import BLOCK_WORK, MAX_BLOCK_SCORES

TRIAL_WORK = BLOCK_WORK / 5
# What a scan spends beyond counting cells, as measured on one core of an AMD EPYC.
SECONDS_TO_START, SECONDS_A_PREFIX, SECONDS_A_SCORE = 0.01, 2e-6, 2e-8


class Survey:
    """Gains are in bits a row, less what chance alone would give, and never below zero.

    Columns with too many values for a scan are `left_out`; `X` has the others.
    """

    def __init__(self, X: Any, y: Any) -> None:
        X, self.y, classes = check_examples(BaseEstimator(), X, y)
        discretise(pd.DataFrame([0.5, 1.5]), np.arange(2, dtype=np.int32))  # compiles, untimed
        start = thread_time()
        attributes, codes = discretise_and_encode(X, [self.y])
        kept = [i for i, one in enumerate(attributes) if one.n_levels <= MAX_LEVELS]
        self.names = pd.Index([attributes[i].name for i in kept])
        self.X, self.left_out = X[self.names], X.columns.difference(self.names).tolist()
        if len(kept) < 2 or len(classes) < 2:
            raise DataError(
                f"An interaction needs two classes, and two attributes of at most {MAX_LEVELS} "
                "values each. Bring back a column, or choose another table."
            )
        self._table = pack((codes[i] for i in kept), self.y)
        self._code = code_beyond_chance(self.y)
        self._seconds_to_pack = thread_time() - start
        self._unsplit = self._code.bits(np.bincount(self.y))
        self._seconds_to_count = cache(self._time_counting)
        self.alone = self._gains(np.arange(len(kept))[:, None])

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
        """Each pair's gain less the gains of its two attributes: negative if they overlap."""
        chosen = self._positions(names)
        pairs = np.stack(np.meshgrid(chosen, chosen, indexing="ij"), axis=-1).reshape(-1, 2)
        extra = (self._gains(pairs) - self.alone[pairs].sum(axis=1)).reshape(len(chosen), -1)
        np.fill_diagonal(extra, np.nan)
        return pd.DataFrame(extra, index=list(names), columns=list(names))

    def seconds_to_scan(self, order: int, n_permutations: int = 0) -> float:
        """Roughly how long `scan_interactions` takes on one core, judged from a short trial."""
        once = SECONDS_TO_START + self._seconds_to_pack + self._seconds_to_count(order)
        return once * (1 + n_permutations)

    def _time_counting(self, order: int) -> float:
        n, rng = len(self.names), np.random.default_rng(0)
        n_prefixes = int(np.clip(TRIAL_WORK / self._table.work(order) / n, 1, 300))
        subsets = np.sort([rng.choice(n, order, replace=False) for _ in range(n_prefixes)])
        start = thread_time()
        bits = self._table.extension_bits(subsets[:, :-1].copy(), self._code, onward=True)
        counting = (thread_time() - start) / int(np.isfinite(bits).sum()) * comb(n, order)
        return counting + comb(n - 1, order - 1) * (SECONDS_A_PREFIX + n * SECONDS_A_SCORE)

    def _positions(self, names: Sequence[str]) -> Integers:
        return np.array([self.names.get_loc(name) for name in names], dtype=np.int64)

    def _gains(self, subsets: Integers) -> Floats:
        return self._per_row(self._table.subset_bits(subsets, self._code))

    def _per_row(self, bits: Floats) -> Floats:
        return (self._unsplit - bits).clip(min=0) / len(self.y)
