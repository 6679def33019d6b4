"""Finding the table in a grid of cells: title rows, the header, empty rows and columns."""

from collections.abc import Collection, Sequence
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cifeatures.data.reading.cells import Cells, counted, listed
from cifeatures.data.reading.guess import TARGET_NAMES
from cifeatures.data.reading.numbers import is_number
from cifeatures.data.reading.spelling import MISSING_AMONG_NUMBERS, fold
from cifeatures.errors import DataError

Row = Sequence[str]
Grid = list[pa.ChunkedArray]
TOP_ROWS = 300
MAX_TITLE_ROWS = 100
_TOTALS = ("total", "totals", "grand total", "sum")


def find_table(
    format: str,
    grid: Grid,
    header: bool | None,
    expected: Collection[str] = (),
    lengths: NDArray[np.integer] | None = None,
) -> Cells:
    """The table in `grid`.

    `expected` holds column names that give a header away. `lengths` holds each row's number of
    fields before padding, if they differ.
    """
    grid, lines = drop_empty_rows(grid)
    if not len(lines):
        raise DataError("The file is empty. It needs a row for each example.")
    lengths = np.full(len(lines), len(grid)) if lengths is None else lengths[lines]

    watched = grid if len(grid) <= 60 else grid[:50] + grid[-10:]
    top = rows_of(watched, 0, TOP_ROWS)
    start = _count_titles(top, lengths[:TOP_ROWS], expected)
    notes = []
    if start:
        titles = (" ".join(filter(None, row)) for row in top[:start])
        notes.append(f"Skipped {counted(start, 'title row')}: {listed(titles, 3)}.")
    if header is None:
        header = _is_header(top[start], top[start + 1 :], expected)
    names = list(rows_of(grid, start, 1)[0]) if header else [""] * len(grid)
    width = int(max(lengths[start], np.median(lengths[start:])))
    short_header = header and lengths[start] == width - 1

    start += header
    stop = len(lines) - _count_footers(watched, start, top[start:])
    if stop < len(lines):
        footers = (" ".join(filter(None, row)) for row in rows_of(watched, stop, len(lines)))
        notes.append(f"Skipped {counted(len(lines) - stop, 'row')} at the end: {listed(footers)}.")
    grid = [column[start:stop] for column in grid]
    notes += _check_lengths(grid, width, lengths[start:stop], lines[start:stop])
    if short_header and len(grid[0].unique()) == len(grid[0]) and not _is_empty(grid[width - 1]):
        names = ["", *names[:-1]]  # R writes no header above its row names
    if (
        header
        and len(repeats := _rows_equal_to(grid, names))
        and _is_header_alone(names, top[start:])
    ):
        grid = _without(grid, repeats)
        notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header.")
    kept = [i for i, column in enumerate(grid) if names[i] or not _is_empty(column)]
    return Cells(
        format, [names[i] for i in kept], [grid[i] for i in kept], header=header, notes=notes
    )


def drop_empty_rows(grid: Grid) -> tuple[Grid, NDArray[np.integer]]:
    """The rows that hold anything, and their positions in `grid`."""
    positions = np.arange(len(grid[0]) if grid else 0)
    if grid and len(empty := _rows_equal_to(grid, [""] * len(grid))):
        return _without(grid, empty), np.delete(positions, empty)
    return grid, positions


def _is_header(row: Row, body: Sequence[Row], expected: Collection[str]) -> bool:
    if any(cell in expected for cell in row):
        return True
    if len(row) > 3 and all(cell == str(i) for i, cell in enumerate(row[:4])):
        counting = sum(cell == str(i) for i, cell in enumerate(row))
        if counting >= min(len(row), 50) - 1 and _votes(row, body)[0]:
            return True  # pandas numbers the columns that have no name
    names, values = _votes(row, body)
    return names > values if names or values else not any(map(is_number, row))


