"""Proposing two or three small tables at once, by annealing (Kirkpatrick and others, 1983).

In the XOR of two tables, neither says anything without the other, so they cannot be found one at a
time. Each step here changes one table's attributes and relabels all the tables in turn.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cifeatures.bitsets import (
    Integers,
)
from cifeatures.information import Floats
from cifeatures.jit import kernel, subroutine
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.cells import cells_of
from cifeatures.methods.constructor.conditions import Condition, Gate, IfThenElse, Lookup
from cifeatures.methods.constructor.fitness import Features
from cifeatures.methods.constructor.proposers.families import Request
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.constructor.targets import Target, refit_lookups

# Bit i is the output when the tables' outputs spell i in binary, the first table lowest.
TRUTHS = {"and": 0b1000, "or": 0b1110, "parity": 0b0110, "choice": 0b11011000}

MAX_CELLS = 64
N_TURNS = 2  # times that each table is relabelled in a step

CURRENT, TRIAL, BEST = range(3)  # the states that annealing keeps

Bytes = NDArray[np.uint8]


def annealed_tables(request: Request) -> Iterator[Features]:
    """Anneal over a pool of attributes: those `near`, the best single tables', and random ones."""
    families, (target,), rng, near = request
    sample, pool = families.sample, set(near)
    if min(target.sizes(sample.all_rows)) < 5:
        return
    if len(pool) < 4 or rng.random() < 0.7:
        pool.update(*(table.attributes for table in islice(families.propose("table", target), 6)))
        for attribute in rng.permutation(len(sample.attributes))[: tuning.POOL_SIZE].tolist():
            if len(pool) < tuning.POOL_SIZE:
                pool.add(attribute)
    chosen = sorted(rng.permutation(sorted(pool))[: tuning.POOL_SIZE].tolist())
    shape = str(rng.choice([*TRUTHS, "choice", "parity"]))  # those two twice as often
    if condition := factored(sample, chosen, shape, target, rng):
        yield (condition,)


