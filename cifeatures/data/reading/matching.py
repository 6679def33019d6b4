"""Reading a column of a new file as a fitted model read it in training."""

import numpy as np
import pandas as pd
import pyarrow as pa

from cifeatures.data import spelling
from cifeatures.data.attributes import Nominal, Value, plain_value
from cifeatures.data.reading.column import Column
from cifeatures.data.reading.labels import categorical
from cifeatures.data.reading.numbers import parse_numbers
from cifeatures.errors import DataError
from cifeatures.wording import quoted


def match_numbers(column: Column) -> pd.Series:
    """The numbers. As in training, a little stray text is missing; more is the wrong column."""
    values, _, strays = column.numbers
    if 9 * sum(strays.values()) > np.isfinite(values).sum():
        raise DataError(
            f"Column {column.name!r} held numbers in training, but here it holds "
            f"{quoted(strays)}. Correct those cells, or leave them empty."
        )
    return column.number_series


def match_values(column: Column, attribute: Nominal) -> pd.Categorical:
    """Training's values, however they are spelled here. New values are kept, after those."""
    positions, texts = column.distinct
    known = {str(value): value for value in attribute.values}
    by_number: dict[Value, Value] = {
        value: value for value in attribute.values if not isinstance(value, str | bool)
    }
    spelled = spelling.matcher(known)
    numbers = parse_numbers(pa.array(texts, pa.string()), column.decimal)
    marks = column.missing
    if marks is None:
        marks = (
            spelling.MISSING_AMONG_CODES
            if by_number
            else spelling.missing_marks({*known, *texts}, column.name)
        )

    def match(text: str, number: float) -> Value | None:
        if (found := spelled(text)) is not None and (text in known or text not in marks):
            return known[found]
        if text in marks:
            return None
        if not np.isnan(number):
            value = plain_value(number)
            if by_number:
                return by_number.get(value, value)
            if str(value) in known and not text.startswith("00"):
                return known[str(value)]
        return text

    labels = [match(text, number) for text, number in zip(texts, numbers, strict=True)]
    order = dict.fromkeys([*attribute.values, *(label for label in labels if label is not None)])
    code_of: dict[Value | None, int] = {label: code for code, label in enumerate(order)}
    return categorical([code_of.get(label, -1) for label in labels], positions, tuple(order))
