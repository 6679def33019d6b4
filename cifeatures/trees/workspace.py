"""The memory that growing and pruning work in. Kernels allocate nothing themselves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING, Codes, Nominal, Numeric
from cifeatures.errors import DataError

TOLERANCE = 1e-6  # as in J48, weights and gains closer than this are equal
LEAF = -1  # in place of an attribute
NO_NODE, ROOT = 0, 1  # node 0 is a blank leaf, which also ends every list of children
MAX_DIGIT_BITS = 11  # of the radix sort
SPARSEST = 3  # an excerpt serves a node that has at least one in this many of its entries
MAX_CELLS = 50_000_000  # one column's values, times the classes
WORK_BETWEEN_PAUSES = 10_000_000  # values read; then a kernel returns, so that it can be stopped

Records = NDArray[Any]
Floats = NDArray[np.float64]


def _record(integers: str, floats: str = "") -> np.dtype[np.void]:
    fields = [(name, "f8") for name in floats.split()] + [(name, "i4") for name in integers.split()]
    return np.dtype(fields, align=True)


# A training row. Its weight falls below 1 under a test for which it has no value.
CASE = _record("row label key", "weight")
# A row of an excerpt. Unless it is a case at the current node, it is MISSING and weighs nothing.
ENTRY = _record("row label", "weight")
# A case in a numeric column's order, with the weight up to and including it: of all classes
# (`below`), and of its own (`alike`).
POINT = _record("row label", "below alike")
# A nominal column has `n_levels` values. The first three floats describe the column's best test at
# the current node.
COLUMN = _record("n_levels is_numeric is_averaged", "midpoint gain gain_ratio max_rounding_error")
# A nominal test has the threshold NaN. Only branches that hold cases have a child, so a test on
# thousands of values costs no more than its cases do.
NODE = _record(
    "attribute branch first_child next_sibling n_cases", "threshold margin weight estimated_errors"
)
# A node on the path from the root, with cases[start:stop]. `errors` are those that it would
# make as a leaf; `share` is the part of its parent's unknown cases that it was lent.
VISIT = _record(
    "node start stop n_unknown next_case last_child position",
    "weight errors subtree_errors known_weight share",
)
# `size` cases, which end at cases[stop], copied to lines[:, offset : offset + size].
EXCERPT = _record("offset size stop")


class Walk(NamedTuple):
    """A tree, and a place in it with the cases that reach that place."""

    values: Floats  # (n_attributes, n_rows): numbers or codes, NaN if missing
    cases: Records  # the second half is room for sorting
    buckets: NDArray[np.int64]  # likewise
    nodes: Records
    n_nodes: NDArray[np.int64]  # one number
    path: Records  # stands in for the call stack, which a deep tree would overflow
    class_weights: Floats  # of the node entered last


class Excerpts(NamedTuple):
    """Ever smaller copies of the table, which `excerpts.py` explains. The first is all of it."""

    lines: Codes  # (n_attributes + 1, room); the last line says which row each entry is
    lengths: Codes  # (len(stack), n_attributes), of each excerpt's numeric lines
    stack: Records
    top: NDArray[np.int64]  # one number
    entries: Records  # of the top excerpt
    members: Codes  # those of its entries that are at the current node
    member_of_entry: Codes  # MISSING for the others
    case_of_row: Codes  # MISSING between uses


class Tallies(NamedTuple):
    """Room for scoring a test."""

    by_cell: Floats  # a cell is a value with a class; zero between uses, as are the next two
    by_value: Floats
    by_class: Floats
    sides: Floats  # (3, n_classes), for a cut
    filled: Codes  # the cells in use
    points: Records
    limits: Floats  # on the bits saved by a cut after each point
    n_log_n: Floats  # for whole numbers


def new_walk(values: Floats, y: Codes, n_classes: int, max_nodes: int) -> Walk:
    n_rows = len(y)
    cases = np.zeros(2 * n_rows, CASE)
    cases["row"][:n_rows], cases["label"][:n_rows], cases["weight"] = np.arange(n_rows), y, 1.0
    nodes = np.zeros(max_nodes, NODE)
    nodes["attribute"][: ROOT + 1] = nodes["branch"][: ROOT + 1] = LEAF
    return Walk(
        values=values,
        cases=cases,
        buckets=np.zeros(2**MAX_DIGIT_BITS, np.int64),
        nodes=nodes,
        n_nodes=np.array([ROOT + 1], np.int64),
        path=np.zeros(n_rows + 3, VISIT),  # a child always has fewer cases than its parent
        class_weights=np.zeros(n_classes),
    )


def new_excerpts(values: Floats, columns: Records) -> Excerpts:
    n_attributes, n_rows = values.shape
    room = n_rows * SPARSEST // (SPARSEST - 1) + 1  # each is under 1 / SPARSEST of the last
    lines = np.empty((n_attributes + 1, room), np.int32)
    stack = np.zeros(n_rows.bit_length() + 1, EXCERPT)
    stack[0] = 0, n_rows, n_rows
    lengths = np.zeros((len(stack), n_attributes), np.int32)
    for attribute, is_numeric in enumerate(columns["is_numeric"]):
        line = _rising(values[attribute]) if is_numeric else np.fmax(values[attribute], MISSING)
        lines[attribute, : len(line)], lengths[0, attribute] = line, len(line)
    lines[-1, :n_rows] = np.arange(n_rows)
    members, member_of_entry, case_of_row = np.full((3, n_rows), MISSING, np.int32)
    entries, top = np.zeros(n_rows, ENTRY), np.zeros(1, np.int64)
    return Excerpts(lines, lengths, stack, top, entries, members, member_of_entry, case_of_row)


def new_tallies(columns: Records, n_rows: int, n_classes: int) -> Tallies:
    n_values = 1 + int(columns["n_levels"].max())
    whole = np.arange(n_rows + 1.0)
    return Tallies(
        by_cell=np.zeros(n_values * n_classes),
        by_value=np.zeros(n_values),
        by_class=np.zeros(n_classes),
        sides=np.zeros((3, n_classes)),
        filled=np.zeros(n_rows + 1, np.int32),
        points=np.zeros(n_rows + 1, POINT),
        limits=np.zeros(n_rows),
        n_log_n=whole * np.log2(np.maximum(whole, 1.0)),
    )


def describe_columns(
    attributes: Sequence[Nominal | Numeric], values: Floats, n_classes: int
) -> Records:
    """A COLUMN record for each attribute."""
    records, n_rows = np.zeros(len(attributes), COLUMN), values.shape[1]
    records["is_numeric"] = [isinstance(one, Numeric) for one in attributes]
    records["n_levels"] = [one.n_levels if isinstance(one, Nominal) else 0 for one in attributes]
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
    """The positions of the known numbers, in rising order."""
    is_unknown = np.isnan(numbers)
    if not is_unknown.any():
        return numbers.argsort()
    known = np.flatnonzero(~is_unknown)
    return known[numbers[known].argsort()]
