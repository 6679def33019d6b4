"""What reading each part of a saved model has in common."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf
from typing import Any

from cifeatures.data.attributes import Binned, Nominal, Numeric, Value
from cifeatures.exports.saved import schema


class DamageError(Exception):
    pass


def read_attribute(saved: schema.Nominal | schema.Binned | schema.Numeric) -> Any:
    if isinstance(saved, schema.Nominal):
        return Nominal(saved.name, read_values(saved.values))
    if isinstance(saved, schema.Binned):
        cuts = tuple(map(read_value, saved.thresholds))
        require(all(low < high for low, high in pairwise(cuts)), "thresholds do not rise")
        return Binned(saved.name, cuts)
    return Numeric(saved.name)


def read_values(saved: Iterable[schema.Value]) -> tuple[Value, ...]:
    values = tuple(map(read_value, saved))
    require_distinct(values, "values in a list")
    return values


def read_value(saved: schema.Value | None) -> Any:
    return saved.infinity * inf if isinstance(saved, schema.Infinity) else saved


def require_distinct(items: Sequence[Value], what: str) -> None:
    require(len(set(items)) == len(items), f"two {what} are the same")


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise DamageError(otherwise)
