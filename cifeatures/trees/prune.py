"""Error-based pruning: a leaf or the largest branch replaces a subtree if it is no worse."""

import math
from statistics import NormalDist
from typing import NamedTuple

from cifeatures.compiling import formula, inlined, kernel, subroutine
from cifeatures.trees.walk import START, UNDIVIDED, enter, enter_next_branch, enter_root
from cifeatures.trees.workspace import (
    LEAF,
    NO_NODE,
    TOLERANCE,
    WORK_BETWEEN_PAUSES,
    Records,
    Walk,
)

MARGIN = 0.1 + TOLERANCE  # the simpler tree wins unless it is worse by this many errors


class Confidence(NamedTuple):
    """A confidence level, with the normal deviate that leaves that much in the upper tail."""

    level: float
    z: float

    @classmethod
    def of(cls, level: float) -> "Confidence":
        return cls(float(level), -NormalDist().inv_cdf(level))


@formula
def pessimistic_errors(weight: float, errors: float, confidence: Confidence) -> float:
    """The upper confidence limit on the errors of a leaf or rule that covers `weight` cases."""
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
def prune(depth: int, walk: Walk, confidence: Confidence, subtree_raising: bool) -> int:
    """From the leaves up, keep whichever of leaf, largest branch and subtree promises best.

    It pauses as `grow` does.
    """
    depth, work = enter_root(walk) if depth == START else depth, 0
    while depth >= 0 and work < WORK_BETWEEN_PAUSES:
        if enter_next_branch(walk, depth, True):
            depth += 1
            continue

        # Every branch is pruned.
        visit = walk.path[depth]
        node = walk.nodes[visit.node]
        work += 10 * (visit.stop - visit.start)
        estimate = as_leaf = pessimistic_errors(visit.weight, visit.errors, confidence)
        if node.attribute != LEAF:
            as_subtree, as_branch = visit.subtree_errors, math.inf
            largest = largest_child(walk.nodes, node.first_child)
            if subtree_raising:
                enter(walk, depth + 1, largest, visit.start, visit.stop)
                as_branch = errors_if_raised(walk, depth + 1, confidence)

            if as_leaf < as_subtree + MARGIN and as_leaf < as_branch + MARGIN:
                node.attribute = LEAF
            elif as_branch < as_subtree + MARGIN:
                raised = walk.nodes[largest]
                node.attribute, node.first_child = raised.attribute, raised.first_child
                node.threshold, node.margin = raised.threshold, raised.margin
                enter(walk, depth, visit.node, visit.start, visit.stop)
                continue  # its branches have more cases now, so prune them again
            else:
                estimate = as_subtree

        node.estimated_errors = estimate
        node.weight, node.n_cases = visit.weight, visit.stop - visit.start
        depth -= 1
        if depth >= 0:
            walk.path[depth].subtree_errors += estimate
    return depth


@subroutine
def largest_child(nodes: Records, child: int) -> int:
    """The heaviest of `child` and its later siblings; the last on a tie."""
    largest = child
    while child != NO_NODE:
        if nodes[child].weight > nodes[largest].weight - TOLERANCE:
            largest = child
        child = nodes[child].next_sibling
    return largest


@inlined
def errors_if_raised(walk: Walk, top: int, confidence: Confidence) -> float:
    """The estimated errors of the subtree at path[top], given the cases it was entered with."""
    total, depth = 0.0, top
    while depth >= top:
        visit = walk.path[depth]
        node = walk.nodes[visit.node]
        if node.attribute == LEAF:
            total += pessimistic_errors(visit.weight, visit.errors, confidence)
        elif (
            visit.next_case == UNDIVIDED
            and visit.stop - visit.start == node.n_cases
            and -1e-9 < visit.weight - node.weight < 1e-9
        ):
            total += node.estimated_errors  # no extra case came this way
        elif enter_next_branch(walk, depth, False):
            depth += 1
            continue
        depth -= 1
    return total
