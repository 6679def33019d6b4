"""Every candidate term of a table, and what adding each would gain, by Rao's score test."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from cifeatures.information import Floats
from cifeatures.parallel.stopping import stoppable
from cifeatures.scorecard.card import Variable
from cifeatures.scorecard.columns import TEST_PENALTY, BinnedColumn
from cifeatures.scorecard.logistic import Regression

MAX_BINS = 2000  # in all the columns; past this, those that tell least alone are left out

Sums = Callable[[Floats], Floats]  # of (n_rows, k), over the rows, times each candidate's value


class CandidateTerms:
    """The terms of all the columns, numbered. A slope is scaled to run from 0 to 1.

    `fit` has no variables yet. A missing value counts as the term's mean.
    """

    def __init__(self, X: pd.DataFrame, fit: Regression) -> None:
        every = [BinnedColumn.of(column, fit.residuals) for _, column in stoppable(X.items())]
        self.n_columns = len(every)
        self.columns = _most_informative(every, fit)
        self._positions = [column.positions() for column in self.columns]
        self._starts = np.cumsum([0, *(column.n_bins + 1 for column in self.columns)])
        self._makers: list[tuple[Callable[[int], Variable], int]] = []
        blocks = [self._block(i, fit) for i in stoppable(range(len(self.columns)))]
        self._blocks = [(heights, rises) for heights, rises, _ in blocks]
        self.costs = np.concatenate([costs for _, _, costs in blocks])
        self.column_of = np.repeat(range(len(blocks)), [len(costs) for _, _, costs in blocks])

        self.heights, self._rises = (_side_by_side([block[k] for block in blocks]) for k in (0, 1))
        self.is_test = np.diff(self._rises.indptr) == 0
        self._squares = self.heights**2, 2 * self.heights * self._rises, self._rises**2
        self.in_bins = self._by_bin([np.ones(len(X))] * len(self.columns))
        self._at_positions = self._by_bin(self._positions)
        self._at_positions_squared = self._at_positions**2

    def __len__(self) -> int:
        return len(self.costs)

    def variable(self, candidate: int) -> Variable:
        make, number = self._makers[candidate]
        return make(number)

    def values(self, candidate: int) -> Floats:
        i = self.column_of[candidate]
        line, bins = candidate - self.column_of.searchsorted(i), self.columns[i].bins
        heights, rises = self._blocks[i]
        return heights[line, bins] + rises[line, bins] * self._positions[i]

    def sums(self, by_row: Floats) -> Floats:
        return self.heights @ (self.in_bins @ by_row) + self._rises @ (self._at_positions @ by_row)

    def sums_of_squares(self, by_row: Floats) -> Floats:
        powers = self.in_bins, self._at_positions, self._at_positions_squared
        return np.sum([a @ (b @ by_row) for a, b in zip(self._squares, powers, strict=True)], 0)

    def gains(self, fit: Regression, penalties: Floats) -> Floats:
        return score_test(fit, self.sums, self.sums_of_squares, penalties[:, None])

    def _block(self, i: int, fit: Regression) -> tuple[Floats, Floats, Floats]:
        """One column's heights, rises and costs. The last bin is for missing values."""
        column = self.columns[i]
        term_groups, gap_test = column.term_groups(fit), column.gap_test()
        n_terms = sum(len(group.heights) for group in term_groups) + (gap_test is not None)
        heights, rises = np.zeros((2, n_terms, column.n_bins + 1))
        costs, line = np.full(n_terms, TEST_PENALTY), 0
        for group in term_groups:
            lines = slice(line, line := line + len(group.heights))
            heights[lines, :-1], costs[lines] = group.heights, group.costs
            rises[lines, :-1] = 0 if group.rises is None else group.rises
            self._makers += [(group.variable, number) for number in range(len(group.heights))]
        known = fit.row_weights[:, 0] * (column.bins < column.n_bins)
        sizes, positions = (
            np.bincount(column.bins, by_row, column.n_bins + 1)
            for by_row in (known, known * self._positions[i])
        )
        heights[:, -1] = (heights @ sizes + rises @ positions) / (sizes.sum() or 1)
        if gap_test is not None:
            heights[-1, -1] = 1
            self._makers.append((lambda _: gap_test, 0))
        return heights, rises, costs

    def _by_bin(self, values: list[Floats]) -> Any:
        """(n_bins, n_rows): each column's values, in the line of the row's bin."""
        lines = np.column_stack([column.bins for column in self.columns]) + self._starts[:-1]
        n_rows, n_columns = lines.shape
        layout = np.column_stack(values).ravel(), lines.ravel(), np.arange(n_rows + 1) * n_columns
        matrix = sparse.csc_array(layout, (self._starts[-1], n_rows))
        matrix.eliminate_zeros()
        return matrix


def score_test(fit: Regression, sums: Sums, sums_of_squares: Sums, penalties: Any) -> Floats:
    """The nats that each candidate would gain, by Rao's score statistic.

    Only the part of a candidate that the regression's variables do not already span can gain.
    With many classes, that share is worked out once for all of them.
    """
    information = sums_of_squares(fit.variances)
    curvatures, _ = fit.row_curvatures
    spanned = np.column_stack([_spanned(fit, variances, sums) for variances in curvatures])
    if spanned.shape != information.shape:
        spanned = spanned * information / (information.mean(axis=1, keepdims=True) + 1e-12)
    information -= spanned
    return fit.over_outputs(sums(fit.unexplained) ** 2 / (information.clip(min=0) + penalties) / 2)


def _spanned(fit: Regression, variances: Floats, sums: Sums) -> Floats:
    weighted = fit.design * variances
    root = np.linalg.cholesky(weighted @ fit.design.T + np.diag(fit.penalties))
    projections = sums(weighted.T @ np.linalg.inv(root).T)
    return np.einsum("ij,ij->i", projections, projections)


def _side_by_side(blocks: list[Floats]) -> Any:
    """The blocks along the diagonal of a sparse matrix."""
    matrix = sparse.csr_array(sparse.block_diag(blocks))
    matrix.eliminate_zeros()
    return matrix


def _most_informative(columns: list[BinnedColumn], fit: Regression) -> list[BinnedColumn]:
    sizes = np.array([min(column.n_bins, 20) for column in columns])
    if sizes.sum() <= MAX_BINS:
        return columns
    scores = np.zeros(len(columns))  # Pearson's chi-squared, in standard deviations above chance
    for i, column in stoppable(enumerate(columns)):
        for residuals, variances in zip(fit.residuals.T, fit.variances.T, strict=True):
            sums, spreads = (np.bincount(column.bins, by_row) for by_row in (residuals, variances))
            scores[i] += ((sums**2 - spreads) / (spreads + 1)).sum() / np.sqrt(len(sums))
    ranked = np.argsort(-scores, kind="stable")
    return [columns[i] for i in np.sort(ranked[sizes[ranked].cumsum() <= MAX_BINS])]
