"""Expressions whose output is a number. docs/formulas.md has the grammar.

`evaluate` takes, by column name, each numeric attribute's numbers and each nominal one's codes.
NaN stands for a missing value in both.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import Nominal, Numeric, plain_value
from cifeatures.features.cells import MAX_FULL_TABLE, all_cells, count_cells
from cifeatures.features.expressions import Is
from cifeatures.features.notation import column_text, value_text

Numbers = NDArray[np.float64]
Columns = Mapping[str, NDArray[Any]]
Inputs = tuple[Nominal | Numeric, ...]

LARGEST = 1e38  # within single precision, which many learners work in

# Each passes NaN on, so a missing value stays missing, unless a 0 settles the result.
OPERATIONS: dict[str, Callable[[Numbers, Numbers], Numbers]] = {
    "+": np.add,
    "-": np.subtract,
    "*": lambda a, b: np.where((a == 0) | (b == 0), 0.0, a * b),
    "/": lambda a, b: np.where(b == 0, 1.0, a / b),
    "%": lambda a, b: np.where((a == 0) | (b == 0), 0.0, a % b),
    "<=": lambda a, b: np.heaviside(b - a, 1.0),
}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}
_TIGHTEST = 3


def held(numbers: Numbers) -> Numbers:
    """No further from 0 than LARGEST, so never infinite."""
    return np.minimum(np.maximum(numbers, -LARGEST), LARGEST)


def calculate(operator: str, left: Numbers, right: Numbers) -> Numbers:
    with np.errstate(all="ignore"):
        return held(OPERATIONS[operator](left, right))


class Arithmetic(ABC):
    @property
    @abstractmethod
    def inputs(self) -> Inputs:
        """The attributes that it reads, each once."""

    @abstractmethod
    def evaluate(self, columns: Columns) -> Numbers:
        """Its output on each row, or one number for them all."""

    @abstractmethod
    def __str__(self) -> str:
        """Its formula."""

    @property
    def n_tests(self) -> int:
        """How many times it reads a column."""
        return len(self.inputs)

    @property
    def binding(self) -> int:
        """How tightly its formula holds together beside an operator."""
        return _TIGHTEST


@dataclass(frozen=True)
class Number(Arithmetic):
    """A numeric column's own value: `dose`."""

    attribute: Numeric

    @property
    def inputs(self) -> Inputs:
        return (self.attribute,)

    def evaluate(self, columns: Columns) -> Numbers:
        return held(columns[self.attribute.name])

    def __str__(self) -> str:
        return column_text(self.attribute.name)


@dataclass(frozen=True)
class Constant(Arithmetic):
    value: float

    @property
    def inputs(self) -> Inputs:
        return ()

    def evaluate(self, columns: Columns) -> Numbers:
        return held(np.array(self.value, dtype=float))

    def __str__(self) -> str:
        text = value_text(plain_value(self.value))
        return f"({text})" if self.value < 0 else text


@dataclass(frozen=True)
class Indicator(Arithmetic):
    """1 where a nominal attribute has one of these codes, and otherwise 0: `[colour = "red"]`."""

    attribute: Nominal
    codes: frozenset[int]

    @property
    def test(self) -> Is:
        return Is(self.attribute, self.codes, as_list=True)  # [a <= 2] would compare numbers

    @property
    def inputs(self) -> Inputs:
        return (self.attribute,)

    def evaluate(self, columns: Columns) -> Numbers:
        codes = columns[self.attribute.name]
        return np.where(np.isnan(codes), np.nan, np.isin(codes, list(self.codes)))

    def __str__(self) -> str:
        return f"[{self.test}]"


@dataclass(frozen=True)
class Operation(Arithmetic):
    """`a + b`, `a / b` and the rest of OPERATIONS. A comparison gives 0 or 1: `[a <= b]`."""

    left: Arithmetic
    operator: str
    right: Arithmetic

    @property
    def inputs(self) -> Inputs:
        return tuple(dict.fromkeys(self.left.inputs + self.right.inputs))

    @property
    def n_tests(self) -> int:
        return self.left.n_tests + self.right.n_tests

    @property
    def binding(self) -> int:
        return _BINDING.get(self.operator, _TIGHTEST)

    def evaluate(self, columns: Columns) -> Numbers:
        return calculate(self.operator, self.left.evaluate(columns), self.right.evaluate(columns))

    def __str__(self) -> str:
        if self.operator == "<=":
            return f"[{self.left} <= {self.right}]"
        # Rounding makes a + (b + c) differ from a + b + c, so those brackets stay.
        left = f"({self.left})" if self.left.binding < self.binding else self.left
        right = f"({self.right})" if self.right.binding <= self.binding else self.right
        return f"{left} {self.operator} {right}"


def folded(
    left: Arithmetic, operator: str, right: Arithmetic, place: Callable[[str], Any] = str
) -> Arithmetic:
    """The operation, or something shorter with exactly the same outputs.

    Operands that may change sides are put in order of their columns' `place`.
    """
    zero, one = Constant(0), Constant(1)
    if (value := _only_output(Operation(left, operator, right))) is not None:
        return Constant(value)
    if left == right and operator in ("-", "%", "/", "<="):
        return zero if operator in "-%" else one
    if operator in "+*" and _order(right, place) < _order(left, place):
        left, right = right, left
    if right == (zero if operator in "+-" else one) and operator in "+-*/":
        return left
    if right == zero and operator in "*/%":
        return one if operator == "/" else zero
    if left == zero and operator == "%":
        return zero
    if left == right and operator == "+":
        return Operation(left, "*", Constant(2))
    if left == right and operator == "*" and isinstance(left, Indicator):
        return left
    is_exact = operator in "+-" and _is_tally(left) and _is_tally(right)
    if is_exact and isinstance(right, Operation):  # nothing is rounded, so the brackets can go
        sign = "+" if operator == right.operator else "-"
        return folded(folded(left, operator, right.left, place), sign, right.right, place)
    return Operation(left, operator, right)


def _only_output(operation: Operation) -> float | None:
    """The one number that it gives, if it reads no numbers and no cell makes it another."""
    nominals = [attribute for attribute in operation.inputs if isinstance(attribute, Nominal)]
    if len(nominals) < len(operation.inputs) or count_cells(nominals) > MAX_FULL_TABLE:
        return None
    columns = zip(nominals, all_cells(nominals).T, strict=True)
    outputs = np.unique(operation.evaluate({attribute.name: codes for attribute, codes in columns}))
    return float(outputs[0]) + 0.0 if len(outputs) == 1 else None


def _is_tally(expression: Arithmetic) -> bool:
    """Whether it only adds and subtracts indicators."""
    match expression:
        case Operation(left, "+" | "-", right):
            return _is_tally(left) and _is_tally(right)
    return isinstance(expression, Indicator)


def _order(operand: Arithmetic, place: Callable[[str], Any]) -> tuple[bool, bool, Any]:
    """Operations first, which saves brackets, and constants last."""
    first = place(operand.inputs[0].name) if operand.inputs else 0
    return not isinstance(operand, Operation), not operand.inputs, first
