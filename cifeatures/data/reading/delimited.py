"""CSV, TSV and their kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from numpy.typing import NDArray

from cifeatures.data.reading import limits
from cifeatures.data.reading.cells import to_columns
from cifeatures.data.reading.numbers import is_number
from cifeatures.data.reading.source import lines_of
from cifeatures.errors import DataError

SEPARATORS = ("\t", ";", ",", "|", " ")  # a tie goes to the one that is rarer inside values
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?[,;\t]*(\r\n?|\n)', re.IGNORECASE)
_SAMPLE_BYTES = 100_000


def choose_separator(text: bytes, separator: str | None) -> tuple[bytes, str]:
    """The text without Excel's `sep=` line, and the separator to split it at."""
    if b"\n" not in text:
        text = text.replace(b"\r", b"\n")
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1].decode("latin-1")
    if separator is None:
        return text, _guess_separator(_head(text))
    separator = {"\\t": "\t", "tab": "\t", "space": " "}.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise DataError(
            f"The separator must be one character, such as ',' or ';', not {separator!r}."
        )
    return text, separator


def split(text: bytes, separator: str) -> tuple[list[pa.ChunkedArray], NDArray[np.integer] | None]:
    """The columns, and each row's number of fields unless they all have the same."""
    with suppress(pa.ArrowInvalid, csv.Error):
        if columns := _split_regular(text, separator):
            return columns, None
    lengths: list[int] = []

    def measured() -> Iterator[list[str]]:
        for row in _checked_rows(text, separator):
            lengths.append(len(row))
            yield row

    return to_columns(measured()), np.array(lengths)


def _split_regular(text: bytes, separator: str) -> list[pa.ChunkedArray] | None:
    """Arrow is many times quicker, but needs equal rows and quotes right beside separators."""
    width = len(next(filter(None, _rows(_head(text), separator)), []))
    quoted = b'"' in text
    if not width or (quoted and (separator == " " or f'{separator} "'.encode() in text)):
        return None
    if separator == " ":
        text = b"\n".join(b" ".join(line.split()) for line in text.splitlines())
    names = [str(i) for i in range(width)]
    limits.check_shape(0, width)
    if not quoted and len(text) > min(limits.MAX_CELLS, limits.MAX_ROWS * width):
        limits.check_shape(text.count(b"\n") - 1, width)  # refuse before parsing
    table = arrow_csv.read_csv(
        pa.BufferReader(text),
        arrow_csv.ReadOptions(column_names=names, block_size=max(1 << 20, width << 12)),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    limits.check_shape(table.num_rows - 1, width)
    fewer_rows = quoted and table.num_rows < text.count(b"\n") + (not text.endswith(b"\n"))
    if fewer_rows and any(pc.any(pc.match_substring(c, "\n")).as_py() for c in table.columns):
        return None  # a quote may have been left open
    return table.columns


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
