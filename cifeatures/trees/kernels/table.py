"""The training table as the kernels read it, with room for scoring its tests."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING, Codes, Nominal, Numeric
from cifeatures.errors import DataError
from cifeatures.information import Floats, n_log_n
from cifeatures.jit import kernel
from cifeatures.trees.kernels.thresholds import rounding_error

TOLERANCE = 1e-6  # as in J48, weights and gains closer than this are equal
MAX_CELLS = 50_000_000  # one column's values, times the classes

Records = NDArray[Any]


def record(integers: str, floats: str) -> np.dtype[np.void]:
    fields = [(name, "f8") for name in floats.split()] + [(name, "i4") for name in integers.split()]
    return np.dtype(fields, align=True)


# A nominal column has `n_levels` values. The first three floats describe the column's best test at
# the current node.
COLUMN = record("n_levels is_numeric is_averaged", "midpoint gain gain_ratio max_rounding_error")


class TrainingTable(NamedTuple):
    columns: Records
    codes: Codes  # (n_attributes, n_rows): a value's code, or a number's rank; or MISSING
    rising: Codes  # likewise: for a numeric column, the rows in order, with the unknown last
    by_cell: Floats  # a cell is a value with a class; zero between uses, as is the next
    by_value: Floats
    by_class: Floats  # (3, n_classes)
    filled: Codes  # the cells in use
    n_log_n: Floats  # of each whole number, since logarithms are slow

    @classmethod
    def of(
        cls, attributes: Sequence[Nominal | Numeric], values: Floats, n_classes: int
    ) -> "TrainingTable":
        columns, n_rows = _describe_columns(attributes, values, n_classes), values.shape[1]
        codes, rising = np.empty(values.shape, np.int32), np.empty(values.shape, np.int32)
        for i, is_numeric in enumerate(columns["is_numeric"]):
            if is_numeric:
                rising[i] = _rising(values[i])
                _rank(values[i], rising[i], columns, i, codes[i])
            else:
                codes[i] = np.fmax(values[i], MISSING)
        n_values = 1 + int(columns["n_levels"].max())
        return cls(
            columns,
            codes,
            rising,
            by_cell=np.zeros(n_values * n_classes),
            by_value=np.zeros(n_values),
            by_class=np.zeros((3, n_classes)),
            filled=np.zeros(n_rows + 1, np.int32),
            n_log_n=n_log_n(np.arange(n_rows + 1)),
        )


def _describe_columns(
    attributes: Sequence[Nominal | Numeric], values: Floats, n_classes: int
) -> Records:
    """A COLUMN record for each attribute."""
    records, n_rows = np.zeros(len(attributes), COLUMN), values.shape[1]
    records["is_numeric"] = [isinstance(attribute, Numeric) for attribute in attributes]
    records["n_levels"] = [getattr(attribute, "n_levels", 0) for attribute in attributes]
    widest = int(records["n_levels"].argmax())
    if (n_levels := int(records["n_levels"][widest])) * n_classes > MAX_CELLS:
        raise DataError(
            f"Column {attributes[widest].name!r} has {n_levels:,} values and the target has "
            f"{n_classes:,} classes; their product may be at most {MAX_CELLS:,}. "
            "Leave the column out, or merge some classes."
        )
    # An id-like column has a huge gain, which would lift the average above every useful test.
    is_ordinary = (records["is_numeric"] == 1) | (records["n_levels"] < 0.3 * n_rows - TOLERANCE)
    records["is_averaged"] = is_ordinary if is_ordinary.any() else True
    # Timestamps differ only in their last digits, which are then no rounding errors.
    highest, lowest = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    spread = np.nan_to_num(highest) / 2 - np.nan_to_num(lowest) / 2
    records["max_rounding_error"] = 1e-9 * spread
    return records


def _rising(numbers: Floats) -> NDArray[np.intp]:
    """The same as `argsort`, which a single NaN slows down several times."""
    is_unknown = np.isnan(numbers)
    if not is_unknown.any():
        return numbers.argsort()
    known = np.flatnonzero(~is_unknown)
    return np.append(known[numbers[known].argsort()], np.flatnonzero(is_unknown))


@kernel
def _rank(numbers: Floats, rising: Codes, columns: Records, attribute: int, ranks: Codes) -> None:
    """Numbers that differ only by a rounding error share a rank."""
    rank, previous = 0, numbers[rising[0]]
    for row in rising:
        rank += numbers[row] - previous > rounding_error(previous, columns[attribute])
        ranks[row], previous = MISSING if np.isnan(numbers[row]) else rank, numbers[row]
