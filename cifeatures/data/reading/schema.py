"""Matching a new file to a fitted model: which column is which, and what its cells mean.

Without a header, a file whose lines all end in a separator may lack the target, or have an empty
last column. The cells decide if only one reading fits training's columns, and so does a training
file whose lines ended that way. Otherwise the file is refused.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from cifeatures.data.attributes import Binned, Nominal, Numeric, Value, plain_value
from cifeatures.data.dataset import Reading
from cifeatures.data.reading.cells import Cells, texts_of
from cifeatures.data.reading.column import Column, as_data_error, categorical
from cifeatures.data.values import (
    MISSING_AMONG_CODES,
    MISSING_AMONG_NUMBERS,
    check_numbers,
    is_number,
    match_values,
    missing_marks,
    parse_number,
)

Attribute = Nominal | Numeric | Binned
DECIMAL_BESIDE = {",": ".", ";": ","}  # the mark that usually goes with a separator


@dataclass(frozen=True)
class Schema:
    """What is known of a training file. By default nothing: the file at hand is the first."""

    attributes: Sequence[Attribute] = ()  # those that the model reads
    target: str = ""
    reading: Reading | None = None  # None if the model has no record
    classes: tuple[Value, ...] = ()
    kept: tuple[str, ...] = ()  # further columns that training had

    @classmethod
    def of(cls, like: Any) -> "Schema":
        """From a model, which has the same fields, or just from its attributes."""
        if isinstance(like, Sequence):
            return cls(like)
        return cls(like.attributes, like.target, like.reading, like.classes, like.kept)

    @property
    def record(self) -> Reading:
        return self.reading or Reading()

    @property
    def names(self) -> set[str]:
        """Those that give a header away."""
        needed = [attribute.name for attribute in self.attributes]
        return set(needed or self.record.columns or [self.target]) - {""}

    def unit(self, name: str) -> str | None:
        """Training's unit for a numeric column: "" if it had none, and None if that is unknown."""
        return self.reading.units.get(name, "") if self.reading else None

    def layouts(self) -> dict[str, Any]:
        """The arguments of `choose_layout` for a training file that had no header."""
        whole = list(self.record.columns)
        while whole and not whole[-1]:
            whole.pop()
        known = {
            attribute.name: getattr(attribute, "values", None) for attribute in self.attributes
        }
        layouts = [whole, [name for name in whole if name != self.target or name in known]]
        if self.record.classes_as_written:
            known[self.target] = self.classes
        return {
            "layouts": layouts,
            "known": known,
            "n_spare": len(self.record.columns) - len(whole),
        }

    def name_columns(self, cells: Cells) -> None:
        """Give training's names to the columns of a file that has no header."""
        if not (self.record.columns or are_numbered(self.names)):
            return
        columns, empty = list(cells.columns), pa.chunked_array([[""] * len(cells.columns[0])])
        for position in cells.empty_columns:
            columns.insert(position, empty)
        columns += [empty] * (cells.format == "xlsx" and len(empty) < 20)  # a sheet hides one
        options = self.layouts()
        if not self.record.columns:  # only the names col1, col2, ... tell where each one was
            names = [f"col{number}" for number in range(1, len(columns) + 2)]
            had = self.names.union(self.kept)
            targets = [self.target] if self.target in names else set(names) - had
            shifted = ([name for name in names if name != target] for target in targets)
            layouts = [names[:-1], *shifted]
            options["layouts"] = [layout for layout in layouts if had <= set(layout)] or layouts[:1]
        advice = "" if self.reading else " Or save the model with data=; it has no record."
        with as_data_error(advice):
            layout = choose_layout([texts_of(column) for column in columns], **options)
        cells.names = [name for name in layout if name]
        cells.columns = [column for name, column in zip(layout, columns, strict=False) if name]

    def checked(self, column: Column, attribute: Attribute, cells: Cells) -> Column:
        """The column as training would have read it, unless its numbers may mean something else."""
        unit, trained = self.unit(column.name), self.record.decimal
        usual = dict.fromkeys(".,", trained) if trained else {}
        beside = DECIMAL_BESIDE.get(cells.separator or "", trained)
        if trained and beside != trained and cells.separator != self.record.separator:
            # Training's mark says little of such a file, so it makes no thousands of a bare number.
            usual = usual if unit else {trained: trained}
        usual |= {".": "."} if cells.has_points else {}
        style = replace(column.style, usual=usual, unit=unit or "")
        column = Column(column.name, column.cells, column.declared, style)
        if not isinstance(attribute, Nominal):
            column.check_decimal()
            numbers, _, strays = column.numbers
            with as_data_error():
                check_numbers(column.name, numbers, strays, column.numerals.units, unit)
        return column


