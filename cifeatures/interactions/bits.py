"""Yes/no columns packed 64 rows to a word, so that one `and` and one popcount tally 64 rows.

Rows are grouped by class and each class starts a new word. A word's class is then known from
its position, and counting by class costs no more than counting.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cifeatures.jit import kernel, popcount, subroutine

Words = NDArray[np.uint64]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

STRIDE = 8  # columns


class Layout(NamedTuple):
    """Where each row's bit lies."""

    slots: Integers  # (64 * n_words,): the row at each bit, or -1 for padding
    edges: Integers  # (n_classes + 1,): class c has the words from edges[c] up to edges[c + 1]
    all_rows: Words  # (n_words,): the bits that are rows

    @classmethod
    def of(cls, groups: list[Integers]) -> "Layout":
        """Lay out the rows of each group, one group after another."""
        edges = np.cumsum([0] + [-(-len(group) // 64) for group in groups], dtype=np.int64)
        slots = np.full(64 * edges[-1], -1, dtype=np.int64)
        for group, edge in zip(groups, edges, strict=False):
            slots[64 * edge : 64 * edge + len(group)] = group
        return cls(slots, edges, np.packbits(slots >= 0, bitorder="little").view(np.uint64))

    def arrange(self, column: NDArray[Any]) -> NDArray[Any]:
        """A column's values in bit order. What lands on padding is arbitrary."""
        return column[self.slots]

    def pack(self, truths: NDArray[np.bool_]) -> Words:
        """Arranged truths (..., 64 * n_words) as words (..., n_words)."""
        packed = np.ascontiguousarray(np.packbits(truths, axis=-1, bitorder="little"))
        return packed.view(np.uint64) & self.all_rows


def aligned_zeros(n_lines: int, n_columns: int) -> Words:
    """Zeros, padded so that each line starts a cache line and is a whole number of strides.

    Vector loads then never straddle two cache lines, and loops leave no scalar remainder.
    """
    n_columns += -n_columns % STRIDE
    words = np.zeros(n_lines * n_columns + 8, np.uint64)
    start = -words.ctypes.data % 64 // 8
    return words[start : start + n_lines * n_columns].reshape(n_lines, n_columns)


@subroutine
def tally(
    mask: Words, columns: Words, edges: Integers, first: int, last: int, counts: Integers
) -> None:
    """Set counts[c, j] to the rows of class c in both `mask` and column j, for first <= j < last.

    The inner loops run across columns with unsigned indices, which lets them be vectorised.
    """
    start, stop = np.uint64(first), np.uint64(last)
    for c in range(len(edges) - 1):
        for j in range(start, stop):
            counts[c, j] = 0
        w, end = edges[c], edges[c + 1]
        while w + 4 <= end:  # four words at a time: a quarter of the writes
            m0, m1, m2, m3 = mask[w], mask[w + 1], mask[w + 2], mask[w + 3]
            if m0 | m1 | m2 | m3:
                for j in range(start, stop):
                    counts[c, j] += (
                        popcount(m0 & columns[w, j])
                        + popcount(m1 & columns[w + 1, j])
                        + popcount(m2 & columns[w + 2, j])
                        + popcount(m3 & columns[w + 3, j])
                    )
            w += 4
        while w < end:
            m0 = mask[w]
            if m0:
                for j in range(start, stop):
                    counts[c, j] += popcount(m0 & columns[w, j])
            w += 1


@subroutine
def size(mask: Words, first_word: int, last_word: int) -> int:
    """How many rows `mask` has in a range of words."""
    n_rows = 0
    for w in range(first_word, last_word):
        n_rows += popcount(mask[w])
    return n_rows


@kernel
def gather(columns: Words, slots: Integers, gathered: Words) -> None:
    """Repack some rows into the zeroed `gathered`: its bit i is bit slots[i] of `columns`."""
    for i in range(len(slots)):
        if slots[i] >= 0:
            source, source_bit = np.uint64(slots[i] >> 6), np.uint64(slots[i] & 63)
            word, bit = np.uint64(i >> 6), np.uint64(i & 63)
            for j in range(columns.shape[1]):
                gathered[word, j] |= ((columns[source, j] >> source_bit) & np.uint64(1)) << bit
