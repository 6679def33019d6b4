"""Tables as CSV and xlsx, with no cell that a spreadsheet would run as a formula."""

import io
import re
from datetime import date
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from cifeatures.data.attributes import plain_value
from cifeatures.errors import DataError
from cifeatures.features.feature import Feature

# The full-width signs start a formula in East Asian versions of Excel.
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER_OR_SIGN = re.compile(r" *[+-](([0-9]+([.,][0-9]*)*|[.,][0-9]+)([eE][+-]?[0-9]+)?%?)? *")

MAX_XLSX_ROWS, MAX_XLSX_COLUMNS, MAX_XLSX_TEXT = 1_048_575, 16_384, 32_767  # Excel's own limits


def csv_text(table: pd.DataFrame) -> str:
    """Text that could be run gets a leading apostrophe. Numbers are left alone."""
    columns = {place: _defused_column(column) for place, (_, column) in enumerate(table.items())}
    header = [_defused(str(name)) for name in table.columns]
    return pd.DataFrame(columns).to_csv(index=False, header=header, lineterminator="\r\n")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """`csv_text` in UTF-8, with the mark that Excel needs if there is more than ASCII."""
    text = csv_text(table)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def truth_table_csv(feature: Feature) -> bytes:
    return csv_bytes(feature.truth_table())


def xlsx_bytes(table: pd.DataFrame) -> bytes:
    """One sheet. Text is stored as text, so it needs no apostrophe."""
    if len(table) > MAX_XLSX_ROWS or table.shape[1] > MAX_XLSX_COLUMNS:
        raise DataError(
            f"An xlsx sheet holds at most {MAX_XLSX_ROWS:,} rows and {MAX_XLSX_COLUMNS:,} columns, "
            f"and this table has {len(table):,} and {table.shape[1]:,}. Save it as CSV."
        )
    file = io.BytesIO()
    options = {"constant_memory": True, "remove_timezone": True}
    with Workbook(file, options | {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as workbook:
        sheet = workbook.add_worksheet("data")
        sheet.freeze_panes(1, 0)
        for place, name in enumerate(table.columns):
            _write_cell(sheet, 0, place, str(name))
        rows = zip(table.itertuples(index=False, name=None), table.notna().to_numpy(), strict=True)
        for number, (row, filled) in enumerate(rows, start=1):
            for place in filled.nonzero()[0].tolist():
                _write_cell(sheet, number, place, row[place])
    return file.getvalue()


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
