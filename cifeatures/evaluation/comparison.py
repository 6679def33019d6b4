"""C4.5 with and without constructed features, on the same held-out rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from cifeatures.evaluation.difference import (
    Difference,
    Hits,
    difference_over_folds,
    paired_difference,
)
from cifeatures.evaluation.splitting import Rows, fold_rows
from cifeatures.features.representation import Representation
from cifeatures.methods.base import Method
from cifeatures.parallel.spreading import spread
from cifeatures.parallel.stopping import last_step, stop_if_called_off
from cifeatures.trees.classifier import C45Classifier


@dataclass(frozen=True, eq=False)
class Score:
    """A fitted tree or rule list, and what it predicted for held-out rows."""

    classifier: Any
    actual: np.ndarray
    predicted: np.ndarray

    @property
    def hits(self) -> Hits:
        return self.actual == self.predicted

    @property
    def accuracy(self) -> float:
        return float(self.hits.mean())

    def confusion(self) -> pd.DataFrame:
        """Rows counted by actual class (the index) and predicted class (the columns)."""
        classes = pd.Index(self.classifier.classes_).union(pd.Index(self.actual).unique())
        counts = pd.crosstab(
            self.actual, self.predicted, rownames=["actual"], colnames=["predicted"]
        )
        return counts.reindex(index=classes, columns=classes, fill_value=0)


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Score  # on the original attributes
    after: Score  # with the constructed features
    majority_rate: float  # the accuracy of always guessing the commonest training class

    @property
    def difference(self) -> Difference:
        return paired_difference(self.before.hits, self.after.hits)

    @property
    def verdict(self) -> str:
        sizes = self.before.classifier.n_nodes_, self.after.classifier.n_nodes_
        return self.difference.verdict(*sizes)


@dataclass(frozen=True, eq=False)
class CrossValidation:
    folds: Sequence[Comparison]

    @property
    def difference(self) -> Difference:
        before = [fold.before.hits for fold in self.folds]
        return difference_over_folds(before, [fold.after.hits for fold in self.folds])

    @property
    def verdict(self) -> str:
        means = self.table().mean()
        return self.difference.verdict(means["nodes before"], means["nodes after"])

    def accuracies(self) -> tuple[float, float]:
        """Before and after, over the rows of all the folds together."""
        before = np.concatenate([fold.before.hits for fold in self.folds])
        after = np.concatenate([fold.after.hits for fold in self.folds])
        return float(before.mean()), float(after.mean())

    def table(self) -> pd.DataFrame:
        rows = [
            {
                "accuracy before": fold.before.accuracy,
                "accuracy after": fold.after.accuracy,
                "nodes before": fold.before.classifier.n_nodes_,
                "nodes after": fold.after.classifier.n_nodes_,
            }
            for fold in self.folds
        ]
        return pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1, name="fold"))


def score_tree(
    X: pd.DataFrame, y: pd.Series, training: Rows, held_out: Rows, learner: type = C45Classifier
) -> Score:
    stop_if_called_off()
    classifier = learner().fit(X.iloc[training], y.iloc[training])
    return Score(classifier, np.asarray(y.iloc[held_out]), classifier.predict(X.iloc[held_out]))


def compare_trees(
    representation: Representation, X: pd.DataFrame, y: pd.Series, training: Rows, test: Rows
) -> Comparison:
    """Grow both trees on `training`, the rows that made `representation`, and score on `test`."""
    before = score_tree(X, y, training, test)
    after = score_tree(representation.apply(X), y, training, test)
    return Comparison(before, after, guessing_accuracy(y.iloc[training], before.actual))


def guessing_accuracy(training_classes: pd.Series, actual: np.ndarray) -> float:
    return float(np.mean(actual == training_classes.mode().iloc[0]))


def compare_by_fold(
    method: Method,
    X: pd.DataFrame,
    y: pd.Series,
    n_folds: int = 10,
    seed: int = 0,
    n_jobs: int = 1,
) -> Iterator[Comparison]:
    """Each fold's comparison as it is ready. The search is run afresh without that fold's rows."""
    folds = fold_rows(y, n_folds, seed)
    return spread(partial(_compare_fold, method, X, y), folds, n_jobs)


def cross_validate(
    method: Method, X: pd.DataFrame, y: pd.Series, n_folds: int = 10, seed: int = 0, n_jobs: int = 1
) -> CrossValidation:
    return CrossValidation(list(compare_by_fold(method, X, y, n_folds, seed, n_jobs)))


def _compare_fold(method: Method, X: pd.DataFrame, y: pd.Series, test: Rows) -> Comparison:
    training = np.delete(np.arange(len(y)), test)
    representation = Representation(tuple(X.columns), ())
    if y.iloc[training].nunique() > 1:  # a rare class may fall wholly in the test rows
        representation = last_step(
            clone(method).search(X.iloc[training], y.iloc[training])
        ).representation
    return compare_trees(representation, X, y, training, test)
