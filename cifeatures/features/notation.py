"""How names and values are written in a formula. docs/formulas.md has the grammar."""

import json
import re
from collections.abc import Collection
from math import inf

from cifeatures.data.attributes import Binned, Discrete, Nominal, Value, plain_value

KEYWORDS = frozenset(
    "and or not in odd even exactly at least most of count table over true false".split()  # noqa: SIM905
)


def membership_text(attribute: Discrete, codes: frozenset[int], as_list: bool = False) -> str:
    """That `attribute` has one of `codes`, in the shortest way or else `as_list`."""
    n_others = attribute.n_levels - len(codes)
    if not codes or not n_others:
        return "true" if codes else "false"
    if isinstance(attribute, Binned):
        return _intervals(attribute, codes)
    name, values = column_text(attribute.name), attribute.values
    if is_bit(attribute):
        return name if values[min(codes)] else f"not {name}"
    if not as_list and (ends := whole_range(attribute, codes)):
        low, high = ends
        if low == min(values):
            return f"{name} <= {high}"
        return f"{name} >= {low}" if high == max(values) else f"{low} <= {name} <= {high}"
    is_denial = n_others < len(codes)
    named = set(range(len(values))) - codes if is_denial else codes
    texts = ", ".join(value_text(values[code]) for code in sorted(named))
    if len(named) == 1:
        return f"{name} {'!=' if is_denial else '='} {texts}"
    return f"{name} {'not in' if is_denial else 'in'} {{{texts}}}"


def whole_range(attribute: Nominal, codes: frozenset[int]) -> tuple[int, int] | None:
    """The ends of a run of whole numbers, if `codes` are one and `=` or `!=` cannot say it."""
    numbers = [value for value in attribute.values if type(value) is int]
    if len(numbers) < attribute.n_levels or not 1 < len(codes) < len(numbers) - 1:
        return None
    low, high = min(numbers[code] for code in codes), max(numbers[code] for code in codes)
    return (low, high) if sum(low <= number <= high for number in numbers) == len(codes) else None


def is_bit(attribute: Discrete) -> bool:
    """Its values are 0 and 1, or false and true, so its bare name can stand for "is 1"."""
    return isinstance(attribute, Nominal) and attribute.values in ((0, 1), (1, 0))


def column_text(name: str) -> str:
    """A plain word stands bare; any other name goes in backticks, with its own doubled."""
    if re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in KEYWORDS:
        return name
    return "`" + name.replace("`", "``") + "`"


def unused_name(name: str, taken: Collection[Value]) -> str:
    """`name`, with underscores added until it is none of the user's own."""
    while name in taken:
        name += "_"
    return name


def value_text(value: Value) -> str:
    """Values are written as in JSON, so text is always quoted and never looks like a column."""
    if value in (inf, -inf):  # JSON has no word for these, but reads so large a number as one
        return "1e999" if value == inf else "-1e999"
    return json.dumps(value, ensure_ascii=False)


def _intervals(attribute: Binned, codes: frozenset[int]) -> str:
    cuts = [value_text(plain_value(threshold)) for threshold in attribute.thresholds]
    name, texts = column_text(attribute.name), []
    firsts = sorted(code for code in codes if code - 1 not in codes)
    lasts = sorted(code for code in codes if code + 1 not in codes)
    for first, last in zip(firsts, lasts, strict=True):
        if first == 0:
            texts.append(f"{name} <= {cuts[last]}")
        elif last == len(cuts):
            texts.append(f"{name} > {cuts[first - 1]}")
        else:
            texts.append(f"{cuts[first - 1]} < {name} <= {cuts[last]}")
    return texts[0] if len(texts) == 1 else f"({' or '.join(texts)})"
