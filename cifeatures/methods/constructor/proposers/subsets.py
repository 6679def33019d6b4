"""Proposing tables over the best subsets of an exhaustive scan, where a beam would miss them."""

from collections.abc import Iterator
from math import comb

from cifeatures.interactions.screen import cheapest_subsets
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.fitness import Features
from cifeatures.methods.constructor.proposers.families import FAMILIES, Request


def scanned_tables(request: Request) -> Iterator[Features]:
    families, targets = request.families, request.targets
    sample, table = families.sample, families.sample.table
    for order in range(2, min(FAMILIES["table"].max_size, table.n_attributes) + 1):
        work = comb(table.n_attributes, order) * table.work(order)
        too_sparse = table.mean_levels**order > sample.n_rows / 2
        allowed = tuning.PAIR_WORK if order == 2 else families.allowed(tuning.TABLE_WORK)
        if too_sparse or work > allowed:
            return
        is_covered_by_beam = work <= families.allowed(tuning.FAMILY_WORK) and len(targets) == 1
        if not is_covered_by_beam:
            best: list[tuple[int, ...]] = []
            for best in cheapest_subsets(table, order, sample.proposal_code, 3, families.n_jobs):  # noqa: B007
                yield ()
            for subset in best:
                tables = (families.build("table", target, subset) for target in targets)
                yield tuple(filter(None, tables))
