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
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from cifeatures.data.attributes import plain_value
from cifeatures.data.values import FORMULA_START, Numerals
from cifeatures.errors import DataError
from cifeatures.exports.blocks import row_blocks
from cifeatures.features.feature import Feature

_MAY_START_A_FORMULA = r"^[^0-9A-Za-z]"  # a quick first sieve
_NUMBER_OR_SIGN = re.compile(r" *[+-](([0-9]+([.,][0-9]*)*|[.,][0-9]+)([eE][+-]?[0-9]+)?%?)? *")

MAX_XLSX_ROWS, MAX_XLSX_COLUMNS, MAX_XLSX_TEXT = 1_048_575, 16_384, 32_767  # Excel's own limits
BLOCK_CELLS, BLOCK_ROWS = 2_000_000, 1000  # a block has at least this many of each

OnProgress = Callable[
    [float], object
]  # is told the share done, often; it may raise to stop the work


def csv_bytes(table: pd.DataFrame, progress: OnProgress | None = None) -> bytes:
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


def csv_parts(table: pd.DataFrame, progress: OnProgress | None = None) -> Iterator[bytes]:
    """UTF-8, some rows at a time.

    Text that could be run gets a leading apostrophe. Numbers are left alone.
    """
    yield _lines([_quoted(_defused(pa.array([_encodable(name)]))) for name in table.columns])
    n_written = 0
    for block in row_blocks(table, BLOCK_CELLS, BLOCK_ROWS) if len(table) else ():
        if progress:
            progress(n_written / len(table))
        n_written += len(block)
        yield _lines([_csv_cells(column) for _, column in block.items()])


def _lines(columns: list[pa.Array]) -> bytes:
    if not columns:
        return b""
    if len(columns) == 1:  # an empty line would be no row
        columns = [pc.if_else(pc.equal(columns[0].fill_null(""), ""), '""', columns[0])]
    lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
    return b"\r\n".join([*lines.cast(pa.binary()).to_pylist(), b""])


def _csv_cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        cells = pa.array(column, from_pandas=True).cast(pa.string())
        parts = (part.unique().drop_null().to_pylist() for part in (cells[:20], cells))
        if column.dtype.kind != "f" or any(Numerals(texts).shown for texts in parts):
            return cells
        # A model that expects decimal commas could take 1.125 for thousands, but not 1.1250.
        return pc.replace_substring_regex(cells, r"^(-?[1-9]\d{0,2}\.\d{3})$", r"\10")
    if isinstance(column.dtype, pd.StringDtype) and column.dtype.storage == "pyarrow":
        texts = pa.array(column).cast(pa.string())
        return texts if _are_numbers(texts) else _quoted(_defused(texts))
    if column.dtype == object:  # True and 1 are equal, but not written alike
        column = column.map(_encodable, na_action="ignore")
    rows, values = (column.astype(str) if column.dtype.kind in "mM" else column).factorize()
    texts = pa.array([_encodable(value) for value in values.tolist()], pa.string())
    return _quoted(_defused(texts)).take(pa.array(rows, mask=rows < 0))


def _are_numbers(texts: pa.Array) -> bool:
    try:  # failing is slow, so first try a few
        return all(
            pc.all(pc.is_finite(part.cast("float64"))).as_py() for part in (texts[:9], texts)
        )
    except pa.ArrowInvalid:
        return False


def _encodable(value: Any) -> str:
    return str(value).encode(errors="replace").decode()


def _defused(texts: pa.Array) -> pa.Array:
    """With an apostrophe before each that could be run. Numbers, and a lone sign, are safe."""
    risky = texts.filter(pc.match_substring_regex(texts, _MAY_START_A_FORMULA)).unique().to_pylist()
    risky = [t for t in risky if re.match(FORMULA_START, t) and not _NUMBER_OR_SIGN.fullmatch(t)]
    return (
        _wrapped(texts, pc.is_in(texts, pa.array(risky, pa.string())), "'", "") if risky else texts
    )


def _quoted(texts: pa.Array) -> pa.Array:
    if not pc.any(needs_quotes := pc.match_substring_regex(texts, '[",\r\n]')).as_py():
        return texts
    return _wrapped(pc.replace_substring(texts, '"', '""'), needs_quotes, '"', '"')


def _wrapped(texts: pa.Array, where: pa.Array, before: str, after: str) -> pa.Array:
    return pc.if_else(where, pc.binary_join_element_wise(before, texts, after, ""), texts)


def truth_table_csv(feature: Feature) -> bytes:
    return csv_bytes(feature.truth_table())


def xlsx_bytes(table: pd.DataFrame, progress: OnProgress | None = None) -> bytes:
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
