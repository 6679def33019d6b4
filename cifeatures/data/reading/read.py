"""The entry points: each format is recognised here and handed to its module."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Dataset
from cifeatures.data.reading import arff, c45, delimited
from cifeatures.data.reading.cells import Cells, are_numbered
from cifeatures.data.reading.classes import Cut, Group, make_dataset
from cifeatures.data.reading.comparable import with_comparable_numbers
from cifeatures.data.reading.layout import find_table
from cifeatures.data.reading.new_rows import Trained, Training
from cifeatures.data.reading.orange import read_orange
from cifeatures.data.reading.positions import name_by_position
from cifeatures.data.reading.source import File, Source, in_utf8, lines_of, load
from cifeatures.data.reading.table import Attribute, RawTable, build_table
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
    """Attributes `X` and classes `y`: `read_table(source, **options)`, then `make_dataset`."""
    data = make_dataset(
        read_table(source, **options), target, types=types, cut=cut, positive=positive, group=group
    )
    pa.default_memory_pool().release_unused()  # or Arrow would keep the room that the text took
    return data


def read_rows(source: Source, like: Trained | Sequence[Attribute], **options: Any) -> pd.DataFrame:
    """All rows and columns of a new file, read as the model `like` read its training file."""
    attributes = like if isinstance(like, Sequence) else like.attributes
    return read_table(source, like=like, **options).to_frame(attributes)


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
    like: Trained | Sequence[Attribute] = (),
) -> RawTable:
    """Read a path, bytes or an open file. An option that is None is guessed.

    `names` is a C4.5 .names file. `missing` lists the marks for a missing value, besides an
    empty cell. `like` is a fitted model, whose training file shows how to read this one, or
    just its attributes.
    """
    if decimal not in (None, ".", ","):
        raise DataError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    training = Training.of(like)
    reading = training.reading
    expected = set(filter(None, training.needed or reading.columns or [training.target]))
    file = load(source, name, encoding)
    name, cells = file.name, _read_cells(file, separator, header, sheet, names, expected)
    del file  # the cells may take as much memory again, and so may their numbers
    pa.default_memory_pool().release_unused()
    if cells.names and not any(cells.names) and (reading.columns or are_numbered(expected)):
        name_by_position(cells, training, name)
    marks = None if missing is None else (missing,) if isinstance(missing, str) else tuple(missing)
    if reading.missing is not None:
        marks = (*reading.missing, *(marks or cells.missing or ()))
    table = build_table(name, cells, decimal, marks, reading.decimal)
    return with_comparable_numbers(table, training) if training.is_recorded else table


def _read_cells(
    file: File,
    separator: str | None,
    header: bool | None,
    sheet: str | None,
    names: Source | None,
    expected: Collection[str],
) -> Cells:
    if file.content.startswith(b"PAR1") and file.content.endswith(b"PAR1"):
        from cifeatures.data.reading.parquet import read_parquet

        return read_parquet(file.content)
    if file.content.startswith(b"PK\x03\x04"):
        from cifeatures.data.reading.excel import read_excel

        return read_excel(file.content, sheet, header, expected)
    if file.plain_name.suffix.lower() == ".names":
        raise DataError(
            f"{file.name} only describes columns. Open the .data file that goes with it."
        )
    if arff.is_arff(in_utf8(file).content):
        cells = arff.read_arff(file.content)
    else:
        cells = _read_delimited(file, separator, header, names, expected)
    cells.encoding = file.encoding
    return cells


def _read_delimited(
    file: File,
    separator: str | None,
    header: bool | None,
    names: Source | None,
    expected: Collection[str],
) -> Cells:
    names_source = c45.names_beside(file.path) if names is None else names
    declared = None
    if names_source is not None:
        declared = c45.parse_names(in_utf8(load(names_source)).content)
    if declared and names is None and not c45.fits(declared, file.content):
        declared = None
    if declared:
        file.rewrite(c45.without_comments(file.content))
        header = bool(header)
    if separator is None and next(lines_of(file.content), "").strip() in expected:
        separator = "\t"  # a single column, whatever its values hold

    separator = delimited.choose_separator(file, separator)
    grid, lengths = delimited.split(file, separator)
    cells = None if header is False else read_orange(grid, file.plain_name.suffix.lower())
    cells = cells or find_table("csv", grid, header, expected, lengths)
    cells.separator = separator
    if declared:
        c45.apply_names(cells, declared)
    elif names_source is not None:
        cells.notes.append("The .names file does not declare these columns, so it was not used.")
    return cells
