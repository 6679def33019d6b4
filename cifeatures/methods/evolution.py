"""The genetic algorithm's loop, with PGAPack's selection, replacement and stopping rules.

A population is an array with one individual along its first axis; what an individual is, how
it varies and how it is scored are passed in. Each of those takes a whole population at once.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cifeatures.caching import cached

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
    lineage: "Lineage | None"  # None in the first generation


@dataclass(frozen=True, eq=False)
class Lineage:
    """Where a generation's individuals came from. It is worked out only if somebody asks."""

    earlier: Population  # the generation before
    earlier_fitness: Scores
    n_survivors: int
    selected: Positions
    offspring_mates: Positions
    offspring_operators: NDArray[Any]
    order: Positions  # that sorted the survivors and the children

    @cached
    def parents(self) -> Positions:
        """(population_size, 2): places in `earlier`; the same twice if there was one parent."""
        survivors = np.arange(self.n_survivors)
        mothers = np.append(survivors, self.selected)
        fathers = np.append(survivors, self.selected[self.offspring_mates])
        return np.column_stack([mothers, fathers])[self.order]

    @cached
    def operators(self) -> list[Any]:
        """What made each individual, or None for a survivor."""
        operators = [None] * self.n_survivors + self.offspring_operators.tolist()
        return [operators[place] for place in self.order]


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
    terms = evaluate(population)
    trace: Callable[[Positions], Lineage] | None = None
    best, unchanged_for = np.inf, 0

    for number in range(max_generations + 1):
        fitness = terms.sum(axis=1)
        order = fitness.argsort(kind="stable")
        population, terms, fitness = population[order], terms[order], fitness[order]
        lineage = trace(order) if trace else None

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
        children, operators, mates = vary(population[parents])
        trace = partial(Lineage, population, fitness, n_survivors, parents, mates, operators)
        population = np.concatenate([population[:n_survivors], children[:n_replaced]])
        terms = np.concatenate([terms[:n_survivors], evaluate(children[:n_replaced])])
