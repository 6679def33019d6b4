"""Sets of rows as bits, 64 to a word. `&`, `|` and `& ~` are the set operations."""

import numpy as np
from numpy.typing import NDArray

from cifeatures.jit import kernel, popcount, subroutine

RowSet = NDArray[np.uint64]  # (..., n_words)
Counts = NDArray[np.int32]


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
    """(..., n_others): the rows that each of `sets` (..., n_words) shares with each of `others`.

    `others` is copied unless it is in Fortran order.
    """
    n_words = sets.shape[-1]
    flat, columns = (np.require(one, requirements=["C", "W"]) for one in (sets, others.T))
    counts = np.empty((*sets.shape[:-1], len(others)), np.int32)
    lines = counts.reshape(-1, len(others))
    _count_pairs(flat.reshape(-1, n_words), columns, np.empty(n_words, np.int64), lines)
    return counts.astype(np.int64)


@kernel
def _count_pairs(sets: RowSet, columns: RowSet, busy: NDArray[np.int64], counts: Counts) -> None:
    for i in range(len(sets)):
        count_shared(sets[i], columns, 0, len(columns), busy, counts[i])


@subroutine
def count_shared(
    mask: RowSet, columns: RowSet, first: int, last: int, busy: NDArray[np.int64], counts: Counts
) -> None:
    """Set counts[j] to the rows in both `mask` and column j, from word `first` up to `last`.

    `columns` is (n_words, n_columns). Most words of a small set are empty, so the others are
    listed first, in `busy`.
    """
    n_busy = 0
    for w in range(first, last):
        busy[n_busy] = w
        n_busy += mask[w] != 0
    for j in range(len(counts)):
        counts[j] = 0
    for i in range(0, n_busy - 3, 4):  # four words at a time: a quarter of the writes
        w0, w1, w2, w3 = busy[i], busy[i + 1], busy[i + 2], busy[i + 3]
        m0, m1, m2, m3 = mask[w0], mask[w1], mask[w2], mask[w3]
        for j in range(len(counts)):
            counts[j] += (
                popcount(m0 & columns[w0, j])
                + popcount(m1 & columns[w1, j])
                + popcount(m2 & columns[w2, j])
                + popcount(m3 & columns[w3, j])
            )
    for i in range(n_busy - n_busy % 4, n_busy):
        w0, m0 = busy[i], mask[busy[i]]
        for j in range(len(counts)):
            counts[j] += popcount(m0 & columns[w0, j])
