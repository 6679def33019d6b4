"""Scoring the test that a numeric attribute offers at a node: its best cut, if that pays.

C4.5 charges a cut the bits that it takes to say which of the possible cuts it is. Most attributes
at most nodes cannot pay, and that shows from their classes in order and a few of their values.
"""

import math
from typing import Any

from numpy import uint32 as unsigned  # an index that needs no check for counting from the end

from cifeatures.compiling import AHEAD, inlined, prefetch, subroutine
from cifeatures.data.attributes import MISSING, Codes
from cifeatures.trees.splits import NO_TEST, f, gain_ratio
from cifeatures.trees.thresholds import midpoint, rounding_error
from cifeatures.trees.workspace import TOLERANCE, Floats, Records, Tallies

NO_CUT = -math.inf  # in place of a limit
FEW_CUTS = 32  # counting this many is quicker than learning that fewer would do
LN_2 = math.log(2)


@inlined
def score_numeric(
    values: Floats,
    rising: Codes,
    entries: Records,
    tallies: Tallies,
    weight: float,
    column: Any,
    min_leaf: float,
) -> None:
    """Score the cut with the highest gain, less its cost. `rising` lists `entries` in order."""
    column.gain = NO_TEST
    points, limits, sides, table = tallies.points, tallies.limits, tallies.sides, tallies.n_log_n
    n_places, known = _line_up(entries, rising, points, sides[0])
    min_side = 0.1 * known / sides.shape[1]
    min_side = min_leaf if min_side < min_leaf + TOLERANCE else min(min_side, 25.0)
    if known < 2 * (min_side - TOLERANCE):
        return
    limits = limits[:n_places]
    most_bits = _limit_savings(points, limits, sides, known, min_side)

    # Values are slow to read. So find the most that any place saves, as if none were tied, and
    # stop counting cuts once there are too many for that to pay. The exact saving is of no use
    # below `low_cost`, or above the `top_cost` that there would be with a cut at every place.
    low_cost, top_cost = math.log2(min(FEW_CUTS, 1 + n_places / 4)), math.log2(n_places)
    if low_cost < most_bits < 3 * top_cost:  # a higher limit nearly always means a cut that pays
        _, most_bits = _best_cut(points, limits, sides, table, known, weight, low_cost, top_cost)
    too_many = 2 ** (most_bits + 0.01)  # with room for rounding
    n_cuts = _count_cuts(values, points, limits, column, too_many)
    if n_cuts == 0 or n_cuts >= too_many:
        return

    best, saved_bits = _best_cut(points, limits, sides, table, known, weight, 0.0, math.inf)
    gain = saved_bits / weight - math.log2(n_cuts) / weight
    if gain >= TOLERANCE:
        branch_terms = f(points[best].below, table) + f(known - points[best].below, table)
        column.gain, column.gain_ratio = gain, gain_ratio(gain, branch_terms, known, weight, table)
        low, high = values[points[best].row], values[points[best + 1].row]
        column.midpoint = midpoint(low, high, column)


@subroutine
def _line_up(entries: Records, rising: Codes, points: Records, total: Floats) -> tuple[int, float]:
    """Make a point of each entry that is at the node, and `total` their weight by class.

    Returns the number of places between points, and the weight of them all.
    """
    for i in range(len(total)):
        total[i] = 0.0
    n_points, below = 0, 0.0
    for i in range(len(rising)):
        prefetch(entries, rising[unsigned(min(i + AHEAD, len(rising) - 1))])
        entry, point = entries[unsigned(rising[i])], points[unsigned(n_points)]
        row, label, weight = entry.row, unsigned(entry.label), entry.weight
        below, alike = below + weight, total[label] + weight
        total[label] = alike
        point.row, point.label, point.below, point.alike = row, label, below, alike
        n_points += row != MISSING  # an `if` would often be mispredicted
    return n_points - 1, below


@subroutine
def _limit_savings(
    points: Records, limits: Floats, sides: Floats, known: float, min_side: float
) -> float:
    """Limit the bits that a cut after each point could save, and return the highest limit.

    A cut saves no more nats than its chi-squared, which takes no logarithm.
    """
    total, left_squared, rarity = sides[0], sides[1], sides[2]  # each by class
    for label in range(len(total)):
        left_squared[label], rarity[label] = 0.0, known / total[label]
    squares = highest = 0.0
    for i in range(len(limits)):
        moved, below, alike = unsigned(points[i].label), points[i].below, points[i].alike
        squares += (alike * alike - left_squared[moved]) * rarity[moved]
        left_squared[moved] = alike * alike
        limit = NO_CUT
        if min_side - TOLERANCE < below < known - min_side + TOLERANCE:
            limit = (squares - below * below) * (known / LN_2) / (below * (known - below))
            highest = limit if limit > highest else highest
        limits[i] = limit
    return highest


@subroutine
def _count_cuts(values: Floats, points: Records, limits: Floats, column: Any, enough: float) -> int:
    """Count up to `enough` places with a gap in the values, and strike out those without."""
    n_cuts = 0
    for i in range(len(limits)):
        prefetch(values, points[unsigned(min(i + AHEAD, len(limits)))].row)
        if limits[i] != NO_CUT:
            low, high = values[unsigned(points[i].row)], values[unsigned(points[i + 1].row)]
            is_gap = high - low > rounding_error(low, column)
            limits[i] = limits[i] if is_gap else NO_CUT
            n_cuts += is_gap
            if n_cuts >= enough:
                break
    return n_cuts


@subroutine
def _best_cut(
    points: Records,
    limits: Floats,
    sides: Floats,
    table: Floats,
    known: float,
    weight: float,
    best_bits: float,
    enough: float,
) -> tuple[int, float]:
    """The place that saves most bits, if over `best_bits`, or else the first to save `enough`."""
    total, left, terms = sides[0], sides[1], sides[2]  # each by class
    n_classes, cell_terms = len(total), 0.0
    for label in range(n_classes):
        left[label], terms[label] = 0.0, f(total[label], table)
        cell_terms += terms[label]
    bits_before = f(known, table) - cell_terms
    best = last_scored = -1
    for i in range(len(limits)):  # move one case at a time to the left
        left[unsigned(points[i].label)] = points[i].alike
        if limits[i] >= best_bits:
            for j in range(min(i - last_scored, n_classes)):  # only classes that moved change
                label = points[i - j].label if i - last_scored < n_classes else j
                cell_terms -= terms[label]
                terms[label] = f(left[label], table) + f(total[label] - left[label], table)
                cell_terms += terms[label]
            last_scored, below = i, points[i].below
            bits = bits_before - (f(below, table) + f(known - below, table) - cell_terms)
            if bits > best_bits + TOLERANCE * weight:  # gains are per unit of weight
                best, best_bits = i, bits
                if bits >= enough:
                    break
    return best, best_bits
