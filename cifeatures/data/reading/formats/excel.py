"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Callable, Collection
from datetime import timedelta
from pathlib import PurePosixPath
from typing import Any
from xml.parsers import expat

import pyarrow.compute as pc
import python_calamine as calamine

from cifeatures.data.reading import limits
from cifeatures.data.reading.cells import Cells, Declared, to_columns
from cifeatures.data.reading.layout import find_table
from cifeatures.data.reading.source import ARCHIVE_ERRORS
from cifeatures.errors import DataError
from cifeatures.wording import counted, quoted

MAX_EMPTY_CELLS = 10_000_000  # or ten for each filled one, if that is more
Places = list[tuple[int, int]]  # rows and columns, from 0
# Until the table is found, these mark cells. No workbook holds them, since XML forbids them.
_DAYS, _UNSAVED = "\x1f", "\x01"


def read_excel(
    content: bytes, sheet: str | None, header: bool | None, expected: Collection[str]
) -> Cells:
    try:
        unsaved = _inspect_workbook(content)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(s.name for s in sheets)
        if sheet is None:
            visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
            sheet = _guess_sheet(book, visible or list(names))
        elif sheet not in names:
            raise DataError(f"There is no sheet {sheet!r}. Choose from {quoted(names, 30)}.")
        rows = _rows(book.get_sheet_by_name(sheet, load_merged_cells=True), unsaved.get(sheet, []))
    except DataError:
        raise
    except (*ARCHIVE_ERRORS, calamine.CalamineError, expat.ExpatError) as error:
        raise DataError(
            f"The workbook cannot be read ({error!s:.200}). Save it again as xlsx."
        ) from error
    grid = to_columns([*map(_as_text, row)] for row in rows)
    cells = find_table("xlsx", grid, header, expected)
    kinds = {type(c) for row in rows for c in row if type(c) is not float or not c.is_integer()}
    cells.has_points |= bool(kinds & {float, timedelta})  # as `_as_text` wrote them
    marked = cells.columns if unsaved.get(sheet) or timedelta in kinds else []
    for place, column in enumerate(marked):
        name = cells.names[place] or f"col{place + 1}"
        if pc.any(pc.ends_with(column, _DAYS)).as_py():
            cells.notes.append(f"Read the durations in {name!r} as numbers of days.")
        if n_unsaved := pc.sum(pc.equal(column, _UNSAVED)).as_py():
            cells.notes.append(
                f"{name!r} has {counted(n_unsaved, 'formula')} with no saved value. To get their "
                "values, open the workbook in a spreadsheet and save it."
            )
        if 2 * (n_unsaved or 0) > len(column):
            cells.declared[place] = Declared(reason="formulas with no saved value")
        cells.columns[place] = pc.replace_substring_regex(column, f"{_DAYS}$|^{_UNSAVED}$", "")
    cells.sheet, cells.sheets = sheet, names
    if len(names) > 1:
        cells.notes.insert(0, f"Read sheet {sheet!r}, of {quoted(names)}.")
    return cells


def _guess_sheet(book: calamine.CalamineWorkbook, names: list[str]) -> str:
    """The first sheet that is not a mere cover page or list of codes."""
    if not names:
        raise DataError("The workbook has no sheet of cells. Put the table on a sheet.")
    if len(names) == 1:
        return names[0]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    sizes = [sheet.height * (sheet.width - 1) for sheet in sheets]
    largest = max(sizes)
    return next(name for name, size in zip(names, sizes, strict=True) if 5 * size >= largest)


def _rows(sheet: calamine.CalamineSheet, unsaved: Places) -> list[list[Any]]:
    if sheet.start is None:
        return []
    top, left = sheet.start
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    for row_number, column in unsaved:
        if 0 <= row_number - top < len(rows) and 0 <= column - left < sheet.width:
            rows[row_number - top][column - left] = _UNSAVED
    # A cell merged downwards shows its value beside every row that it spans.
    room = len(rows) * sheet.width
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        if first >= top and 0 <= column - left < sheet.width:
            spanned = rows[first - top + 1 : max(last - top + 1, 0)]
            if (room := room - len(spanned)) < 0:
                raise ValueError("its merged cells overlap")
            for row in spanned:
                row[column - left] = rows[first - top][column - left]
    return [row if row.count("") < len(row) else [] for row in rows]


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, timedelta):
        return _as_text(cell / timedelta(days=1)) + _DAYS
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)


def _inspect_workbook(content: bytes) -> dict[str, Places]:
    """Refuse one that would exhaust memory. Give each sheet's formulas that have no saved value.

    A sheet is loaded as a full rectangle, with a copy of a shared text in each cell that uses it.
    So a small file can ask for gigabytes, and the size that it states need not be true.
    """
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
