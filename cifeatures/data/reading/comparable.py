"""Refusing a new file whose numbers may not mean what training's did."""

from dataclasses import replace

import numpy as np

from cifeatures.data.attributes import Nominal
from cifeatures.data.reading.column import Column
from cifeatures.data.reading.new_rows import Training
from cifeatures.data.reading.numbers import SIGNS, decimals_of, guess_decimal, shared_unit
from cifeatures.data.reading.table import RawTable
from cifeatures.errors import DataError
from cifeatures.wording import quoted

_DECIMAL_BESIDE = {",": ".", ";": ","}  # the mark that usually goes with a separator


def with_comparable_numbers(table: RawTable, training: Training) -> RawTable:
    columns, reading = dict(table.cells), training.reading
    for attribute in training.attributes:
        if isinstance(attribute, Nominal) or attribute.name not in columns:
            continue
        column, unit = columns[attribute.name], reading.units.get(attribute.name, "")
        if unit and not column.unit and column.numbers.strays:  # only some cells have a unit
            column = Column(column.name, column.cells, column.declared, column.style)
            column.unit, columns[column.name] = unit, column
        _check_unit(column, unit)
        for text in _unsettled(column, table, reading.decimal):
            _check_decimal(text, column, reading.decimal, table.separator)
        if unit == "%" and not column.holds("%"):
            _check_percentages(column)
    return replace(table, cells=columns)


def _check_unit(column: Column, unit: str | None) -> None:
    """A number may carry training's unit or none, but not another."""
    found = {column.unit}
    if unit == "":  # a currency sign does not change a number's size, but 45% may be 0.45
        found.update({"%"}.intersection(column.signs))
    else:
        found.update(shared_unit([text]) for text in column.numbers.strays)
        allowed = unit or ""
        if allowed.strip(SIGNS) and column.holds(allowed):  # the unit of $1.5M is M
            allowed += SIGNS.replace("%", "")
        found.update(sign for sign in SIGNS if sign not in allowed and column.holds(sign))
    if not (others := sorted(found - {unit or "", ""})):
        return
    start = f"Column {column.name!r} is in {quoted(others)} here, but"
    if unit is None:
        raise DataError(
            f"{start} training's numbers were changed or added after its file was read, so their "
            "unit is unknown. Convert these in the same way and write them without a unit."
        )
    before = f"was in {unit!r}" if unit else "had no unit"
    raise DataError(f"{start} in training it {before}. Write its numbers as in training.")


def _unsettled(column: Column, table: RawTable, trained: str | None) -> list[str]:
    """Texts like 7.670, if neither an option nor the column's other numbers say what they are."""
    if column.style.decimal_is_given or guess_decimal(column.marked):
        return []
    if not (table.separator or trained):  # read as training's workbook was
        return []
    # Where a format stores numbers, the points are ours, but a comma was typed by someone.
    doubted = [text for text in column.marked if table.decimal_is_guessed or "," in text]
    return [text for text in doubted if len(decimals_of(text)) == 2]


def _check_decimal(text: str, column: Column, trained: str | None, separator: str | None) -> None:
    """The other columns, training and the separator each have a say in what 7.670 is."""
    shown = None if column.style.decimal_is_assumed else column.decimal
    usual = _DECIMAL_BESIDE.get(separator or "")
    # A separator alone never makes thousands: many files of semicolons have decimal points.
    by_separator = usual if usual and (usual in text or usual == shown) else None
    votes = [mark == column.decimal for mark in (shown, trained, by_separator) if mark]
    # Nor does anything against training's mark, since 1,2 in another column may be two answers.
    is_against_training = trained and trained in text and trained != column.decimal
    if is_against_training or 2 * sum(votes) <= len(votes):
        raise DataError(
            f"The {'comma' if ',' in text else 'point'} of {text!r} in column {column.name!r} "
            "may mark decimals or thousands, and this file and training's do not settle it. "
            "Set the decimal mark."
        )


def _check_percentages(column: Column) -> None:
    """A spreadsheet stores the 45% that it shows as 0.45."""
    sizes = np.abs(column.numbers.values)
    if 2 * ((sizes > 0) & (sizes <= 1)).sum() > (sizes > 0).sum():
        raise DataError(
            f"Column {column.name!r} was in '%' in training, and its numbers here may be "
            "fractions, such as 0.45 for 45%. Write them with a % sign. A spreadsheet does so "
            "when it saves percentages as CSV."
        )
