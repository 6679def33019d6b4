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
from cifeatures.methods.constructor.tasks import problems_by_task, run_together
from cifeatures.methods.problem import Problem

MAX_SILENCE = 0.15  # seconds


class FeatureConstructor(Method):
    """The recommended search: it evolves sets of features, judged by description length.

    A feature is kept only if describing it, and then the labels, takes fewer bits than the
    labels take with the original attributes alone. Each one's `evidence` is that saving. After
    `fit`, `features_` may be empty; then `transform` returns the columns unchanged. If `y`
    has several columns, the features are those of all the targets and their parts.

    `settings.py` describes each parameter, and `search.py` has the loop.
    """

    title = "Default search"
    summary = "The recommended search. It copes with noise, and finds nothing where nothing is."
    fitness_label = "description length (bits)"
    settings = SETTINGS
    several_targets = True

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
        searches = [
            Search(task, self.population_size, self.mutation_rate, self.n_jobs, rng)
            for task in problems_by_task(problem)
        ]
        snapshot = partial(self._snapshot, problem, searches)
        shown = snapshot(0)
        budget = np.inf if self.time_budget is None else self.time_budget
        spent, resumed = 0.0, perf_counter()  # time spent suspended at a yield does not count
        for finished in run_together(searches, self.max_generations, self.patience):
            lap = perf_counter() - resumed
            if finished is not None:
                shown = snapshot(*finished)
            if spent + lap >= budget and not shown.stop_reason:
                yield snapshot(shown.step, f"its {budget:g} seconds ran out")
                return
            if finished is not None or lap > MAX_SILENCE:
                yield shown
                spent, resumed = spent + lap, perf_counter()

    def _snapshot(
        self, problem: Problem, searches: list[Search], step: int, stop_reason: str | None = None
    ) -> Snapshot:
        """With several targets, the bits are sums over them."""
        terms, mean, shares = np.zeros(len(TERMS)), 0.0, np.zeros(len(problem.names))
        for search in searches:
            members = search.population
            every = np.array(
                [one.terms for one in members] or [(0, 0, _label_bits(search.problem))]
            )
            terms, mean = terms + every[0], mean + every.sum(axis=1).mean()
            for member in members:
                shares[member.feature_columns] += 1 / len(members) / len(searches)
        bests = [search.population[0] for search in searches if search.population]
        return Snapshot(
            step=step,
            subsets=tuple(dict.fromkeys(subset for best in bests for subset in best.subsets)),
            best_fitness=float(terms.sum()),
            mean_fitness=float(mean),
            terms=dict(zip(TERMS, terms.tolist(), strict=True)),
            attribute_shares=shares.clip(max=1),
            build=partial(represent, problem, bests, self.keep),
            stop_reason=stop_reason,
        )


def _label_bits(problem: Problem) -> float:
    """What the labels take before the search has a first individual."""
    sizes = np.bincount(problem.y)
    return float(sizes @ np.log2(sizes.sum() / sizes))
