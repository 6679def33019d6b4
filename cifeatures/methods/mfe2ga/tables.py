"""The function over a subset of attributes, extracted from data as in the paper's section 4.1.

Chance enters a table twice: a share of the training rows fills it, and a coin labels each cell
that they leave empty. Both follow from the individual's seed, so the tables that it was scored
with can be extracted again.
"""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING
from cifeatures.features.cells import MAX_FULL_TABLE, all_cells, count_cells, distinct_cells
from cifeatures.features.expressions import Table
from cifeatures.features.simplify import essential
from cifeatures.jit import kernel, subroutine
from cifeatures.methods.mfe2ga.cells import CellCache, Cells, Keys, Places
from cifeatures.methods.mfe2ga.operators import Bits
from cifeatures.methods.problem import Problem

Individuals = NDArray[Any]  # records of "subsets" (max_subsets, n_attributes) and a "seed"
Outputs = NDArray[np.uint8]
Votes = NDArray[np.uint8]
NEGATIVE, POSITIVE, UNKNOWN = 0, 1, 2  # a feature's output; UNKNOWN if an attribute is missing
HELD_OUT = 2  # a row's vote, in place of its class, if it fills no cell


def individuals(subsets: Bits, seeds: Keys | int) -> Individuals:
    """Pair each set of subsets, (n, max_subsets, n_attributes), with the seed of its tables."""
    records = np.empty(len(subsets), [("subsets", bool, subsets.shape[1:]), ("seed", np.uint64)])
    records["subsets"], records["seed"] = subsets, seeds
    return records


class Tables:
    """Extracts individuals' tables from the training rows.

    Parameters
    ----------
    problem : Problem
    positive : ndarray of shape (n_rows,)
        Which rows are of the positive class.
    share : float
        The share of the rows that fills a table.
    rng : Generator
    redraw_rows : bool, default True
        Whether each seed picks its own share, or one serves for the whole run.
    """

    def __init__(
        self,
        problem: Problem,
        positive: Bits,
        share: float,
        rng: Generator,
        redraw_rows: bool = True,
    ) -> None:
        self.problem, self.positive, self.prior = problem, positive, float(positive.mean())
        n_rows = len(positive)
        n_used = max(1, round(share * n_rows))
        self._votes, self._n_to_hold_out = positive.astype(np.uint8), n_rows - n_used
        if not redraw_rows:
            self._votes[rng.permutation(n_rows) >= n_used], self._n_to_hold_out = HELD_OUT, 0
        n_levels = [attribute.n_levels for attribute in problem.attributes]
        self.first_key = np.cumsum([0, *n_levels[:-1]])
        self.value_keys = rng.integers(2**64, size=sum(n_levels), dtype=np.uint64)

    def cell_cache(self, capacity: int) -> CellCache:
        """An empty cache for `outputs`. Only one thread may use it."""
        return CellCache(self.problem.codes, self.first_key, self.value_keys, capacity)

    def votes(self, seeds: Keys) -> Votes:
        """For each seed, each row's class or HELD_OUT: (n_seeds, n_rows)."""
        votes = np.tile(self._votes, (len(seeds), 1))
        hold_out(votes, self._n_to_hold_out, seeds)
        return votes

    def outputs(self, batch: Individuals, cells: CellCache | None = None) -> Outputs:
        """Each subset's feature on every training row: (n_individuals, max_subsets, n_rows)."""
        subsets, seeds = batch["subsets"], batch["seed"].copy()
        cells = cells or self.cell_cache(subsets[..., 0].size)
        return self._extract(cells, subsets, seeds, self.votes(seeds))

    def table(self, subset: Bits, seed: int) -> Table:
        """The subset's feature as a table, without attributes that turn out not to matter."""
        attributes = tuple(self.problem.attributes[i] for i in np.flatnonzero(subset))
        rows = self.problem.codes[subset].T
        listed_in_full = count_cells(attributes) <= MAX_FULL_TABLE
        if listed_in_full:
            cells = all_cells(attributes)
        else:
            cells = distinct_cells(rows[(rows != MISSING).all(axis=1)])
        # The cells go through as extra rows that have no vote.
        codes, seeds = np.concatenate([rows, cells]).T.copy(), np.array([seed], dtype=np.uint64)
        cache = CellCache(codes, self.first_key[subset], self.value_keys, capacity=1)
        votes = np.pad(self.votes(seeds), [(0, 0), (0, len(cells))], constant_values=HELD_OUT)
        labels = self._extract(cache, np.ones((1, 1, len(attributes)), dtype=bool), seeds, votes)
        outputs = labels[0, 0, len(rows) :] == POSITIVE
        table = Table(attributes, cells, outputs, default=self.prior > 0.5)
        return essential(table) if listed_in_full and len(cells) else table

    def _extract(self, cells: CellCache, subsets: Bits, seeds: Keys, votes: Votes) -> Outputs:
        size, max_subsets, n_attributes = subsets.shape
        places = cells.places(subsets.reshape(-1, n_attributes)).reshape(size, max_subsets)
        outputs = np.empty((size, max_subsets, votes.shape[1]), dtype=np.uint8)
        extract(places, cells.cell_of, cells.keys, cells.n_cells, votes, seeds, self.prior, outputs)
        return outputs


