"""Expressions over attributes. Each can evaluate rows and print itself as a formula.

`evaluate` takes each attribute's codes by column name. It is never given a missing value:
`Feature` sets those rows aside. docs/formulas.md has the grammar.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import Binned, Codes, Discrete, Nominal, Value, plain_value
from cifeatures.features.cells import find_cells

Columns = Mapping[str, Codes]
Truths = NDArray[np.bool_]

KEYWORDS = frozenset(
    "and or not in odd even exactly at least most of count table over true false".split()  # noqa: SIM905
)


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
        if len(self.codes) in (0, self.attribute.n_levels):
            return "true" if self.codes else "false"
        if isinstance(self.attribute, Binned):
            return self._intervals(self.attribute)
        name, values = column_text(self.attribute.name), self.attribute.values
        inside = [value_text(value) for code, value in enumerate(values) if code in self.codes]
        outside = [value_text(value) for code, value in enumerate(values) if code not in self.codes]
        if is_bit(self.attribute):
            return name if values[min(self.codes)] else f"not {name}"
        if len(inside) == 1:
            return f"{name} = {inside[0]}"
        if len(outside) == 1:
            return f"{name} != {outside[0]}"
        if len(outside) < len(inside):
            return f"{name} not in {{{', '.join(outside)}}}"
        return f"{name} in {{{', '.join(inside)}}}"

    def _intervals(self, attribute: Binned) -> str:
        cuts = [value_text(plain_value(threshold)) for threshold in attribute.thresholds]
        name, texts = column_text(attribute.name), []
        firsts = sorted(code for code in self.codes if code - 1 not in self.codes)
        lasts = sorted(code for code in self.codes if code + 1 not in self.codes)
        for first, last in zip(firsts, lasts, strict=True):
            if first == 0:
                texts.append(f"{name} <= {cuts[last]}")
            elif last == len(cuts):
                texts.append(f"{name} > {cuts[first - 1]}")
            else:
                texts.append(f"{cuts[first - 1]} < {name} <= {cuts[last]}")
        return texts[0] if len(texts) == 1 else f"({' or '.join(texts)})"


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
        return np.sum([part.evaluate(columns) for part in self.parts], axis=0)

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
        rows = np.column_stack([columns[attribute.name] for attribute in self.attributes])
        outputs = np.append(self.outputs, self.default).astype(self.outputs.dtype)
        return outputs[find_cells(self.cells, rows)]

    def __str__(self) -> str:
        return f"table over {_listed(column_text(one.name) for one in self.attributes)}"


def is_bit(attribute: Discrete) -> bool:
    """Its values are 0 and 1, or false and true, so its bare name can stand for "is 1"."""
    return isinstance(attribute, Nominal) and set(attribute.values) == {0, 1}


def column_text(name: str) -> str:
    """A plain word stands bare; any other name goes in backticks, with its own doubled."""
    if re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in KEYWORDS:
        return name
    return "`" + name.replace("`", "``") + "`"


def value_text(value: Value) -> str:
    """Values are written as in JSON, so text is always quoted and never looks like a column."""
    if value in (inf, -inf):  # JSON has no word for these, but reads so large a number as one
        return "1e999" if value == inf else "-1e999"
    return json.dumps(value, ensure_ascii=False)


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
