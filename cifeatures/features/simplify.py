"""Making an expression minimal, and wording it plainly.

`simplify` rebuilds each gate in its plainest form (gates.py) and prunes what never changes the
output (pruning.py). It then words each small part afresh from its truth table, if that is shorter.

A truth table is taken apart into independent pieces for as long as that works. Each piece is then
a test, a comparison, a count or, failing those, a minimised "or" of "and"s.

The pieces tried, in order, are an "and" or "or" of parts that share no attribute, a comparison, a
parity of such parts, a count, and two attributes that matter only through one question. The result
is short if it has at most 16 tests, or three an attribute; a list of n values counts as √n.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from cifeatures.data.attributes import Binned, Discrete, Nominal
from cifeatures.features import grids
from cifeatures.features.cells import MAX_FULL_TABLE, count_cells
from cifeatures.features.cover import cover
from cifeatures.features.expressions import (
    And,
    Compare,
    Compound,
    Expression,
    Is,
    IsMissing,
    Not,
    Or,
    Table,
    XOfN,
)
from cifeatures.features.gaps import gap_flag, tested_for_gaps, with_gap_flags
from cifeatures.features.gates import (
    TRUE,
    constant,
    count,
    joined,
    negation,
    one_of,
    parity,
    rebuilt,
    size,
)
from cifeatures.features.grids import Grid, Part
from cifeatures.features.notation import is_bit
from cifeatures.features.pruning import essential as essential
from cifeatures.features.pruning import pruned

# A table's formula is short if its size is at most the larger of these.
SHORT_SIZE = 16
SHORT_SIZE_AN_ATTRIBUTE = 3

Variable = Discrete | Expression  # what an axis stands for; an expression's levels are no and yes


class _NotShortError(Exception):
    pass


def simplify(expression: Expression) -> Expression:
    """An equal expression, in which every attribute and every part can change the output.

    Parameters
    ----------
    expression : Expression
        One that is true or false, or an `XOfN`.

    Returns
    -------
    Expression
        It is short, though not always the shortest. A table with no short formula stays a table.
        An `XOfN` loses the parts that always hold, and so may count lower by a constant.
    """
    plain = pruned(_tidied(with_gap_flags(expression)))
    if (shorter := _reworded(plain)) != plain:
        plain = pruned(shorter)
    if not plain.inputs:
        first = expression.inputs[0]
        return Is(first, frozenset(range(first.n_levels) if plain == TRUE else ()))

    gap_tests: dict[Expression, Expression] = {}
    for attribute in expression.inputs if tested_for_gaps(expression) else ():
        # Thresholds that no test uses would only lengthen the truth table.
        test = IsMissing(Binned(attribute.name, ()) if isinstance(attribute, Binned) else attribute)
        gap_tests |= {gap_flag(attribute.name): test, gap_flag(attribute.name).negated(): Not(test)}
    return plain.with_tests(lambda test: gap_tests.get(test, test)) if gap_tests else plain


def _tidied(expression: Expression) -> Expression:
    match expression:
        case Is(attribute, codes):
            return one_of(attribute, codes)
        case Compound() | Not():
            return rebuilt(expression, [_tidied(part) for part in expression.parts])
        case Table():
            table = essential(expression)
            is_constant = (table.outputs == table.default).all()
            return constant(table.default) if is_constant else _from_truth_table(table) or table
    found = _from_truth_table(expression)  # a comparison, which one of its sides may not sway
    return found if found and len(found.inputs) < 2 else expression


def _reworded(expression: Expression) -> Expression:
    """Only parts that share a column can be said together in fewer tests."""
    if not isinstance(expression, Compound | Not):
        return expression
    by_parts = rebuilt(expression, [_reworded(part) for part in expression.parts])
    share_a_column = sum(len(part.inputs) for part in expression.parts) > len(expression.inputs)
    is_worth_trying = share_a_column and not isinstance(expression, XOfN)
    found = _from_truth_table(expression) if is_worth_trying else None
    # Of two as short, an "or" of "and"s is the easier to read.
    return min(
        by_parts,
        found or by_parts,
        key=lambda candidate: (size(candidate), isinstance(candidate, And)),
    )


def _from_truth_table(expression: Expression) -> Expression | None:
    """A short formula with the same truth table, if the table is small and we find one."""
    if not 0 < count_cells(expression.inputs) <= MAX_FULL_TABLE:
        return None
    table = essential(Table.of(expression))
    if len(set(table.outputs.tolist())) == 1:
        return constant(table.outputs[0])
    grid = table.outputs.reshape([attribute.n_levels for attribute in table.attributes])
    limit = max(SHORT_SIZE, SHORT_SIZE_AN_ATTRIBUTE * grid.ndim)
    try:
        found = _express(table.attributes, grid.astype(bool), limit)
    except _NotShortError:
        return None
    return found if size(found)[0] <= limit else None


def _express(variables: Sequence[Variable], grid: Grid, limit: int) -> Expression:
    """An expression for `grid`, which depends on every one of its `variables`."""

    def express(part: Part) -> Expression:
        return _express([variables[axis] for axis in part[0]], part[1], limit)

    if len(variables) == 1:
        return _test(variables[0], np.flatnonzero(grid).tolist())
    if len(parts := grids.and_parts(grid)) > 1:
        return joined(And, map(express, parts))
    if len(parts := grids.and_parts(~grid)) > 1:
        return joined(Or, (express((axes, ~part)) for axes, part in parts))
    if comparison := _comparison(variables, grid):
        return comparison
    if len(parts := grids.odd_parts(grid)) > 1:
        return parity(map(express, parts), odd=not grid.flat[0])
    if counted := grids.counted_levels(grid):
        return count([express(((axis,), part)) for axis, part in enumerate(counted[0])], counted[1])
    if len(variables) > 2 and (found := grids.pair_acting_as_one(grid)):
        pair, question, rest = found
        others = [variable for axis, variable in enumerate(variables) if axis not in pair]
        others.insert(pair[0], express((pair, question)))
        return _express(others, np.moveaxis(rest, 0, pair[0]), limit)
    return _two_level(variables, grid, limit)


def _test(variable: Variable, levels: Sequence[int]) -> Expression:
    if isinstance(variable, Expression):
        return variable if levels[0] else negation(variable)
    return Is(variable, frozenset(levels))


def _comparison(variables: Sequence[Variable], grid: Grid) -> Compare | None:
    nominals = [variable for variable in variables if isinstance(variable, Nominal)]
    if not len(variables) == len(nominals) == 2 or all(map(is_bit, nominals)):
        return None
    has_text = any(isinstance(value, str) for attribute in nominals for value in attribute.values)
    for left, right in permutations(nominals):
        for operator in ("=", "!=") if has_text else ("=", "!=", "<", "<="):
            comparison = Compare(left, operator, right)
            if (Table.of(comparison, nominals).outputs == grid.ravel()).all():
                return comparison
    return None


def _two_level(variables: Sequence[Variable], grid: Grid, limit: int) -> Expression:
    """Cover the true cells, or else the false ones and negate: whichever is smaller."""
    options = []
    for wanted in (True, False):
        if boxes := cover(grid == wanted, max_boxes=limit):
            terms = []
            for box in sorted(boxes, key=lambda box: [*map(len, box), *box]):
                sides = zip(variables, box, grid.shape, strict=True)
                tests = (
                    _test(variable, levels) for variable, levels, n in sides if len(levels) < n
                )
                terms.append(joined(And, tests))
            either = joined(Or, terms)
            options.append(either if wanted else negation(either))
    if not options:
        raise _NotShortError
    return min(options, key=lambda option: size(option)[0])
