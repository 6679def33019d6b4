"""A labelled table made ready to be scanned: packed into bits, with a code for its labels."""

from collections.abc import Iterable

import numpy as np
from scipy.special import gammaln, xlogy

from cifeatures.data.attributes import Codes
from cifeatures.interactions.bits import Layout
from cifeatures.interactions.tables import CellCode, PackedTable

MAX_LEVELS = 256


def pack(codes: Iterable[Codes], y: Codes) -> PackedTable:
    layout = Layout.of([np.flatnonzero(y == c) for c in range(y.max() + 1)])
    return PackedTable.of(codes, layout)


def code_beyond_chance(y: Codes) -> CellCode:
    """Entropy, plus what a cell of each size would save on average if its labels were random.

    Without that fee, subsets with more cells would always rank higher.
    """
    sizes = np.unique(np.geomspace(1, len(y), 120).round())
    fees = np.zeros(len(sizes))
    for share in np.bincount(y) / len(y):
        # The binomial mean of k log(k / expected), which settles at a constant as cells grow.
        small = sizes * share < 100
        n = sizes[small, None]
        k = np.minimum(np.arange(200), n)
        log_chance = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
        chance = np.exp(log_chance + xlogy(k, share) + xlogy(n - k, 1 - share))
        chance *= np.arange(200) <= n
        fees[small] += (chance * xlogy(k, k / (n * share))).sum(axis=1)
        fees[~small] += (1 - share) / 2
    return CellCode.entropy(len(y), np.interp(np.arange(len(y) + 1), sizes, fees) / np.log(2))
