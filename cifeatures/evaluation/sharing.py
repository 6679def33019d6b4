"""Several methods on the same related tasks, and the features that each finds them to share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from cifeatures.evaluation.multitask import (
    GeneratedTasks,
    TableTasks,
    TaskCurves,
    Trial,
    task_curves,
)
from cifeatures.methods.base import Method
from cifeatures.methods.information import information_gain


class Progress(NamedTuple):
    title: str  # of the method
    curves: TaskCurves  # over its trials so far
    shared: pd.DataFrame  # `shared_features` in the first trial


def compare_on_tasks(
    methods: Sequence[Method], tasks: GeneratedTasks | TableTasks, n_trials: int, seed: int = 0
) -> Iterator[Progress]:
    """One trial of each method in turn, so that their curves grow together."""
    first = tasks.trial(np.random.default_rng(seed).spawn(1)[0])
    trials = [task_curves(method, tasks, n_trials, seed) for method in methods]
    shared: dict[str, pd.DataFrame] = {}
    for _ in range(n_trials):
        for method, own in zip(methods, trials, strict=True):
            curves = next(own)
            if method.title not in shared:
                shared[method.title] = shared_features(method, first, seed)
            yield Progress(method.title, curves, shared[method.title])


def shared_features(method: Method, trial: Trial, seed: int = 0) -> pd.DataFrame:
    """What is learnt from every task but the last: a row a formula, and a column a task.

    A cell is the feature's information gain, in bits, for that task on the test rows.
    """
    X, Y, training, test = trial
    shown, features = Y.iloc[training, :-1], []
    if (shown.nunique() > 1).any():
        features = (
            clone(method).set_params(random_state=seed).fit(X.iloc[training], shown).features_
        )
    targets = [_codes(column) for _, column in Y.iloc[test].items()]
    columns = (_codes(feature.evaluate(X.iloc[test])) for feature in features)
    gains = [[information_gain(column, target) for target in targets] for column in columns]
    return pd.DataFrame(gains, [feature.formula for feature in features], Y.columns, dtype=float)


def _codes(column: pd.Series) -> np.ndarray:
    return pd.factorize(column, use_na_sentinel=False)[0]