@kernel
def extract(
    places: Places,
    cell_of: Cells,
    keys: Keys,
    n_cells: Places,
    votes: Votes,
    seeds: Keys,
    prior: float,
    outputs: Outputs,
) -> None:
    """Fill each subset's table, and give each row the label of its cell."""
    size, max_subsets, n_rows = outputs.shape
    holds = np.empty((n_rows + 1, 3), np.bool_)  # by cell and vote
    labels = np.full(n_rows + 1, UNKNOWN, np.uint8)  # which stays the label of NO_CELL
    for individual in range(size):
        vote, seed = votes[individual], seeds[individual]
        for subset in range(max_subsets):
            place, output = places[individual, subset], outputs[individual, subset]
            first = 0
            while places[individual, first] != place:
                first += 1
            if first < subset:  # most individuals repeat a subset
                for row in range(n_rows):
                    output[row] = outputs[individual, first, row]
                continue
            cell, end = cell_of[place], n_cells[place] + 1
            holds[:end].fill(False)
            for row in range(n_rows):
                holds[cell[row], vote[row]] = True
            label_cells(holds[1:end], keys[place], seed, prior, labels[1:end])
            for row in range(n_rows):
                output[row] = labels[cell[row]]


@subroutine
def label_cells(holds: Bits, keys: Keys, seed: np.uint64, prior: float, labels: Outputs) -> None:
    """The paper's three cases. `holds` says whether each cell has rows of each class.

    Mixed cells go to the class with fewer pure cells, so the other class is output only where none
    of these rows disagrees.
    """
    n_pure_positive = n_pure_negative = 0
    for cell in range(len(holds)):
        n_pure_positive += holds[cell, POSITIVE] and not holds[cell, NEGATIVE]
        n_pure_negative += holds[cell, NEGATIVE] and not holds[cell, POSITIVE]
    for cell in range(len(holds)):
        if holds[cell, POSITIVE] != holds[cell, NEGATIVE]:  # pure (case 2): its rows' class
            labels[cell] = holds[cell, POSITIVE]
        elif holds[cell, POSITIVE]:  # mixed (case 3)
            labels[cell] = NEGATIVE if n_pure_positive > n_pure_negative else POSITIVE
        else:  # empty (case 1): a coin weighted by the class distribution
            labels[cell] = POSITIVE if uniform(keys[cell] + seed) < prior else NEGATIVE


@kernel
def hold_out(votes: Votes, n_held_out: int, seeds: Keys) -> None:
    """Take the votes of a random sample of the rows for each seed, by Floyd's algorithm."""
    n_rows = votes.shape[1]
    for individual in range(len(seeds)):
        vote, seed = votes[individual], seeds[individual]
        for last in range(n_rows - n_held_out, n_rows):
            row = int(uniform(seed + np.uint64(last)) * (last + 1))
            vote[last if vote[row] == HELD_OUT else row] = HELD_OUT


@subroutine
def uniform(key: np.uint64) -> float:
    """A hash of `key`, as a number in [0, 1). Related keys give unrelated numbers."""
    stirred = (key ^ key >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    stirred = (stirred ^ stirred >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
    return float(stirred >> np.uint64(11)) / 2.0**53
