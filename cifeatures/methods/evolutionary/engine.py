"""What the evolutionary methods share: stages of the one GA loop, reported as snapshots."""

from abc import abstractmethod
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np

from cifeatures.data.attributes import Nominal
from cifeatures.features.arithmetic import Arithmetic, Number
from cifeatures.features.expressions import Expression
from cifeatures.features.notation import column_text
from cifeatures.features.representation import Representation
from cifeatures.features.simplify import simplify
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.evolution import (
    Generation,
    Offspring,
    Population,
    Scores,
    evolve,
    tournament,
)
from cifeatures.methods.evolutionary.breeding import Breeding
from cifeatures.methods.evolutionary.fitness import Fitness, GainRatio
from cifeatures.methods.evolutionary.languages import Language
from cifeatures.methods.evolutionary.parse_trees import Genotype, ParseTree, attributes_of, is_leaf
from cifeatures.methods.population import (
    IndividualRecord,
    Subsets,
    brief_formula,
    record_population,
)
from cifeatures.methods.problem import Problem

SURVIVING_SHARE = 0.1
MAX_REMEMBERED = 50_000  # individuals' scores
BYTES_PER_INDIVIDUAL = 500  # roughly; children share most of their trees with their parents


class BestSoFar(NamedTuple):
    generation: Generation
    columns: Genotype  # the result so far; a leaf stands for an original column


Primitives = tuple[type[Language], Sequence[str]]  # what the leaves are, and the operators
Stage = Generator[BestSoFar, None, Genotype]  # returns its winner


