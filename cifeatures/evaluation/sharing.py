"""Several methods on the same related tasks, and the features that each finds them to share."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from cifeatures.evaluation.multitask import (
    GeneratedTasks,
    TableTasks,
    TaskCurves,
    Trial,
    check_experiment,
    trial_errors,
)
from cifeatures.information import information_gain
from cifeatures.methods.base import Method
from cifeatures.parallel.mapping import parallel_map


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
    """One trial of each method in turn, so that their curves grow together."""
    check_experiment(methods, n_trials)
    turns = product(range(n_trials), methods)
    finished: dict[str, list[list[list[float]]]] = {method.title: [] for method in methods}
    shared: dict[str, pd.DataFrame] = {}
    for title, errors, found in parallel_map(partial(_turn, tasks, seed), turns, n_jobs):
        finished[title].append(errors)
        if found is not None:
            shared[title] = found
        yield CurvesSoFar(title, TaskCurves(np.array(finished[title])), shared[title])


def _turn(
    tasks: GeneratedTasks | TableTasks, seed: int, turn: tuple[int, Method]
) -> tuple[str, list[list[float]], pd.DataFrame | None]:
    number, method = turn

    def rng() -> np.random.Generator:
        """As `task_curves` has for this trial."""
        return np.random.default_rng(seed).spawn(number + 1)[number]

    shared = None if number else shared_features(method, tasks.trial(rng()), seed)
    return method.title, trial_errors(method, tasks, rng()), shared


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
