"""How much each column tells about the class by itself, its gaps included."""

from typing import Any

import numpy as np
import pandas as pd

from cifeatures.data.attributes import pooled
from cifeatures.data.validation import check_evidence
from cifeatures.information import adaptive_bits
from cifeatures.parallel.stopping import stoppable
from cifeatures.scorecard.columns import BinnedColumn
from cifeatures.scorecard.logistic import Regression

GIVEAWAY = 0.7  # no legitimate column of the everyday tables comes near this
MAX_CELLS, MIN_ROWS, MAX_ROWS, MAX_CLASSES = 1_000_000, 500, 20_000, 20


def column_strengths(X: Any, y: Any) -> pd.Series:
    """By column: the share of the uncertainty about the class that it removes, from 0 to 1.

    The classes are described by an adaptive code, which charges a column for its many values.
    """
    n_rows = int(np.clip(MAX_CELLS // X.shape[1], MIN_ROWS, MAX_ROWS))
    rows = np.sort(np.random.default_rng(0).permutation(len(X))[:n_rows])
    X, y, _ = check_evidence(X.iloc[rows], y.iloc[rows])
    y = pooled(y, MAX_CLASSES)
    n_classes = max(int(y.max()) + 1, 2)
    residuals = Regression.on_constant(y, n_classes, np.ones(len(y))).residuals

    def bits(counts: np.ndarray) -> np.ndarray:
        return adaptive_bits(counts, prior=1 / n_classes).sum(axis=-1)

    unsplit, strengths = bits(np.bincount(y, minlength=n_classes)[None]), {}
    for name, values in stoppable(X.items()):
        column = BinnedColumn.of(values, residuals)
        cells, n_cells = column.bins * n_classes + y, (column.n_bins + 1) * n_classes
        counts = np.bincount(cells, minlength=n_cells).reshape(-1, n_classes)
        known, gaps = counts[:-1], counts[-1]
        least = min(bits(counts), bits(np.array([known.sum(axis=0), gaps])))
        if column.knots is not None and column.n_bins:  # a single cut may be shorter still
            below = known.cumsum(axis=0)
            sides = np.stack(np.broadcast_arrays(below, below[-1] - below, gaps), axis=1)
            least = min(least, bits(sides).min() + np.log2(column.n_bins))
        strengths[name] = max(1 - least / unsplit, 0.0)
    return pd.Series(strengths, dtype=float)


def giveaways(strengths: pd.Series) -> dict[str, str]:
    """Warnings of target leakage, for the columns that nearly determine the class, worst first."""
    return {
        str(name): f"{name!r} all but gives the class away: alone, it removes {strength:.0%} of "
        "the uncertainty. If it is known only afterwards, set it aside."
        for name, strength in strengths[strengths >= GIVEAWAY].nlargest(3).items()
    }
