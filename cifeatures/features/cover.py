"""Two-level minimisation: covering the true cells of a grid with a few large boxes.

A box allows some levels on each axis, so it is an "and" of tests, and a cover is an "or" of
boxes. As in Espresso, boxes are grown greedily and redundant ones are then dropped. A set of
cells is held as the bits of one Python integer.
"""

from functools import reduce
from operator import and_, or_

import numpy as np

from cifeatures.features.grids import Grid

Box = list[list[int]]  # the levels allowed on each axis


def cover(grid: Grid, max_boxes: int) -> list[Box] | None:
    """Boxes that together hold exactly the true cells, or None if it would take too many."""
    slices = _slices(grid.shape)
    true, false = _bits(grid), _bits(~grid)
    # A cell with few true neighbours lies in few boxes, so its box is the safest to take first.
    n_neighbours = sum(grid.sum(axis=axis, keepdims=True) for axis in range(grid.ndim))
    seeds = np.flatnonzero(grid)[np.argsort(np.asarray(n_neighbours)[grid], kind="stable")]

    boxes: dict[int, Box] = {}  # by the cells that each holds
    uncovered = true
    for seed in seeds.tolist():
        if uncovered >> seed & 1:
            if len(boxes) == max_boxes:
                return None
            box = [[int(level)] for level in np.unravel_index(seed, grid.shape)]
            cells = _grow(box, slices, false, uncovered)
            boxes[cells] = box
            uncovered &= ~cells

    for cells in sorted(boxes, key=int.bit_count):
        if reduce(or_, (other for other in boxes if other != cells), 0) == true:
            del boxes[cells]
    return list(boxes.values())


def _grow(box: Box, slices: list[list[int]], false: int, uncovered: int) -> int:
    """Widen `box` in place, each time along the axis that gains most. Returns its cells."""
    allowed = [slices[axis][level] for axis, (level,) in enumerate(box)]
    open_axes = list(range(len(box)))
    while open_axes:
        options = []
        for axis in open_axes:
            across = reduce(and_, allowed[:axis] + allowed[axis + 1 :], -1)
            blocked = across & false
            levels = [level for level, cells in enumerate(slices[axis]) if not cells & blocked]
            widened = reduce(or_, (slices[axis][level] for level in levels))
            gain = (across & widened & uncovered).bit_count()
            options.append((not blocked, gain, axis, levels, widened))
        _, _, axis, box[axis], allowed[axis] = max(options)
        open_axes.remove(axis)
    return reduce(and_, allowed)


def _slices(shape: tuple[int, ...]) -> list[list[int]]:
    """For each axis and level, the cells that have that level."""
    slices, stride = [], int(np.prod(shape))
    numbers = np.arange(stride)
    for n_levels in shape:
        stride //= n_levels
        first = _bits(numbers // stride % n_levels == 0)
        slices.append([first << level * stride for level in range(n_levels)])
    return slices


def _bits(grid: Grid) -> int:
    return int.from_bytes(np.packbits(grid.ravel(), bitorder="little").tobytes(), "little")
