"""A long formula as layers of named pieces, each small enough to take in at a glance."""

from collections.abc import Collection
from dataclasses import replace
from itertools import count, product
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from cifeatures.data.attributes import Nominal
from cifeatures.features.expressions import And, Compound, Count, Expression, Is, Not, Or
from cifeatures.features.notation import KEYWORDS, unused_name

MAX_TESTS = 8  # in a formula that is shown whole
PIECE_SIZE = 4  # the parts in each piece of a long "and", "or" or parity


class Layer(NamedTuple):
    """One gate of a long formula."""

    name: str
    formula: Expression  # with a name in place of each part that is more than a test
    parts: dict[str, Expression]  # each in full, by how the formula writes it
    by_count: np.ndarray  # its output for each number of parts that hold


def layers(name: str, expression: Expression, taken: Collection[str]) -> list[Layer]:
    """The whole first, then the pieces that it names, then those that they name, and so on.

    They are called A, B, ..., leaving out names that are `taken`. A single test has none.
    """
    if len(expression.tests) == 1:
        return []
    words = ("".join(word) for n in count(1) for word in product(ascii_uppercase, repeat=n))
    unusable = KEYWORDS | {used.lower() for used in (name, *taken)}
    free = (word for word in words if word.lower() not in unusable)
    pieces = [(name, expression)]
    names: dict[Expression, str] = {}

    def named(part: Expression) -> Expression:
        if len(part.tests) == 1:
            return part
        if part not in names:
            names[part] = next(free)
            pieces.append((names[part], part))
        return Is(Nominal(names[part], (0, 1)), frozenset({1}))

    def layer(own: str, whole: Any) -> Layer:
        is_denied = False
        while isinstance(whole, Not):
            whole, is_denied = whole.part, not is_denied
        gate = _grouped(whole)
        short = replace(gate, parts=tuple(map(named, gate.parts)))
        parts: dict[str, Expression] = {}
        for written, part in zip(short.parts, gate.parts, strict=True):
            parts[unused_name(str(written), parts)] = part
        by_count = gate.by_count(np.arange(len(parts) + 1)) ^ is_denied
        return Layer(own, Not(short) if is_denied else short, parts, by_count)

    return [layer(*piece) for piece in pieces]  # `pieces` grows meanwhile


def _grouped(gate: Compound) -> Compound:
    """An equal gate with few parts, if its kind can be taken a few parts at a time."""
    is_parity = isinstance(gate, Count) and gate.wording in ("odd", "even")
    if len(gate.parts) <= MAX_TESTS or not (is_parity or isinstance(gate, And | Or)):
        return gate

    def over(parts: tuple[Expression, ...], odd: bool = True) -> Compound:
        if is_parity:
            return Count(parts, frozenset(range(odd, len(parts) + 1, 2)))
        return replace(gate, parts=parts)

    groups = (gate.parts[i : i + PIECE_SIZE] for i in range(0, len(gate.parts), PIECE_SIZE))
    parts = tuple(over(group) if len(group) > 1 else group[0] for group in groups)
    return _grouped(over(parts, odd=isinstance(gate, Count) and gate.wording == "odd"))
