"""From the search's conditions to expressions, which print as formulas."""

import numpy as np

from cifeatures.features.expressions import And, Count, Expression, Or, Table
from cifeatures.features.simplify import simplify
from cifeatures.methods.constructor.conditions import Condition, Gate, IfThenElse, Literal, Lookup


def express(condition: Condition, is_part: bool = False) -> Expression:
    sample = condition.sample
    if isinstance(condition, Literal):
        expression = sample.expression(condition.question)
        return expression if condition.positive else expression.negated()
    if isinstance(condition, Lookup):
        outputs = np.array([cell in condition.true_cells for cell in condition.cells])
        table = Table(
            tuple(sample.attributes[attribute] for attribute in condition.subset),
            np.array(list(condition.cells), dtype=np.int32),
            outputs,
            default=int(outputs.mean() > 0.5),
        )
        return simplify(table) if is_part else table
    if isinstance(condition, IfThenElse):
        selector, first, second = (express(part, is_part=True) for part in condition.parts)
        return Or((And((selector, first)), And((selector.negated(), second))))

    assert isinstance(condition, Gate)
    parts, counts = sorted(condition.parts, key=_reading_order), condition.counts
    negative = [isinstance(part, Literal) and not part.positive for part in parts]
    if condition.shape == "parity":  # negating a part only swaps odd and even
        parts = [
            part.negated() if flip else part for part, flip in zip(parts, negative, strict=True)
        ]
        counts = frozenset(range((min(counts) + sum(negative)) % 2, len(parts) + 1, 2))
    elif condition.shape == "count" and 2 * sum(negative) > len(parts):
        parts = [part.negated() for part in parts]
        counts = frozenset(len(parts) - count for count in counts)
    expressions = tuple(express(part, is_part=True) for part in parts)
    if condition.shape in ("and", "or"):
        return (And if condition.shape == "and" else Or)(expressions)
    return Count(expressions, counts)


def _reading_order(condition: Condition) -> list[int]:
    return sorted(condition.attributes)
