"""An expression's output on any rows, with or without gaps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cifeatures.data.attributes import MISSING, Binned, Codes, Nominal
from cifeatures.data.values import MISSING_AMONG_CODES
from cifeatures.features.cells import group_cells
from cifeatures.features.expressions import (
    And,
    Compare,
    Count,
    Expression,
    Is,
    IsMissing,
    Not,
    Or,
    Table,
    XOfN,
)
from cifeatures.features.three_valued import UNSEEN, Rule, settled_outputs

FEW_INPUTS = 12  # up to this, so many rows are alike that it pays to work each out once
_GATES: dict[type, str] = {And: "and", Or: "or", Not: "not", XOfN: "count"}


def output_codes(expression: Expression, rows: Codes) -> Codes:
    """Evaluate on `rows`, which has a column for each input. Any gap gives MISSING."""
    complete = (rows >= 0).all(axis=1)
    lines = rows.T if complete.all() else rows.T.compress(complete, axis=1)
    names = (attribute.name for attribute in expression.inputs)
    codes = np.full(len(rows), MISSING, dtype=np.int32)
    codes[complete] = expression.evaluate(dict(zip(names, lines, strict=True)))
    return codes


def settled_codes(expression: Expression, rows: Codes) -> Codes:
    """A feature's outputs: a gap gives MISSING only if what it hides could change the output.

    Parameters
    ----------
    expression : Expression
    rows : ndarray of shape (n_rows, n_inputs)
        Codes, with a column for each of `expression.inputs`.

    Returns
    -------
    ndarray of shape (n_rows,)
    """
    codes = output_codes(expression, rows)
    if len(gappy := np.flatnonzero(codes == MISSING)):
        inputs = expression.inputs
        cells, places = rows.T.take(gappy, axis=1).T, np.arange(len(gappy))
        if len(inputs) <= FEW_INPUTS:
            cells, places = group_cells(cells)
        columns = {
            attribute.name: column for attribute, column in zip(inputs, cells.T, strict=True)
        }
        levels = {attribute.name: attribute.labels for attribute in inputs}
        codes[gappy] = settled_outputs(as_rule(expression), columns, levels)[places]
    return codes


def tested_for_gaps(expression: Expression) -> set[str]:
    """The columns that it asks `is missing` of."""
    return {test.attribute.name for test in expression.tests if isinstance(test, IsMissing)}


def gap_flag(name: str) -> Is:
    """That a column is missing, as a test of a further attribute that no column is called."""
    return Is(Binned(f"\0{name}", (0.5,)), frozenset({1}))


def with_gap_flags(expression: Expression) -> Expression:
    """Whether a column is missing says nothing of its level, so the two can be held apart."""
    return expression.with_tests(
        lambda test: gap_flag(test.attribute.name) if isinstance(test, IsMissing) else test
    )


def encoded(expression: Expression, X: pd.DataFrame) -> Codes:
    """The codes of `X`, with a column for each input. A new value must not pass for missing."""
    columns, tested = [], tested_for_gaps(expression)
    for attribute in expression.inputs:
        column = X[attribute.name]
        codes = attribute.encode(column)
        if attribute.name in tested and isinstance(attribute, Nominal):
            is_filled = column.notna() & ~column.isin(MISSING_AMONG_CODES)
            codes = np.where((codes == MISSING) & is_filled, UNSEEN, codes)
        columns.append(codes)
    return np.array(columns).T


def as_rule(expression: Expression) -> Rule:
    """The expression as plain lists, which is how three_valued.py takes it."""
    parts: Sequence[Any] = [as_rule(part) for part in getattr(expression, "parts", ())]
    match expression:
        case Is(attribute, codes):
            labels = attribute.labels
            return ["in", attribute.name, [labels[code] for code in sorted(codes)]]
        case IsMissing(attribute):
            return ["missing", attribute.name]
        case Compare(left, operator, right):
            return ["compare", left.name, operator, right.name]
        case Table(attributes, cells, outputs, default):
            lines = np.column_stack([cells, outputs])[outputs != default]
            return ["table", [attribute.name for attribute in attributes], int(default), lines]
        case Count(_, counts):
            return ["count in", sorted(counts), *parts]
    return [_GATES[type(expression)], *parts]
