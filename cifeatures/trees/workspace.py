"""The memory that growing and pruning work in. Kernels allocate nothing themselves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import Codes

TOLERANCE = 1e-6  # as in J48, numbers closer than this are equal
LEAF = -1  # in place of an attribute
NO_NODE, ROOT = 0, 1  # node 0 is a blank leaf, which also ends every list of children
MAX_DIGIT_BITS = 11  # of the radix sort

Records = NDArray[Any]
Floats = NDArray[np.float64]


def _record(integers: str, floats: str) -> np.dtype[np.void]:
    fields = [(name, "f8") for name in floats.split()] + [(name, "i4") for name in integers.split()]
    return np.dtype(fields, align=True)


# A training row. Its weight falls below 1 under a test for which it has no value.
CASE = _record("row label key", "weight")
# A distinct number in a column, and the first row that has it.
LEVEL = _record("first_row", "value")
# A numeric column's code c stands for levels[offset + c]. The floats describe the
# column's best test at the current node.
COLUMN = _record("n_levels is_numeric is_averaged offset", "threshold gain gain_ratio")
# Codes up to `cut` take the first branch of a numeric test. Only branches that hold cases have
# a child, so a test on thousands of values costs no more than its cases do.
NODE = _record(
    "attribute cut branch first_child next_sibling n_cases", "threshold weight estimated_errors"
)
# A node on the path from the root, with cases[start:stop]. `errors` are those that it would
# make as a leaf; `share` is the part of its parent's unknown cases that it was lent.
VISIT = _record(
    "node start stop n_unknown next_case last_child position",
    "weight errors subtree_errors known_weight share",
)


class Column(NamedTuple):
    """A training column as codes: for numbers, each row's position among the sorted `levels`."""

    codes: Codes
    n_levels: int
    levels: Floats | None = None


class Walk(NamedTuple):
    """A tree, and a place in it with the cases that reach that place."""

    codes: Codes  # (n_attributes, n_rows)
    cases: Records  # the second half is room for sorting
    buckets: NDArray[np.int64]  # likewise
    nodes: Records
    n_nodes: NDArray[np.int64]  # one number
    path: Records  # stands in for the call stack, which a deep tree would overflow
    class_weights: Floats  # of the node entered last


class Tallies(NamedTuple):
    """Room for scoring a test. The weights are all zero between uses."""

    by_cell: Floats  # a cell is a value with a class
    by_value: Floats
    by_class: Floats
    filled_cells: NDArray[np.int64]
    n_log_n: Floats  # for whole numbers


def new_walk(columns: Sequence[Column], y: Codes, n_classes: int, max_nodes: int) -> Walk:
    n_rows = len(y)
    cases = np.zeros(2 * n_rows, CASE)
    cases["row"][:n_rows], cases["label"][:n_rows], cases["weight"] = np.arange(n_rows), y, 1.0
    nodes = np.zeros(max_nodes, NODE)
    nodes["attribute"][: ROOT + 1] = nodes["branch"][: ROOT + 1] = LEAF
    return Walk(
        codes=np.array([column.codes for column in columns], dtype=np.int32),
        cases=cases,
        buckets=np.zeros(2**MAX_DIGIT_BITS, np.int64),
        nodes=nodes,
        n_nodes=np.array([ROOT + 1], np.int64),
        path=np.zeros(n_rows + 3, VISIT),  # a child always has fewer cases than its parent
        class_weights=np.zeros(n_classes),
    )


def new_tallies(columns: Sequence[Column], n_rows: int, n_classes: int) -> Tallies:
    n_values = 1 + max(column.n_levels if column.levels is None else 0 for column in columns)
    whole = np.arange(n_rows + 1.0)
    return Tallies(
        by_cell=np.zeros(n_values * n_classes),
        by_value=np.zeros(n_values),
        by_class=np.zeros(n_classes),
        filled_cells=np.zeros(n_rows, np.int64),
        n_log_n=whole * np.log2(np.maximum(whole, 1.0)),
    )


def describe_columns(columns: Sequence[Column], n_rows: int) -> tuple[Records, Records]:
    """A COLUMN record for each column, and the numeric columns' LEVEL records end to end."""
    records = np.zeros(len(columns), COLUMN)
    records["n_levels"] = [column.n_levels for column in columns]
    records["is_numeric"] = [column.levels is not None for column in columns]
    sizes = records["n_levels"] * records["is_numeric"]
    records["offset"] = np.cumsum(sizes) - sizes
    levels = np.zeros(sizes.sum(), LEVEL)
    for (codes, n_levels, values), offset in zip(columns, records["offset"].tolist(), strict=True):
        if values is not None:
            first_rows = np.full(n_levels + 1, n_rows)  # the last is for MISSING
            np.minimum.at(first_rows, codes, np.arange(n_rows))
            levels["value"][offset : offset + n_levels] = values
            levels["first_row"][offset : offset + n_levels] = first_rows[:-1]
    # An id-like column has a huge gain, which would lift the average above every useful test.
    is_ordinary = (records["is_numeric"] == 1) | (records["n_levels"] < 0.3 * n_rows - TOLERANCE)
    records["is_averaged"] = is_ordinary if is_ordinary.any() else True
    return records, levels
