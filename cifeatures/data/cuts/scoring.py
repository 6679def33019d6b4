"""The description length of a set of cuts: naming them, then the classes in each of their cells."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from cifeatures.data.attributes import Codes
from cifeatures.parallel.stopping import stop_if_called_off

Floats = NDArray[np.float64]
Cells = NDArray[np.intp]
CALL_WORK = 3000  # the overhead of a scan, in values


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
        self._order = np.argsort(numbers, axis=1)
        # Position i stands for the cut after the i-th smallest value.
        self._values = np.take_along_axis(numbers, self._order, axis=1)
        is_gap = np.zeros(numbers.shape, bool)
        is_gap[:, :-1] = self._values[:, :-1] < self._values[:, 1:]
        self._column_price = np.log2(len(numbers)) + 1
        gap_prices = self._column_price + np.log2(np.maximum(is_gap.sum(axis=1), 1))
        self._prices = np.where(is_gap, gap_prices[:, None], np.inf)
        columns, last_known = np.nonzero(np.diff(np.isnan(self._values), axis=1))
        self._values[columns, last_known] = np.inf
        self._prices[columns, last_known] = self._column_price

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
        return nats / np.log(2) + sum(self._prices[self._position(cut)] for cut in cuts)

    def best_cuts(self, given: list[Cut], columns: slice = slice(None)) -> tuple[Floats, Floats]:
        """For each of `columns`, the value of the best cut to add, and the bits that it saves."""
        stop_if_called_off()
        cells, order = self.cells(given), self._order[columns]
        self.work += order.size + cells.size + CALL_WORK
        steps = _steps(cells * self.n_classes + self.y, order, 1 / self.n_classes)
        steps -= _steps(cells, order, 1.0)
        savings = np.cumsum(steps, axis=1, out=steps)
        savings -= self._prices[columns]
        best = np.arange(len(order)), savings.argmax(axis=1)
        return self._values[columns][best], savings[best]

    def adopt(self, cut: Cut) -> None:
        """Once a cut is paid for, naming its column is enough to use it again."""
        self._prices[self._position(cut)] = self._column_price

    def close(self, column: int) -> None:
        """Allow no further cuts in `column` than those adopted."""
        prices = self._prices[column]
        prices[prices > self._column_price] = np.inf

    def _position(self, cut: Cut) -> tuple[int, int]:
        return cut.column, int(self._values[cut.column].searchsorted(cut.value, "right")) - 1


def _steps(groups: Cells, order: Cells, prior: float) -> Floats:
    """How the sum of log2 Γ(size + prior) over both sides' groups changes as each row moves left.

    A row that is the i-th of its group to move finds i rows on the left and leaves the rest on
    the right, so one sort by group scores every cut of every column.
    """
    sizes = np.bincount(groups)
    on_left = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    on_right = np.repeat(sizes, sizes) - 1 - on_left
    narrow = groups.astype(np.min_scalar_type(len(sizes)))  # numpy radix sorts narrow integers
    by_group = narrow.take(order).argsort(axis=1, kind="stable")
    by_group += np.arange(0, order.size, len(groups))[:, None]
    steps = np.empty(order.size)
    steps[by_group] = np.log2((on_left + prior) / (on_right + prior))
    return steps.reshape(order.shape)
