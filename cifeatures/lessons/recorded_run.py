"""A run of MFE2/GA with every generation kept, so that it can be played against and traced."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from cifeatures.errors import DataError
from cifeatures.lessons.puzzle import SEED, PuzzleData
from cifeatures.methods.evolution import Generation, Scores
from cifeatures.methods.mfe2ga import MFE2GA
from cifeatures.methods.mfe2ga.fitness import TupleFitness
from cifeatures.methods.mfe2ga.tables import Tables, individuals

ROUNDING = 1e-12  # fitnesses closer than this are equal


@dataclass(frozen=True, eq=False)
class RecordedRun:
    tables: Tables
    generations: Sequence[Generation]

    @property
    def names(self) -> tuple[str, ...]:
        return self.tables.problem.names

    @property
    def max_subsets(self) -> int:
        return self.generations[0].population["subsets"].shape[1]

    def score(self, subsets: Sequence[Sequence[str]]) -> Scores:
        """The terms of these subsets' fitness, with the winner's draw of rows and coins."""
        rows = [np.isin(self.names, list(subset)) for subset in subsets if subset]
        if not rows:
            raise DataError("An individual needs at least one subset with an attribute in it.")
        seed = self.generations[-1].population["seed"][0]
        return TupleFitness(self.tables, len(rows))(individuals(np.array([rows]), seed))[0]

    def first_to_reach(self, fitness: float) -> Generation | None:
        """The first generation whose best is at least that good."""
        return next(
            (
                generation
                for generation in self.generations
                if generation.fitness[0] <= fitness + ROUNDING
            ),
            None,
        )

    def best_subsets(self, generation: Generation) -> list[list[str]]:
        names = np.array(self.names)
        return [names[bits].tolist() for bits in generation.population["subsets"][0] if bits.any()]


@cache
def recorded_run(puzzle: PuzzleData) -> RecordedRun:
    """The same run as `MFE2GA(random_state=SEED)` makes on the puzzle's training rows."""
    rng = np.random.default_rng(SEED)
    tables, generations = MFE2GA().generations(puzzle.problem, rng)
    return RecordedRun(tables, list(generations))
