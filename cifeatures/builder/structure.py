"""Between a concept's formula, its truth table and the groups of attributes that it combines."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from cifeatures.data.attributes import Discrete, Nominal
from cifeatures.data.concepts import Subset
from cifeatures.features.cells import MAX_FULL_TABLE, count_cells
from cifeatures.features.expressions import And, Expression, Is, Not, Or, Table
from cifeatures.features.feature import DiscreteFeature, tally_cells
from cifeatures.features.gaps import tested_for_gaps
from cifeatures.features.simplify import simplify


def true_subsets(expression: Expression) -> tuple[Subset, ...]:
    """The groups that the formula is written in, less columns that never change its answer."""
    needed = simplify(expression).mentions
    groups = (
        [attribute.name for attribute in group if attribute.name in needed]
        for group in _groups(expression)
    )
    return tuple({frozenset(names): tuple(names) for names in groups if names}.values())


def formula_of_cells(names: Sequence[str], true_cells: Sequence[Sequence[int]]) -> str:
    """A formula over 0/1 columns that holds on just these combinations, one or more."""
    bits = tuple(Nominal(name, (0, 1)) for name in names)
    cells = np.array(true_cells, dtype=np.int32)
    short = simplify(Table(bits, cells, np.ones(len(cells), dtype=bool)))
    if "table over" not in str(short):
        return str(short)
    terms = (zip(bits, cell, strict=True) for cell in cells.tolist())
    return str(Or(tuple(And(tuple(Is(a, frozenset({v})) for a, v in term)) for term in terms)))


def as_feature(expression: Expression, X: pd.DataFrame, y: pd.Series) -> DiscreteFeature:
    """The concept as a feature, with these rows counted into its cells."""
    if count_cells(expression.inputs) <= MAX_FULL_TABLE and not tested_for_gaps(expression):
        by_name = sorted(
            expression.inputs, key=lambda attribute: attribute.name
        )  # as its map is laid out
        expression = Table.of(expression, by_name)
    rows = np.column_stack([attribute.encode(X[attribute.name]) for attribute in expression.inputs])
    classes, codes = Nominal.with_codes(y)
    counted = tally_cells(rows, codes, classes.n_levels, gaps=True)
    return DiscreteFeature("concept", expression, classes.values, *counted)


def _groups(expression: Expression) -> Iterator[tuple[Discrete, ...]]:
    """A tally, a comparison, or an "and" or "or" of plain tests is one group."""
    if isinstance(expression, Not):
        yield from _groups(expression.part)
    elif isinstance(expression, And | Or):
        tests = tuple(part for part in expression.parts if len(part.inputs) == 1)
        for part in expression.parts:
            if len(part.inputs) > 1:
                yield from _groups(part)
        yield And(tests).inputs
    else:
        yield expression.inputs
