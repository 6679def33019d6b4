"""Tables as CSV and xlsx, with no cell that a spreadsheet would run as a formula."""

import io
import re
import zipfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from html import escape
from itertools import chain
from math import isfinite
from typing import Any

import pandas as pd
import pyarrow as pa
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell

from cifeatures.data.attributes import plain_value
from cifeatures.errors import DataError
from cifeatures.exports.lines import MAX_PLAIN, Notation, Progress, blocks_of_lines
from cifeatures.features.feature import Feature

# The full-width signs start a formula in East Asian versions of Excel.
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER_OR_SIGN = re.compile(r" *[+-](([0-9]+([.,][0-9]*)*|[.,][0-9]+)([eE][+-]?[0-9]+)?%?)? *")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
# XML cannot hold these, so xlsx writes them as _x0001_, and so must escape what looks like that.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")

MAX_XLSX_ROWS, MAX_XLSX_COLUMNS, MAX_XLSX_TEXT = 1_048_575, 16_384, 32_767  # Excel's own limits
MAX_XLSX_BYTES = 2_000_000_000  # of a sheet before it is zipped; a plain zip file holds no more
_SHEET = "xl/worksheets/sheet1.xml"


def csv_text(table: pd.DataFrame) -> str:
    return csv_bytes(table).decode("utf-8-sig")


def csv_bytes(table: pd.DataFrame, progress: Progress | None = None) -> bytes:
    """UTF-8, with the mark that Excel needs if there is more than ASCII.

    Text that could be run gets a leading apostrophe. Numbers are left alone.
    """
    gap = '""' if table.shape[1] == 1 else ""  # an empty line would be no row at all
    notation = Notation(lambda cell: _csv_cell(cell) or gap, gap, ("", ""), ",", ("", "\r\n"))
    file, is_marked = io.BytesIO(), False
    lines = map(bytes, blocks_of_lines(table, notation, progress))
    for block in chain([notation.header(table)], lines):
        if not (is_marked or block.isascii()):
            earlier, file, is_marked = file, io.BytesIO(), True
            file.writelines([BOM_UTF8, earlier.getvalue()])
            earlier.close()
        file.write(block)
    return file.getvalue()


def truth_table_csv(feature: Feature) -> bytes:
    return csv_bytes(feature.truth_table())


def xlsx_bytes(table: pd.DataFrame, progress: Progress | None = None) -> bytes:
    """One sheet. Text is stored as text, so it needs no apostrophe.

    XlsxWriter makes an empty workbook and the rows are put into that, since it goes cell by cell.
    """
    if len(table) > MAX_XLSX_ROWS or table.shape[1] > MAX_XLSX_COLUMNS:
        raise DataError(
            f"An xlsx sheet holds at most {MAX_XLSX_ROWS:,} rows and {MAX_XLSX_COLUMNS:,} columns, "
            f"and this table has {len(table):,} and {table.shape[1]:,}. Save it as CSV."
        )
    empty, file = io.BytesIO(), io.BytesIO()
    with Workbook(empty, {"in_memory": True}) as workbook:
        workbook.add_worksheet("data").freeze_panes(1, 0)
    with (
        zipfile.ZipFile(empty) as parts,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in parts.namelist():
            if name != _SHEET:
                archive.writestr(name, parts.read(name))
        with archive.open(_SHEET, "w") as sheet:
            room = MAX_XLSX_BYTES
            for block in _sheet(parts.read(_SHEET), table, progress):
                if (room := room - len(block)) < 0:
                    raise DataError("The table is too large for an xlsx file. Save it as CSV.")
                sheet.write(block)
    return file.getvalue()


def _sheet(empty: bytes, table: pd.DataFrame, progress: Progress | None) -> Iterator[pa.Buffer]:
    corner = xl_rowcol_to_cell(len(table), max(table.shape[1] - 1, 0))
    sized = empty.replace(b'<dimension ref="A1"/>', f'<dimension ref="A1:{corner}"/>'.encode())
    before, after = sized.split(b"<sheetData/>")
    notation = Notation(_xlsx_cell, "<c/>", ("<c><v>", "</v></c>"), "", ("<row>", "</row>"))
    yield before + b"<sheetData>" + notation.header(table)
    yield from blocks_of_lines(table, notation, progress)
    yield b"</sheetData>" + after


def _csv_cell(cell: Any) -> str:
    text = str(cell)
    if _FORMULA_START.match(text) and not isinstance(cell, float):
        text = text if _NUMBER_OR_SIGN.fullmatch(text) else "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _xlsx_cell(cell: Any) -> str:
    value = plain_value(cell)
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    if _fits_a_number_cell(value):
        return f"<c><v>{value}</v></c>"
    if len(text := str(value)) > MAX_XLSX_TEXT:
        raise DataError(
            f"The cell that starts {text[:30]!r} has more than the {MAX_XLSX_TEXT:,} characters "
            "that an xlsx cell holds. Save the table as CSV."
        )
    text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", escape(text, quote=False))
    space = ' xml:space="preserve"' * (text != text.strip())
    return f'<c t="inlineStr"><is><t{space}>{text}</t></is></c>'.replace("\r", "&#13;")


def _fits_a_number_cell(value: Any) -> bool:
    """A whole number that Excel would round, such as a long id, must go in as text."""
    if isinstance(value, int):
        return abs(value) < MAX_PLAIN
    return isinstance(value, float) and isfinite(value)
