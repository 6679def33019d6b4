"""Dividing rows at random, so that each part has the classes in about the same proportions."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.errors import DataError

Rows = NDArray[np.intp]


class Split(NamedTuple):
    """Row positions. People tune against `validation`, so only `test` gives the final score."""

    training: Rows
    validation: Rows
    test: Rows


def split_rows(y: Any, training_share: float = 0.7, seed: int = 0) -> Split:
    """Hold out all but `training_share` of the rows: a third to validate, the rest to test."""
    if not 0 < training_share < 1:
        raise DataError(f"The training share must be between 0 and 1, not {training_share}.")
    if len(y) < 4:
        raise DataError(f"The table has {len(y)} rows, too few to hold any out. It needs 4.")
    order = _interleave_classes(y, np.random.default_rng(seed))
    n_training = min(max(round(training_share * len(y)), 2), len(y) - 2)
    end_of_validation = n_training + max((len(y) - n_training) // 3, 1)
    return Split(*map(np.sort, np.split(order, [n_training, end_of_validation])))


def some_rows(y: pd.Series, share: float, seed: int) -> Rows:
    """A share of the rows, with the classes in proportion. With one seed, smaller shares nest."""
    if share >= 1 or len(y) < 4:
        return np.arange(len(y))
    return split_rows(y, share, seed).training


def fold_rows(y: Any, n_folds: int, seed: int = 0) -> list[Rows]:
    """The test rows of each fold. There are fewer folds if there are fewer rows than that."""
    if n_folds < 2 or len(y) < 4:
        raise DataError("Cross-validation needs at least 2 folds and 4 rows.")
    shuffled = np.random.default_rng(seed).permutation(len(y))
    by_class = shuffled[np.argsort(_class_codes(y)[shuffled], kind="stable")]
    return [np.sort(by_class[fold::n_folds]) for fold in range(min(n_folds, len(y)))]


def _interleave_classes(y: Any, rng: np.random.Generator) -> Rows:
    """A random order that starts with a row of each class, and spreads each class evenly."""
    shuffled = rng.permutation(len(y))
    classes = pd.Series(_class_codes(y)[shuffled])
    by_class = classes.groupby(classes)
    progress = by_class.cumcount() / by_class.transform("size")
    return shuffled[np.argsort(progress.to_numpy(), kind="stable")]


def _class_codes(y: Any) -> Rows:
    return pd.factorize(np.asarray(y))[0]
