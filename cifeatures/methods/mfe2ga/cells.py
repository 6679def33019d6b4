"""Which cell of a subset's table each row falls in.

A subset of 60 attributes has too many cells to list, so a cell is known by a key: the sum of one
random 64-bit number for each of its attribute values (Zobrist hashing).
"""

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING, Codes
from cifeatures.jit import kernel
from cifeatures.methods.mfe2ga.operators import Bits

Keys = NDArray[np.uint64]
Places = NDArray[np.int64]
Cells = NDArray[np.uint32]
NO_CELL = 0


class CellCache:
    """The cells of up to `capacity` subsets. Tables are redrawn, but most subsets recur.

    Parameters
    ----------
    codes : ndarray of shape (n_attributes, n_rows)
    first_key : ndarray of shape (n_attributes,)
        Where each attribute's numbers start in `value_keys`.
    value_keys : ndarray
        A random number for each value of each attribute.
    capacity : int

    Attributes
    ----------
    cell_of : ndarray of shape (capacity, n_rows)
        Each row's cell, numbered from 1, or NO_CELL if the row lacks one of the attributes.
    keys : ndarray of shape (capacity, n_rows)
        Each cell's key, in order.
    n_cells : ndarray of shape (capacity,)
    """

    def __init__(self, codes: Codes, first_key: Places, value_keys: Keys, capacity: int) -> None:
        self.codes, self.first_key, self.value_keys = codes, first_key, value_keys
        self.cell_of = np.empty((capacity, codes.shape[1]), dtype=np.uint32)
        self.keys = np.empty((capacity, codes.shape[1]), dtype=np.uint64)
        self.n_cells = np.empty(capacity, dtype=np.int64)
        self.place_of: dict[bytes, int] = {}

    def places(self, subsets: Bits) -> Places:
        """Where each subset is in the cache, after adding those that are not there yet."""
        if len(self.place_of) + len(subsets) > len(self.n_cells):
            self.place_of.clear()
        packed = np.packbits(subsets, axis=1)
        names = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        place_of, n_known = self.place_of, len(self.place_of)
        places = np.array([place_of.setdefault(name, len(place_of)) for name in names])
        if len(place_of) > n_known:
            new = np.empty((len(place_of) - n_known, subsets.shape[1]), dtype=bool)
            is_new = places >= n_known
            new[places[is_new] - n_known] = subsets[is_new]
            added = slice(n_known, len(place_of))
            keys, used = self.keys[added], np.flatnonzero(new.any(axis=0))
            keys[:], has_gap = 0, np.zeros(keys.shape, dtype=bool)
            sum_keys(new, used, self.codes, self.first_key, self.value_keys, keys, has_gap)
            number_cells(keys, has_gap, self.cell_of[added], self.n_cells[added])
        return places


@kernel
def sum_keys(
    subsets: Bits,
    used: NDArray[np.intp],
    codes: Codes,
    first_key: Places,
    value_keys: Keys,
    keys: Keys,
    has_gap: Bits,
) -> None:
    """Add up each row's key in each subset, and mark the rows that have a missing value.

    Each `used` attribute's numbers are looked up once for all the subsets, which only add them.
    """
    n_rows = codes.shape[1]
    terms, gaps = np.zeros(n_rows, np.uint64), np.zeros(n_rows, np.bool_)
    for attribute in used:
        first, column = first_key[attribute], codes[attribute]
        for row in range(n_rows):
            gaps[row] = column[row] == MISSING
            if column[row] != MISSING:
                terms[row] = value_keys[np.uint64(first + column[row])]
        for subset in range(len(subsets)):
            if subsets[subset, attribute]:
                for row in range(n_rows):
                    keys[subset, row] += terms[row]
                for row in range(n_rows):
                    has_gap[subset, row] |= gaps[row]


@kernel
def number_cells(keys: Keys, has_gap: Bits, cell_of: Cells, n_cells: Places) -> None:
    """Give rows with one key one cell. `keys` comes in by row, and goes out by cell."""
    n_subsets, n_rows = keys.shape
    n_slots = 2
    while n_slots < 2 * n_rows:
        n_slots *= 2
    for subset in range(n_subsets):
        key_of, n_found = keys[subset], 0
        cell_in = np.full(n_slots, -1, np.int32)  # an open-addressed hash table
        for row in range(n_rows):
            cell_of[subset, row] = NO_CELL
            if not has_gap[subset, row]:
                key = key_of[row]
                slot = np.int64(key) & (n_slots - 1)
                while cell_in[slot] >= 0 and key_of[cell_in[slot]] != key:
                    slot = (slot + 1) & (n_slots - 1)
                if cell_in[slot] < 0:
                    cell_in[slot], key_of[n_found] = n_found, key
                    n_found += 1
                cell_of[subset, row] = cell_in[slot] + 1
        n_cells[subset] = n_found
