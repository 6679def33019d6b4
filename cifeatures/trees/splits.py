"""Scoring a test by its gain and gain ratio, in bits. `cuts.py` does so for numeric attributes.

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


@subroutine
def score_nominal(
    codes: Codes,
    members: Codes,
    entries: Records,
    tallies: Tallies,
    weight: float,
    column: Any,
    min_leaf: float,
) -> None:
    """Score a branch for each value. Two of them must hold `min_leaf` cases."""
    by_cell, by_value, by_class, _, filled, _, _, table = tallies
    n_classes, n_filled = len(by_class), 0
    n_cells = (column.n_levels + 1) * n_classes
    # Only the cells in use are read, which keeps small nodes cheap with many values or classes.
    # They are listed on the way if the members are few, and afterwards if not.
    is_sparse = len(members) < 2 * n_cells
    for i in range(len(members)):
        member = unsigned(members[i])
        cell = unsigned((codes[member] + 1) * n_classes + entries[member].label)
        if is_sparse:
            filled[unsigned(n_filled)] = cell
            n_filled += by_cell[cell] == 0
        by_cell[cell] += entries[member].weight
    for j in range(0 if is_sparse else n_cells):
        filled[unsigned(n_filled)] = j
        n_filled += by_cell[j] != 0

    known = cell_terms = 0.0
    for j in range(n_filled):
        cell = unsigned(filled[j])
        code, label = filled[j] // n_classes - 1, unsigned(filled[j] % n_classes)
        if code != MISSING:
            known += by_cell[cell]
            by_value[unsigned(code)] += by_cell[cell]
            by_class[label] += by_cell[cell]
            cell_terms += f(by_cell[cell], table)
        by_cell[cell] = 0.0

    branch_terms, class_terms, n_large_branches = 0.0, 0.0, 0
    for j in range(n_filled):
        code, label = filled[j] // n_classes - 1, unsigned(filled[j] % n_classes)
        n_large_branches += by_value[code] > min_leaf - TOLERANCE  # MISSING finds the spare zero
        branch_terms += f(by_value[code], table)
        class_terms += f(by_class[label], table)
        by_value[code] = by_class[label] = 0.0

    column.gain = NO_TEST
    if n_large_branches >= 2:
        saved_bits = (f(known, table) - class_terms) - (branch_terms - cell_terms)
        column.gain = saved_bits / weight
        column.gain_ratio = gain_ratio(column.gain, branch_terms, known, weight, table)


@subroutine
def gain_ratio(
    gain: float, branch_terms: float, known: float, total: float, table: Floats
) -> float:
    """Gain over split information, in which the unknown cases count as one more branch."""
    split_bits = f(total, table) - branch_terms - f(total - known, table)
    if gain * total < TOLERANCE or split_bits < TOLERANCE:
        return 0.0
    return gain * total / split_bits


@subroutine
def f(weight: float, table: Floats) -> float:
    whole = int(weight)
    if whole == weight:
        return table[whole]
    return weight * math.log2(weight) if weight >= TOLERANCE else 0.0
