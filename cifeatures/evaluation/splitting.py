"""Dividing rows at random, so that each part has the classes in about the same proportions.

With `groups`, whole groups are dealt out in place of rows.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cifeatures.data.groups import Rows
from cifeatures.errors import DataError


class Split(NamedTuple):
    """Row positions. People tune against `validation`, so only `test` gives the final score."""

    training: Rows
    validation: Rows
    test: Rows


def split_rows(y: Any, training_share: float = 0.7, seed: int = 0, groups: Any = None) -> Split:
    """Hold out all but `training_share` of the rows: a third to validate, the rest to test."""
    if not 0 < training_share < 1:
        raise DataError(f"The training share must be between 0 and 1, not {training_share}.")
    group_of, classes = _groups_and_classes(y, groups)
    order = _interleave_classes(classes, np.random.default_rng(seed))
    n_training = min(max(round(training_share * len(order)), 2), len(order) - 2)
    end_of_validation = n_training + max((len(order) - n_training) // 3, 1)
    parts = np.split(order, [n_training, end_of_validation])
    return Split(*(np.flatnonzero(np.isin(group_of, part)) for part in parts))


def some_rows(y: pd.Series, share: float, seed: int) -> Rows:
    """A share of the rows, with the classes in proportion. With one seed, smaller shares nest."""
    if share >= 1 or len(y) < 4:
        return np.arange(len(y))
    return split_rows(y, share, seed).training


def fold_rows(y: Any, n_folds: int, seed: int = 0, groups: Any = None) -> list[Rows]:
    """The test rows of each fold. There are fewer folds if there are fewer groups than that."""
    if n_folds < 2:
        raise DataError("Cross-validation needs at least 2 folds.")
    group_of, classes = _groups_and_classes(y, groups)
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    parts = (by_class[fold::n_folds] for fold in range(min(n_folds, len(classes))))
    return [np.flatnonzero(np.isin(group_of, part)) for part in parts]


def n_groups(y: Any, groups: Any) -> int:
    """The most folds that these rows can have."""
    return len(y) if groups is None else len(pd.unique(np.asarray(groups)))


def _groups_and_classes(y: Any, groups: Any) -> tuple[Rows, Rows]:
    """Each row's group, and each group's class, which is that of its first row."""
    classes = pd.factorize(np.asarray(y))[0]
    group_of = np.arange(len(classes))
    if groups is not None:
        group_of = pd.factorize(np.asarray(groups))[0]
        classes = classes[np.unique(group_of, return_index=True)[1]]
    if len(classes) < 4:
        unit = "rows" if groups is None else "groups of rows"
        raise DataError(
            f"The table has {len(classes)} {unit}, too few to hold any out. It needs 4."
        )
    return group_of, classes


def _interleave_classes(classes: Rows, rng: np.random.Generator) -> Rows:
    """A random order that starts with a row of each class, and spreads each class evenly."""
    shuffled = rng.permutation(len(classes))
    by_class = pd.Series(shuffled).groupby(classes[shuffled])
    progress = by_class.cumcount() / by_class.transform("size")
    return shuffled[np.argsort(progress.to_numpy(), kind="stable")]
