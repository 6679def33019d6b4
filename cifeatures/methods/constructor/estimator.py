"""The default search as a scikit-learn transformer: its parameters and its snapshots."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter

import numpy as np
from numpy.random import Generator

from cifeatures.errors import DataError
from cifeatures.information import label_bits
from cifeatures.methods import settings as genetic
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.constructor.fitness import TERMS
from cifeatures.methods.constructor.result import SearchOutcome, represent
from cifeatures.methods.constructor.search import Search, run_together
from cifeatures.methods.problem import Problem
from cifeatures.methods.settings import Setting

YIELD_INTERVAL = 0.15  # seconds


SETTINGS = (
    replace(
        genetic.POPULATION,
        help="How many sets of features each generation has. More explore more, and take longer.",
        slider=(2, 200, 2),
    ),
    replace(
        genetic.MUTATION_RATE,
        help="The chance that a child is a guided mutation of one parent. The rest pool the "
        "features of two parents, so at 0 nothing new is ever proposed.",
    ),
    replace(genetic.GENERATION_LIMIT, slider=(0, 500, 5)),
    replace(
        genetic.PATIENCE,
        help="The search stops when the best fitness has hardly changed for this many generations, "
        "or sooner on a table where features do little for a tree.",
    ),
    Setting(
        "keep",
        "Original columns kept",
        "Which columns stay beside the features: those that still tell something, all, or none. "
        "If no feature is found, all stay.",
        choices=("useful", "all", "none"),
    ),
    Setting(
        "time_budget",
        "Time budget (seconds)",
        "The search stops after about this long, and keeps the best so far.",
        low=0.0,
        optional=True,
    ),
    Setting(
        "n_jobs",
        "Threads",
        "Threads for the opening scan of a wide table; -1 uses every core. The result is the same.",
        low=-1,
        high=1024,
    ),
)


@dataclass(kw_only=True, eq=False, repr=False)
class FeatureConstructor(Method):
    """The recommended search: it evolves sets of features, judged by description length.

    A feature is kept if it shortens a description of the labels by a tree, once its own
    description is paid for, or if it explains what an additive model cannot.

    Parameters
    ----------
    population_size : int, default 20
        Feature sets in the population. A generation breeds half as many children.
    mutation_rate : float, default 0.85
        The chance that a child is a guided mutation. The others pool two parents' features.
    max_generations : int, default 100
    patience : int, default 20
        Generations without a gain of 0.5% before stopping. A table on which features do little
        for a tree gets only a share of them.
    keep : {"useful", "all", "none"}, default "useful"
        The original columns that stay beside the features. If there is no feature, all stay.
    time_budget : float, optional
        Seconds of searching, after which the best so far is kept.
    n_jobs : int, default 1
        Threads for the opening scan of a wide table. The result is the same.
    random_state : int, optional

    Attributes
    ----------
    features_ : list of Feature
        Best first, and perhaps empty. If `y` has several columns, they are the parts of all the
        targets' features.
    left_out_ : dict
        The columns that were not fully searched, and why.

    References
    ----------
    J. Rissanen, "Modeling by shortest data description", Automatica 14, 1978, for the minimum
    description length (MDL) principle.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).integers(2, size=(200, 6))
    >>> FeatureConstructor(random_state=0).fit(X, X[:, 1] ^ X[:, 4]).features_
    [<Feature F1: odd(x1, x4)>]
    """

    title = "Default search"
    summary = "The recommended search. It copes with noise, and finds nothing where nothing is."
    fitness_label = "description length (bits)"
    settings = SETTINGS
    several_targets = True

    population_size: int = 20
    mutation_rate: float = 0.85
    max_generations: int = 100
    patience: int = 20
    keep: str = "useful"
    time_budget: float | None = None
    n_jobs: int = 1
    random_state: int | None = None

    def _search(self, problem: Problem, rng: Generator) -> Iterator[Snapshot]:
        """Yield a snapshot a generation, and a partial one for each find before the first.

        While a generation takes long, repeat the last snapshot, to allow a stop.
        """
        if self.n_jobs == 0:
            raise DataError("n_jobs must be a number of threads, or -1 for every core, not 0.")
        searches = [
            Search(task, self.population_size, self.mutation_rate, self.n_jobs, rng)
            for task in problem.by_task
        ]
        snapshot = partial(self._snapshot, problem, searches)
        shown = snapshot(0, is_partial=True)
        budget = np.inf if self.time_budget is None else self.time_budget
        spent, resumed = 0.0, perf_counter()  # time spent suspended at a yield does not count
        for finished in run_together(searches, self.max_generations, self.patience):
            lap = perf_counter() - resumed
            for search in searches:
                search.genealogy.note_progress(search.population, search.interactions)
            has_improved = shown.is_partial and searches[0].genealogy.improvements
            is_new = finished is not None or has_improved
            if finished is not None:
                shown = snapshot(*finished)
            elif is_new:
                shown = snapshot(0, is_partial=True)
            is_out_of_time = spent + lap >= budget and not shown.stop_reason
            if is_new or lap > YIELD_INTERVAL:
                yield shown
                spent, resumed = spent + lap, perf_counter()
            if is_out_of_time:
                yield snapshot(shown.step, f"its {budget:g} seconds ran out")
                return

    def _snapshot(
        self,
        problem: Problem,
        searches: list[Search],
        step: int,
        stop_reason: str | None = None,
        is_partial: bool = False,
    ) -> Snapshot:
        """With several targets, the bits are sums over them, and the population is the first's."""
        terms, mean, shares = np.zeros(len(TERMS)), 0.0, np.zeros(len(problem.names))
        outcomes, improvements = [], []
        for search in searches:
            members, search.genealogy.step = search.population, step + (not is_partial)
            improvements += search.genealogy.take_improvements()
            if members:
                outcomes.append(SearchOutcome(members[0], search.interactions))
                every = np.array([member.terms for member in members])
            else:  # no features and no tree yet
                every = np.array([(0, 0, label_bits(np.bincount(search.problem.y)))])
            terms, mean = terms + every[0], mean + every.sum(axis=1).mean()
            for member in members:
                shares[member.feature_columns] += 1 / len(members) / len(searches)
        subsets = [subset for outcome in outcomes for subset in outcome.subsets]
        return Snapshot(
            step=step,
            subsets=tuple(dict.fromkeys(subsets)),
            best_fitness=float(terms.sum()),
            mean_fitness=float(mean),
            terms=dict(zip(TERMS, terms.tolist(), strict=True)),
            attribute_shares=shares.clip(max=1),
            build=partial(represent, problem, outcomes, self.keep),
            stop_reason=stop_reason,
            population=searches[0].genealogy.record_population(searches[0].population),
            improvements=tuple(improvements),
            is_partial=is_partial,
        )
