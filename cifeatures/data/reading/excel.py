"""Excel workbooks."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Collection
from datetime import datetime
from typing import Any
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from cifeatures.data.reading.cells import Cells, to_columns
from cifeatures.data.reading.excel_size import check_size
from cifeatures.data.reading.layout import find_table
from cifeatures.errors import DataError
from cifeatures.wording import quoted

_UNREADABLE = (
    *(CalamineError, ExpatError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(ValueError, LookupError, OverflowError, OSError, EOFError, RuntimeError),  # zipfile's, mostly
)


def read_excel(
    content: bytes, sheet: str | None, header: bool | None, expected: Collection[str]
) -> Cells:
    try:
        check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = tuple(s.name for s in sheets)
        if sheet is None:
            visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
            sheet = _guess_sheet(book, visible or list(names))
        elif sheet not in names:
            raise DataError(f"There is no sheet {sheet!r}. Choose from {quoted(names, 30)}.")
        rows = _rows(book.get_sheet_by_name(sheet, load_merged_cells=True))
    except DataError:
        raise
    except _UNREADABLE as error:
        raise DataError(
            f"The workbook cannot be read ({error!s:.200}). Save it again as xlsx."
        ) from error
    cells = find_table("xlsx", to_columns([*map(_as_text, row)] for row in rows), header, expected)
    if any(isinstance(cell, float) and not cell.is_integer() for row in rows for cell in row):
        cells.decimal = "."  # as `_as_text` wrote them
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


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    if sheet.start is None:
        return []
    top, left = sheet.start
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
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
    if isinstance(cell, datetime):
        return cell.isoformat(sep=" ")
    return cell.value if isinstance(cell, CellError) else str(cell)
