"""CSV, TSV and their kin."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice, pairwise
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from numpy.typing import NDArray

from cifeatures.data.reading import limits
from cifeatures.data.reading.cells import Cells, Grid, is_empty
from cifeatures.data.reading.source import head_of, lines_of
from cifeatures.data.values import is_number
from cifeatures.errors import DataError

SEPARATORS = ("\t", ";", ",", "|", " ")  # a tie goes to the one that is rarer inside values
# A line drawn under a header or round a table. The bytes are those of Unicode's box drawing.
RULE = re.compile(
    rb"(?m)^(?=[-=~_+|:,; \t]*?(?:[-=~_]{3}|= =|-:? ?[|+] ?:?-|\xe2[\x94\x95]))"
    rb"(?:[-=~_+|:,; \t]|\xe2[\x94\x95].)++\r?$\n?"
)
_DASHES_UNDER_HEADER = re.compile(rb"(.*+\n) *+-++(?: ++-++)++ *+\r?\n")
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?[,;\t]*(\r\n?|\n)', re.IGNORECASE)


def read_grid(text: bytes, separator: str | None) -> tuple[Grid, NDArray[np.integer], str]:
    """The columns, with short rows padded; each row's own number of fields; and the separator."""
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1].decode("latin-1")
    if RULE.search(head := head_of(text)) and b'"' not in head:
        text = RULE.sub(b"", text)
    if dashes := _DASHES_UNDER_HEADER.match(text):
        text = dashes[1] + text[dashes.end() :]
    separator = _guess_separator(head_of(text)) if separator is None else separator
    separator = {"\\t": "\t", "tab": "\t", "space": " "}.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise DataError(f"The separator must be one character, such as ';', not {separator!r}.")
    text = _with_quoted_names(text) if separator == " " else text
    text = _without_padding(text, separator.encode())
    widths = Counter(map(len, _first_rows(head_of(text), separator))) or Counter([1])
    width = widths.most_common(1)[0][0]
    n_lines = text.count(b"\n") + (not text.endswith(b"\n"))
    limits.check_shape(0 if b'"' in text else n_lines - 100, width)  # refuse before parsing

    table, odd = _split(text or b"\n", separator, width)
    lengths = np.full(len(table) + len(odd), width)
    if odd:  # Arrow takes only rows of one length, so the others are padded and put back
        places = np.array([row.number - 1 for row in odd])
        lengths[places] = [row.actual_columns for row in odd]
        limits.check_shape(len(lengths) - 1, width := int(lengths.max()))
        padded = "".join(f"{row.text}{separator * (width - row.actual_columns)}\n" for row in odd)
        others, unclosed = _split(padded.encode(), separator, width)
        if unclosed or len(others) != len(odd):
            raise _open_quote(odd[-1].number)
        order = np.argsort(np.r_[np.delete(np.arange(len(lengths)), places), places], kind="stable")
        table = pa.concat_tables([table, others], promote_options="default").take(order)
    limits.check_shape(len(table) - 1, width)
    grid = [column.fill_null("") if column.null_count else column for column in table.columns]
    if len(table) < n_lines:
        _check_quotes(grid, text)
    return grid, lengths, separator


def _split(text: bytes, separator: str, width: int) -> tuple[pa.Table, list[arrow_csv.InvalidRow]]:
    """The rows that have `width` fields, and the others."""
    odd: list[arrow_csv.InvalidRow] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd.append(row)
        return "skip" if len(odd) <= limits.MAX_ROWS else "error"

    names, size = [str(i) for i in range(width)], max(1 << 22, width << 12)
    rows = {"newlines_in_values": b'"' in text, "ignore_empty_lines": False}
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(text),
            arrow_csv.ReadOptions(column_names=names, block_size=size, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator, invalid_row_handler=set_aside, **rows),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        ), odd
    except pa.ArrowInvalid as error:
        limits.check_shape(len(odd), 1)
        raise DataError("A quote is not closed, or a row has millions of letters.") from error


def _with_quoted_names(text: bytes) -> bytes:
    """Quote the names of a header where its layout shows that some of its spaces part no names."""
    lines = head_of(text).decode().splitlines()[:200]
    width = mode([len(line.split()) for line in lines[::-1] if line.strip()] or [0])
    place = next((i for i, line in enumerate(lines[1:]) if len(line.split()) == width), len(lines))
    header, row, below = (*lines[place : place + 3], "", "", "")[:3]
    is_title = any(map(is_number, below.split())) and not any(map(is_number, row.split()))
    if is_title or '"' in header + row or header.startswith("#"):
        return text
    splits = [re.split(r"\s{2,}|\t", header.strip())]
    words, cells = (list(re.finditer(r"\S+", line)) for line in (header, row))
    starts, ends = [cell.start() for cell in cells], [cell.end() for cell in cells]
    is_padded = "  " in row
    if is_padded and set(starts) <= {word.start() for word in words}:  # lined up on the left
        splits.append([header[a:b] for a, b in pairwise([*starts, None])])
    if is_padded and {e for e in ends if header[:e].strip()} <= {word.end() for word in words}:
        splits.append([header[a:b] for a, b in pairwise([0, *ends[:-1], None])])  # on the right
    splits.append(re.split(r"\s+(?![\s(\[])", header.strip()))  # a unit follows its name
    for names in splits:
        if len(names) == width and any(" " in name.strip() for name in names):
            quoted = " ".join(f'"{name.strip()}"' for name in names)
            return text.replace(header.encode(), quoted.encode(), 1)
    return text


def check_header(cells: Cells) -> None:
    """Between spaces no cell can be empty, so an empty last column means too many names."""
    if cells.columns and len(cells.columns[-1]) and is_empty(cells.columns[-1]):
        raise DataError(
            f"The header has {len(cells.names)} words, more than the rows have values. Put quotes "
            "round each name that holds a space, or two spaces between names."
        )


def _without_padding(text: bytes, separator: bytes) -> bytes:
    """Without the spaces that line columns up, or that would hide a quote from Arrow."""
    if separator != b" " and not (b'"' in text and separator + b' "' in head_of(text)):
        return text
    parts = text.split(b'"')
    outside = b'"'.join(parts[::2])  # in which a lone quote stands for each quoted value
    if separator == b" ":
        outside = b"\n".join(b" ".join(line.split()) for line in outside.splitlines())
    else:
        outside = re.sub(b"(?<=" + re.escape(separator) + b') +"', b'"', outside)
    parts[::2] = outside.split(b'"')
    return b'"'.join(parts)


def _check_quotes(grid: Grid, text: bytes) -> None:
    """A value of several lines must end in a quote, or a stray one has swallowed rows."""
    for column in grid:
        end = 0
        rows = np.flatnonzero(pc.match_substring(column, "\n").to_numpy())
        for row, cell in zip(rows, column.take(rows).to_pylist(), strict=True):
            if (end := text.find(cell.replace('"', '""').encode() + b'"', end)) < 0:
                if not cell.endswith(" ") or cell.rstrip().encode() + b'"' not in text:
                    raise _open_quote(int(row) + 1)
                break


def _open_quote(line: int) -> DataError:
    return DataError(
        f"Line {line} has a quote that is not closed. Close it, and write a quote inside a quoted "
        'value twice: "".'
    )


def _first_rows(head: bytes, separator: str) -> list[list[str]]:
    lines, rows = lines_of(head), list[list[str]]()
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    with suppress(csv.Error):
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows.extend(islice(filter(any, reader), 200))
    return [row for row in rows if not row[0].startswith("#")] or rows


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
        rows = _first_rows(head, separator)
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
