"""Do features learnt from some tasks help with another? The experiment of the FLIP paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.base import clone

from cifeatures.data.groups import Rows, row_groups
from cifeatures.data.related_tasks import RelatedCNFs
from cifeatures.data.validation import as_frame
from cifeatures.errors import DataError
from cifeatures.evaluation.comparison import Learner, score_tree
from cifeatures.evaluation.splitting import split_rows
from cifeatures.information import information_gain
from cifeatures.methods.base import Method
from cifeatures.parallel.mapping import parallel_map
from cifeatures.trees.classifier import C45Classifier

TASKS = ("seen", "unseen")
PAPER_BEAM_WIDTH = 50  # our choice for repeating the paper's figures: it gives none

Errors = list[list[float]]


class Trial(NamedTuple):
    X: pd.DataFrame
    Y: pd.DataFrame  # shown from the left; the first is the seen task, and the last is never shown
    training: Rows
    test: Rows


@dataclass(frozen=True)
class GeneratedTasks:
    """Each trial draws a new pool, new tasks and new rows."""

    family: RelatedCNFs
    max_shown: int = 10
    n_training: int = 500
    n_test: int = 2000

    def __post_init__(self) -> None:
        if self.max_shown < 1 or self.n_training < 2 or self.n_test < 1:
            raise DataError("The experiment needs a task to show, 2 training rows and a test row.")

    def trial(self, rng: np.random.Generator) -> Trial:
        X, Y = self.family.draw(self.max_shown + 1, self.n_training + self.n_test, rng)
        return Trial(X, Y, *np.split(np.arange(len(X)), [self.n_training]))


class TableTasks:
    """A table with a column of `Y` a task. Each trial reorders the tasks and splits the rows anew.

    Rows that lack one of the targets are left out.
    """

    def __init__(
        self,
        X: pd.DataFrame,
        Y: pd.DataFrame,
        training_share: float = 0.7,
        max_shown: int = 10,
        groups: Any = None,
    ) -> None:
        X, Y = as_frame(X), as_frame(Y)
        if Y.shape[1] < 2 or max_shown < 1:
            raise DataError("Choose at least two targets: one to show, and one to keep unseen.")
        if len(X) != len(Y):
            raise DataError(f"X has {len(X)} rows but Y has {len(Y)}; they must match.")
        if shared := [name for name in Y.columns if name in X.columns and X[name].equals(Y[name])]:
            raise DataError(f"The target {shared[0]!r} is also an attribute. Take it out of X.")
        complete = Y.notna().all(axis="columns").to_numpy()
        self.X, self.Y, self.training_share = X[complete], Y[complete], training_share
        subjects = None if groups is None else np.asarray(groups)[complete]
        self.groups = row_groups(self.X, self.Y.iloc[:, 0], subjects)
        self.max_shown = min(max_shown, Y.shape[1] - 1)

    def trial(self, rng: np.random.Generator) -> Trial:
        Y = self.Y.iloc[:, rng.permutation(self.Y.shape[1])[: self.max_shown + 1]]
        seed = int(rng.integers(2**31))
        split = split_rows(Y.iloc[:, -1], self.training_share, seed, self.groups)
        return Trial(self.X, Y, split.training, np.concatenate([split.validation, split.test]))


@dataclass(frozen=True, eq=False)
class TaskCurves:
    """The learner's error on held-out rows, in the trials so far."""

    errors: np.ndarray  # (n_trials, max_shown + 1, 2): by tasks shown, for the seen and the unseen

    @property
    def n_trials(self) -> int:
        return len(self.errors)

    def means(self) -> pd.DataFrame:
        """A row for each number of tasks shown, from 0; columns "seen" and "unseen"."""
        return self._table(self.errors.mean(axis=0))

    def standard_errors(self) -> pd.DataFrame:
        """Of `means`, laid out alike. NaN until there are two trials."""
        if self.n_trials < 2:
            return self.means() * np.nan
        return self._table(self.errors.std(axis=0, ddof=1) / np.sqrt(self.n_trials))

    def spearman(self) -> pd.DataFrame:
        """For "seen" and "unseen": `r_s` of mean error with tasks shown, and `p` that it falls.

        Both are NaN for a flat curve.
        """
        tests = {
            task: tuple(spearmanr(means.index, means, alternative="less"))
            if means.nunique() > 1
            else (np.nan, np.nan)
            for task, means in self.means().items()
        }
        return pd.DataFrame(tests, index=["r_s", "p"]).T

    def _table(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, columns=list(TASKS)).rename_axis("tasks shown")


