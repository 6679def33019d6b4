"""Tables 2 and 3 of the MFE2/GA paper: its accuracy beside MRP's, C4.5's and C4.5Rules'."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
from scipy.stats import ttest_ind_from_stats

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
    verdict_on,
)
from cifeatures.evaluation.papers.protocol import (
    LEFT_OUT,
    MRP_STYLE,
    PROTOCOL,
    fresh_cells,
    runs_of,
    with_means,
)
from cifeatures.evaluation.papers.published import (
    ACCURACY,
    ALPHA,
    BASELINES,
    GA,
    MRP,
    N_RUNS,
    TABLE_2_CONCEPTS,
    TABLE_3_CONCEPTS,
)

TOLERANCE = 3  # points of accuracy
Summary = tuple[float, float, int]  # mean, standard deviation and number of runs


def _table(title: str, caption: str, concepts: list[str], records: pd.DataFrame) -> list[Exhibit]:
    cells = [Cell(*at, PUBLISHED, *values) for at, values in ACCURACY.items() if at[0] in concepts]
    return [Exhibit(title, caption, with_means(cells + fresh_cells(records, "accuracy")))]


def _summaries(records: pd.DataFrame) -> dict[tuple[str, str], Summary]:
    groups = records.groupby(["concept", "system"])["accuracy"].agg(["mean", "std", "size"])
    return {at: (mean, deviation, size) for at, mean, deviation, size in groups.itertuples()}


def _beats(ours: Summary, theirs: Summary) -> bool:
    """Welch's t test, at the paper's level."""
    if ours[1] == theirs[1] == 0:
        return ours[0] > theirs[0]
    return ours[0] > theirs[0] and ttest_ind_from_stats(*ours, *theirs, False).pvalue < ALPHA


def _agrees(systems: Sequence[str], records: pd.DataFrame) -> Judgement:
    fresh = {at: summary[0] for at, summary in _summaries(records).items() if at[1] in systems}
    gaps = pd.Series({at: mean - ACCURACY[at][0] for at, mean in fresh.items()})
    close = gaps.abs() <= TOLERANCE
    concept, system = widest = max(fresh, key=lambda at: abs(gaps[at]))
    return Judgement(
        verdict_on(close),
        f"{close.sum()} of {len(close)} means are within {TOLERANCE} points of the published ones, "
        f"and on average they differ by {gaps.mean():+.1f}. The widest gap is for {system} on "
        f"{concept}: {fresh[widest]:.1f} against the published {ACCURACY[widest][0]:.1f}.",
    )


def _beats_mrp(records: pd.DataFrame) -> Judgement:
    fresh, n = _summaries(records), len(TABLE_2_CONCEPTS)
    theirs = {at: (mean, deviation, N_RUNS) for at, (mean, deviation) in ACCURACY.items()}
    wins = sum(_beats(fresh[concept, GA], theirs[concept, MRP]) for concept in TABLE_2_CONCEPTS)
    claimed = sum(_beats(theirs[concept, GA], theirs[concept, MRP]) for concept in TABLE_2_CONCEPTS)
    return Judgement(
        REPRODUCED if wins > n / 2 else NOT_REPRODUCED,
        f"Our MFE2/GA beats MRP's published accuracy on {wins} of {n} concepts (Welch's test at "
        f"{ALPHA}). By the same test, the published MFE2/GA does on {claimed}.",
    )


def _beats_baselines(records: pd.DataFrame) -> Judgement:
    fresh = _summaries(records)
    wins = {
        f"{other} on {concept}": _beats(fresh[concept, GA], fresh[concept, other])
        for concept in TABLE_3_CONCEPTS
        for other in BASELINES
    }
    others = [name for name, won in wins.items() if not won]
    return Judgement(
        verdict_on(wins.values()),
        f"It wins {sum(wins.values())} of {len(wins)} comparisons (Welch's test at {ALPHA})."
        + (f" It does not beat {'; '.join(others[:3])}." if 0 < len(others) <= 3 else ""),
    )


TABLE_2 = Experiment(
    "MFE2/GA, Table 2: against a greedy method",
    f"Twelve concepts, each made of separate interactions. {PROTOCOL}",
    partial(runs_of, TABLE_2_CONCEPTS, (MRP_STYLE, GA, DEFAULT_SEARCH)),
    partial(
        _table,
        "Table 2",
        "Mean accuracy in % of C4.5 with each method's features.",
        TABLE_2_CONCEPTS,
    ),
    (
        Claim("MFE2/GA reaches the accuracies of Table 2.", partial(_agrees, [GA])),
        Claim("In most cases MFE2/GA is significantly more accurate than MRP.", _beats_mrp),
    ),
    (
        *LEFT_OUT,
        "MRP is only outlined. MRP-style has our own scoring, so no verdict rests on it.",
        "The test of significance is not named. We use Welch's t test.",
    ),
)
TABLE_3 = Experiment(
    "MFE2/GA, Table 3: shared attributes",
    f"Six concepts whose interactions share attributes. {PROTOCOL}",
    partial(runs_of, TABLE_3_CONCEPTS, (*BASELINES, GA, DEFAULT_SEARCH)),
    partial(
        _table,
        "Table 3",
        'Mean accuracy in %. A "relevant" learner gets only the attributes that matter.',
        TABLE_3_CONCEPTS,
    ),
    (
        Claim("C4.5 and C4.5Rules reach the accuracies of Table 3.", partial(_agrees, BASELINES)),
        Claim("MFE2/GA reaches the accuracies of Table 3.", partial(_agrees, [GA])),
        Claim(
            "In all cases MFE2/GA is significantly more accurate than the others, even when they "
            "are told which attributes matter.",
            _beats_baselines,
        ),
    ),
    (
        *LEFT_OUT,
        "C4.5's version and options are not given. We use J48's algorithm and defaults.",
        "Parity may mean odd or even. We use odd.",
    ),
)
