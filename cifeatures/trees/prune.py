"""C4.5's error-based pruning (Quinlan, 1993, chapter 4).

A node's errors on new cases are estimated by an upper confidence limit on its training errors. A
leaf, or the node's largest branch, replaces a subtree if its estimate is at most 0.1 errors worse.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

from cifeatures.jit import kernel, subroutine
from cifeatures.trees.kernels.table import TOLERANCE, Records
from cifeatures.trees.kernels.walk import (
    LEAF,
    NO_NODE,
    Walk,
    current,
    enter,
    enter_next_branch,
    is_walking,
    leave,
    partition,
)

PRUNING_SLACK = 0.1 + TOLERANCE  # the simpler tree wins unless worse by this many errors


class Confidence(NamedTuple):
    """A confidence level, with the normal deviate that leaves that much in the upper tail."""

    level: float
    z: float

    @classmethod
    def of(cls, level: float) -> "Confidence":
        return cls(float(level), -NormalDist().inv_cdf(level))


@subroutine
def pessimistic_errors(weight: float, errors: float, confidence: Confidence) -> float:
    """The upper confidence limit on the errors of a leaf or rule that covers `weight` cases.

    It is the upper end of Wilson's interval for the error rate, with a continuity correction.
    """
    if weight < TOLERANCE:
        return 0.0
    # The normal approximation fails below one error, so there we interpolate from the exact limit.
    at_least_one = errors if errors > 1 else 1.0
    if at_least_one + 0.5 >= weight:
        limit = weight if weight > at_least_one else at_least_one
    else:
        rate, z = (at_least_one + 0.5) / weight, confidence.z
        spread = z * math.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
        limit = weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight)
    if errors >= 1:
        return limit
    limit_for_none = weight * (1 - confidence.level ** (1 / weight))
    return limit_for_none + errors * (limit - limit_for_none)


@kernel
def prune(walk: Walk, confidence: Confidence, subtree_raising: bool) -> None:
    """From the leaves up, prefer a leaf, then the largest branch, unless it errs clearly more."""
    while is_walking(walk):
        visit = current(walk)
        node = walk.nodes[visit.node]
        if visit.is_new:
            partition(walk)
        if enter_next_branch(walk, may_add_leaf=True):
            continue

        # Every branch is pruned.
        estimate = as_leaf = pessimistic_errors(visit.weight, visit.errors, confidence)
        if node.attribute != LEAF:
            as_subtree, largest = visit.subtree_errors, largest_child(walk.nodes, node.first_child)
            as_branch = errors_if_raised(walk, largest, confidence) if subtree_raising else math.inf
            if as_leaf < as_subtree + PRUNING_SLACK and as_leaf < as_branch + PRUNING_SLACK:
                node.attribute = LEAF
            elif as_branch < as_subtree + PRUNING_SLACK:
                raise_subtree(walk, largest)
                continue  # its branches have more cases now, so prune them again
            else:
                estimate = as_subtree
        node.estimated_errors = estimate
        node.weight, node.n_cases = visit.weight, visit.stop - visit.start
        leave(walk, estimate)


@subroutine
def largest_child(nodes: Records, child: int) -> int:
    """The heaviest of `child` and its later siblings; the last on a tie."""
    largest = child
    while child != NO_NODE:
        if nodes[child].weight > nodes[largest].weight - TOLERANCE:
            largest = child
        child = nodes[child].next_sibling
    return largest


@subroutine
def errors_if_raised(walk: Walk, child: int, confidence: Confidence) -> float:
    """The estimated errors of the subtree at `child`, given all the current node's cases."""
    top, total, parent = walk.place[0].depth, 0.0, current(walk)
    enter(walk, child, parent.start, parent.stop)
    while walk.place[0].depth > top:
        visit = current(walk)
        node = walk.nodes[visit.node]
        has_no_new_case = (
            visit.stop - visit.start == node.n_cases and abs(visit.weight - node.weight) < 1e-9
        )
        if node.attribute == LEAF:
            total += pessimistic_errors(visit.weight, visit.errors, confidence)
        elif has_no_new_case:
            total += node.estimated_errors
        else:
            if visit.is_new:
                partition(walk)
            if enter_next_branch(walk, may_add_leaf=False):
                continue
        leave(walk, 0.0)
    return total


@subroutine
def raise_subtree(walk: Walk, child: int) -> None:
    """Put `child` in the place of the current node, and enter that afresh."""
    visit = current(walk)
    node, raised = walk.nodes[visit.node], walk.nodes[child]
    node.attribute, node.first_child = raised.attribute, raised.first_child
    node.threshold, node.margin = raised.threshold, raised.margin
    leave(walk, 0.0)
    enter(walk, visit.node, visit.start, visit.stop)
