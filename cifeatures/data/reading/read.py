"""The entry points: each format is recognised here and handed to its module."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Dataset
from cifeatures.data.reading import delimited
from cifeatures.data.reading.cells import Cells
from cifeatures.data.reading.classes import Cut, make_dataset
from cifeatures.data.reading.layout import find_table
from cifeatures.data.reading.source import File, Source, decode, load
from cifeatures.data.reading.table import Attribute, RawTable, build_table
from cifeatures.errors import DataError


def read_dataset(
    source: Source,
    target: str | None = None,
    *,
    types: Mapping[str, str] | None = None,
    cut: Cut | None = None,
    positive: Value | None = None,
    **options: Any,
) -> Dataset:
    """Attributes `X` and classes `y`: `read_table(source, **options)`, then `make_dataset`."""
    table = read_table(source, **options)
    return make_dataset(table, target, types=types, cut=cut, positive=positive)


def read_rows(source: Source, like: Sequence[Attribute], **options: Any) -> pd.DataFrame:
    """All rows and columns of a new file, with those in `like` read as they were in training."""
    return read_table(source, like=like, **options).to_frame(like)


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
    like: Sequence[Attribute] = (),
) -> RawTable:
    """Read a path, bytes or an open file. An option that is None is guessed.

    `names` is a C4.5 .names file. `missing` lists the marks for a missing value, besides an
    empty cell. `like` holds a fitted model's attributes, whose names help to find the header.
    """
    if decimal not in (None, ".", ","):
        raise DataError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    file = load(source, name, encoding)
    expected = dict.fromkeys(attribute.name for attribute in like)
    cells = _read_text(file, separator, header, names, expected)
    return build_table(file.name, cells, decimal, missing)


def _read_text(
    file: File,
    separator: str | None,
    header: bool | None,
    names: Source | None,
    expected: Collection[str],
) -> Cells:
    text, encoding = decode(file)
    text, separator = delimited.choose_separator(text, separator)
    grid, lengths = delimited.split(text, separator)
    cells = find_table("csv", grid, header, expected, lengths)
    cells.encoding, cells.separator = encoding, separator
    return cells
