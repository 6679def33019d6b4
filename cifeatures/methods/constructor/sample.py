"""The rows that the default search reads, and the simplest questions about a row.

A long table is sampled class by class, so that rare classes keep all their rows. Each set of rows
is a `RowInt` in the sample's `ClassLayout`.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from math import comb, log2
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from cifeatures.bitsets import (
    ClassLayout,
    Integers,
    RowColumns,
    RowInt,
    from_ints,
    to_int,
    unpack,
)
from cifeatures.data.attributes import MISSING, Binned, Codes, Discrete, Nominal, pooled
from cifeatures.features.expressions import Compare, Is
from cifeatures.information import CellCode
from cifeatures.interactions.tables import PackedTable
from cifeatures.methods.constructor import tuning
from cifeatures.methods.problem import Problem
from cifeatures.parallel.stopping import stoppable


class Question(NamedTuple):
    """A yes/no question about one attribute's value, or about how two attributes compare."""

    attributes: tuple[int, ...]  # positions in `StratifiedSample.attributes`
    codes: frozenset[int]  # the values that say yes, for one attribute
    operator: str  # the comparison, for two
    detail_bits: float  # saying which question it is, once its attributes are named


class StratifiedSample:
    """The searchable attributes of a problem, packed for counting."""

    def __init__(self, problem: Problem, rng: Generator, max_rows: int | None = None) -> None:
        self.problem = problem
        self.columns = searchable_columns(problem)
        self.attributes = [problem.attributes[i] for i in self.columns]
        n_values = sum(attribute.n_levels for attribute in self.attributes)
        max_rows = min(
            max_rows or tuning.MAX_ROWS, max(tuning.MAX_BITS // (n_values or 1), tuning.MIN_ROWS)
        )

        y = pooled(problem.y, tuning.MAX_CLASSES)
        self.layout = ClassLayout.of(_rows_by_class(y, max_rows, rng))
        self.n_words = len(self.layout.all_rows)
        self.all_rows = to_int(self.layout.all_rows)
        self.n_rows = self.all_rows.bit_count()
        edges = (64 * self.layout.edges).tolist()
        self.classes = [self.all_rows & (1 << b) - (1 << a) for a, b in pairwise(edges)]
        self.class_of_word = np.repeat(np.arange(len(self.classes)), np.diff(self.layout.edges))
        self.has_pooled_classes = len(self.classes) < len(problem.classes)
        self.label_code = CellCode.adaptive(self.n_rows, len(self.classes))
        self.proposal_code = CellCode.entropy(self.n_rows, tuning.CELL_BITS)

        has_gaps = problem.codes.min(axis=1) == MISSING
        self.incomplete = frozenset(np.flatnonzero(has_gaps[self.columns]).tolist())
        self._values: dict[int, list[RowInt]] = {}
        self._known: dict[int, RowInt] = {}

    def pack(self) -> Iterator[None]:
        """Pack the attributes, pausing now and then so that a caller can stop."""
        self.table = PackedTable.of(
            (self.problem.codes[i] for i in stoppable(self.columns)), self.layout
        )
        yield
        self.questions: list[Question] = []
        self.first_questions: list[int] = []  # by attribute
        answers = []
        for attribute in range(len(self.attributes)):
            asked = self._questions_about(attribute)
            self.first_questions.append(len(self.questions))
            self.questions += asked
            values = self.values(attribute)
            answers += [sum(values[code] for code in question.codes) for question in asked]
            if attribute % 500 == 499:
                yield
        self.n_plain_questions = len(self.questions)
        for question, rows in self._comparisons():
            self.questions.append(question)
            answers.append(rows)
        self.answers = answers
        self.question_columns = self.as_columns(answers)
        yield

    def values(self, attribute: int) -> list[RowInt]:
        """The rows that have each value of an attribute."""
        if attribute not in self._values:
            levels = np.arange(self.attributes[attribute].n_levels, dtype=np.int32)
            words = self.layout.pack(self.codes(attribute) == levels[:, None])
            self._values[attribute] = [to_int(rows) for rows in words]
        return self._values[attribute]

    def known(self, attributes: frozenset[int]) -> RowInt:
        """The rows on which none of `attributes` is missing."""
        rows = self.all_rows
        for attribute in attributes & self.incomplete:
            if attribute not in self._known:
                self._known[attribute] = sum(self.values(attribute))
            rows &= self._known[attribute]
        return rows

    def naming_bits(self, n_named: int) -> float:
        """What it costs to say which of the attributes are meant."""
        return log2(comb(len(self.attributes), n_named))

    def places(self, rows: RowInt, max_rows: int) -> Integers:
        """The bit positions of `rows`, thinned evenly to at most `max_rows`."""
        places = unpack(from_ints([rows], self.n_words)).nonzero()[0]
        if len(places) <= max_rows:
            return places
        return places[np.arange(max_rows) * len(places) // max_rows]

    def as_columns(self, row_sets: Sequence[RowInt]) -> RowColumns:
        """Row sets side by side, as kernels read them: (n_words, n_row_sets)."""
        return from_ints(row_sets, self.n_words).T.copy()

    def label_bits(self, rows: RowInt) -> float:
        """What the labels of `rows` cost as one leaf."""
        return self.label_code.bits((rows & in_class).bit_count() for in_class in self.classes)

    def split_bits(self, rows: RowInt) -> float:
        return self.label_bits(rows) + self.label_bits(self.all_rows ^ rows)

    def expression(self, question: Question) -> Is | Compare:
        first, *second = (self.attributes[i] for i in question.attributes)
        if not second:
            return Is(first, question.codes)
        assert isinstance(first, Nominal) and isinstance(second[0], Nominal)
        return Compare(first, question.operator, second[0])

    def codes(self, attribute: int) -> Codes:
        return self.layout.arrange(self.problem.codes[self.columns[attribute]])

    def _questions_about(self, attribute: int) -> list[Question]:
        """Each single value, and for ordered values each threshold."""
        n_levels = self.attributes[attribute].n_levels
        sets = [frozenset([code]) for code in range(n_levels == 2, n_levels)]
        if _is_ordered(self.attributes[attribute]):
            sets += [frozenset(range(code, n_levels)) for code in range(2, n_levels - 1)]
        return [Question((attribute,), codes, "", log2(len(sets))) for codes in sets]

    def _comparisons(self) -> list[tuple[Question, RowInt]]:
        """The most informative comparisons between attributes that have the same values."""
        alike: dict[tuple[object, ...], list[int]] = {}
        for position, attribute in enumerate(self.attributes):
            if isinstance(attribute, Nominal) and attribute.n_levels > 2:
                alike.setdefault(attribute.values, []).append(position)
        found = []
        for group in alike.values():
            if len(group) ** 2 > 2 * tuning.MAX_COMPARED_PAIRS:
                continue
            ordered = _is_ordered(self.attributes[group[0]])
            for a, b in combinations(group, 2):
                equal = less = greater = a_smaller = b_smaller = 0
                for a_rows, b_rows in zip(self.values(a), self.values(b), strict=True):
                    equal |= a_rows & b_rows
                    less, greater = less | a_smaller & b_rows, greater | b_smaller & a_rows
                    a_smaller, b_smaller = a_smaller | a_rows, b_smaller | b_rows
                found.append((Question((a, b), frozenset(), "=", 1.0), equal))
                if ordered:
                    found.append((Question((a, b), frozenset(), "<", 2.0), less))
                    found.append((Question((b, a), frozenset(), "<", 2.0), greater))
        found.sort(key=lambda pair: self.split_bits(pair[1]))
        by_operator = ([pair for pair in found if pair[0].operator == sign] for sign in "=<")
        return [pair for best_first in by_operator for pair in best_first[: tuning.N_COMPARISONS]]


def searchable_columns(problem: Problem) -> list[int]:
    """Those with few values or, if that leaves no pair, the two with the fewest."""
    sizes = [attribute.n_levels for attribute in problem.attributes]
    limit = max([tuning.MAX_LEVELS, *sorted(size for size in sizes if 2 <= size <= 1000)[:2]])
    for name, size in zip(problem.names, sizes, strict=True):
        if size > limit:
            problem.left_out[name] = f"with {size:,} values, it was tried only in pairs"
    return [column for column, size in enumerate(sizes) if 2 <= size <= limit]


def _is_ordered(attribute: Discrete) -> bool:
    if isinstance(attribute, Binned):
        return True
    values = list(attribute.values)
    return not any(isinstance(value, str) for value in values) and values == sorted(values)


def _rows_by_class(y: Codes, max_rows: int, rng: Generator) -> list[Integers]:
    """Each class's rows, shuffled. Past `max_rows`, the largest classes give up rows first."""
    n_classes = int(y.max()) + 1
    groups = [rng.permutation(np.flatnonzero(y == c)) for c in range(n_classes)]
    room = max_rows
    for rank, c in enumerate(sorted(range(n_classes), key=lambda c: len(groups[c]))):
        groups[c] = groups[c][: max(1, room // (n_classes - rank))]
        room -= len(groups[c])
    return groups
