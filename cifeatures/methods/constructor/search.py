"""The evolutionary search, in small steps between which it can be watched or stopped.

It is a steady-state algorithm: two children at a time replace the two worst individuals, and
a generation has passed once half as many children were bred as the population holds.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from cifeatures.methods.constructor.fitness import Fitness, Individual
from cifeatures.methods.constructor.operators import Breeder
from cifeatures.methods.constructor.proposals import Proposer
from cifeatures.methods.constructor.sample import Sample
from cifeatures.methods.constructor.seeding import seeds
from cifeatures.methods.evolution import Offspring, Population, evolve
from cifeatures.methods.problem import Problem

# By Occam's razor, a description that is exact and this short errs on few new rows.
SHORT_BITS_A_ROW = 0.25
PATIENCE_WHEN_SOLVED = 0.1  # as a share of the usual patience

Finished = tuple[int, str | None]  # a generation's number, and why it is the last if it is


class Search:
    def __init__(
        self, problem: Problem, size: int, mutation_rate: float, n_jobs: int, rng: Generator
    ) -> None:
        self.problem, self.size, self.mutation_rate = problem, size, mutation_rate
        self.n_jobs, self.rng = n_jobs, rng
        self.population: list[Individual] = []  # fittest first

    def run(self, max_generations: int, patience: int) -> Iterator[Finished | None]:
        """Yield each generation as it finishes, and None after each smaller step."""
        sample = Sample(self.problem, self.rng)
        if len(sample.attributes) < 2:
            yield 0, "fewer than two attributes can be searched"
            return
        yield from sample.pack()
        fitness, proposer = Fitness(sample), Proposer(sample)
        self._breeder = Breeder(fitness, proposer, self.rng)

        self.population = [fitness.individual(())]
        for features in seeds(proposer, self.n_jobs):
            if features and fitness.is_new(features):
                self._admit(fitness.individual(features))
            yield None

        n_children = min(2, self.size - 1)
        n_steps = max(1, self.size // 4)  # to a generation
        best_bits, improved_at = np.inf, 0
        for step in evolve(
            np.resize(np.array(self.population, dtype=object), self.size),
            evaluate=lambda individuals: np.array([one.terms for one in individuals]),
            vary=self._vary,
            n_replaced=n_children,
            max_generations=max_generations * n_steps,
            patience=max_generations * n_steps + 1,  # counted below, in whole generations
            rng=self.rng,
        ):
            self.population = step.population.tolist()
            generation, midway = divmod(step.number, n_steps)
            if midway:
                yield None
                continue
            best = self.population[0]
            if best.bits < best_bits - 1e-6:
                best_bits, improved_at = best.bits, generation
            solved = best.is_exact and best.bits < SHORT_BITS_A_ROW * sample.n_rows
            reason = None
            if generation - improved_at >= patience:
                reason = f"the best fitness did not change for {patience} generations"
            elif solved and generation - improved_at >= PATIENCE_WHEN_SOLVED * patience:
                reason = "a short description gets every training row right"
            elif generation == max_generations:
                reason = f"it reached the limit of {max_generations} generations"
            yield generation, reason
            if reason:
                return

    def _admit(self, seed: Individual) -> None:
        if all(seed.key != member.key for member in self.population):
            self.population = sorted([*self.population, seed], key=lambda one: one.bits)
            del self.population[self.size :]

    def _vary(self, parents: Population) -> Offspring:
        """A child that the population already has is turned away, or clones would fill it."""
        present = {member.key for member in self.population}
        children, operators, mates = [], [], []
        for place, parent in enumerate(parents):
            mutating = self.rng.random() < self.mutation_rate
            mates.append(place if mutating else place ^ 1)
            if mutating:
                child, operator = self._breeder.mutate(parent)
            else:
                child, operator = self._breeder.cross(parent, parents[place ^ 1])
            children.append(self.population[place - 2] if child.key in present else child)
            present.add(child.key)
            operators.append(operator)
        return Offspring(np.array(children, dtype=object), np.array(operators), np.array(mates))
