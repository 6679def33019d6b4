"""MFE2/GA: a genetic algorithm over sets of attribute subsets, with a table over each."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from cifeatures.data.attributes import Value
from cifeatures.errors import DataError
from cifeatures.features.representation import Representation
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.evolution import Generation, Offspring, evolve, tournament
from cifeatures.methods.information import information_gain
from cifeatures.methods.mfe2ga.fitness import TERMS, Fitness
from cifeatures.methods.mfe2ga.operators import OPERATORS, Bits, breed, first_population
from cifeatures.methods.mfe2ga.settings import SETTINGS
from cifeatures.methods.mfe2ga.tables import Tables
from cifeatures.methods.problem import Candidate, Problem

MAX_ROWS = 100_000  # of a longer table, the search sees a random sample of this many
# For all the subsets in a population: a byte a row for its outputs, and a bit an attribute.
MAX_OUTPUTS, MAX_BITS = 1_000_000_000, 50_000_000
ATTRIBUTE_LEVEL_SHARE = {"both": 0.5, "attributes": 1.0, "subsets": 0.0}


class MFE2GA(Method):
    """Multi-feature extraction by a genetic algorithm (Shafti and Pérez, GECCO 2005).

    Every default is the paper's; `settings.py` describes each parameter. `positive_class`
    defaults to the later of the two classes in sorted order. After `fit`, `features_` holds
    the features and `n_steps_` the number of generations bred.
    """

    title = "MFE2/GA"
    summary = "The paper's genetic algorithm. Best for learning: on noisy data it fools itself."
    fitness_label = "fitness"
    settings = SETTINGS
    two_classes_only = True

    def __init__(
        self,
        *,
        population_size: int = 100,
        mutation_rate: float = 0.01,
        max_generations: int = 350,
        patience: int = 100,
        crossover_rate: float = 0.85,
        crossover: str = "both",
        mutation: str = "both",
        replaced_share: float = 0.9,
        tournament_size: int = 2,
        max_subsets: int = 5,
        table_share: float = 0.9,
        initial_density: float = 0.5,
        positive_class: Value | None = None,
        random_state: int | None = None,
    ) -> None:
        self.population_size = population_size
        self.mutation_rate = mutation_rate
        self.max_generations = max_generations
        self.patience = patience
        self.crossover_rate = crossover_rate
        self.crossover = crossover
        self.mutation = mutation
        self.replaced_share = replaced_share
        self.tournament_size = tournament_size
        self.max_subsets = max_subsets
        self.table_share = table_share
        self.initial_density = initial_density
        self.positive_class = positive_class
        self.random_state = random_state

    def generations(
        self, problem: Problem, rng: Generator, record_lineage: bool = False
    ) -> tuple[Tables, Bits, Iterator[Generation]]:
        """The run's tables, which of its rows are positive, and its generations."""
        self._check_size(*problem.codes.shape)
        positive = problem.y == self._positive_code(problem.classes)
        tables = Tables(problem, positive, self.table_share, rng)
        shape = (self.population_size, self.max_subsets, len(problem.attributes))
        generations = evolve(
            first_population(shape, self.initial_density, rng),
            evaluate=Fitness(tables, positive, self.population_size * self.max_subsets),
            vary=partial(self._vary, rng=rng),
            select=partial(tournament, size=self.tournament_size),
            n_replaced=self._n_replaced(),
            max_generations=self.max_generations,
            patience=self.patience,
            rng=rng,
            record_lineage=record_lineage,
        )
        return tables, positive, generations

    def _search(self, problem: Problem, rng: Generator) -> Iterator[Snapshot]:
        tables, _, generations = self.generations(problem.sampled(MAX_ROWS, rng), rng)
        for generation in generations:
            best = generation.population[0].copy()
            yield Snapshot(
                step=generation.number,
                subsets=tuple(tuple(bits.nonzero()[0].tolist()) for bits in best if bits.any()),
                best_fitness=float(generation.fitness[0]),
                mean_fitness=float(generation.fitness.mean()),
                terms=dict(zip(TERMS, generation.terms[0].tolist(), strict=True)),
                attribute_shares=generation.population.any(axis=1).mean(axis=0),
                build=partial(_represent, best, tables, problem),
                stop_reason=generation.stop_reason,
            )

    def _vary(self, parents: Bits, rng: Generator) -> Offspring:
        children, operators = np.zeros_like(parents), np.empty(len(parents), dtype=np.int64)
        breed(
            parents,
            float(self.crossover_rate),
            ATTRIBUTE_LEVEL_SHARE[self.crossover],
            float(self.mutation_rate),
            ATTRIBUTE_LEVEL_SHARE[self.mutation],
            float(self.initial_density),
            rng,
            children,
            operators,
        )
        crossed = operators >= 2
        return Offspring(children, OPERATORS[operators], mates=np.arange(len(parents)) ^ crossed)

    def _check_size(self, n_attributes: int, n_rows: int) -> None:
        most = min(MAX_OUTPUTS // n_rows, MAX_BITS // n_attributes)
        if self.population_size * self.max_subsets > most:
            raise DataError(
                f"With {n_rows:,} rows and {n_attributes:,} attributes, population_size times "
                f"max_subsets may be at most {most:,}, or memory would run out. Lower one of them."
            )

    def _n_replaced(self) -> int:
        """At least one child, and at least one survivor, so that the best is never lost."""
        n_replaced = round(self.replaced_share * self.population_size)
        return min(max(n_replaced, 1), self.population_size - 1)

    def _positive_code(self, classes: tuple[Value, ...]) -> int:
        if self.positive_class is None:
            return 1
        if self.positive_class not in classes:
            raise DataError(
                f"positive_class must be one of {classes}, not {self.positive_class!r}."
            )
        return classes.index(self.positive_class)


def _represent(individual: Bits, tables: Tables, problem: Problem) -> Representation:
    """The individual's features, starting with the one that alone tells most about the class."""
    subsets = individual[individual.any(axis=1)]
    gains = [information_gain(outputs, tables.problem.y) for outputs in tables.outputs(subsets)]
    ranked = (tables.table(subsets[i]) for i in np.argsort(np.negative(gains), kind="stable"))
    return problem.represent(Candidate(table) for table in ranked if table.inputs)
