"""The non-empty cells of a table, and the rows in each.

A few cells each get a set of rows. Many would take too much time and memory that way, so then
each row gets the number of its cell instead.
"""

from collections.abc import Iterator
from functools import reduce
from math import prod
from operator import or_

import numpy as np

from cifeatures.bitsets import RowInt, pack, to_int
from cifeatures.features.cells import group_cells
from cifeatures.methods.constructor.sample import StratifiedSample

MANY_CELLS = 64  # past this, a pass over the rows is quicker than an intersection for each cell

Cell = tuple[int, ...]


class NumberedCells:
    def __init__(self, sample: StratifiedSample, subset: Cell) -> None:
        self.sample = sample
        places = sample.places(sample.known(frozenset(subset)), sample.n_rows)
        codes = np.array([sample.codes(attribute)[places] for attribute in subset])
        cells, numbers = group_cells(codes.T)
        self._cells: list[Cell] = list(map(tuple, cells.tolist()))
        # Padding, and rows with a missing value, get the number after the last cell's.
        self._numbers = np.full(64 * sample.n_words, len(cells), np.int32)
        self._numbers[places] = numbers

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._cells)

    def sizes(self, rows: RowInt) -> list[int]:
        numbers = self._numbers.take(self.sample.places(rows, self.sample.n_rows))
        return np.bincount(numbers, minlength=len(self) + 1)[:-1].tolist()

    def rows_in(self, chosen: frozenset[Cell]) -> RowInt:
        is_chosen = np.array([*map(chosen.__contains__, self._cells), False])
        return to_int(pack(is_chosen.take(self._numbers)))


Cells = dict[Cell, RowInt] | NumberedCells


def cells_of(sample: StratifiedSample, subset: Cell) -> Cells:
    """In sorted order."""
    if prod(sample.attributes[attribute].n_levels for attribute in subset) > MANY_CELLS:
        return NumberedCells(sample, subset)
    cells: dict[Cell, RowInt] = {(): sample.all_rows}
    for attribute in subset:
        values = list(enumerate(sample.values(attribute)))
        cells = {
            (*cell, code): both
            for cell, rows in cells.items()
            for code, having in values
            if (both := rows & having)
        }
    return cells


def cell_sizes(cells: Cells, rows: RowInt) -> list[int]:
    """How many of `rows` are in each cell."""
    if isinstance(cells, NumberedCells):
        return cells.sizes(rows)
    return [(rows & in_cell).bit_count() for in_cell in cells.values()]


def rows_in(cells: Cells, chosen: frozenset[Cell]) -> RowInt:
    if isinstance(cells, NumberedCells):
        return cells.rows_in(chosen)
    return reduce(or_, [cells[cell] for cell in chosen], 0)
