"""Finding the table in a grid of cells: title rows, the header, empty rows and columns."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cifeatures.data.reading.cells import Cells, Grid, Row, rows_of, texts_of
from cifeatures.data.reading.formats.surveys import read_survey
from cifeatures.data.reading.rows import (
    could_be_values,
    count_footers,
    count_titles,
    is_header,
    is_units_row,
)
from cifeatures.data.reading.schema import are_numbered
from cifeatures.errors import DataError
from cifeatures.wording import counted, quoted

TOP_ROWS = 200  # the guesses look at this many


def find_table(
    format: str,
    grid: Grid,
    header: bool | None,
    expected: Collection[str] = (),
    lengths: NDArray[np.integer] | None = None,
) -> Cells:
    """The table in `grid`.

    `expected` holds column names that give a header away. They come from a fitted model, which
    owes each row a prediction, so a row that may be an example is then kept. `lengths` holds each
    row's number of fields before padding, if they differ.
    """
    grid, lines = drop_empty_rows(grid)
    if not len(lines):
        raise DataError("The file is empty. It needs a row for each example.")
    lengths = np.full(len(lines), len(grid)) if lengths is None else lengths[lines]
    watched = grid if len(grid) <= 60 else grid[:50] + grid[-10:]
    top = rows_of(watched, 0, TOP_ROWS)
    start = count_titles(top, lengths[:TOP_ROWS].tolist(), lines[:TOP_ROWS].tolist(), expected)
    for above in range(min(start + 1, 10) if header is not False else 0):
        if survey := read_survey(format, grid, above):
            survey.notes[:0] = _skipped(top[:above], "above the table")
            return survey
    if header is None:
        names_first = any(cell in expected for cell in rows_of(grid, start, 1)[0])
        header = names_first or (
            not are_numbered(expected) and is_header(top[start], top[start + 1 :])
        )
    if expected and not header:
        start = int(np.argmax(lengths[: start + 1] >= lengths[start]))
    notes = _skipped(top[:start], "above the table")
    names = list(rows_of(grid, start, 1)[0]) if header else [""] * len(grid)
    width = int(max(lengths[start], np.median(lengths[start:])))
    short_header = header and lengths[start] == width - 1
    if names[0] == "#" and np.median(lengths[start:]) == width - 1:
        names, width = [*names[1:], ""], width - 1  # NumPy writes its header as a comment
    start += header
    for _ in range(2 * (header and not expected)):
        if len(top) <= start or not is_units_row(top[start], top[start + 1 :]):
            break
        notes += _skipped([top[start]], "of units or remarks under the header")
        start += 1

    last = rows_of(watched, max(start + 1, len(lines) - 10), 10)
    n_footers = count_footers(last, top[start:], len(lines) - start)
    if expected:
        is_short = lengths[::-1] < width
        doubtful = (i for i in range(n_footers) if not _is_no_example(last[-1 - i], is_short[i]))
        n_footers = next(doubtful, n_footers)
    notes += _skipped(last[len(last) - n_footers :], "below the table")
    stop = len(lines) - n_footers
    grid = [column[start:stop] for column in grid]
    notes += _check_lengths(grid, width, lengths[start:stop], lines[start:stop])
    if short_header and len(grid[0].unique()) == len(grid[0]) and not _is_empty(grid[width - 1]):
        names = ["", *names[:-1]]  # R writes no header above its row names
    repeats = _rows_equal_to(grid, names) if header else np.arange(0)
    if len(repeats) and not could_be_values(names, top[start:]):
        grid = _without(grid, repeats)
        notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header.")
    kept = [i for i, column in enumerate(grid) if names[i] or not _is_empty(column)]
    return Cells(
        format,
        [names[i] for i in kept],
        [grid[i] for i in kept],
        header=header,
        has_points=False,
        empty_columns=tuple(sorted(set(range(len(grid))).difference(kept))),
        notes=notes,
    )


def drop_empty_rows(grid: Grid) -> tuple[Grid, NDArray[np.integer]]:
    """The rows that hold anything, and their positions in `grid`."""
    positions = np.arange(len(grid[0]) if grid else 0)
    if grid and len(empty := _rows_equal_to(grid, [""] * len(grid))):
        return _without(grid, empty), np.delete(positions, empty)
    return grid, positions


def _is_no_example(footer: Row, is_short: bool) -> bool:
    """Whether a footer is a row of totals, or a remark that lacks the table's separators."""
    is_remark = ": " in footer[0] or not footer[0][:1].isalnum()
    return sum(map(bool, footer)) > 1 or (is_short and is_remark)


def _skipped(rows: Sequence[Row], where: str) -> list[str]:
    texts = (" ".join(filter(None, row)) for row in rows)
    return [f"Skipped {counted(len(rows), 'row')} {where}: {quoted(texts, 3)}."] if rows else []


def _check_lengths(
    grid: Grid, width: int, lengths: NDArray[np.integer], lines: NDArray[np.integer]
) -> list[str]:
    for column in grid[width:]:
        if not _is_empty(column):
            row = pc.index(pc.equal(pc.utf8_trim_whitespace(column), ""), False).as_py()
            raise DataError(
                f"Row {lines[row] + 1} of the file has {lengths[row]} fields, but the table has "
                f"{width} columns. Put quotes round a value that holds the separator, "
                "or choose another separator."
            )
    while width > 1 and (lengths < width).any() and _is_empty(grid[width - 1]):
        width -= 1
    if len(short := lines[lengths < width]):
        return [
            f"Read the absent last fields of {counted(len(short), 'short row')} as missing "
            f"(the first is row {short[0] + 1} of the file)."
        ]
    return []


def _rows_equal_to(grid: Grid, row: Row) -> NDArray[np.integer]:
    found = None
    for column, cell in zip(grid, row, strict=True):
        cells = column if found is None else column.take(found)
        equal = pc.equal(pc.utf8_trim(cells, " \t\u00a0\ufeff"), cell).to_numpy()
        found = np.flatnonzero(equal) if found is None else found[equal]
        if not len(found):
            break
    return np.asarray(found)


def _without(grid: Grid, rows: NDArray[np.integer]) -> Grid:
    keep = np.ones(len(grid[0]), dtype=bool)
    keep[rows] = False
    mask = pa.array(keep)
    return [column.filter(mask) for column in grid]


def _is_empty(column: pa.ChunkedArray) -> bool:
    if len(column) and column[0].as_py().strip():
        return False
    return not texts_of(column)
