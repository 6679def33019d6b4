"""What the results of a race add up to."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from cifeatures.evaluation.learners import LEARNERS
from cifeatures.evaluation.measures import ACCURACY, AUC, BALANCED_ACCURACY, Predictions
from cifeatures.evaluation.race import NO_CONSTRUCTION, FoldResult
from cifeatures.evaluation.verdict import Outcome, judge


def standings(results: Iterable[FoldResult]) -> pd.DataFrame:
    """A row for each method, learner and share, over the folds that have finished.

    `gain` and `verdict` are against the same learner without construction, on the same folds.
    Sizes are means. Times are medians, since a first fold may wait for the compiler.
    """
    entries: dict[tuple[str, float], dict[int, FoldResult]] = defaultdict(dict)
    for result in results:
        if result.scores:
            entries[result.method, result.share][result.fold] = result
    n_methods = len({method for method, _ in entries} - {NO_CONSTRUCTION})
    return pd.DataFrame(
        _row(list(by_fold.values()), learner, entries.get((NO_CONSTRUCTION, share), {}), n_methods)
        for (_, share), by_fold in entries.items()
        for learner in next(iter(by_fold.values())).scores
    )


def refusals(results: Iterable[FoldResult]) -> dict[str, str]:
    """Why each method that could not take the data could not."""
    return {result.method: result.refusal for result in results if result.refusal}


def summary(table: pd.DataFrame) -> str:
    """Who leads in `standings` of one share, and how often the features help."""
    measure = table["measure"].iloc[-1]
    leaders = table[table[measure] == table[measure].max()]
    best = leaders.iloc[0]
    ties = f" ({len(leaders)} pairings tie)" * (len(leaders) > 1)
    text = f"Best {measure}: {best['method']} with {best['learner']}, {best[measure]:.1%}{ties}."
    if n_pairs := table["gain"].count():
        n_better, n_worse = (
            (table["verdict"] == outcome).sum() for outcome in (Outcome.HELP, Outcome.HURT)
        )
        text += (
            f" The features help in {n_better or 'none'} of {n_pairs} pairings of method and "
            f"learner, and hurt in {n_worse or 'none'}."
        )
    return text


def _pooled(results: Iterable[FoldResult], learner: str) -> Predictions:
    return Predictions.pooled([result.scores[learner].predictions for result in results])


def _row(
    results: list[FoldResult], learner: str, plain: dict[int, FoldResult], n_methods: int
) -> dict[str, object]:
    scores, predictions = [result.scores[learner] for result in results], _pooled(results, learner)
    row: dict[str, object] = {
        "method": results[0].method,
        "learner": LEARNERS[learner].title,
        "share": results[0].share,
        "training rows": round(sum(result.n_training for result in results) / len(results)),
        "folds": len(results),
    }
    for measure in (ACCURACY, BALANCED_ACCURACY):
        row |= _with_ends(measure, predictions.interval(measure))
    row[AUC] = predictions.score(AUC)
    row |= {f"recall of {label}": recall for label, recall in predictions.recalls.items()}
    row |= {"measure": predictions.fair_measure, **_with_ends("gain", [np.nan] * 3), "verdict": ""}
    paired = [
        result for result in results if result.fold in plain and result.method != NO_CONSTRUCTION
    ]
    if len(paired) > 1:
        before = _pooled((plain[result.fold] for result in paired), learner)
        verdict = judge(before, _pooled(paired, learner), n_methods * len(results[0].scores))
        row |= {"measure": verdict.measure, "verdict": verdict.outcome.value}
        row |= _with_ends("gain", verdict.gain)
    return row | {
        "features": np.mean([result.n_features for result in results]),
        "size": np.mean([score.size for score in scores]),
        "size unit": LEARNERS[learner].size_unit,
        "seconds to construct": np.median([result.seconds for result in results]),
        "seconds to learn": np.median([score.seconds for score in scores]),
    }


def _with_ends(name: str, interval: Iterable[float]) -> dict[str, float]:
    return dict(zip((name, f"{name} low", f"{name} high"), interval, strict=True))
