"""Sets of rows as bits, 64 to a word. `&`, `|` and `& ~` are the set operations."""

import numpy as np
from numpy.typing import NDArray

from cifeatures.compiling import kernel, popcount

RowSet = NDArray[np.uint64]  # (..., n_words)
SPARSE = 8  # a set that fills fewer than one word in this many is counted word by word


def pack(truths: NDArray[np.bool_]) -> RowSet:
    """The rows that are true, along the last axis."""
    octets = np.packbits(truths, axis=-1, bitorder="little")
    words = np.zeros((*octets.shape[:-1], -(-octets.shape[-1] // 8)), dtype=np.uint64)
    words.view(np.uint8)[..., : octets.shape[-1]] = octets
    return words


def unpack(rows: RowSet, n_rows: int) -> NDArray[np.bool_]:
    return np.unpackbits(rows.view(np.uint8), count=n_rows, bitorder="little").view(bool)


def count(rows: RowSet) -> NDArray[np.int64]:
    return np.bitwise_count(rows).sum(axis=-1, dtype=np.int64)


def count_pairs(sets: RowSet, others: RowSet) -> NDArray[np.int64]:
    """(..., n_others): the rows that each of `sets` (..., n_words) shares with each of `others`."""
    n_words = sets.shape[-1]
    flat, others = (np.require(one, requirements=["C", "W"]) for one in (sets, others))
    counts = np.empty((*sets.shape[:-1], len(others)), np.int64)
    lines = counts.reshape(-1, len(others))
    _count_pairs(flat.reshape(-1, n_words), others, np.empty(n_words, np.uint32), lines)
    return counts


@kernel
def _count_pairs(
    sets: RowSet, others: RowSet, busy: NDArray[np.uint32], counts: NDArray[np.int64]
) -> None:
    n_words = len(busy)
    for i in range(len(sets)):
        n_busy = 0
        for w in range(n_words):
            busy[n_busy] = w
            n_busy += sets[i, w] != 0
        for j in range(len(others)):
            n_shared = 0
            if SPARSE * n_busy < n_words:
                for k in range(n_busy):
                    n_shared += popcount(sets[i, busy[k]] & others[j, busy[k]])
            else:
                for w in range(n_words):
                    n_shared += popcount(sets[i, w] & others[j, w])
            counts[i, j] = n_shared
