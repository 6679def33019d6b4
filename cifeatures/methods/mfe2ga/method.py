"""MFE2/GA (Shafti and Pérez, 2005): a genetic algorithm over sets of attribute subsets.

Each subset becomes a feature, as a table filled from the training rows (`tables.py`). An individual
is scored by how simply and consistently its features separate the classes (`fitness.py`), and
varied by four operators (`operators.py`).

Tables are partly random, and an individual keeps those that it was scored with. So the best never
gets worse, and the features reported are those that earned its fitness. A child with its parent's
subsets draws new tables, and if they score better, that restarts `patience`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
from numpy.random import Generator

from cifeatures.data.attributes import Value
from cifeatures.errors import DataError
from cifeatures.features.expressions import Expression, Table
from cifeatures.features.representation import Representation
from cifeatures.features.simplify import simplify
from cifeatures.information import information_gain
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.evolution import Generation, Offspring, evolve, tournament
from cifeatures.methods.mfe2ga.fitness import TERMS, TupleFitness
from cifeatures.methods.mfe2ga.operators import (
    CROSS_ATTRIBUTES,
    OPERATORS,
    Bits,
    breed,
    first_population,
)
from cifeatures.methods.mfe2ga.settings import SETTINGS
from cifeatures.methods.mfe2ga.tables import Individuals, Tables, individuals
from cifeatures.methods.population import IndividualRecord, Subsets, listing, record_population
from cifeatures.methods.problem import Candidate, Problem

MAX_ROWS = 100_000  # of a longer table, the search sees a random sample of this many
MAX_BITS = 50_000_000  # in a population: one for each attribute of each subset
BYTES_OF_SCORES = 150  # of an individual, with its lineage
MAX_SHOWN = 8  # attributes of a table, or tests of its formula, that are displayed
ATTRIBUTE_LEVEL_SHARE = {"both": 0.5, "attributes": 1.0, "subsets": 0.0}


@dataclass(kw_only=True, eq=False, repr=False)
class MFE2GA(Method):
    """Multi-feature extraction by a genetic algorithm.

    Defaults are the paper's where it gives them. Only two classes are supported.

    Parameters
    ----------
    population_size : int, default 100
    mutation_rate : float, default 0.01
        The chance that a mutation of attributes flips each bit.
    max_generations : int, default 350
    patience : int, default 100
        Stop when the best fitness has not changed for this many generations.
    crossover_rate : float, default 0.85
        The chance that two parents are crossed. Otherwise they are mutated.
    crossover, mutation : {"both", "attributes", "subsets"}, default "both"
        The level at which the operator works: the paper's type 1, type 2, or either.
    replaced_share : float, default 0.9
        The share of the population that children replace.
    tournament_size : int, default 2
    max_subsets : int, default 5
    table_share : float, default 0.9
        The share of the training rows that fills the tables.
    redraw : {"everything", "coins", "nothing"}, default "everything"
        What is drawn anew for each individual: that share and the coins that label empty cells,
        only the coins, or neither. An individual keeps the tables that it was scored with.
    initial_density : float, default 0.5
        The chance that a new subset has each attribute.
    positive_class : optional
        The class for which features give 1. By default, the later in sorted order.
    random_state : int, optional

    Attributes
    ----------
    features_ : list of Feature
    n_steps_ : int
        The number of generations bred.

    References
    ----------
    L. S. Shafti and E. Pérez, "Constructive induction and genetic algorithms for learning concepts
    with complex interaction", GECCO 2005.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).integers(2, size=(200, 6))
    >>> MFE2GA(random_state=0).fit(X, X[:, 1] ^ X[:, 4]).features_
    [<Feature F1: odd(x1, x4)>]
    """

    title = "MFE2/GA"
    summary = "The paper's genetic algorithm. Best for study: on noisy data it fools itself."
    fitness_label = "fitness"
    settings = SETTINGS
    two_classes_only = True

    population_size: int = 100
    mutation_rate: float = 0.01
    max_generations: int = 350
    patience: int = 100
    crossover_rate: float = 0.85
    crossover: str = "both"
    mutation: str = "both"
    replaced_share: float = 0.9
    tournament_size: int = 2
    max_subsets: int = 5
    table_share: float = 0.9
    redraw: str = "everything"
    initial_density: float = 0.5
    positive_class: Value | None = None
    random_state: int | None = None

    def generations(self, problem: Problem, rng: Generator) -> tuple[Tables, Iterator[Generation]]:
        """The run's `Tables`, and its generations."""
        self._check_size(len(problem.attributes))
        named = self.positive_class
        positive = problem.y == (1 if named is None else problem.positive_code(named))
        tables = Tables(problem, positive, self.table_share, rng, self.redraw == "everything")
        shape = (self.population_size, self.max_subsets, len(problem.attributes))
        generations = evolve(
            self._with_seeds(first_population(shape, self.initial_density, rng), rng),
            evaluate=TupleFitness(tables, self.max_subsets),
            vary=partial(self._vary, rng=rng),
            select=partial(tournament, size=self.tournament_size),
            n_replaced=self._n_replaced(),
            max_generations=self.max_generations,
            patience=self.patience,
            rng=rng,
        )
        return tables, generations

    def _search(self, problem: Problem, rng: Generator) -> Iterator[Snapshot]:
        tables, generations = self.generations(problem.sampled(MAX_ROWS, rng), rng)
        as_member = partial(_member, tables)
        for generation in generations:
            population = generation.population["subsets"]
            n_bytes = generation.population.nbytes + BYTES_OF_SCORES * len(population)
            yield Snapshot(
                step=generation.number,
                subsets=_subsets(population[0]),
                best_fitness=float(generation.fitness[0]),
                mean_fitness=float(generation.fitness.mean()),
                terms=dict(zip(TERMS, generation.terms[0].tolist(), strict=True)),
                attribute_shares=population.any(axis=1).mean(axis=0),
                build=partial(_represent, generation.population[:1].copy(), tables, problem),
                stop_reason=generation.stop_reason,
                population=record_population(generation, generation.number, as_member, n_bytes),
            )

    def _vary(self, parents: Individuals, rng: Generator) -> Offspring:
        subsets = parents["subsets"].copy()
        children, operators = np.zeros_like(subsets), np.empty(len(parents), dtype=np.int64)
        breed(
            subsets,
            float(self.crossover_rate),
            ATTRIBUTE_LEVEL_SHARE[self.crossover],
            float(self.mutation_rate),
            ATTRIBUTE_LEVEL_SHARE[self.mutation],
            float(self.initial_density),
            rng,
            children,
            operators,
        )
        # A crossed child's mate is the other of its pair. A mutated child has only its parent.
        mates = np.arange(len(parents)) ^ (operators >= CROSS_ATTRIBUTES)
        return Offspring(self._with_seeds(children, rng), OPERATORS[operators], mates)

    def _with_seeds(self, subsets: Bits, rng: Generator) -> Individuals:
        if self.redraw == "nothing":
            return individuals(subsets, 0)
        return individuals(subsets, rng.integers(2**64, size=len(subsets), dtype=np.uint64))

    def _check_size(self, n_attributes: int) -> None:
        most = MAX_BITS // n_attributes
        if self.population_size * self.max_subsets > most:
            raise DataError(
                f"With {n_attributes:,} attributes, population_size times max_subsets may be at "
                f"most {most:,}, or memory would run out. Lower one of them."
            )

    def _n_replaced(self) -> int:
        """At least one child, and at least one survivor, so that the best is never lost."""
        n_replaced = round(self.replaced_share * self.population_size)
        return min(max(n_replaced, 1), self.population_size - 1)


