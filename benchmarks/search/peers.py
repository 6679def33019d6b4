"""The models that run side by side. Each is made from a seed, and has `fit` and `predict`.

LightGBM, gplearn and scikit-mdr come with the `benchmarks` extra.
"""

from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LassoCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from cifeatures import MFE2GA, C45Classifier, FeatureConstructor


class ParityLasso(TransformerMixin, BaseEstimator):
    """A lasso over every parity of the bits; those that it keeps become the tree's columns."""

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        lasso = LassoCV(alphas=20, eps=0.02, cv=5, tol=1e-3, precompute=False)
        weights = lasso.fit(self._signs(X, np.arange(1, 2 ** X.shape[1])), y).coef_
        self.subsets_ = np.union1d(1 + np.flatnonzero(weights), [1])
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        return self._signs(X, self.subsets_)

    def _signs(self, X: pd.DataFrame, subsets: np.ndarray) -> np.ndarray:
        rows = X.to_numpy() @ 2 ** np.arange(X.shape[1])
        return 1.0 - 2 * (np.bitwise_count(rows[:, None] & subsets) & 1)


class BestMDR(BaseEstimator):
    """scikit-mdr's table over the subset of up to five attributes that validates best."""

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        from mdr import MDRClassifier

        x, cut = X.to_numpy(), 2 * len(X) // 3

        def accuracy(subset: tuple[int, ...]) -> float:
            model = MDRClassifier()
            model.fit(x[:cut, subset], y[:cut])
            return (model.predict(x[cut:, subset]) == y[cut:]).mean()

        subsets = (s for size in range(1, 6) for s in combinations(range(x.shape[1]), size))
        self.subset_, self.model_ = max(subsets, key=accuracy), MDRClassifier()
        self.model_.fit(x[:, self.subset_], y)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.model_.predict(X.to_numpy()[:, self.subset_])


def lightgbm(seed: int) -> BaseEstimator:
    from lightgbm import LGBMClassifier

    return LGBMClassifier(min_child_samples=5, n_jobs=1, verbose=-1, random_state=seed)


def gplearn(seed: int) -> BaseEstimator:
    from gplearn.genetic import SymbolicTransformer

    search = SymbolicTransformer(population_size=300, generations=10, random_state=seed)
    return make_pipeline(search, C45Classifier())


def one_hot(model: BaseEstimator) -> BaseEstimator:
    return make_pipeline(OneHotEncoder(handle_unknown="ignore", sparse_output=False), model)


MODELS = {
    "ours": lambda seed: make_pipeline(FeatureConstructor(random_state=seed), C45Classifier()),
    "C4.5": lambda seed: C45Classifier(),
    "MFE2/GA": lambda seed: make_pipeline(MFE2GA(random_state=seed), C45Classifier()),
    "parity lasso": lambda seed: make_pipeline(ParityLasso(), C45Classifier()),
    "MLP": lambda seed: MLPClassifier(64, solver="lbfgs", max_iter=1000, random_state=seed),
    "scikit-mdr": lambda seed: BestMDR(),
    "gplearn": gplearn,
    "LightGBM": lightgbm,
    "forest": lambda seed: one_hot(RandomForestClassifier(200, random_state=seed)),
    "boosting": lambda seed: one_hot(HistGradientBoostingClassifier(random_state=seed)),
}
