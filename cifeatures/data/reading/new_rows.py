"""What is known of a training file, and recording how one was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Protocol

import pyarrow as pa

from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Reading
from cifeatures.data.reading.column import ColumnType
from cifeatures.data.reading.numbers import guess_decimal, parse_numbers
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
    decimal = None
    if table.separator:  # in other formats, the mark is not the writer's habit
        shown = [column.decimal for column in numeric if column.marked]
        decimal = max(shown, key=shown.count, default=None)
    units = {column.name: column.unit or "".join(column.signs) for column in numeric}
    columns = list(table.columns)
    for position in table.empty_columns:
        columns.insert(position, "")
    return Reading(
        missing=table.given_missing,
        decimal=decimal,
        units={name: unit for name, unit in units.items() if unit},
        columns=tuple(columns) if table.header is False else (),
    )


def mark_numbers(table: RawTable) -> dict[str, float]:
    """The number that each given mark for missing is, if it is one."""
    numbers = {
        mark: float(parse_numbers(pa.array([mark]), guess_decimal([mark]) or table.decimal)[0])
        for mark in table.given_missing or ()
    }
    return {mark: number for mark, number in numbers.items() if isfinite(number)}
