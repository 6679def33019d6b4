"""What a table's result comes to: its columns interact, their effects add, or nothing predicts."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from cifeatures.evaluation.comparison import (
    CARD,
    CARD_WITH_FEATURES,
    TREE,
    TREE_WITH_FEATURES,
    Evaluation,
)
from cifeatures.evaluation.measures import AUC
from cifeatures.evaluation.verdict import ALPHA
from cifeatures.features.feature import BOOLEAN, DiscreteFeature, Feature
from cifeatures.scorecard.card import Scorecard
from cifeatures.wording import counted, listed

MAX_SETS, MAX_COLUMNS, MAX_TESTS, MAX_MATTERING = 3, 6, 6, 4  # that one sentence names
FEW_ROWS = 100


class Finding(StrEnum):
    INTERACTION = "interaction"
    ADDITION = "addition"
    NOTHING = "nothing"


class Answer(NamedTuple):
    finding: Finding
    sentence: str
    details: tuple[str, ...] = ()


def answer(evaluation: Evaluation, features: Sequence[Feature], card: Scorecard) -> Answer:
    """`features`, and the `card` without them, come from the training rows or from all the rows."""
    models, plain_card = evaluation.predictions, evaluation.predictions[CARD]
    if not any(one.gain_over(one.guessed(), AUC, ALPHA / 2).low > 0 for one in models.values()):
        n_rows = evaluation.n_test_rows
        limit = f", as far as {counted(n_rows, 'test row')} can show" * (n_rows < FEW_ROWS)
        details = ("On held-out rows, no model is clearly better than guessing.",)
        return Answer(Finding.NOTHING, f"Nothing here predicts the class{limit}.", details)

    def beats_adding_up(model: str) -> bool:
        return models[model].gain_over(plain_card, AUC, ALPHA / 2).low > 0

    found = [feature for feature in features if feature.is_interaction]
    if not found and beats_adding_up(TREE_WITH_FEATURES) and not beats_adding_up(TREE):
        found = list(features)  # none tells enough alone, but together they do
    if found:
        rates = tuple(filter(None, map(describe_rates, found[:MAX_SETS])))
        return Answer(Finding.INTERACTION, f"These columns interact: {_sets(found)}.", rates)
    if beats_adding_up(TREE):
        details = ("A tree predicts better than adding up the columns' effects does.",)
        sentence = "Some columns interact, but the search has no feature for them."
        return Answer(Finding.INTERACTION, sentence, details)
    matter = f" These matter most: {listed(card.tested_columns[:MAX_MATTERING])}." * bool(
        card.terms
    )
    return Answer(Finding.ADDITION, f"The effects simply add.{matter}")


def describe_worth(evaluation: Evaluation) -> str:
    """What the features add to the scorecard, which is what interaction is worth."""
    models = evaluation.predictions
    gain, low, high = (100 * x for x in models[CARD_WITH_FEATURES].gain_over(models[CARD], AUC))
    if np.isnan(gain) or not any(fold.features for fold in evaluation.folds):
        return ""
    return (
        f"The features change the scorecard's AUC by {gain:+.1f} points "
        f"(interval {low:+.1f} to {high:+.1f})."
    )


def describe_recurrence(evaluation: Evaluation, feature: Feature) -> str:
    n_found, n_folds = evaluation.recurrence(feature), len(evaluation.folds)
    return f"The same columns made a feature in {n_found} of {n_folds} folds."


def describe_rates(feature: Feature) -> str:
    """The class that a yes-or-no feature does most to raise, in its training rows."""
    if not isinstance(feature, DiscreteFeature) or feature.outputs != BOOLEAN:
        return ""
    outputs = feature.output_codes(feature.seen_cells)
    yes, no = (feature.seen_counts[outputs == code].sum(axis=0) for code in (1, 0))
    if not (yes.any() and no.any()):
        return ""
    rates, other_rates = yes / yes.sum(), no / no.sum()
    label = 1 if len(yes) == 2 else int((rates - other_rates).argmax())
    condition = feature.formula if feature.n_tests <= MAX_TESTS else f"{feature.name} holds"
    return (
        f"Where {condition}, {rates[label]:.0%} of {counted(yes.sum(), 'row')} are of class "
        f"{feature.classes[label]}, against {other_rates[label]:.0%} elsewhere."
    )


def _sets(features: Sequence[Feature]) -> str:
    """Each feature's columns, unless an earlier feature has them all."""
    sets: list[tuple[str, ...]] = []
    for feature in features:
        if not any(set(feature.attributes) <= set(earlier) for earlier in sets):
            sets.append(feature.attributes)
    texts = [
        f"{', '.join(names[:-1])} and {names[-1]}"
        if 1 < len(names) <= MAX_COLUMNS
        else listed(names, MAX_COLUMNS)
        for names in sets[:MAX_SETS]
    ]
    more = len(sets) - MAX_SETS
    return "; ".join([*texts, *[f"and {counted(more, 'more set')}"] * (more > 0)])
