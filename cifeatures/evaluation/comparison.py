"""A tree and a scorecard, each without and with constructed features, on the same held-out rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from cifeatures.caching import cached
from cifeatures.data.groups import Rows, row_groups
from cifeatures.evaluation.measures import ACCURACY, AUC, BALANCED_ACCURACY, Predictions
from cifeatures.evaluation.splitting import fold_rows
from cifeatures.evaluation.verdict import Verdict, judge
from cifeatures.features.feature import Feature
from cifeatures.features.representation import Representation
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.no_search import nothing_found
from cifeatures.parallel.mapping import parallel_map
from cifeatures.parallel.stopping import checkpoint
from cifeatures.scorecard.classifier import ScorecardClassifier
from cifeatures.trees.classifier import C45Classifier

TREE, TREE_WITH_FEATURES = "tree", "tree with features"
CARD, CARD_WITH_FEATURES = "scorecard", "scorecard with features"
GUESSING = "guessing"

Learner = Callable[[], Any]  # makes an unfitted classifier


class Score(NamedTuple):
    """A fitted classifier, and what it predicted for held-out rows."""

    classifier: Any
    predictions: Predictions

    @property
    def accuracy(self) -> float:
        return self.predictions.score(ACCURACY)


class Comparison(NamedTuple):
    """One learner, twice."""

    before: Score  # on the original attributes
    after: Score  # with the constructed features
    majority_rate: float  # the accuracy of always guessing the commonest training class

    @property
    def verdict(self) -> Verdict:
        return judge(self.before.predictions, self.after.predictions)


class Fold(NamedTuple):
    """One division into training and test rows, and what was made of it."""

    features: tuple[Feature, ...]
    trees: Comparison
    cards: Comparison


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The folds of a cross-validation, or a single split."""

    folds: Sequence[Fold]

    @cached
    def predictions(self) -> dict[str, Predictions]:
        """For each of the four models, over the test rows of all the folds."""
        names = TREE, TREE_WITH_FEATURES, CARD, CARD_WITH_FEATURES
        by_model = zip(*((*fold.trees[:2], *fold.cards[:2]) for fold in self.folds), strict=True)
        return {
            name: Predictions.pooled([score.predictions for score in scores])
            for name, scores in zip(names, by_model, strict=True)
        }

    @property
    def n_test_rows(self) -> int:
        return len(self.predictions[TREE].actual)

    @property
    def verdict(self) -> Verdict:
        """On the trees."""
        return judge(self.predictions[TREE], self.predictions[TREE_WITH_FEATURES])

    @property
    def majority_rate(self) -> float:
        sizes = [len(fold.trees.before.predictions.actual) for fold in self.folds]
        return float(np.average([fold.trees.majority_rate for fold in self.folds], weights=sizes))

    def measures(self) -> pd.DataFrame:
        """A column for each model and for guessing; a row for each measure, from 0 to 1."""
        models = self.predictions | {GUESSING: self.predictions[TREE].guessed()}
        measures = ACCURACY, BALANCED_ACCURACY, AUC
        overall = {
            name: [predictions.score(m) for m in measures] for name, predictions in models.items()
        }
        recalls = pd.DataFrame({name: predictions.recalls for name, predictions in models.items()})
        return pd.concat(
            [pd.DataFrame(overall, measures), recalls.add_prefix("recall of ", axis=0)]
        )

    def sizes(self) -> dict[str, float]:
        """Each model's nodes or terms, as a mean over the folds."""
        by_fold = [
            [score.classifier.n_nodes_ for score in fold.trees[:2]]
            + [len(score.classifier.terms_) for score in fold.cards[:2]]
            for fold in self.folds
        ]
        return dict(zip(self.predictions, np.mean(by_fold, axis=0).tolist(), strict=True))

    def recurrence(self, feature: Feature) -> int:
        """In how many folds the search made a feature of exactly this one's attributes."""
        wanted = set(feature.attributes)
        return sum(
            any(set(made.attributes) == wanted for made in fold.features) for fold in self.folds
        )


def score_on(
    classifier: Any, X: pd.DataFrame, y: pd.Series, rows: Rows, groups: Any = None
) -> Score:
    groups = None if groups is None else np.asarray(groups)[rows]
    return Score(classifier, Predictions.of(classifier, X.iloc[rows], y.iloc[rows], groups))


def score_tree(
    X: pd.DataFrame,
    y: pd.Series,
    training: Rows,
    held_out: Rows,
    learner: Learner = C45Classifier,
    groups: Any = None,
) -> Score:
    checkpoint()
    return score_on(learner().fit(X.iloc[training], y.iloc[training]), X, y, held_out, groups)


def compare_trees(
    representation: Representation,
    X: pd.DataFrame,
    y: pd.Series,
    training: Rows,
    test: Rows,
    groups: Any = None,
    learner: Learner = C45Classifier,
) -> Comparison:
    """Fit twice on `training`, the rows that made `representation`, and score on `test`."""
    before = after = score_tree(X, y, training, test, learner, groups)
    if representation.names != tuple(X.columns):
        after = score_tree(representation.apply(X), y, training, test, learner, groups)
    return Comparison(before, after, guessing_accuracy(y.iloc[training], y.iloc[test]))


def guessing_accuracy(training_classes: pd.Series, actual: Any) -> float:
    return float(np.mean(np.asarray(actual) == training_classes.mode().iloc[0]))


def compare_learners(
    representation: Representation,
    X: pd.DataFrame,
    y: pd.Series,
    training: Rows,
    test: Rows,
    groups: Any = None,
    tree: Learner = C45Classifier,
) -> Fold:
    compare = partial(compare_trees, representation, X, y, training, test, groups)
    return Fold(representation.features, compare(tree), compare(ScorecardClassifier))


def compare_by_fold(
    method: Method,
    X: pd.DataFrame,
    y: pd.Series,
    n_folds: int = 10,
    seed: int = 0,
    n_jobs: int = 1,
    groups: Any = None,
    tree: Learner = C45Classifier,
) -> Iterator[Fold]:
    """Each fold as it is ready. The search is run afresh without that fold's rows."""
    groups = row_groups(X, y, groups)
    folds = fold_rows(y, n_folds, seed, groups)
    return parallel_map(partial(_compare_fold, method, tree, X, y, groups), folds, n_jobs)


def search_rows(
    method: Method, X: pd.DataFrame, y: pd.Series, rows: Rows, groups: Any = None
) -> Snapshot:
    """Search some of the rows. They may have only one class, if the others are rare."""
    if y.iloc[rows].nunique() < 2:
        return nothing_found(tuple(X.columns))
    groups = None if groups is None else np.asarray(groups)[rows]
    return method.last_snapshot(X.iloc[rows], y.iloc[rows], groups)


def _compare_fold(
    method: Method, tree: Learner, X: pd.DataFrame, y: pd.Series, groups: Any, test: Rows
) -> Fold:
    training = np.delete(np.arange(len(y)), test)
    found = search_rows(clone(method), X, y, training, groups).representation
    return compare_learners(found, X, y, training, test, groups, tree)