def factored(
    sample: StratifiedSample, pool: list[int], shape: str, target: Target, rng: Generator
) -> Condition | None:
    """Tables over attributes from `pool`, joined in this `shape`, that fit the target."""
    yes, no = (sample.places(rows, tuning.ANNEALING_ROWS_PER_SIDE) for rows in target)
    rows = sample.layout.slots[np.concatenate([yes, no])]
    chosen_codes = sample.problem.codes[np.ix_([sample.columns[a] for a in pool], rows)]
    codes = np.ascontiguousarray(chosen_codes.clip(min=0), dtype=np.uint8)
    n_tables, n_rows = 3 if shape == "choice" else 2, len(rows)

    # A state says which attributes each table has, and each row's outputs: a bit for each table.
    members = np.zeros((3, n_tables, len(pool)), np.uint8)
    outputs = rng.integers(1 << n_tables, size=(3, n_rows), dtype=np.uint8)
    _anneal(
        codes,
        np.array([sample.attributes[a].n_levels for a in pool]),
        (np.arange(n_rows) < len(yes)).astype(np.uint8),
        TRUTHS[shape],
        min(MAX_CELLS, n_rows // 5),
        sample.proposal_code.part,
        rng.random((tuning.ANNEALING_STEPS, 6)),
        members,
        outputs,
    )
    tables = []
    for k, chosen in enumerate(members[BEST]):
        if not chosen.any():
            return None
        subset = tuple(pool[i] for i in np.flatnonzero(chosen))
        true_rows = codes[chosen > 0][:, outputs[BEST] >> k & 1 > 0]
        table_cells = cells_of(sample, subset)
        true_cells = frozenset(map(tuple, true_rows.T.tolist())).intersection(table_cells)
        tables.append(Lookup(sample, subset, table_cells, true_cells))
    whole = IfThenElse(tuple(tables)) if shape == "choice" else Gate.of(shape, tuple(tables))
    return refit_lookups(whole, target)


@kernel
def _anneal(
    codes: Bytes,
    n_levels: Integers,
    wanted: Bytes,
    truth: int,
    max_cells: int,
    n_log_n: Floats,
    draws: Floats,  # six uniform numbers for each step
    members: Bytes,
    outputs: Bytes,
) -> None:
    """Walk at a fixed temperature, by the Metropolis rule. The energy is a description length."""
    n_tables, n_rows = members.shape[1], codes.shape[1]
    cells = np.zeros((2, n_tables, n_rows), np.uint8)  # each row's cell in each table
    bits = best_bits = np.inf
    for draw in draws:
        changed = int(draw[0] * n_tables)
        _change_attributes(members[TRIAL, changed], draw[1], draw[2] < 0.5, draw[3])
        trial_bits = _cost_of_cells(members[TRIAL], n_levels, max_cells)
        if trial_bits < np.inf:
            _number_cells(members[TRIAL, changed], codes, n_levels, cells[TRIAL, changed])
            n_wrong = _relabel(cells[TRIAL], changed, truth, wanted, draw[4], outputs[TRIAL])
            trial_bits += n_log_n[n_rows] - n_log_n[n_wrong] - n_log_n[n_rows - n_wrong]

        if trial_bits < best_bits:
            best_bits = trial_bits
            _copy(outputs[TRIAL], outputs[BEST])
            for k in range(n_tables):
                _copy(members[TRIAL, k], members[BEST, k])
        source, destination = CURRENT, TRIAL  # undo the step, unless it is accepted
        if trial_bits < bits - tuning.TEMPERATURE * np.log(draw[5]):
            source, destination, bits = TRIAL, CURRENT, trial_bits
        _copy(members[source, changed], members[destination, changed])
        _copy(cells[source, changed], cells[destination, changed])
        _copy(outputs[source], outputs[destination])


@subroutine
def _change_attributes(members: Bytes, draw: float, is_swap: bool, other_draw: float) -> None:
    """Add or remove one attribute of a table, or swap one for another."""
    toggled = int(draw * len(members))
    members[toggled] ^= 1
    for offset in range(len(members) if is_swap else 0):
        other = (int(other_draw * len(members)) + offset) % len(members)
        if other != toggled and members[other] == members[toggled]:
            members[other] ^= 1
            break


@subroutine
def _cost_of_cells(members: Bytes, n_levels: Integers, max_cells: int) -> float:
    """In bits, for all the tables. It is infinite if any is too large."""
    bits = 0.0
    for k in range(len(members)):
        n_cells = 1
        for a in range(len(n_levels)):
            if members[k, a] and n_cells <= max_cells:
                n_cells *= n_levels[a]
        bits += tuning.NOISE_BITS_PER_CELL * n_cells if n_cells <= max_cells else np.inf
    return bits


@subroutine
def _number_cells(members: Bytes, codes: Bytes, n_levels: Integers, cells: Bytes) -> None:
    for row in range(len(cells)):
        cells[row] = 0
    for a in range(len(members)):
        if members[a]:
            levels = n_levels[a]
            for row in range(len(cells)):
                cells[row] = cells[row] * levels + codes[a, row]


@subroutine
def _relabel(
    cells: Bytes, first: int, truth: int, wanted: Bytes, draw: float, outputs: Bytes
) -> int:
    """Each table in turn takes the outputs that its rows vote for. Return the rows left wrong.

    A row votes only if, given the other tables, this one decides its class.
    """
    n_tables, n_rows = cells.shape
    votes = np.empty(MAX_CELLS, np.int64)
    for turn in range(N_TURNS * n_tables + 1):
        k = (first + turn) % n_tables
        bit, coins = 1 << k, int(draw * 2.0**52) >> turn
        for cell in range(MAX_CELLS):
            votes[cell] = coins >> (cell & 31) & 1  # breaks ties
        for row in range(n_rows):
            rest = outputs[row] & ~bit
            effect = (truth >> (rest | bit) & 1) - (truth >> rest & 1)
            votes[cells[k, row]] += effect * (4 * np.int64(wanted[row]) - 2)
        for row in range(n_rows):
            outputs[row] = outputs[row] & ~bit | bit * (votes[cells[k, row]] > 0)
    n_wrong = 0
    for row in range(n_rows):
        n_wrong += (truth >> outputs[row] & 1) != wanted[row]
    return n_wrong


@subroutine
def _copy(source: Bytes, destination: Bytes) -> None:
    for i in range(len(source)):  # slice assignment takes numba a second to compile
        destination[i] = source[i]
