"""A grid is a truth table as an array with one axis for each variable. These find its structure."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Grid = NDArray[np.bool_]
Axes = tuple[int, ...]
Part = tuple[Axes, Grid]  # some axes of a grid, and a smaller grid over them


def and_parts(grid: Grid) -> list[Part]:
    """The most parts, sharing no axis, that all hold exactly where `grid` does."""
    return _independent_parts(grid, np.logical_and, _anywhere)


def odd_parts(grid: Grid) -> list[Part]:
    """The most parts, sharing no axis, whose parity is `grid` or else its opposite."""
    return _independent_parts(grid ^ grid.flat[0], np.logical_xor, _first)


def acting_as_one(grid: Grid, axes: Axes) -> tuple[Grid, Grid] | None:
    """If `axes` matter only through one yes-or-no question: its grid, and the grid left.

    The answer to the question is the first axis of the grid left.
    """
    moved = np.moveaxis(grid, axes, range(len(axes)))
    inner, outer = moved.shape[: len(axes)], moved.shape[len(axes) :]
    rows = moved.reshape(np.prod(inner), -1)
    differs = (rows != rows[0]).any(axis=1)
    if (rows[differs] != rows[differs.argmax()]).any():
        return None
    return differs.reshape(inner), rows[[0, differs.argmax()]].reshape(2, *outer)


def pair_acting_as_one(grid: Grid) -> tuple[Axes, Grid, Grid] | None:
    for pair in combinations(range(grid.ndim), 2):
        if found := acting_as_one(grid, pair):
            return pair, *found
    return None


def counted_levels(grid: Grid) -> tuple[list[Grid], frozenset[int]] | None:
    """If the output depends only on how many axes are at certain levels: those, and the counts."""
    counted = []
    for axis in range(grid.ndim):
        found = acting_as_one(grid, (axis,))
        if found is None:
            return None
        counted.append(found[0])
    bits = grid[np.ix_(*([0, levels.argmax()] for levels in counted))]
    for axis in range(1, grid.ndim):
        if (bits != bits.swapaxes(0, axis)).any():  # it can only count the other way round
            counted[axis] = ~counted[axis]
    n_holding = np.asarray(sum(np.ix_(*(levels.astype(int) for levels in counted))))
    counts = frozenset(np.unique(n_holding[grid]).tolist())
    return (counted, counts) if counts.isdisjoint(n_holding[~grid].tolist()) else None


def _independent_parts(
    grid: Grid, join: np.ufunc, forget: Callable[[Grid, Axes], Grid]
) -> list[Part]:
    """Bring in one axis at a time; it merges with each group that can no longer be split off."""
    views = [grid]  # views[k] has forgotten every axis after k
    for axis in range(grid.ndim - 1, 0, -1):
        views.insert(0, forget(views[0], (axis,)))
    groups: list[Axes] = []
    for axis, view in enumerate(views):
        apart = [
            group
            for group in groups
            if (view == join(forget(view, group), forget(view, _others(view, group)))).all()
        ]
        merged = (member for group in groups if group not in apart for member in group)
        groups = [*apart, (*sorted(merged), axis)]
    return [_part(grid, group, forget) for group in sorted(groups)]


def _part(grid: Grid, axes: Axes, forget: Callable[[Grid, Axes], Grid]) -> Part:
    others = _others(grid, axes)
    return axes, forget(grid, others).squeeze(others)


def _others(grid: Grid, axes: Sequence[int]) -> Axes:
    return tuple(axis for axis in range(grid.ndim) if axis not in axes)


def _anywhere(grid: Grid, axes: Axes) -> Grid:
    return np.asarray(grid.any(axis=axes, keepdims=True))


def _first(grid: Grid, axes: Axes) -> Grid:
    return np.asarray(grid[tuple(slice(1 if axis in axes else None) for axis in range(grid.ndim))])
