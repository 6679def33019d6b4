"""Where a numeric test puts its threshold, in a way that no change of unit can affect.

J48 takes numbers within 1e-5 or 1e-6 of each other as equal, so it cannot cut a dense column.
Here only rounding errors are overlooked, and they are judged by the size of the numbers.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import Codes
from cifeatures.jit import subroutine

DOUBLE_ROUNDING, SINGLE_ROUNDING = 1e-12, 1e-7  # shares of a number
MAX_MARGIN = 1e-3  # a share of the gap to the next value


@subroutine
def rounding_error(number: float, column: Any) -> float:
    """How far a value may be from `number` and equal it, as 0.1 + 0.2 equals 0.3."""
    return min(DOUBLE_ROUNDING * abs(number), column.max_rounding_error)


@subroutine
def midpoint(low: float, high: float, column: Any) -> float:
    """Halfway, rounded up so that a value which lies just there is below it. Never `high`."""
    middle = low / 2 + high / 2 + rounding_error(max(abs(low), abs(high)), column)
    return middle if middle < high else low


@subroutine
def place_threshold(node: Any, middle: float, values: NDArray[np.float64], rising: Codes) -> None:
    """Lower `middle` to a value that occurs in training, which reads more naturally.

    `rising` lists the rows of `values` in order. The margin lets that value pass the test even
    if it comes back in single precision.
    """
    below, above = 0, len(rising) - 1
    while above - below > 1:
        halfway = (below + above) >> 1
        if values[rising[halfway]] <= middle:
            below = halfway
        else:
            above = halfway
    node.threshold = values[rising[below]]
    gap = values[rising[above]] - node.threshold
    node.margin = min(SINGLE_ROUNDING * abs(node.threshold), MAX_MARGIN * gap)
