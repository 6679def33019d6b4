"""Refusing a workbook that would exhaust memory, before any of it is loaded.

A sheet is loaded as a full rectangle, with a copy of a shared text in each cell that uses it. So a
small file can ask for gigabytes, and the size that it states need not be true.
"""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from xml.parsers import expat

from cifeatures.data.reading import limits
from cifeatures.errors import DataError

MAX_EMPTY_CELLS = 10_000_000  # or ten for each filled one, if that is more
_SHEET = re.compile(rb"sheetData[\s>]")  # whatever the part is called
_UNUSUAL_CELL = re.compile(rb'<c(?! r="[A-Z]{1,3}[0-9]{1,7}"(?: [st]="\w*+")*+ ?/?>)[\s/>]')
_PREFIXED_CELL = re.compile(rb":c[\s/>]")
_REFERENCE = re.compile(r"([A-Za-z]{0,7})([0-9]{1,10})")


@dataclass
class _Size:
    n_rows: int = 0
    n_columns: int = 0
    n_filled: int = 0
    n_letters: int = 0


def check_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise DataError("This zip file is not an xlsx workbook. Unpack it, or save it as xlsx.")
        limits.check_bytes(sum(part.file_size for part in archive.infolist()), "Unpacked, the file")
        shared = (part for part in archive.infolist() if "sharedstrings" in part.filename.lower())
        lengths = [n for part in shared for n in _text_lengths(archive.read(part))]
        for xml in filter(_SHEET.search, map(archive.read, archive.infolist())):
            is_unusual = _UNUSUAL_CELL.search(xml) or _PREFIXED_CELL.search(xml)
            if is_unusual or _fault(_largest_size(xml, max(lengths, default=0))):
                size = _exact_size(xml, lengths)
                limits.check_shape(size.n_rows - 1, size.n_columns)
                if fault := _fault(size):
                    raise DataError(fault)


def _fault(size: _Size) -> str:
    n_cells = size.n_rows * size.n_columns
    if n_cells > min(limits.MAX_CELLS, max(MAX_EMPTY_CELLS, 10 * size.n_filled)):
        return (
            f"A sheet has cells as far out as row {size.n_rows:,} and column {size.n_columns:,}, "
            "which is past the limit for one so empty. Delete what lies outside the table."
        )
    if size.n_letters > limits.MAX_BYTES:
        return f"A sheet has more than the limit of {limits.MAX_BYTES / 1e6:,g} MB of text."
    return ""


def _largest_size(xml: bytes, longest_text: int) -> _Size:
    """A quick bound for a sheet that is written in the usual way. It counts formatted cells too."""
    letters = set(re.findall(rb'c r="([A-Z]+)', xml))
    rows = set(re.findall(rb'c r="[A-Z]+([0-9]+)', xml))
    n_columns = max((_column_number(name.decode()) for name in letters), default=0)
    n_values = xml.count(b"v>")
    return _Size(max(map(int, rows), default=0), n_columns, n_values // 2, n_values * longest_text)


def _exact_size(xml: bytes, lengths: list[int]) -> _Size:
    size, row, column, is_shared = _Size(), 0, 0, False

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, is_shared
        if tag in ("row", "c"):
            row, column = (row + 1, 0) if tag == "row" else (row, column + 1)
            is_shared = attributes.get("t") == "s"
            if "r" in attributes:
                if not (place := _REFERENCE.fullmatch(attributes["r"])):
                    raise ValueError(f"there is no cell {attributes['r']!r:.20}")
                row, column = int(place[2]), _column_number(place[1])
        elif tag in ("v", "is"):
            size.n_rows, size.n_columns = max(size.n_rows, row), max(size.n_columns, column)
            size.n_filled += 1

    def text(digits: str) -> None:
        if is_shared and digits.strip().isdecimal() and int(digits) < len(lengths):
            size.n_letters += lengths[int(digits)]

    _parse(xml, start, text)
    return size


def _text_lengths(xml: bytes) -> list[int]:
    lengths: list[int] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag == "si":
            lengths.append(0)

    def text(letters: str) -> None:
        if lengths:
            lengths[-1] += len(letters)

    _parse(xml, start, text)
    return lengths


def _parse(
    xml: bytes, start: Callable[[str, dict[str, str]], None], text: Callable[[str], None]
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, attributes: start(tag.rpartition(":")[2], attributes)
    parser.CharacterDataHandler = text
    parser.Parse(xml, True)


def _column_number(letters: str) -> int:
    return sum((ord(one) - 64) * 26**i for i, one in enumerate(reversed(letters.upper())))
