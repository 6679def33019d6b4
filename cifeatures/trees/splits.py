"""Scoring the test that one attribute offers at a node: its gain and gain ratio, in bits.

With f(n) = n log2 n, a group of weight W whose classes weigh w1, w2, ... holds
f(W) - f(w1) - f(w2) - ... bits of class information.
"""

import math
from typing import Any

from numpy import uint32 as unsigned  # an index that needs no check for counting from the end

from cifeatures.compiling import subroutine
from cifeatures.data.attributes import MISSING, Codes
from cifeatures.trees.workspace import TOLERANCE, Floats, Records, Tallies

NO_TEST = -1.0  # the gain of an attribute that offers no valid test
MIN_GAP = 1e-5  # no cut falls between numbers closer than this
LN_2 = math.log(2)


@subroutine
def score_nominal(
    codes: Codes, members: Records, tallies: Tallies, weight: float, column: Any, min_leaf: float
) -> None:
    """Score a branch for each value. Two of them must hold `min_leaf` cases."""
    by_cell, by_value, by_class, _, filled, _, table = tallies
    n_classes, n_filled = len(by_class), 0
    # Listing a member of each cell in use keeps small nodes cheap with many values or classes.
    for i in range(len(members)):
        member = members[i]
        cell = unsigned((codes[unsigned(member.key)] + 1) * n_classes + member.label)
        filled[unsigned(n_filled)] = i
        n_filled += by_cell[cell] == 0
        by_cell[cell] += member.weight

    known = cell_terms = 0.0
    for j in range(n_filled):
        member = members[unsigned(filled[j])]
        code = codes[unsigned(member.key)]
        cell = unsigned((code + 1) * n_classes + member.label)
        if code != MISSING:
            known += by_cell[cell]
            by_value[unsigned(code)] += by_cell[cell]
            by_class[unsigned(member.label)] += by_cell[cell]
            cell_terms += _f(by_cell[cell], table)
        by_cell[cell] = 0.0

    branch_terms, class_terms, n_large_branches = 0.0, 0.0, 0
    for j in range(n_filled):
        member = members[unsigned(filled[j])]
        code, label = codes[unsigned(member.key)], unsigned(member.label)
        n_large_branches += by_value[code] > min_leaf - TOLERANCE  # MISSING finds the spare zero
        branch_terms += _f(by_value[code], table)
        class_terms += _f(by_class[label], table)
        by_value[code] = by_class[label] = 0.0

    column.gain = NO_TEST
    if n_large_branches >= 2:
        saved_bits = (_f(known, table) - class_terms) - (branch_terms - cell_terms)
        column.gain = saved_bits / weight
        column.gain_ratio = _gain_ratio(column.gain, branch_terms, known, weight, table)


@subroutine
def score_numeric(
    values: Floats, members: Records, tallies: Tallies, weight: float, column: Any, min_leaf: float
) -> None:
    """Score the cut with the highest gain, less the cost of saying which cut it is.

    `tallies.listed` has the members in rising order.
    """
    points, table, sides = tallies.points, tallies.n_log_n, tallies.sides
    total, left, terms, inverse = sides[0], sides[1], sides[2], sides[3]  # each by class
    n_classes, n_known = len(total), 0
    for label in range(n_classes):
        total[label] = left[label] = 0.0
    for i in range(len(members)):
        member, point = members[unsigned(tallies.listed[i])], points[i]
        point.value = values[unsigned(member.row)]
        point.weight, point.label = member.weight, member.label
    while n_known < len(members) and not math.isnan(points[unsigned(n_known)].value):
        total[unsigned(points[unsigned(n_known)].label)] += points[unsigned(n_known)].weight
        n_known += 1
    known = cell_terms = 0.0
    for label in range(n_classes):
        terms[label], inverse[label] = _f(total[label], table), 1 / total[label]
        known, cell_terms = known + total[label], cell_terms + terms[label]
    bits_before = _f(known, table) - cell_terms

    min_side = 0.1 * known / n_classes
    min_side = min_leaf if min_side < min_leaf + TOLERANCE else min(min_side, 25.0)
    below = squares = best_gain = best_terms = low = high = 0.0
    n_cuts, last_scored = 0, -1
    for i in range(n_known - 1):  # move one case at a time to the left
        point, following = points[i], points[i + 1].value
        moved = unsigned(point.label)
        squares += point.weight * (2 * left[moved] + point.weight) * inverse[moved]
        left[moved] += point.weight
        below += point.weight
        is_cut = (
            (point.value + MIN_GAP < following)
            & (min_side - TOLERANCE < below)
            & (below < known - min_side + TOLERANCE)
        )
        n_cuts += is_cut
        # A cut saves no more nats than its chi-squared, which rules out most without a logarithm.
        to_beat = best_gain * weight * LN_2 * below * (known - below)
        if is_cut & ((squares * known - below * below) * known >= to_beat):
            for j in range(min(i - last_scored, n_classes)):  # only classes that moved change
                label = points[i - j].label if i - last_scored < n_classes else j
                cell_terms -= terms[label]
                terms[label] = _f(left[label], table) + _f(total[label] - left[label], table)
                cell_terms += terms[label]
            last_scored, branch_terms = i, _f(below, table) + _f(known - below, table)
            gain = (bits_before - (branch_terms - cell_terms)) / weight
            if gain > best_gain + TOLERANCE:
                best_gain, best_terms, low, high = gain, branch_terms, point.value, following

    column.gain = NO_TEST
    gain = best_gain - math.log2(n_cuts) / weight if n_cuts else 0.0
    if gain >= TOLERANCE:
        column.gain = gain
        column.gain_ratio = _gain_ratio(gain, best_terms, known, weight, table)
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
