"""Expressions over attributes. Each can evaluate rows and print itself as a formula.

`evaluate` takes each attribute's codes by column name. It is never given a missing value:
`Feature` sets those rows aside. docs/formulas.md has the grammar.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import Codes, Discrete, Nominal
from cifeatures.features.cells import find_cells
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


@dataclass(frozen=True)
class Is(Expression):
    """The attribute has one of these codes: `a3`, `colour = "red"`, `1.5 < dose <= 4`."""

    attribute: Discrete
    codes: frozenset[int]

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        return (self.attribute,)

    def evaluate(self, columns: Columns) -> Truths:
        holds = np.zeros(self.attribute.n_levels, dtype=bool)
        holds[list(self.codes)] = True
        return holds[columns[self.attribute.name]]

    def negated(self) -> "Is":
        return Is(self.attribute, frozenset(range(self.attribute.n_levels)) - self.codes)

    def __str__(self) -> str:
        return membership_text(self.attribute, self.codes)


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
        return tuple({one.name: one for part in self.parts for one in part.inputs}.values())

    def n_holding(self, columns: Columns) -> NDArray[np.intp]:
        total = self.parts[0].evaluate(columns).astype(np.intp)
        for part in self.parts[1:]:
            total += part.evaluate(columns)
        return total

    def _joined(self, word: str) -> str:
        return f" {word} ".join(self._texts(bracketed=(And, Or, Table)))

    def _texts(self, bracketed: tuple[type, ...]) -> list[str]:
        return [f"({part})" if isinstance(part, bracketed) else str(part) for part in self.parts]


class And(Compound):
    def evaluate(self, columns: Columns) -> Truths:
        return self.n_holding(columns) == len(self.parts)

    def negated(self) -> Expression:
        return Or(tuple(part.negated() for part in self.parts))

    def __str__(self) -> str:
        return self._joined("and")


class Or(Compound):
    def evaluate(self, columns: Columns) -> Truths:
        return self.n_holding(columns) > 0

    def negated(self) -> Expression:
        return And(tuple(part.negated() for part in self.parts))

    def __str__(self) -> str:
        return self._joined("or")


@dataclass(frozen=True)
class Count(Compound):
    """The number of parts that hold is one of `counts`: `odd(a, b)`, `exactly 2 of (a, b, c)`."""

    counts: frozenset[int]

    def evaluate(self, columns: Columns) -> Truths:
        return np.isin(self.n_holding(columns), list(self.counts))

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

    def evaluate(self, columns: Columns) -> NDArray[np.intp]:
        return self.n_holding(columns)

    def __str__(self) -> str:
        return f"count({_listed(self._texts(bracketed=(Table,)))})"


@dataclass(frozen=True)
class Not(Expression):
    part: Expression

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        return self.part.inputs

    def evaluate(self, columns: Columns) -> Truths:
        return ~self.part.evaluate(columns)

    def negated(self) -> Expression:
        return self.part

    def __str__(self) -> str:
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

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        return self.attributes

    def evaluate(self, columns: Columns) -> NDArray[Any]:
        rows = np.array([columns[attribute.name] for attribute in self.attributes]).T
        outputs = np.append(self.outputs, self.default).astype(self.outputs.dtype)
        return outputs[find_cells(self.cells, rows)]

    def __str__(self) -> str:
        return f"table over {_listed(column_text(one.name) for one in self.attributes)}"


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
