"""The final learners of a race. Each takes a table as it comes, with names and gaps in it.

None is tuned, and whatever turns the table into numbers is fitted on the fold's training rows.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cifeatures.data.attributes import MISSING, Binned, Discrete, Nominal, Numeric, is_numeric
from cifeatures.evaluation.stoppable import Boosting, Forest, Logistic, Net
from cifeatures.parallel.stopping import checkpoint
from cifeatures.scorecard.classifier import ScorecardClassifier
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.rules import C45RulesClassifier

MAX_INDICATORS = 32  # for one nominal column: its commonest values
MAX_INDICATOR_CELLS = 50_000_000  # 400 MB; past it, every column keeps fewer
DISTANCES_A_STEP = 5e9  # stored cells, times the rows predicted between two chances to stop
N_BINS, N_NEIGHBOURS, N_HIDDEN = 5, 5, 16


class AsNumbers(TransformerMixin, BaseEstimator):
    """Numeric columns standardised, with the median in their gaps; nominal ones as indicators."""

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.numeric_ = [Numeric(name) for name in X.columns if is_numeric(X[name])]
        self.nominal_ = []
        names = X.columns.drop([attribute.name for attribute in self.numeric_])
        most = int(np.clip(MAX_INDICATOR_CELLS // max(len(X) * len(names), 1), 1, MAX_INDICATORS))
        for name in names:
            checkpoint()
            attribute, codes = Nominal.with_codes(X[name])
            commonest = pd.Series(codes).value_counts().index[:most]
            self.nominal_.append((attribute, np.sort(commonest)))
        if self.numeric_:
            imputer = SimpleImputer(strategy="median", keep_empty_features=True)
            self.scaler_ = make_pipeline(imputer, StandardScaler()).fit(self._numbers(X))
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        blocks = [
            attribute.encode(X[attribute.name])[:, None] == codes
            for attribute, codes in self.nominal_
        ]
        if self.numeric_:
            blocks.append(self.scaler_.transform(self._numbers(X)))
        return np.hstack(blocks, dtype=float)

    def _numbers(self, X: pd.DataFrame) -> np.ndarray:
        numbers = np.column_stack(
            [attribute.encode(X[attribute.name]) for attribute in self.numeric_]
        )
        return np.where(np.isfinite(numbers), numbers, np.nan)


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """Over values, and over fifths of each numeric column. Missing counts as one more value."""

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        self.attributes_ = [_in_levels(X[name]) for name in X.columns]
        n_levels = [attribute.n_levels + 1 for attribute in self.attributes_]
        self.counts_ = CategoricalNB(min_categories=n_levels).fit(self._codes(X), y)
        self.classes_ = self.counts_.classes_
        self.n_probabilities_ = sum(table.size for table in self.counts_.feature_log_prob_)
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.counts_.predict_proba(self._codes(X))

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.counts_.predict(self._codes(X))

    def _codes(self, X: pd.DataFrame) -> np.ndarray:
        return (
            np.column_stack([attribute.encode(X[attribute.name]) for attribute in self.attributes_])
            - MISSING
        )


def _in_levels(column: pd.Series) -> Discrete:
    checkpoint()
    if not is_numeric(column):
        return Nominal.of(column)
    numbers = Numeric(str(column.name)).encode(column)
    known = numbers[np.isfinite(numbers)]
    cuts = np.quantile(known, np.arange(1, N_BINS) / N_BINS) if len(known) else known
    return Binned(str(column.name), tuple(np.unique(cuts)))


class NearestNeighbours(KNeighborsClassifier):
    def fit(self, X: np.ndarray, y: Any) -> Self:
        self.n_neighbors = min(N_NEIGHBOURS, len(X))
        return super().fit(X, y)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        step, parts = int(DISTANCES_A_STEP / self.n_samples_fit_ / X.shape[1]) + 1, []
        for first in range(0, len(X), step):
            checkpoint()
            parts.append(super().predict_proba(X[first : first + step]))
        return np.concatenate(parts)


class Learner(NamedTuple):
    title: str
    make: Callable[[int], Any]  # an unfitted classifier, from a seed
    size: Callable[[Any], int]  # of a fitted one
    size_unit: str


def _on_numbers(
    title: str, make: Callable[[int], Any], size: Callable[[Any], int], size_unit: str
) -> Learner:
    return Learner(
        title,
        lambda seed: make_pipeline(AsNumbers(), make(seed)),
        lambda pipeline: size(pipeline[-1]),
        size_unit,
    )


LEARNERS = {
    "c45": Learner("C4.5", lambda _: C45Classifier(), lambda tree: tree.n_nodes_, "nodes"),
    "scorecard": Learner(
        "Scorecard", lambda _: ScorecardClassifier(), lambda card: len(card.terms_), "terms"
    ),
    "rules": Learner(
        "C4.5Rules",
        lambda seed: C45RulesClassifier(random_state=seed),
        lambda rules: rules.n_conditions_,
        "conditions",
    ),
    "neighbours": _on_numbers(
        "Nearest neighbours",
        lambda _: NearestNeighbours(),
        lambda memory: memory.n_samples_fit_,
        "stored rows",
    ),
    "bayes": Learner(
        "Naive Bayes", lambda _: NaiveBayes(), lambda bayes: bayes.n_probabilities_, "probabilities"
    ),
    "logistic": _on_numbers(
        "Logistic regression",
        lambda _: Logistic(solver="lbfgs", max_iter=300),
        lambda model: model.coef_.size + model.intercept_.size,
        "weights",
    ),
    "net": _on_numbers(
        "Neural net",
        lambda seed: Net([N_HIDDEN], solver="lbfgs", alpha=0.1, random_state=seed),
        lambda net: sum(layer.size for layer in (*net.coefs_, *net.intercepts_)),
        "weights",
    ),
    "forest": _on_numbers(
        "Random forest",
        lambda seed: Forest(random_state=seed),
        lambda forest: sum(tree.tree_.node_count for tree in forest.estimators_),
        "nodes",
    ),
    "boosting": _on_numbers(
        "Boosting",
        lambda seed: Boosting(min_samples_leaf=5, random_state=seed),
        lambda boosted: boosted.n_iter_ * boosted.n_trees_per_iteration_,
        "trees",
    ),
}
