"""How C4.5 chooses the test at the root of a tree."""

from functools import cache
from typing import NamedTuple

import pandas as pd

from cifeatures.data.attributes import Nominal, Value
from cifeatures.evaluation.comparison import Score
from cifeatures.information import Splits, entropy
from cifeatures.lessons.puzzle import PuzzleData, stages
from cifeatures.methods.registry import PAPER


class CandidateSplit(NamedTuple):
    """A column that the root could test, with a branch for each of its values."""

    branches: dict[Value, list[int]]  # training rows by class
    gain: float
    split_information: float
    gain_ratio: float

    @classmethod
    def of(cls, column: pd.Series, y: pd.Series) -> "CandidateSplit":
        counts = pd.crosstab(column, y)
        splits = Splits(counts.to_numpy()[:, None], len(y))
        return cls(
            dict(zip(counts.index, counts.to_numpy().tolist(), strict=True)),
            float(splits.gain()),
            entropy(Nominal.with_codes(column)[1]),
            float(splits.gain_ratio()),
        )


class RootSplit(NamedTuple):
    candidates: dict[str, CandidateSplit]
    formulas: dict[str, str]  # of those that are constructed features
    score: Score  # of the whole tree

    @property
    def chosen(self) -> str:
        """What C4.5 really put at the root."""
        return self.score.classifier.tree_.root.attribute


@cache
def first_split(puzzle: PuzzleData, with_features: bool) -> RootSplit:
    """The features are those that MFE2/GA finds."""
    ((_, representation, trees),) = stages(puzzle, PAPER, 1)
    (X, y), score, formulas = puzzle.training_rows, trees.before, {}
    if with_features:
        X, score = representation.apply(X), trees.after
        formulas = {feature.name: feature.formula for feature in representation.features}
    return RootSplit({name: CandidateSplit.of(X[name], y) for name in X.columns}, formulas, score)
