"""The genetic algorithm: select, vary, evaluate and replace, until the best stops improving.

Selection is by tournament, the fittest survive unchanged (elitism), and the stopping rules are
those of PGAPack (Levine, 1996), which MFE2/GA's paper used.

A population is an array with one individual along its first axis. What an individual is, how it
varies and how it is scored are passed in, as functions of a whole population.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Population = NDArray[Any]
Scores = NDArray[np.float64]
Positions = NDArray[np.int64]


class Offspring(NamedTuple):
    """Children, one for each selected parent, and where they came from."""

    children: Population
    operators: NDArray[Any]  # (n_children,): what made each child, in the method's own terms
    mates: Positions  # (n_children,): the other parent's place among those selected, or its own


class Lineage(NamedTuple):
    """Where a generation's individuals came from."""

    earlier: Population  # the generation before
    earlier_fitness: Scores
    parents: Positions  # (population_size, 2): ranks in `earlier`; the same twice for one parent
    operators: NDArray[Any]  # what made each individual, or None for a survivor


class Generation(NamedTuple):
    """A population, fittest first."""

    number: int
    population: Population
    terms: Scores  # (population_size, n_terms): a row adds up to the individual's fitness
    fitness: Scores  # lower is better
    stop_reason: str | None
    lineage: Lineage | None  # None in the first generation


def tournament(
    fitness: Scores, n_parents: int, rng: np.random.Generator, size: int = 2
) -> Positions:
    """Each parent is the fittest of `size` individuals drawn at random; the later wins a tie."""
    winners, *rounds = rng.integers(len(fitness), size=(size, n_parents))
    for rivals in rounds:
        winners = np.where(fitness[winners] < fitness[rivals], winners, rivals)
    return winners


def evolve(
    population: Population,
    *,
    evaluate: Callable[[Population], Scores],
    vary: Callable[[Population], Offspring],
    select: Callable[[Scores, int, np.random.Generator], Positions] = tournament,
    n_replaced: int,
    max_generations: int,
    patience: int,
    rng: np.random.Generator,
) -> Iterator[Generation]:
    """Yield the first population as generation 0, and then each one bred from it."""
    n_survivors = len(population) - n_replaced
    generation = _ranked(0, population, evaluate(population))
    unchanged_for = 0
    while unchanged_for < patience and generation.number < max_generations:
        yield generation
        parents = select(generation.fitness, n_replaced + n_replaced % 2, rng)  # they pair up
        offspring = vary(generation.population[parents])
        children, best = offspring.children[:n_replaced], generation.fitness[0]
        generation = _ranked(
            generation.number + 1,
            np.concatenate([generation.population[:n_survivors], children]),
            np.concatenate([generation.terms[:n_survivors], evaluate(children)]),
            _lineage(generation, n_survivors, parents, offspring),
        )
        unchanged_for = unchanged_for + 1 if generation.fitness[0] == best else 0

    reason = f"it reached the limit of {max_generations} generations"
    if unchanged_for >= patience:
        reason = f"the best fitness did not change for {patience} generations"
    yield generation._replace(stop_reason=reason)


def _ranked(
    number: int, population: Population, terms: Scores, lineage: Lineage | None = None
) -> Generation:
    fitness = terms.sum(axis=1)
    order = fitness.argsort(kind="stable")
    if lineage:
        parents, operators = lineage.parents[order], lineage.operators[order]
        lineage = lineage._replace(parents=parents, operators=operators)
    return Generation(number, population[order], terms[order], fitness[order], None, lineage)


def _lineage(
    earlier: Generation, n_survivors: int, selected: Positions, offspring: Offspring
) -> Lineage:
    """Of the survivors, and then of the children."""
    survivors = np.arange(n_survivors)
    mothers = np.concatenate([survivors, selected])
    fathers = np.concatenate([survivors, selected[offspring.mates]])
    operators = np.concatenate([np.full(n_survivors, None), offspring.operators])
    return Lineage(earlier.population, earlier.fitness, np.array([mothers, fathers]).T, operators)
