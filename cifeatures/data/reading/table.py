"""A file as it was read, before a target is chosen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from cifeatures.data.attributes import Binned, Nominal, Numeric, plain_value
from cifeatures.data.reading.cells import Cells, Declared
from cifeatures.data.reading.column import Column, ColumnType, Style, for_each
from cifeatures.data.reading.guess import guess_target, guess_type
from cifeatures.data.reading.matching import match_numbers, match_values
from cifeatures.data.reading.numbers import are_plain, decimals_of, guess_decimal, has_uneven_zeros
from cifeatures.errors import DataError
from cifeatures.wording import quoted

Attribute = Nominal | Numeric | Binned


@dataclass(frozen=True, eq=False)
class RawTable:
    """Every row and column of a file, and each guess that was made in reading it."""

    name: str
    columns: tuple[str, ...]
    n_rows: int
    format: str  # "csv" (any separator), "xlsx", "arff", "c4.5", "orange" or "parquet"
    encoding: str | None
    separator: str | None  # " " stands for any run of spaces
    header: bool | None
    decimal: str
    sheet: str | None
    sheets: tuple[str, ...]
    target: str
    target_reason: str  # completes "... is the target because"
    types: Mapping[str, ColumnType]
    reasons: Mapping[str, str]  # why each "ignore" column is ignored
    layout_notes: tuple[str, ...] = field(repr=False)
    cells: Mapping[str, Column] = field(repr=False)
    given_missing: tuple[str, ...] | None = field(default=None, repr=False)
    empty_columns: tuple[int, ...] = field(default=(), repr=False)
    decimal_is_guessed: bool = field(default=False, repr=False)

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
        trained = self._read_like(like)
        others = [column for name, column in self.cells.items() if name not in trained]
        written = for_each(lambda column: _as_written(column, self.types[column.name]), others)
        values = trained | {column.name: one for column, one in zip(others, written, strict=True)}
        return pd.DataFrame({name: values[name] for name in self.columns}, copy=False)

    def rows_like(self, like: Sequence[Attribute]) -> pd.DataFrame:
        """As `to_frame`, but only the columns that `like` names."""
        return pd.DataFrame(self._read_like(like), index=pd.RangeIndex(self.n_rows), copy=False)

    def _read_like(self, like: Sequence[Attribute]) -> dict[str, Any]:
        trained = {attribute.name: attribute for attribute in like}
        if absent := [name for name in trained if name not in self.cells]:
            raise DataError(
                f"{self.name} lacks columns that training had: {quoted(absent, 20)}. "
                f"Its columns are {quoted(self.columns)}."
            )
        return {
            name: match_values(self.cells[name], one)
            if isinstance(one, Nominal)
            else match_numbers(self.cells[name])
            for name, one in trained.items()
        }


def _as_written(column: Column, kind: ColumnType) -> Any:
    """Text, unless the column's numbers lose nothing as numbers. Marks among them stay text."""
    are_codes = kind == "nominal" and column.labels.values.categories.dtype.kind == "i"
    if not (are_codes or kind == "numeric") or column.unit:
        return column.as_text()
    values, marks, strays = column.numbers
    absent = np.isnan(values)
    texts = column.cells.filter(~absent) if absent.any() else column.cells
    if are_codes:
        texts = texts.unique()
    if not are_plain(texts) or (column.marked and has_uneven_zeros(texts, column.decimal)):
        return column.as_text()
    if not (strays or any(marks) or (are_codes and marks)):
        return column.number_series
    cells = column.as_text().to_numpy(object, copy=True)
    positions, numbers = pd.factorize(values[~absent])
    cells[~absent] = np.array(list(map(plain_value, numbers.tolist())), dtype=object)[positions]
    return pd.Series(cells, dtype=object)


def build_table(
    name: str,
    cells: Cells,
    decimal: str | None,
    missing: tuple[str, ...] | None,
    usual_decimal: str | None = None,
) -> RawTable:
    """`usual_decimal` is the mark to assume if the file's numbers do not show theirs."""
    if not cells.columns or not len(cells.columns[0]):
        raise DataError(f"{name} has no rows of data. It needs a row for each example.")
    notes = list(cells.notes)
    names = _distinct_names(cells.names, notes)
    marks = cells.missing if missing is None else missing
    style = Style(
        decimal or cells.decimal or ".",
        decimal is not None,
        None if marks is None else frozenset({"", *marks}),
    )
    columns = {
        name: Column(name, column, cells.declared.get(i, Declared()), style)
        for i, (name, column) in enumerate(zip(names, cells.columns, strict=True))
    }
    if not (decimal or cells.decimal):
        texts = list(chain(*for_each(lambda column: column.marked, [*columns.values()])))
        shown = guess_decimal(texts[:2000]) or guess_decimal(texts[2000:])
        guess = shown or _assumed_decimal(texts, cells.separator, usual_decimal, notes)
        style = replace(style, decimal=guess, decimal_is_assumed=not shown)
        for column in columns.values():
            column.style = style
    index = columns[names[0]] if cells.header and not cells.names[0] else None
    guessed = for_each(lambda column: guess_type(column, column is index), [*columns.values()])
    guesses = dict(zip(names, guessed, strict=True))
    types = {name: kind for name, (kind, _) in guesses.items()}
    reasons = {name: reason for name, (_, reason) in guesses.items() if reason}
    if cells.target is None:
        target, target_reason = guess_target(columns, types, reasons, cells.header is not False)
    else:
        target, target_reason = names[cells.target], cells.target_reason
    return RawTable(
        name=name,
        columns=tuple(names),
        n_rows=len(cells.columns[0]),
        format=cells.format,
        encoding=cells.encoding,
        separator=cells.separator,
        header=cells.header,
        decimal=style.decimal,
        sheet=cells.sheet,
        sheets=cells.sheets,
        target=target,
        target_reason=target_reason,
        types=types,
        reasons=reasons,
        layout_notes=tuple(notes),
        cells=columns,
        given_missing=missing,
        empty_columns=cells.empty_columns,
        decimal_is_guessed=not (decimal or cells.decimal),
    )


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


def _assumed_decimal(
    texts: Sequence[str], separator: str | None, usual: str | None, notes: list[str]
) -> str:
    """The decimal mark for a file whose `texts`, such as 1,250 and 3,500, do not show it."""
    if usual:
        grouping = "." if usual == "," else ","
        if grouped := [text for text in texts if grouping in text and len(decimals_of(text)) == 2]:
            notes.append(
                f"Read the {grouping!r} in {grouped[0]!r} as a thousands separator, since "
                f"training's decimal mark was {usual!r}. If it is not, set the decimal mark."
            )
        return usual
    # Between commas, a point is the decimal mark beyond reasonable doubt.
    doubted = (text for text in texts if separator != "," or "," in text)
    unclear = next((text for text in doubted if len(decimals_of(text)) == 2), None)
    if unclear is None:
        return "."
    decimal = "," if separator == ";" else "."
    mark = "comma" if "," in unclear else "point"
    role = f"a decimal {mark}" if decimal in unclear else "a thousands separator"
    notes.append(f"Read the {mark} in {unclear!r} as {role}. If it is not, set the decimal mark.")
    return decimal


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
    yield from (f"Read {mark!r} as missing" for mark in marks if mark)
