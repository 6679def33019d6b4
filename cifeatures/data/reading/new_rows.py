"""Recording how a training file was read, and holding a new file to that."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import pyarrow as pa

from cifeatures.data.attributes import Nominal
from cifeatures.data.dataset import Reading
from cifeatures.data.reading.cells import Cells
from cifeatures.data.reading.column import Column, ColumnType
from cifeatures.data.reading.numbers import shared_unit
from cifeatures.data.reading.table import Attribute, RawTable
from cifeatures.errors import DataError
from cifeatures.wording import counted, quoted


class Trained(Protocol):
    """What the reader needs of a fitted model."""

    @property
    def attributes(self) -> Sequence[Attribute]: ...
    @property
    def target(self) -> str: ...
    @property
    def reading(self) -> Reading | None: ...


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


def name_by_position(cells: Cells, trained: Sequence[str], target: str, file_name: str) -> None:
    """Give a file without a header the columns of training, or those less the target."""
    names, columns = list(trained), list(cells.columns)
    for position in cells.empty_columns:
        columns.insert(position, pa.chunked_array([pa.repeat("", len(columns[0]))]))
    spare = 0  # a separator that ends each line makes an empty column, in either file
    while names and not names[-1]:
        names.pop()
        spare += 1
    while len(columns) - 1 in cells.empty_columns and (spare > 0 or len(columns) > len(names)):
        columns.pop()
        spare -= 1
    if len(columns) == len(names) - 1 and target in names:
        names.remove(target)
    if len(columns) != len(names):
        raise DataError(
            f"{file_name} has no header and {counted(len(columns), 'column')}, so they cannot be "
            f"matched with training's {len(names)}. Give all of those in the same order, with or "
            f"without the target {target!r}."
        )
    cells.names = [name for name in names if name]
    cells.columns = [column for name, column in zip(names, columns, strict=True) if name]


def in_training_units(
    table: RawTable, like: Sequence[Attribute], units: Mapping[str, str]
) -> dict[str, Column]:
    """The table's columns. A number may carry training's unit or none, but not another."""
    columns = dict(table.cells)
    for attribute in like:
        if isinstance(attribute, Nominal) or attribute.name not in columns:
            continue
        column, unit = columns[attribute.name], units.get(attribute.name, "")
        if unit and not column.unit and column.numbers.strays:  # only some cells have a unit
            column = Column(column.name, column.cells, column.declared, column.style)
            column.unit, columns[column.name] = unit, column
        strays = column.numbers.strays if unit else ()
        found = {column.unit, *(shared_unit([text]) for text in strays)}
        if unit:
            found.update(sign for sign in column.signs if sign not in unit)
        if others := sorted(found - {unit, ""}):
            before = f"was in {unit!r}" if unit else "had no unit"
            raise DataError(
                f"Column {column.name!r} is in {quoted(others)} here, but in training it "
                f"{before}. Write its numbers as in training."
            )
    return columns
