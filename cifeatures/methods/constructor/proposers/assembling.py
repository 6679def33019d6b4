"""Proposing the best condition of each family, and larger ones assembled from those."""

from collections.abc import Iterator
from itertools import islice

from cifeatures.information import two_class_bits
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.conditions import Condition, join
from cifeatures.methods.constructor.fitness import Features
from cifeatures.methods.constructor.proposers.composing import extensions
from cifeatures.methods.constructor.proposers.families import Families, Request
from cifeatures.methods.constructor.targets import Target

Start = tuple[str, Condition]  # with its family


def best_of_each_family(request: Request) -> Iterator[Features]:
    """The best few conditions of each family. Parities get far more work than in a mutation."""
    for _, starts in _starts_by_target(request):
        yield from ((start,) for _, start in starts)


def joined_conditions(request: Request) -> Iterator[Features]:
    """For an "and" or an "or" of parts that do not pay for themselves alone."""
    for target, starts in _starts_by_target(request):
        yield from ((condition,) for condition in _joined(request.families, starts, target))


def nested_conditions(request: Request) -> Iterator[Features]:
    """For "a and (b or c)": the best start, and a joined condition for its less pure side."""
    (target, starts), *other_targets = _starts_by_target(request)
    if starts and not other_targets:
        families, first = request.families, starts[0][1]
        sides = {"and": target.within(first.holds), "or": target.within(~first.holds)}
        all_rows = first.sample.all_rows
        shape = max(sides, key=lambda shape: two_class_bits(*sides[shape].sizes(all_rows)))
        for rest in _joined(families, _starts(families, sides[shape]), sides[shape]):
            yield (join(shape, [first, rest]),)


def rule_lists(request: Request) -> Iterator[Features]:
    """For a DNF or a CNF: nearly pure rules, found one after another (sequential covering)."""
    for target in request.targets:
        for shape, family in (("or", "term"), ("and", "clause")):
            for start in islice(request.families.propose(family, target), 1):
                yield tuple(extensions(request.families, start, shape, family, target)[:1])


def _starts_by_target(request: Request) -> Iterator[tuple[Target, list[Start]]]:
    work = tuning.PARITY_WORK / len(request.targets)
    return ((target, _starts(request.families, target, work)) for target in request.targets)


def _starts(
    families: Families, target: Target, parity_work: float = tuning.FAMILY_WORK
) -> list[Start]:
    """The best few conditions of each family, the best fitting first."""
    starts = []
    for family, n_wanted in tuning.N_PER_FAMILY.items():
        work = parity_work if family == "parity" else tuning.FAMILY_WORK
        proposals = islice(families.propose(family, target, (), work), n_wanted)
        starts += [(family, condition) for condition in proposals]
    return sorted(starts, key=lambda start: target.cost(start[1]))[: tuning.N_STARTS]


def _joined(families: Families, starts: list[Start], target: Target) -> Iterator[Condition]:
    """Each start with more parts of its own family; the first few also with other families."""
    for rank, (own_family, start) in enumerate(starts):
        others = ["parity", "count"] if rank < tuning.N_MIXED_STARTS else []
        for family in dict.fromkeys([own_family, *others]):
            for shape in ("and", "or"):
                yield from extensions(families, start, shape, family, target)[:1]
