"""One column's candidate terms: tests of its values and, if they are numbers, slopes.

A column is cut into bins, and within a bin each term is a straight line: its `height`, plus its
`rise` times the row's position in the bin. So all of a column's terms can be scored from a few
sums over each bin.
"""

from collections.abc import Callable
from math import ceil, floor, lgamma, log, log10
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.data.attributes import MAX_CODES, MISSING, Binned, Codes, Nominal, Numeric
from cifeatures.data.binning import numbers_or_codes, round_between
from cifeatures.features.arithmetic import held
from cifeatures.features.expressions import Is, IsMissing
from cifeatures.information import Floats
from cifeatures.scorecard.card import Slope, Variable
from cifeatures.scorecard.logistic import Regression

# Numbers are cut at about these quantiles, and where one cut tells the classes apart best.
QUANTILES = np.array([0.02, *np.arange(1, 16) / 16, 0.98])
MAX_VALUES = 100  # of a nominal column: rarer ones share a bin, and get no test
TEST_PENALTY = 1.5  # nats, so that a column's plain slope wins where a test does no better


class TermGroup(NamedTuple):
    """Some terms of one kind."""

    heights: NDArray[np.floating | np.bool_]  # (n_terms, n_bins)
    rises: Floats | None  # likewise; None for tests
    costs: Floats | float  # nats to say which term is meant, once the column is named
    variable: Callable[[int], Variable]


class BinnedColumn(NamedTuple):
    attribute: Nominal | Numeric
    n_bins: int
    bins: Codes  # (n_rows,); missing values are in a further bin, number `n_bins`
    numbers: Floats | None = None  # if it has an order
    knots: Floats | None = None  # then bin b reaches from knot b - 1 up to knot b

    @classmethod
    def of(cls, column: pd.Series, residuals: Floats) -> "BinnedColumn":
        read = numbers_or_codes(str(column.name), column)
        if not isinstance(read, tuple):
            numbers = held(read)
            knots = _knots(numbers, residuals)
            bins = knots.searchsorted(numbers).astype(np.int32)  # NaN sorts last
            return cls(Numeric(str(column.name)), len(knots), bins, numbers, knots)
        nominal, codes = read
        n_bins = nominal.n_levels
        bins = np.where(codes == MISSING, n_bins, codes)
        are_numbers = all(type(value) in (int, float) for value in nominal.values)
        if not (are_numbers and 2 < n_bins <= MAX_CODES and _is_sorted(nominal.values)):
            return cls(nominal, n_bins, bins)
        knots = held(np.array(nominal.values, dtype=float))
        return cls(nominal, n_bins, bins, np.append(knots, np.nan)[bins], knots)

    def positions(self) -> Floats:
        """From 0 to 1: how far into its bin each row lies."""
        if self.numbers is None or self.knots is None:
            return np.zeros(len(self.bins))
        widths = np.array([np.nan, *np.diff(self.knots), np.nan])
        starts = np.append(np.nan, self.knots)
        return np.nan_to_num((self.numbers - starts[self.bins]) / widths[self.bins])

    def term_groups(self, fit: Regression) -> list[TermGroup]:
        term_groups = []
        if self.knots is not None and self.n_bins > 1:
            term_groups += [self._steps(self.knots), self._slopes(self.knots)]
        if isinstance(self.attribute, Nominal) and self.n_bins > 1:
            term_groups += self._value_tests(self.attribute, fit)
        return term_groups

    def _steps(self, knots: Floats) -> TermGroup:
        def variable(i: int) -> Is:
            if isinstance(self.attribute, Nominal):
                return Is(self.attribute, frozenset(range(i + 1, self.n_bins)))
            return Is(Binned(self.attribute.name, (float(knots[i]),)), frozenset([1]))

        bins = np.arange(self.n_bins)
        cost = log(self.n_bins - 1) + TEST_PENALTY * (self.n_bins > 2)
        return TermGroup(bins > bins[:-1, None], None, cost, variable)

    def _slopes(self, knots: Floats) -> TermGroup:
        """From each knot to each later one. Each end that is not the column's own costs more."""
        firsts, lasts = np.triu_indices(self.n_bins, 2)
        lows, highs = knots[firsts, None], knots[lasts, None]
        at_knots = (knots.clip(lows, highs) - lows) / (highs - lows)
        heights = np.hstack([at_knots[:, :1], at_knots[:, :-1]])
        n_bends = np.add(firsts > 0, lasts < self.n_bins - 1, dtype=int)
        costs = np.log([1, 2 * self.n_bins, self.n_bins**2 / 2])[n_bends]
        return TermGroup(
            heights,
            at_knots - heights,
            costs,
            lambda i: Slope(self.attribute, float(lows[i, 0]), float(highs[i, 0])),
        )

    def _value_tests(self, nominal: Nominal, fit: Regression) -> list[TermGroup]:
        """Each value alone and, as CART does, the values in order of a class's share, cut once."""

        def group(sets: NDArray[np.bool_], costs: Floats | float) -> TermGroup:
            return TermGroup(sets, None, costs, lambda i: Is(nominal, frozenset(_where(sets[i]))))

        n, bins = self.n_bins, np.arange(self.n_bins)
        if self.knots is not None:  # the steps already test the first value and the last
            return [group(bins == bins[1:-1, None], log(n) + TEST_PENALTY)]
        if n > max(MAX_VALUES, len(self.bins) / 2):  # an identifier, not a category
            return []
        if n == 2:
            return [group(bins == bins[1:, None], 0.0)]
        sizes = np.bincount(self.bins, fit.row_weights[:, 0], n + 1)[:n]
        common = np.sort(np.argsort(-sizes, kind="stable")[:MAX_VALUES])
        term_groups = [group(bins == common[:, None], log(n))]
        if n > 3:
            n_chosen = np.unique(np.geomspace(2, n - 2, 40).round()).astype(int)
            n_chosen = np.union1d(n_chosen, n - n_chosen)
            costs = [log(n) + lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) for k in n_chosen]
            for residuals in fit.residuals.T[:MAX_CODES]:
                shares = np.bincount(self.bins, residuals, n + 1)[:n] / (sizes + 5)
                ranks = np.argsort(np.argsort(-shares.round(9), kind="stable"))
                term_groups.append(group(ranks < n_chosen[:, None], np.array(costs)))
        return term_groups

    def gap_test(self) -> IsMissing | None:
        return IsMissing(self.attribute) if (self.bins == self.n_bins).any() else None


