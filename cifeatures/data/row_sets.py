"""Sets of rows as bits, 64 to a word. `&`, `|` and `& ~` are the set operations."""

import numpy as np
from numpy.typing import NDArray

RowSet = NDArray[np.uint64]  # (..., n_words)
BLOCK_WORDS = 2**16  # as many as stay in the processor's cache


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
    flat = sets.reshape(-1, 1, sets.shape[-1])
    step = max(BLOCK_WORDS // others.size, 1)
    blocks = [count(flat[start : start + step] & others) for start in range(0, len(flat), step)]
    return np.concatenate(blocks).reshape(*sets.shape[:-1], len(others))
