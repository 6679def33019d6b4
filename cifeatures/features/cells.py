"""A cell is one combination of attribute codes: one line of a truth table."""

from collections.abc import Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import Codes, Discrete

MAX_FULL_TABLE = 4096  # a table with more cells than this lists only those seen in training


def count_cells(attributes: Sequence[Discrete]) -> int:
    return prod(attribute.n_levels for attribute in attributes)


def all_cells(attributes: Sequence[Discrete]) -> Codes:
    """Every combination, one a row, with the last attribute changing fastest."""
    cells = np.zeros((count_cells(attributes), len(attributes)), dtype=np.int32)
    number = np.arange(len(cells))
    for position in reversed(range(len(attributes))):
        number, cells[:, position] = np.divmod(number, attributes[position].n_levels)
    return cells


def distinct_cells(rows: Codes) -> Codes:
    """The combinations that occur in `rows`, in the order of `all_cells`."""
    return group_cells(rows)[0]


def group_cells(rows: Codes) -> tuple[Codes, NDArray[np.intp]]:
    """`distinct_cells`, and each row's position among them."""
    numbers = _cell_numbers(rows)
    example = np.full(numbers.max(initial=0) + 1, -1)
    example[numbers] = np.arange(len(rows))
    is_used = example >= 0
    return np.ascontiguousarray(rows[example[is_used]]), (is_used.cumsum() - 1)[numbers]


def fullest_cells(n_rows: NDArray[np.integer], n_cells: int) -> NDArray[np.bool_]:
    """Which cells are among the `n_cells` with most rows. A tie goes to the earlier."""
    is_kept = np.zeros(len(n_rows), bool)
    is_kept[np.argsort(-n_rows, kind="stable")[:n_cells]] = True
    return is_kept


def find_cells(cells: Codes, rows: Codes) -> NDArray[np.intp]:
    """Each row's position in `cells`, or -1 if it is not there."""
    numbers = _cell_numbers(np.concatenate([cells, rows]))
    position = np.full(numbers.max(initial=0) + 1, -1)
    position[numbers[: len(cells)]] = np.arange(len(cells))
    return position[numbers[len(cells) :]]


def _cell_numbers(rows: Codes) -> NDArray[np.int64]:
    """Small numbers that are equal where rows are equal, and sort as the rows do, gaps first."""
    numbers, n_numbers = np.zeros(len(rows), dtype=np.int64), 1
    for codes in rows.T:
        if lowest := int(codes.min(initial=0)):
            codes = codes - lowest
        n_codes = int(codes.max(initial=0)) + 1
        if n_numbers * n_codes >= 2**63:  # close the gaps before a wide table overflows
            used, numbers = np.unique(numbers, return_inverse=True)
            n_numbers = len(used)
        numbers, n_numbers = numbers * n_codes + codes, n_numbers * n_codes
    return numbers if n_numbers <= 8 * len(rows) else np.unique(numbers, return_inverse=True)[1]
