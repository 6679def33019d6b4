"""The MFE2/GA paper's protocol: train on 5% of a concept's 4,096 rows, and test on the rest."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from time import thread_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from cifeatures.data.concepts import PAPER_CONCEPTS, Subset
from cifeatures.evaluation.papers import published
from cifeatures.evaluation.papers.experiment import DEFAULT_SEARCH, FRESH, Cell, Records
from cifeatures.evaluation.recovery import decompositions, match_subsets
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.mfe2ga import MFE2GA
from cifeatures.methods.registry import METHODS, RECOMMENDED
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.rules import C45RulesClassifier

N_TRAINING = 205
PROTOCOL = (
    f"Each run trains on {N_TRAINING} of a concept's 4,096 rows, drawn at random, and tests on "
    "the rest. Every system gets the same rows."
)
LEFT_OUT = (
    "An operator in the last term of the fitness, formula 1, is illegible in our copy. We read it "
    "as a sum.",
    "The paper does not say how many subsets a first individual has, or which mutation applies. "
    "We use 1 to 5, and a coin flip.",
    "Nor does it say when the 90% of rows that fill the tables, and the coins that label empty "
    "cells, are drawn. We draw both anew for each individual, which fits its claims best.",
    "Selection and the crossover rate are not given. We use the defaults of its library, PGAPack.",
)


class System(NamedTuple):
    method: Method | None = None
    learner: Any = C45Classifier
    relevant_only: bool = False


TYPE_1, TYPE_2 = "Attribute crossover", "Subset crossover"
MRP_STYLE = METHODS["mrp"].title
SYSTEMS = {
    published.GA: System(MFE2GA()),
    TYPE_1: System(MFE2GA(crossover="attributes")),
    TYPE_2: System(MFE2GA(crossover="subsets")),
    DEFAULT_SEARCH: System(METHODS[RECOMMENDED]()),
    "C4.5": System(),
    "C4.5Rules": System(learner=C45RulesClassifier),
    "C4.5, relevant": System(relevant_only=True),
    "C4.5Rules, relevant": System(learner=C45RulesClassifier, relevant_only=True),
    MRP_STYLE: System(METHODS["mrp"]()),
}


@dataclass(frozen=True)
class ConceptRun:
    concept: str
    system: str
    seed: int

    def __call__(self) -> Records:
        concept = PAPER_CONCEPTS[self.concept]
        method, learner, relevant_only = SYSTEMS[self.system]
        X, y = self.shuffled_rows()
        if relevant_only:
            X = X[[name for name in X if any(name in subset for subset in concept.subsets)]]
        record: dict[str, Any] = vars(self).copy()
        start = thread_time()
        if method is not None:
            method = clone(method).set_params(random_state=self.seed)
            last = method.last_snapshot(X[:N_TRAINING], y[:N_TRAINING])
            record |= self._outcome(last)
            X = last.representation.apply(X)
        classifier = learner().fit(X[:N_TRAINING], y[:N_TRAINING])
        accuracy = np.mean(classifier.predict(X[N_TRAINING:]) == y[N_TRAINING:].to_numpy())
        return [record | {"accuracy": 100 * accuracy, "seconds": thread_time() - start}]

    def shuffled_rows(self) -> tuple[pd.DataFrame, pd.Series]:
        """The training rows come first."""
        rows = _all_rows(self.concept).sample(frac=1, random_state=self.seed)
        return rows.drop(columns="class"), rows["class"]

    def _outcome(self, last: Snapshot) -> dict[str, Any]:
        exact = any(
            all(match.exact for match in match_subsets(subsets, last.representation.features))
            for subsets in _right_answers(self.concept)
        )
        return {"generations": last.step, "fitness": last.best_fitness, "exact": 100 * exact}


@cache
def _all_rows(concept: str) -> pd.DataFrame:
    return PAPER_CONCEPTS[concept].all_rows()


@cache
def _right_answers(concept: str) -> list[tuple[Subset, ...]]:
    return decompositions(PAPER_CONCEPTS[concept])


def runs_of(
    concepts: Iterable[str], systems: Sequence[str], seed: int, repeat: int
) -> Iterator[ConceptRun]:
    """A concept's rows depend on the seed and the repeat, so all experiments share their runs."""
    seeds = np.random.default_rng([seed, repeat]).integers(2**31, size=len(PAPER_CONCEPTS))
    seed_of = dict(zip(PAPER_CONCEPTS, seeds.tolist(), strict=True))
    for concept in concepts:
        yield from (ConceptRun(concept, system, seed_of[concept]) for system in systems)


def fresh_cells(records: pd.DataFrame, measure: str, spread: str = "std") -> list[Cell]:
    """The mean of `measure` for each concept and system."""
    if records.empty:
        return []
    groups = records.groupby(["concept", "system"], sort=False)[measure].agg(["mean", spread])
    return [Cell(at[0], at[1], FRESH, mean, error) for at, mean, error in groups.itertuples()]


def with_means(cells: Sequence[Cell]) -> list[Cell]:
    """Add a last row, for the columns that have every concept."""
    table = pd.DataFrame(cells, columns=list(Cell._fields))
    columns = table.groupby(["column", "source"], sort=False)["value"].agg(["mean", "size"])
    whole = columns[columns["size"] == table["row"].nunique()]
    return [*cells, *(Cell("mean", at[0], at[1], mean) for at, mean, _ in whole.itertuples())]


def by_system(records: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A row for each concept and draw of rows, and a column a system."""
    return records.pivot(index=["concept", "seed"], columns="system", values=measure)