def are_numbered(names: Any) -> bool:
    """Whether these are the names that columns get in a file without a header."""
    return bool(names) and all(re.fullmatch(r"col\d+", name) for name in names)


def choose_layout(
    columns: Sequence[set[str]], layouts: list[list[str]], known: Mapping[str, Any], n_spare: int
) -> list[str]:
    """A name for each column of a file that has no header, from the texts in each.

    The file may lack the target, and an empty last column may be real or the trace of a separator
    that ends each line. So several `layouts` may have the right width, and the cells must choose.
    `known` has training's values, or None for numbers. Its lines ended in `n_spare` separators.
    """

    def could_hold(name: str, texts: set[str]) -> bool:
        cells = sorted(texts - MISSING_AMONG_NUMBERS)[:200]
        if known[name] is None:
            return 2 * sum(is_number(cell, parse_number(cell)[2]) for cell in cells) >= len(cells)
        return not cells or max(match_values(name, cells, known[name])) >= 0

    n_filled = max((place for place, texts in enumerate(columns, 1) if texts), default=0)
    wide = [layout for layout in layouts if n_filled <= len(layout) <= len(columns)]
    if not wide:
        raise ValueError(
            f"The file has no header, and its {n_filled} columns cannot be matched with training's "
            f"{len(layouts[0])}. Give all of those in the same order, with or without the target."
        )
    pairs = ((layout, zip(layout, columns, strict=False)) for layout in wide)
    fitting = [
        layout for layout, each in pairs if all(could_hold(*p) for p in each if p[0] in known)
    ]
    fitting = fitting or wide
    fitting = [
        layout for layout in fitting if n_spare and len(layout) + n_spare == len(columns)
    ] or fitting
    needed = set(known).intersection(*fitting)
    if len({tuple(layout.index(name) for name in needed) for layout in fitting}) > 1:
        raise ValueError(
            "The file has no header, and it is unclear whether it lacks the target or has an empty "
            "last column. Add a header with training's names: col1, col2, ... by position."
        )
    return fitting[0]


def as_in_training(column: Column, attribute: Attribute) -> pd.Series | pd.Categorical:
    """Numbers, or training's values however they are spelled here, followed by any new ones."""
    if not isinstance(attribute, Nominal):
        return column.number_series
    (positions, texts), known, marks = column.distinct, attribute.values, column.style.missing
    has_numbers = any(not isinstance(value, str | bool) for value in known)
    with as_data_error():
        given, usual = column.style.decimal, column.usual_decimal if has_numbers else "."
        codes = match_values(column.name, texts, known, marks or (), given, usual)
    if marks is None:
        words = missing_marks({*map(str, known), *texts}, column.name)
        marks = MISSING_AMONG_CODES if has_numbers else words
    marks = marks.union(column.respelled_marks, column.declared.missing)
    code_of: dict[Value, int] = {value: code for code, value in enumerate(known)}
    for place, text in enumerate(texts):
        if codes[place] < 0 and text not in marks:
            number, _, unit = parse_number(text)
            is_new_number = has_numbers and number == number and not unit and number not in known
            codes[place] = code_of.setdefault(
                plain_value(number) if is_new_number else text, len(code_of)
            )
    return categorical(codes, positions, tuple(code_of))