def _subsets(individual: Bits) -> Subsets:
    return tuple(filter(None, (tuple(bits.nonzero()[0].tolist()) for bits in individual)))


def _member(tables: Tables, individual: np.void, fitness: float) -> IndividualRecord:
    subsets, seed = individual["subsets"].copy(), int(individual["seed"])
    return IndividualRecord(fitness, _subsets(subsets), partial(_formulas, tables, subsets, seed))


def _formulas(tables: Tables, individual: Bits, seed: int) -> Iterator[str]:
    """Attributes that a table ignores are named too, since the fitness counts them."""
    for subset in individual[individual.any(axis=1)]:
        names = list(compress(tables.problem.names, subset))
        table = tables.table(subset, seed) if len(names) <= MAX_SHOWN else None
        if table and (not table.inputs or (table.outputs == table.outputs[:1]).all()):
            yield f"constant over {listing(names)}"
        elif not table or not _is_short(formula := simplify(table)):
            yield f"table over {listing(names)}"
        else:
            used = {attribute.name for attribute in formula.inputs}
            idle = [name for name in names if name not in used]
            yield f"{formula}, ignoring {listing(idle)}" if idle else str(formula)


def _is_short(formula: Expression) -> bool:
    return not isinstance(formula, Table) and formula.n_tests <= MAX_SHOWN


def _represent(best: Individuals, tables: Tables, problem: Problem) -> Representation:
    """One individual's features, starting with the one that alone tells most about the class."""
    ((subsets, seed),), (outputs,) = best, tables.outputs(best)
    gains = [information_gain(output, tables.problem.y) for output in outputs]
    order = np.argsort(np.negative(gains), kind="stable")
    ranked = (tables.table(subset, seed) for subset in subsets[order] if subset.any())
    return problem.represent(Candidate(table) for table in ranked if table.inputs)
