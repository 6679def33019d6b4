"""The test of an interaction: does a feature explain more than its columns' separate effects?

It is a likelihood-ratio test between two logistic regressions. The null hypothesis is a scorecard,
in which effects add up on the log-odds scale, and the alternative adds the feature. The p-value is
corrected for the number of features that a search could have tried.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import lgamma, log
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaincc

from cifeatures.blas import one_blas_thread
from cifeatures.caching import cached
from cifeatures.data.attributes import MISSING, Binned, Codes, Discrete, Numeric
from cifeatures.features.arithmetic import held
from cifeatures.features.cells import MAX_FULL_TABLE
from cifeatures.features.expressions import And, Count, Expression, Is, Or, Table
from cifeatures.features.feature import DiscreteFeature, Feature
from cifeatures.features.gaps import encoded, settled_codes
from cifeatures.features.representation import Representation
from cifeatures.information import Floats
from cifeatures.interactions.search_cost import naming_cost, search_cost
from cifeatures.parallel.stopping import stoppable
from cifeatures.scorecard.classifier import stratified_rows
from cifeatures.scorecard.logistic import Regression
from cifeatures.scorecard.selection import select_terms

ALPHA = 0.05
MAX_CLASSES = 12  # the commonest. Pooling the others would make their effects stop adding.
MAX_LEVELS, MIN_ROWS_PER_LEVEL = 100, 3  # of one column, that get an effect of their own
N_BANDS = 5  # a feature that gives a number is tested as this many ranges
WEAK_PENALTY = 0.05


class LikelihoodRatio(NamedTuple):
    """What a feature adds to a regression that already has its columns' separate effects."""

    gain: float  # in log-likelihood
    freedom: int

    def passes(self, cost: float) -> bool:
        """Bonferroni's correction, for the e ** cost features that are no more complex."""
        return log_p_value(self.gain, self.freedom) + cost < log(ALPHA)


class AdditiveModel:
    """A scorecard of the table, fitted on its rows `X` and `y`: all of them, unless it is long."""

    def __init__(self, X: pd.DataFrame, y: Codes) -> None:
        commonest = np.sort(np.argsort(-np.bincount(y), kind="stable")[:MAX_CLASSES])
        rows = np.flatnonzero(np.isin(y, commonest))
        y = commonest.searchsorted(y[rows]).astype(np.int32)
        some = stratified_rows(y)
        self.X, self.y = X if len(some) == len(X) else X.iloc[rows[some]], y[some]
        self.empty = Regression.on_constant(self.y, max(len(commonest), 2), np.ones(len(self.y)))
        with one_blas_thread():
            self.selection = select_terms(self.X, self.empty)
        self.fit, self.n_columns = self.selection.fit, X.shape[1]
        self._effects: dict[Discrete | Numeric, Floats] = {}

    @cached
    def share_unexplained(self) -> float:
        """The length of the card's description and the labels' given it, over the labels' alone.

        The weights are charged by Laplace's approximation.
        """
        fit, (candidates, chosen, _) = self.fit, self.selection
        _, log_volumes = np.linalg.slogdet(fit.covariances[:, 1:, 1:] * fit.penalties[1:])
        n_columns_used = len(set(candidates.column_of[list(chosen)]))
        naming = naming_cost(self.n_columns, n_columns_used) + candidates.costs[list(chosen)].sum()
        return float(fit.loss - fit.over_outputs(log_volumes) / 2 + naming) / self.empty.log_loss

    def codes_of(self, expression: Expression) -> Codes:
        return settled_codes(expression, encoded(expression, self.X))

    def test(self, expression: Expression, fit: Regression) -> LikelihoodRatio:
        """`fit` is this model's own, or one with further features."""
        return self._test(self.codes_of(expression), self._separate_effects(expression), fit)

    def are_interactions(self, features: Sequence[Feature]) -> list[bool]:
        """For each feature, whether it is an interaction: alone, or beside the earlier ones."""
        found: list[Feature] = []
        with_found = self.fit
        with one_blas_thread():
            for feature in stoppable(features):
                codes = self._feature_codes(feature)
                if not _is_a_sum(feature) and (
                    self._interacts(feature, codes, self.fit)
                    or (found and _is_part(feature, found))
                    or (found and self._interacts(feature, codes, with_found))
                ):
                    found.append(feature)
                    if len(found) <= MAX_CLASSES and feature is not features[-1]:
                        with_found = with_found.with_variables(indicators(codes), WEAK_PENALTY)
        return [any(feature is other for other in found) for feature in features]

    def _interacts(self, feature: Feature, codes: Codes, fit: Regression) -> bool:
        least_cost = naming_cost(self.n_columns, len(feature.inputs))
        if not LikelihoodRatio(fit.log_loss, 1).passes(least_cost):  # nothing is left to explain
            return False
        if not isinstance(feature, DiscreteFeature):
            effects = np.vstack([self._effects_of(attribute) for attribute in feature.inputs])
            cost = least_cost + feature.n_tests * log(6 * len(feature.inputs))  # six operators
            return self._test(codes, effects, fit).passes(cost)
        effects = self._separate_effects(feature.expression)
        # Hundreds of levels take seconds to fit, so the feature must first beat the scorecard.
        if len(effects) > MAX_LEVELS and not self._test(codes, effects[:0], fit).passes(least_cost):
            return False
        test = self._test(codes, effects, fit)
        return test.passes(least_cost) and (  # simplifying a table is slow, so it is last
            test.passes(search_cost(feature.expression, self.n_columns, len(self.y)))
            or test.passes(search_cost(feature.simplified, self.n_columns, len(self.y)))
        )

    def _test(self, codes: Codes, separate_effects: Floats, fit: Regression) -> LikelihoodRatio:
        """The likelihood-ratio test."""
        outputs = indicators(codes)
        additive = fit.with_variables(separate_effects, WEAK_PENALTY).fitted()
        joint = additive.with_variables(outputs, WEAK_PENALTY).fitted()
        # Where adding up already separates the classes, a feature only makes the weights smaller.
        gain = min(additive.log_loss - joint.log_loss, additive.loss - joint.loss)
        # With many weights for few rows, the statistic runs high (Bartlett's correction).
        gain *= max(1 - len(additive.weights) / len(self.y), 0)
        return LikelihoodRatio(gain, max(len(outputs), 1) * fit.degrees_of_freedom)

    def _feature_codes(self, feature: Feature) -> Codes:
        column = feature.evaluate(self.X)
        if feature.outputs:
            return np.asarray(column.cat.codes, np.int32)
        bands = np.ceil(N_BANDS * column.rank(method="min", pct=True).to_numpy()) - 1
        return np.nan_to_num(bands, nan=MISSING).astype(np.int32)

    def _separate_effects(self, expression: Expression) -> Floats:
        effects = [self._effects_of(attribute) for attribute in expression.inputs]
        many_valued = (
            t for t in expression.tests if isinstance(t, Is) and t.attribute.n_levels > 4
        )
        return np.vstack([*effects, *(indicators(self.codes_of(test)) for test in many_valued)])

    def _effects_of(self, attribute: Discrete | Numeric) -> Floats:
        """Variables that let one column have any effect alone: its levels, and a spline."""
        if attribute not in self._effects:
            column, effects = self.X[attribute.name], []
            if not isinstance(attribute, Numeric):
                effects.append(indicators(attribute.encode(column) - MISSING, MIN_ROWS_PER_LEVEL))
            if isinstance(attribute, Numeric | Binned):
                effects.append(_linear_spline(held(Numeric(attribute.name).encode(column))))
            self._effects[attribute] = np.vstack(effects)
        return self._effects[attribute]


