"""What a feature of the default search can be, and the bits that it takes to describe it.

A condition is a `Literal`, a `Lookup` table, or a `Gate` or `IfThenElse` over other conditions. A
gate holds when the number of its true parts is in a set, which makes its shape "and", "or",
"parity" or another "count".

Regular shapes are cheap and arbitrary ones expensive. So a regular shape wins whenever it fits, and
it also generalises to cells that have no training row.

For example, among 12 two-valued attributes, `odd(x1, x4)` costs 7.5 bits: 1.5 for its shape, and 6
to name one of the 66 pairs. As a table it would cost 3 more, for all its cells but one.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from math import comb, factorial, log2
from operator import and_, or_, xor

from cifeatures.bitsets import RowInt
from cifeatures.caching import cached
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.cells import Cell, Cells, rows_in
from cifeatures.methods.constructor.sample import StratifiedSample


class Condition(ABC):
    """A formula, with the rows on which it `holds` and its description length, `cost_bits`."""

    sample: StratifiedSample
    holds: RowInt
    cost_bits: float
    attributes: frozenset[int]
    n_tests: int  # roughly how many its formula will have

    @abstractmethod
    def negated(self) -> "Condition": ...

    def flattened(self) -> "Condition":
        """The same condition, with needless nesting removed."""
        return self

    @cached
    def key(self) -> tuple[int, float]:
        """Equal for conditions that split the rows alike at the same cost."""
        one_side = min(self.holds, self.sample.all_rows ^ self.holds)
        # Through bytes, since an integer's own hash gives rows that lie 61 apart the same weight.
        return hash(one_side.to_bytes(8 * self.sample.n_words)), round(self.cost_bits, 6)

    @cached
    def holds_imputed(self) -> RowInt:
        """`holds` as the tree sees it: rows with a missing attribute get the commoner answer."""
        known = self.sample.known(self.attributes)
        holds = self.holds & known
        if 2 * holds.bit_count() > known.bit_count():
            return holds | self.sample.all_rows ^ known
        return holds


class Literal(Condition):
    """One of the sample's questions, or its opposite."""

    def __init__(self, sample: StratifiedSample, index: int, positive: bool = True) -> None:
        self.sample, self.index, self.positive = sample, index, positive
        self.question = sample.questions[index]
        self.attributes = frozenset(self.question.attributes)
        self.holds = sample.answers[index] if positive else sample.all_rows ^ sample.answers[index]
        self.cost_bits = sample.naming_bits(len(self.attributes)) + self.question.detail_bits
        self.n_tests = 1

    def negated(self) -> "Literal":
        return Literal(self.sample, self.index, not self.positive)


class Lookup(Condition):
    """Any table over some attributes, at a bit for each cell that has training rows."""

    def __init__(
        self, sample: StratifiedSample, subset: Cell, cells: Cells, true_cells: frozenset[Cell]
    ) -> None:
        self.sample, self.subset, self.cells, self.true_cells = sample, subset, cells, true_cells
        self.attributes = frozenset(subset)
        self.holds = rows_in(cells, true_cells)
        naming = sample.naming_bits(len(subset)) + size_bits(len(subset))
        self.cost_bits = tuning.SHAPE_BITS + naming + len(cells) - 1
        self.n_tests = len(cells)

    def negated(self) -> "Lookup":
        false_cells = frozenset(self.cells) - self.true_cells
        return Lookup(self.sample, self.subset, self.cells, false_cells)


class Composite(Condition):
    """A condition over other conditions."""

    def __init__(self, parts: tuple[Condition, ...]) -> None:
        self.sample, self.parts = parts[0].sample, parts
        self.attributes = frozenset().union(*[part.attributes for part in parts])
        self.holds = self.combine([part.holds for part in parts])
        self.cost_bits = self._cost_bits()
        self.n_tests = sum([part.n_tests for part in parts])

    @abstractmethod
    def combine(self, holding: list[RowInt]) -> RowInt:
        """The rows where the whole would hold if its parts held on these."""

    @abstractmethod
    def with_parts(self, parts: tuple[Condition, ...]) -> "Composite": ...

    @abstractmethod
    def _cost_bits(self) -> float: ...

    def with_part(self, position: int, part: Condition) -> "Composite":
        return self.with_parts((*self.parts[:position], part, *self.parts[position + 1 :]))


class IfThenElse(Composite):
    """If the first part holds then the second, else the third. Annealing proposes these."""

    def combine(self, holding: list[RowInt]) -> RowInt:
        selector, first, second = holding
        return selector & first | ~selector & second

    def with_parts(self, parts: tuple[Condition, ...]) -> "IfThenElse":
        return IfThenElse(parts)

    def negated(self) -> "IfThenElse":
        selector, first, second = self.parts
        return IfThenElse((selector, first.negated(), second.negated()))

    def _cost_bits(self) -> float:
        return (
            tuning.SHAPE_BITS
            + tuning.IF_THEN_ELSE_BITS
            + sum([part.cost_bits for part in self.parts])
        )


