"""Scoring the test that an attribute offers at a node, by its gain and gain ratio.

A group of weight W whose classes weigh w1, w2, ... holds W log W - w1 log w1 - w2 log w2 - ... bits
of class information: its weight times its entropy. So every score is a sum of `w_log_w` terms:
`class_terms` over the classes, `branch_terms` over the branches, and `cell_terms` over their pairs.

    bits before = w_log_w(known weight) - class_terms
    bits after  = branch_terms - cell_terms
    gain        = (bits before - bits after) / the weight of all cases, known or not
"""

import math
from typing import Any

from numpy import uint32 as unsigned  # an index that needs no check for counting from the end

from cifeatures.data.attributes import MISSING
from cifeatures.information import Floats
from cifeatures.jit import subroutine
from cifeatures.trees.kernels.sorting import sort_by_key
from cifeatures.trees.kernels.table import TOLERANCE, Records, TrainingTable
from cifeatures.trees.kernels.thresholds import midpoint
from cifeatures.trees.kernels.walk import Walk, current

NO_TEST = -1.0  # the gain of an attribute that offers no valid test


@subroutine
def score_tests(walk: Walk, table: TrainingTable, min_leaf: float) -> None:
    """Note in each of `table.columns` how good its test is at the current node."""
    visit = current(walk)
    cases = walk.cases[visit.start : visit.stop]
    for attribute in range(len(table.columns)):
        column, codes = table.columns[attribute], table.codes[attribute]
        column.gain = NO_TEST
        for case in cases:
            case.key = codes[unsigned(case.row)] - MISSING  # so that the unknown sort first
        if column.is_numeric:
            sort_by_key(cases, walk.spare, walk.buckets)
            _score_cuts(cases, visit.weight, walk.values[attribute], column, table, min_leaf)
        else:
            _score_branches(cases, visit.weight, column, table, min_leaf)
    walk.place[0].work += len(cases) * len(table.columns)


@subroutine
def _score_branches(
    cases: Records, weight: float, column: Any, table: TrainingTable, min_leaf: float
) -> None:
    """A nominal test has a branch for each value. Two of them must hold `min_leaf` cases."""
    by_cell, by_value, by_class = table.by_cell, table.by_value, table.by_class[0]
    # Only the cells in use are read, which keeps small nodes cheap with many values or classes.
    filled, n_filled, n_classes, logs = table.filled, 0, len(by_class), table.n_log_n
    for case in cases:
        cell = unsigned(case.key * n_classes + case.label)
        filled[unsigned(n_filled)] = cell
        n_filled += by_cell[cell] == 0
        by_cell[cell] += case.weight

    known = cell_terms = 0.0
    for j in range(n_filled):
        key, label = divmod(unsigned(filled[j]), unsigned(n_classes))
        if key:
            known += by_cell[filled[j]]
            by_value[key] += by_cell[filled[j]]
            by_class[label] += by_cell[filled[j]]
            cell_terms += w_log_w(by_cell[filled[j]], logs)
        by_cell[filled[j]] = 0.0

    branch_terms, class_terms, n_large_branches = 0.0, 0.0, 0
    for j in range(n_filled):
        key, label = divmod(unsigned(filled[j]), unsigned(n_classes))
        n_large_branches += by_value[key] > min_leaf - TOLERANCE
        branch_terms += w_log_w(by_value[key], logs)
        class_terms += w_log_w(by_class[label], logs)
        by_value[key] = by_class[label] = 0.0  # so that each value and class counts once

    if n_large_branches >= 2:
        saved_bits = (w_log_w(known, logs) - class_terms) - (branch_terms - cell_terms)
        column.gain = saved_bits / weight
        column.gain_ratio = _weighted_gain_ratio(column.gain, branch_terms, known, weight, logs)


@subroutine
def _score_cuts(
    cases: Records,
    weight: float,
    values: Floats,
    column: Any,
    table: TrainingTable,
    min_leaf: float,
) -> None:
    """A numeric test cuts the sorted cases where the gain is highest.

    Saying which cut that is takes log2(number of cuts) bits, which are subtracted (Quinlan, 1996).
    Each side needs a tenth of the average class's weight, but from `min_leaf` up to 25 cases.
    """
    left, right, logs = table.by_class[0], table.by_class[1], table.n_log_n
    terms = table.by_class[2]  # each class's share of `cell_terms`
    first, known, cell_terms = 0, 0.0, 0.0
    for case in cases:
        first += case.key == 0
        right[unsigned(case.label)] += case.weight * (case.key != 0)
    for label in range(len(right)):
        terms[label] = w_log_w(right[label], logs)
        known, cell_terms = known + right[label], cell_terms + terms[label]
    bits_before = w_log_w(known, logs) - cell_terms
    min_side = 0.1 * known / len(right)
    min_side = (min_leaf if min_side < min_leaf + TOLERANCE else min(min_side, 25.0)) - TOLERANCE

    n_cuts, below, best, best_bits, best_branch_terms = 0, 0.0, 0, 0.0, 0.0
    for i in range(first, len(cases) - 1):  # move one case at a time from right to left
        label, moved = cases[i].label, cases[i].weight
        cell_terms -= terms[label]
        left[label], right[label], below = left[label] + moved, right[label] - moved, below + moved
        terms[label] = w_log_w(left[label], logs) + w_log_w(right[label], logs)
        cell_terms += terms[label]
        if cases[i].key < cases[i + 1].key and min_side < below < known - min_side:
            n_cuts += 1
            branch_terms = w_log_w(below, logs) + w_log_w(known - below, logs)
            bits = bits_before - (branch_terms - cell_terms)
            if bits > best_bits + TOLERANCE * weight:  # gains are per unit of weight
                best, best_bits, best_branch_terms = i, bits, branch_terms
    for label in range(len(right)):
        left[label] = right[label] = 0.0

    gain = (best_bits - math.log2(max(n_cuts, 1))) / weight
    if gain >= TOLERANCE:
        column.gain = gain
        column.gain_ratio = _weighted_gain_ratio(gain, best_branch_terms, known, weight, logs)
        column.midpoint = midpoint(values[cases[best].row], values[cases[best + 1].row], column)


@subroutine
def _weighted_gain_ratio(
    gain: float, branch_terms: float, known: float, total: float, logs: Floats
) -> float:
    """Gain over split information, in which the unknown cases count as one more branch.

    Unlike `information.Splits.gain_ratio`, it takes fractional weights and has J48's tolerance.
    """
    split_bits = w_log_w(total, logs) - branch_terms - w_log_w(total - known, logs)
    if gain * total < TOLERANCE or split_bits < TOLERANCE:
        return 0.0
    return gain * total / split_bits


@subroutine
def w_log_w(weight: float, logs: Floats) -> float:
    """`information.n_log_n` for one weight, which may be fractional. `logs` has the whole ones."""
    whole = int(weight)
    if whole == weight:
        return logs[unsigned(whole)]
    return weight * math.log2(weight) if weight >= TOLERANCE else 0.0
