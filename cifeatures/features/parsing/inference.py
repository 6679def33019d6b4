"""The columns that a formula implies, when there is no table to say what they hold.

docs/teaching.md has the main rules. Beyond those, a test such as `k = -5` gets one more value above
the greatest, and two compared columns share every value that is named for either.
"""

from dataclasses import dataclass, field
from itertools import count
from typing import Any

from lark import Token

from cifeatures.data.attributes import MAX_CODES, Discrete, Nominal, Value
from cifeatures.features.parsing.bounds import Bound, cut_at
from cifeatures.features.parsing.syntax import (
    Syntax,
    column_name,
    error_at,
    literal_number,
    literal_value,
)

ORDERED_VALUES = (0, 1, 2, 3)  # of columns that are only compared by size
_OPPOSITES = {"yes": "no", "no": "yes"}


@dataclass
class _Uses:
    """What a formula says about a column, or about several that it compares with each other."""

    place: Token
    values: list[Value] = field(default_factory=list)
    bounds: list[Bound] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)  # of comparisons with other columns
    is_bare: bool = False


def infer_attributes(syntax: Syntax) -> list[Discrete]:
    """In order of first mention."""
    uses: dict[str, _Uses] = {}
    for token in syntax.scan_values(_is_column):
        uses.setdefault(column_name(token), _Uses(token))
    node: Any
    for node in syntax.find_data("comparison"):
        left, right = (uses[column_name(side)] for side in node.children[::2])
        uses = {name: left if own is right else own for name, own in uses.items()}
    for node in syntax.iter_subtrees_topdown():
        columns = list(filter(_is_column, node.children))
        if not columns:
            continue
        own, literals = uses[column_name(columns[0])], list(node.find_data("literal"))
        own.is_bare |= node.data == "bit"
        if node.data == "member":
            own.values += map(literal_value, literals)
        elif node.data == "comparison":
            own.signs.append(str(node.children[1]))
        elif node.data in ("threshold", "interval"):
            own.bounds.append((str(node.children[-2]), literal_number(node.children[-1])))
        if node.data == "interval":  # 1 < x is x > 1
            own.bounds.append(
                (node.children[1].replace("<", ">"), literal_number(node.children[0]))
            )
    return [_attribute(name, own) for name, own in uses.items()]


def _is_column(child: object) -> bool:
    return isinstance(child, Token) and child.type == "COLUMN"


def _attribute(name: str, uses: _Uses) -> Discrete:
    limits = [number for _, number in uses.bounds]
    numbers = [*limits, *(value for value in uses.values if not isinstance(value, str))]
    if not all(abs(number) < 1e15 for number in numbers):
        raise error_at(uses.place, f"the numbers for {name!r} must be between -1e15 and 1e15.")
    is_nominal = bool(uses.values or uses.signs or uses.is_bare)
    is_small = {*limits, *uses.values} <= set(range(MAX_CODES))
    has_least = any(sign == ">=" for sign, _ in uses.bounds)  # grade >= 3 speaks of whole numbers
    if limits and is_small and (is_nominal or has_least):
        attribute: Discrete = Nominal(name, tuple(range(min(int(max(numbers)) + 2, MAX_CODES))))
    elif not is_nominal:
        attribute = cut_at(name, uses.bounds)
    elif not limits:
        attribute = Nominal(name, _values(name, uses))
    else:
        raise error_at(
            uses.place,
            f"{name!r} is a measurement, so every test of it must be a threshold, as in x > 40. "
            f"Only whole numbers from 0 to {MAX_CODES - 1} may also use =.",
        )
    if attribute.n_levels > MAX_CODES:
        problem = f"{name!r} would have {attribute.n_levels} values or ranges"
        raise error_at(uses.place, f"{problem}, and the limit is {MAX_CODES}.")
    return attribute


def _values(name: str, uses: _Uses) -> tuple[Value, ...]:
    """Those that are named and at least one more, so that a test of them can fail."""
    named: list[Any] = list(dict.fromkeys(uses.values))
    is_text = [isinstance(value, str) for value in named]
    if any(is_text):
        if not all(is_text):
            raise error_at(uses.place, f"{name!r} is given both text and numbers. Keep to one.")
        spares = (f"other{number or ''}" for number in count())
        other = _OPPOSITES.get(named[0]) if len(named) == 1 else None
        return (*named, other or next(spare for spare in spares if spare not in named))
    if not named and not uses.is_bare and set(uses.signs) - {"=", "!="}:
        return ORDERED_VALUES
    if set(named) <= {0, 1}:
        return (0, 1)
    if set(named) <= set(range(MAX_CODES)):
        return tuple(range(max(max(named), len(named)) + 1))
    return (*sorted(value + 0 for value in named), int(max(named)) + 1)  # true + 0 is 1
