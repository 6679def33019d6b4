"""The entry points: each format is recognised here and handed to its module."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa

from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Dataset
from cifeatures.data.reading.cells import Cells
from cifeatures.data.reading.classes import Cut, Group, make_dataset
from cifeatures.data.reading.formats import (
    arff,
    c45,
    delimited,
    markup,
    orange,
    plink,
    truth_tables,
)
from cifeatures.data.reading.layout import find_table
from cifeatures.data.reading.schema import Schema
from cifeatures.data.reading.source import CODE_PAGES, File, Source, in_utf8, lines_of, load
from cifeatures.data.reading.table import RawTable, build_table
from cifeatures.errors import DataError

_LIBSVM = re.compile(r"[-+.,\d]*+(?:[ \t]++(?:\d++|qid):[-+.\deE]++)*+\s*+")  # a label, then pairs


def read_dataset(
    source: Source,
    target: str | None = None,
    *,
    types: Mapping[str, str] | None = None,
    cut: Cut | None = None,
    positive: Value | None = None,
    group: Group = None,
    **options: Any,
) -> Dataset:
    """Attributes `X` and classes `y`: `read_table(source, **options)`, then `make_dataset`."""
    data = make_dataset(
        read_table(source, **options), target, types=types, cut=cut, positive=positive, group=group
    )
    pa.default_memory_pool().release_unused()  # or Arrow would keep the room that the text took
    return data


def read_rows(source: Source, like: Any, **options: Any) -> pd.DataFrame:
    """All rows and columns of a new file, read as the model `like` read its training file."""
    return read_table(source, like=like, **options).to_frame(Schema.of(like).attributes)


def read_table(
    source: Source,
    *,
    name: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    names: Source | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Iterable[str] | None = None,
    like: Any = (),
) -> RawTable:
    """Read a file's cells, and guess each column's type. An option that is None is guessed.

    Parameters
    ----------
    source : path, bytes or open file
    name, separator, header, sheet, decimal, encoding : optional
    names : path, bytes or open file, optional
        A C4.5 .names file.
    missing : iterable of str, optional
        The marks for a missing value, besides an empty cell.
    like : Model, or sequence of attributes, optional
        A fitted model, whose training file shows how to read this one.

    Returns
    -------
    RawTable
    """
    if decimal not in (None, ".", ","):
        raise DataError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    schema, file = Schema.of(like), load(source, name, encoding)
    plink.refuse_other_genotypes(file)
    if file.content.startswith(b"PAR1") and file.content.endswith(b"PAR1"):
        from cifeatures.data.reading.formats.parquet import read_parquet

        cells = read_parquet(file.content)
    elif file.content.startswith(b"PK\x03\x04"):
        from cifeatures.data.reading.formats.excel import read_excel

        cells = read_excel(file.content, sheet, header, schema.names)
    else:
        cells = _read_text(file, separator, header, names, schema.names)
    name = file.name
    del file  # the cells take as much memory again, and so may their numbers
    if cells.header is not None and not cells.declared:
        plink.declare_raw(cells)
        truth_tables.read_bits(cells, schema.names)
    if cells.separator == " " and cells.header and not schema.names:
        delimited.check_header(cells)
    if cells.names and not any(cells.names):
        schema.name_columns(cells)
    marks = None if missing is None else (missing,) if isinstance(missing, str) else tuple(missing)
    if schema.record.missing is not None:
        marks = (*schema.record.missing, *(marks or cells.missing or ()))
    return build_table(name, cells, decimal, marks, schema)


def _read_text(
    file: File, separator: str | None, header: bool | None, names: Source | None, expected: set[str]
) -> Cells:
    if file.suffix == ".names":
        raise DataError(
            f"{file.name} only describes columns. Open the .data file that goes with it."
        )
    text, encoding = in_utf8(file)
    top = [line.partition("#")[0] for line in islice(lines_of(text), 100)]
    if not separator and all(map(_LIBSVM.fullmatch, top)) and ":" in "".join(top):
        raise DataError(
            f"{file.name} is in LIBSVM's sparse format, which is not read. Convert it to CSV or "
            "ARFF, for example with scikit-learn's load_svmlight_file. If it is a table, set the "
            "separator."
        )
    cells = arff.read_arff(text) or truth_tables.read_pla(text)
    if not (cells or separator or names or file.names or header is False):
        cells = truth_tables.read_barred(text)
    if not (cells or separator):
        cells = markup.read_markup(text, header is not False, expected)
    cells = cells or _read_delimited(text, file, separator, header, names, expected)
    cells.encoding = encoding
    if encoding in CODE_PAGES and not file.encoding:
        guess = f"{CODE_PAGES[encoding]} ({encoding})"
        cells.notes.insert(
            0, f"Guessed that the text is {guess}. If it looks wrong, set the encoding."
        )
    return cells


def _read_delimited(
    text: bytes,
    file: File,
    separator: str | None,
    header: bool | None,
    names: Source | None,
    expected: set[str],
) -> Cells:
    described = file.names if names is None else names
    declared = None if described is None else c45.parse_names(in_utf8(load(described))[0])
    if declared and (names is not None or c45.fits(declared, text)):
        return c45.read_data(text, declared, separator, bool(header))
    if separator is None and next(lines_of(text), "").strip() in expected:
        separator = "\t"  # a single column, whatever its values hold
    grid, lengths, separator = delimited.read_grid(text, separator)
    cells = None if header is False else orange.read_orange(grid)
    cells = cells or find_table("csv", grid, header, expected, lengths)
    cells.separator = separator
    if described is not None:
        cells.notes.append("The .names file does not declare these columns, so it was not used.")
    return cells
