"""Expressions over attributes. Each can evaluate rows and print itself as a formula.

`evaluate` takes each attribute's codes by column name, on rows with no missing value. gaps.py
works out the other rows. docs/formulas.md has the grammar.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING, Binned, Codes, Discrete, Nominal, Numeric
from cifeatures.features.cells import all_cells, find_cells
from cifeatures.features.notation import column_text, membership_text

Columns = Mapping[str, Codes]
Truths = NDArray[np.bool_]


class Expression(ABC):
    @property
    @abstractmethod
    def inputs(self) -> tuple[Discrete, ...]:
        """The attributes that it reads, each once."""

    @abstractmethod
    def evaluate(self, columns: Columns) -> NDArray[Any]:
        """Its output on each row."""

    @abstractmethod
    def __str__(self) -> str:
        """Its formula."""

    def negated(self) -> "Expression":
        """Its opposite, written as simply as its kind allows."""
        return Not(self)

    @property
    def tests(self) -> list["Expression"]:
        """Its innermost parts, in the order in which they are written."""
        if isinstance(self, Compound | Not):
            return [test for part in self.parts for test in part.tests]
        return [self]

    @property
    def n_tests(self) -> int:
        """The number of tests in its formula. A table counts as one for each attribute."""
        return sum(test.n_tests for test in self.tests) if isinstance(self, Compound | Not) else 1

    @property
    def mentions(self) -> Counter[str]:
        """How many of its tests read each column."""
        return Counter(attribute.name for test in self.tests for attribute in test.inputs)

    def with_tests(self, new: Callable[[Any], "Expression"]) -> "Expression":
        """The same expression with `new(test)` in place of each test."""
        if isinstance(self, Compound):
            return replace(self, parts=tuple(part.with_tests(new) for part in self.parts))
        return Not(self.part.with_tests(new)) if isinstance(self, Not) else new(self)


@dataclass(frozen=True)
class Is(Expression):
    """The attribute has one of these codes: `a3`, `colour = "red"`, `1.5 < dose <= 4`."""

    attribute: Discrete
    codes: frozenset[int]
    as_list: bool = field(default=False, compare=False)  # written `in {2, 3}`, never as a range

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        return (self.attribute,)

    @property
    def n_tests(self) -> int:
        is_cut = isinstance(self.attribute, Binned)
        return sum(code - 1 not in self.codes for code in self.codes) if is_cut else 1

    def evaluate(self, columns: Columns) -> Truths:
        holds = np.zeros(self.attribute.n_levels, dtype=bool)
        holds[list(self.codes)] = True
        return holds[columns[self.attribute.name]]

    def negated(self) -> "Is":
        return replace(self, codes=frozenset(range(self.attribute.n_levels)) - self.codes)

    def __str__(self) -> str:
        return membership_text(self.attribute, self.codes, self.as_list)


@dataclass(frozen=True)
class IsMissing(Expression):
    """The column is empty on this row: `age is missing`. A numeric one needs no thresholds."""

    attribute: Discrete | Numeric

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        attribute = self.attribute
        return (Binned(attribute.name, ()) if isinstance(attribute, Numeric) else attribute,)

    def evaluate(self, columns: Columns) -> Truths:
        return columns[self.attribute.name] == MISSING

    def __str__(self) -> str:
        return f"{column_text(self.attribute.name)} is missing"


@dataclass(frozen=True)
class Compare(Expression):
    """Two columns' values compared: `head = body`. Only numbers may use `<` and `<=`."""

    left: Nominal
    operator: str  # "=", "!=", "<" or "<="
    right: Nominal

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        return (self.left, self.right)

    def evaluate(self, columns: Columns) -> Truths:
        compare = {"=": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal}
        left, right = (np.array(side.values, dtype=object) for side in (self.left, self.right))
        return compare[self.operator](
            left[columns[self.left.name]], right[columns[self.right.name]]
        )

    def negated(self) -> "Compare":
        opposite = {"=": "!=", "!=": "=", "<": "<=", "<=": "<"}[self.operator]
        if "<" in opposite:
            return Compare(self.right, opposite, self.left)
        return Compare(self.left, opposite, self.right)

    def __str__(self) -> str:
        return f"{column_text(self.left.name)} {self.operator} {column_text(self.right.name)}"


@dataclass(frozen=True)
class Compound(Expression):
    """An expression whose output depends on how many of its parts hold."""

    parts: tuple[Expression, ...]

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        found: dict[str, Discrete] = {}
        for attribute in (attribute for test in self.tests for attribute in test.inputs):
            if (
                attribute.name not in found or found[attribute.name].n_levels == 1
            ):  # as IsMissing may have
                found[attribute.name] = attribute
        return tuple(found.values())

    @abstractmethod
    def by_count(self, n_holding: Any) -> Any:
        """Its output when so many parts hold: one number, or an array of them."""

    def evaluate(self, columns: Columns) -> NDArray[Any]:
        total = self.parts[0].evaluate(columns).astype(np.intp)
        for part in self.parts[1:]:
            total += part.evaluate(columns)
        return self.by_count(total)

    def _joined(self, word: str) -> str:
        return f" {word} ".join(self._texts(bracketed=(And, Or, Table)))

    def _texts(self, bracketed: tuple[type, ...]) -> list[str]:
        return [f"({part})" if isinstance(part, bracketed) else str(part) for part in self.parts]


