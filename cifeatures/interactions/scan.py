"""Ranking subsets of attributes by what they tell about the class beyond adding up.

As in BOOST (Wan and others, 2010), every subset is screened by counting bits, and the best are
then scored properly.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from itertools import combinations
from math import comb
from numbers import Integral
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from cifeatures.errors import DataError
from cifeatures.interactions.labelled import LabelledTable
from cifeatures.interactions.screen import BLOCK_WORK, Subset, most_interacting
from cifeatures.parallel.mapping import parallel_map
from cifeatures.parallel.stopping import last_step
from cifeatures.wording import quoted

MAX_WORK = 1e14  # word operations: hours on one core
MAX_REDRAW_WORK = 10 * BLOCK_WORK  # a redraw with more is shared out block by block
SHORTLIST, SHORTLIST_WORK = 100, 20_000_000  # subsets of a size; those times rows times classes

Shortlists = dict[int, list[Subset]]  # by size
Steps = Generator[tuple[float, Shortlists], None, None]  # with the share done


def scan_interactions(
    X: Any,
    y: Any,
    order: int = 3,
    top: int = 20,
    n_jobs: int = 1,
    *,
    min_order: int | None = None,
    groups: Any = None,
    n_permutations: int = 0,
    random_state: int | None = None,
    progress: Callable[[float], object] | None = None,
    cancel: Event | None = None,
) -> pd.DataFrame:
    """Try every subset of attributes, and rank them by how much they interact.

    Parameters
    ----------
    X : table of shape (n_rows, n_attributes)
    y : array of shape (n_rows,)
    order : int, default 3
        The number of attributes in a subset, from 2 to 5.
    top : int, default 20
        How many subsets to return.
    n_jobs : int, default 1
    min_order : int, optional
        Also try the smaller subsets, down to this size.
    groups : array of shape (n_rows,), optional
        Each row's subject, if subjects have several rows.
    n_permutations : int, default 0
        For p-values: how many times to redraw the classes from an additive model, and scan again.
    random_state : int, optional
    progress : callable, optional
        Called with the share done.
    cancel : threading.Event, optional
        Once it is set, the best so far is returned, with ``attrs["complete"]`` false.

    Returns
    -------
    DataFrame
        Best first, with `attributes`, `interaction_bits`, `total_bits` and perhaps `p_value`.
        ``attrs["left_out"]`` names the columns that could not be scanned.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).integers(2, size=(200, 6))
    >>> scan_interactions(X, X[:, 1] ^ X[:, 4], order=2)["attributes"][0]
    ('x1', 'x4')
    """
    _check_request(order, order if min_order is None else min_order, top, n_jobs, n_permutations)
    orders, rng = range(min_order or order, order + 1), np.random.default_rng(random_state)
    table = LabelledTable.of(X, y, groups)
    return scan_table(table, orders, top, n_jobs, n_permutations, rng, progress, cancel)


def scan_table(
    table: LabelledTable,
    orders: Sequence[int],
    top: int,
    n_jobs: int,
    n_redraws: int,
    rng: np.random.Generator,
    progress: Callable[[float], object] | None,
    cancel: Event | None,
) -> pd.DataFrame:
    names = table.X.columns
    orders, work = _affordable(table, orders, n_redraws)
    screen = partial(_screen, orders=orders, n_kept=max(top, shortlist_size(table)))

    def may_go_on(n_scans_done: float) -> bool:
        if progress:
            progress(n_scans_done / (1 + n_redraws))
        return n_scans_done == 1 + n_redraws or not (cancel and cancel.is_set())

    with closing(screen(table, n_jobs)) as steps:
        for share, shortlists in steps:  # noqa: B007
            if not (complete := may_go_on(share)):
                break
    subsets = [subset for shortlist in shortlists.values() for subset in shortlist]
    subsets = sorted(subsets, key=lambda subset: -round(table.interaction_bits(subset), 9))[:top]
    result = pd.DataFrame(
        {
            "attributes": [tuple(names[i] for i in subset) for subset in subsets],
            "interaction_bits": [table.interaction_bits(subset) for subset in subsets],
            "total_bits": [table.total_bits(np.array([subset]))[0] for subset in subsets],
        }
    )

    by_chance: list[list[float]] = []  # for each redraw, the best of each size
    if n_redraws and complete:
        redraw, rngs = partial(_best_by_chance, table, screen), rng.spawn(n_redraws)
        redraws = (redraw(n_jobs, own_rng) for own_rng in rngs)
        if work <= MAX_REDRAW_WORK:
            redraws = parallel_map(partial(redraw, 1), rngs, n_jobs)
        with closing(redraws):
            for bests in redraws:
                by_chance.append(bests)
                if not (complete := may_go_on(1 + len(by_chance))):
                    break
    if n_redraws and complete:
        sizes = [orders.index(len(subset)) for subset in subsets]
        result["p_value"] = _p_values(result["interaction_bits"], sizes, np.array(by_chance))
    result.attrs = {
        "complete": complete,
        "n_subsets": sum(comb(len(names), order) for order in orders),
        "largest": max(shortlists),
        "left_out": table.left_out,
    }
    return result


def shortlist_size(table: LabelledTable) -> int:
    return min(SHORTLIST, SHORTLIST_WORK // table.expected.size + 5)


def _screen(table: LabelledTable, n_jobs: int, orders: Sequence[int], n_kept: int) -> Steps:
    n, shortlists = len(table.codes), Shortlists()
    n_done, n_subsets, packed = 0, sum(comb(n, order) for order in orders), table.unexplained
    for order in orders:
        if comb(n, order) <= n_kept:
            shortlists[order] = list(combinations(range(n), order))
            yield (n_done + comb(n, order)) / n_subsets, shortlists
        else:
            with closing(most_interacting(packed, order, table.code, n_kept, n_jobs)) as steps:
                for share, ranking in steps:
                    shortlists[order] = [subset for _, subset in ranking]
                    yield (n_done + share * comb(n, order)) / n_subsets, shortlists
        n_done += comb(n, order)


def _best_by_chance(
    table: LabelledTable, screen: Callable[..., Steps], n_jobs: int, rng: np.random.Generator
) -> list[float]:
    redrawn = table.redrawn(rng)
    _, shortlists = last_step(screen(redrawn, n_jobs))
    return [max(map(redrawn.interaction_bits, shortlist)) for shortlist in shortlists.values()]


def _p_values(bits: pd.Series, sizes: list[int], by_chance: np.ndarray) -> np.ndarray:
    """How often some subset of any size stands out as much (Westfall and Young's max-T).

    Larger subsets score more by chance, so each is measured from its own size's usual best.
    """
    usual = by_chance.mean(axis=0)
    outstanding = (by_chance - usual).max(axis=1)
    n_as_good = (outstanding >= (bits.to_numpy() - usual[sizes])[:, None] - 1e-9).sum(axis=1)
    return (1 + n_as_good) / (1 + len(by_chance))


def _affordable(
    table: LabelledTable, orders: Sequence[int], n_redraws: int
) -> tuple[list[int], float]:
    """The sizes that the table has enough attributes for, and the work of one scan."""
    n = table.X.shape[1]
    if n < orders[0]:
        message = f"The table has {n} attributes, too few for subsets of {orders[0]}."
        if table.left_out:
            message += f" Left out for their many values: {quoted(table.left_out)}."
        raise DataError(message)
    orders = [order for order in orders if order <= n]
    work = sum(comb(n, order) * table.unexplained.work(order) for order in orders)
    if work * (1 + n_redraws) > MAX_WORK:
        raise DataError(
            f"Scanning {sum(comb(n, order) for order in orders):,} subsets "
            f"{f'{1 + n_redraws} times' if n_redraws else 'once'} would "
            "take many hours. Lower the order, or use fewer attributes or permutations."
        )
    return orders, work


def _check_request(order: int, min_order: int, top: int, n_jobs: int, n_permutations: int) -> None:
    if not (isinstance(order, Integral) and 2 <= order <= 5):
        raise DataError(f"order must be 2, 3, 4 or 5, not {order!r}.")
    if not (isinstance(min_order, Integral) and 2 <= min_order <= order):
        raise DataError(f"min_order must be from 2 to {order}, not {min_order!r}.")
    for name, value, least in (("top", top, 1), ("n_permutations", n_permutations, 0)):
        if not (isinstance(value, Integral) and value >= least):
            raise DataError(f"{name} must be a whole number from {least} up, not {value!r}.")
    if n_jobs == 0:
        raise DataError("n_jobs must be a number of threads, or -1 for every core, not 0.")
