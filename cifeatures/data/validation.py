"""What every estimator does with the `X` and `y` that it is given."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, column_or_1d

from cifeatures.data.attributes import Codes, is_time
from cifeatures.data.frames import has_column_names, restore_numbers, to_pandas
from cifeatures.data.groups import independent_rows
from cifeatures.data.times import times_as_numbers
from cifeatures.errors import DataError


class Examples(NamedTuple):
    """The training rows that have a class."""

    X: pd.DataFrame  # every column has a distinct text name
    y: Codes  # positions in `classes`
    classes: NDArray[Any]  # sorted

    def only(self, rows: NDArray[np.intp]) -> "Examples":
        if len(rows) == len(self.y):
            return self
        return Examples(self.X.iloc[rows], self.y[rows], self.classes)


def check_examples(estimator: Any, X: Any, y: Any) -> Examples:
    """Check training data, and note its columns on `estimator` as scikit-learn expects."""
    if y is None:
        name = type(estimator).__name__
        raise DataError(f"{name} requires y to be passed, but the target y is None.")
    frame = _without_times(as_frame(X))
    with _as_data_error():
        labels = np.asarray(to_pandas(y))
        if labels.dtype.kind == "U" and isinstance(y, list | tuple):
            labels = np.array(y, dtype=object)  # or else a NaN would become the class "nan"
        if labels.ndim != 1 or labels.dtype.kind == "c":  # the check is slow for a small fit
            labels = column_or_1d(labels, warn=True)
    if len(labels) != len(frame):
        raise DataError(f"X has {len(frame)} rows but y has {len(labels)}; they must match.")
    codes, classes = _encode_classes(labels)

    estimator.n_features_in_ = frame.shape[1]
    vars(estimator).pop("feature_names_in_", None)
    if has_column_names(X):
        estimator.feature_names_in_ = frame.columns.to_numpy(dtype=object)
    labelled = codes >= 0
    return Examples(frame if labelled.all() else frame[labelled], codes[labelled], classes)


def check_evidence(X: Any, y: Any, groups: Any = None) -> Examples:
    """The examples, thinned until each can count as a piece of evidence of its own."""
    examples = check_examples(BaseEstimator(), X, y)
    groups = None if groups is None else where_labelled(groups, y, "groups")
    return examples.only(independent_rows(examples.X, examples.y, groups))


def where_labelled(values: Any, y: Any, name: str) -> NDArray[Any]:
    """`values`, which has one for each row, without the rows that lack a class."""
    with _as_data_error():
        values, labels = np.asarray(to_pandas(values)), np.asarray(to_pandas(y), dtype=object)
    if values.shape != (len(labels),):
        raise DataError(f"{name} needs a value for each of {len(labels)} rows: {values.shape}.")
    return values[pd.notna(labels).reshape(len(labels), -1).all(axis=1)]


def check_row_weights(sample_weight: Any, y: Any) -> NDArray[np.float64]:
    """The weights of the rows that have a class."""
    with _as_data_error():
        weights = where_labelled(sample_weight, y, "sample_weight").astype(float)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise DataError("sample_weight must be finite and not negative, and not all zero.")
    return weights


def n_targets(y: Any) -> int:
    """How many columns of classes `y` has."""
    with _as_data_error():
        shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
    return shape[1] if len(shape) == 2 else 1


def check_tasks(estimator: Any, X: Any, Y: Any) -> dict[str, Examples]:
    """The examples of each target in `Y`, by name. They share the rows that have every target."""
    with _as_data_error():
        Y = to_pandas(Y)
    if n_targets(Y) == 1 and not isinstance(Y, pd.DataFrame):
        name = getattr(Y, "name", None)
        return {"class" if name in (None, "") else str(name): check_examples(estimator, X, Y)}
    targets = as_frame(Y)
    if not isinstance(Y, pd.DataFrame):
        targets = targets.set_axis([f"y{i}" for i in range(targets.shape[1])], axis="columns")
    complete = targets.notna().all(axis="columns").to_numpy()
    if not complete.any():
        raise DataError("No row has a class in every target. Leave out the emptiest target.")
    tasks = {}
    for name, target in targets.items():
        try:
            tasks[str(name)] = check_examples(estimator, X, _masked(target, complete))
        except DataError as error:
            raise DataError(f"Target {name!r}: {error}") from error
    return tasks


def check_rows(estimator: Any, X: Any, names: Sequence[str]) -> pd.DataFrame:
    """New rows for an estimator trained on columns `names`.

    If both tables have column names they are matched by name, otherwise by position.
    """
    frame = as_frame(X)
    if has_column_names(X) and hasattr(estimator, "feature_names_in_"):
        return frame
    if frame.shape[1] != len(names):
        raise DataError(
            f"X has {frame.shape[1]} features, but {type(estimator).__name__} "
            f"is expecting {len(names)} features as input."
        )
    return frame.set_axis(list(names), axis="columns")


def require_columns(frame: pd.DataFrame, names: Sequence[str]) -> None:
    absent = [repr(name) for name in names if name not in frame.columns]
    if absent:
        raise DataError(f"The table lacks columns that training had: {', '.join(absent)}.")


def as_frame(X: Any) -> pd.DataFrame:
    """Any table as a pandas one with distinct text column names; an array's are x0, x1, ..."""
    with _as_data_error():
        X = to_pandas(X)
        if not isinstance(X, pd.DataFrame):
            return _array_as_frame(X).add_prefix("x")
    if X.empty:
        raise DataError(f"The table has {len(X)} rows and {X.shape[1]} attributes; it needs both.")
    given = X.columns.tolist()
    if set(map(type, given)) == {str} and X.columns.is_unique:
        return X
    names = pd.Index(list(map(str, given)))
    if names.has_duplicates:
        repeated = names[names.duplicated()][0]
        raise DataError(f"Two columns are named {repeated!r}. Rename one of them.")
    return X.set_axis(names, axis="columns")


