"""CSV, TSV and their kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from numpy.typing import NDArray

from cifeatures.data.reading import limits, records
from cifeatures.data.reading.cells import Grid, to_columns
from cifeatures.data.reading.numbers import is_number
from cifeatures.data.reading.source import File, lines_of
from cifeatures.errors import DataError

SEPARATORS = ("\t", ";", ",", "|", " ")  # a tie goes to the one that is rarer inside values
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?[,;\t]*(\r\n?|\n)', re.IGNORECASE)
_SAMPLE_BYTES = 100_000


def choose_separator(file: File, separator: str | None) -> str:
    """The separator to split at. Excel's `sep=` line is taken out of the text."""
    text = file.content
    if b"\n" not in text:
        text = text.replace(b"\r", b"\n")
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1].decode("latin-1")
    file.rewrite(text)
    if separator is None:
        return _guess_separator(_head(text))
    separator = {"\\t": "\t", "tab": "\t", "space": " "}.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise DataError(
            f"The separator must be one character, such as ',' or ';', not {separator!r}."
        )
    return separator


def split(file: File, separator: str) -> tuple[Grid, NDArray[np.integer] | None]:
    """The columns, and each row's number of fields unless they all have the same.

    Arrow is many times quicker than `csv`, but needs equal rows and quotes beside separators.
    """
    has_quotes = b'"' in file.content
    if separator == " " and not has_quotes:
        file.rewrite(b"\n".join(b" ".join(line.split()) for line in file.content.splitlines()))
    if not has_quotes or (separator != " " and f'{separator} "'.encode() not in file.content):
        with suppress(pa.ArrowInvalid, csv.Error):
            if columns := _split_equal(file, separator, has_quotes):
                return columns, None
        with suppress(pa.ArrowInvalid):
            if unequal := _split_padded(file.content, separator, has_quotes):
                return unequal
    lengths: list[int] = []

    def measured() -> Iterator[list[str]]:
        for row in _checked_rows(file.content, separator):
            lengths.append(len(row))
            yield row

    return to_columns(measured()), np.array(lengths)


def _split_equal(file: File, separator: str, has_quotes: bool) -> Grid | None:
    """None if the first and last rows differ in length, or a value runs over several lines."""
    size = len(file.content)
    last_line = file.content[file.content.rfind(b"\n", 0, max(size - 3, 0)) + 1 :]
    ends = (_rows(part, separator) for part in (_head(file.content), last_line))
    width, last_width = (len(next(filter(None, rows), [])) for rows in ends)
    if not width or last_width != width:
        return None
    limits.check_shape(0, width)
    n_lines = 0
    if has_quotes or size > min(limits.MAX_CELLS, limits.MAX_ROWS * width):
        n_lines = file.content.count(b"\n") + (not file.content.endswith(b"\n"))
        if not has_quotes:
            limits.check_shape(n_lines - 2, width)  # refuse before parsing
    with file.hand_over() as stream:
        table = _parse(stream, separator, width, has_quotes)
    limits.check_shape(table.num_rows - 1, width)
    return None if has_quotes and table.num_rows < n_lines else table.columns


def _split_padded(
    text: bytes, separator: str, has_quotes: bool
) -> tuple[Grid, NDArray[np.integer]] | None:
    if not text or (found := records.measure(text, separator)) is None:
        return None
    width = int(found.lengths.max())
    limits.check_shape(len(found.lengths) - 1, width)
    runs = map(pa.BufferReader, records.padded(text, separator, found))
    table = pa.concat_tables(_parse(run, separator, width, has_quotes) for run in runs)
    return (table.columns, found.lengths) if table.num_rows == len(found.lengths) else None


def _parse(stream: pa.NativeFile, separator: str, width: int, has_quotes: bool) -> pa.Table:
    names = [str(i) for i in range(width)]
    return arrow_csv.read_csv(
        stream,
        arrow_csv.ReadOptions(column_names=names, block_size=max(1 << 20, width << 12)),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _lines(text: bytes, separator: str) -> Iterator[str]:
    lines = lines_of(text)
    return (line.replace("\t", " ").strip() + "\n" for line in lines) if separator == " " else lines


def _rows(text: bytes, separator: str) -> Iterator[list[str]]:
    return csv.reader(_lines(text, separator), delimiter=separator, skipinitialspace=True)


def _checked_rows(text: bytes, separator: str) -> Iterator[list[str]]:
    """The rows, refusing a stray quote that would swallow the rows after it."""
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in _lines(text, separator):
            record.append(line)
            yield line

    line_number = 1
    try:
        for row in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(record) > 1:
                next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
            line_number += len(record)
            record.clear()
            yield row
    except csv.Error as error:
        raise DataError(
            f"Line {line_number} has a quote that is not closed, or a huge value ({error}). "
            'Close the quote, and write a quote inside a quoted value twice: "".'
        ) from error


def _head(text: bytes) -> bytes:
    """Whole lines from the start: enough to guess from, however wide the table."""
    end = _SAMPLE_BYTES
    for _ in range(3):
        end = text.find(b"\n", end) + 1 or len(text)
    return text[:end]


def _is_aligned(rows: list[list[str]], cells: list[str]) -> bool:
    """Whether tabs only line columns up: some are doubled, or spaces part numbers too."""
    doubled = len(set(map(len, rows))) > 1 and len({sum(map(bool, row)) for row in rows}) == 1
    return doubled or any(
        len(c.split()) > 2 and "  " in c and all(map(is_number, c.split())) for c in cells
    )


def _guess_separator(head: bytes) -> str:
    """The separator that gives the most rows the same number of fields."""
    scores = {",": 0.0}
    for separator in (s for s in SEPARATORS if s.encode() in head or s == " "):
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice((row for row in _rows(head, separator) if any(row)), 200))
        rows = [row for row in rows if not row[0].startswith("#")] or rows
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        regular = max(widths.values()) / len(rows)
        is_split = widths.total() / len(rows)
        score = (regular + is_split) / 2 if is_split >= 0.4 else 0.0
        cells = [cell for row in rows[-20:] for cell in row[:50]]
        if separator == " ":
            # Values often hold spaces, so these separate only where nothing else does.
            only_in_numbers = all(is_number(cell) for cell in cells if "," in cell)
            plain = only_in_numbers and not any(cell.endswith(",") or ";" in cell for cell in cells)
            score = score * (0.95 if plain else 0.4) if regular > 0.7 else 0.0
        elif separator == "\t" and _is_aligned(rows, cells):
            score *= 0.9
        scores[separator] = score
    return max(filter(scores.__contains__, SEPARATORS), key=scores.__getitem__)
