"""Walking a tree depth first while dividing the training cases among its branches.

`enter_next_branch` and `leave` stand for the call and the return of a recursive routine. Real
recursion could overflow the stack in a deep tree, and could not pause to be cancelled.

A node's cases are one stretch of `walk.cases`, rearranged in place. Cases that lack the tested
value are lent to each branch in turn at a reduced weight, so memory does not grow with depth.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import Codes
from cifeatures.information import Floats
from cifeatures.jit import kernel, subroutine
from cifeatures.trees.kernels.sorting import MAX_DIGIT_BITS, sort_by_key
from cifeatures.trees.kernels.table import Records, record

LEAF = -1  # in place of an attribute
NO_NODE, ROOT = 0, 1  # node 0 is a blank leaf, which also ends every list of children
WORK_BETWEEN_PAUSES = 5_000_000  # values read

# A training row. Its weight falls below 1 under a test for which it has no value.
CASE = record("row label key", "weight")
# A nominal test has the threshold NaN. Only branches that hold cases have a child, so a test on
# thousands of values costs no more than its cases do.
NODE = record(
    "attribute branch first_child next_sibling n_cases", "threshold margin weight estimated_errors"
)
# A node on the path from the root, with cases[start:stop]. `errors` are those that it would
# make as a leaf; `share` is the part of its parent's unknown cases that it was lent.
VISIT = record(
    "node start stop is_new n_unknown next_case last_child position",
    "weight errors subtree_errors known_weight share",
)
PLACE = record("depth n_nodes", "work")


class OutOfNodes(Exception):
    """The tree needs more nodes than the walk has room for."""


class Walk(NamedTuple):
    """A tree, and a place in it with the cases that reach that place."""

    nodes: Records
    path: Records  # the call stack
    place: Records  # a single record, so that kernels can change it
    values: Floats  # (n_attributes, n_rows): numbers or codes, NaN if missing
    cases: Records
    class_weights: Floats  # of the node entered last
    spare: Records  # room for sorting
    buckets: NDArray[np.int64]  # likewise

    @classmethod
    def of(cls, values: Floats, y: Codes, n_classes: int, max_nodes: int) -> "Walk":
        cases, nodes = np.zeros(len(y), CASE), np.zeros(max_nodes, NODE)
        cases["row"], cases["label"] = np.arange(len(y)), y
        nodes["attribute"][: ROOT + 1] = nodes["branch"][: ROOT + 1] = LEAF
        return cls(
            nodes=nodes,
            path=np.zeros(len(y) + 3, VISIT),  # a child always has fewer cases than its parent
            place=np.array([(0.0, -1, ROOT + 1)], PLACE),
            values=values,
            cases=cases,
            class_weights=np.zeros(n_classes),
            spare=np.empty_like(cases),
            buckets=np.empty(2**MAX_DIGIT_BITS, np.int64),
        )


@kernel
def enter_root(walk: Walk) -> None:
    for case in walk.cases:
        case.weight = 1.0  # lending cases out and back leaves rounding errors
    enter(walk, ROOT, 0, len(walk.cases))


@subroutine
def is_walking(walk: Walk) -> bool:
    """False once the root is left, and now and then for a pause."""
    return walk.place[0].depth >= 0 and walk.place[0].work < WORK_BETWEEN_PAUSES


@subroutine
def current(walk: Walk) -> Any:
    """The visit at the end of the path."""
    return walk.path[walk.place[0].depth]


@subroutine
def enter(walk: Walk, node: int, start: int, stop: int) -> None:
    """Put `node` on the path with cases[start:stop], and weigh their classes."""
    class_weights, place = walk.class_weights, walk.place[0]
    for label in range(len(class_weights)):
        class_weights[label] = 0.0
    for case in walk.cases[start:stop]:
        class_weights[case.label] += case.weight
    total = majority = 0.0
    for weight in class_weights:
        total, majority = total + weight, max(majority, weight)
    place.depth, place.work = place.depth + 1, place.work + stop - start
    visit = walk.path[place.depth]
    visit.node, visit.start, visit.stop = node, start, stop
    visit.weight, visit.errors, visit.subtree_errors = total, total - majority, 0.0
    visit.is_new, visit.next_case, visit.last_child = True, stop, NO_NODE


@subroutine
def leave(walk: Walk, errors: float) -> None:
    """Go back to the parent, and add to the errors of its subtree."""
    walk.place[0].depth -= 1
    if walk.place[0].depth >= 0:
        walk.path[walk.place[0].depth].subtree_errors += errors


@subroutine
def partition(walk: Walk) -> None:
    """Order the cases by the branch that they take, after those for which that is unknown."""
    visit = current(walk)
    node = walk.nodes[visit.node]
    visit.is_new, visit.n_unknown, visit.known_weight = False, 0, 0.0
    if node.attribute == LEAF:
        return
    cases, values = walk.cases[visit.start : visit.stop], walk.values[node.attribute]
    for case in cases:
        value = values[case.row]
        if math.isnan(value):
            case.key = 0
            visit.n_unknown += 1
        else:
            case.key = 1 + (int(value) if math.isnan(node.threshold) else value > node.threshold)
            visit.known_weight += case.weight
    sort_by_key(cases, walk.spare, walk.buckets)
    visit.next_case = visit.start + visit.n_unknown


@subroutine
def enter_next_branch(walk: Walk, may_add_leaf: bool) -> bool:
    """After `partition`, enter the next branch that has cases. False if none is left."""
    visit = current(walk)
    node = walk.nodes[visit.node]
    cases, below = walk.cases, walk.path[walk.place[0].depth + 1]
    if visit.n_unknown and visit.next_case > visit.start + visit.n_unknown:
        # The branch that was just left still has the unknown cases, and `below` is its visit.
        last_branch = cases[below.start : below.stop]
        _take_back_unknown(last_branch, below.share, walk.values[node.attribute])
    if visit.next_case == visit.stop:
        return False

    # The unknown cases now lie just before this branch's own.
    start, stop, weight = visit.next_case - visit.n_unknown, visit.next_case, 0.0
    key = cases[stop].key
    while stop < visit.stop and cases[stop].key == key:
        weight += cases[stop].weight
        stop += 1
    below.share = weight / visit.known_weight
    for case in cases[start : visit.next_case]:
        case.weight *= below.share
    visit.next_case = stop
    enter(walk, _child(walk.nodes, walk.place[0], visit, key - 1, may_add_leaf), start, stop)
    return True


@subroutine
def _take_back_unknown(cases: Records, share: float, values: Floats) -> None:
    """Move the cases that were lent to a branch to its end, and restore their weight."""
    end = len(cases)
    for i in range(len(cases) - 1, -1, -1):
        if math.isnan(values[cases[i].row]):
            end -= 1
            lent, other = cases[i], cases[end]
            row, label, weight = lent.row, lent.label, lent.weight
            lent.row, lent.label, lent.weight = other.row, other.label, other.weight
            other.row, other.label, other.weight = row, label, weight / share


@subroutine
def _child(nodes: Records, place: Any, visit: Any, branch: int, may_add_leaf: bool) -> int:
    """The child on `branch`. If there is none yet: a new leaf, or else the blank one."""
    parent, previous = nodes[visit.node], nodes[visit.last_child]
    is_first = visit.last_child == NO_NODE
    child = parent.first_child if is_first else previous.next_sibling
    if nodes[child].branch != branch:
        if not may_add_leaf:
            return NO_NODE
        if place.n_nodes == len(nodes):
            raise OutOfNodes
        leaf = nodes[place.n_nodes]
        leaf.attribute, leaf.branch = LEAF, branch
        leaf.first_child, leaf.next_sibling = NO_NODE, child
        child, place.n_nodes = place.n_nodes, place.n_nodes + 1
        if is_first:
            parent.first_child = child
        else:
            previous.next_sibling = child
    visit.last_child = child
    return child
