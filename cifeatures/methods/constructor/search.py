"""The default search's genetic algorithm: seed, then select, vary, evaluate and replace.

It is steady-state: two children at a time replace the two worst individuals. A generation has
passed once half as many children were bred as the population holds. Before the first, the search
also looks for interactions in the residuals of a scorecard (a sparse logistic regression). Those
stay out of the population, and `result.py` merges them with the best individual's features.
"""

from collections.abc import Generator, Iterable, Iterator
from itertools import count

import numpy as np

from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.effort import (
    StoppingRule,
    effort_share,
    is_solved,
    looks_like_a_puzzle,
)
from cifeatures.methods.constructor.fitness import Individual, MDLFitness
from cifeatures.methods.constructor.genealogy import Genealogy
from cifeatures.methods.constructor.mutation import Breeder
from cifeatures.methods.constructor.proposers import PROPOSERS, QUICK, Proposer
from cifeatures.methods.constructor.proposers.families import Families, Request
from cifeatures.methods.constructor.residuals import Interaction, find_interactions
from cifeatures.methods.constructor.sample import StratifiedSample, searchable_columns
from cifeatures.methods.constructor.targets import class_targets
from cifeatures.methods.evolution import tournament
from cifeatures.methods.problem import Problem

Finished = tuple[int, str | None]  # a generation's number, and why it is the last if it is


class Search:
    """The search for one target."""

    def __init__(
        self,
        problem: Problem,
        size: int,
        mutation_rate: float,
        n_jobs: int,
        rng: np.random.Generator,
    ) -> None:
        self.problem, self.size, self.mutation_rate = problem, size, mutation_rate
        self.n_jobs, self.rng = n_jobs, rng
        self.population: list[Individual] = []  # fittest first
        self.interactions: list[Interaction] = []  # that the scorecard's residuals showed
        self.genealogy = Genealogy()

    def run(self, max_generations: int, patience: int) -> Generator[Finished | None, None, None]:
        """Yield each generation as it finishes, and None after each smaller step."""
        if len(searchable_columns(self.problem)) < 2:
            yield 0, "fewer than two attributes can be searched"
            return
        sample = yield from self._start_population()
        yield None
        stopping = StoppingRule(max_generations, patience, self.size, sample)
        fitness = self.population[0].evaluator
        with Families(sample, self.n_jobs, fitness.is_puzzle) as families:
            breeder = Breeder(fitness, families, self.rng)
            yield from self.seed(breeder)
            yield from self.search_residuals()
            for generation in count():
                yield generation, (reason := stopping.reason(generation, self.population[0]))
                if reason:
                    return
                for _ in range(max(self.size // 4, 1)):
                    mother, father = self.select()
                    pairs = (mother, father), (father, mother)
                    self.replace(self.breed(parent, mate, breeder) for parent, mate in pairs)
                    yield None

    def seed(self, breeder: Breeder) -> Iterator[None]:
        """The first population is the best of what the proposers suggest."""
        request = Request(breeder.families, class_targets(breeder.sample), self.rng)
        proposers = filter(self._is_worth_running, PROPOSERS)
        proposals = ((proposer, found) for proposer in proposers for found in proposer(request))
        for proposer, features in proposals:
            if features and breeder.fitness.is_new(features):
                seed = self._pruned_if_best(breeder.fitness.individual(features), breeder)
                self.genealogy.note_birth(seed, PROPOSERS[proposer])
                if all(seed.key != member.key for member in self.population):
                    self.population = _fittest_first([*self.population, seed])[: self.size]
            if is_solved(self.population[0]):
                break
            yield None
        self.population = _fittest_first((self.population * self.size)[: self.size])

    def search_residuals(self) -> Iterator[None]:
        for found in () if is_solved(self.population[0]) else find_interactions(self.problem):
            self.interactions = found
            yield None

    def select(self) -> list[Individual]:
        bits = np.array([member.bits for member in self.population])
        return [self.population[place] for place in tournament(bits, 2, self.rng)]

    def breed(self, parent: Individual, mate: Individual, breeder: Breeder) -> Individual:
        """The child is the fittest of a few variations that have not been evaluated yet."""
        if self.rng.random() < self.mutation_rate:
            name, variations = breeder.mutate(parent)
            operator, parents = f"mutation: {name.replace('_', ' ')}", [parent]
        else:
            variations = breeder.cross(parent, mate)
            operator, parents = "crossover", [parent, mate]
        if not variations:
            return parent
        child = _fittest_first(map(breeder.fitness.individual, variations))[0]
        child = self._pruned_if_best(breeder.polish(child), breeder)
        self.genealogy.note_birth(child, operator, *parents)
        return child

    def replace(self, children: Iterable[Individual]) -> None:
        """Children take the last two places, even if they are worse, but never the first.

        Duplicates are rejected, to keep diversity.
        """
        members, last_places = list(self.population), range(1, self.size)[-2:]
        for place, child in zip(last_places, children, strict=False):
            if all(child.key != member.key for member in (*self.population, *members)):
                members[place] = child
        self.population = _fittest_first(members)

    def _is_worth_running(self, proposer: Proposer) -> bool:
        return proposer in QUICK or effort_share(self.population[0]) > tuning.SLOW_PROPOSERS_EFFORT

    def _pruned_if_best(self, individual: Individual, breeder: Breeder) -> Individual:
        is_best = individual.bits < self.population[0].bits
        return breeder.prune(individual) if is_best else individual

    def _start_population(self) -> Generator[None, None, StratifiedSample]:
        """Start with the individual that has no features. Return the rows that are searched."""
        is_puzzle = looks_like_a_puzzle(self.problem)
        for max_rows in (tuning.MAX_ROWS, tuning.ROWS_IF_MANY_NODES):
            sample = StratifiedSample(self.problem, self.rng, max_rows)
            yield from sample.pack()
            self.population = [MDLFitness(sample, is_puzzle).individual(())]
            is_long = sample.n_rows > tuning.ROWS_IF_MANY_NODES
            if not (is_long and len(self.population[0].tree.nodes) > tuning.MANY_NODES):
                break
        return sample


def run_together(
    searches: list[Search], max_generations: int, patience: int
) -> Iterator[Finished | None]:
    """As `Search.run`, for several targets. A generation ends when all that still run have bred it.

    The searches share the patience: a part that one misses, another is likely to find.
    """
    patience = -(-patience // len(searches))
    running = {search: search.run(max_generations, patience) for search in searches}
    while running:
        for search, steps in list(running.items()):
            while (finished := next(steps)) is None:
                yield None
            generation, reason = finished
            if reason:
                running.pop(search).close()
        yield generation, None if running else reason


def _fittest_first(individuals: Iterable[Individual]) -> list[Individual]:
    return sorted(individuals, key=lambda individual: individual.bits)
