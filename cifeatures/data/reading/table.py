"""A file as it was read, before a target is chosen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from cifeatures.data.attributes import plain_value
from cifeatures.data.reading.cells import Cells, Declared
from cifeatures.data.reading.column import Column, ColumnType, Style, with_gaps
from cifeatures.data.reading.guess import guess_target, guess_type, row_names
from cifeatures.data.reading.schema import DECIMAL_BESIDE, Attribute, Schema, as_in_training
from cifeatures.errors import DataError
from cifeatures.wording import quoted


@dataclass(frozen=True, eq=False)
class RawTable:
    """Every row and column of a file, and each guess that was made in reading it."""

    name: str
    columns: tuple[str, ...]
    n_rows: int
    format: str  # "csv", "markup", "xlsx", "arff", "c4.5", "orange", "parquet", "pla"
    encoding: str | None
    separator: str | None  # " " stands for any run of spaces
    header: bool | None
    decimal: str
    sheet: str | None
    sheets: tuple[str, ...]
    target: str
    target_reason: str  # completes "... is the target because"; empty if no column can be one
    types: Mapping[str, ColumnType]
    reasons: Mapping[str, str]  # why each "ignore" column is ignored
    layout_notes: tuple[str, ...] = field(repr=False)
    cells: Mapping[str, Column] = field(repr=False)
    given_missing: tuple[str, ...] | None = field(default=None, repr=False)
    empty_columns: tuple[int, ...] = field(default=(), repr=False)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was skipped, merged or read as missing."""
        return self.notes_for(self.types)

    def notes_for(self, types: Mapping[str, ColumnType]) -> tuple[str, ...]:
        columns_with = defaultdict(list)
        for name, kind in types.items():
            for note in _column_notes(self.cells[name], kind):
                columns_with[note].append(name)
        notes = (f"{note} in {quoted(names)}." for note, names in columns_with.items())
        return (*self.layout_notes, *notes)

    def to_frame(self, like: Sequence[Attribute] = ()) -> pd.DataFrame:
        """All rows and columns: plain numbers as numbers, and everything else as written.

        Columns that `like` names are instead read as those attributes were in training.
        """
        trained = self.rows_like(like)
        columns = {
            name: trained[name] if name in trained else _as_written(column, self.types[name])
            for name, column in self.cells.items()
        }
        return pd.DataFrame(columns, copy=False)

    def to_csv_frame(self) -> pd.DataFrame:
        """As `to_frame`, without making numbers of text that a CSV file would hold unchanged."""
        columns = {
            name: _text(column) if column.is_plain else _as_written(column, self.types[name])
            for name, column in self.cells.items()
        }
        return pd.DataFrame(columns, copy=False)

    def rows_like(self, like: Sequence[Attribute]) -> pd.DataFrame:
        """As `to_frame`, but only the columns that `like` names."""
        trained = {attribute.name: attribute for attribute in like}
        if absent := [name for name in trained if name not in self.cells]:
            raise DataError(
                f"{self.name} lacks columns that training had: {quoted(absent, 20)}. "
                f"Its columns are {quoted(self.columns)}."
            )
        columns = {
            name: as_in_training(self.cells[name], attribute) for name, attribute in trained.items()
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(self.n_rows), copy=False)


def build_table(
    name: str, cells: Cells, decimal: str | None, missing: tuple[str, ...] | None, schema: Schema
) -> RawTable:
    if not cells.columns or not len(cells.columns[0]):
        raise DataError(f"{name} has no rows of data. It needs a row for each example.")
    names = _distinct_names(cells.names, cells.notes)
    if schema.record.missing is not None:
        missing = (*schema.record.missing, *(missing or cells.missing or ()))
    marks = cells.missing if missing is None else missing
    usual: dict[str, str] = {}  # filled in once each column has shown what it can
    style = Style(decimal, usual, None if marks is None else frozenset({"", *marks}))
    if cells.header or cells.format == "parquet":
        cells.declared |= dict.fromkeys(row_names(cells.names), Declared(reason="id"))
    columns = {
        name: Column(name, column, cells.declared.get(i, Declared()), style)
        for i, (name, column) in enumerate(zip(names, cells.columns, strict=True))
    }
    for attribute in schema.attributes:
        if attribute.name in columns:
            columns[attribute.name] = schema.checked(columns[attribute.name], attribute, cells)
    usual |= _usual_decimals(cells, columns.values())
    guesses = {name: guess_type(column) for name, column in columns.items()}
    types = {name: kind for name, (kind, _) in guesses.items()}
    reasons = {name: reason for name, (_, reason) in guesses.items() if reason}
    if cells.target is None:
        target, target_reason = guess_target(columns, types, reasons, cells.header is not False)
    else:
        target, target_reason = names[cells.target], cells.target_reason
    numeric = (column for name, column in columns.items() if types[name] == "numeric")
    shown = decimal or usual.get(".") or next((c.decimal for c in numeric if c.doubtful), ".")
    how = cells.format, cells.encoding, cells.separator, cells.header, shown
    sheets, notes = (cells.sheet, cells.sheets), tuple(cells.notes)
    return RawTable(
        *(name, tuple(names), len(cells.columns[0]), *how, *sheets, target, target_reason),
        *(types, reasons, notes, columns, missing, cells.empty_columns),
    )


