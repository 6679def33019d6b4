"""The yes/no conditions that FLIP and the greedy methods split rows by.

A literal tests one attribute, and `&`, `|` and `~` build larger conditions. Each carries its
formula and the training rows on which it holds, so that scoring it is only counting bits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cifeatures.bitsets import RowSet, count, count_pairs, pack
from cifeatures.caching import cached
from cifeatures.data.attributes import MISSING, Binned, Codes, Discrete, Value, pooled
from cifeatures.features.expressions import And, Compound, Expression, Is, Not
from cifeatures.information import Splits
from cifeatures.methods.problem import Problem
from cifeatures.parallel.stopping import checkpoint, stoppable

MAX_VALUES = 32  # of a nominal attribute: rarer ones get no literal of their own
MAX_LISTED_VALUES = 1000  # past this, a negated literal does not list all the others
MAX_CLASSES = 32  # rarer ones are pooled during the search
MAX_LITERALS = 2000  # past this, those with least gain are left out


@dataclass(frozen=True, eq=False)
class SplitCondition:
    """It splits the rows into true, false, and unknown where one of its attributes is missing."""

    expression: Expression
    columns: dict[str, int]  # the position of each of its attributes
    holds: RowSet
    known: RowSet

    @cached
    def size(self) -> int:
        """The number of literals in its formula."""
        return n_literals(self.expression)

    @property
    def subset(self) -> tuple[int, ...]:
        return tuple(sorted(self.columns.values()))

    @property
    def branches(self) -> RowSet:
        return np.array([self.holds, self.known & ~self.holds])

    def __invert__(self) -> "SplitCondition":
        test = self.expression
        has_many_values = isinstance(test, Is) and test.attribute.n_levels > MAX_LISTED_VALUES
        opposite = Not(test) if has_many_values else test.negated()
        return SplitCondition(opposite, self.columns, self.known & ~self.holds, self.known)

    def __and__(self, other: "SplitCondition") -> "SplitCondition":
        columns = self.columns | other.columns
        return SplitCondition(
            _conjoin(self.expression, other.expression, columns),
            columns,
            self.holds & other.holds,
            self.known & other.known,
        )

    def __or__(self, other: "SplitCondition") -> "SplitCondition":
        return ~(~self & ~other)

    def answers(self, rows: RowSet) -> bytes:
        """The same for two conditions exactly when they agree on all of `rows`."""
        return (self.holds & rows).tobytes() + (self.known & rows).tobytes()


class SplitConditions(tuple[SplitCondition, ...]):
    """Conditions with their rows stacked, to be counted together."""

    @cached
    def holds(self) -> RowSet:
        """In Fortran order, which `count_pairs` reads without a copy."""
        return np.array([condition.holds for condition in self], order="F")

    @cached
    def known(self) -> RowSet:
        return np.array([condition.known for condition in self])

    @cached
    def sizes(self) -> np.ndarray:
        return np.array([condition.size for condition in self])

    @cached
    def distinct_known(self) -> tuple[RowSet, list[int]]:
        """Without missing values all are known on the same rows, which need counting only once."""
        position: dict[bytes, int] = {}
        which = [position.setdefault(known.tobytes(), len(position)) for known in self.known]
        return np.array([np.frombuffer(known, np.uint64) for known in position], order="F"), which


@dataclass(frozen=True, eq=False)
class PackedLabels:
    """The classes of some rows, against which conditions are scored."""

    by_class: RowSet  # (n_tasks, n_classes, n_words)

    @cached
    def rows(self) -> RowSet:
        return np.bitwise_or.reduce(self.by_class[0], axis=0)

    @cached
    def counts(self) -> np.ndarray:
        """The first task's rows by class."""
        return count(self.by_class[0])

    @cached
    def n_rows(self) -> int:
        return int(self.counts.sum())

    @property
    def majority(self) -> int:
        return int(self.counts.argmax())

    def errors(self, label: int) -> int:
        return self.n_rows - int(self.counts[label])

    def within(self, rows: RowSet) -> "PackedLabels":
        return PackedLabels(self.by_class & rows)

    def splits(self, conditions: SplitConditions) -> Splits:
        """How each condition divides the rows: first where it holds, then where it fails."""
        return self._splits(self.by_class, self.by_class, conditions)

    def joint_splits(self, firsts: SplitConditions, seconds: SplitConditions) -> Splits:
        """The same for every `first and second`, as (n_firsts, n_seconds) splits."""
        holds, known = firsts.holds[:, None, None], firsts.known[:, None, None]
        return self._splits(self.by_class & holds, self.by_class & known, seconds)

    def _splits(self, holds: RowSet, known: RowSet, conditions: SplitConditions) -> Splits:
        checkpoint()
        distinct, which = conditions.distinct_known
        n_holding = count_pairs(holds, conditions.holds)
        n_known = count_pairs(known, distinct)[..., which]
        return Splits(np.moveaxis(np.array([n_holding, n_known - n_holding]), -1, -3), self.n_rows)


