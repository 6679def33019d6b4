"""Scoring the test that one attribute offers at a node: its gain and gain ratio, in bits.

With f(n) = n log2 n, a group of weight W whose classes weigh w1, w2, ... holds
f(W) - f(w1) - f(w2) - ... bits of class information.
"""

import math
from typing import Any

from cifeatures.trees.compiling import subroutine
from cifeatures.trees.walk import UNKNOWN, sort_cases
from cifeatures.trees.workspace import TOLERANCE, Floats, Records, Tallies, Walk

NO_TEST = -1.0  # the gain of an attribute that offers no valid test
MIN_GAP = 1e-5  # no cut falls between numbers closer than this


@subroutine
def score_nominal(
    walk: Walk, tallies: Tallies, visit: Any, attribute: int, column: Any, min_leaf: float
) -> None:
    """Score a branch for each value. Two of them must hold `min_leaf` cases."""
    cases, codes = walk.cases, walk.codes[attribute]
    by_cell, by_value, by_class, filled_cells, table = tallies
    n_classes, n_filled = len(by_class), 0
    # Listing the cells in use keeps small nodes cheap when there are many values or classes.
    for i in range(visit.start, visit.stop):
        cell = (codes[cases[i].row] + 1) * n_classes + cases[i].label
        if by_cell[cell] == 0:
            filled_cells[n_filled] = i
            n_filled += 1
        by_cell[cell] += cases[i].weight

    known = cell_terms = 0.0
    for j in range(n_filled):
        case = cases[filled_cells[j]]
        value = codes[case.row] + 1
        cell = value * n_classes + case.label
        if value != UNKNOWN:
            known += by_cell[cell]
            by_value[value] += by_cell[cell]
            by_class[case.label] += by_cell[cell]
            cell_terms += _f(by_cell[cell], table)
        by_cell[cell] = 0.0

    branch_terms, class_terms, n_large_branches = 0.0, 0.0, 0
    for j in range(n_filled):
        case = cases[filled_cells[j]]
        value = codes[case.row] + 1
        n_large_branches += by_value[value] > min_leaf - TOLERANCE
        branch_terms += _f(by_value[value], table)
        class_terms += _f(by_class[case.label], table)
        by_value[value] = by_class[case.label] = 0.0

    column.gain = NO_TEST
    if n_large_branches >= 2:
        saved_bits = (_f(known, table) - class_terms) - (branch_terms - cell_terms)
        column.gain = saved_bits / visit.weight
        column.gain_ratio = _gain_ratio(column.gain, branch_terms, known, visit.weight, table)


@subroutine
def score_numeric(
    walk: Walk,
    tallies: Tallies,
    visit: Any,
    attribute: int,
    column: Any,
    min_leaf: float,
    levels: Records,
) -> None:
    """Score the cut with the highest gain, less the cost of saying which cut it is."""
    cases, codes, table = walk.cases, walk.codes[attribute], tallies.n_log_n
    left, right = tallies.by_cell, tallies.by_class
    known, first_known = 0.0, visit.start
    for i in range(visit.start, visit.stop):
        cases[i].key = codes[cases[i].row] + 1
        if cases[i].key == UNKNOWN:
            first_known += 1
        else:
            known += cases[i].weight
            right[cases[i].label] += cases[i].weight
    sort_cases(cases, walk.buckets, visit, column.n_levels)

    min_side = 0.1 * known / len(right)
    if min_side < min_leaf + TOLERANCE:
        min_side = min_leaf
    elif min_side > 25:
        min_side = 25.0
    cell_terms = 0.0
    for label in range(len(right)):
        cell_terms += _f(right[label], table)
    bits_before = _f(known, table) - cell_terms

    # Move one case at a time to the left; only its own class's terms change.
    below = best_gain = best_terms = low = high = 0.0
    n_cuts, before_levels = 0, column.offset - 1
    for i in range(first_known, visit.stop - 1):
        label, weight = cases[i].label, cases[i].weight
        cell_terms -= _f(left[label], table) + _f(right[label], table)
        left[label] += weight
        right[label] -= weight
        cell_terms += _f(left[label], table) + _f(right[label], table)
        below += weight
        value = levels[before_levels + cases[i].key].value
        following = levels[before_levels + cases[i + 1].key].value
        if (
            value + MIN_GAP < following
            and min_side - TOLERANCE < below < known - min_side + TOLERANCE
        ):
            n_cuts += 1
            branch_terms = _f(below, table) + _f(known - below, table)
            gain = (bits_before - (branch_terms - cell_terms)) / visit.weight
            if gain > best_gain + TOLERANCE:
                best_gain, best_terms, low, high = gain, branch_terms, value, following
    for label in range(len(right)):
        left[label] = right[label] = 0.0

    column.gain = NO_TEST
    gain = best_gain - math.log2(n_cuts) / visit.weight if n_cuts else 0.0
    if gain >= TOLERANCE:
        column.gain = gain
        column.gain_ratio = _gain_ratio(gain, best_terms, known, visit.weight, table)
        midpoint = low / 2 + high / 2
        column.threshold = midpoint if midpoint < high else low


@subroutine
def _gain_ratio(
    gain: float, branch_terms: float, known: float, total: float, table: Floats
) -> float:
    """Gain over split information, in which the unknown cases count as one more branch."""
    split_bits = _f(total, table) - branch_terms - _f(total - known, table)
    if gain * total < TOLERANCE or split_bits < TOLERANCE:
        return 0.0
    return gain * total / split_bits


@subroutine
def _f(weight: float, table: Floats) -> float:
    whole = int(weight)
    if whole == weight:
        return table[whole]
    return weight * math.log2(weight) if weight >= TOLERANCE else 0.0