def best_cut(numbers: Floats, residuals: Floats, variances: Floats | None = None) -> float | None:
    """The threshold that leaves the residuals (n_rows, n_outputs) most unlike on its two sides."""
    order = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]
    rising = numbers[order]
    if not len(gaps := np.flatnonzero(rising[:-1] < rising[1:])):
        return None
    sums = residuals[order].cumsum(axis=0)
    sizes = np.arange(1.0, len(order) + 1)[:, None]
    if variances is not None:
        sizes = variances[order].cumsum(axis=0)
    below, above = sums[gaps] ** 2 / (sizes[gaps] + 1), (sums[-1] - sums[gaps]) ** 2
    gap = gaps[(below + above / (sizes[-1] - sizes[gaps] + 1)).sum(axis=1).argmax()]
    return round_between(float(rising[gap]), float(rising[gap + 1]))


def _knots(numbers: Floats, residuals: Floats) -> Floats:
    rising = np.sort(numbers[~np.isnan(numbers)])
    if (cut := best_cut(numbers, residuals)) is None:
        return rising[:1]
    ranks, slack = (QUANTILES * (len(rising) - 1)).astype(int), len(rising) // 80
    lows, highs = rising[ranks - slack].tolist(), rising[ranks + slack].tolist()
    inner = [round_between(a, b) if a < b else a for a, b in zip(lows, highs, strict=True)]
    return np.unique([*_rounded_outwards(float(rising[0]), float(rising[-1])), *inner, cut])


def _rounded_outwards(low: float, high: float) -> tuple[float, float]:
    digits = min(2 - floor(log10(high - low)), 300)
    scale = 10.0**digits
    ends = round(floor(low * scale) / scale, digits), round(ceil(high * scale) / scale, digits)
    return min(ends[0], low), max(ends[1], high)


def _is_sorted(values: tuple) -> bool:
    return list(values) == sorted(values)


def _where(truths: NDArray[np.bool_]) -> list[int]:
    return np.flatnonzero(truths).tolist()
