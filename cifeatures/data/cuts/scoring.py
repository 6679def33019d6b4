"""The description length of a set of cuts: naming them, then the classes in each of their cells."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from cifeatures.compiling import kernel
from cifeatures.data.attributes import Codes
from cifeatures.parallel.stopping import stop_if_called_off, stoppable

Floats = NDArray[np.float64]
Cells = NDArray[np.intp]
Places = NDArray[np.uint32]
CALL_WORK = 3000  # the overhead of a scan, in values
NO_CUT, NEW_CUT, KNOWN_CUT = range(3)  # the kinds of position, each with its price


class Cut(NamedTuple):
    """Rows up to `value` against the rest and the missing. At infinity: known against missing."""

    column: int
    value: float


class CutScorer:
    """Prices cuts on `numbers` (n_columns, n_rows), in bits."""

    def __init__(self, numbers: Floats, y: Codes) -> None:
        self.numbers, self.y = numbers, y
        self.n_classes = int(y.max()) + 1
        self.work = 0  # values looked at so far
        # Position i stands for the cut after the i-th smallest value.
        self._order = np.empty(numbers.shape, np.uint32)
        self._kinds = np.full(numbers.shape, NO_CUT, np.uint8)
        self._last_known = len(y) - 1 - np.isnan(numbers).sum(axis=1)
        for column, values in stoppable(enumerate(numbers)):
            self._order[column] = order = values.argsort()
            ordered = values[order]
            self._kinds[column, :-1] = ordered[:-1] < ordered[1:]  # True is NEW_CUT
        self._column_price = np.log2(len(numbers)) + 1
        self._prices = np.tile([np.inf, self._column_price, self._column_price], (len(numbers), 1))
        self._prices[:, NEW_CUT] += np.log2(np.maximum(self._kinds.sum(axis=1, dtype=int), 1))
        self._is_gappy = (self._last_known >= 0) & (self._last_known < len(y) - 1)
        self._kinds[self._is_gappy, self._last_known[self._is_gappy]] = KNOWN_CUT

    def cells(self, cuts: Iterable[Cut]) -> Cells:
        """A small number for each row, equal for rows that no cut separates."""
        cells = np.zeros(len(self.y), np.intp)
        for count, (column, value) in enumerate(cuts, 1):
            cells = 2 * cells + (self.numbers[column] <= value)
            if count % 6 == 0:  # close the gaps
                cells = (np.cumsum(np.bincount(cells) > 0) - 1)[cells]
        return cells

    def bits(self, cuts: list[Cut]) -> float:
        """Classes are coded adaptively in each cell (Krichevsky-Trofimov, for two classes)."""
        cells, prior = self.cells(cuts), 1 / self.n_classes
        counts = np.bincount(cells * self.n_classes + self.y)
        nats = gammaln(np.bincount(cells) + 1).sum()
        nats -= (gammaln(counts[counts > 0] + prior) - gammaln(prior)).sum()
        return nats / np.log(2) + sum(map(self._price, cuts))

    def best_cuts(self, given: list[Cut], columns: slice = slice(None)) -> tuple[Floats, Floats]:
        """For each of `columns`, the value of the best cut to add, and the bits that it saves."""
        stop_if_called_off()
        cells, order = self.cells(given), self._order[columns]
        self.work += order.size + cells.size + CALL_WORK
        by_class = _steps(cells * self.n_classes + self.y, 1 / self.n_classes)
        best, savings = np.zeros(len(order), np.intp), np.full(len(order), -np.inf)
        kinds, prices = self._kinds[columns], self._prices[columns]
        n_moved = np.empty((2, len(cells)), np.uint32)
        _scan(order, kinds, prices, *by_class, *_steps(cells, 1.0), n_moved, best, savings)
        lines = np.arange(len(order))
        values = self.numbers[columns][lines, order[lines, best]]
        values[self._is_gappy[columns] & (best == self._last_known[columns])] = np.inf
        return values, savings

    def adopt(self, cut: Cut) -> None:
        """Once a cut is paid for, naming its column is enough to use it again."""
        self._kinds[self._position(cut)] = KNOWN_CUT

    def close(self, column: int) -> None:
        """Allow no further cuts in `column` than those adopted."""
        prices = self._prices[column]
        prices[prices > self._column_price] = np.inf

    def _price(self, cut: Cut) -> float:
        return self._prices[cut.column, self._kinds[self._position(cut)]]

    def _position(self, cut: Cut) -> tuple[int, int]:
        return cut.column, int(np.count_nonzero(self.numbers[cut.column] <= cut.value)) - 1


def _steps(groups: Cells, prior: float) -> tuple[Places, Floats]:
    """How the sum of log2 Γ(size + prior) over both sides' groups changes as each row moves left.

    A row that is the i-th of its group to move finds i rows on the left and leaves the rest on
    the right, whatever the column. Its step is steps[starts[row] + i].
    """
    sizes = np.bincount(groups)
    starts = np.cumsum(sizes) - sizes
    on_left = np.arange(len(groups)) - np.repeat(starts, sizes)
    on_right = np.repeat(sizes, sizes) - 1 - on_left
    return starts.astype(np.uint32)[groups], np.log2((on_left + prior) / (on_right + prior))


@kernel
def _scan(
    order: Places,
    kinds: NDArray[np.uint8],
    prices: Floats,
    class_starts: Places,
    class_steps: Floats,
    cell_starts: Places,
    cell_steps: Floats,
    n_moved: Places,
    best: Cells,
    savings: Floats,
) -> None:
    """In each column, move the rows left one by one, and note the position that saves most."""
    for column in range(len(order)):
        for i in range(order.shape[1]):
            n_moved[0, i] = n_moved[1, i] = 0
        saved = 0.0
        for i in range(order.shape[1]):
            in_class, in_cell = class_starts[order[column, i]], cell_starts[order[column, i]]
            class_step = class_steps[in_class + n_moved[0, in_class]]
            saved += class_step - cell_steps[in_cell + n_moved[1, in_cell]]
            n_moved[0, in_class] += 1
            n_moved[1, in_cell] += 1
            saving = saved - prices[column, kinds[column, i]]
            if saving > savings[column]:
                best[column], savings[column] = i, saving
