"""The first population: no features at all, and the best that a thorough look finds."""

from collections.abc import Iterator
from itertools import islice
from math import comb

from cifeatures.interactions.scan import cheapest_subsets
from cifeatures.methods.constructor.conditions import join
from cifeatures.methods.constructor.fitness import Features
from cifeatures.methods.constructor.proposals import BUDGET, FAMILIES, MAX_SIZE, Proposer
from cifeatures.methods.constructor.rules import lookahead_terms
from cifeatures.methods.constructor.targets import Target

MAX_CLASSES_SEEDED = 4
N_A_FAMILY = 3
PARITY_BUDGET = 1e8  # word operations for one size
PAIR_BUDGET = 2e11
TABLE_BUDGET = 3e9


def seeds(proposer: Proposer, n_jobs: int) -> Iterator[Features | None]:
    """Yield feature sets, and None whenever a long step can be interrupted."""
    sample = proposer.sample
    largest = sorted(sample.classes, key=int.bit_count, reverse=True)[:MAX_CLASSES_SEEDED]
    if len(sample.classes) == 2:
        largest = sample.classes[1:]
    targets = [Target(rows, sample.everyone ^ rows) for rows in largest]

    for target in targets:
        for family in FAMILIES:
            thorough = family == "parity" and comb(len(sample.questions), 6) > 5000
            arguments = ((), PARITY_BUDGET / len(targets)) if thorough else ()
            for condition in islice(proposer.propose(family, target, *arguments), N_A_FAMILY):
                yield (condition,)
        for terms in lookahead_terms(proposer, target):
            if terms:
                yield (join("or", terms),)
                yield tuple(term for term in terms if len(term.attributes) > 1)
            yield None

    table = sample.table
    for order in range(2, min(MAX_SIZE["table"], table.n_attributes + 1)):
        work = comb(table.n_attributes, order) * table.work(order)
        if work > (PAIR_BUDGET if order == 2 else TABLE_BUDGET):
            return
        if (table.starts[-1] / table.n_attributes) ** order > sample.n_rows / 2:
            return  # too few rows a cell to pay for a table
        if work > BUDGET:  # or else the proposals above were exhaustive already
            best: list[tuple[int, ...]] = []
            for best in cheapest_subsets(table, order, sample.proposal_code, N_A_FAMILY, n_jobs):  # noqa: B007
                yield None
            for subset in best:
                tables = (proposer.build("table", target, subset) for target in targets)
                yield tuple(filter(None, tables))
