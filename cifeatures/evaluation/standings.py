"""What the heats of a race add up to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from cifeatures.evaluation.difference import Hits, difference_over_folds, paired_difference
from cifeatures.evaluation.learners import LEARNERS
from cifeatures.evaluation.race import NO_CONSTRUCTION, Heat


def standings(heats: Iterable[Heat]) -> pd.DataFrame:
    """A row for each method, learner and share, over the folds that have finished.

    `gain` is accuracy minus that of the same learner without construction, on the same folds.
    Sizes are means. Times are medians, since a first fold may wait for the compiler.
    """
    groups: dict[tuple[str, float], dict[int, Heat]] = defaultdict(dict)
    for heat in heats:
        if heat.scores:
            groups[heat.method, heat.share][heat.fold] = heat
    return pd.DataFrame(
        _row(list(by_fold.values()), learner, groups.get((NO_CONSTRUCTION, share), {}))
        for (_, share), by_fold in groups.items()
        for learner in next(iter(by_fold.values())).scores
    )


def refusals(heats: Iterable[Heat]) -> dict[str, str]:
    """Why each method that could not take the data could not."""
    return {heat.method: heat.refusal for heat in heats if heat.refusal}


def accuracy_over_folds(folds: Sequence[Hits]) -> tuple[float, float, float]:
    """Accuracy and its 95% interval, as the gain over a learner that is never right."""
    never = [np.zeros_like(hits) for hits in folds]
    if len(folds) == 1:
        accuracy, low, high = paired_difference(never[0], folds[0])
    else:
        accuracy, low, high = difference_over_folds(never, folds)
    return accuracy, max(low, 0.0), high


def _row(heats: list[Heat], learner: str, plain: dict[int, Heat]) -> dict[str, object]:
    scores = [heat.scores[learner] for heat in heats]
    accuracy = accuracy_over_folds([score.hits for score in scores])
    paired = [heat for heat in heats if heat.fold in plain and heat.method != NO_CONSTRUCTION]
    gain: Sequence[float] = (np.nan,) * 3
    if len(paired) > 1:
        before = [plain[heat.fold].scores[learner].hits for heat in paired]
        gain = difference_over_folds(before, [heat.scores[learner].hits for heat in paired])
    return {
        "method": heats[0].method,
        "learner": LEARNERS[learner].title,
        "share": heats[0].share,
        "training rows": round(sum(heat.n_training for heat in heats) / len(heats)),
        "folds": len(heats),
        **dict(zip(("accuracy", "accuracy low", "accuracy high"), accuracy, strict=True)),
        **dict(zip(("gain", "gain low", "gain high"), gain, strict=True)),
        "features": np.mean([heat.n_features for heat in heats]),
        "size": np.mean([score.size for score in scores]),
        "size unit": LEARNERS[learner].size_unit,
        "seconds to construct": np.median([heat.seconds for heat in heats]),
        "seconds to learn": np.median([score.seconds for score in scores]),
    }


def verdict(table: pd.DataFrame) -> str:
    """Who leads in `standings` of one share, and how often construction clearly matters."""
    leaders = table[table["accuracy"] == table["accuracy"].max()]
    best = leaders.iloc[0]
    ties = f" ({len(leaders)} pairings tie)" * (len(leaders) > 1)
    text = f"Most accurate: {best['method']} with {best['learner']}, {best['accuracy']:.1%}{ties}."
    if n_pairs := table["gain"].count():
        n_better, n_worse = (table["gain low"] > 0).sum(), (table["gain high"] < 0).sum()
        text += (
            f" Construction clearly helps in {n_better} of {n_pairs} pairings of method and "
            f"learner, and clearly hurts in {n_worse or 'none'}."
        )
    return text
