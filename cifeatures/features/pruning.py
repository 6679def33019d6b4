"""Taking out of an expression every part and attribute that never changes its output.

A part matters only on the cells where the parts around it leave the answer open. If it is always
true on those cells, or always false, a constant can stand in for it. In `a or (a and b)`, the
second `a` matters only where the first is false, and there it is false too.
"""

from contextlib import suppress
from functools import partial
from itertools import accumulate
from operator import mul

import numpy as np

from cifeatures.features.cells import group_cells
from cifeatures.features.diagrams import Diagrams, Node, TooLargeError, gate_logic
from cifeatures.features.expressions import And, Compound, Expression, Not, Or, Table, XOfN
from cifeatures.features.gates import constant, one_of, rebuilt


def pruned(expression: Expression) -> Expression:
    """An equal expression, from which no part can be dropped.

    If its diagram is too large, each part is checked only against those over the same columns.
    """
    mentions = expression.mentions
    if max(mentions.values(), default=1) == 1:
        return expression
    # A diagram is usually smallest if it asks first about what is mentioned most.
    as_written = expression.inputs
    for order in sorted(as_written, key=lambda attribute: -mentions[attribute.name]), as_written:
        with suppress(TooLargeError):
            diagrams = Diagrams(order)
            needless = mentions.keys() - diagrams.asked(diagrams.of(expression))
            shorter = _pruned(expression, 1, diagrams)
            if shorter.mentions == mentions and needless:  # as b in odd(a and b, a and not b)
                shorter = _at_first_level(expression, needless)
            return expression if shorter.mentions == mentions else pruned(shorter)
    return (
        _pruned_part_by_part(expression) if isinstance(expression, Compound | Not) else expression
    )


def essential(table: Table) -> Table:
    """`table` without the attributes that never change its output, unless that is all of them."""
    differs = table.outputs != table.default
    cells = np.column_stack([table.cells[differs], table.outputs[differs]])
    needless = set()
    for place, attribute in enumerate(table.attributes):
        # It is needless if these cells come in full sets, alike but for its level.
        by_level = np.bincount(cells[:, place], minlength=attribute.n_levels)
        if len(set(by_level)) == 1:
            n_sets = len(group_cells(np.delete(cells, place, axis=1))[0])
            needless |= {attribute.name} if n_sets == by_level[0] else set()
    return _sliced(table, needless) if 0 < len(needless) < len(table.attributes) else table


def _pruned(expression: Expression, care: Node, diagrams: Diagrams) -> Expression:
    """An expression that is equal to this one on the cells where `care` is 1."""
    holds = diagrams.apply(mul, care, diagrams.of(expression))
    if holds in (0, care) and not isinstance(expression, XOfN):
        return constant(holds)
    if isinstance(expression, Not):
        return rebuilt(expression, [_pruned(expression.part, care, diagrams)])
    if not isinstance(expression, Compound):
        return expression

    join, start, finish = gate_logic(expression)
    combine = partial(diagrams.apply, join)

    def decides(others: int, _: int) -> int:
        return int(finish(others, 0) != finish(others, 1))

    nodes = map(diagrams.of, expression.parts[:0:-1])
    later = list(accumulate(nodes, combine, initial=start))[::-1]
    earlier, parts = start, []
    for part, rest in zip(expression.parts, later, strict=True):
        is_open = diagrams.apply(decides, combine(earlier, rest), 0)
        parts.append(_pruned(part, diagrams.apply(mul, care, is_open), diagrams))
        earlier = combine(earlier, diagrams.of(parts[-1]))
    return rebuilt(expression, parts)


def _pruned_part_by_part(gate: Compound | Not) -> Expression:
    parts = [pruned(part) for part in gate.parts]
    columns = [part.mentions.keys() for part in parts]
    for place, part in enumerate(parts if isinstance(gate, And | Or) else ()):
        near = (
            sibling
            for i, sibling in enumerate(parts)
            if i != place and columns[i] <= columns[place]
        )
        others = rebuilt(gate, list(near))
        with suppress(TooLargeError):
            diagrams = Diagrams(part.inputs)
            care = diagrams.of(others if isinstance(gate, And) else Not(others))
            parts[place] = _pruned(part, care, diagrams)
    return rebuilt(gate, parts)


def _at_first_level(expression: Expression, names: set[str]) -> Expression:
    """The expression with these attributes held at their first level."""
    if isinstance(expression, Compound | Not):
        return rebuilt(expression, [_at_first_level(part, names) for part in expression.parts])
    if names.isdisjoint(attribute.name for attribute in expression.inputs):
        return expression
    table = _sliced(expression if isinstance(expression, Table) else Table.of(expression), names)
    if not table.attributes:
        return constant([*table.outputs, table.default][0])
    if len(table.attributes) == 1:
        return one_of(table.attributes[0], np.flatnonzero(Table.of(table).outputs).tolist())
    return essential(table)


def _sliced(table: Table, names: set[str]) -> Table:
    is_held = np.array([attribute.name in names for attribute in table.attributes])
    in_slice = ~table.cells[:, is_held].any(axis=1)
    others = tuple(attribute for attribute in table.attributes if attribute.name not in names)
    return Table(others, table.cells[in_slice][:, ~is_held], table.outputs[in_slice], table.default)