class Gate(Composite):
    """The number of parts that hold is one of `counts`."""

    def __init__(self, parts: tuple[Condition, ...], counts: frozenset[int]) -> None:
        self.counts, self.shape = counts, shape_of(len(parts), counts)
        super().__init__(parts)

    @classmethod
    def of(cls, shape: str, parts: tuple[Condition, ...]) -> "Gate":
        return cls(parts, counts_of(shape, len(parts)))

    def with_parts(self, parts: tuple[Condition, ...]) -> "Gate":
        return Gate(parts, self.counts)

    def flattened(self) -> Condition:
        nested = any(isinstance(part, Gate) and part.shape == self.shape for part in self.parts)
        return gate(self.parts, self.counts) if nested else self

    def combine(self, holding: list[RowInt]) -> RowInt:
        if self.shape == "and":
            return reduce(and_, holding)
        if self.shape == "or":
            return reduce(or_, holding)
        if self.shape == "parity":
            return reduce(xor, holding, self.sample.all_rows if 0 in self.counts else 0)
        exactly = rows_by_count(holding, self.sample.all_rows)
        return reduce(or_, [exactly[count] for count in self.counts], 0)

    def negated(self) -> Condition:
        return gate(self.parts, set(range(len(self.parts) + 1)) - self.counts)

    def _cost_bits(self) -> float:
        literals = [part for part in self.parts if isinstance(part, Literal)]
        others = [part for part in self.parts if not isinstance(part, Literal)]
        bits = (
            tuning.SHAPE_BITS
            + size_bits(len(self.parts))
            + counts_bits(len(self.parts), self.counts)
        )
        sign_bits = float(self.shape != "parity")  # for each part: as it is, or negated
        # Negating every part gives nothing new: "and" becomes "or", and counts are mirrored.
        bits += tuning.MIXING_BITS * bool(literals and others) - sign_bits
        return bits + _literals_bits(literals, sign_bits) + _parts_bits(others, sign_bits)


def gate(parts: Sequence[Condition], counts: Iterable[int]) -> Condition:
    """A gate in its plainest form: negations pushed inwards, and like gates merged."""
    n, counts = len(parts), frozenset(counts)
    if n == 1:
        return parts[0] if 1 in counts else parts[0].negated()
    if counts == {0} or counts == set(range(n)):
        parts, counts = [part.negated() for part in parts], frozenset(n - k for k in counts)
    shape = shape_of(n, counts)
    if shape == "count" or not any(isinstance(p, Gate) and p.shape == shape for p in parts):
        return Gate(tuple(parts), counts)
    flat: list[Condition] = []
    odd = 1 in counts
    for part in parts:
        if isinstance(part, Gate) and part.shape == shape:
            flat += part.parts
            odd ^= 0 in part.counts
        else:
            flat.append(part)
    return join(shape, flat, odd)


def join(shape: str, parts: Sequence[Condition], odd: bool = True) -> Condition:
    """The "and", the "or" or the "parity" of `parts`."""
    if shape != "parity":
        parts = list({part.holds: part for part in parts}.values())
    return gate(parts, counts_of(shape, len(parts), odd))


@cache
def counts_of(shape: str, n_parts: int, odd: bool = True) -> frozenset[int]:
    if shape == "parity":
        return frozenset(range(odd, n_parts + 1, 2))
    return frozenset([n_parts] if shape == "and" else range(1, n_parts + 1))


@cache
def shape_of(n_parts: int, counts: frozenset[int]) -> str:
    if counts == {n_parts}:
        return "and"
    if counts == set(range(1, n_parts + 1)):
        return "or"
    if counts in (set(range(0, n_parts + 1, 2)), set(range(1, n_parts + 1, 2))):
        return "parity"
    return "count"


@cache
def counts_bits(n_parts: int, counts: frozenset[int]) -> float:
    """The cost of a gate's counts: naming those where the output changes, or else every output."""
    if shape_of(n_parts, counts) != "count":
        return 0.0
    n_changes = sum((k in counts) != (k + 1 in counts) for k in range(n_parts))
    if len(counts) in (1, n_parts):  # exactly one count, or all but one
        return log2(n_parts) + 1
    return min(log2(comb(n_parts, n_changes)) + n_changes / 2, n_parts + 1)


def size_bits(n_parts: int) -> float:
    """The cost of saying how many parts there are."""
    return tuning.SIZE_BITS_PER_DOUBLING * log2(max(n_parts - 1, 1))


def rows_by_count(holding: Iterable[RowInt], all_rows: RowInt) -> list[RowInt]:
    """[k]: the rows on which exactly k of the conditions hold."""
    exactly = [all_rows]
    for holds in holding:
        exactly.append(0)
        for k in range(len(exactly) - 1, 0, -1):
            moving = exactly[k - 1] & holds
            exactly[k] |= moving
            exactly[k - 1] ^= moving
    return exactly


def _literals_bits(literals: list[Literal], sign_bits: float) -> float:
    """The cost of naming their attributes, in no particular order, and what each asks."""
    if not literals:
        return 0.0
    sample, n = literals[0].sample, len(literals)
    named = [attribute for literal in literals for attribute in literal.attributes]
    if len(named) == len(set(named)) == n:
        bits = sample.naming_bits(n)
    else:
        bits = sum([sample.naming_bits(len(literal.attributes)) for literal in literals])
        bits -= log2(factorial(n))
    details = [literal.question.detail_bits + sign_bits for literal in literals]
    if n < 3 or not any(details):
        return bits + sum(details)
    asked = {
        (literal.question.codes, literal.question.operator, literal.positive)
        for literal in literals
    }
    # The code gives a chance of 1/4 to all asking the same question, which is then said once.
    return bits + (2 + max(details) if len(asked) == 1 else log2(4 / 3) + sum(details))


def _parts_bits(parts: list[Condition], sign_bits: float) -> float:
    """Their own costs, in no particular order. Parts that share no attribute cost less."""
    bits = sum([part.cost_bits + sign_bits for part in parts]) - log2(factorial(len(parts)))
    sizes = [len(part.attributes) for part in parts]
    if len(parts) < 2 or sum(sizes) > len(frozenset().union(*[part.attributes for part in parts])):
        return bits
    n_left = len(parts[0].sample.attributes)
    for size in sizes:  # each chooses only among the attributes that are left
        bits += log2(comb(n_left, size)) - parts[0].sample.naming_bits(size)
        n_left -= size
    return bits
