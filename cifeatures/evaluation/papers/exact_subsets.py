"""How often MFE2/GA finds the very subsets that a concept was built from."""

from functools import partial

import pandas as pd

from cifeatures.evaluation.papers.experiment import (
    DEFAULT_SEARCH,
    NOT_REPRODUCED,
    PUBLISHED,
    REPRODUCED,
    Cell,
    Claim,
    Exhibit,
    Experiment,
    Judgement,
)
from cifeatures.evaluation.papers.protocol import (
    LEFT_OUT,
    PROTOCOL,
    by_system,
    fresh_cells,
    runs_of,
    with_means,
)
from cifeatures.evaluation.papers.published import EXACT_PERCENT, GA, TABLE_2_CONCEPTS


def _table(records: pd.DataFrame) -> list[Exhibit]:
    cells = with_means(fresh_cells(records, "exact", "sem"))
    return [
        Exhibit(
            "Exact subsets",
            "The % of runs that found them. The paper gives only a lower bound for the mean.",
            [*cells, Cell("mean", GA, PUBLISHED, EXACT_PERCENT)],
            digits=0,
        )
    ]


def _judge(records: pd.DataFrame) -> Judgement:
    exact = by_system(records, "exact")[GA]
    by_concept = exact.groupby("concept").mean()
    evidence = (
        f"It finds them in {exact.mean():.0f}% of {len(exact)} runs, and least often for "
        f"{by_concept.idxmin()}: {by_concept.min():.0f}%."
    )
    return Judgement(REPRODUCED if exact.mean() > EXACT_PERCENT else NOT_REPRODUCED, evidence)


EXACT_SUBSETS = Experiment(
    "MFE2/GA: finding the exact subsets",
    f"The runs of Table 2, checked against each concept's definition. {PROTOCOL}",
    partial(runs_of, TABLE_2_CONCEPTS, (GA, DEFAULT_SEARCH)),
    _table,
    (Claim(f"MFE2/GA finds the exact subsets in more than {EXACT_PERCENT}% of runs.", _judge),),
    (
        '"Exact" is not defined. We ask that each true subset is the attributes of some feature, '
        "after dropping those that its table ignores. Extra features are allowed.",
        "A cdp concept is A and (B or C). Every cell of B's or C's table holds both classes, so "
        "the paper's rules make both constant. One subset for B and C together counts as exact.",
        *LEFT_OUT,
    ),
)
