"""Rules about the same votes, of which one adds up and the others interact."""

from functools import cache
from typing import NamedTuple

import pandas as pd

from cifeatures.builder import Recipe
from cifeatures.evaluation.comparison import Fold, compare_learners
from cifeatures.lessons.puzzle import SEED, PuzzleData, load_puzzle
from cifeatures.methods.constructor import FeatureConstructor

VOTES = list("abcdefg")


class VoteResult(NamedTuple):
    puzzle: PuzzleData
    fold: Fold  # the default search's features, and both learners without and with them
    by_count: pd.DataFrame  # by yes votes: the "actual" share of class 1, and the "predicted" one

    @property
    def interacts(self) -> bool:
        return any(feature.is_interaction for feature in self.fold.features)


@cache
def vote_result(rule: str) -> VoteResult:
    """`rule` is the start of a tally, such as "at least 4 of". Predictions are a scorecard's."""
    puzzle = load_puzzle(Recipe(f"{rule} ({', '.join(VOTES)})", n_irrelevant=3))
    X, y, (training, _, test) = puzzle.X, puzzle.y, puzzle.split
    found = FeatureConstructor(random_state=SEED).fit(*puzzle.training_rows).representation_
    fold = compare_learners(found, X, y, training, test)
    X, y = X.iloc[test], y.iloc[test]
    predicted = fold.cards.before.classifier.predict_proba(X)[:, 1]
    shares = pd.DataFrame({"actual": y.astype(int), "predicted": predicted})
    return VoteResult(puzzle, fold, shares.groupby(X[VOTES].astype(int).sum(axis="columns")).mean())
