"""Rough cuts to start a search from, for columns that show nothing one at a time.

An XOR of thresholds hides its columns only when the thresholds lie near the medians, and just
then the product of the columns' median splits correlates with the class.
"""

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.cuts.scoring import Cut, Floats
from cifeatures.parallel.stopping import stoppable

MAX_IN_PAIRS = 2000  # splits
MAX_TRIPLE_WORK = 3e9  # splits cubed, times rows
N_SEEDS = 2  # of each size

Matrix = NDArray[np.float32]


class Seeds:
    """Two-way splits: at a median, round a middle half, or of one named value from the rest."""

    def __init__(self, numbers: Floats, is_nominal: NDArray[np.bool_]) -> None:
        halves, others = [], []
        for column, (values, ordered) in stoppable(
            enumerate(zip(numbers, np.sort(numbers), strict=True))
        ):
            known = ordered[: ordered.searchsorted(np.inf, "right")]
            if len(known) == 0 or known[0] == known[-1]:
                continue
            below_top = known[known.searchsorted(known[-1]) - 1]
            if is_nominal[column]:
                levels = np.unique(known)
                cuts = [Cut(column, level) for level in levels[:-1]]
                halves.append((values == levels[0], cuts))
                others += [(values == level, cuts) for level in levels[1:] if len(levels) > 2]
                continue
            low, median, high = np.minimum(known[np.arange(1, 4) * len(known) // 4], below_top)
            halves.append((values <= median, [Cut(column, median)]))
            if low < high:
                middle = (low < values) & (values <= high)
                others.append((middle, [Cut(column, low), Cut(column, high)]))
        splits = halves + others
        self._cuts = [cuts for _, cuts in splits]
        self._is_secondary = np.arange(len(splits)) >= len(halves)
        sides = np.array([side for side, _ in splits], np.float32).reshape(-1, numbers.shape[1])
        self._sides = (sides - sides.mean(axis=1, keepdims=True)) / sides.std(axis=1, keepdims=True)

    def propose(self, residuals: Matrix) -> list[list[Cut]]:
        """The splits, pairs and triples that best match `residuals` (n_contrasts, n_rows)."""
        if not self._cuts:
            return []
        singles = np.square(self._sides @ residuals.T).sum(axis=1)
        # When there are too many splits, median splits and those that show something go first.
        ranking = np.lexsort((-singles, self._is_secondary))
        sides = self._sides[ranking[:MAX_IN_PAIRS]]
        found = [(int(singles[ranking].argmax()),), *_best_pairs(sides, residuals)]
        n_in_triples = int(np.cbrt(MAX_TRIPLE_WORK / residuals.size))
        found += _best_triples(sides[:n_in_triples], residuals)
        return [
            list(dict.fromkeys(cut for split in splits for cut in self._cuts[ranking[split]]))
            for splits in found
        ]


def _pair_scores(sides: Matrix, residuals: Matrix) -> Matrix:
    scores = np.square((sides * residuals[:, None]) @ sides.T).sum(axis=0)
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
