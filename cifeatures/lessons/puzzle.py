"""A built-in sample, split as the dashboard splits it, and searches on it."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from cifeatures.builder import Recipe
from cifeatures.caching import cached
from cifeatures.data.reading import make_dataset
from cifeatures.data.samples import SAMPLES, Sample
from cifeatures.data.validation import check_examples
from cifeatures.evaluation.comparison import Comparison, compare_trees
from cifeatures.evaluation.splitting import Split, split_rows
from cifeatures.features.representation import Representation
from cifeatures.methods.base import Snapshot
from cifeatures.methods.problem import Problem
from cifeatures.methods.registry import METHODS, PAPER

SEED = 0  # of every split and every search; the dashboard's controls start on it too


@dataclass(frozen=True, eq=False)
class PuzzleData:
    sample: Sample
    training_share: float
    X: pd.DataFrame
    y: pd.Series
    split: Split

    @property
    def training_rows(self) -> tuple[pd.DataFrame, pd.Series]:
        return self.X.iloc[self.split.training], self.y.iloc[self.split.training]

    @cached
    def problem(self) -> Problem:
        return Problem.of(check_examples(METHODS[PAPER](), *self.training_rows))

    def compare(self, representation: Representation) -> Comparison:
        return compare_trees(representation, self.X, self.y, self.split.training, self.split.test)

    def search(self, method: str) -> list[Snapshot]:
        """A snapshot for each step of that method, with its default settings."""
        snapshots = METHODS[method]().set_params(random_state=SEED).search(*self.training_rows)
        return list({snapshot.step: snapshot for snapshot in snapshots}.values())


@cache
def load_puzzle(key: str | Recipe, training_share: float | None = None) -> PuzzleData:
    sample = SAMPLES[key] if isinstance(key, str) else key.sample()
    data, share = make_dataset(sample.read()), training_share or sample.training_share
    return PuzzleData(sample, share, data.X, data.y, split_rows(data.y, share, SEED))


class Stage(NamedTuple):
    """A search at one step, and the trees without and with the features that it had then."""

    step: int
    representation: Representation
    comparison: Comparison


@cache
def stages(puzzle: PuzzleData, method: str, n_stages: int) -> tuple[Stage, ...]:
    """Evenly spread from the first step to the last that changed anything. One stage is the end."""
    snapshots = puzzle.search(method)
    states = [(snapshot.subsets, snapshot.best_fitness) for snapshot in snapshots]
    last = max(i for i, state in enumerate(states) if i == 0 or state != states[i - 1])
    chosen = [snapshots[round(place)] for place in np.linspace(last, 0, n_stages)[::-1]]
    return tuple(
        Stage(snapshot.step, snapshot.representation, puzzle.compare(snapshot.representation))
        for snapshot in chosen
    )
