"""How often MFE2/GA finds the very subsets that a concept was built from, and why not more."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cifeatures.data.concepts import PAPER_CONCEPTS
from cifeatures.data.validation import check_examples
from cifeatures.evaluation.papers.experiment import (
    DEFAULT_SEARCH,
    NOT_REPRODUCED,
    PUBLISHED,
    REPRODUCED,
    Cell,
    Claim,
    Exhibit,
    Experiment,
    Finding,
    Records,
    Run,
)
from cifeatures.evaluation.papers.protocol import (
    LEFT_OUT,
    N_TRAINING,
    PROTOCOL,
    ConceptRun,
    by_system,
    fresh_cells,
    runs_of,
    with_means,
)
from cifeatures.evaluation.papers.published import EXACT_PERCENT, GA, TABLE_2_CONCEPTS
from cifeatures.methods.mfe2ga import MFE2GA
from cifeatures.methods.mfe2ga.fitness import Fitness
from cifeatures.methods.mfe2ga.tables import Tables
from cifeatures.methods.problem import Problem

TRUTH = "True subsets"


@dataclass(frozen=True)
class TruthRun(ConceptRun):
    """What formula 1 makes of the true subsets, with the tables that MFE2/GA's run had.

    The formula rewards padding, so they are also tried with copies of each single attribute.
    """

    def __call__(self) -> Records:
        method, (X, y) = MFE2GA(), self.shuffled_rows()
        problem = Problem.of(check_examples(method, X[:N_TRAINING], y[:N_TRAINING]))
        positive, rng = problem.y == 1, np.random.default_rng(self.seed)
        subsets, n = PAPER_CONCEPTS[self.concept].subsets, X.shape[1]
        population = np.zeros((n + 1, method.max_subsets, n), dtype=bool)
        population[:, : len(subsets)] = [X.columns.isin(subset) for subset in subsets]
        population[:n, len(subsets) :] = np.eye(n, dtype=bool)[:, None]
        tables = Tables(problem, positive, method.table_share, rng)
        terms = Fitness(tables, positive, population[..., 0].size)(population)
        return [vars(self) | {"fitness": terms.sum(axis=1).min()}]


def _repeat(seed: int, repeat: int) -> Iterator[Run]:
    for run in runs_of(TABLE_2_CONCEPTS, (GA, DEFAULT_SEARCH), seed, repeat):
        yield run
        if run.system == GA:
            yield TruthRun(run.concept, TRUTH, run.seed)


def _table(records: pd.DataFrame) -> list[Exhibit]:
    searches = records if records.empty else records[records["system"] != TRUTH]
    cells = with_means(fresh_cells(searches, "exact", "sem"))
    return [
        Exhibit(
            "Exact subsets",
            "The % of runs in which every true subset is a feature's. The paper gives only a "
            "lower bound for the mean.",
            [*cells, Cell("mean", GA, PUBLISHED, EXACT_PERCENT)],
            digits=0,
        )
    ]


def _judge(records: pd.DataFrame) -> Finding:
    exact, fitness = by_system(records, "exact")[GA], by_system(records, "fitness")
    evidence = f"It finds them in {exact.mean():.0f}% of {len(exact)} runs."
    if len(missed := fitness[exact == 0]):
        preferred = (missed[GA] < missed[TRUTH] - 1e-9).mean()
        evidence += (
            f" In {preferred:.0%} of the other runs, formula 1 scores the individual that it found "
            "better than the true subsets, so a longer search would not have led to them."
        )
    return Finding(REPRODUCED if exact.mean() > EXACT_PERCENT else NOT_REPRODUCED, evidence)


EXACT_SUBSETS = Experiment(
    "MFE2/GA: finding the exact subsets",
    f"The runs of Table 2, checked against each concept's definition. {PROTOCOL}",
    _repeat,
    _table,
    (Claim(f"MFE2/GA finds the exact subsets in more than {EXACT_PERCENT}% of runs.", _judge),),
    (
        '"Exact" is not defined. We ask that each true subset is the attributes of some feature, '
        "after dropping those that its table ignores. Extra features are allowed.",
        *LEFT_OUT,
    ),
)
