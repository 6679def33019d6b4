"""Ranking every subset of a given size by what it tells about the class beyond its parts."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import combinations
from math import comb
from numbers import Integral
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from cifeatures.data.attributes import Codes
from cifeatures.data.binning import discretise_and_encode
from cifeatures.data.validation import check_examples
from cifeatures.errors import DataError
from cifeatures.interactions.bits import Floats, Integers
from cifeatures.interactions.labelled import MAX_LEVELS, code_beyond_chance, pack
from cifeatures.interactions.tables import CellCode, PackedTable, lowest, prefix_blocks
from cifeatures.parallel.spreading import spread
from cifeatures.parallel.stopping import last_step, stop_if_called_off

BLOCK_WORK = 5e8  # word operations: about a tenth of a second
MAX_BLOCK_SCORES = 1 << 21
MAX_WORK = 1e14  # hours on one core
MAX_SHUFFLE_WORK = 10 * BLOCK_WORK  # a shuffle with more is shared out block by block
FIRST_BATCH = 256  # subsets of a block that are split every way before the bound is consulted

Ranking = list[tuple[float, tuple[int, ...]]]  # (cost, subset), lowest cost first
Steps = Generator[tuple[float, Ranking], None, None]  # the share done, and the best so far


def scan_interactions(
    X: Any,
    y: Any,
    order: int = 3,
    top: int = 20,
    n_jobs: int = 1,
    *,
    n_permutations: int = 0,
    random_state: int | None = None,
    progress: Callable[[float], object] | None = None,
    cancel: Event | None = None,
) -> pd.DataFrame:
    """The `top` subsets of `order` attributes, best first.

    Columns: `attributes`, a tuple of names; `total_bits`, what the subset tells about the
    classes of all the rows, beyond chance; `interaction_bits`, how much of that is left after
    the best split of the subset into two parts has had its say. With `n_permutations`,
    `p_value` is the chance that shuffled labels give any subset as many interaction bits.

    `progress` is called with the share done. Once `cancel` is set, the best so far is returned,
    without p-values and with `attrs["complete"]` false.
    """
    examples = check_examples(BaseEstimator(), X, y)
    _check_request(examples.X.shape[1], len(examples.classes), order, top, n_jobs, n_permutations)
    X, labels, names = examples.X, examples.y, examples.X.columns
    table, code = _pack(X, labels), code_beyond_chance(labels)
    work = comb(len(names), order) * table.work(order)
    if work * (1 + n_permutations) > MAX_WORK:
        raise DataError(
            f"Scanning {comb(len(names), order):,} subsets "
            f"{f'{1 + n_permutations} times' if n_permutations else 'once'} would "
            "take many hours. Lower the order, or use fewer attributes or permutations."
        )
    unsplit = code.bits(np.bincount(labels))
    rank = partial(_rank_interactions, code, unsplit, order)

    def may_go_on(n_scans_done: float) -> bool:
        if progress:
            progress(n_scans_done / (1 + n_permutations))
        return n_scans_done == 1 + n_permutations or not (cancel and cancel.is_set())

    with closing(rank(table, top, n_jobs)) as steps:
        for share, ranking in steps:  # noqa: B007
            if not (complete := may_go_on(share)):
                break

    chance_bests: list[float] = []
    if n_permutations and complete:
        rng = np.random.default_rng(random_state)
        shuffles = (rng.permutation(labels) for _ in range(n_permutations))
        with closing(_rank_shuffled(rank, X, shuffles, work, n_jobs)) as steps:
            for share, best in steps:
                if share == 1:
                    chance_bests.append(-best[0][0])
                if not (complete := may_go_on(1 + len(chance_bests) + share % 1)):
                    break

    totals = unsplit - table.subset_bits(np.array([subset for _, subset in ranking]), code)
    bits = np.array([-cost for cost, _ in ranking])
    attributes = [tuple(names[i] for i in subset) for _, subset in ranking]
    result = pd.DataFrame(
        {"attributes": attributes, "interaction_bits": bits, "total_bits": totals}
    )
    if n_permutations and complete:
        n_as_good = (np.array(chance_bests) >= bits[:, None] - 1e-9).sum(axis=1)
        result["p_value"] = (1 + n_as_good) / (1 + n_permutations)
    result.attrs = {"complete": complete, "n_subsets": comb(len(names), order)}
    return result


def cheapest_subsets(
    table: PackedTable, order: int, code: CellCode, top: int, n_jobs: int
) -> Iterator[list[tuple[int, ...]]]:
    """After each block, the `top` subsets so far by the bits that the labels take given them."""
    for _, ranking in _scan(table, order, partial(_cheapest, table, code, top), top, n_jobs):
        yield [subset for _, subset in ranking]


def _rank_interactions(
    code: CellCode, unsplit: float, order: int, table: PackedTable, top: int, n_jobs: int
) -> Steps:
    return _scan(table, order, partial(_most_interacting, table, code, unsplit, top), top, n_jobs)


def _rank_shuffled(
    rank: Callable[..., Steps], X: pd.DataFrame, shuffles: Iterator[Codes], work: float, n_jobs: int
) -> Steps:
    """The steps of each shuffle's scan in turn, or only the last step if a scan is short.

    Bins are chosen by looking at the labels, so shuffled labels get bins of their own.
    """
    if work <= MAX_SHUFFLE_WORK:
        yield from spread(partial(_rank_whole, rank, X), shuffles, n_jobs)
    else:
        for labels in shuffles:
            yield from rank(_pack(X, labels), 1, n_jobs)


def _rank_whole(
    rank: Callable[..., Steps], X: pd.DataFrame, labels: Codes
) -> tuple[float, Ranking]:
    return last_step(rank(_pack(X, labels), 1, 1))


def _scan(
    table: PackedTable, order: int, rank: Callable[[Integers], Ranking], top: int, n_jobs: int
) -> Steps:
    """Rank blocks of subsets through joblib, with a step after each."""
    n = table.n_attributes
    work_a_prefix = table.work(order) * max(n / order, 8)
    block_size = int(max(1, min(BLOCK_WORK / work_a_prefix, MAX_BLOCK_SCORES / n)))
    blocks = prefix_blocks(n, order, block_size)
    if comb(n - 1, order - 1) <= block_size:  # one block is not worth a thread or a journey
        yield 1.0, rank(next(blocks))
        return
    best: Ranking = []
    n_done = 0
    with closing(spread(partial(_counted, rank, n), blocks, n_jobs)) as results:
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

    def told(subsets: Integers) -> Floats:
        return (unsplit - table.subset_bits(subsets, code)).clip(min=0)

    bounds = table.extension_bits(prefixes, code, onward=True)
    bounds += (told(prefixes) - unsplit)[:, None]
    bounds += told(np.arange(table.n_attributes)[:, None])

    ranking: Ranking = []
    n_checked, order = 0, prefixes.shape[1] + 1
    while len(places := lowest(bounds, max(4 * n_checked, top, FIRST_BATCH))[n_checked:]):
        stop_if_called_off()
        subsets = _subsets_at(prefixes, places, table.n_attributes)
        by_parts = np.zeros(len(subsets))
        for size in range(1, order // 2 + 1):
            for part in combinations(range(order), size):
                rest = [k for k in range(order) if k not in part]
                by_parts = np.maximum(by_parts, told(subsets[:, part]) + told(subsets[:, rest]))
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


def _pack(X: pd.DataFrame, y: Codes) -> PackedTable:
    attributes, codes = discretise_and_encode(X, [y])
    for attribute in attributes:
        if attribute.n_levels > MAX_LEVELS:
            raise DataError(
                f"Column {attribute.name!r} has {attribute.n_levels:,} different values, and a "
                f"scan allows {MAX_LEVELS}. Set it aside, or group its values."
            )
    return pack(codes, y)


def _check_request(
    n_attributes: int, n_classes: int, order: int, top: int, n_jobs: int, n_permutations: int
) -> None:
    if not (isinstance(order, Integral) and 2 <= order <= 5):
        raise DataError(f"order must be 2, 3, 4 or 5, not {order!r}.")
    for name, value, least in (("top", top, 1), ("n_permutations", n_permutations, 0)):
        if not (isinstance(value, Integral) and value >= least):
            raise DataError(f"{name} must be a whole number from {least} up, not {value!r}.")
    if n_jobs == 0:
        raise DataError("n_jobs must be a number of threads, or -1 for every core, not 0.")
    if n_attributes < order:
        raise DataError(f"The table has {n_attributes} attributes, too few for subsets of {order}.")
    if n_classes < 2:
        raise DataError("Every row has the same class, so there is nothing to tell apart.")
