"""The first population: the best that one thorough look at the whole table finds."""

from collections.abc import Iterator
from itertools import islice
from math import comb

from numpy.random import Generator

from cifeatures.interactions.scan import cheapest_subsets
from cifeatures.methods.constructor.composing import extensions
from cifeatures.methods.constructor.conditions import join
from cifeatures.methods.constructor.elimination import solved_parities
from cifeatures.methods.constructor.fitness import Features
from cifeatures.methods.constructor.lookahead import lookahead_terms
from cifeatures.methods.constructor.proposals import BUDGET, FAMILIES, Proposer
from cifeatures.methods.constructor.targets import Target

MAX_CLASSES_SEEDED = 4
N_A_FAMILY = 2
N_STARTS = 3

# Word operations for all subsets of one size; one core does about ten billion a second.
PARITY_BUDGET = 1e8
PAIR_BUDGET = 2e11
TABLE_BUDGET = 3e9


def seeds(proposer: Proposer, n_jobs: int, rng: Generator) -> Iterator[Features]:
    """Feature sets, quickest to find first. An empty one is only a chance to stop."""
    sample = proposer.sample
    largest = sorted(sample.classes, key=int.bit_count, reverse=True)[:MAX_CLASSES_SEEDED]
    classes = sample.classes[1:] if len(sample.classes) == 2 else largest
    targets = [Target(rows, sample.everyone ^ rows) for rows in classes]
    for target in targets:
        yield from _proposed(proposer, target, PARITY_BUDGET / len(targets))
        yield from ((parity,) for parity in solved_parities(sample, target, rng))
        yield from _covers(proposer, target)
    yield from _scanned(proposer, targets, n_jobs)


def _proposed(proposer: Proposer, target: Target, parity_budget: float) -> Iterator[Features]:
    """Each family's best, and then the most promising of those with more parts."""
    starts = []
    for family in ("parity", "count", "and", "table"):
        proposals = proposer.propose(
            family, target, (), parity_budget if family == "parity" else BUDGET
        )
        conditions = list(islice(proposals, N_A_FAMILY))
        yield from ((condition,) for condition in conditions)
        starts += [(target.cost(one), family, one) for one in conditions[:1]]
    for _, own_family, start in sorted(starts, key=lambda one: one[0])[:N_STARTS]:
        for family in dict.fromkeys([own_family, "parity", "count"]):
            for shape in ("and", "or"):
                yield tuple(extensions(proposer, start, shape, family, target)[:1])


def _covers(proposer: Proposer, target: Target) -> Iterator[Features]:
    """Many rules at once: found one after another, or read off a tree that looks ahead."""
    for shape, family in (("or", "term"), ("and", "clause")):
        for start in islice(proposer.propose(family, target), 1):
            yield tuple(extensions(proposer, start, shape, family, target)[:1])
    for terms in lookahead_terms(proposer, target):
        yield (join("or", terms),) if terms else ()
        if terms and proposer.sample.incomplete:  # one gap would blank the whole "or"
            yield tuple(terms)


def _scanned(proposer: Proposer, targets: list[Target], n_jobs: int) -> Iterator[Features]:
    """Tables over the best subsets of each size, where proposals could not afford to try all."""
    sample, table = proposer.sample, proposer.sample.table
    n = table.n_attributes
    for order in range(2, min(FAMILIES["table"].max_size, n) + 1):
        work = comb(n, order) * table.work(order)
        too_sparse = (table.starts[-1] / n) ** order > sample.n_rows / 2
        if too_sparse or work > (PAIR_BUDGET if order == 2 else TABLE_BUDGET):
            return
        if work > BUDGET or len(targets) > 1:
            best: list[tuple[int, ...]] = []
            for best_so_far in cheapest_subsets(table, order, sample.proposal_code, 3, n_jobs):
                best = best_so_far
                yield ()
            for subset in best:
                yield tuple(filter(None, (proposer.build("table", t, subset) for t in targets)))