def _votes(row: Row, body: Sequence[Row]) -> tuple[float, float]:
    """The evidence that `row` holds names, and that it holds values like those below it."""
    names = values = 0.0
    for cell, *column in zip(row, *body, strict=True):
        below = [fold(text) for text in column if text not in MISSING_AMONG_NUMBERS]
        if cell in MISSING_AMONG_NUMBERS or not below:
            continue
        distinct = set(below)
        numeric = all(map(is_number, below[:20]))
        if (
            fold(cell) in distinct
            and (is_number(cell) or not numeric)
            and not _repeats(row, body, cell, column)
        ):
            values += 1
        elif cell.lower() in TARGET_NAMES:
            names += len(row)
        elif numeric and not is_number(cell):
            names += 3
        elif 2 * len(distinct) <= len(below):
            names += 0.5 if numeric else 1
        elif numeric:
            values += 0.5
    return names, values


def _repeats(row: Row, body: Sequence[Row], cell: str, column: list[str]) -> bool:
    """Whether `cell` recurs only in copies of its row, as a header does in files joined up."""
    copies = body.count(row)
    return copies > 0 and column.count(cell) == copies and not is_number(cell)


def _is_header_alone(names: Row, body: Sequence[Row]) -> bool:
    """Whether no example could spell out the header, as one could under the names x, y."""
    return not set(names) <= {cell for row in body if list(row) != names for cell in row}


def _count_titles(
    top: Sequence[Row], lengths: NDArray[np.integer], expected: Collection[str]
) -> int:
    filled = [sum(map(bool, row)) for row in top]
    usual, usual_length = median(filled[len(filled) // 2 :]), lengths[len(lengths) // 2 :].max()
    for i, row in enumerate(top[: min(MAX_TITLE_ROWS, len(top) - 1)]):
        if any(cell in expected for cell in row):
            return i
        sparse = filled[i] <= usual / 2 and filled[i] < max(filled[i + 1 :])
        odd = filled[i] < filled[i + 1] or lengths[i] != usual_length
        if sparse and (filled[i] == 1 or odd) and not _holds_values(row, top[i + 1 :]):
            continue
        if odd and _header_follows(top[i + 1 :], filled[i + 1 :], usual):
            continue
        return i
    return i + 1 if len(top) > 1 else 0


def _header_follows(rows: Sequence[Row], filled: Sequence[int], usual: float) -> bool:
    start = next(i for i, count in enumerate(filled) if count >= min(usual, max(filled)))
    names, values = _votes(rows[start], rows[start + 1 :])
    return names > 0 and names >= filled[start] / 2 and values == 0


def _holds_values(row: Row, others: Sequence[Row]) -> bool:
    """Whether a row that is mostly empty is an example all the same."""
    full = [other for other in others if sum(map(bool, other)) > 1]
    return all(
        any(cell == other[i] or (is_number(cell) and is_number(other[i])) for other in full)
        for i, cell in enumerate(row)
        if cell
    )


def _count_footers(grid: Grid, start: int, body: Sequence[Row]) -> int:
    """How many last rows are a total or a remark."""
    n_rows = len(grid[0]) - start
    last = rows_of(grid, start + max(n_rows - 10, 1), 10)
    count = 0
    for row in reversed(last):
        cells = list(filter(None, row))
        above = body[: n_rows - count - 1]
        is_remark = len(cells) == 1 and len(row) > 1 and (" " in cells[0] or cells[0][0] in "#-=")
        is_total = bool(cells) and fold(cells[0]).rstrip(":") in _TOTALS
        is_total = is_total and all(map(is_number, cells[1:]))
        if not (is_remark or is_total) or _holds_values(row, above):
            break
        if sum(sum(map(bool, other)) > 1 for other in above) <= len(above) / 2:
            break
        count += 1
    return count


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


def rows_of(grid: Grid, start: int, count: int) -> list[Row]:
    columns = ([cell.strip() for cell in column.slice(start, count).to_pylist()] for column in grid)
    return list(zip(*columns, strict=True))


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
    return not any(text.strip() for text in column.unique().to_pylist())
