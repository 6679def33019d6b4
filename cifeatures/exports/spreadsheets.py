"""Tables as CSV and xlsx, with no cell that a spreadsheet would run as a formula."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import date
from math import isfinite
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from cifeatures.data.attributes import plain_value
from cifeatures.errors import DataError
from cifeatures.exports.blocks import row_blocks
from cifeatures.features.feature import Feature

# The full-width signs start a formula in East Asian versions of Excel.
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER_OR_SIGN = re.compile(r" *[+-](([0-9]+([.,][0-9]*)*|[.,][0-9]+)([eE][+-]?[0-9]+)?%?)? *")

MAX_XLSX_ROWS, MAX_XLSX_COLUMNS, MAX_XLSX_TEXT = 1_048_575, 16_384, 32_767  # Excel's own limits
BLOCK_CELLS, BLOCK_ROWS = 500_000, 1000  # a block has at least this many of each

Progress = Callable[[float], object]  # is told the share done, often; it may raise to stop the work


def csv_bytes(table: pd.DataFrame, progress: Progress | None = None) -> bytes:
    """`csv_parts` as one file, with the mark that Excel needs if there is more than ASCII."""
    file, is_ascii = io.BytesIO(), True
    for part in csv_parts(table, progress):
        file.write(part)
        is_ascii &= part.isascii()
    if not is_ascii:
        size = file.write(BOM_UTF8)
        with file.getbuffer() as content:  # moved in place, since it may be a gigabyte
            content[size:], content[:size] = content[:-size], BOM_UTF8
    return file.getvalue()


def csv_parts(table: pd.DataFrame, progress: Progress | None = None) -> Iterator[bytes]:
    """UTF-8, some rows at a time.

    Text that could be run gets a leading apostrophe. Numbers are left alone.
    """
    header, n_written = [_defused(str(name)) for name in table.columns], 0
    for block in row_blocks(table, BLOCK_CELLS, BLOCK_ROWS):
        if progress:
            progress(n_written / max(len(table), 1))
        columns = {place: _defused_column(one) for place, (_, one) in enumerate(block.items())}
        text = pd.DataFrame(columns).to_csv(
            index=False,
            header=n_written == 0 and header,
            lineterminator="\r\n",
            chunksize=len(block) + 1,  # pandas would cut a wide table into chunks of a few rows
        )
        n_written += len(block)
        yield text.encode(errors="replace")


def truth_table_csv(feature: Feature) -> bytes:
    return csv_bytes(feature.truth_table())


def xlsx_bytes(table: pd.DataFrame, progress: Progress | None = None) -> bytes:
    """One sheet. Text is stored as text, so it needs no apostrophe."""
    if len(table) > MAX_XLSX_ROWS or table.shape[1] > MAX_XLSX_COLUMNS:
        raise DataError(
            f"An xlsx sheet holds at most {MAX_XLSX_ROWS:,} rows and {MAX_XLSX_COLUMNS:,} columns, "
            f"and this table has {len(table):,} and {table.shape[1]:,}. Save it as CSV."
        )
    file = io.BytesIO()
    options: dict[str, Any] = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    with TemporaryDirectory() as rows_so_far:  # gone even if the writing is given up
        options |= {"tmpdir": rows_so_far, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
        workbook = Workbook(file, options)
        sheet = workbook.add_worksheet("data")
        sheet.freeze_panes(1, 0)
        with closing(sheet.fh):
            for place, name in enumerate(table.columns):
                _write_cell(sheet, 0, place, str(name))
            blocks = row_blocks(table, BLOCK_CELLS, BLOCK_ROWS)
            rows = (row for block in blocks for row in _cells(block))
            for number, row in enumerate(rows, start=1):
                for place, cell in enumerate(row):
                    if cell is not None:
                        _write_cell(sheet, number, place, cell)
                if progress:
                    progress(number / len(table))
            workbook.close()
    return file.getvalue()


def _cells(block: pd.DataFrame) -> list[list[Any]]:
    return np.where(block.notna(), block.astype(object), np.array(None)).tolist()


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    value = plain_value(cell)
    if isinstance(cell, date) and cell.year > 1900:  # Excel's calendar is wrong before then
        sheet.write_datetime(row, column, cell)
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif _fits_a_number_cell(value):
        sheet.write_number(row, column, value)
    elif sheet.write_string(row, column, str(value)) != 0:
        raise DataError(
            f"Column {column + 1} of row {row} has more than the {MAX_XLSX_TEXT:,} characters "
            "that an xlsx cell holds. Save the table as CSV."
        )


def _fits_a_number_cell(value: Any) -> bool:
    """Excel keeps 15 digits, so a longer whole number, such as an id, must go in as text."""
    if isinstance(value, int):
        return abs(value) < 10**15
    return isinstance(value, float) and isfinite(value)


def _defused_column(column: pd.Series) -> Any:
    if column.dtype.kind in "biufmM":
        return column.array
    if column.dtype == object:
        return pd.array([_defused(value) for value in column.tolist()], dtype=object)
    positions, values = column.factorize()  # each value once, not each row
    return np.array([*map(_defused, values.tolist()), None], dtype=object)[positions]


def _defused(value: Any) -> Any:
    if isinstance(value, str) and _FORMULA_START.match(value):
        return value if _NUMBER_OR_SIGN.fullmatch(value) else "'" + value
    return value
