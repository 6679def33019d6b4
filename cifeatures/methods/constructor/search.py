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

SHORT_BITS_A_ROW = 1 / 3  # by Occam's razor, what is exact and this short errs on few new rows
NEGLIGIBLE = 0.002  # a share of the best fitness; a smaller gain does not renew the patience
BITS_WORTH_FULL_PATIENCE = 600  # a shorter exact description has less left to gain
# If a tree over the original attributes has many nodes to choose from a long table, the signal is
# strong and each individual is dear. Then fewer rows will do.
MANY_NODES, ROWS_IF_MANY_NODES = 50, 20_000
# A dear search has an allowance of tree nodes, more if it is asked for many children. Good features
# shrink the trees, so it goes on; where the trees stay large, it ends early.
MIN_NODES_ALLOWED, NODES_A_CHILD = 700_000, 700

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
        plain = Fitness(sample).individual(())
        is_dear = sample.n_rows > ROWS_IF_MANY_NODES and len(plain.tree.nodes) > MANY_NODES
        if is_dear:
            sample = Sample(self.problem, self.rng, ROWS_IF_MANY_NODES)
            yield from sample.pack()
            plain = Fitness(sample).individual(())
        self.population = [plain]
        max_nodes = np.inf
        if is_dear or sample.is_pooled:
            max_nodes = max(MIN_NODES_ALLOWED, NODES_A_CHILD * max_generations * self.size / 2)
        self._breeder = Breeder(plain.fitness, Proposer(sample), self.rng)
        try:
            yield from self._seed()
            yield from self._breed(max_generations, patience, max_nodes)
        finally:
            self._breeder.proposer.forget()

    def _seed(self) -> Iterator[None]:
        fitness, proposer = self._breeder.fitness, self._breeder.proposer
        for features in seeds(proposer, self.n_jobs, self.rng):
            if features and fitness.is_new(features):
                self._admit(fitness.individual(features))
            if self._is_solved():
                break
            yield None

    def _breed(
        self, max_generations: int, patience: int, max_nodes: float
    ) -> Iterator[Finished | None]:
        fitness = self._breeder.fitness
        max_nodes += fitness.n_nodes_grown  # the first population is free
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
            if best.bits < best_bits * (1 - NEGLIGIBLE):
                best_bits, improved_at = best.bits, generation
            waited = (generation - improved_at) / patience
            reason = None
            if waited >= 1:
                reason = f"the best fitness hardly changed for {patience} generations"
            elif self._is_solved() and waited >= best.bits / BITS_WORTH_FULL_PATIENCE:
                reason = "a short description gets every training row right"
            elif generation == max_generations:
                reason = f"it reached the limit of {max_generations} generations"
            elif fitness.n_nodes_grown > max_nodes:
                reason = "its large trees used up the work allowed; more generations allow more"
            yield generation, reason
            if reason:
                return

    def _is_solved(self) -> bool:
        best = self.population[0]
        return best.bits < SHORT_BITS_A_ROW * best.sample.n_rows and best.is_exact

    def _admit(self, seed: Individual) -> None:
        if seed.bits < self.population[0].bits:
            seed = self._breeder.prune(seed)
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
            if child.bits < self.population[0].bits:
                child = self._breeder.prune(child)
            children.append(self.population[place - 2] if child.key in present else child)
            present.add(child.key)
            operators.append(operator)
        return Offspring(np.array(children, dtype=object), np.array(operators), np.array(mates))
