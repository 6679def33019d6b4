"""Lowering a cut's midpoint to a value that occurs in training, which reads more naturally."""

from typing import Any

from cifeatures.trees.compiling import subroutine
from cifeatures.trees.workspace import TOLERANCE, Records

MAX_NEAR_TIES = 256


@subroutine
def set_threshold(node: Any, column: Any, levels: Records) -> None:
    """Give `node` the largest training value that does not exceed the column's best midpoint."""
    highest = _last_level_up_to(levels, column, column.threshold)
    node.threshold = levels[_settle_near_ties(levels, column.offset, highest)].value
    node.cut = _last_level_up_to(levels, column, node.threshold) - column.offset


@subroutine
def _last_level_up_to(levels: Records, column: Any, limit: float) -> int:
    low, high = column.offset, column.offset + column.n_levels
    while high - low > 1:
        middle = (low + high) >> 1
        if levels[middle].value <= limit + TOLERANCE:
            low = middle
        else:
            high = middle
    return low


@subroutine
def _settle_near_ties(levels: Records, lowest: int, highest: int) -> int:
    """J48 reads the rows in order, and a value displaces the largest so far only if clearly larger.

    That matters only among the values that lead up to `highest` in steps within the tolerance.
    """
    start = highest
    while (
        start > lowest
        and start > highest - MAX_NEAR_TIES
        and levels[start].value - levels[start - 1].value <= TOLERANCE
    ):
        start -= 1
    kept = start
    while start <= highest:
        kept = start
        for level in range(start, highest + 1):
            if levels[level].first_row < levels[kept].first_row:
                kept = level
        while start <= highest and levels[start].value <= levels[kept].value + TOLERANCE:
            start += 1
    return kept
