"""A table prepared for the scan: binned, and with a scorecard's probabilities for each row."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import gammaln, logit, xlogy

from cifeatures.bitsets import (
    ClassLayout,
)
from cifeatures.caching import cached
from cifeatures.data.attributes import Binned, Codes, Discrete, Nominal, is_numeric
from cifeatures.data.binning import discretise_and_encode
from cifeatures.data.validation import check_evidence
from cifeatures.errors import DataError
from cifeatures.features.cells import group_cells
from cifeatures.information import CellCode, Floats
from cifeatures.interactions.screen import Subset, splits
from cifeatures.interactions.tables import PackedTable
from cifeatures.jit import kernel
from cifeatures.parallel.stopping import checkpoint
from cifeatures.scorecard.classifier import fit_card

MAX_LEVELS = 256
MAX_SCALINGS, TOLERANCE = 20, 0.05  # of iterative scaling; nats


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """`expected` (n_rows, n_classes) has the scorecard's probabilities."""

    X: pd.DataFrame
    y: Codes
    expected: Floats
    left_out: dict[str, str] = field(default_factory=dict)  # column -> why it is not in X
    _gains: dict[Subset, float] = field(default_factory=dict)

    @classmethod
    def of(cls, X: Any, y: Any, groups: Any = None) -> "LabelledTable":
        X, y, classes = check_evidence(X, y, groups)
        if len(classes) < 2:
            raise DataError("Every row has the same class, so there is nothing to tell apart.")
        card = fit_card(X, y, tuple(range(len(classes))), np.ones(len(y)))
        expected = np.ascontiguousarray(card.predict_proba(X).clip(1e-9, 1 - 1e-9))
        left_out = {
            str(name): f"it has {n_values:,} values, and a scan takes {MAX_LEVELS}"
            for name, column in X.items()
            if not is_numeric(column) and (n_values := Nominal.of(column).n_levels) > MAX_LEVELS
        }
        return cls(X.drop(columns=list(left_out)), y, expected, left_out)

    def redrawn(self, rng: np.random.Generator) -> "LabelledTable":
        """With classes drawn from the scorecard, so nothing interacts: a parametric bootstrap.

        Bins are chosen by looking at the classes, so the new classes get new bins.
        """
        drawn = (rng.random((len(self.y), 1)) > self.expected.cumsum(axis=1)[:, :-1]).sum(axis=1)
        return LabelledTable(self.X, drawn.astype(np.int32), self.expected)

    @cached
    def code(self) -> CellCode:
        return CellCode.entropy(len(self.y), self._bits_by_chance)

    @cached
    def packed(self) -> PackedTable:
        """Every row, in the bins that suit the classes themselves."""
        codes = self.codes
        if any(isinstance(attribute, Binned) for attribute in self._bins[0]):
            codes = discretise_and_encode(self.X, [self.y])[1]
        return self._pack(codes, np.arange(len(self.y)))

    @cached
    def unexplained(self) -> PackedTable:
        return self._pack(self.codes, self._unexplained_rows)

    @property
    def codes(self) -> Codes:
        """(n_attributes, n_rows), in the bins that suit what is unexplained."""
        return self._bins[1]

    @cached
    def _bins(self) -> tuple[tuple[Discrete, ...], Codes]:
        return discretise_and_encode(self.X, [self.y], self._unexplained_rows)

    @cached
    def _unexplained_rows(self) -> NDArray[np.intp]:
        """A sample that drops more of the rows that the scorecard predicts well.

        That cancels the columns' separate effects and keeps their interactions, so plain counting
        can look for those. This is local case-control sampling (Fithian and Hastie, 2014).
        """
        log_odds, rows = logit(self.expected), np.arange(len(self.y))
        typical = np.average(log_odds, axis=0, weights=self.expected * (1 - self.expected))
        is_kept = (
            np.random.default_rng(0).random(len(rows)) < np.exp(typical - log_odds)[rows, self.y]
        )
        return rows[is_kept] if is_kept.any() else rows

    def total_bits(self, subsets: NDArray[np.int64]) -> Floats:
        """What each subset tells about the classes, beyond chance."""
        return self.code.bits(self.packed.class_sizes) - self.packed.subset_bits(subsets, self.code)

    def interaction_bits(self, subset: Subset) -> float:
        """Its information beyond the scorecard, less the most that two parts of it give."""

        def gain(positions: list[int]) -> float:
            return max(self._beyond_scorecard(tuple(subset[k] for k in positions)), 0)

        by_parts = max(gain(part) + gain(rest) for part, rest in splits(len(subset)))
        return self._beyond_scorecard(subset) - by_parts

    def _beyond_scorecard(self, subset: Subset) -> float:
        if subset not in self._gains:
            checkpoint()
            cells = group_cells(self.codes[list(subset)].T)[1]
            nats = _gain_of_cells(cells, cells.max() + 1, self.y, self.expected)
            # A row that the scorecard is sure of adds less to the gain by chance.
            sizes = np.bincount(cells, self._uncertainties)
            by_chance = np.interp(sizes, np.arange(len(self.y) + 1), self._bits_by_chance).sum()
            self._gains[subset] = nats / np.log(2) - by_chance + self._bits_by_chance[-1]
        return self._gains[subset]

    @cached
    def _uncertainties(self) -> Floats:
        shares = self.expected.mean(axis=0)
        return (1 - (self.expected**2).sum(axis=1)) / (1 - shares @ shares)

    @cached
    def _bits_by_chance(self) -> Floats:
        return bits_by_chance(self.y)

    def _pack(self, codes: Codes, rows: NDArray[np.intp]) -> PackedTable:
        by_class = [rows[self.y[rows] == c] for c in range(self.expected.shape[1])]
        return PackedTable.of(codes, ClassLayout.of(by_class))


