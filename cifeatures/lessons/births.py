"""Who came from whom in a recorded run, and which bits each child took from where."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from cifeatures.lessons.recorded_run import ROUNDING, RecordedRun
from cifeatures.methods.evolution import Generation
from cifeatures.methods.mfe2ga.operators import Bits


class Member(NamedTuple):
    bits: Bits  # (n_subsets, n_attributes), without empty rows
    fitness: float

    @classmethod
    def of(cls, generation: Generation, place: int) -> "Member":
        bits = generation.population["subsets"][place]
        return cls(bits[bits.any(axis=1)], float(generation.fitness[place]))


@dataclass(frozen=True, eq=False)
class Birth:
    generation: int
    operator: str
    parents: tuple[Member, ...]  # one for a mutation, two for a crossover
    child: Member

    def changed(self) -> Bits:
        """The child's bits that did not come from its first parent."""
        parent, child = self.parents[0].bits, self.child.bits
        if self.operator == "attribute crossover":
            return _graft(parent, child)
        if self.operator == "attribute mutation" and parent.shape == child.shape:
            return parent ^ child
        is_inherited = (child[:, None] == parent).all(axis=2).any(axis=1)
        return np.broadcast_to(~is_inherited[:, None], child.shape)

    def donated(self) -> Bits:
        """Of a crossover's second parent, the bits that the child has from it."""
        donor, child, changed = self.parents[1].bits, self.child.bits, self.changed()
        if self.operator == "subset crossover":
            is_dealt = (donor[:, None] == child[changed[:, 0]]).all(axis=2).any(axis=1)
            return np.broadcast_to(is_dealt[:, None], donor.shape)
        places, marks = np.flatnonzero(changed), np.zeros(donor.shape, dtype=bool)
        if len(places):
            n = donor.shape[1]  # a bit keeps its attribute, so it moves by whole subsets
            for start in range(places[0] % n, donor.size - len(places) + 1, n):
                if np.array_equal(donor.flat[start : start + len(places)], child.flat[places]):
                    marks.flat[start : start + len(places)] = True
                    break
        return marks


def _graft(host: Bits, child: Bits) -> Bits:
    """What is left of the child's bit string after the start and end that it shares with host's.

    The true cuts may lie further out, wherever both parents have the same bits.
    """
    shortest = min(host.size, child.size)
    same_start = host.ravel()[:shortest] == child.ravel()[:shortest]
    same_end = host.ravel()[::-1][:shortest] == child.ravel()[::-1][:shortest]
    start, end = (int(np.cumprod(same).sum()) for same in (same_start, same_end))
    marks = np.zeros(child.shape, dtype=bool)
    marks.flat[start : child.size - min(end, shortest - start)] = True
    return marks


def _birth(earlier: Generation, later: Generation, place: int) -> Birth | None:
    """None for an individual that only survived."""
    assert later.lineage is not None
    operator = later.lineage.operators[place]
    if operator is None:
        return None
    places = later.lineage.parents[place][: 2 if "crossover" in operator else 1]
    parents = tuple(Member.of(earlier, parent) for parent in places)
    return Birth(later.number, operator, parents, Member.of(later, place))


def _is_new(birth: Birth) -> bool:
    return not any(np.array_equal(birth.child.bits, parent.bits) for parent in birth.parents)


def births(run: RecordedRun) -> Iterator[Birth]:
    for earlier, later in pairwise(run.generations):
        yield from filter(None, (_birth(earlier, later, i) for i in range(len(later.fitness))))


@cache
def examples(run: RecordedRun, operator: str, n: int) -> list[Birth]:
    """The first births by that operator in which every parent leaves a visible mark."""
    made = (birth for birth in births(run) if birth.operator == operator and _is_new(birth))
    return list(islice((b for b in made if b.changed().any() and not b.changed().all()), n))


@cache
def ancestry(run: RecordedRun) -> list[Birth]:
    """The births that led to the winner, earliest first, going back by the fitter parent.

    Those in which the child is a plain copy of that parent are left out.
    """
    line, place = [], 0
    for earlier, later in reversed(list(pairwise(run.generations))):
        assert later.lineage is not None
        birth = _birth(earlier, later, place)
        place = int(later.lineage.parents[place].min())  # a generation is sorted, fittest first
        if birth and not np.array_equal(birth.child.bits, Member.of(earlier, place).bits):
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
