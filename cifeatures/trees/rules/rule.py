"""Fitted rules as plain data that can be listed, printed and applied."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.bitsets import RowSet, pack, unpack
from cifeatures.data.attributes import Nominal, Numeric, Value, plain_value
from cifeatures.data.frames import to_pandas
from cifeatures.data.validation import require_columns
from cifeatures.features.notation import column_text, value_text
from cifeatures.trees.tree import Tree
from cifeatures.wording import printable


@dataclass(frozen=True)
class Test:
    """One condition of a rule. A missing value, or one that training never saw, fails it."""

    column: str
    operator: str  # "=", "<=" or ">"
    value: Value
    margin: float = field(default=0.0, repr=False)  # for rounding errors, as in the tree

    def __str__(self) -> str:
        return f"{column_text(self.column)} {self.operator} {value_text(self.value)}"


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Test, ...]
    label: Value
    covered: int  # training rows that meet every condition, whether or not an earlier rule fires
    errors: int  # those among them of another class
    estimated_error: float  # the pessimistic rate

    def __str__(self) -> str:
        return f"if {self.premise} then {self.label} ({self.covered}/{self.errors})"

    @property
    def premise(self) -> str:
        return " and ".join(map(str, self.conditions))


@dataclass(frozen=True)
class RuleList:
    """The first rule that a row meets gives its class; failing that, it gets the `default`."""

    attributes: tuple[Nominal | Numeric, ...]
    rules: tuple[Rule, ...]
    default: Value

    @property
    def n_conditions(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    def first_met(self, X: pd.DataFrame) -> NDArray[np.intp]:
        """Each row's rule, as a position in `rules`; `len(rules)` stands for the default."""
        X = to_pandas(X)
        tested = (test.column for rule in self.rules for test in rule.conditions)
        require_columns(X, list(dict.fromkeys(tested)))
        rows = RowMatcher(X, self.attributes)
        first = np.full(len(X), len(self.rules))
        for position, rule in reversed(list(enumerate(self.rules))):
            first[unpack(rows.meeting(rule.conditions), len(X))] = position
        return first

    def table(self) -> pd.DataFrame:
        """A row a rule, numbered from 1. The default is not among them."""
        return pd.DataFrame(
            [(r.premise, r.label, r.covered, r.errors, r.estimated_error) for r in self.rules],
            columns=["if", "then", "rows covered", "errors", "estimated error"],
            index=pd.RangeIndex(1, len(self.rules) + 1, name="rule"),
        )

    def __str__(self) -> str:
        return "\n".join(map(printable, [*map(str, self.rules), f"otherwise {self.default}"]))


class RowMatcher:
    """The rows of a table that pass each test, worked out once."""

    def __init__(self, X: pd.DataFrame, attributes: tuple[Nominal | Numeric, ...]) -> None:
        self.X, self.attributes = X, {attribute.name: attribute for attribute in attributes}
        self.all = pack(np.ones(len(X), dtype=bool))
        self._encoded: dict[str, NDArray[Any]] = {}
        self._passing: dict[Test, RowSet] = {}

    def encoded(self, column: str) -> NDArray[Any]:
        if column not in self._encoded:
            self._encoded[column] = self.attributes[column].encode(self.X[column])
        return self._encoded[column]

    def passing(self, test: Test) -> RowSet:
        if test not in self._passing:
            attribute, values = self.attributes[test.column], self.encoded(test.column)
            if isinstance(attribute, Nominal):
                passes = values == attribute.values.index(test.value)
            else:
                limit = float(test.value) + test.margin
                passes = values > limit if test.operator == ">" else values <= limit
            self._passing[test] = pack(passes)
        return self._passing[test]

    def meeting(self, conditions: tuple[Test, ...]) -> RowSet:
        return np.bitwise_and.reduce([self.all, *map(self.passing, conditions)])


def branch_test(tree: Tree, node: int) -> Test:
    """The test that leads to `node` from its parent."""
    parent, branch = tree.parents[node], tree.branches[node]
    attribute = tree.attributes[tree.tests[parent]]
    if isinstance(attribute, Nominal):
        return Test(attribute.name, "=", attribute.values[branch])
    threshold, margin = plain_value(tree.thresholds[parent]), float(tree.margins[parent])
    return Test(attribute.name, ">" if branch else "<=", threshold, margin)