@kernel
def _gain_of_cells(cells: NDArray[np.intp], n_cells: int, y: Codes, expected: Floats) -> float:
    """The nats gained by letting each cell multiply each class's odds by a factor of its own.

    Iterative proportional fitting moves the factors until the class counts match those observed.
    """
    n_rows, n_classes = expected.shape
    observed, factors = np.zeros((n_cells, n_classes)), np.ones((n_cells, n_classes))
    for row in range(n_rows):
        observed[cells[row], y[row]] += 1
    for _ in range(MAX_SCALINGS):
        fitted = np.zeros((n_cells, n_classes))
        for row in range(n_rows):
            cell, total = cells[row], 0.0
            for c in range(n_classes):
                total += expected[row, c] * factors[cell, c]
            for c in range(n_classes):
                fitted[cell, c] += expected[row, c] * factors[cell, c] / total
        step = 0.0
        for cell in range(n_cells):
            for c in range(n_classes):
                ratio = observed[cell, c] / fitted[cell, c] if observed[cell, c] else 0.0
                factors[cell, c] *= ratio
                step += observed[cell, c] * np.log(ratio) if ratio else 0.0
        if step < TOLERANCE:
            break
    nats = 0.0
    for row in range(n_rows):
        cell, total = cells[row], 0.0
        for c in range(n_classes):
            total += expected[row, c] * factors[cell, c]
        nats += np.log(factors[cell, y[row]] / total)
    return nats


def bits_by_chance(y: Codes) -> Floats:
    """[n]: what a cell of n rows would save on average if its labels were random.

    Without that correction, subsets with more cells would always rank higher.
    """
    sizes = np.unique(np.geomspace(1, len(y), 120).round())
    biases = np.zeros(len(sizes))
    for share in np.unique(y, return_counts=True)[1] / len(y):
        # The binomial mean of k log(k / expected), which settles at a constant as cells grow.
        small = sizes * share < 100
        n = sizes[small, None]
        k = np.minimum(np.arange(200), n)
        log_chance = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
        chance = np.exp(log_chance + xlogy(k, share) + xlogy(n - k, 1 - share))
        chance *= np.arange(200) <= n
        biases[small] += (chance * xlogy(k, k / (n * share))).sum(axis=1)
        biases[~small] += (1 - share) / 2
    return np.interp(np.arange(len(y) + 1), [0, *sizes], [0, *biases]) / np.log(2)
