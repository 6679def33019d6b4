"""scikit-learn's slow learners, trained in steps so that they can be cancelled in between.

Each learns just what its parent class does, except on a large table. There the forest and boosting
keep within `MAX_BYTES`, and L-BFGS forgets the curvature that it has estimated at each step.
"""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from cifeatures.parallel.stopping import checkpoint

TREE_CELLS_A_STEP = 3_000_000  # the table's cells, times the trees grown in a step
LBFGS_CELLS_A_STEP = 200_000_000  # the same, times the iterations in a step
MIN_ITERATIONS_A_STEP = 10  # as many as L-BFGS remembers
MAX_BYTES = 400_000_000  # for a forest's trees, or for boosting's histograms


class _LbfgsInSteps:
    max_iter: int
    n_iter_: Any

    def fit(self, X: np.ndarray, y: Any) -> Self:
        budget, self.warm_start = self.max_iter, False
        step = max(LBFGS_CELLS_A_STEP // X.size, MIN_ITERATIONS_A_STEP)
        for n_done in range(0, budget, step):
            checkpoint()
            self.max_iter = min(step, budget - n_done)
            super().fit(X, y)  # type: ignore[misc]
            self.warm_start = True
            if np.max(self.n_iter_) < self.max_iter:  # converged
                break
        self.max_iter = budget
        return self


class Logistic(_LbfgsInSteps, LogisticRegression):
    pass


class Net(_LbfgsInSteps, MLPClassifier):
    pass


class Forest(RandomForestClassifier):
    """Every node holds a number for each class, so on a long table the trees' size is capped."""

    n_estimators: int

    def fit(self, X: np.ndarray, y: Any) -> Self:
        X, n_trees = X.astype(np.float32), self.n_estimators
        bytes_a_node = 64 + 8 * len(np.unique(y))
        bytes_a_leaf = 2 * bytes_a_node  # with the node that it branches from
        most_leaves = max(MAX_BYTES // n_trees // bytes_a_leaf, 2)
        self.set_params(
            warm_start=True, max_leaf_nodes=most_leaves if len(X) > most_leaves else None
        )
        step = max(TREE_CELLS_A_STEP // X.size, 1)
        for n_grown in range(0, n_trees, step):
            checkpoint()
            self.n_estimators = min(n_grown + step, n_trees)
            super().fit(X, y)
        return self


class Boosting(HistGradientBoostingClassifier):
    """Every leaf holds a histogram of each column, so a very wide table gets fewer bins."""

    def fit(self, X: np.ndarray, y: Any) -> Self:
        bytes_a_bin = 20 * X.shape[1] * self.max_leaf_nodes
        self.max_bins = int(np.clip(MAX_BYTES // bytes_a_bin, 2, 255))
        # Early stopping calls its scorer after every round. With this patience it never stops.
        self.set_params(
            early_stopping=True,
            n_iter_no_change=self.max_iter + 1,
            validation_fraction=None,
            scoring=_score_nothing,
        )
        return super().fit(X, y)


def _score_nothing(estimator: Any, X: np.ndarray, y: Any) -> float:
    checkpoint()
    return 0.0
