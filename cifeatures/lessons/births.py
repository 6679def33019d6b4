"""Who came from whom in a recorded run, and which bits each child took from where."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations, islice, pairwise
from typing import NamedTuple

import numpy as np

from cifeatures.lessons.recorded_run import ROUNDING, RecordedRun
from cifeatures.methods.evolution import Generation
from cifeatures.methods.mfe2ga.operators import Bits


class Chromosome(NamedTuple):
    bits: Bits  # (n_subsets, n_attributes), without empty rows
    fitness: float

    @classmethod
    def of(cls, generation: Generation, place: int) -> "Chromosome":
        bits = generation.population["subsets"][place]
        return cls(bits[bits.any(axis=1)], float(generation.fitness[place]))

    def has_subsets_of(self, other: "Chromosome") -> bool:
        """In whatever order."""
        return sorted(map(bytes, self.bits)) == sorted(map(bytes, other.bits))


class Marks(NamedTuple):
    """Which bits took part in a birth."""

    lost: Bits  # of the first parent: those that the child does not have from it
    gained: Bits  # of the child: those that it does not have from the first parent
    donated: Bits | None = None  # of a crossover's second parent: those that the child gained


@dataclass(frozen=True, eq=False)
class Birth:
    generation: int
    operator: str
    parents: tuple[Chromosome, ...]  # one for a mutation, two for a crossover
    child: Chromosome

    def marks(self) -> Marks:
        """The smallest change by this operator that gives the child.

        The true one may have been larger, wherever it put back the same bits.
        """
        explain: dict[str, Callable[..., Marks]] = {
            "attribute mutation": _flipped,
            "subset mutation": _dealt,
            "attribute crossover": _spliced,
            "subset crossover": _dealt,
        }
        return explain[self.operator](self.child.bits, *(parent.bits for parent in self.parents))


def _flipped(child: Bits, parent: Bits) -> Marks:
    """A subset whose last 1 flips is dropped, so the child may have fewer."""

    def flips(survivors: list[int]) -> Bits:
        marks = parent.copy()
        marks[survivors] ^= child
        return marks

    ways = map(list, combinations(range(len(parent)), len(child)))
    survivors = min(ways, key=lambda way: flips(way).sum())
    return Marks(flips(survivors), flips(survivors)[survivors])


def _spliced(child: Bits, host: Bits, donor: Bits) -> Marks:
    """The stretch between the start and the end that the child's bit string shares with host's."""
    shortest = min(host.size, child.size)
    same_start = host.ravel()[:shortest] == child.ravel()[:shortest]
    same_end = host.ravel()[::-1][:shortest] == child.ravel()[::-1][:shortest]
    n_start, n_end = (int(np.cumprod(same).sum()) for same in (same_start, same_end))
    n = child.shape[1]  # a bit keeps its attribute, so it moves by whole subsets
    for start in range(n_start, -1, -1):  # the shared start may run on into the graft
        n_after = min(n_end, shortest - start)
        graft = child.ravel()[start : child.size - n_after]
        for source in range(start % n, donor.size - len(graft) + 1, n):
            if np.array_equal(donor.flat[source : source + len(graft)], graft):
                return Marks(
                    _stretch(host, start, host.size - n_after),
                    _stretch(child, start, start + len(graft)),
                    _stretch(donor, source, source + len(graft)),
                )
    raise ValueError("The child is no crossover of these parents.")


def _stretch(bits: Bits, start: int, end: int) -> Bits:
    places = np.arange(bits.size).reshape(bits.shape)
    return (start <= places) & (places < end)


def _dealt(child: Bits, parent: Bits, donor: Bits | None = None) -> Marks:
    gained = ~_paired(child, parent)
    donated = None if donor is None else _paired(donor, child[gained[:, 0]])
    return Marks(~_paired(parent, child), gained, donated)


def _paired(subsets: Bits, others: Bits) -> Bits:
    """Marks the subsets that have a copy among `others`, where each copy serves only once."""
    spare, marks = Counter(map(bytes, others)), np.zeros_like(subsets)
    for place, subset in enumerate(map(bytes, subsets)):
        marks[place] = spare[subset] > 0
        spare[subset] -= 1
    return marks


def _birth(earlier: Generation, later: Generation, place: int) -> Birth | None:
    """None for an individual that only survived."""
    assert later.lineage is not None
    operator = later.lineage.operators[place]
    if operator is None:
        return None
    places = later.lineage.parents[place][: 2 if "crossover" in operator else 1]
    parents = tuple(Chromosome.of(earlier, parent) for parent in places)
    return Birth(later.number, operator, parents, Chromosome.of(later, place))


def _is_new(birth: Birth) -> bool:
    return not any(map(birth.child.has_subsets_of, birth.parents))


def births(run: RecordedRun) -> Iterator[Birth]:
    for earlier, later in pairwise(run.generations):
        yield from filter(None, (_birth(earlier, later, i) for i in range(len(later.fitness))))


@cache
def examples(run: RecordedRun, operator: str, n: int) -> list[Birth]:
    """The first births by that operator in which every parent leaves a visible mark."""
    made = (birth for birth in births(run) if birth.operator == operator and _is_new(birth))
    return list(islice((birth for birth in made if 0 < birth.marks().gained.mean() < 1), n))


@cache
def ancestry(run: RecordedRun) -> list[Birth]:
    """The births that led to the winner, earliest first, going back by the fitter parent.

    If the child is a plain copy of a parent, the line goes through that one, without the birth.
    """
    line, place = [], 0
    for earlier, later in reversed(list(pairwise(run.generations))):
        assert later.lineage is not None
        birth = _birth(earlier, later, place)
        child, parents = Chromosome.of(later, place), later.lineage.parents[place].tolist()
        copied = [
            parent for parent in parents if child.has_subsets_of(Chromosome.of(earlier, parent))
        ]
        place = min(copied or parents)  # a generation is sorted, fittest first
        if birth and not copied:
            line.append(birth)
    return line[::-1]


@cache
def improvements(run: RecordedRun) -> tuple[int, int]:
    """Until the winner appeared: the children fitter than every parent, and all children."""
    n_fitter = n_children = 0
    for earlier, later in pairwise(run.generations):
        if earlier.fitness[0] <= run.generations[-1].fitness[0]:
            break
        assert later.lineage is not None
        best_parent = earlier.fitness[later.lineage.parents].min(axis=1)
        n_fitter += int((later.fitness < best_parent - ROUNDING).sum())
        n_children += sum(operator is not None for operator in later.lineage.operators)
    return n_fitter, n_children
