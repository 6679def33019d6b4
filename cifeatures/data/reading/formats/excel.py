"""Excel workbooks."""

import io
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any
from xml.parsers.expat import ExpatError

import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from cifeatures.data.reading.cells import Cells, Declared, to_columns
from cifeatures.data.reading.formats.excel_xml import Places, inspect_workbook
from cifeatures.data.reading.formats.orange import read_orange
from cifeatures.data.reading.layout import find_table
from cifeatures.data.reading.source import ARCHIVE_ERRORS
from cifeatures.errors import DataError
from cifeatures.wording import counted, quoted

# Until the table is found, these mark cells. No workbook holds them, since XML forbids them.
_DAYS, _UNSAVED = "\x1f", "\x01"


def read_excel(
    content: bytes, sheet: str | None, header: bool | None, expected: Collection[str]
) -> Cells:
    try:
        unsaved = inspect_workbook(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = tuple(s.name for s in sheets)
        if sheet is None:
            visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
            sheet = _guess_sheet(book, visible or list(names))
        elif sheet not in names:
            raise DataError(f"There is no sheet {sheet!r}. Choose from {quoted(names, 30)}.")
        rows = _rows(book.get_sheet_by_name(sheet, load_merged_cells=True), unsaved.get(sheet, []))
    except DataError:
        raise
    except (*ARCHIVE_ERRORS, CalamineError, ExpatError) as error:
        raise DataError(
            f"The workbook cannot be read ({error!s:.200}). Save it again as xlsx."
        ) from error
    grid = to_columns([*map(_as_text, row)] for row in rows)
    cells = read_orange(grid, "xlsx") if grid and header is not False else None
    cells = cells or find_table("xlsx", grid, header, expected)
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


def _guess_sheet(book: CalamineWorkbook, names: list[str]) -> str:
    """The first sheet that is not a mere cover page or list of codes."""
    if not names:
        raise DataError("The workbook has no sheet of cells. Put the table on a sheet.")
    if len(names) == 1:
        return names[0]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    sizes = [sheet.height * (sheet.width - 1) for sheet in sheets]
    largest = max(sizes)
    return next(name for name, size in zip(names, sizes, strict=True) if 5 * size >= largest)


def _rows(sheet: CalamineSheet, unsaved: Places) -> list[list[Any]]:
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
    if isinstance(cell, datetime):
        return cell.isoformat(sep=" ")
    return cell.value if isinstance(cell, CellError) else str(cell)
