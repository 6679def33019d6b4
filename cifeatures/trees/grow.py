"""Growing a tree by divide and conquer."""

from cifeatures.trees.compiling import kernel, subroutine
from cifeatures.trees.splits import NO_TEST, score_nominal, score_numeric
from cifeatures.trees.thresholds import set_threshold
from cifeatures.trees.walk import UNDIVIDED, enter, enter_next_branch
from cifeatures.trees.workspace import (
    LEAF,
    ROOT,
    TOLERANCE,
    Records,
    Tallies,
    Walk,
)

SLACK = 1e-3  # in "at least average gain" and "no fewer errors"


@kernel
def grow(walk: Walk, tallies: Tallies, columns: Records, levels: Records, min_leaf: float) -> None:
    """Split each node on its best test, and undo splits that mend no training error."""
    enter(walk, 0, ROOT, 0, walk.codes.shape[1])
    depth = 0
    while depth >= 0:
        visit = walk.path[depth]
        node = walk.nodes[visit.node]

        is_new, is_pure = visit.next_case == UNDIVIDED, visit.errors < TOLERANCE
        if is_new and not is_pure and visit.weight >= 2 * min_leaf - TOLERANCE:
            for attribute in range(len(columns)):
                column = columns[attribute]
                if column.is_numeric:
                    score_numeric(walk, tallies, visit, attribute, column, min_leaf, levels)
                else:
                    score_nominal(walk, tallies, visit, attribute, column, min_leaf)
            node.attribute = best_attribute(columns)
            node.cut, node.threshold = -1, 0.0
            if node.attribute != LEAF and columns[node.attribute].is_numeric:
                set_threshold(node, columns[node.attribute], levels)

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
