"""Do features learnt from some tasks help with another? The experiment of the FLIP paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.base import clone

from cifeatures.data.groups import Rows, row_groups
from cifeatures.data.related_tasks import RelatedCNFs
from cifeatures.data.validation import as_frame
from cifeatures.errors import DataError
from cifeatures.evaluation.comparison import score_tree
from cifeatures.evaluation.splitting import split_rows
from cifeatures.methods.base import Method
from cifeatures.parallel.mapping import parallel_map

TASKS = ("seen", "unseen")
PAPER_BEAM_WIDTH = 50  # our choice for repeating the paper's figures: it gives none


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
    """C4.5's error on held-out rows, in the trials so far."""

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


def task_curves(
    method: Method,
    tasks: GeneratedTasks | TableTasks,
    n_trials: int = 20,
    seed: int = 0,
    n_jobs: int = 1,
) -> Iterator[TaskCurves]:
    """The curves so far, after each trial. One seed gives every method the same trials."""
    check_experiment([method], n_trials)
    work, rngs = partial(trial_errors, method, tasks), np.random.default_rng(seed).spawn(n_trials)
    finished = []
    for errors in parallel_map(work, rngs, n_jobs):
        finished.append(errors)
        yield TaskCurves(np.array(finished))


def check_experiment(methods: Sequence[Method], n_trials: int) -> None:
    for method in methods:
        if not method.several_targets:
            raise DataError(
                f"{method.title} learns from one target. Use FLIP, which takes several."
            )
    if n_trials < 1:
        raise DataError(f"The experiment needs at least 1 trial, not {n_trials}.")


def trial_errors(
    method: Method, tasks: GeneratedTasks | TableTasks, rng: np.random.Generator
) -> list[list[float]]:
    """One trial's part of `TaskCurves.errors`."""
    X, Y, training, test = tasks.trial(rng)
    method = clone(method)
    if method.random_state is None:
        method.random_state = int(rng.integers(2**31))
    errors = []
    for n_shown in range(Y.shape[1]):
        shown, table = Y.iloc[training, :n_shown], X
        if (shown.nunique() > 1).any():
            table = method.last_snapshot(X.iloc[training], shown).representation.apply(X)
        scores = (score_tree(table, Y.iloc[:, task], training, test) for task in (0, -1))
        errors.append([1 - score.accuracy for score in scores])
    return errors
