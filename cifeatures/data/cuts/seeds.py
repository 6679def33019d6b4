"""Rough cuts to start a search from, for columns that show nothing one at a time.

An XOR of thresholds hides its columns only when the thresholds lie near the medians, and just
then the product of the columns' median splits correlates with the class.
"""

from collections.abc import Iterable
from math import nextafter

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.cuts.scoring import Cut
from cifeatures.information import Floats
from cifeatures.parallel.stopping import stoppable

MAX_IN_PAIRS = 2000  # splits
MAX_TRIPLE_WORK = 3e9  # splits cubed, times rows
N_SEEDS = 2  # of each size
BLOCK = 64  # splits standardised at once, which keeps the copies small

Matrix = NDArray[np.float32]
# A column, the least and the most that one side holds, and the cuts that set that side apart.
Split = tuple[int, float, float, tuple[float, ...]]


class Seeds:
    """Two-way splits: at a median, round a middle half, or of one named value from the rest."""

    def __init__(self, numbers: Floats, is_nominal: NDArray[np.bool_]) -> None:
        halves: list[Split] = []
        others: list[Split] = []
        for column, values in stoppable(enumerate(numbers)):
            if splits := _splits(column, np.sort(values), is_nominal[column]):
                halves.append(splits[0])
                others += splits[1:]
        self._splits = halves + others
        self._is_secondary = np.arange(len(self._splits)) >= len(halves)
        self._sides = np.empty((len(self._splits), numbers.shape[1]), np.float32)
        for start in stoppable(range(0, len(self._splits), BLOCK)):
            block = slice(start, start + BLOCK)
            self._sides[block] = _sides(numbers, self._splits[block])

    def propose(self, residuals: Matrix) -> list[list[Cut]]:
        """The splits, pairs and triples that best match `residuals` (n_contrasts, n_rows)."""
        if not self._splits:
            return []
        singles = np.square(self._sides @ residuals.T).sum(axis=1)
        # When there are too many splits, median splits and those that show something go first.
        ranking = np.lexsort((-singles, self._is_secondary))
        sides = self._sides[ranking[:MAX_IN_PAIRS]]
        found = [(int(singles[ranking].argmax()),), *_best_pairs(sides, residuals)]
        n_main = np.count_nonzero(~self._is_secondary)
        n_in_triples = min(int(np.cbrt(MAX_TRIPLE_WORK / residuals.size)), n_main)
        found += _best_triples(sides[:n_in_triples], residuals)
        return [_cuts(self._splits[ranking[place]] for place in places) for places in found]


def _splits(column: int, ordered: Floats, is_nominal: bool) -> list[Split]:
    """A column's splits, the main one first."""
    known = ordered[: ordered.searchsorted(np.inf, "right")]
    if len(known) == 0 or known[0] == known[-1]:
        return []
    if is_nominal:
        cuts = tuple(known[:-1][known[:-1] < known[1:]].tolist())
        levels = (*cuts, known[-1]) if len(cuts) > 1 else cuts
        return [(column, level, level, cuts) for level in levels]
    below_top = known[known.searchsorted(known[-1]) - 1]
    low, median, high = (min(known[i * len(known) // 4], below_top) for i in (1, 2, 3))
    half = column, -np.inf, median, (median,)
    return [half, (column, nextafter(low, np.inf), high, (low, high))] if low < high else [half]


def _sides(numbers: Floats, splits: list[Split]) -> Matrix:
    """Which side of each split each row is on, standardised."""
    columns, least, most = np.array([split[:3] for split in splits]).T
    values = numbers[columns.astype(int)]
    sides = ((least[:, None] <= values) & (values <= most[:, None])).astype(np.float32)
    return (sides - sides.mean(axis=1, keepdims=True)) / sides.std(axis=1, keepdims=True)


def _cuts(splits: Iterable[Split]) -> list[Cut]:
    return list(dict.fromkeys(Cut(column, cut) for column, _, _, cuts in splits for cut in cuts))


def _pair_scores(sides: Matrix, residuals: Matrix) -> Matrix:
    scores = np.zeros((len(sides), len(sides)), np.float32)
    for contrast in residuals:
        products = (sides * contrast) @ sides.T
        scores += np.square(products, out=products)
    np.fill_diagonal(scores, 0)
    return scores


def _best_pairs(sides: Matrix, residuals: Matrix) -> list[tuple[int, ...]]:
    scores, pairs = _pair_scores(sides, residuals), []
    for _ in range(N_SEEDS):
        first, second = divmod(int(scores.argmax()), len(sides))
        scores[first, second] = scores[second, first] = 0
        pairs.append((first, second))
    return list(pairs)


def _best_triples(sides: Matrix, residuals: Matrix) -> list[tuple[int, ...]]:
    best = []
    for third in stoppable(range(2, len(sides))):
        scores = _pair_scores(sides[:third], residuals * sides[third])
        top = int(scores.argmax())
        best.append((scores.flat[top], (*divmod(top, third), third)))
    return [triple for _, triple in sorted(best, reverse=True)[:N_SEEDS]]
