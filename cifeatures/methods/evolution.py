"""The genetic algorithm's loop, with PGAPack's selection, replacement and stopping rules.

A population is an array with one individual along its first axis; what an individual is, how
it varies and how it is scored are passed in. Each of those takes a whole population at once.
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


class Generation(NamedTuple):
    """A population, fittest first."""

    number: int
    population: Population
    terms: Scores  # (population_size, n_terms): a row adds up to the individual's fitness
    fitness: Scores  # lower is better
    stop_reason: str | None
    lineage: "Lineage | None"


class Lineage(NamedTuple):
    """For each individual, its two parents' places in the generation before, and its operator."""

    parents: Positions  # (population_size, 2); the same place twice if it had one parent
    operators: list[Any]  # None for a survivor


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
    record_lineage: bool = False,
) -> Iterator[Generation]:
    """Yield the first population as generation 0, and then each one bred from it."""
    n_survivors = len(population) - n_replaced
    terms = evaluate(population)
    lineage = None
    best, unchanged_for = np.inf, 0

    for number in range(max_generations + 1):
        fitness = terms.sum(axis=1)
        order = fitness.argsort(kind="stable")
        population, terms, fitness = population[order], terms[order], fitness[order]
        if lineage is not None:
            lineage = Lineage(lineage.parents[order], [lineage.operators[i] for i in order])

        unchanged_for = unchanged_for + 1 if fitness[0] == best else 0
        best = fitness[0]
        stop_reason = None
        if unchanged_for >= patience:
            stop_reason = f"the best fitness did not change for {patience} generations"
        elif number == max_generations:
            stop_reason = f"it reached the limit of {max_generations} generations"
        yield Generation(number, population, terms, fitness, stop_reason, lineage)
        if stop_reason:
            return

        parents = select(fitness, n_replaced + n_replaced % 2, rng)  # they breed in pairs
        offspring = vary(population[parents])
        children = offspring.children[:n_replaced]
        population = np.concatenate([population[:n_survivors], children])
        terms = np.concatenate([terms[:n_survivors], evaluate(children)])
        if record_lineage:
            lineage = _trace(n_survivors, parents, offspring)


def _trace(n_survivors: int, parents: Positions, offspring: Offspring) -> Lineage:
    survivors = np.arange(n_survivors)
    pairs = [np.append(survivors, parents), np.append(survivors, parents[offspring.mates])]
    return Lineage(np.column_stack(pairs), [None] * n_survivors + offspring.operators.tolist())
