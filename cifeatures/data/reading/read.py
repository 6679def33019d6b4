"""The entry points: each format is recognised here and handed to its module."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from typing import Any

import pandas as pd
import pyarrow as pa

from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Dataset
from cifeatures.data.reading.cells import Cells
from cifeatures.data.reading.classes import Cut, Group, make_dataset
from cifeatures.data.reading.formats import arff, c45, delimited, markup, others, truth_tables
from cifeatures.data.reading.layout import find_table
from cifeatures.data.reading.schema import Schema
from cifeatures.data.reading.source import CODE_PAGES, File, Source, in_utf8, lines_of, load
from cifeatures.data.reading.table import RawTable, build_table
from cifeatures.errors import DataError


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
    """Read a file as attributes `X` and classes `y`. Whatever is not given is guessed.

    Parameters
    ----------
    source : path, bytes or open file
    target : str, optional
        The column to predict.
    types : dict, optional
        Column -> "nominal", "numeric" or "ignore".
    cut : int or sequence of float, optional
        For a numeric target: a number of equal classes, or the thresholds between them.
    positive : optional
        One class to set against all the others. It comes last in `y.cat.categories`.
    group : str or False, optional
        The column whose rows stay on one side of a split, by default an id that recurs.
        False is for none.
    **options
        Those of `cifeatures.data.reading.read_table`, such as `separator`, `decimal` or `missing`.

    Returns
    -------
    Dataset
        Its `notes` tell what was guessed.

    Examples
    --------
    >>> data = read_dataset(b"dose;healed\\n0,5;no\\n1,5;yes\\n", "healed")
    >>> data.X["dose"].tolist(), data.y.tolist()
    ([0.5, 1.5], ['no', 'yes'])
    """
    data = make_dataset(
        read_table(source, **options), target, types=types, cut=cut, positive=positive, group=group
    )
    pa.default_memory_pool().release_unused()  # or Arrow would keep the room that the text took
    return data


def read_rows(source: Source, like: Any, **options: Any) -> pd.DataFrame:
    """Read a new file as a model's training file was read.

    Parameters
    ----------
    source : path, bytes or open file
    like : Model
    **options
        Those of `cifeatures.data.reading.read_table`.

    Returns
    -------
    DataFrame
        All the file's rows and columns.

    Examples
    --------
    >>> model = Model.exact(read_dataset(b"a,b,y\\nno,no,0\\nno,yes,1\\nyes,no,1\\nyes,yes,0"))
    >>> model.predict(read_rows(b"b,a\\nYES,No\\n", model)).tolist()
    [1]
    """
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

    Examples
    --------
    >>> read_table(b"dose;healed\\n0,5;no\\n1,5;yes\\n").n_rows
    2
    """
    if decimal not in (None, ".", ","):
        raise DataError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    schema, file = Schema.of(like), load(source, name, encoding)
    others.refuse_other_formats(file)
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
        others.declare_plink(cells)
        truth_tables.read_bits(cells, schema.names)
    if cells.separator == " " and cells.header and not schema.names:
        delimited.check_header(cells)
    if cells.names and not any(cells.names):
        schema.name_columns(cells)
    marks = None if missing is None else (missing,) if isinstance(missing, str) else tuple(missing)
    return build_table(name, cells, decimal, marks, schema)


def _read_text(
    file: File, separator: str | None, header: bool | None, names: Source | None, expected: set[str]
) -> Cells:
    text, encoding = in_utf8(file)
    cells = arff.read_arff(text) or truth_tables.read_pla(text)
    if not cells and (described := file.names if names is None else names) is not None:
        with suppress(DataError) if names is None else nullcontext():  # a neighbour may not fit
            cells = c45.read_c45(text, in_utf8(load(described))[0], separator, bool(header))
    if not (cells or separator):
        others.refuse_libsvm(file.name, text)
        cells = None if header is False else truth_tables.read_barred(text)
        cells = cells or markup.read_markup(text, header is not False, expected)
    if not cells:
        if separator is None and next(lines_of(text), "").strip() in expected:
            separator = "\t"  # a single column, whatever its values hold
        grid, lengths, separator = delimited.read_grid(text, separator)
        cells = find_table("csv", grid, header, expected, lengths)
        cells.separator = separator
        if described is not None:
            cells.notes.append("The .names file does not fit these columns, so it was not used.")
    cells.encoding = encoding
    if encoding in CODE_PAGES and not file.encoding:
        guess = f"{CODE_PAGES[encoding]} ({encoding})"
        cells.notes.insert(
            0, f"Guessed that the text is {guess}. If it looks wrong, set the encoding."
        )
    return cells
