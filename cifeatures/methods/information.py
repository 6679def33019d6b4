"""How much a column tells about the class."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def entropy(codes: NDArray[Any]) -> float:
    """In bits a row, for codes from 0 up."""
    counts = np.bincount(codes)
    shares = counts[counts > 0] / len(codes)
    return float(-(shares * np.log2(shares)).sum())


def information_gain(codes: NDArray[Any], y: NDArray[Any]) -> float:
    pairs = codes.astype(np.int64) * (y.max() + 1) + y
    return entropy(codes) + entropy(y) - entropy(pairs)
