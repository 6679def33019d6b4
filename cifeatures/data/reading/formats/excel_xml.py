"""What a workbook's XML tells that its reader does not: its true size, and unsaved formulas.

A sheet is loaded as a full rectangle, with a copy of a shared text in each cell that uses it. So a
small file can ask for gigabytes, and the size that it states need not be true.
"""

import io
import re
import zipfile
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any
from xml.parsers import expat

from cifeatures.data.reading import limits
from cifeatures.errors import DataError

MAX_EMPTY_CELLS = 10_000_000  # or ten for each filled one, if that is more
Places = list[tuple[int, int]]  # rows and columns, from 0


def inspect_workbook(content: bytes) -> dict[str, Places]:
    """Refuse one that would exhaust memory. Give each sheet's formulas that have no saved value."""
    lengths: list[int] = []  # of the shared texts
    tags: list[dict[str, str]] = []

    def measure(text: str) -> None:
        if lengths:
            lengths[-1] += len(text)

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_bytes(sum(part.file_size for part in archive.infolist()), "Unpacked, the file")
        for name in archive.namelist():
            if "sharedstrings" in name.lower():
                _parse(
                    archive.read(name), lambda tag, _: lengths.extend([0] * (tag == "si")), measure
                )
            elif name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels"):
                _parse(archive.read(name), lambda _, attributes: tags.append(attributes), str)
        is_stale = any(tag.get("fullCalcOnLoad") == "1" for tag in tags)
        unsaved = {
            PurePosixPath(part.filename).name: _inspect_sheet(xml, lengths, is_stale)
            for part in archive.infolist()
            if re.search(rb"sheetData[\s>]", xml := archive.read(part))  # whatever it is called
        }
    parts = {tag["Id"]: PurePosixPath(tag["Target"]).name for tag in tags if "Target" in tag}
    sheets = (tag for tag in tags if "sheetId" in tag and tag.get("r:id") in parts)
    return {tag["name"]: unsaved.get(parts[tag["r:id"]], []) for tag in sheets}


def _inspect_sheet(xml: bytes, lengths: list[int], is_stale: bool) -> Places:
    row = column = n_rows = n_columns = n_filled = n_letters = 0
    kind, inside, results = "", "", dict[tuple[int, int], str]()  # each formula's saved value

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, n_rows, n_columns, n_filled, kind, inside
        inside = tag
        if tag in ("row", "c"):
            row, column = (row + 1, 0) if tag == "row" else (row, column + 1)
            kind = attributes.get("t", "")
            if "r" in attributes:
                letters = attributes["r"].rstrip("0123456789")
                row = int(attributes["r"][len(letters) :])
                column = sum((ord(c) - 64) * 26**i for i, c in enumerate(letters.upper()[:-8:-1]))
        elif tag == "f":
            results[row - 1, column - 1] = " " * (kind == "str")  # empty text is a saved value
        if tag in ("v", "is"):
            n_rows, n_columns, n_filled = max(n_rows, row), max(n_columns, column), n_filled + 1

    def text(value: str) -> None:
        nonlocal n_letters
        if kind == "s" and value.strip().isdecimal() and int(value) < len(lengths):
            n_letters += lengths[int(value)]
        elif inside == "v" and (row - 1, column - 1) in results:
            results[row - 1, column - 1] += value

    _parse(xml, start, text)
    limits.check_shape(n_rows - 1, n_columns)
    limits.check_bytes(n_letters, "Unpacked, the file")
    if n_rows * n_columns > max(MAX_EMPTY_CELLS, 10 * n_filled):
        raise DataError(
            f"A sheet has cells as far out as row {n_rows:,} and column {n_columns:,}, "
            "which is past the limit for one so empty. Delete what lies outside the table."
        )
    all_zero = is_stale and set(results.values()) == {"0"}  # what XlsxWriter puts in their place
    return [place for place, result in results.items() if all_zero or not result]


def _parse(xml: bytes, start: Callable[[str, Any], Any], text: Callable[[str], Any]) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, attributes: start(tag.rpartition(":")[2], attributes)
    parser.CharacterDataHandler = text
    parser.Parse(xml, True)
