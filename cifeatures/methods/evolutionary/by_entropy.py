"""Filter methods: an individual is one feature, judged on its own by gain ratio."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np

from cifeatures.methods.docstrings import documented
from cifeatures.methods.evolutionary.breeding import TreeBreeding, XOfNBreeding
from cifeatures.methods.evolutionary.engine import (
    BestSoFar,
    Evolutionary,
    Primitives,
    every_original,
)
from cifeatures.methods.evolutionary.fitness import GainRatio, JointGainRatio
from cifeatures.methods.evolutionary.languages import Algebra, Language, Logic
from cifeatures.methods.evolutionary.settings import MAX_FEATURES, SHARED, STAGE_GENERATIONS
from cifeatures.methods.problem import Problem

MIN_PART = 10  # GPCI leaves a part alone unless this many rows are outside its commonest class


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LarsenGA(Evolutionary):
    """A genetic algorithm for one X-of-N feature.

    References
    ----------
    O. Larsen, A. A. Freitas and J. C. Nievola, "Constructing X-of-N attributes with a genetic
    algorithm", GECCO 2002.
    """

    title = "Larsen-style"
    summary = "Evolves one count of conditions that hold. Suits majority and parity concepts."
    fitness_label = GainRatio.label
    settings = SHARED

    mutation_rate: float = 0.7
    max_generations: int = 100
    patience: int = 30
    tournament_size: int = 2
    max_size: int = 8

    def _primitives(self, problem: Problem) -> Primitives:
        return Logic, ("count",)

    def _plan(self, language: Language, random: Random) -> Iterator[BestSoFar]:
        breeding = XOfNBreeding(language, random, self.max_size)
        yield from self._stage(breeding, GainRatio(language), beside=every_original(language))


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class OteroGP(Evolutionary):
    """Genetic programming of one arithmetic feature.

    References
    ----------
    F. E. B. Otero, M. M. S. Silva, A. A. Freitas and J. C. Nievola, "Genetic programming for
    attribute construction in data mining", EuroGP 2003.
    """

    title = "Otero-style"
    summary = "Evolves one arithmetic expression that a threshold splits well. Suits measurements."
    fitness_label = GainRatio.label
    settings = SHARED

    population_size: int = 300
    max_generations: int = 40
    size_penalty: float = 0.005

    def _primitives(self, problem: Problem) -> Primitives:
        return Algebra, ("+", "-", "*", "/", "<=")

    def _plan(self, language: Language, random: Random) -> Iterator[BestSoFar]:
        breeding = TreeBreeding(language, random, self.max_size)
        yield from self._stage(breeding, JointGainRatio(language), beside=every_original(language))


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class GPCI(Evolutionary):
    """Genetic programming with divide and conquer.

    References
    ----------
    Y. Hu, "A genetic programming approach to constructive induction", Genetic Programming 1998.
    """

    title = "GPCI-style"
    summary = "Evolves a formula of and and not, splits the rows on it, and repeats on each part."
    fitness_label = GainRatio.label
    settings = (*SHARED, STAGE_GENERATIONS, MAX_FEATURES)

    max_generations: int = 200
    patience: int = 10
    size_penalty: float = 0.005
    stage_generations: int = 25
    max_features: int = 6

    def _primitives(self, problem: Problem) -> Primitives:
        return Logic, ("and", "and", "not")

    def _plan(self, language: Language, random: Random) -> Iterator[BestSoFar]:
        breeding = TreeBreeding(language, random, self.max_size, depths=range(1, 5))
        columns = every_original(language)
        parts = deque([np.arange(len(language.y))])
        for _ in range(self.max_features):
            rows = parts.popleft()
            winner = yield from self._stage(
                breeding,
                GainRatio(language, rows),
                beside=columns,
                n_generations=self.stage_generations,
            )
            columns += winner
            outputs = language.output(winner[0])[rows]
            for part in rows[outputs == 1], rows[outputs == 0]:
                n_outside = len(part) - np.bincount(language.y[part]).max(initial=0)
                if n_outside >= MIN_PART and len(part) < len(rows):
                    parts.append(part)
            if not parts:
                return
