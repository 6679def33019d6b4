"""Walking a tree depth first while dividing the training cases among its branches.

A node's cases are one stretch of `walk.cases`, rearranged in place. Cases that lack the tested
value are lent to each branch in turn at a reduced weight, so memory does not grow with depth.
"""

import math
from typing import Any

import numpy as np
from numpy import uint32 as unsigned  # an index that needs no check for counting from the end
from numpy.typing import NDArray

from cifeatures.compiling import AHEAD, inlined, prefetch, subroutine
from cifeatures.trees.workspace import (
    LEAF,
    MAX_DIGIT_BITS,
    NO_NODE,
    ROOT,
    Floats,
    Records,
    Walk,
)

START = -2  # in place of the depth from which a paused walk goes on
UNDIVIDED = -1  # a visit's `next_case` before its first branch


class OutOfNodes(Exception):
    """The tree needs more nodes than the walk has room for."""


@inlined
def enter_root(walk: Walk) -> int:
    enter(walk, 0, ROOT, 0, walk.values.shape[1])
    return 0


@subroutine
def enter(walk: Walk, depth: int, node: int, start: int, stop: int) -> None:
    """Put `node` on the path with cases[start:stop], and weigh their classes."""
    cases, class_weights = walk.cases, walk.class_weights
    for label in range(len(class_weights)):
        class_weights[label] = 0.0
    for i in range(start, stop):
        class_weights[cases[i].label] += cases[i].weight
    total = majority = 0.0
    for label in range(len(class_weights)):
        total += class_weights[label]
        if class_weights[label] > majority:
            majority = class_weights[label]
    visit = walk.path[depth]
    visit.node, visit.start, visit.stop = node, start, stop
    visit.weight, visit.errors, visit.subtree_errors = total, total - majority, 0.0
    visit.next_case, visit.last_child = UNDIVIDED, NO_NODE


@subroutine
def enter_next_branch(walk: Walk, depth: int, may_add_leaf: bool) -> bool:
    """Enter the next branch of path[depth] that has cases, or return False if none is left."""
    cases, visit, below = walk.cases, walk.path[depth], walk.path[depth + 1]
    node = walk.nodes[visit.node]
    if node.attribute == LEAF:
        return False
    values = walk.values[node.attribute]
    if visit.next_case == UNDIVIDED:
        _divide(cases, walk.buckets, visit, values, node.threshold)
    elif visit.n_unknown > 0:
        _take_back_unknown(cases, below, values)
    if visit.next_case == visit.stop:
        return False

    # The unknown cases now lie just before this branch's own.
    start, stop, weight = visit.next_case - visit.n_unknown, visit.next_case, 0.0
    key = cases[stop].key
    while stop < visit.stop and cases[stop].key == key:
        weight += cases[stop].weight
        stop += 1
    below.share = weight / visit.known_weight
    for i in range(start, visit.next_case):
        cases[i].weight *= below.share
    visit.next_case = stop
    child = _next_child(walk.nodes, walk.n_nodes, visit, key - 1, may_add_leaf)
    enter(walk, depth + 1, child, start, stop)
    return True


@subroutine
def _sort_cases(cases: Records, buckets: NDArray[np.int64], visit: Any, max_key: int) -> None:
    """Radix sort the visit's cases by key, with digits no wider than their number repays."""
    n_cases, bits = visit.stop - visit.start, 2
    while bits < MAX_DIGIT_BITS and 1 << bits < n_cases and 1 << bits <= max_key:
        bits += 1
    source, target, shift, mask = visit.start, len(cases) // 2, 0, (1 << bits) - 1
    while max_key >> shift:
        for digit in range(mask + 1):
            buckets[digit] = 0
        for i in range(source, source + n_cases):
            buckets[cases[i].key >> shift & mask] += 1
        place = target
        for digit in range(mask + 1):
            buckets[digit], place = place, place + buckets[digit]
        for i in range(source, source + n_cases):
            digit = cases[i].key >> shift & mask
            cases[buckets[digit]] = cases[i]
            buckets[digit] += 1
        source, target, shift = target, source, shift + bits
    if source != visit.start:
        for i in range(n_cases):
            cases[target + i] = cases[source + i]


@inlined
def _divide(
    cases: Records, buckets: NDArray[np.int64], visit: Any, values: Floats, threshold: float
) -> None:
    """Order the cases by key, which is their branch plus 1, or 0 if that is unknown."""
    n_unknown, known_weight, max_key = 0, 0.0, 0
    for i in range(visit.start, visit.stop):
        prefetch(values, cases[unsigned(min(i + AHEAD, visit.stop - 1))].row)
        value = values[unsigned(cases[i].row)]
        is_known = not math.isnan(value)  # an `if` on this would often be mispredicted
        n_unknown += not is_known
        known_weight += cases[i].weight * is_known
        code = int(value if is_known else 0.0)
        key = is_known + (code if math.isnan(threshold) else value > threshold)
        cases[i].key = key
        max_key |= key
    _sort_cases(cases, buckets, visit, max_key)
    visit.n_unknown, visit.known_weight = n_unknown, known_weight
    visit.next_case = visit.start + n_unknown


@subroutine
def _take_back_unknown(cases: Records, branch: Any, values: Floats) -> None:
    """Move the cases lent to `branch` to the end of its stretch, and restore their weight."""
    end, share = branch.stop, branch.share
    for i in range(branch.stop - 1, branch.start - 1, -1):
        prefetch(values, cases[unsigned(max(i - AHEAD, branch.start))].row)
        case = cases[unsigned(i)]
        row, label, weight = case.row, case.label, case.weight
        is_lent = math.isnan(values[unsigned(row)])
        end -= is_lent
        other = cases[unsigned(end if is_lent else i)]  # the rest swap with themselves
        case.row, case.label, case.weight = other.row, other.label, other.weight
        other.row, other.label, other.weight = row, label, weight / (share if is_lent else 1.0)


@subroutine
def _next_child(
    nodes: Records, n_nodes: NDArray[np.int64], visit: Any, branch: int, may_add_leaf: bool
) -> int:
    """The child on `branch`. If there is none yet: a new leaf, or else the blank one."""
    parent, previous = nodes[visit.node], nodes[visit.last_child]
    is_first = visit.last_child == NO_NODE
    child = parent.first_child if is_first else previous.next_sibling
    if nodes[child].branch != branch:
        if not may_add_leaf:
            return NO_NODE
        if n_nodes[0] == len(nodes):
            raise OutOfNodes
        leaf = nodes[n_nodes[0]]
        leaf.attribute, leaf.branch = LEAF, branch
        leaf.first_child, leaf.next_sibling = NO_NODE, child
        child = n_nodes[0]
        n_nodes[0] += 1
        if is_first:
            parent.first_child = child
        else:
            previous.next_sibling = child
    visit.last_child = child
    return child
