"""Sets of rows as bits, so that one `&` and one popcount count 64 rows.

A set of rows is an array of 64-bit words, a `RowSet`. Many can be stacked, and kernels can read
them. The default search also holds the same bits as one Python integer, a `RowInt`, because it
combines small sets one at a time and uses them as keys: numpy's overhead would dominate that.
In both forms `&`, `|` and `& ~` are intersection, union and difference.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cifeatures.jit import kernel, popcount, subroutine

RowSet = NDArray[np.uint64]  # (..., n_words)
RowColumns = NDArray[np.uint64]  # (n_words, n_sets): sets side by side, as kernels read them
RowInt = int
Counts = NDArray[np.signedinteger]
Integers = NDArray[np.int64]

STRIDE = 8  # columns that one vector instruction may handle


def pack(truths: NDArray[np.bool_]) -> RowSet:
    """The rows that are true, along the last axis."""
    octets = np.packbits(truths, axis=-1, bitorder="little")
    words = np.zeros((*octets.shape[:-1], -(-octets.shape[-1] // 8)), dtype=np.uint64)
    words.view(np.uint8)[..., : octets.shape[-1]] = octets
    return words


def unpack(rows: RowSet, n_rows: int | None = None) -> NDArray[np.bool_]:
    return np.unpackbits(rows.view(np.uint8), count=n_rows, bitorder="little").view(bool)


def to_int(rows: RowSet) -> RowInt:
    return int.from_bytes(rows.tobytes(), "little")


def from_ints(sets: Sequence[RowInt], n_words: int) -> RowSet:
    """(n_sets, n_words)"""
    octets = b"".join([rows.to_bytes(8 * n_words, "little") for rows in sets])
    return np.frombuffer(octets, np.uint64).reshape(-1, n_words)


def count(rows: RowSet) -> NDArray[np.int64]:
    return np.bitwise_count(rows).sum(axis=-1, dtype=np.int64)


def count_pairs(sets: RowSet, others: RowSet) -> Integers:
    """(..., n_others): the rows that each of `sets` (..., n_words) shares with each of `others`.

    `others` is copied unless it is in Fortran order.
    """
    flat, columns = (np.require(words, requirements=["C", "W"]) for words in (sets, others.T))
    counts = np.empty((*sets.shape[:-1], len(others)), np.int32)
    one_class = np.array([0, len(columns)])
    _count_pairs(
        flat.reshape(-1, len(columns)), columns, one_class, counts.reshape(-1, len(others))
    )
    return counts.astype(np.int64)


class ClassLayout(NamedTuple):
    """An order of the bits in which rows are grouped by class, and each class starts a new word.

    A word's class is then known from its position, so counting by class costs nothing extra.
    """

    slots: Integers  # (64 * n_words,): the row at each bit, or -1 for padding
    edges: Integers  # (n_classes + 1,): class c has the words from edges[c] up to edges[c + 1]
    all_rows: RowSet  # the bits that are not padding

    @classmethod
    def of(cls, rows_by_class: list[Integers]) -> "ClassLayout":
        edges = np.cumsum([0] + [-(-len(rows) // 64) for rows in rows_by_class], dtype=np.int64)
        slots = np.full(64 * edges[-1], -1, dtype=np.int64)
        for rows, edge in zip(rows_by_class, edges, strict=False):
            slots[64 * edge : 64 * edge + len(rows)] = rows
        return cls(slots, edges, pack(slots >= 0))

    def arrange(self, column: NDArray[Any]) -> NDArray[Any]:
        """A column's values in bit order. What lands on padding is arbitrary."""
        return column[self.slots]

    def pack(self, arranged: NDArray[np.bool_]) -> RowSet:
        return pack(arranged) & self.all_rows


def aligned_zeros(n_lines: int, n_columns: int) -> RowColumns:
    """Zeros, padded so that each line starts a cache line and is a whole number of strides.

    Vector loads then never straddle two cache lines, and loops leave no scalar remainder.
    """
    n_columns += -n_columns % STRIDE
    words = np.zeros(n_lines * n_columns + 8, np.uint64)
    start = -words.ctypes.data % 64 // 8
    return words[start : start + n_lines * n_columns].reshape(n_lines, n_columns)


@kernel
def gather(columns: RowColumns, slots: Integers, gathered: RowColumns) -> None:
    """Repack some rows into the zeroed `gathered`: its bit i is bit slots[i] of `columns`."""
    for i in range(len(slots)):
        if slots[i] >= 0:
            source, source_bit = np.uint64(slots[i] >> 6), np.uint64(slots[i] & 63)
            word, bit = np.uint64(i >> 6), np.uint64(i & 63)
            for j in range(columns.shape[1]):
                gathered[word, j] |= ((columns[source, j] >> source_bit) & np.uint64(1)) << bit


@subroutine
def count_in_words(rows: RowSet, first_word: int, last_word: int) -> int:
    n_rows = 0
    for w in range(first_word, last_word):
        n_rows += popcount(rows[w])
    return n_rows


@subroutine
def count_by_class(
    rows: RowSet, columns: RowColumns, edges: Integers, first: int, last: int, counts: Counts
) -> None:
    """Set counts[c, j] to the rows of class c in both `rows` and column j, for first <= j < last.

    The inner loops run across columns with unsigned indices, which lets them be vectorised.
    """
    start, stop = np.uint64(first), np.uint64(last)
    for c in range(len(edges) - 1):
        for j in range(start, stop):
            counts[c, j] = 0
        w, end = edges[c], edges[c + 1]
        while w + 4 <= end:  # four words at a time: a quarter of the writes
            r0, r1, r2, r3 = rows[w], rows[w + 1], rows[w + 2], rows[w + 3]
            if r0 | r1 | r2 | r3:
                for j in range(start, stop):
                    counts[c, j] += (
                        popcount(r0 & columns[w, j])
                        + popcount(r1 & columns[w + 1, j])
                        + popcount(r2 & columns[w + 2, j])
                        + popcount(r3 & columns[w + 3, j])
                    )
            w += 4
        while w < end:
            word = rows[w]
            if word:
                for j in range(start, stop):
                    counts[c, j] += popcount(word & columns[w, j])
            w += 1


@kernel
def _count_pairs(sets: RowSet, columns: RowColumns, edges: Integers, counts: Counts) -> None:
    for i in range(len(sets)):
        count_by_class(sets[i], columns, edges, 0, columns.shape[1], counts[i : i + 1])
