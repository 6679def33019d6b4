"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from cifeatures.data.reading import limits
from cifeatures.data.reading.cells import Cells, to_columns
from cifeatures.data.reading.layout import find_table
from cifeatures.errors import DataError
from cifeatures.wording import quoted

_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)')


def read_excel(
    content: bytes, sheet: str | None, header: bool | None, expected: Collection[str]
) -> Cells:
    try:
        _check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = tuple(s.name for s in sheets)
        if sheet is None:
            visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
            sheet = _guess_sheet(book, visible or list(names))
        elif sheet not in names:
            raise DataError(f"There is no sheet {sheet!r}. Choose from {quoted(names, 30)}.")
        rows = _rows(book.get_sheet_by_name(sheet, load_merged_cells=True))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DataError(f"The workbook cannot be read ({error}). Save it again as xlsx.") from error
    cells = find_table(
        "xlsx", to_columns([_as_text(c) for c in row] for row in rows), header, expected
    )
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
    return next(name for name, size in zip(names, sizes, strict=True) if 5 * size >= max(sizes))


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    if sheet.start is None:
        return []
    top, left = sheet.start
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    # A cell merged downwards shows its value beside every row that it spans.
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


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


def _check_size(content: bytes) -> None:
    """Sheets are loaded as full rectangles, so one stray cell far away could exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise DataError("This zip file is not an xlsx workbook. Unpack it, or save it as xlsx.")
        limits.check_bytes(sum(part.file_size for part in archive.infolist()), "Unpacked, the file")
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            with archive.open(name) as part:
                stated = _DIMENSION.search(start := part.read(4096))
                n_rows, n_columns = _extent([stated] if stated else [])
                if not 0 < n_rows * n_columns <= limits.MAX_CELLS:  # it counts formatting too
                    limits.check_shape(*_extent(_FILLED_CELL.finditer(start + part.read())))


def _extent(references: Iterable[re.Match[bytes]]) -> tuple[int, int]:
    last_row, letters = 0, set()
    for reference in references:
        letters.add(reference[1])
        last_row = max(last_row, int(reference[2]))
    columns = (sum((c - 64) * 26**i for i, c in enumerate(reversed(name))) for name in letters)
    return last_row, max(columns, default=0)
