"""The three ways to see a column: as named values, as numbers, or as intervals of numbers.

Algorithms work on what `encode` returns; the user's names and values come back for display.
"""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.data.times import TIME_TYPES, times_as_numbers
from cifeatures.data.values import match_values
from cifeatures.errors import DataError

Value = str | int | float | bool
Codes = NDArray[np.int32]
MISSING = -1  # the code of an empty cell, and of a value that training never saw
MAX_CODES = 10  # a column of this many whole numbers, or fewer, holds codes and not measurements
_NUMBER_TYPES = ("integer", "floating", "mixed-integer-float", "decimal", *TIME_TYPES)
_DIGITS = re.compile(r"[-+]?[0-9]{1,30}(\.[0-9]*)?")


@dataclass(frozen=True)
class Nominal:
    """A column of named values. A value's code is its position in `values`."""

    name: str
    values: tuple[Value, ...]

    @classmethod
    def of(cls, column: pd.Series) -> "Nominal":
        """A category column's declared values; otherwise those that occur, sorted."""
        return cls.with_codes(column)[0]

    @classmethod
    def with_codes(cls, column: pd.Series) -> tuple["Nominal", Codes]:
        """`of` and `encode` together, in one pass over the column."""
        positions, found = _factorize(column)
        plain = [plain_value(value) for value in found]
        values = list(dict.fromkeys(plain))
        if not isinstance(column.dtype, pd.CategoricalDtype):
            values.sort(key=lambda value: (isinstance(value, str), value))
            _warn_of_numbers_as_text(str(column.name), values)
        code_of = {value: code for code, value in enumerate(values)}
        codes = np.array([*map(code_of.get, plain), MISSING], dtype=np.int32)
        return cls(str(column.name), tuple(values)), codes.take(positions)

    @property
    def n_levels(self) -> int:
        return len(self.values)

    @property
    def labels(self) -> tuple[Value, ...]:
        return self.values

    def encode(self, column: pd.Series) -> Codes:
        positions, found = _factorize(column)
        if tuple(found) == self.values:
            return positions.astype(np.int32)
        if pd.api.types.infer_dtype(found) in TIME_TYPES and str not in map(type, self.values):
            found = times_as_numbers(pd.Series(found)).tolist()  # whole days can be codes
        code_of = dict(zip(self.values, range(self.n_levels), strict=True))
        known = np.array([*(code_of.get(value, MISSING) for value in found), MISSING], np.int32)
        codes = known.take(positions)
        # Matching other spellings is slow, and a category that no row has can do without.
        if len(unmatched := np.unique(positions[(codes == MISSING) & (positions >= 0)])):
            known[unmatched] = self.codes_of(found[position] for position in unmatched)
            codes = known.take(positions)
        if len(unmatched) and (codes == MISSING).all():
            warnings.warn(
                f"Column {self.name!r} has none of its values in training, such as "
                f"{list(self.values[:3])}, so it counts as missing in every row. "
                f"Here it has {found[positions.max()]!r}.",
                stacklevel=2,
            )
        return codes

    def codes_of(self, cells: Iterable[Any]) -> list[int]:
        """Another file, or another reader, may write yes as True and 01 as 1."""
        return match_values(self.name, [plain_value(cell) for cell in cells], self.values)


@dataclass(frozen=True)
class Numeric:
    """A column of numbers, used as they are, or of dates or durations. Missing is NaN."""

    name: str

    def encode(self, column: pd.Series) -> NDArray[np.float64]:
        try:
            if isinstance(column.dtype, pd.CategoricalDtype):
                column = pd.Series(column.to_numpy())
            if is_time(column):
                return times_as_numbers(column)
            return column.to_numpy(dtype=np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise DataError(
                f"Column {self.name!r} held numbers in training, but not here ({error}). "
                "If it holds dates as text, convert them first."
            ) from error


@dataclass(frozen=True)
class Binned:
    """A column of numbers cut at rising `thresholds`. Code i is (threshold i-1, threshold i]."""

    name: str
    thresholds: tuple[float, ...]

    @property
    def n_levels(self) -> int:
        return len(self.thresholds) + 1

    @property
    def labels(self) -> tuple[Value, ...]:
        cuts = [plain_value(threshold) for threshold in self.thresholds]
        if not cuts:
            return ("any",)
        between = (f"({low}, {high}]" for low, high in pairwise(cuts))
        return (f"<= {cuts[0]}", *between, f"> {cuts[-1]}")

    def encode(self, column: pd.Series) -> Codes:
        return self.codes_of(Numeric(self.name).encode(column))

    def codes_of(self, numbers: NDArray[np.float64]) -> Codes:
        if len(self.thresholds) < MAX_CODES:  # then comparing with each is the quicker
            codes = np.zeros(len(numbers), np.int32)
            for threshold in self.thresholds:
                codes += numbers > threshold
        else:
            codes = np.searchsorted(self.thresholds, numbers).astype(np.int32)
        codes[np.isnan(numbers)] = MISSING
        return codes


Discrete = Nominal | Binned


def is_numeric(column: pd.Series) -> bool:
    """Numbers, dates and durations are numeric; text, Boolean and category columns are nominal."""
    return column.dtype.kind in "iuf" or _content(column) in _NUMBER_TYPES


def is_time(column: pd.Series) -> bool:
    return _content(column) in TIME_TYPES


def by_frequency(codes: Codes, limit: int) -> Codes:
    """`codes` renumbered from the commonest down, with the rarest pooled to leave `limit`."""
    ranks = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.minimum(ranks, limit - 1).astype(np.int32)[codes]


def pooled(codes: Codes, limit: int) -> Codes:
    """`codes` as they are if they have at most `limit` values, or else `by_frequency`."""
    return codes if codes.max() < limit else by_frequency(codes, limit)


def plain_value(value: Any) -> Value:
    """A cell as a built-in scalar, with 2.0 as 2 and anything exotic as its text."""
    if type(value) in (str, int, bool):
        return value
    if isinstance(value, np.bool_ | np.number):
        value = value.item()
    if isinstance(value, bool | int):
        return value
    if isinstance(value, Real | Decimal):
        number = float(value)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return str(value)


def _content(column: pd.Series) -> str:
    """What the cells hold, in pandas' words, whether its dtype is numpy's, Arrow's or object."""
    content = pd.api.types.infer_dtype(column)
    if content not in ("mixed", "mixed-integer"):
        return content
    cells = column.dropna()  # it may be mixed only with NaT, or be decimals with 0 in their gaps
    if all(isinstance(cell, Real | Decimal) and not isinstance(cell, bool) for cell in cells):
        return "decimal"
    return pd.api.types.infer_dtype(cells)


def _warn_of_numbers_as_text(name: str, values: list[Value]) -> None:
    texts = [value for value in values[:100] if isinstance(value, str) and value != "nan"]
    if len(texts) > MAX_CODES and all(map(_DIGITS.fullmatch, texts)) and "." in "".join(texts):
        warnings.warn(
            f"Column {name!r} holds numbers as text, such as {texts[0]!r}, so they count as "
            "names without an order. Convert it to float or, if they are names, to category.",
            stacklevel=2,
        )


def _factorize(column: pd.Series) -> tuple[NDArray[np.integer], list[Any]]:
    """Each row's position among the column's distinct values (-1 if missing), and those values."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        categorical = cast(pd.Categorical, column.array)
        return categorical.codes, categorical.categories.tolist()
    try:
        positions, found = column.factorize()
    except TypeError:  # lists and dicts cannot be hashed
        positions, found = column.map(plain_value, na_action="ignore").factorize()
    return positions, found.tolist()
