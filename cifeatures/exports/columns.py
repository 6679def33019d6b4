"""A file's own rows and columns, with new columns after them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cifeatures.data.attributes import Nominal
from cifeatures.data.reading import RawTable
from cifeatures.data.reading.schema import Attribute
from cifeatures.data.reading.table import decimal_note
from cifeatures.errors import DataError
from cifeatures.exports.blocks import row_blocks
from cifeatures.exports.model import Model
from cifeatures.features.feature import Feature, unused_name
from cifeatures.features.representation import Representation
from cifeatures.wording import counted, quoted

CELLS_AT_ONCE = 5_000_000  # predicting makes a double of each


def with_features(table: RawTable, features: Sequence[Feature]) -> pd.DataFrame:
    """Every row and column of the file, then a column for each feature."""
    rows = table.rows_like([attribute for feature in features for attribute in feature.inputs])
    return _extended(table.to_frame(), [feature.evaluate(rows) for feature in features])


def with_predictions(
    table: RawTable, model: Model, probabilities: bool = False, *, for_csv: bool = False
) -> pd.DataFrame:
    """As `with_features`, then "prediction" and, if asked for, a "p(class)" for each class."""
    rows = table.rows_like(model.attributes)
    _require_known_values(table, rows, model)
    columns = [feature.evaluate(rows) for feature in model.features]
    # The features are now columns like any other, so predicting need not work them out again.
    model = replace(model, representation=Representation(model.representation.names, ()))
    rows = pd.concat([rows, *columns], axis="columns")
    blocks = list(row_blocks(rows, CELLS_AT_ONCE))
    columns.append(pd.Series(np.concatenate([*map(model.predict, blocks)]), name="prediction"))
    if probabilities:
        probable = np.concatenate([*map(model.predict_proba, blocks)])
        by_class = zip(model.classes, probable.T, strict=True)
        columns += [pd.Series(shares, name=f"p({label})") for label, shares in by_class]
    return _extended(table.to_csv_frame() if for_csv else table.to_frame(), columns)


def new_value_notes(table: RawTable, attributes: Sequence[Attribute]) -> list[str]:
    """A sentence for each of these columns that has cells which a model cannot use."""
    rows, notes = table.rows_like(attributes), []
    for attribute in attributes:
        column = rows[attribute.name]
        if isinstance(attribute, Nominal):
            new = column[column.cat.codes >= attribute.n_levels]
            if len(new):
                notes.append(
                    f"Training never saw {quoted(new.unique())} in {attribute.name!r}, so it "
                    f"counts as missing in {counted(len(new), 'row')}."
                )
            continue
        if note := decimal_note(table.cells[attribute.name]):
            notes.append(f"{note} in {attribute.name!r}.")
        _, marks, strays = table.cells[attribute.name].numbers
        if strays:
            notes.append(
                f"Text among the numbers of {attribute.name!r} ({quoted(strays)}) counts as "
                f"missing in {counted(sum(strays.values()), 'row')}."
            )
        if any(marks):
            notes.append(f"Read {quoted(filter(None, marks))} as missing in {attribute.name!r}.")
    return notes


def _require_known_values(table: RawTable, rows: pd.DataFrame, model: Model) -> None:
    """One row may have a gap or a new value anywhere, but a whole column of them is a mistake."""
    may_be_empty = model.reading.mostly_empty if model.reading else ()
    for attribute in model.attributes if len(rows) > 1 else ():
        filled = rows[attribute.name].dropna()
        if isinstance(attribute, Nominal) and len(filled):
            if filled.cat.codes.min() >= attribute.n_levels:  # new values follow training's
                raise DataError(
                    f"Column {attribute.name!r} of {table.name} has {quoted(filled.unique())}, and "
                    f"none of training's values: {quoted(attribute.values)}. Write them alike."
                )
        elif filled.empty and attribute.name not in may_be_empty:
            raise DataError(
                f"Column {attribute.name!r} of {table.name} has no value in any row, and the "
                "model needs it. Fill it in."
            )


def _extended(own: pd.DataFrame, columns: Iterable[pd.Series]) -> pd.DataFrame:
    """The file's columns keep their own spellings and names; a new one gives way with a `_`."""
    new: dict[str, Any] = {}
    taken = set(own.columns)
    for column in columns:
        name = unused_name(str(column.name), taken)
        taken.add(name)
        new[name] = column.array
    return pd.concat([own, pd.DataFrame(new, index=own.index)], axis="columns")