def with_interactions_marked(
    found: Representation, models: Iterable[AdditiveModel]
) -> Representation:
    """Set each feature's `is_interaction`: whether it is one for any of the targets' models."""
    marks: dict[Any, bool] = dict.fromkeys(found.features, False)
    models = iter(models)  # each is fitted only if it is needed
    while not all(marks.values()) and (model := next(models, None)):
        unmarked = [feature for feature, mark in marks.items() if not mark]
        marks.update(zip(unmarked, model.are_interactions(unmarked), strict=True))
    features = (replace(feature, is_interaction=mark) for feature, mark in marks.items())
    return replace(found, features=tuple(features))


def indicators(codes: Codes, min_rows: int = 1) -> Floats:
    """A line for each level but the commonest, with the level's share where the code is missing."""
    known = codes != MISSING
    sizes = np.bincount(codes[known], minlength=1)
    levels = np.argsort(-sizes, kind="stable")[1:MAX_LEVELS]
    levels = levels[sizes[levels] >= min_rows, None]
    return np.where(known, codes == levels, sizes[levels] / max(sizes.sum(), 1))


def log_p_value(gain: float, freedom: int) -> float:
    """Twice the gain in log-likelihood is chi-squared (Wilks)."""
    half = freedom / 2
    if p := gammaincc(half, max(gain, 0)):
        return log(p)
    return (half - 1) * log(gain) - gain - lgamma(half)  # too small for a float


def _linear_spline(numbers: Floats) -> Floats:
    """A slope between each two quartiles, and a flag for the gaps."""
    gaps = np.isnan(numbers)
    knots = np.unique(np.quantile(numbers[~gaps], np.linspace(0, 1, 5))) if not gaps.all() else [0]
    lows, highs = np.array(knots[:-1])[:, None], np.array(knots[1:])[:, None]
    return np.vstack([np.nan_to_num((numbers.clip(lows, highs) - lows) / (highs - lows)), gaps])


def _is_a_sum(feature: Feature) -> bool:
    """Whether it is a threshold on a sum, such as `at least 3 of (a, b, c, d)`."""
    if not isinstance(feature, DiscreteFeature) or (
        feature.n_cells > MAX_FULL_TABLE and isinstance(feature.expression, Table)
    ):
        return False
    formula = feature.simplified
    return (
        isinstance(formula, Count)
        and formula.wording in ("at least", "at most")
        and all(len(part.inputs) == 1 for part in formula.parts)
    )


def _is_part(feature: Feature, wholes: Sequence[Feature]) -> bool:
    """Whether it is a parity or table within an interaction, where it may have no effect alone."""
    if not isinstance(feature, DiscreteFeature) or not any(
        set(feature.attributes) < set(whole.attributes) for whole in wholes
    ):
        return False
    formula = feature.simplified
    return not (isinstance(formula, And | Or) and all(len(p.inputs) == 1 for p in formula.parts))