class CurvesSoFar(NamedTuple):
    title: str  # of the method
    curves: TaskCurves  # over its trials so far
    shared: pd.DataFrame  # `shared_features` in the first trial


def compare_on_tasks(
    methods: Sequence[Method],
    tasks: GeneratedTasks | TableTasks,
    n_trials: int,
    seed: int = 0,
    n_jobs: int = 1,
) -> Iterator[CurvesSoFar]:
    """One trial of each method in turn, so that their curves grow together, on the same trials."""
    for method in methods:
        if not method.several_targets:
            raise DataError(
                f"{method.title} learns from one target. Use FLIP, which takes several."
            )
    if n_trials < 1:
        raise DataError(f"The experiment needs at least 1 trial, not {n_trials}.")
    turns = product(range(n_trials), methods)
    finished: dict[str, list[Errors]] = {method.title: [] for method in methods}
    shared: dict[str, pd.DataFrame] = {}
    for title, errors, found in parallel_map(partial(_turn, tasks, seed), turns, n_jobs):
        finished[title].append(errors)
        if found is not None:
            shared[title] = found
        yield CurvesSoFar(title, TaskCurves(np.array(finished[title])), shared[title])


def _turn(
    tasks: GeneratedTasks | TableTasks, seed: int, turn: tuple[int, Method]
) -> tuple[str, Errors, pd.DataFrame | None]:
    number, method = turn
    rng = np.random.default_rng(seed).spawn(number + 1)[number]
    trial = tasks.trial(rng)
    shared = None if number else shared_features(method, trial, seed)
    if method.random_state is None:
        method = clone(method).set_params(random_state=int(rng.integers(2**31)))
    return method.title, trial_errors(method, trial, C45Classifier), shared


def trial_errors(method: Method, trial: Trial, learner: Learner) -> Errors:
    """For each number of tasks shown, from 0, the learner's error on the seen and unseen task."""
    X, Y, training, test = trial
    errors = []
    for n_shown in range(Y.shape[1]):
        shown, table = Y.iloc[training, :n_shown], X
        if (shown.nunique() > 1).any():
            table = clone(method).last_snapshot(X.iloc[training], shown).representation.apply(X)
        scores = (score_tree(table, Y.iloc[:, task], training, test, learner) for task in (0, -1))
        errors.append([1 - score.accuracy for score in scores])
    return errors


def shared_features(method: Method, trial: Trial, seed: int = 0) -> pd.DataFrame:
    """What is learnt from every task but the last: a row a formula, and a column a task.

    A cell is the feature's information gain, in bits, for that task on the test rows.
    """
    X, Y, training, test = trial
    shown, features = Y.iloc[training, :-1], []
    if (shown.nunique() > 1).any():
        method = clone(method).set_params(random_state=seed)
        features = method.last_snapshot(X.iloc[training], shown).representation.features
    targets = [_codes(column) for _, column in Y.iloc[test].items()]
    columns = (_codes(feature.evaluate(X.iloc[test])) for feature in features)
    gains = [[information_gain(column, target) for target in targets] for column in columns]
    return pd.DataFrame(gains, [feature.formula for feature in features], Y.columns, dtype=float)


def _codes(column: pd.Series) -> np.ndarray:
    return pd.factorize(column, use_na_sentinel=False)[0]