def _array_as_frame(X: Any) -> pd.DataFrame:
    rows = np.array(X, dtype=object) if isinstance(X, list) else X  # keeps 1 from "1"
    array = check_array(rows, dtype=None, ensure_all_finite=False)
    if array.dtype.kind in "SUT":
        return pd.DataFrame(array, dtype="str").apply(restore_numbers)
    return pd.DataFrame(array).infer_objects()


def _without_times(frame: pd.DataFrame) -> pd.DataFrame:
    """Learners see dates and durations only as numbers."""
    for position, dtype in enumerate(frame.dtypes.to_numpy()):
        is_plain = dtype.kind in "biuf" or isinstance(dtype, pd.CategoricalDtype | pd.StringDtype)
        if not is_plain and is_time(column := frame.iloc[:, position]):
            frame = frame.copy(deep=False)
            frame[column.name] = times_as_numbers(column)
    return frame


def _masked(target: pd.Series, kept: NDArray[np.bool_]) -> pd.Series:
    return target if kept.all() else target.astype(object).where(kept)


def _encode_classes(labels: NDArray[Any]) -> tuple[Codes, NDArray[Any]]:
    codes, classes = pd.factorize(labels, sort=True)
    if len(classes) == 0:
        raise DataError("No row has a class: the target is empty.")
    if classes.dtype == object and not any(isinstance(label, str) for label in classes):
        classes = np.array(classes.tolist())
    if (
        classes.dtype.kind == "f"
        and not (np.isfinite(classes) & (classes == classes.round())).all()
    ):
        raise DataError(
            "Unknown label type: the target holds continuous numbers, not classes. "
            "Cut it into classes first, or choose another target."
        )
    return codes.astype(np.int32), classes


@contextmanager
def _as_data_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise DataError(str(error)) from error
