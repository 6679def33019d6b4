"""The primitive sets of genetic programming: terminals, operators, and what a tree computes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING, Binned, Nominal, Numeric, is_numeric
from cifeatures.features.arithmetic import (
    Arithmetic,
    Constant,
    Indicator,
    Number,
    Numbers,
    calculate,
    folded,
    held,
)
from cifeatures.features.expressions import And, Count, Expression, Is, Not, Or, XOfN
from cifeatures.information import information_gain
from cifeatures.methods.evolutionary.parse_trees import ParseTree, attributes_of, is_leaf
from cifeatures.methods.problem import Candidate, Problem

MAX_VALUES = 16  # of a nominal attribute: rarer ones get no test of their own
REMEMBERED_NUMBERS = 4_000_000  # of subtrees' outputs
UNARY = ("not", "reciprocal")

# On 0, 1 and NaN, which stands for missing and is passed on.
_LOGIC: dict[str, Callable[..., Numbers]] = {
    "and": np.minimum,
    "or": np.maximum,
    "xor": lambda a, b: np.abs(a - b),
    "not": lambda a: 1 - a,
    "count": lambda *parts: np.add.reduce(parts),
}


class Language(ABC):
    """Some operators over a problem's attributes, and the training `rows` that trees are run on."""

    is_numeric: bool  # whether a tree gives any number, or one of a few values

    def __init__(self, problem: Problem, operators: Sequence[str], rows: NDArray[np.intp]) -> None:
        self.problem, self.operators, self.rows = problem, operators, rows
        self.y = problem.y[rows]
        self.terminals = [self._terminals(column) for column in range(len(problem.attributes))]
        self.usable = [column for column, terminals in enumerate(self.terminals) if terminals]
        self.output = lru_cache(REMEMBERED_NUMBERS // max(len(rows), 200))(self._output)

    def limit_attributes(self, limit: int) -> None:
        """If there are more, use only those that tell most about the class on their own."""
        if len(self.usable) > limit:
            codes, y = self.problem.codes, self.problem.y
            self.usable.sort(key=lambda column: -information_gain(codes[column] + 1, y))
            self.usable = sorted(self.usable[:limit])

    def random_leaf(self, random: Random, column: int | None = None) -> ParseTree:
        """Each attribute is as likely as any other, however many values it has."""
        column = random.choice(self.usable) if column is None else column
        return column, random.randrange(len(self.terminals[column]))

    def random_node(self, random: Random, operand: Callable[[], ParseTree]) -> ParseTree:
        operator = random.choice(self.operators)
        return (operator, operand()) if operator in UNARY else (operator, operand(), operand())

    def random_tree(self, random: Random, depth: int, full: bool = False) -> ParseTree:
        """Every leaf of a `full` tree is at `depth`; the branches of another may end sooner."""

        def operand() -> ParseTree:
            is_cut_short = not full and random.random() < 0.5
            return self.random_tree(random, 0 if is_cut_short else depth - 1, full)

        return self.random_node(random, operand) if depth else self.random_leaf(random)

    def candidate(self, tree: ParseTree) -> Candidate:
        return Candidate(self._expression(tree))

    @abstractmethod
    def _expression(self, tree: ParseTree) -> Expression | Arithmetic: ...

    @abstractmethod
    def _terminals(self, column: int) -> Sequence[Any]:
        """The expressions that a leaf for this attribute can stand for."""

    @abstractmethod
    def _apply(self, operator: str, operands: list[Numbers]) -> Numbers: ...

    def _output(self, tree: ParseTree) -> Numbers:
        if not is_leaf(tree):
            return self._apply(tree[0], [self.output(operand) for operand in tree[1:]])
        terminal = self.terminals[tree[0]][tree[1]]
        if isinstance(terminal, Number):
            return held(terminal.attribute.encode(self.problem.X.iloc[self.rows, tree[0]]))
        codes = self.problem.codes[tree[0], self.rows]
        return np.where(codes == MISSING, np.nan, np.isin(codes, list(terminal.codes)))

    def _common_codes(self, column: int) -> list[int]:
        counts = np.bincount(self.problem.codes[column, self.rows] + 1)[1:]
        commonest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MAX_VALUES)]
        return sorted(commonest.tolist()) if len(commonest) > 1 else []


class Logic(Language):
    """Leaves test a value, or a side of a threshold. Operators are those of `_LOGIC`."""

    is_numeric = False

    def _terminals(self, column: int) -> list[Is]:
        attribute = self.problem.attributes[column]
        if isinstance(attribute, Binned):
            below = [Is(attribute, frozenset(range(n))) for n in range(1, attribute.n_levels)]
            return below + [test.negated() for test in below]
        return [Is(attribute, frozenset({code})) for code in self._common_codes(column)]

    def _apply(self, operator: str, operands: list[Numbers]) -> Numbers:
        return _LOGIC[operator](*operands)

    def _expression(self, tree: ParseTree) -> Expression:
        if is_leaf(tree):
            return self.terminals[tree[0]][tree[1]]
        parts = tuple(map(self._expression, sorted(_operands(tree), key=_first_column)))
        if tree[0] == "xor":
            return Count(parts, frozenset(range(1, len(parts) + 1, 2)))
        if tree[0] == "not":
            return Not(*parts)
        return XOfN(parts) if tree[0] == "count" else (And if tree[0] == "and" else Or)(parts)


class Algebra(Language):
    """Leaves are numeric columns, and tests of nominal ones as 0 or 1."""

    is_numeric = True

    def _terminals(self, column: int) -> Sequence[Arithmetic]:
        attribute = self.problem.attributes[column]
        if isinstance(attribute, Nominal) and not is_numeric(self.problem.X.iloc[:, column]):
            codes = self._common_codes(column)
            return [Indicator(attribute, frozenset({code})) for code in codes[len(codes) == 2 :]]
        return [Number(Numeric(attribute.name))] if attribute.n_levels > 1 else []

    def _apply(self, operator: str, operands: list[Numbers]) -> Numbers:
        if operator == "reciprocal":
            return calculate("/", np.ones(1), *operands)
        return calculate(operator, *operands)

    def _expression(self, tree: ParseTree) -> Arithmetic:
        if is_leaf(tree):
            return self.terminals[tree[0]][tree[1]]
        if tree[0] == "reciprocal":
            return folded(Constant(1), "/", self._expression(tree[1]))
        left, right = map(self._expression, tree[1:])
        return folded(left, tree[0], right, self.problem.names.index)


def _operands(tree: ParseTree) -> Iterator[ParseTree]:
    """Of a whole chain, so that `a and (c and b)` can be put in the columns' order."""
    for operand in tree[1:]:
        is_chained = operand[0] == tree[0] and tree[0] in ("and", "or", "xor")
        yield from _operands(operand) if is_chained else [operand]


def _first_column(tree: ParseTree) -> int:
    return min(attributes_of(tree))
