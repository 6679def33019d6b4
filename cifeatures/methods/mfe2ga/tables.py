"""The function over a subset of attributes, extracted from data as in the paper's section 4.1.

A subset of 60 attributes has too many cells to list, so a cell is known by a key: the sum of
one random 64-bit number for each of its attribute values. The key also serves as the cell's
coin flip, which makes a subset's table the same each time that it is extracted.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cifeatures.compiling import allocating_kernel, subroutine
from cifeatures.data.attributes import MISSING, Codes
from cifeatures.features.cells import MAX_FULL_TABLE, all_cells, count_cells, distinct_cells
from cifeatures.features.expressions import Table
from cifeatures.features.simplify import essential
from cifeatures.methods.mfe2ga.operators import Bits
from cifeatures.methods.problem import Problem
from cifeatures.parallel.stopping import stoppable

Outputs = NDArray[np.uint8]
Keys = NDArray[np.uint64]
NEGATIVE, POSITIVE, UNKNOWN = 0, 1, 2  # a feature's output; UNKNOWN if an attribute is missing
NO_ROWS, ONLY_NEGATIVE, ONLY_POSITIVE, BOTH = 0, 1, 2, 3  # what a cell holds, a bit a class
MAX_KEYS = 1_000_000  # held at once
WORK_BETWEEN_STOPS = 2_000_000_000  # values of the table, times subsets


class Tables:
    """Extracts tables from a share of the training rows that is drawn once for the whole run."""

    def __init__(self, problem: Problem, positive: Bits, share: float, rng: Generator) -> None:
        self.problem = problem
        self.prior = float(positive.mean())
        n_rows = len(positive)
        used = rng.permutation(n_rows) < max(1, round(share * n_rows))
        self.votes = (np.where(positive, ONLY_POSITIVE, ONLY_NEGATIVE) * used).astype(np.uint8)
        n_levels = [attribute.n_levels for attribute in problem.attributes]
        self.first_key = np.cumsum([0, *n_levels[:-1]])
        self.value_keys = rng.integers(2**64, size=sum(n_levels), dtype=np.uint64)

    def outputs(self, subsets: Bits) -> Outputs:
        """Each subset's feature on every training row: (n_subsets, n_rows)."""
        return self._label(subsets, self.problem.codes, self.first_key, self.votes)

    def table(self, subset: Bits) -> Table:
        """The subset's feature as a table, without attributes that turn out not to matter."""
        attributes = tuple(self.problem.attributes[i] for i in np.flatnonzero(subset))
        rows = self.problem.codes[subset].T
        listed_in_full = count_cells(attributes) <= MAX_FULL_TABLE
        if listed_in_full:
            cells = all_cells(attributes)
        else:
            cells = distinct_cells(rows[(rows != MISSING).all(axis=1)])
        # The cells go through as extra rows that have no vote.
        labels = self._label(
            np.ones((1, len(attributes)), dtype=bool),
            np.ascontiguousarray(np.concatenate([rows, cells]).T),
            self.first_key[subset],
            np.append(self.votes, np.zeros(len(cells), dtype=np.uint8)),
        )
        outputs = labels[0, len(rows) :] == POSITIVE
        table = Table(attributes, cells, outputs, default=self.prior > 0.5)
        return essential(table) if listed_in_full and len(cells) else table

    def _label(
        self, subsets: Bits, codes: Codes, first_key: NDArray[np.int64], votes: Outputs
    ) -> Outputs:
        outputs = np.zeros((len(subsets), len(votes)), dtype=np.uint8)
        step = max(min(MAX_KEYS // len(votes), WORK_BETWEEN_STOPS // (codes.size or 1)), 1)
        for start in stoppable(range(0, len(subsets), step)):
            some, labels = subsets[start : start + step], outputs[start : start + step]
            keys, used = np.zeros(labels.shape, np.uint64), np.flatnonzero(some.any(axis=0))
            sum_keys(some, used, codes, first_key, self.value_keys, keys, labels)
            label_rows(keys, votes, self.prior, labels)
        return outputs


@allocating_kernel
def sum_keys(
    subsets: Bits,
    used: NDArray[np.intp],
    codes: Codes,
    first_key: NDArray[np.int64],
    value_keys: Keys,
    keys: Keys,
    outputs: Outputs,
) -> None:
    """Add up each row's key in each subset, and mark the rows that have a missing value.

    Each `used` attribute's numbers are looked up once for all the subsets, which only add them.
    """
    n_rows = codes.shape[1]
    terms, gaps = np.zeros(n_rows, np.uint64), np.zeros(n_rows, np.uint8)
    for attribute in used:
        first, column = first_key[attribute], codes[attribute]
        for row in range(n_rows):
            gaps[row] = UNKNOWN * (column[row] == MISSING)
            if column[row] != MISSING:
                terms[row] = value_keys[np.uint64(first + column[row])]
        for subset in range(len(subsets)):
            if subsets[subset, attribute]:
                for row in range(n_rows):
                    keys[subset, row] += terms[row]
                for row in range(n_rows):
                    outputs[subset, row] |= gaps[row]


@allocating_kernel
def label_rows(row_keys: Keys, votes: Outputs, prior: float, outputs: Outputs) -> None:
    """Give each row that is not UNKNOWN the label of its cell, in each subset."""
    n_rows = len(votes)
    n_slots = 2
    while n_slots < 2 * n_rows:
        n_slots *= 2
    for subset in range(len(row_keys)):
        keys, output = row_keys[subset], outputs[subset]
        cell_keys, holds = np.zeros(n_slots, np.uint64), np.zeros(n_slots, np.uint8)
        for row in range(n_rows):
            if output[row] != UNKNOWN:
                holds[find_slot(cell_keys, keys[row])] |= votes[row]
        n_pure_positive = n_pure_negative = 0
        for held in holds:
            n_pure_positive += held == ONLY_POSITIVE
            n_pure_negative += held == ONLY_NEGATIVE

        for row in range(n_rows):
            if output[row] != UNKNOWN:
                held = holds[find_slot(cell_keys, keys[row])]
                if held == NO_ROWS:  # case 1: a coin weighted by the class distribution
                    output[row] = POSITIVE if coin(keys[row]) < prior else NEGATIVE
                elif held != BOTH:  # case 2: the class of its rows
                    output[row] = POSITIVE if held == ONLY_POSITIVE else NEGATIVE
                else:  # case 3: the class that has fewer pure cells
                    output[row] = NEGATIVE if n_pure_positive > n_pure_negative else POSITIVE


@subroutine
def find_slot(cell_keys: Keys, key: np.uint64) -> int:
    """Where `key` is in an open-addressed hash table; it is added if it is new."""
    last = len(cell_keys) - 1
    slot = np.int64(key) & last
    while cell_keys[slot] != key and cell_keys[slot] != 0:
        slot = (slot + 1) & last
    cell_keys[slot] = key
    return int(slot)


@subroutine
def coin(key: np.uint64) -> float:
    """A number in [0, 1). Keys of neighbouring cells are related sums, so stir them first."""
    stirred = (key ^ key >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    stirred = (stirred ^ stirred >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
    return float(stirred >> np.uint64(11)) / 2.0**53