def _usual_decimals(cells: Cells, columns: Iterable[Column]) -> dict[str, str]:
    """A first file has no training, so its own habit stands in. See `Style.usual`."""
    if cells.has_points:
        return dict.fromkeys(".,", ".")
    marked = (column for column in columns if {".", ","} & set("".join(column.sample)))
    shown = {column.numerals.shown for column in marked if column.mostly_numbers} - {None}
    if len(shown) == 1 or cells.separator == ",":
        return dict.fromkeys(".,", str(shown.pop()) if len(shown) == 1 else ".")
    mark = DECIMAL_BESIDE.get(cells.separator or "", ".")
    return {mark: mark}  # too weak a sign to make thousands by


def _distinct_names(written: Sequence[str], notes: list[str]) -> list[str]:
    """Unnamed columns are col1, col2, ... by position; a second `x` is `x (2)`."""
    reserved, names, renamed = set(written), {}, []
    copies: dict[str, int] = defaultdict(lambda: 1)
    for position, own in enumerate(written, start=1):
        name = base = own or f"col{position}"
        while name in names or (name != own and name in reserved):
            copies[base] += 1
            name = f"{base} ({copies[base]})"
        names[name] = position
        if own and name != own:
            renamed.append(name)
    if renamed:
        notes.append(f"Kept repeated headers apart as {quoted(renamed)}.")
    return list(names)


def _text(column: Column) -> pd.Series:
    is_empty = pc.equal(column.cells, "")
    has_gaps = pc.any(is_empty).as_py()
    return (with_gaps(column.cells, is_empty) if has_gaps else column.cells).to_pandas()


def _as_written(column: Column, kind: ColumnType) -> Any:
    """Text, unless the column's numbers lose nothing as numbers. Marks among them stay text."""
    kind = "nominal" if column.declared.reason.startswith("another") else kind  # such as a class
    if not column.holds_numbers(kind) or column.numerals.units:
        return _text(column)
    cells = column.cells.unique() if kind == "nominal" else column.cells
    says_more = pc.match_substring_regex(cells, r"^\s*(\+|-?0[0-9]|-?[0-9]{16})")  # +49, 007
    is_unclear = column.doubtful and not column.usual_decimal
    if is_unclear or pc.any(says_more).as_py() or column.has_uneven_zeros(cells):
        return _text(column)
    values, marks, strays = column.numbers
    if not (strays or any(marks) or (kind == "nominal" and marks)):
        return column.number_series
    mixed, is_number = _text(column).to_numpy(object, copy=True), ~np.isnan(values)
    positions, numbers = pd.factorize(values[is_number])
    mixed[is_number] = np.array([*map(plain_value, numbers.tolist())], dtype=object)[positions]
    return pd.Series(mixed, dtype=object)


def decimal_note(column: Column) -> str:
    """What a person should be told if the mark in 1,250 was assumed to be anything but a point."""
    text = column.doubtful
    if not text or not column.usual_decimal or (column.decimal == "." and "." in text):
        return ""
    role = "a decimal comma" if column.decimal in text else "a thousands separator"
    return f"Read the mark in {text!r} as {role} (if it is not, set the decimal mark)"


def _column_notes(column: Column, kind: ColumnType) -> Iterable[str]:
    if kind == "ignore":
        return
    if kind == "nominal":
        _, marks, notes = column.labels
        yield from notes
    else:
        _, marks, strays = column.numbers
        if column.unit:
            yield f"Read numbers without their unit {column.unit!r}"
        if len(column.signs) > 1:
            yield f"Read numbers without their different signs {quoted(column.signs)}"
        if column.twins:
            yield f"Read {quoted(column.twins)} as one number (if they are codes, choose nominal)"
        if strays:
            yield f"Read text among numbers ({quoted(strays)}) as missing"
    if column.holds_numbers(kind) and (note := decimal_note(column)):
        yield note
    yield from (f"Read {mark!r} as missing" for mark in marks if mark)
