"""FeatureConstructor: evolution of feature sets, judged by description length."""

from collections.abc import Iterator
from functools import partial
from time import perf_counter

import numpy as np
from numpy.random import Generator

from cifeatures.errors import DataError
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.constructor.fitness import TERMS
from cifeatures.methods.constructor.result import represent
from cifeatures.methods.constructor.search import Search
from cifeatures.methods.constructor.settings import SETTINGS
from cifeatures.methods.problem import Problem

MAX_SILENCE = 0.15  # seconds


class FeatureConstructor(Method):
    """The recommended search."""

    title = "Default search"
    summary = "The recommended search. It copes with noise, and finds nothing where nothing is."
    fitness_label = "description length (bits)"
    settings = SETTINGS

    def __init__(
        self,
        *,
        population_size: int = 20,
        mutation_rate: float = 0.85,
        max_generations: int = 100,
        patience: int = 20,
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
        """Yield a snapshot a generation. While one takes long, repeat the last, to allow a stop."""
        if self.n_jobs == 0:
            raise DataError("n_jobs must be a number of threads, or -1 for every core, not 0.")
        search = Search(problem, self.population_size, self.mutation_rate, self.n_jobs, rng)
        shown = self._snapshot(search, 0)
        budget = np.inf if self.time_budget is None else self.time_budget
        spent, resumed = 0.0, perf_counter()  # time spent suspended at a yield does not count
        for finished in search.run(self.max_generations, self.patience):
            lap = perf_counter() - resumed
            if finished is not None:
                shown = self._snapshot(search, *finished)
            if spent + lap >= budget and not shown.stop_reason:
                yield self._snapshot(search, shown.step, f"its {budget:g} seconds ran out")
                return
            if finished is not None or lap > MAX_SILENCE:
                yield shown
                spent, resumed = spent + lap, perf_counter()

    def _snapshot(self, search: Search, step: int, stop_reason: str | None = None) -> Snapshot:
        problem, population = search.problem, search.population
        shares = np.zeros(len(problem.names))
        if not population:
            sizes = np.bincount(problem.y)
            bits = float(sizes @ np.log2(sizes.sum() / sizes))
            terms = dict(zip(TERMS, (0.0, 0.0, bits), strict=True))
            nothing = partial(problem.represent, [])
            return Snapshot(step, (), bits, bits, terms, shares, nothing, stop_reason)
        for individual in population:
            shares[[column for subset in individual.subsets for column in subset]] += 1
        best = population[0]
        return Snapshot(
            step=step,
            subsets=best.subsets,
            best_fitness=best.bits,
            mean_fitness=sum(individual.bits for individual in population) / len(population),
            terms=dict(zip(TERMS, best.terms, strict=True)),
            attribute_shares=shares / len(population),
            build=partial(represent, best, self.keep),
            stop_reason=stop_reason,
        )
