"""scikit-learn's slow learners, made to look between their steps whether they are cancelled.

Each learns just what its parent class does, unless that would take more than `MAX_BYTES`.
"""

from typing import Any, Self

import numpy as np
from sklearn.callback import FitCallback
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.tree._tree import NODE_DTYPE

from cifeatures.parallel.stopping import checkpoint

CELLS_A_STEP = 3_000_000  # the table's cells, times the trees grown between two looks
MAX_BYTES = 400_000_000  # for a forest's trees, or for boosting's histograms


class Logistic(LogisticRegression):
    def fit(self, X: np.ndarray, y: Any) -> Self:
        self.set_callbacks(_Look())
        return super().fit(X, y)


class _Look(FitCallback):
    def on_fit_task_end(self, estimator: Any, context: Any) -> None:
        checkpoint()


class Net(MLPClassifier):
    def _loss_grad_lbfgs(self, *arguments: Any) -> Any:
        checkpoint()
        return super()._loss_grad_lbfgs(*arguments)


class Forest(RandomForestClassifier):
    """Every node holds a number for each class, so on a long table the trees' size is capped."""

    n_estimators: int

    def fit(self, X: np.ndarray, y: Any) -> Self:
        X, n_trees = X.astype(np.float32), self.n_estimators
        bytes_a_node = NODE_DTYPE.itemsize + 8 * len(np.unique(y))
        bytes_a_leaf = 2 * bytes_a_node  # with the node that it branches from
        most_leaves = max(MAX_BYTES // n_trees // bytes_a_leaf, 2)
        self.set_params(
            warm_start=True, max_leaf_nodes=most_leaves if len(X) > most_leaves else None
        )
        step = max(CELLS_A_STEP // X.size, 1)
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
        return super().fit(X, y)

    def _get_loss(self, sample_weight: Any) -> Any:
        loss = super()._get_loss(sample_weight)
        each_round = loss.gradient_hessian

        def looking(**arguments: Any) -> Any:
            checkpoint()
            return each_round(**arguments)

        loss.gradient_hessian = looking
        return loss
