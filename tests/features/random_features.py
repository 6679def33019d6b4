"""Seeded random attributes and expressions, with awkward names and values."""

from itertools import product

import numpy as np

from cifeatures.data.attributes import Binned, Nominal, Numeric
from cifeatures.features.arithmetic import OPERATIONS, Constant, Indicator, Number, Operation
from cifeatures.features.cells import all_cells
from cifeatures.features.expressions import And, Compare, Count, Is, IsMissing, Not, Or, Table

NAMES = ["a", "dose (mg)", "not", "x`y", "größe", "1st", 'q"\\', "a or b", "line\nbreak", "True"]
VALUES = [
    (0, 1),
    (1, 0),
    (False, True),
    ("no", "yes"),
    (1, 2, 3),
    (-1, 0.5, 2, float("inf")),
    ("a", 'say "or"', "1"),
    ("yes", "a", "`"),
]


def random_attributes(rng, n):
    return tuple(
        Binned(NAMES[i], (-1.5, 1e-07, 4.0)[: rng.integers(1, 4)])
        if rng.random() < 0.2
        else Nominal(NAMES[i], VALUES[rng.integers(len(VALUES))])
        for i in rng.permutation(len(NAMES))[:n]
    )


def random_expression(rng, attributes):
    """It reads each attribute once."""
    if len(attributes) == 1:
        n = attributes[0].n_levels
        return Is(attributes[0], frozenset(rng.permutation(n)[: rng.integers(1, n)].tolist()))
    if len(attributes) == 2 and all(isinstance(one, Nominal) for one in attributes):
        has_text = any(isinstance(value, str) for one in attributes for value in one.values)
        signs = ["=", "!="] if has_text else ["=", "!=", "<", "<="]
        if rng.random() < 0.5:
            return Compare(attributes[0], str(rng.choice(signs)), attributes[1])
    cuts = np.sort(rng.permutation(len(attributes) - 1)[: rng.integers(1, 4)] + 1).tolist()
    groups = zip([0, *cuts], [*cuts, None], strict=True)
    parts = tuple(random_expression(rng, attributes[start:stop]) for start, stop in groups)
    counts = frozenset(rng.permutation(len(parts) + 1)[: rng.integers(1, len(parts) + 1)].tolist())
    return [And(parts), Or(parts), Count(parts, counts), Not(Count(parts, counts))][rng.integers(4)]


def tangled_expression(rng, attributes, depth, kind=None):
    """It may read an attribute many times, or ask whether one is missing."""
    if not depth:
        some = tuple(attributes[i] for i in rng.permutation(len(attributes))[:2])
        chance = 1 if kind else rng.random()
        if chance < 0.1:
            return IsMissing(some[0])
        if chance < 0.2:
            return random_table(rng, some)
        return random_expression(rng, some if chance < 0.3 else some[:1])
    depths = rng.integers(depth, size=rng.integers(2, 5))
    parts = tuple(tangled_expression(rng, attributes, one, kind) for one in depths)
    counts = frozenset(rng.permutation(len(parts) + 1)[: rng.integers(1, len(parts) + 1)].tolist())
    odd = Count(parts, frozenset(range(1, len(parts) + 1, 2)))
    gates = [And(parts), Or(parts), Count(parts, counts), odd, Not(And(parts))]
    return kind(parts) if kind else gates[rng.integers(len(gates))]


def random_arithmetic(rng, attributes, depth, join=Operation):
    """A binned attribute is read as a number."""
    if depth:
        left, right = (
            random_arithmetic(rng, attributes, rng.integers(depth), join) for _ in range(2)
        )
        return join(left, str(rng.choice(list(OPERATIONS))), right)
    attribute = attributes[rng.integers(len(attributes))]
    if rng.random() < 0.3:
        return Constant(float(rng.choice([0, 1, 1, -2.5, 1e30])))
    if isinstance(attribute, Binned):
        return Number(Numeric(attribute.name))
    return Indicator(attribute, random_expression(rng, [attribute]).codes)


def random_table(rng, attributes):
    cells = all_cells(attributes)
    return Table(attributes, cells, rng.random(len(cells)) < rng.choice([0.05, 0.2, 0.5, 0.9]))


def table_of(expression, attributes):
    cells = all_cells(attributes)
    columns = {one.name: codes for one, codes in zip(attributes, cells.T, strict=True)}
    return Table(attributes, cells, expression.evaluate(columns))


def rows_of(attributes):
    """A row of real values for each cell; numbers sit right on their thresholds."""
    levels = [
        (*one.thresholds, max(one.thresholds, default=0) + 1)
        if isinstance(one, Binned)
        else one.values
        for one in attributes
    ]
    names = [one.name for one in attributes]
    return [dict(zip(names, values, strict=True)) for values in product(*levels)]
