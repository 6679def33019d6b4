"""Proposing two or three small tables at once, by simulated annealing over their attributes.

In the XOR of two tables, neither says anything without the other, so they cannot be found one
at a time. Each step here changes one table's attributes and relabels all the tables in turn.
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
from cifeatures.jit import kernel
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

Bytes = NDArray[np.uint8]


def annealed_tables(request: Request) -> Iterator[Features]:
    """From a pool of the attributes near at hand, the best single tables', and some others."""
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
    if condition := factored(
        sample, chosen, str(rng.choice([*TRUTHS, "choice", "parity"])), target, rng
    ):
        yield (condition,)


def factored(
    sample: StratifiedSample, pool: list[int], shape: str, target: Target, rng: Generator
) -> Condition | None:
    """Tables over attributes from `pool`, joined in this `shape`, that fit the target."""
    yes, no = (sample.places(rows, tuning.ANNEALING_ROWS_A_SIDE) for rows in target)
    rows = sample.layout.slots[np.concatenate([yes, no])]
    chosen_codes = sample.problem.codes[np.ix_([sample.columns[a] for a in pool], rows)]
    codes = np.ascontiguousarray(chosen_codes.clip(min=0), dtype=np.uint8)
    n_tables, n_rows = 3 if shape == "choice" else 2, len(rows)

    # Line 0 of each state array is the walk's place, 1 its trial step and 2 its best place.
    members = np.zeros((3, n_tables, len(pool)), np.uint8)
    cells = np.zeros((3, n_tables, n_rows), np.uint8)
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
        cells,
        outputs,
        np.empty(MAX_CELLS, np.int64),
    )
    tables = []
    for k, chosen in enumerate(members[2]):
        if not chosen.any():
            return None
        subset = tuple(pool[i] for i in np.flatnonzero(chosen))
        true_rows = codes[chosen > 0][:, outputs[2] >> k & 1 > 0]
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
    draws: Floats,
    members: Bytes,
    cells: Bytes,
    outputs: Bytes,
    votes: Integers,
) -> None:
    n_tables, (n_pool, n_rows) = members.shape[1], codes.shape
    bits = best_bits = np.inf
    for step in range(len(draws)):
        # Add or remove one attribute of one table, or swap one for another.
        changed, toggled = int(draws[step, 0] * n_tables), int(draws[step, 1] * n_pool)
        members[1, changed, toggled] ^= 1
        if draws[step, 2] < 0.5:
            for offset in range(n_pool):
                other = (int(draws[step, 3] * n_pool) + offset) % n_pool
                if other != toggled and members[1, changed, other] == members[1, changed, toggled]:
                    members[1, changed, other] ^= 1
                    break
        trial_bits = 0.0
        for k in range(n_tables):
            n_cells = 1
            for a in range(n_pool):
                if members[1, k, a] and n_cells <= max_cells:
                    n_cells *= n_levels[a]
            trial_bits += tuning.NOISE_BITS_A_CELL * n_cells if n_cells <= max_cells else np.inf

        if trial_bits < np.inf:
            for row in range(n_rows):
                cells[1, changed, row] = 0
            for a in range(n_pool):
                if members[1, changed, a]:
                    levels = n_levels[a]
                    for row in range(n_rows):
                        cells[1, changed, row] = cells[1, changed, row] * levels + codes[a, row]
            for turn in range(N_TURNS * n_tables + 1):
                k = (changed + turn) % n_tables
                bit, coins = 1 << k, int(draws[step, 4] * 2.0**52) >> turn
                for cell in range(max_cells):
                    votes[cell] = coins >> (cell & 31) & 1  # breaks ties
                for row in range(n_rows):
                    rest = outputs[1, row] & ~bit
                    effect = (truth >> (rest | bit) & 1) - (truth >> rest & 1)
                    votes[cells[1, k, row]] += effect * (4 * np.int64(wanted[row]) - 2)
                for row in range(n_rows):
                    holds = votes[cells[1, k, row]] > 0
                    outputs[1, row] = outputs[1, row] & ~bit | bit * holds
            n_wrong = 0
            for row in range(n_rows):
                n_wrong += (truth >> outputs[1, row] & 1) != wanted[row]
            trial_bits += n_log_n[n_rows] - n_log_n[n_wrong] - n_log_n[n_rows - n_wrong]

        accepted = trial_bits < bits - tuning.TEMPERATURE * np.log(draws[step, 5])
        is_best = trial_bits < best_bits
        if accepted:
            bits, best_bits = trial_bits, min(trial_bits, best_bits)
        source, first, last = (1, 0, 3 if is_best else 1) if accepted else (0, 1, 2)
        for line in range(first, last, 2):
            for a in range(n_pool):
                members[line, changed, a] = members[source, changed, a]
            for row in range(n_rows):
                cells[line, changed, row] = cells[source, changed, row]
                outputs[line, row] = outputs[source, row]
            if line == 2:
                for k in range(n_tables):
                    for a in range(n_pool):
                        members[2, k, a] = members[1, k, a]
