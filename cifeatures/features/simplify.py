"""Finding a short formula for a table.

The table is taken apart into independent pieces for as long as that works. Each piece is then a
test, a comparison, a count or, failing those, a minimised "or" of "and"s.
"""

from collections.abc import Iterable, Sequence
from itertools import permutations

import numpy as np

from cifeatures.data.attributes import Binned, Discrete, Nominal
from cifeatures.features import grids
from cifeatures.features.cells import MAX_FULL_TABLE, all_cells, count_cells
from cifeatures.features.cover import cover
from cifeatures.features.expressions import (
    And,
    Compare,
    Compound,
    Count,
    Expression,
    Is,
    Not,
    Or,
    Table,
)
from cifeatures.features.grids import Grid, Part
from cifeatures.features.notation import is_bit

# A formula is short if its size is at most the larger of these.
SHORT_SIZE = 16
SHORT_SIZE_AN_ATTRIBUTE = 3

Variable = Discrete | Expression  # what an axis stands for; an expression's levels are no and yes


class _NotShortError(Exception):
    pass


def simplify(table: Table) -> Expression:
    """A short expression equal to the Boolean `table` on every cell, or else the table itself."""
    if not 0 < count_cells(table.attributes) <= MAX_FULL_TABLE:
        return table
    attributes, grid = _essential_grid(table)
    if not attributes:
        first = table.attributes[0]
        return Is(first, frozenset(range(first.n_levels) if grid else ()))
    limit = max(SHORT_SIZE, SHORT_SIZE_AN_ATTRIBUTE * len(attributes))
    try:
        expression = _express(attributes, grid.astype(bool), limit)
    except _NotShortError:
        return table
    return expression if _size(expression)[0] <= limit else table


def shortened(expression: Expression, order: Sequence[Discrete]) -> Expression:
    """The Boolean `expression`, or an equal one found from its table if that is no longer.

    The table's attributes come in `order`.
    """
    inputs = set(expression.inputs)
    attributes = tuple(attribute for attribute in order if attribute in inputs)
    if count_cells(attributes) > MAX_FULL_TABLE:
        return expression
    cells = all_cells(attributes)
    columns = {one.name: codes for one, codes in zip(attributes, cells.T, strict=True)}
    found = simplify(Table(attributes, cells, expression.evaluate(columns)))
    is_better = not isinstance(found, Table) and _size(found)[0] <= _size(expression)[0]
    return found if is_better else expression


def essential(table: Table) -> Table:
    """A fully listed `table` without the attributes that never change its output.

    A constant table, or one that does not list every cell, is returned as it is.
    """
    if not 0 < len(table.cells) == count_cells(table.attributes):
        return table
    attributes, grid = _essential_grid(table)
    if len(attributes) in (0, len(table.attributes)):
        return table
    return Table(attributes, all_cells(attributes), grid.ravel(), table.default)


def _essential_grid(table: Table) -> tuple[tuple[Discrete, ...], Grid]:
    varying = [axis for axis, one in enumerate(table.attributes) if one.n_levels > 1]
    shape = [table.attributes[axis].n_levels for axis in varying]
    grid = np.full([1, *shape], table.default, dtype=table.outputs.dtype)
    grid[np.zeros(len(table.cells), dtype=int), *table.cells.T[varying]] = table.outputs
    axes, grid = grids.essential_part(grid.reshape(shape))
    return tuple(table.attributes[varying[axis]] for axis in axes), grid


def _express(variables: Sequence[Variable], grid: Grid, limit: int) -> Expression:
    """An expression for `grid`, which depends on every one of its `variables`."""

    def express(part: Part) -> Expression:
        return _express([variables[axis] for axis in part[0]], part[1], limit)

    if len(variables) == 1:
        return _test(variables[0], np.flatnonzero(grid).tolist())
    if len(parts := grids.and_parts(grid)) > 1:
        return _joined(And, map(express, parts))
    if len(parts := grids.and_parts(~grid)) > 1:
        return _joined(Or, (express((axes, ~part)) for axes, part in parts))
    if comparison := _comparison(variables, grid):
        return comparison
    if len(parts := grids.odd_parts(grid)) > 1:
        return _parity(map(express, parts), odd=not grid.flat[0])
    if counted := grids.counted_levels(grid):
        return _count([express(((axis,), one)) for axis, one in enumerate(counted[0])], counted[1])
    if len(variables) > 2 and (found := grids.pair_acting_as_one(grid)):
        pair, question, rest = found
        others = [one for axis, one in enumerate(variables) if axis not in pair]
        others.insert(pair[0], express((pair, question)))
        return _express(others, np.moveaxis(rest, 0, pair[0]), limit)
    return _two_level(variables, grid, limit)


