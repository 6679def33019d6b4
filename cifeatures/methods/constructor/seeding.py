"""The first population: the best that one thorough look at the whole table finds."""

from collections.abc import Iterator
from itertools import chain, islice
from math import comb

from numpy.random import Generator

from cifeatures.interactions.scan import cheapest_subsets
from cifeatures.methods.constructor.composing import extensions
from cifeatures.methods.constructor.conditions import Condition, join
from cifeatures.methods.constructor.elimination import solved_parities
from cifeatures.methods.constructor.fitness import Features
from cifeatures.methods.constructor.lookahead import lookahead_terms
from cifeatures.methods.constructor.proposals import BUDGET, FAMILIES, Proposer
from cifeatures.methods.constructor.targets import Target, entropy

MAX_CLASSES_SEEDED = 4
N_A_FAMILY = {"parity": 5, "count": 3, "and": 2, "table": 2}
N_STARTS, N_MIXED_STARTS = 7, 3

# Word operations for all subsets of one size; one core does about ten billion a second.
PARITY_BUDGET = 1e8
PAIR_BUDGET = 2e11
TABLE_BUDGET = 3e9

Start = tuple[str, Condition]  # with its family


def seeds(proposer: Proposer, n_jobs: int, rng: Generator) -> Iterator[Features]:
    """Feature sets, quickest to find first. An empty one is only a chance to stop."""
    sample = proposer.sample
    largest = sorted(sample.classes, key=int.bit_count, reverse=True)[:MAX_CLASSES_SEEDED]
    classes = sample.classes[1:] if len(sample.classes) == 2 else largest
    targets = [Target(rows, sample.everyone ^ rows) for rows in classes]
    for target in targets:
        starts = _singles(proposer, target, PARITY_BUDGET / len(targets))
        conditions = chain(
            (start for _, start in starts[:N_STARTS]),
            solved_parities(sample, target, rng),
            _joined(proposer, starts, target),
            _nested(proposer, starts[0][1], target) if starts and len(targets) == 1 else (),
        )
        yield from ((condition,) for condition in conditions)
        yield from _covers(proposer, target)
    yield from _scanned(proposer, targets, n_jobs)


def _singles(proposer: Proposer, target: Target, parity_budget: float = BUDGET) -> list[Start]:
    """The best few conditions of each family, the best fitting first."""
    starts = []
    for family in ("parity", "count", "and", "table"):
        budget = parity_budget if family == "parity" else BUDGET
        proposals = islice(proposer.propose(family, target, (), budget), N_A_FAMILY[family])
        starts += [(family, condition) for condition in proposals]
    return sorted(starts, key=lambda start: target.cost(start[1]))


def _joined(proposer: Proposer, starts: list[Start], target: Target) -> Iterator[Condition]:
    """Each start with more parts of its own family; the first few also with other families."""
    for rank, (own_family, start) in enumerate(starts[:N_STARTS]):
        others = ["parity", "count"] if rank < N_MIXED_STARTS else []
        for family in dict.fromkeys([own_family, *others]):
            for shape in ("and", "or"):
                yield from extensions(proposer, start, shape, family, target)[:1]


def _nested(proposer: Proposer, first: Condition, target: Target) -> Iterator[Condition]:
    """`first`, and a joined condition for the side of it that is less pure."""
    sides = {"and": target.within(first.holds), "or": target.within(~first.holds)}
    shape = max(sides, key=lambda shape: entropy(*sides[shape].sizes(first.sample.everyone)))
    for rest in _joined(proposer, _singles(proposer, sides[shape]), sides[shape]):
        yield join(shape, [first, rest])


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
        too_sparse = table.mean_levels**order > sample.n_rows / 2
        if too_sparse or work > (PAIR_BUDGET if order == 2 else TABLE_BUDGET):
            return
        if work > BUDGET or len(targets) > 1:
            best: list[tuple[int, ...]] = []
            for best_so_far in cheapest_subsets(table, order, sample.proposal_code, 3, n_jobs):
                best = best_so_far
                yield ()
            for subset in best:
                yield tuple(filter(None, (proposer.build("table", t, subset) for t in targets)))
