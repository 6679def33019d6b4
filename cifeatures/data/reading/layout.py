"""Finding the table in a grid of cells: titles, the header, units, totals and remarks."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from statistics import median, mode

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from cifeatures.data.reading.cells import Cells, Grid, Row, is_empty, rows_of, without_rows
from cifeatures.data.reading.formats.orange import read_orange
from cifeatures.data.reading.formats.surveys import read_survey
from cifeatures.data.reading.guess import TARGET_NAMES
from cifeatures.data.reading.schema import are_numbered
from cifeatures.data.values import MISSING_AMONG_NUMBERS, fold, is_number
from cifeatures.errors import DataError
from cifeatures.wording import counted, quoted

TOP_ROWS = 200  # the guesses look at this many
MAX_TITLE_ROWS = 100
_TOTALS = {"total", "totals", "grand total", "subtotal", "sum"}
_AVERAGES = {"average", "avg", "mean", "median"}
_SUMMARIES = _AVERAGES | {"min", "minimum", "max", "maximum", "count", "sd", "std", "stdev"}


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
    if grid and header is not False and (orange := read_orange(format, grid)):
        return orange
    grid, lines = without_rows(grid, [""] * len(grid))
    if not len(lines):
        raise DataError("The file is empty. It needs a row for each example.")
    lengths = np.full(len(lines), len(grid)) if lengths is None else lengths[lines]
    watched = grid if len(grid) <= 60 else grid[:50] + grid[-10:]
    top = rows_of(watched, 0, TOP_ROWS)
    start = _count_titles(top, lengths[:TOP_ROWS].tolist(), lines[:TOP_ROWS].tolist(), expected)
    for above in range(min(start + 1, 10) if header is not False else 0):
        if survey := read_survey(format, grid, above):
            survey.notes[:0] = _skipped(top[:above], "above the table")
            return survey
    if header is None:
        names_first = any(cell in expected for cell in rows_of(grid, start, 1)[0])
        header = names_first or (
            not are_numbered(expected) and _is_header(top[start], top[start + 1 :])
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
        if len(top) <= start or not _is_units_row(top[start], top[start + 1 :]):
            break
        notes += _skipped([top[start]], "of units or remarks under the header")
        start += 1

    last = rows_of(watched, max(start + 1, len(lines) - 10), 10)
    n_footers = _count_footers(last, top[start:], len(lines) - start)
    if expected:
        is_short = lengths[::-1] < width
        doubtful = (i for i in range(n_footers) if not _is_no_example(last[-1 - i], is_short[i]))
        n_footers = next(doubtful, n_footers)
    notes += _skipped(last[len(last) - n_footers :], "below the table")
    stop = len(lines) - n_footers
    grid = [column[start:stop] for column in grid]
    notes += _check_lengths(grid, width, lengths[start:stop], lines[start:stop])
    if short_header and len(grid[0].unique()) == len(grid[0]) and not is_empty(grid[width - 1]):
        names = ["", *names[:-1]]  # R writes no header above its row names
    if header and not _could_be_values(names, top[start:]):
        grid, others = without_rows(grid, names)
        if n_repeats := stop - start - len(others):
            notes.append(f"Skipped {counted(n_repeats, 'repeat')} of the header.")
    kept = [i for i, column in enumerate(grid) if names[i] or not is_empty(column)]
    return Cells(
        format,
        [names[i] for i in kept],
        [grid[i] for i in kept],
        header=header,
        has_points=False,
        empty_columns=tuple(sorted(set(range(len(grid))).difference(kept))),
        notes=notes,
    )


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
        if not is_empty(column):
            row = pc.index(pc.equal(pc.utf8_trim_whitespace(column), ""), False).as_py()
            raise DataError(
                f"Row {lines[row] + 1} of the file has {lengths[row]} fields, but the table has "
                f"{width} columns. Put quotes round a value that holds the separator, "
                "or choose another separator."
            )
    while width > 1 and (lengths < width).any() and is_empty(grid[width - 1]):
        width -= 1
    if len(short := lines[lengths < width]):
        return [
            f"Read the absent last fields of {counted(len(short), 'short row')} as missing "
            f"(the first is row {short[0] + 1} of the file)."
        ]
    return []


def _is_header(row: Row, body: Sequence[Row]) -> bool:
    names, values = _evidence(row, body)
    numbered = [cell for cell in row[:20] if cell]
    if names and len(numbered) > 3 and numbered == list(map(str, range(len(numbered)))):
        return True  # pandas numbers the columns that have no name
    return names > values if names or values else not any(map(is_number, row))


def _evidence(row: Row, body: Sequence[Row]) -> tuple[float, float]:
    """How strongly `row` looks like names, and how strongly like the values below it."""
    names = values = 0.0
    if body.count(row) <= max(1, len(body) / 10):  # files that were joined repeat their header
        body = [other for other in body if other != row]
    for cell, *column in zip(row, *body, strict=True):
        below = Counter(text for text in column if text not in MISSING_AMONG_NUMBERS)
        is_tick = len(below) == 1 and "" in column  # its header may be what a tick says
        if cell in MISSING_AMONG_NUMBERS or not below or (is_tick and cell in below):
            continue
        numeric = _are_numbers(below)
        if cell in below or (not numeric and fold(cell) in map(fold, below)):
            values += 1
        elif cell.lower() in TARGET_NAMES:
            names += len(row)
        elif numeric and not is_number(cell):
            names += 3
        elif 2 * len(below) <= below.total():  # values recur here, and this one does not
            names += 0.5 if numeric else 1
        elif numeric:
            values += 0.5
    return names, values


def _are_numbers(texts: Iterable[str]) -> bool:
    first = list(islice((text for text in texts if text not in MISSING_AMONG_NUMBERS), 8))
    return bool(first) and all(map(is_number, first))


def _could_be_values(row: Row, body: Sequence[Row]) -> bool:
    """Whether each filled cell is like one that another row has in that column."""
    others = [other for other in body if list(other) != list(row)]
    return all(
        any(cell == other[i] or (is_number(cell) and is_number(other[i])) for other in others)
        for i, cell in enumerate(row[: len(body[0]) if body else None])
        if cell
    )


def _count_titles(
    top: Sequence[Row], lengths: Sequence[int], lines: Sequence[int], expected: Collection[str]
) -> int:
    """How many first rows come before the table.

    `lengths` counts each row's fields; `lines` numbers the rows, leaving gaps for empty ones.
    """
    filled = [sum(map(bool, row)) for row in top]
    usual, usual_length = median(filled[len(top) // 2 :]), mode(lengths[len(top) // 2 :])
    last = min(MAX_TITLE_ROWS, len(top) - 1)
    for i, row in enumerate(top[:last]):
        if any(cell in expected for cell in row):
            return i
        sparse = filled[i] <= usual / 2 or (filled[i] == 1 < usual)
        if sparse and not row[0] and all(row[-filled[i] :]) and _is_clear_header(row, top[i + 1 :]):
            sparse = _is_header(top[i + 1], top[i + 2 :])  # else it only leaves an index unnamed
        if sparse and not _could_be_values(row, top[i + 1 :]):
            continue
        if row[0].startswith("#") and lengths[i] > usual_length + 1:
            continue  # a comment, whose words were taken for fields
        odd = filled[i] < filled[i + 1] or lengths[i] != usual_length
        if odd and _header_follows(top[i + 1 :], filled[i + 1 :], usual):
            continue
        # A few full rows, an empty one and a new header: the first rows describe the study.
        gap = next((j for j in range(i + 1, min(last, i + 10)) if lines[j] > lines[j - 1] + 1), 0)
        is_new = gap and top[gap] != row and len(top) > gap + 5
        return gap if is_new and _is_clear_header(top[gap], top[gap + 1 :]) else i
    return last


def _header_follows(rows: Sequence[Row], filled: Sequence[int], usual: float) -> bool:
    start = next(i for i, count in enumerate(filled) if count >= min(usual, max(filled)))
    return _is_clear_header(rows[start], rows[start + 1 :])


def _is_clear_header(row: Row, body: Sequence[Row]) -> bool:
    names, values = _evidence(row, body)
    return names >= 0.75 * sum(map(bool, row)) > 0 and values == 0


def _is_units_row(row: Row, body: Sequence[Row]) -> bool:
    """Whether `row` has units or questions: text above numbers or codes, and no example's value."""
    if len(body) < 5 or any(map(is_number, row)):
        return False
    if len(body) >= 10 and sum(map(bool, row)) >= 3 and _is_clear_header(row, body):
        return True
    columns = zip(row, zip(*body, strict=True), strict=True)
    filled = [(cell, column) for cell, column in columns if cell not in MISSING_AMONG_NUMBERS]
    is_measured = any(_are_numbers(below) and len(set(below)) > 5 for _, below in filled)
    return is_measured and not any(cell in below for cell, below in filled)


