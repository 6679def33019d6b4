"""The scan's first stage: score every subset of one size by counting bits, and keep the best."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import combinations
from math import comb

import numpy as np

from cifeatures.bitsets import (
    Integers,
)
from cifeatures.information import CellCode, Floats
from cifeatures.interactions.tables import PackedTable, lowest, prefix_blocks
from cifeatures.parallel.mapping import parallel_map
from cifeatures.parallel.stopping import checkpoint

BLOCK_WORK = 5e8  # word operations: about a tenth of a second
MAX_BLOCK_SCORES = 1 << 21
FIRST_BATCH = 256  # subsets of a block that are split every way before the bound is consulted

Subset = tuple[int, ...]
Ranking = list[tuple[float, Subset]]  # with their costs, the lowest first
Steps = Generator[tuple[float, Ranking], None, None]  # the share done, and the best so far


def cheapest_subsets(
    table: PackedTable, order: int, code: CellCode, top: int, n_jobs: int
) -> Iterator[list[tuple[int, ...]]]:
    """After each block, the `top` subsets so far by the bits that the labels take given them."""
    for _, ranking in _scan(table, order, partial(_cheapest, table, code, top), top, n_jobs):
        yield [subset for _, subset in ranking]


def most_interacting(
    table: PackedTable, order: int, code: CellCode, top: int, n_jobs: int
) -> Steps:
    """By what a subset tells about the class, less the most that two parts of it tell apart."""
    unsplit = code.bits(table.class_sizes)
    return _scan(table, order, partial(_most_interacting, table, code, unsplit, top), top, n_jobs)


def splits(order: int) -> Iterator[tuple[list[int], list[int]]]:
    """The ways to divide the positions of a subset into two parts."""
    for size in range(1, order // 2 + 1):
        for part in combinations(range(order), size):
            yield list(part), [k for k in range(order) if k not in part]


def _scan(
    table: PackedTable, order: int, rank: Callable[[Integers], Ranking], top: int, n_jobs: int
) -> Steps:
    """Rank blocks of subsets through joblib, with a step after each."""
    n = table.n_attributes
    work_per_prefix = table.work(order) * max(n / order, 8)
    block_size = int(max(1, min(BLOCK_WORK / work_per_prefix, MAX_BLOCK_SCORES / n)))
    blocks = prefix_blocks(n, order, block_size)
    if comb(n - 1, order - 1) <= block_size:  # one block is not worth sending to a worker
        yield 1.0, rank(next(blocks))
        return
    best: Ranking = []
    n_done = 0
    with closing(parallel_map(partial(_counted, rank, n), blocks, n_jobs)) as results:
        for n_subsets, ranking in results:
            n_done += n_subsets
            best = sorted(best + ranking)[:top]
            yield n_done / comb(n, order), best


def _counted(rank: Callable[[Integers], Ranking], n: int, block: Integers) -> tuple[int, Ranking]:
    return int((n - 1 - block[:, -1]).sum()), rank(block)


def _cheapest(table: PackedTable, code: CellCode, top: int, prefixes: Integers) -> Ranking:
    bits = table.extension_bits(prefixes, code, onward=True)
    places = lowest(bits, top)
    return _ranking(bits.ravel()[places], _subsets_at(prefixes, places, table.n_attributes))


def _most_interacting(
    table: PackedTable, code: CellCode, unsplit: float, top: int, prefixes: Integers
) -> Ranking:
    """A block's best subsets, with minus their interaction bits as the cost.

    Splitting off the last attribute is one way to split a subset, and nearly free to score. It
    bounds the interaction from above, so only subsets with a high bound are split every way.
    """

    def gains(subsets: Integers) -> Floats:
        return (unsplit - table.subset_bits(subsets, code)).clip(min=0)

    bounds = table.extension_bits(prefixes, code, onward=True)
    bounds += (gains(prefixes) - unsplit)[:, None]
    bounds += gains(np.arange(table.n_attributes)[:, None])

    ranking: Ranking = []
    n_checked, order = 0, prefixes.shape[1] + 1
    while len(places := lowest(bounds, max(4 * n_checked, top, FIRST_BATCH))[n_checked:]):
        checkpoint()
        subsets = _subsets_at(prefixes, places, table.n_attributes)
        by_parts = np.zeros(len(subsets))
        for part, rest in splits(order):
            by_parts = np.maximum(by_parts, gains(subsets[:, part]) + gains(subsets[:, rest]))
        costs = table.subset_bits(subsets, code) - unsplit + by_parts
        ranking = sorted(ranking + _ranking(costs, subsets))[:top]
        n_checked += len(places)
        if ranking[-1][0] <= bounds.ravel()[places[-1]] + 1e-9:
            break
    return ranking


def _subsets_at(prefixes: Integers, places: Integers, n_attributes: int) -> Integers:
    return np.column_stack([prefixes[places // n_attributes], places % n_attributes])


def _ranking(costs: Floats, subsets: Integers) -> Ranking:
    return list(zip(costs.tolist(), map(tuple, subsets.tolist()), strict=True))