def _test(variable: Variable, levels: Sequence[int]) -> Expression:
    if isinstance(variable, Expression):
        return variable if levels[0] else variable.negated()
    return Is(variable, frozenset(levels))


def _comparison(variables: Sequence[Variable], grid: Grid) -> Compare | None:
    nominals = [variable for variable in variables if isinstance(variable, Nominal)]
    if not len(variables) == len(nominals) == 2 or all(map(is_bit, nominals)):
        return None
    has_text = any(isinstance(value, str) for one in nominals for value in one.values)
    columns = dict(zip((one.name for one in nominals), all_cells(nominals).T, strict=True))
    for left, right in permutations(nominals):
        for operator in ("=", "!=") if has_text else ("=", "!=", "<", "<="):
            comparison = Compare(left, operator, right)
            if (comparison.evaluate(columns) == grid.ravel()).all():
                return comparison
    return None


def _parity(parts: Iterable[Expression], odd: bool) -> Count:
    """Negating a part only swaps odd and even, so each is written in its plainer form."""
    plain = []
    for part in parts:
        if _size(part.negated()) < _size(part):
            part, odd = part.negated(), not odd
        plain.append(part)
    return Count(tuple(plain), frozenset(range(odd, len(plain) + 1, 2)))


def _count(parts: Sequence[Expression], counts: frozenset[int]) -> Expression:
    """The plainest way to say it: count the parts that hold or that fail, and say yes or no."""
    n = len(parts)
    holding = Count(tuple(parts), counts)
    failing = Count(tuple(part.negated() for part in parts), frozenset(n - k for k in counts))
    denials = (
        Not(Count(one.parts, frozenset(range(n + 1)) - one.counts)) for one in (holding, failing)
    )
    return min([holding, failing, *denials], key=_size)


def _two_level(variables: Sequence[Variable], grid: Grid, limit: int) -> Expression:
    """Cover the true cells, or else the false ones and negate: whichever is smaller."""
    options = []
    for wanted in (True, False):
        if boxes := cover(grid == wanted, max_boxes=limit):
            terms = []
            for box in sorted(boxes, key=lambda box: [*map(len, box), *box]):
                sides = zip(variables, box, grid.shape, strict=True)
                tests = (_test(one, levels) for one, levels, n in sides if len(levels) < n)
                terms.append(_joined(And, tests))
            either = _joined(Or, terms)
            options.append(either if wanted else either.negated())
    if not options:
        raise _NotShortError
    return min(options, key=lambda option: _size(option)[0])


def _joined(kind: type[And] | type[Or], parts: Iterable[Expression]) -> Expression:
    flat = [one for part in parts for one in (part.parts if isinstance(part, kind) else [part])]
    return kind(tuple(flat)) if len(flat) > 1 else flat[0]


def _size(expression: Expression) -> tuple[float, float]:
    """How much there is to read, and then how awkwardly it is put. Names do not count."""
    match expression:
        case Is(Binned(), codes):
            return sum(code - 1 not in codes for code in codes), 0.1 * (0 in codes)
        case Is(Nominal(_, values) as attribute, codes):
            n_listed = min(len(codes), len(values) - len(codes))
            if is_bit(attribute):
                return 1, not values[min(codes)]
            return (1 + n_listed) / 2, 1 if n_listed < len(codes) else 0.1 * (0 in codes)
        case Not(part):
            size, awkwardness = _size(part)
            return size + 0.5, awkwardness
        case Compound(parts):
            size, awkwardness = map(sum, zip(*map(_size, parts), strict=True))
            if isinstance(expression, Count) and expression.wording == "exactly":
                size += (len(expression.counts) - 1) / 2
            return size, awkwardness
    return 1, isinstance(expression, Compare) and expression.operator == "!="
