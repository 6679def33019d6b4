"""Figures 3 and 4 of the MFE2/GA paper: each crossover alone, and both together."""

from functools import partial

import pandas as pd
from scipy.stats import ttest_1samp

from cifeatures.evaluation.papers.experiment import (
    DEFAULT_SEARCH,
    Claim,
    Exhibit,
    Experiment,
    Judgement,
    verdict_on,
)
from cifeatures.evaluation.papers.protocol import (
    LEFT_OUT,
    PROTOCOL,
    TYPE_1,
    TYPE_2,
    by_system,
    fresh_cells,
    runs_of,
    with_means,
)
from cifeatures.evaluation.papers.published import ALPHA, GA, TABLE_2_CONCEPTS

BOTH = "Both crossovers"


def _figures(records: pd.DataFrame) -> list[Exhibit]:
    if records.empty:
        return []
    records = records.replace({"system": {GA: BOTH}})
    genetic = records[records["system"] != DEFAULT_SEARCH]  # whose generations are another thing
    return [
        Exhibit(
            "Figure 3",
            "Fresh mean accuracy of C4.5 with the features, and its standard error.",
            with_means(fresh_cells(records, "accuracy", "sem")),
            "dots",
        ),
        Exhibit(
            "Figure 4",
            "Fresh mean number of generations, and its standard error.",
            with_means(fresh_cells(genetic, "generations", "sem")),
            "dots",
            value_label="generations",
        ),
    ]


def _both_do_better(measure: str, better: int, unit: str, records: pd.DataFrame) -> Judgement:
    """A paired t test over all runs, against each crossover alone. `better` is a sign."""
    runs, wins, sentences = by_system(records, measure), [], []
    for alone in (TYPE_1, TYPE_2):
        lead = better * (runs[GA] - runs[alone])
        is_clear = lead.nunique() > 1 and ttest_1samp(lead, 0).pvalue < ALPHA
        wins.append(is_clear and lead.mean() > 0)
        outcome = "worse" if wins[-1] else "better" if is_clear else "not clearly different"
        sentences.append(f"{alone} alone gives {runs[alone].mean():.1f}{unit}, which is {outcome}.")
    return Judgement(
        verdict_on(wins),
        f"The two crossovers together give {runs[GA].mean():.1f}{unit}. {' '.join(sentences)} "
        f"(Paired t tests at {ALPHA}.)",
    )


CROSSOVERS = Experiment(
    "MFE2/GA, Figures 3 and 4: the two crossovers",
    "Table 2's concepts, with crossover of attributes (the paper's type 1), of subsets (type 2) "
    f"and of both. {PROTOCOL}",
    partial(runs_of, TABLE_2_CONCEPTS, (GA, TYPE_1, TYPE_2, DEFAULT_SEARCH)),
    _figures,
    (
        Claim(
            "Both crossovers together are more accurate than either alone.",
            partial(_both_do_better, "accuracy", +1, "%"),
        ),
        Claim(
            "With both, the search ends sooner than with either alone.",
            partial(_both_do_better, "generations", -1, " generations"),
        ),
    ),
    (
        "The plotted values are not available, so only the stated orderings are compared.",
        "The paper does not say whether the last 100 generations, in which nothing changes, are "
        "counted. We count them: its axis runs from 120 to 240.",
        *LEFT_OUT,
    ),
)
