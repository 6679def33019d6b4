"""Lowering a cut's midpoint to a value that occurs in training, which reads more naturally."""

from cifeatures.compiling import inlined, subroutine
from cifeatures.data.attributes import Codes
from cifeatures.trees.workspace import TOLERANCE, Floats

MAX_NEAR_TIES = 256


@inlined
def threshold_below(midpoint: float, values: Floats, rising: Codes) -> float:
    """The largest of `values` that does not exceed `midpoint`. `rising` lists their rows in order.

    J48 reads the rows in order, and a value displaces the largest so far only if clearly larger.
    That matters only among the values that lead up to the largest in steps within the tolerance.
    """
    stop = _count_below(midpoint + TOLERANCE, True, values, rising)
    kept = lowest = values[rising[stop - 1]]
    start = stop
    for _ in range(MAX_NEAR_TIES + 1):
        start = _count_below(lowest, False, values, rising)
        if start == 0 or lowest - values[rising[start - 1]] > TOLERANCE:
            break
        lowest = values[rising[start - 1]]
    while start < stop and lowest < values[rising[stop - 1]]:
        first_row = rising[start]
        for i in range(start, stop):
            first_row = min(first_row, rising[i])
        kept = values[first_row]
        start = _count_below(kept + TOLERANCE, True, values, rising)
    return kept


@subroutine
def _count_below(limit: float, or_equal: bool, values: Floats, rising: Codes) -> int:
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        value = values[rising[middle]]
        if value < limit or (or_equal and value == limit):
            low = middle + 1
        else:
            high = middle
    return low
