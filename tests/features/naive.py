"""Slow twins of simplifying and of settling gaps, which try every cell."""

from dataclasses import replace
from itertools import product

import numpy as np

from cifeatures.features.expressions import And, Compound, Is, IsMissing, Not, Or


def output(expression, levels, missing=()):
    """On one cell. A column that is `missing` still has a level, which its gap hides."""
    if isinstance(expression, IsMissing):
        return int(expression.attribute.name in missing)
    if isinstance(expression, Not):
        return 1 - output(expression.part, levels, missing)
    if isinstance(expression, Compound):
        n = sum(output(part, levels, missing) for part in expression.parts)
        counts = {And: [len(expression.parts)], Or: range(1, 10**6)}.get(type(expression))
        counts = getattr(expression, "counts", counts)
        return n if counts is None else int(n in counts)
    return int(expression.evaluate({name: np.array([one]) for name, one in levels.items()})[0])


def settled(expression, row):
    """`row` has a code for each input: -1 for an empty cell, and -2 for a new value."""
    names = [one.name for one in expression.inputs]
    pairs = zip(expression.inputs, row, strict=True)
    options = [range(one.n_levels) if code < 0 else [code] for one, code in pairs]
    missing = {name for name, code in zip(names, row, strict=True) if code == -1}
    cells = (dict(zip(names, cell, strict=True)) for cell in product(*options))
    found = {output(expression, cell, missing) for cell in cells}
    return found.pop() if len(found) == 1 else -1


class Space:
    """Every cell of an expression, with an axis for each input and for each test of a gap."""

    def __init__(self, expression):
        axes = {one.name: one.n_levels for one in expression.inputs}
        axes |= {(one.attribute.name,): 2 for one in expression.tests if isinstance(one, IsMissing)}
        self.shape = tuple(axes.values())
        self.columns = dict(zip(axes, np.indices(self.shape).reshape(len(axes), -1), strict=True))

    def outputs(self, expression):
        if isinstance(expression, IsMissing):
            return self.columns[expression.attribute.name,]
        if isinstance(expression, Not):
            return 1 - self.outputs(expression.part)
        if isinstance(expression, Compound):
            return expression.by_count(sum(map(self.outputs, expression.parts))).astype(int)
        return expression.evaluate(self.columns).astype(int)


def assert_minimal(expression):
    """Each attribute can change the output, and so can each part of each "and" and "or"."""
    space = Space(expression)
    outputs = space.outputs(expression)
    grid = outputs.reshape(space.shape)
    needed = {
        name if isinstance(name, str) else name[0]
        for axis, name in enumerate(space.columns)
        if np.diff(grid, axis=axis).any()
    }
    assert needed == {one.name for one in expression.inputs}, str(expression)
    for shorter in _with_a_part_dropped(expression):
        assert (space.outputs(shorter) != outputs).any(), (str(expression), str(shorter))
    _assert_tests_are_merged(expression)


def _with_a_part_dropped(expression):
    if isinstance(expression, Not):
        yield from map(Not, _with_a_part_dropped(expression.part))
    elif isinstance(expression, Compound):
        parts = expression.parts
        for i, part in enumerate(parts):
            if isinstance(expression, And | Or):
                yield replace(expression, parts=parts[:i] + parts[i + 1 :])
            for shorter in _with_a_part_dropped(part):
                yield replace(expression, parts=(*parts[:i], shorter, *parts[i + 1 :]))


def _assert_tests_are_merged(expression):
    """A count may test a column twice, but only if one test implies the other."""
    parts = getattr(expression, "parts", ())
    tests = [part for part in parts if isinstance(part, Is)]
    may_repeat = not str(expression).startswith(("odd", "even")) and type(expression) not in (
        And,
        Or,
    )
    for i, first in enumerate(tests):
        for second in tests[:i]:
            if first.attribute == second.attribute:
                assert may_repeat and first.codes <= second.codes, str(expression)
    for part in parts:
        _assert_tests_are_merged(part)
