"""What each format hands on: columns of text, and whatever the file declares about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cifeatures.data.reading import limits
from cifeatures.data.values import cell_text

Grid = list[pa.ChunkedArray]  # columns of text
Row = Sequence[str]


@dataclass(frozen=True)
class Declared:
    """What a file says about a column. By default, nothing."""

    type: str | None = None  # "nominal", "numeric" or "tick"
    values: tuple[str, ...] = ()  # of a nominal column, in order
    reason: str = ""  # why it is set aside, if it is
    missing: tuple[str, ...] = ()  # further marks for a missing value


@dataclass
class Cells:
    format: str
    names: list[str]  # may be empty or repeated
    columns: Grid  # text as written; an empty cell is ""
    declared: dict[int, Declared] = field(default_factory=dict)  # by position
    target: int | None = None
    target_reason: str = "the file declares it"
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    has_points: bool = True  # whether a program wrote its decimals, and so with a point
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    missing: tuple[str, ...] | None = None  # the format's own marks, in place of the usual ones
    empty_columns: tuple[int, ...] = ()  # where in the file those were that are left out
    notes: list[str] = field(default_factory=list)


def to_columns(rows: Iterable[Row]) -> Grid:
    """Rows as columns, with short rows padded. Batches keep few Python strings alive."""
    rows = iter(rows)
    chunks: list[list[pa.Array]] = []
    n_rows = n_letters = 0
    while batch := list(islice(rows, max(200, 200_000 // max(len(chunks), 200)))):
        width = max(len(chunks), *map(len, batch))
        limits.check_shape(n_rows + len(batch), width)
        n_letters += sum(map(len, chain.from_iterable(batch)))  # many cells may share a long text
        limits.check_bytes(n_letters, "Unpacked, the file")
        chunks += [[pa.repeat("", n_rows)] for _ in range(width - len(chunks))]
        for column, cells in zip_longest(chunks, zip_longest(*batch, fillvalue="")):
            column.append(pa.array(cells or [""] * len(batch), pa.string()))
        n_rows += len(batch)
    return [pa.chunked_array(column) for column in chunks]


def rows_of(grid: Grid, start: int, count: int) -> list[Row]:
    columns = (map(cell_text, column.slice(start, count).to_pylist()) for column in grid)
    return list(zip(*columns, strict=True))


def texts_of(column: pa.ChunkedArray) -> set[str]:
    """The distinct texts of the cells that are not empty."""
    return set(map(cell_text, column.unique().to_pylist())) - {""}


def is_empty(column: pa.ChunkedArray) -> bool:
    return not (texts_of(column[:9]) or texts_of(column))  # the first few mostly tell


def without_rows(grid: Grid, row: Row) -> tuple[Grid, NDArray[np.integer]]:
    """The rows that differ from `row`, and their positions in `grid`."""
    same = np.arange(len(grid[0]) if grid else 0)
    differs = np.ones(len(same), dtype=bool)
    for column, cell in zip(grid, row, strict=True):
        cells = column if len(same) == len(column) else column.take(same)
        same = same[pc.equal(pc.utf8_trim(cells, " \t\u00a0\ufeff"), cell).to_numpy()]
        if not len(same):
            return grid, np.arange(len(differs))
    differs[same] = False
    mask = pa.array(differs)
    return [column.filter(mask) for column in grid], np.flatnonzero(differs)
