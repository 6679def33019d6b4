"""The description length of a set of cuts: naming them, then the classes in each of their cells."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import Codes
from cifeatures.information import Floats, adaptive_bits, adaptive_steps
from cifeatures.jit import kernel
from cifeatures.parallel.stopping import checkpoint, stoppable

Cells = NDArray[np.intp]
Places = NDArray[np.uint32]
CALL_WORK = 3000  # the overhead of a scan, in values
NO_CUT, NEW_CUT, KNOWN_CUT = range(3)  # the kinds of position, each with its cost


class Cut(NamedTuple):
    """Rows up to `value` against the rest and the missing. At infinity: known against missing."""

    column: int
    value: float


class CutScorer:
    """Scores cuts on `numbers` (n_columns, n_rows), in bits."""

    def __init__(self, numbers: Floats, y: Codes) -> None:
        self.numbers, self.y = numbers, y
        self.n_classes = int(y.max()) + 1
        self.work = 0  # values looked at so far
        self._logs = adaptive_steps(len(y), self.n_classes)
        # Position i stands for the cut after the i-th smallest value.
        self._order = np.empty(numbers.shape, np.uint32)
        self._kinds = np.full(numbers.shape, NO_CUT, np.uint8)
        self._last_known = len(y) - 1 - np.isnan(numbers).sum(axis=1)
        for column, values in stoppable(enumerate(numbers)):
            self._order[column] = order = values.argsort()
            ordered = values[order]
            self._kinds[column, :-1] = ordered[:-1] < ordered[1:]  # True is NEW_CUT
        self._column_bits = np.log2(len(numbers)) + 1
        self._cut_bits = np.tile([np.inf, self._column_bits, self._column_bits], (len(numbers), 1))
        self._cut_bits[:, NEW_CUT] += np.log2(np.maximum(self._kinds.sum(axis=1, dtype=int), 1))
        self._has_gaps = (self._last_known >= 0) & (self._last_known < len(y) - 1)
        self._kinds[self._has_gaps, self._last_known[self._has_gaps]] = KNOWN_CUT

    def cells(self, cuts: Iterable[Cut]) -> Cells:
        """A small number for each row, equal for rows that no cut separates."""
        cells = np.zeros(len(self.y), np.intp)
        for count, (column, value) in enumerate(cuts, 1):
            cells = 2 * cells + (self.numbers[column] <= value)
            if count % 6 == 0:  # renumber, so that the numbers stay small
                cells = (np.cumsum(np.bincount(cells) > 0) - 1)[cells]
        return cells

    def bits(self, cuts: list[Cut]) -> float:
        """Classes are coded adaptively in each cell (Krichevsky-Trofimov, for two classes)."""
        cells, n_classes = self.cells(cuts), self.n_classes
        counts = np.bincount(cells * n_classes + self.y, minlength=(cells.max() + 1) * n_classes)
        label_bits = adaptive_bits(counts.reshape(-1, n_classes), prior=1 / n_classes).sum()
        return label_bits + sum(map(self._cost_bits, cuts))

    def best_cuts(self, given: list[Cut], columns: slice = slice(None)) -> tuple[Floats, Floats]:
        """For each of `columns`, the value of the best cut to add, and the bits that it saves."""
        checkpoint()
        cells, order = self.cells(given), self._order[columns]
        self.work += order.size + cells.size + CALL_WORK
        first = cells * (self.n_classes + 1)
        groups = np.array([first + self.y, first + self.n_classes])
        sizes = np.bincount(groups.ravel())
        best, savings = np.zeros(len(order), np.intp), np.full(len(order), -np.inf)
        kinds, cut_bits = self._kinds[columns], self._cut_bits[columns]
        _scan(
            order, kinds, cut_bits, groups, sizes, self._logs, np.empty_like(sizes), best, savings
        )
        lines = np.arange(len(order))
        values = self.numbers[columns][lines, order[lines, best]]
        values[self._has_gaps[columns] & (best == self._last_known[columns])] = np.inf
        return values, savings

    def adopt(self, cut: Cut) -> None:
        """Once a cut is chosen, using it again costs only the naming of its column."""
        self._kinds[self._position(cut)] = KNOWN_CUT

    def close(self, column: int) -> None:
        """Allow no further cuts in `column` than those adopted."""
        cut_bits = self._cut_bits[column]
        cut_bits[cut_bits > self._column_bits] = np.inf

    def _cost_bits(self, cut: Cut) -> float:
        return self._cut_bits[cut.column, self._kinds[self._position(cut)]]

    def _position(self, cut: Cut) -> tuple[int, int]:
        return cut.column, int(np.count_nonzero(self.numbers[cut.column] <= cut.value)) - 1


@kernel
def _scan(
    order: Places,
    kinds: NDArray[np.uint8],
    cut_bits: Floats,
    groups: Cells,
    sizes: Cells,
    logs: Floats,
    n_moved: Cells,
    best: Cells,
    savings: Floats,
) -> None:
    """In each column, move the rows left one by one, and note the position that saves most.

    A row has two groups: its class within its cell, and its cell. The description holds
    log2 Γ(size + prior) for each group on each side, so a move changes it by two `logs` a group.
    """
    for column in range(len(order)):
        for row in range(order.shape[1]):
            n_moved[groups[0, row]] = n_moved[groups[1, row]] = 0
        saved = 0.0
        for i in range(order.shape[1]):
            for kind, sign in ((0, 1.0), (1, -1.0)):
                group = groups[kind, order[column, i]]
                on_left = n_moved[group]
                saved += sign * (logs[kind, on_left] - logs[kind, sizes[group] - 1 - on_left])
                n_moved[group] += 1
            saving = saved - cut_bits[column, kinds[column, i]]
            if saving > savings[column]:
                best[column], savings[column] = i, saving
