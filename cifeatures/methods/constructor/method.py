"""FeatureConstructor: evolution of feature sets, judged by description length."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.constructor.fitness import TERMS, Fitness, Individual
from cifeatures.methods.constructor.operators import Breeder
from cifeatures.methods.constructor.proposals import Proposer
from cifeatures.methods.constructor.result import represent
from cifeatures.methods.constructor.sample import Sample
from cifeatures.methods.constructor.seeding import seeds
from cifeatures.methods.constructor.settings import SETTINGS
from cifeatures.methods.evolution import Offspring, Population, evolve
from cifeatures.methods.problem import Problem


class FeatureConstructor(Method):
    """The recommended search."""

    title = "FeatureConstructor"
    summary = "The recommended search. It copes with noise, and finds nothing where nothing is."
    fitness_label = "description length (bits)"
    settings = SETTINGS

    def __init__(
        self,
        *,
        population_size: int = 20,
        mutation_rate: float = 0.85,
        max_generations: int = 100,
        patience: int = 10,
        keep: str = "useful",
        time_budget: float | None = None,
        n_jobs: int = 1,
        random_state: int | None = None,
    ) -> None:
        self.population_size = population_size
        self.mutation_rate = mutation_rate
        self.max_generations = max_generations
        self.patience = patience
        self.keep = keep
        self.time_budget = time_budget
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _search(self, problem: Problem, rng: Generator) -> Iterator[Snapshot]:
        sample = Sample(problem, rng)
        if len(sample.attributes) < 2:
            yield Snapshot(
                0, (), 0, 0, {}, np.zeros(len(problem.names)), lambda: problem.represent([]), "no"
            )
            return
        for _ in sample.pack():
            pass
        fitness, proposer = Fitness(sample), Proposer(sample)
        breeder = Breeder(fitness, proposer, int(rng.integers(1 << 62)))
        found = [fitness.individual(())]
        for features in seeds(proposer, self.n_jobs):
            if features:
                found.append(fitness.individual(features))
        found.sort(key=lambda one: one.bits)
        population = np.resize(np.array(found, dtype=object), self.population_size)

        def vary(parents: Population) -> Offspring:
            children, names = [], []
            for i, parent in enumerate(parents):
                child, name = parent, "copy"
                if rng.random() >= self.mutation_rate:
                    child, name = breeder.cross(parent, parents[i ^ 1])
                else:
                    child, name = breeder.mutate(parent)
                children.append(child)
                names.append(name)
            return Offspring(
                np.array(children, dtype=object), np.array(names), np.arange(len(parents))
            )

        for generation in evolve(
            population,
            evaluate=lambda individuals: np.array([one.terms for one in individuals]),
            vary=vary,
            n_replaced=self.population_size // 2,
            max_generations=self.max_generations,
            patience=self.patience,
            rng=rng,
        ):
            best: Individual = generation.population[0]
            self._best = best
            shares = np.zeros(len(problem.names))
            for one in generation.population:
                shares[[sample.columns[a] for f in one.features for a in f.attributes]] += 1
            yield Snapshot(
                generation.number,
                tuple(
                    tuple(sorted(sample.columns[a] for a in f.attributes)) for f in best.features
                ),
                best.bits,
                float(generation.fitness.mean()),
                dict(zip(TERMS, best.terms, strict=True)),
                shares / self.population_size,
                partial(represent, best, fitness, self.keep),
                generation.stop_reason,
            )
