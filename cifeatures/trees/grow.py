"""Growing a tree by divide and conquer (Quinlan, "C4.5: Programs for Machine Learning", 1993).

grow(cases):
    if the cases are of one class, or too few: return a leaf
    choose the split with the best gain ratio
    partition the cases by its outcomes, and grow(each part)
    if the subtree makes no fewer errors than a leaf would: return a leaf
"""

import math

from cifeatures.jit import kernel, subroutine
from cifeatures.trees.kernels.splits import NO_TEST, score_tests
from cifeatures.trees.kernels.table import TOLERANCE, Records, TrainingTable
from cifeatures.trees.kernels.thresholds import place_threshold
from cifeatures.trees.kernels.walk import (
    LEAF,
    Walk,
    current,
    enter_next_branch,
    is_walking,
    leave,
    partition,
)

SLACK = 1e-3  # in "at least average gain" and "no fewer errors"


@kernel
def grow(walk: Walk, table: TrainingTable, min_leaf: float) -> None:
    while is_walking(walk):
        visit = current(walk)
        node = walk.nodes[visit.node]
        if visit.is_new:
            if visit.errors >= TOLERANCE and visit.weight >= 2 * min_leaf - TOLERANCE:
                choose_split(walk, table, min_leaf)
            partition(walk)
        if enter_next_branch(walk, may_add_leaf=True):
            continue

        # Every branch is grown.
        errors = visit.errors if node.attribute == LEAF else visit.subtree_errors
        if errors >= visit.errors - SLACK:
            node.attribute = LEAF
            walk.place[0].n_nodes = visit.node + 1  # its descendants were the last nodes added
        leave(walk, errors)


@subroutine
def choose_split(walk: Walk, table: TrainingTable, min_leaf: float) -> None:
    """Give the current node its test. If none gains anything, it stays a leaf."""
    score_tests(walk, table, min_leaf)
    best, node = best_attribute(table.columns), walk.nodes[current(walk).node]
    node.attribute, node.threshold, node.margin = best, math.nan, 0.0
    if best != LEAF and table.columns[best].is_numeric:
        place_threshold(node, table.columns[best].midpoint, walk.values[best], table.rising[best])


@subroutine
def best_attribute(columns: Records) -> int:
    """Among tests with at least average gain, the first with the highest gain ratio."""
    total_gain, n_tests = 0.0, 0
    for column in columns:
        if column.gain != NO_TEST and column.is_averaged:
            total_gain, n_tests = total_gain + column.gain, n_tests + 1
    best, best_ratio = LEAF, 0.0
    for attribute, column in enumerate(columns):
        is_eligible = n_tests > 0 and column.gain >= total_gain / n_tests - SLACK
        if is_eligible and column.gain_ratio > best_ratio + TOLERANCE:
            best, best_ratio = attribute, column.gain_ratio
    return best
