"""Growing a tree by divide and conquer."""

import math

from cifeatures.compiling import kernel, subroutine
from cifeatures.trees.cuts import score_numeric
from cifeatures.trees.excerpts import focus
from cifeatures.trees.splits import NO_TEST, score_nominal
from cifeatures.trees.thresholds import place_threshold
from cifeatures.trees.walk import START, UNDIVIDED, enter_next_branch, enter_root
from cifeatures.trees.workspace import (
    LEAF,
    TOLERANCE,
    WORK_BETWEEN_PAUSES,
    Excerpts,
    Records,
    Tallies,
    Walk,
)

SLACK = 1e-3  # in "at least average gain" and "no fewer errors"


@kernel
def grow(
    depth: int, walk: Walk, excerpts: Excerpts, tallies: Tallies, columns: Records, min_leaf: float
) -> int:
    """Split each node on its best test, and undo splits that mend no training error.

    Goes on from `depth`, and returns the depth at which it paused, or -1 when it is done.
    """
    depth, work = enter_root(walk) if depth == START else depth, 0
    while depth >= 0 and work < WORK_BETWEEN_PAUSES:
        visit = walk.path[depth]
        node = walk.nodes[visit.node]

        is_new, is_pure = visit.next_case == UNDIVIDED, visit.errors < TOLERANCE
        if is_new and not is_pure and visit.weight >= 2 * min_leaf - TOLERANCE:
            top = focus(walk, excerpts, columns, depth)
            entries, members = excerpts.entries, excerpts.members[: visit.stop - visit.start]
            for attribute in range(len(columns)):
                column, values = columns[attribute], walk.values[attribute]
                line = excerpts.lines[attribute][excerpts.stack[top].offset :]
                if column.is_numeric:
                    rising = line[: excerpts.lengths[top, attribute]]
                    score_numeric(values, rising, entries, tallies, visit.weight, column, min_leaf)
                else:
                    score_nominal(line, members, entries, tallies, visit.weight, column, min_leaf)
            best = best_attribute(columns)
            node.attribute, node.threshold, node.margin = best, math.nan, 0.0
            if best != LEAF and columns[best].is_numeric:
                rising = excerpts.lines[best][: excerpts.lengths[0, best]]
                place_threshold(node, columns[best].midpoint, walk.values[best], rising)
            work += len(members) * len(columns)

        if enter_next_branch(walk, depth, True):
            depth += 1
            continue

        # Every branch is grown.
        errors = visit.errors if node.attribute == LEAF else visit.subtree_errors
        if errors >= visit.errors - SLACK:
            node.attribute = LEAF
            walk.n_nodes[0] = visit.node + 1  # its descendants were the last nodes added
        depth -= 1
        if depth >= 0:
            walk.path[depth].subtree_errors += errors
    return depth


@subroutine
def best_attribute(columns: Records) -> int:
    """Among tests with at least average gain, the first with the highest gain ratio."""
    total_gain, n_tests = 0.0, 0
    for attribute in range(len(columns)):
        if columns[attribute].gain != NO_TEST and columns[attribute].is_averaged:
            total_gain += columns[attribute].gain
            n_tests += 1
    best, best_ratio = LEAF, 0.0
    for attribute in range(len(columns) if n_tests else 0):
        column = columns[attribute]
        is_eligible = column.gain >= total_gain / n_tests - SLACK
        if is_eligible and column.gain_ratio > best_ratio + TOLERANCE:
            best, best_ratio = attribute, column.gain_ratio
    return best
