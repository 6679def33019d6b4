"""The default search's record of parents and improvements. It is only for display."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from cifeatures.methods.constructor.expressing import express
from cifeatures.methods.constructor.fitness import Features, Individual
from cifeatures.methods.constructor.residuals import Interaction
from cifeatures.methods.population import (
    Improvement,
    IndividualRecord,
    PopulationRecord,
    brief_formula,
)

RESIDUALS = "scorecard's residuals"
BYTES_PER_RECORD = 2000  # and about one more for each row, in its features' sets of rows


class Genealogy:
    """It keeps each individual's features, but not its tree, which is far larger."""

    def __init__(self) -> None:
        self.step = 0
        self.improvements: list[Improvement] = []  # since the last snapshot
        self._members: WeakKeyDictionary[Individual, IndividualRecord] = WeakKeyDictionary()
        self._best: IndividualRecord | None = None
        self._interactions: list[Interaction] = []

    def note_birth(self, child: Individual, operator: str, *parents: Individual) -> None:
        records = tuple(replace(self._member(parent), parents=()) for parent in parents)
        describe = partial(_formulas, child.features)
        member = IndividualRecord(child.bits, child.subsets, describe, operator, self.step, records)
        self._members[child] = member

    def note_progress(self, population: list[Individual], interactions: list[Interaction]) -> None:
        """Add an improvement, if there is a new best individual or a new interaction."""
        if population and (best := self._member(population[0])) is not self._best:
            if self._best is None or not best.subsets:  # the rows may have been sampled anew
                self.improvements.append(Improvement(best))
            else:
                gain = self._best.fitness - best.fitness
                self.improvements.append(Improvement(best, self._best, gain))
            self._best = best
        if [new.proposal for new in interactions] != [old.proposal for old in self._interactions]:
            before, after = map(_as_member, (self._interactions, interactions))
            self.improvements.append(Improvement(after, before, after.fitness - before.fitness))
            self._interactions = list(interactions)

    def take_improvements(self) -> list[Improvement]:
        improvements, self.improvements = self.improvements, []
        return improvements

    def record_population(self, population: list[Individual]) -> PopulationRecord | None:
        if not population:
            return None
        members = [self._member(individual) for individual in population]
        bytes_each = BYTES_PER_RECORD + population[0].sample.n_rows
        n_bytes = len(members) * bytes_each // 2  # half are shared with the generation before
        return PopulationRecord(len(members), members.__getitem__, n_bytes)

    def _member(self, individual: Individual) -> IndividualRecord:
        if individual not in self._members:
            self.note_birth(individual, "a tree with no features")
        return self._members[individual]


def _formulas(features: Features) -> Iterator[str]:
    return (brief_formula(express(feature)) for feature in features)


def _as_member(interactions: Sequence[Interaction]) -> IndividualRecord:
    """Its fitness is the bits that they save the scorecard."""
    expressions = [interaction.proposal.expression for interaction in interactions]
    saved = sum(interaction.bits for interaction in interactions)
    return IndividualRecord(saved, (), partial(map, brief_formula, expressions), RESIDUALS)
