"""Choosing groups of cuts by the minimum description length (MDL) principle.

Fayyad and Irani (1993) judge the cuts of one column that way. Here cuts in several columns are
judged together, since neither half of `(x > a) XOR (y > b)` gains anything alone.

Seed with rough splits, and their pairs and triples. Hill-climb from the best seed, by moving,
dropping and adding cuts. Repeat on what the best group leaves unexplained. Thresholds fitted to
random labels would look like signal to the search that follows, so a cut's cost grows with the
columns and positions tried.
"""

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import Codes
from cifeatures.data.cuts.scoring import Cells, Cut, CutScorer
from cifeatures.data.cuts.seeds import Matrix, Seeds
from cifeatures.information import Floats

MARGIN = 3.0  # bits that cuts must save beyond their cost
# Where effects merely add, every further cut gains a little, and no feature needs it.
MIN_CUT_GAIN, MIN_GROUP_GAIN = 0.04, 0.1  # shares of what was left to explain
MAX_GROUPS = 6
MAX_GROUP_SIZE = 16
MAX_CONTRASTS = 4  # classes that guide the seeds
MAX_WORK = 30_000_000  # values looked at; a count, not a clock, so that results repeat


def find_groups(
    numbers: Floats, is_nominal: NDArray[np.bool_], y: Codes, max_cuts: int
) -> tuple[list[list[Cut]], list[Cut]]:
    """Groups of cuts that pay together, best first; and cuts in other columns that pay alone.

    `numbers` is (n_columns, n_rows). Nominal columns come as codes, to serve as partners.
    """
    scorer, seeds = CutScorer(numbers, y), Seeds(numbers, is_nominal)
    search = _CutSearch(scorer, np.where(is_nominal, MAX_GROUP_SIZE, max_cuts))
    commonest = np.argsort(-np.bincount(y))[: min(scorer.n_classes - 1, MAX_CONTRASTS)]
    residuals = _unexplained((y == commonest[:, None]).astype(np.float32), scorer.cells([]))
    groups: list[list[Cut]] = []
    while len(groups) < MAX_GROUPS and scorer.work < MAX_WORK:
        refined = {frozenset(search.refine(seed)) for seed in seeds.propose(residuals)}
        starts = sorted(sorted(cuts) for cuts in refined if cuts - search.adopted)
        best = search.climb(min(starts, key=scorer.bits, default=[]))
        if set(best) <= search.adopted or scorer.bits(best) > scorer.bits([]) - MARGIN:
            break
        search.adopt(best)
        groups.append(best)
        before, residuals = residuals, _unexplained(residuals, scorer.cells(best))
        if np.square(residuals).sum() > (1 - MIN_GROUP_GAIN) * np.square(before).sum():
            break

    values, savings = scorer.best_cuts([])
    used = {cut.column for cut in search.adopted if cut.value < np.inf}
    paying = np.flatnonzero(savings > MARGIN).tolist()
    return groups, [Cut(column, values[column]) for column in paying if column not in used]


def move_cut(scorer: CutScorer, others: list[Cut], column: int) -> tuple[Cut, float]:
    """The best cut of `column` beside `others`, and the bits that it saves."""
    values, savings = scorer.best_cuts(others, slice(column, column + 1))
    return Cut(column, values[0]), savings[0]


class _CutSearch:
    def __init__(self, scorer: CutScorer, max_cuts: NDArray[np.integer]) -> None:
        self.scorer, self.max_cuts = scorer, max_cuts
        self.adopted: set[Cut] = set()

    def climb(self, best: list[Cut]) -> list[Cut]:
        """Add cuts while the description shortens."""
        while len(best) < MAX_GROUP_SIZE and self.scorer.work < MAX_WORK:
            longer, saving = self._extend(best)
            if saving <= 0:  # one end of an interval may not pay without the other
                longer, _ = self._extend(longer)
            longer = self.refine(longer)
            if self.scorer.bits(longer) >= (1 - MIN_CUT_GAIN) * self.scorer.bits(best):
                break
            best = longer
        return best

    def adopt(self, group: list[Cut]) -> None:
        self.adopted.update(group)
        for cut in group:
            self.scorer.adopt(cut)
        for column in np.flatnonzero(self._cuts_left([]) <= 0).tolist():
            self.scorer.close(column)

    def _extend(self, cuts: list[Cut]) -> tuple[list[Cut], float]:
        values, savings = self.scorer.best_cuts(cuts)
        is_open = self._cuts_left([]) > 0  # a closed column can still reuse its cuts
        is_full = is_open & (self._cuts_left(cuts) <= 0)
        savings[is_full] = -np.inf
        column = int(savings.argmax())
        is_possible = savings[column] > -np.inf
        return [*cuts, Cut(column, values[column])] if is_possible else cuts, savings[column]

    def refine(self, cuts: list[Cut]) -> list[Cut]:
        """Move each cut to its best place given the others; after one sweep, drop weak ones."""
        if not self._fits(cuts):
            return []
        for sweep in range(6):
            before, cuts = cuts, []
            for position, old in enumerate(before):
                others = cuts + before[position + 1 :]
                cut, saving = move_cut(self.scorer, others, old.column)
                if saving > (MARGIN if sweep else -np.inf) and cut not in others:
                    cuts.append(cut if self._fits([*others, cut]) else old)
            if sweep and cuts == before:
                break
        return cuts

    def _fits(self, cuts: list[Cut]) -> bool:
        return bool((self._cuts_left(cuts) >= 0).all())

    def _cuts_left(self, cuts: list[Cut]) -> NDArray[np.integer]:
        """How many more cuts each column may have."""
        n_left = self.max_cuts.copy()
        for cut in self.adopted.union(cuts):
            n_left[cut.column] -= 1
        return n_left


def _unexplained(residuals: Matrix, cells: Cells) -> Matrix:
    """`residuals` less their mean in each cell."""
    sizes = np.maximum(np.bincount(cells), 1)
    return np.array([row - (np.bincount(cells, row) / sizes)[cells] for row in residuals], "f4")
