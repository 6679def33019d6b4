"""Is one tree really more accurate than the other, or did chance favour it on these rows?"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

Hits = NDArray[np.bool_]  # by row: was the prediction right?
WIDE = 0.15  # an interval wider than this could hide a difference that matters


class Difference(NamedTuple):
    """Accuracy with features minus accuracy without, and its 95% interval, all from -1 to 1."""

    estimate: float
    low: float
    high: float

    def verdict(self, nodes_before: float, nodes_after: float) -> str:
        points = f"{abs(self.estimate) * 100:.1f} points"
        interval = f"95% interval {self.low * 100:+.1f} to {self.high * 100:+.1f}"
        if self.low > 0:
            accuracy = f"The features help: accuracy rises by {points} ({interval})"
        elif self.high < 0:
            accuracy = f"The features hurt: accuracy falls by {points} ({interval})"
        else:
            few_rows = " can be shown on so few rows" if self.high - self.low > WIDE else ""
            accuracy = f"No real difference in accuracy{few_rows}: {self.estimate * 100:+.1f} "
            accuracy += f"points could be chance ({interval})"
        before, after = round(nodes_before), round(nodes_after)
        if before == after:
            return f"{accuracy}. The tree stays at {after} node{'s' * (after != 1)}."
        change = "shrinks" if after < before else "grows"
        return f"{accuracy}. The tree {change} from {before} to {after} node{'s' * (after != 1)}."


def paired_difference(before: Hits, after: Hits) -> Difference:
    """For two trees tested on the same rows: Agresti and Min's interval for paired proportions.

    It adds half a row to each of the four outcomes, so it stays honest when there are few rows.
    """
    n = len(before) + 2
    gained, lost = (after & ~before).sum() + 0.5, (before & ~after).sum() + 0.5
    centre = (gained - lost) / n
    margin = ndtri(0.975) * sqrt(gained + lost - (gained - lost) ** 2 / n) / n
    return _clipped(after.mean() - before.mean(), centre - margin, centre + margin)


def difference_over_folds(before: Sequence[Hits], after: Sequence[Hits]) -> Difference:
    """Nadeau and Bengio's t interval, which allows for folds sharing their training rows.

    Folds can agree by luck, so it is never narrower than the interval for the pooled rows.
    """
    pooled = paired_difference(np.concatenate(before), np.concatenate(after))
    by_fold = [new.mean() - old.mean() for old, new in zip(before, after, strict=True)]
    k = len(by_fold)
    margin = stdtrit(k - 1, 0.975) * sqrt((1 / k + 1 / (k - 1)) * np.var(by_fold, ddof=1))
    estimate = pooled.estimate
    return _clipped(
        estimate, min(estimate - margin, pooled.low), max(estimate + margin, pooled.high)
    )


def _clipped(estimate: float, low: float, high: float) -> Difference:
    return Difference(float(estimate), max(float(low), -1.0), min(float(high), 1.0))
