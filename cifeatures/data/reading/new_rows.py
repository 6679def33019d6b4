"""What is known of a training file, and recording how one was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Protocol

import numpy as np
import pyarrow.compute as pc

from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Reading
from cifeatures.data.reading.column import Column, ColumnType
from cifeatures.data.reading.numbers import lone_number
from cifeatures.data.reading.table import Attribute, RawTable


class Trained(Protocol):
    """What the reader needs of a fitted model. It also uses `classes` and `kept`, if given."""

    @property
    def attributes(self) -> Sequence[Attribute]: ...
    @property
    def target(self) -> str: ...
    @property
    def reading(self) -> Reading | None: ...


@dataclass(frozen=True)
class Training:
    """What is known of the training file. By default nothing: the file at hand is the first."""

    attributes: Sequence[Attribute] = ()
    target: str = ""
    reading: Reading = field(default_factory=Reading)
    is_recorded: bool = False  # whether `reading` is more than its defaults
    classes: tuple[Value, ...] = ()
    kept: tuple[str, ...] = ()  # further columns that training had

    @classmethod
    def of(cls, like: Trained | Sequence[Attribute]) -> "Training":
        if isinstance(like, Sequence):
            return cls(like)
        more = getattr(like, "classes", ()), getattr(like, "kept", ())
        reading = like.reading
        return cls(like.attributes, like.target, reading or Reading(), bool(reading), *more)

    @property
    def needed(self) -> set[str]:
        return {attribute.name for attribute in self.attributes}

    @property
    def columns(self) -> set[str]:
        return self.needed.union(self.kept)


def reading_of(table: RawTable, used: Mapping[str, ColumnType]) -> Reading:
    """How `table` was read, with the `used` columns as attributes."""
    numeric = [table.cells[name] for name, kind in used.items() if kind == "numeric"]
    units = {column.name: _unit_of(column) for column in numeric}
    columns = list(table.columns)
    for position in table.empty_columns:
        columns.insert(position, "")
    return Reading(
        missing=table.given_missing,
        decimal=_decimal_of(table, used),
        units={name: unit for name, unit in units.items() if unit},
        columns=tuple(columns) if table.header is False else (),
    )


def _decimal_of(table: RawTable, used: Mapping[str, ColumnType]) -> str | None:
    shown = [
        column.decimal
        for name, kind in used.items()
        if (column := table.cells[name]).marked
        and (kind == "numeric" or column.labels.values.categories.dtype.kind == "i")
    ]
    decimal = max(shown, key=shown.count, default=None)
    # In other formats, a point is not the writer's habit.
    return decimal if table.separator or decimal == "," else None


def _unit_of(column: Column) -> str:
    """A % sign counts on any number, even one that the column's sample missed."""
    unit = column.unit or "".join(column.signs)
    if unit not in ("", "%"):
        return unit
    values, has_sign = column.numbers.values, pc.ends_with(column.cells, "%").to_numpy()
    if not unit and np.isnan(values[has_sign]).all():
        return ""
    bare = np.abs(values[~pc.match_substring(column.cells, "%").to_numpy()])
    return "% or none" if ((bare > 0) & (bare <= 1)).any() else "%"  # "%" refuses a bare 0.45


def mark_numbers(table: RawTable) -> dict[str, float]:
    """The number that each given mark for missing is, if it is one."""
    numbers = {mark: lone_number(mark, table.decimal) for mark in table.given_missing or ()}
    return {mark: number for mark, number in numbers.items() if isfinite(number)}
