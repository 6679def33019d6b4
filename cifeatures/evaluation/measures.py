"""How well a classifier did on held-out rows, and how far chance could have moved that.

Each measure comes with every row's influence on it. The spread of the influences gives its
standard error, and subtracting them row by row gives a difference's (DeLong and others, 1988).

Influences are summed over a row's group, and one imagined row disagrees, so that a few lucky rows
prove nothing. Over folds, intervals are widened to Nadeau and Bengio's corrected t interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from cifeatures.caching import cached

Floats = NDArray[np.float64]

ACCURACY, BALANCED_ACCURACY, AUC = "accuracy", "balanced accuracy", "AUC"
NEARLY_EQUAL = 0.8  # the smallest class's size over the largest's


class Estimate(NamedTuple):
    value: float
    influence: Floats  # (n_rows,): what each row adds to the error of `value`


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Predictions:
    """What one kind of classifier said about held-out rows, of one split or of several folds."""

    actual: NDArray[Any]
    predicted: NDArray[Any]
    auc: Estimate
    groups: NDArray[Any] | None  # rows of one group err together
    folds: NDArray[np.intp]

    @classmethod
    def of(cls, classifier: Any, X: Any, y: Any, groups: Any = None) -> "Predictions":
        actual, predicted = np.asarray(y), classifier.predict(X)
        if hasattr(classifier, "predict_proba"):
            scores = classifier.predict_proba(X)
        else:
            scores = 1.0 * (predicted[:, None] == classifier.classes_)
        auc = _auc(actual[:, None] == classifier.classes_, scores)
        groups = None if groups is None else np.asarray(groups)
        return cls(actual, predicted, auc, groups, np.zeros(len(actual), np.intp))

    @classmethod
    def pooled(cls, folds: Sequence["Predictions"]) -> "Predictions":
        """AUC is a mean over the folds, since each fold's probabilities are on its own scale."""
        sizes = np.array([len(fold.actual) for fold in folds])
        values = np.array([fold.auc.value for fold in folds])
        shares = np.where(np.isnan(values), 0, sizes) / max(sizes[~np.isnan(values)].sum(), 1)
        influence = np.concatenate([fold.auc.influence for fold in folds]) * shares.repeat(sizes)
        groups = [fold.groups for fold in folds if fold.groups is not None]
        return cls(
            np.concatenate([fold.actual for fold in folds]),
            np.concatenate([fold.predicted for fold in folds]),
            Estimate(float(np.nansum(shares * values)) if shares.any() else np.nan, influence),
            np.concatenate(groups) if groups else None,
            np.arange(len(folds)).repeat(sizes),
        )

    @property
    def hits(self) -> NDArray[np.bool_]:
        return self.actual == self.predicted

    @property
    def recalls(self) -> pd.Series:
        """By class: the share of its rows that were recognised."""
        return pd.Series(self.hits).groupby(self.actual).mean()

    @property
    def fair_measure(self) -> str:
        """Where classes are unequal, naming the commonest would win on plain accuracy."""
        sizes = np.bincount(self._classes)
        return ACCURACY if sizes.min() >= NEARLY_EQUAL * sizes.max() else BALANCED_ACCURACY

    def guessed(self) -> "Predictions":
        """The best that one answer for every row can do."""
        commonest = self.actual[self._classes == np.bincount(self._classes).argmax()][:1]
        chance = Estimate(0.5, np.zeros(len(self.actual)))
        return replace(self, predicted=commonest.repeat(len(self.actual)), auc=chance)

    def score(self, measure: str) -> float:
        return self._estimate(measure).value

    def interval(self, measure: str) -> Interval:
        """The measure, with its 95% interval."""
        value, influence = self._estimate(measure)
        margin = self._margin(measure, influence, 0.05)
        return Interval(value, max(value - margin, 0.0), min(value + margin, 1.0))

    def gain_over(self, other: "Predictions", measure: str, alpha: float = 0.05) -> Interval:
        """This measure less `other`'s on the same rows, and its interval at 1 - alpha."""
        ours, theirs = self._estimate(measure), other._estimate(measure)
        gain = ours.value - theirs.value
        margin = self._margin(measure, ours.influence - theirs.influence, alpha)
        return Interval(gain, max(gain - margin, -1.0), min(gain + margin, 1.0))

    def confusion(self) -> pd.DataFrame:
        """Rows counted by actual class (the index) and predicted class (the columns)."""
        classes = pd.factorize(np.concatenate([self.actual, self.predicted]), sort=True)[1]
        counts = pd.crosstab(
            self.actual, self.predicted, rownames=["actual"], colnames=["predicted"]
        )
        return counts.reindex(index=classes, columns=classes, fill_value=0)

    @cached
    def _classes(self) -> NDArray[np.intp]:
        return pd.factorize(self.actual)[0]

    def _strata(self, measure: str) -> NDArray[np.intp]:
        return np.zeros_like(self._classes) if measure == ACCURACY else self._classes

    def _estimate(self, measure: str) -> Estimate:
        if measure == AUC:
            return self.auc
        strata, hits = self._strata(measure), self.hits
        sizes = np.bincount(strata)
        rates = np.bincount(strata, hits) / sizes
        return Estimate(float(rates.mean()), (hits - rates[strata]) / (len(sizes) * sizes[strata]))

    def _margin(self, measure: str, influence: Floats, alpha: float) -> float:
        groups = np.arange(len(influence)) if self.groups is None else pd.factorize(self.groups)[0]
        # A few rows can all agree by luck. So, as Agresti and Min do, imagine one that does not.
        sizes = pd.Series(groups).groupby(self._strata(measure)).nunique().to_numpy()
        imagined = (1 / (len(sizes) * sizes) ** 2).sum()
        margin = _t_margin(np.bincount(groups, influence), alpha, imagined)
        if (k := self.folds.max() + 1) > 1:  # Nadeau and Bengio: folds share their training rows
            over_folds = _t_margin(np.bincount(self.folds, influence), alpha)
            margin = max(margin, over_folds * sqrt(1 + k / (k - 1)))
        return margin


def _t_margin(influences: NDArray[Any], alpha: float, extra_variance: float = 0.0) -> float:
    if (n := len(influences)) < 2:
        return np.inf
    variance = influences @ influences * n / (n - 1) + extra_variance
    return float(stdtrit(n - 1, 1 - alpha / 2)) * sqrt(variance)


def _auc(is_class: NDArray[np.bool_], scores: NDArray[Any]) -> Estimate:
    """The chance that a row of a class outscores a row of another, averaged over the classes."""
    values, influence = [], np.zeros(len(is_class))
    for inside, score in zip(is_class.T, scores.T, strict=True):
        if inside.any() and not inside.all():
            own, others = score[inside].round(12), score[~inside].round(12)
            wins, losses = _share_below(own, others), 1 - _share_below(others, own)
            values.append(wins.mean())
            influence[inside] += (wins - values[-1]) / len(own)
            influence[~inside] += (losses - values[-1]) / len(others)
    return Estimate(float(np.mean(values)) if values else np.nan, influence / max(len(values), 1))


def _share_below(scores: Floats, rivals: Floats) -> Floats:
    """For each score, the share of `rivals` under it. A tie counts half."""
    rivals = np.sort(rivals)
    below = rivals.searchsorted(scores, "left") + rivals.searchsorted(scores, "right")
    return below / (2 * len(rivals))
