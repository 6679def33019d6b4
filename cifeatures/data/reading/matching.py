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
    numbered = attribute.by_number
    has_numbers = any(not isinstance(value, str | bool) for value in attribute.values)
    spelled = spelling.matcher(known)
    # A code such as 1.000 is whichever of 1 and 1000 training had.
    decimals = [column.decimal]
    if not column.style.decimal_is_given:
        decimals.append("," if column.decimal == "." else ".")
    readings = [parse_numbers(pa.array(texts, pa.string()), decimal) for decimal in decimals]
    marks = column.missing
    if marks is None:
        marks = (
            spelling.MISSING_AMONG_CODES
            if has_numbers
            else spelling.missing_marks({*known, *texts}, column.name)
        )

    def match(text: str, number: float, *otherwise: float) -> Value | None:
        if (found := spelled(text)) is not None and (text in known or text not in marks):
            return known[found]
        if text in marks:
            return None
        for value in (plain_value(one) for one in (number, *otherwise) if not np.isnan(one)):
            code = known.get(str(value), numbered.get(value))
            if code is not None and _is_same_code(text, code, str(value)):
                return code
        return plain_value(number) if has_numbers and not np.isnan(number) else text

    labels = list(map(match, texts, *readings))
    order = dict.fromkeys([*attribute.values, *(label for label in labels if label is not None)])
    code_of: dict[Value | None, int] = {label: code for code, label in enumerate(order)}
    return categorical([code_of.get(label, -1) for label in labels], positions, tuple(order))


def _is_same_code(text: str, code: Value, plain: str) -> bool:
    """Both stand for the number `plain`. A spreadsheet turns 01 into 1, but 001 is another code."""
    if not isinstance(code, str):
        return True
    return not text.startswith("00") if code == plain else text == plain and text.isdigit()
