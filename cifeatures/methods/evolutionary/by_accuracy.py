"""Wrapper methods: features are judged together, by C4.5's cross-validated accuracy."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from cifeatures.data.attributes import Binned
from cifeatures.methods.docstrings import documented
from cifeatures.methods.evolutionary.breeding import (
    GrowingSubsetBreeding,
    InvertingTreeBreeding,
    SubsetBreeding,
    TreeBreeding,
)
from cifeatures.methods.evolutionary.engine import (
    BestSoFar,
    Evolutionary,
    Primitives,
    Stage,
    every_original,
    originals,
)
from cifeatures.methods.evolutionary.fitness import Accuracy
from cifeatures.methods.evolutionary.languages import Algebra, Language, Logic
from cifeatures.methods.evolutionary.parse_trees import Genotype, is_leaf
from cifeatures.methods.evolutionary.settings import (
    MAX_FEATURES,
    MODULES,
    N_FOLDS,
    OPERATOR_SETS,
    OPERATORS,
    SHARED,
    STAGE_GENERATIONS,
)
from cifeatures.methods.problem import Problem


@dataclass(kw_only=True, eq=False, repr=False)
class Wrapper(Evolutionary):
    """Every individual costs a cross-validation, so populations are small."""

    fitness_label = Accuracy.label

    population_size: int = 24
    mutation_rate: float = 0.7
    max_generations: int = 15
    patience: int = 6
    max_size: int = 15
    size_penalty: float = 0.0005
    max_rows: int = 600
    max_attributes: int = 60
    n_folds: int = 3

    def _select(
        self, language: Language, random: Random, best: Genotype, offered: Genotype, limit: int
    ) -> Stage:
        """Evolve masks over the `best` columns so far and those `offered` too."""
        best = tuple(dict.fromkeys((tree[0], 0) if is_leaf(tree) else tree for tree in best))
        pool = tuple(dict.fromkeys(best + offered))
        return self._stage(
            SubsetBreeding(language, random, self.max_size, pool),
            Accuracy(language, self.n_folds),
            seeds=list(dict.fromkeys([best, offered or best, pool])),
            n_generations=limit,
        )


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class GCI(Wrapper):
    """Genetic programming of one feature over chosen operators.

    References
    ----------
    H. Bensusan and I. Kuscu, "Constructive induction using genetic programming", ICML workshop on
    evolutionary computing, 1996.
    """

    title = "GCI-style"
    summary = "Evolves the one formula, over operators you choose, that helps C4.5 most."
    settings = (*SHARED, N_FOLDS, OPERATORS)

    population_size: int = 40
    max_generations: int = 12
    operators: str = "auto"

    def _primitives(self, problem: Problem) -> Primitives:
        return _chosen_primitives(self.operators, problem)

    def _plan(self, language: Language, random: Random) -> Iterator[BestSoFar]:
        yield from self._stage(
            TreeBreeding(language, random, self.max_size, depths=range(1, 3)),
            Accuracy(language, self.n_folds, beside=originals(language.usable)),
            beside=every_original(language),
        )


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class GAP(Wrapper):
    """Genetic programming and then genetic selection.

    References
    ----------
    M. G. Smith and L. Bull, "Feature construction and selection using genetic programming and a
    genetic algorithm", EuroGP 2003.
    """

    title = "GAP-style"
    summary = "Evolves an arithmetic expression for each attribute, then selects the useful ones."
    settings = (*SHARED, N_FOLDS, STAGE_GENERATIONS, MAX_FEATURES)

    max_generations: int = 100
    crossover_rate: float = 0.6
    tournament_size: int = 8
    stage_generations: int = 8
    max_features: int = 20

    def _primitives(self, problem: Problem) -> Primitives:
        return Algebra, ("+", "-", "*", "/", "%")

    def _plan(self, language: Language, random: Random) -> Iterator[BestSoFar]:
        n_trees = min(len(language.usable), self.max_features)
        winner = yield from self._stage(
            InvertingTreeBreeding(language, random, self.max_size, n_trees, depths=range(3)),
            Accuracy(language, self.n_folds),
            n_generations=self.stage_generations,
        )
        offered = originals(language.usable)
        yield from self._select(language, random, winner, offered, self.stage_generations)


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Gabret(Wrapper):
    """Genetic selection and construction in turn.

    References
    ----------
    H. Vafaie and K. De Jong, "Feature space transformation using genetic algorithms", IEEE
    Intelligent Systems 13, 1998.
    """

    title = "Gabret-style"
    summary = "Selects attributes, evolves a set of formulas to go with them, and selects again."
    settings = (*SHARED, N_FOLDS, STAGE_GENERATIONS, MAX_FEATURES, OPERATORS, MODULES)

    max_generations: int = 100
    stage_generations: int = 6
    max_features: int = 4
    operators: str = "auto"
    modules: str = "select-construct-select"

    def _primitives(self, problem: Problem) -> Primitives:
        return _chosen_primitives(self.operators, problem)

    def _plan(self, language: Language, random: Random) -> Iterator[BestSoFar]:
        columns = originals(language.usable)
        for module in self.modules.split("-"):
            if module == "select":
                columns = yield from self._select(
                    language, random, columns, (), self.stage_generations
                )
            else:
                columns += yield from self._stage(
                    TreeBreeding(language, random, self.max_size, self.max_features, range(1, 3)),
                    Accuracy(language, self.n_folds, beside=columns),
                    beside=columns,
                    n_generations=self.stage_generations,
                )


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class RitthoffGA(Wrapper):
    """Selection and generation of features in one GA.

    References
    ----------
    O. Ritthoff, R. Klinkenberg, S. Fischer and I. Mierswa, "A hybrid approach to feature selection
    and generation using an evolutionary algorithm", UKCI 2002.
    """

    title = "Ritthoff-style"
    summary = "Evolves sets of attributes that now and then gain a sum, product or reciprocal."
    settings = (*SHARED, N_FOLDS)

    max_generations: int = 18
    patience: int = 10
    crossover_rate: float = 0.5
    tournament_size: int = 6

    def _primitives(self, problem: Problem) -> Primitives:
        return Algebra, ("+", "*", "reciprocal")

    def _plan(self, language: Language, random: Random) -> Iterator[BestSoFar]:
        pool = originals(language.usable)
        breeding = GrowingSubsetBreeding(language, random, self.max_size, pool)
        yield from self._stage(breeding, Accuracy(language, self.n_folds), seeds=[pool])


def _chosen_primitives(operators: str, problem: Problem) -> Primitives:
    if operators == "auto":
        n_measured = sum(isinstance(attribute, Binned) for attribute in problem.attributes)
        operators = "arithmetic" if 2 * n_measured > len(problem.attributes) else "logic"
    return Algebra if operators == "arithmetic" else Logic, OPERATOR_SETS[operators]