def _count_footers(last: Sequence[Row], top: Sequence[Row], n_rows: int) -> int:
    """How many `last` rows are totals or remarks, in a table of `n_rows` that begins with `top`."""
    for count, row in enumerate(reversed(last)):
        above = [other for other in top[: n_rows - count - 1] if sum(map(bool, other)) > 1]
        if len(above) < 2 or not _is_footer(row, above) or _could_be_values(row, above):
            return count
    return len(last)


def _is_footer(row: Row, above: Sequence[Row]) -> bool:
    cells = list(filter(None, row))
    label = fold(cells[0]).rstrip(":") if cells else ""
    # Average may be a rating, Max a name and SD a state, so these need more evidence.
    is_summary = (label in _AVERAGES and len(above) >= 10) or (
        label in _SUMMARIES and _breaks_a_column(row, above)
    )
    if label in _TOTALS or is_summary:
        is_new = (all(other[i] != cell for other in above) for i, cell in enumerate(row) if cell)
        return all(map(is_number, cells[1:])) and sum(is_new) >= min(2, len(cells))
    if len(cells) != 1 or not row[0]:
        return False
    most_words = max(len(other[0].split()) for other in above)
    return len(row[0].split()) > max(most_words, 1) or ": " in row[0] or row[0][0] in "#-=`*"


def _breaks_a_column(row: Row, above: Sequence[Row]) -> bool:
    """Whether a cell is text below numbers, a number below text, or new below a few codes."""
    for cell, *column in zip(row, *above, strict=False):
        if cell and cell not in column:
            few = len(set(column)) <= min(3, len(column) / 4)
            if few or is_number(cell) != _are_numbers(column):
                return True
    return False