class And(Compound):
    def by_count(self, n_holding: Any) -> Any:
        return n_holding == len(self.parts)

    def negated(self) -> Expression:
        return Or(tuple(part.negated() for part in self.parts))

    def __str__(self) -> str:
        return self._joined("and")


class Or(Compound):
    def by_count(self, n_holding: Any) -> Any:
        return n_holding > 0

    def negated(self) -> Expression:
        return And(tuple(part.negated() for part in self.parts))

    def __str__(self) -> str:
        return self._joined("or")


@dataclass(frozen=True)
class Count(Compound):
    """The number of parts that hold is one of `counts`: `odd(a, b)`, `exactly 2 of (a, b, c)`."""

    counts: frozenset[int]

    def by_count(self, n_holding: Any) -> Any:
        return np.isin(n_holding, list(self.counts))

    @property
    def wording(self) -> str:
        """How its formula starts: "odd", "even", "at least", "at most" or "exactly"."""
        counts, n = sorted(self.counts), len(self.parts)
        if counts == list(range(1, n + 1, 2)):
            return "odd"
        if counts == list(range(0, n + 1, 2)):
            return "even"
        if len(counts) > 1 and counts == list(range(counts[0], n + 1)):
            return "at least"
        if len(counts) > 1 and counts == list(range(counts[-1] + 1)):
            return "at most"
        return "exactly"

    def negated(self) -> Expression:
        opposite = Count(self.parts, frozenset(range(len(self.parts) + 1)) - self.counts)
        is_longer = opposite.wording == "exactly" and len(opposite.counts) > len(self.counts)
        return Not(self) if is_longer else opposite

    def __str__(self) -> str:
        parts, counts = _listed(self._texts(bracketed=(Table,))), sorted(self.counts)
        if not counts:
            return "false"
        if self.wording in ("odd", "even"):
            return f"{self.wording}({parts})"
        named = {"at least": counts[:1], "at most": counts[-1:], "exactly": counts}[self.wording]
        return f"{self.wording} {' or '.join(map(str, named))} of ({parts})"


class XOfN(Compound):
    """How many of its parts hold: `count(a, b, c)`. It is a whole feature, never a part."""

    @property
    def outputs(self) -> tuple[int, ...]:
        return tuple(range(len(self.parts) + 1))

    def by_count(self, n_holding: Any) -> Any:
        return n_holding

    def __str__(self) -> str:
        return f"count({_listed(self._texts(bracketed=(Table,)))})"


@dataclass(frozen=True)
class Not(Expression):
    part: Expression

    @property
    def parts(self) -> tuple[Expression, ...]:
        return (self.part,)

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        return self.part.inputs

    def evaluate(self, columns: Columns) -> Truths:
        return ~self.part.evaluate(columns)

    def negated(self) -> Expression:
        return self.part

    def __str__(self) -> str:
        if isinstance(self.part, IsMissing):
            return f"{column_text(self.part.attribute.name)} is not missing"
        return f"not ({self.part})"


@dataclass(frozen=True, eq=False)
class Table(Expression):
    """An output for each listed combination of codes, and `default` for all the others.

    Outputs are Boolean, or positions in the `outputs` of the feature that holds the table.
    """

    attributes: tuple[Discrete, ...]
    cells: Codes  # (n_cells, n_attributes), all different
    outputs: NDArray[Any]  # (n_cells,)
    default: int = 0

    @classmethod
    def of(cls, expression: Expression, order: Iterable[Discrete] = ()) -> "Table":
        """The expression's output on every cell. `order` rearranges its attributes."""
        attributes = tuple(order) or expression.inputs
        cells = all_cells(attributes)
        columns = {
            attribute.name: codes for attribute, codes in zip(attributes, cells.T, strict=True)
        }
        return cls(attributes, cells, expression.evaluate(columns))

    @property
    def n_tests(self) -> int:
        return len(self.attributes)

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        return self.attributes

    def evaluate(self, columns: Columns) -> NDArray[Any]:
        rows = np.array([columns[attribute.name] for attribute in self.attributes]).T
        outputs = np.append(self.outputs, self.default).astype(self.outputs.dtype)
        return outputs[find_cells(self.cells, rows)]

    def __str__(self) -> str:
        return f"table over {_listed(column_text(attribute.name) for attribute in self.attributes)}"


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