@dataclass(frozen=True, eq=False)
class RandomSample:
    """The rows that a search looks at: all the training rows, or `max_rows` drawn at random."""

    problem: Problem
    codes: Codes  # (n_attributes, n_rows)
    y: Codes  # (n_tasks, n_rows)

    @classmethod
    def of(cls, problem: Problem, max_rows: int, rng: np.random.Generator) -> "RandomSample":
        y = np.array([pooled(task.y, MAX_CLASSES) for task in problem.tasks])
        if y.shape[1] <= max_rows:
            return cls(problem, problem.codes, y)
        rows = np.sort(rng.choice(y.shape[1], max_rows, replace=False))
        return cls(problem, problem.codes[:, rows], y[:, rows])

    @cached
    def labels(self) -> PackedLabels:
        n_classes = max(len(task.classes) for task in self.problem.tasks)
        classes = np.arange(min(n_classes, MAX_CLASSES))[:, None]
        return PackedLabels(np.array([pack(y == classes) for y in self.y]))

    @cached
    def literals(self) -> SplitConditions:
        """Each test of one attribute, followed by its negation. There may be none."""
        tests = SplitConditions(
            test for column in stoppable(range(len(self.codes))) for test in self._tests_of(column)
        )
        if 2 * len(tests) > MAX_LITERALS:
            ranked = np.argsort(-self.labels.splits(tests).gain(), kind="stable")
            tests = SplitConditions(tests[i] for i in np.sort(ranked[: MAX_LITERALS // 2]))
            tested = {name for test in tests for name in test.columns}
            reason = f"only the {len(tests):,} tests that tell most alone were tried"
            self.problem.left_out.update({n: reason for n in self.problem.names if n not in tested})
        return SplitConditions(literal for test in tests for literal in (test, ~test))

    def positive_classes(self, positive_class: Value | None) -> list[int]:
        """As codes in `y`. By default the later of two classes, or all but the commonest."""
        classes, y = self.problem.classes, self.problem.y
        if positive_class is None:
            negative = self.labels.majority if len(classes) > 2 else 0
            return [code for code in range(len(self.labels.counts)) if code != negative]
        return [int(pooled(y, MAX_CLASSES)[y == self.problem.positive_code(positive_class)][0])]

    def _tests_of(self, column: int) -> Iterator[SplitCondition]:
        attribute, codes = self.problem.attributes[column], self.codes[column]
        known = pack(codes != MISSING)
        for levels in _tested_levels(attribute, codes):
            holds = pack((codes >= levels.start) & (codes < levels.stop))
            yield SplitCondition(
                Is(attribute, frozenset(levels)), {attribute.name: column}, holds, known
            )


def n_literals(expression: Expression) -> int:
    if isinstance(expression, Compound):
        return sum(map(n_literals, expression.parts))
    return len(expression.inputs)


def attribute_shares(subsets: Sequence[tuple[int, ...]], n_attributes: int) -> np.ndarray:
    """For each attribute, the share of `subsets` that it is in."""
    members = np.array([column for subset in subsets for column in subset], dtype=np.intp)
    return np.bincount(members, minlength=n_attributes) / max(len(subsets), 1)


def _tested_levels(attribute: Discrete, codes: Codes) -> list[range]:
    """Numbers are tested against each threshold, and names against each value."""
    n = attribute.n_levels
    if n <= 2 or isinstance(attribute, Binned):
        return [range(first, n) for first in range(1, n)]
    n_rows = np.bincount(codes[codes != MISSING], minlength=n)
    commonest = np.sort(np.argsort(-n_rows, kind="stable")[:MAX_VALUES]).tolist()
    return [range(code, code + 1) for code in commonest if n <= MAX_VALUES or n_rows[code] > 1]


def _conjoin(first: Expression, second: Expression, columns: dict[str, int]) -> Expression:
    """One flat conjunction in column order, with literals on the same attribute merged."""
    parts: dict[object, Expression] = {}
    for side in (first, second):
        for part in side.parts if isinstance(side, And) else (side,):
            key = part.attribute.name if isinstance(part, Is) else part
            earlier = parts.get(key)
            if isinstance(part, Is) and isinstance(earlier, Is):
                part = Is(part.attribute, part.codes & earlier.codes)
            parts[key] = part
    ordered = sorted(parts.values(), key=lambda part: columns[part.inputs[0].name])
    return And(tuple(ordered)) if len(ordered) > 1 else ordered[0]