@dataclass(kw_only=True, eq=False, repr=False)
class Evolutionary(Method):
    """A subclass names its `_primitives`, and strings stages together in `_plan`."""

    higher_is_better = True

    population_size: int = 200
    mutation_rate: float = 0.3
    max_generations: int = 50
    patience: int = 15
    crossover_rate: float = 0.8
    tournament_size: int = 4
    max_size: int = 31
    size_penalty: float = 0.001
    max_rows: int = 2000
    max_attributes: int = 500
    random_state: int | None = None

    @abstractmethod
    def _primitives(self, problem: Problem) -> Primitives: ...

    @abstractmethod
    def _plan(self, language: Language, random: Random) -> Iterator[BestSoFar]: ...

    def _search(self, problem: Problem, rng: np.random.Generator) -> Iterator[Snapshot]:
        kind, operators = self._primitives(problem)
        language = kind(problem, operators, rng.permutation(len(problem.y))[: self.max_rows])
        language.limit_attributes(self.max_attributes)
        snapshot = Snapshot(
            step=0,
            subsets=(),
            best_fitness=0.0,
            mean_fitness=0.0,
            terms={self.fitness_label: 0.0, "size penalty": 0.0},
            attribute_shares=np.zeros(len(problem.names)),
            build=partial(problem.represent, []),
        )
        reason = "no attribute has two values"
        plan = self._plan(language, Random(int(rng.integers(2**63)))) if language.usable else ()
        for step, progress in enumerate(plan):
            snapshot = self._snapshot(step, progress, language)
            if step == self.max_generations:
                reason = f"it reached the limit of {step} generations"
                break
            yield snapshot
            reason = progress.generation.stop_reason or ""
        yield replace(snapshot, stop_reason=reason)

    def _stage(
        self,
        breeding: Breeding,
        fitness: Fitness,
        *,
        beside: Genotype = (),
        seeds: Sequence[Genotype] = (),
        n_generations: int | None = None,
    ) -> Stage:
        """One run of the GA. Its result is the best individual, with the columns `beside` it."""
        known: dict[Genotype, tuple[float, float]] = {}

        def evaluate(population: Population) -> Scores:
            if len(known) > MAX_REMEMBERED:
                known.clear()
            if new := [genotype for genotype in dict.fromkeys(population) if genotype not in known]:
                known.update(zip(new, fitness(new).tolist(), strict=True))
            return np.array([known[genotype] for genotype in population]) * [-1, self.size_penalty]

        seeds = seeds[: self.population_size]
        first = [*seeds, *(breeding.first() for _ in range(self.population_size - len(seeds)))]
        n_survivors = max(round(SURVIVING_SHARE * self.population_size), 1)
        for generation in evolve(
            _population(first),
            evaluate=evaluate,
            vary=partial(self._vary, breeding),
            select=partial(tournament, size=self.tournament_size),
            n_replaced=self.population_size - n_survivors,
            max_generations=self.max_generations if n_generations is None else n_generations,
            patience=self.patience,
            rng=np.random.default_rng(breeding.random.getrandbits(64)),
        ):
            yield BestSoFar(generation, beside + generation.population[0])
        return generation.population[0]

    def _vary(self, breeding: Breeding, parents: Population) -> Offspring:
        coin = breeding.random.random
        children, operators, mates = [], [], []
        for first in range(0, len(parents), 2):
            pair = parents[first], parents[first + 1]
            if is_crossed := coin() < self.crossover_rate:
                pair = breeding.cross(*pair)
            mates += [first + 1, first] if is_crossed else [first, first + 1]
            for child in pair:
                applied = ["crossover"] if is_crossed else []
                if coin() < self.mutation_rate:
                    child = breeding.mutate(child)
                    applied.append("mutation")
                children.append(breeding.finish(child))
                if children[-1] is not child:
                    applied.append(breeding.finish_name)
                operators.append(" and ".join(applied) or "copy")
        return Offspring(_population(children), np.array(operators, object), np.array(mates))

    def _snapshot(self, step: int, progress: BestSoFar, language: Language) -> Snapshot:
        generation, columns = progress
        used = list(chain.from_iterable(map(_attributes_used, generation.population)))
        n_users = np.bincount(np.array(used, dtype=int), minlength=len(language.terminals))
        score, penalty = (0.0 - generation.terms[0]).tolist()
        n_bytes = BYTES_PER_INDIVIDUAL * len(generation.population)
        return Snapshot(
            step=step,
            subsets=_subsets(tree for tree in columns if not is_leaf(tree)),
            best_fitness=score + penalty,
            mean_fitness=-float(generation.fitness.mean()),
            terms={self.fitness_label: score, "size penalty": penalty},
            attribute_shares=n_users / len(generation.population),
            build=partial(self._represent, columns, language),
            population=record_population(generation, step, partial(_member, language), n_bytes),
        )

    def _represent(self, columns: Genotype, language: Language) -> Representation:
        """Leaves are the original columns kept; the other trees are features, best first."""
        problem = language.problem
        trees = [tree for tree in columns if not is_leaf(tree)]
        ranks = np.argsort(-GainRatio(language).of_trees(trees), kind="stable")
        candidates = [language.candidate(trees[rank]) for rank in ranks]
        # A tree such as `a + (b - b)` may fold to an original column, or to a constant.
        kept = {problem.names[tree[0]] for tree in columns if is_leaf(tree)}
        expressions = (candidate.expression for candidate in candidates)
        kept |= {original.inputs[0].name for original in filter(_is_an_original, expressions)}
        candidates = [candidate for candidate in candidates if candidate.expression.inputs]
        result = problem.represent(candidates, [name for name in problem.names if name in kept])
        return result if result.names else problem.represent([])


def originals(columns: Iterable[int]) -> Genotype:
    return tuple((column, 0) for column in columns)


def every_original(language: Language) -> Genotype:
    return originals(range(len(language.terminals)))


def _is_an_original(expression: Expression | Arithmetic) -> bool:
    match (simplify(expression) if isinstance(expression, Expression) else expression).inputs:
        case [Nominal(_, [_, _])]:
            return True
    return isinstance(expression, Number)


def _member(language: Language, individual: Genotype, fitness: float) -> IndividualRecord:
    def describe() -> Iterator[str]:
        for tree in individual:
            if is_leaf(tree):
                yield f"column {column_text(language.problem.names[tree[0]])}"
            else:
                yield brief_formula(language.candidate(tree).expression)

    return IndividualRecord(-fitness, _subsets(individual), describe)


def _subsets(trees: Iterable[ParseTree]) -> Subsets:
    return tuple(tuple(sorted(attributes_of(tree))) for tree in trees)


def _population(individuals: Sequence[Genotype]) -> Population:
    return np.fromiter(individuals, dtype=object, count=len(individuals))


@lru_cache(1024)
def _attributes_used(individual: Genotype) -> set[int]:
    return set().union(*map(attributes_of, individual))
