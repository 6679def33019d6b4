"""What a table's result comes to: its columns interact, their effects add, or nothing predicts.

The pages, the command line and the report all take their sentences from here.
"""

from collections.abc import Sequence
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

import numpy as np

from cifeatures.evaluation.comparison import (
    CARD,
    CARD_WITH_FEATURES,
    TREE,
    TREE_WITH_FEATURES,
    Evaluation,
)
from cifeatures.evaluation.findings import (
    Finding,
    bits_saved,
    column_finding,
    crossed,
    group_features,
    joined,
    joint_finding,
    strongest_columns,
)
from cifeatures.evaluation.measures import AUC
from cifeatures.evaluation.rates import Rates
from cifeatures.evaluation.verdict import ALPHA
from cifeatures.features.feature import Feature
from cifeatures.wording import counted

MAX_SETS, MAX_MATTERING = 3, 4  # findings of each kind, so that they fit on one screen
FEW_ROWS, SMALL_GAIN = 100, 0.03


class Kind(StrEnum):
    INTERACTION = "interaction"
    ADDITION = "addition"
    NOTHING = "nothing"


class Answer(NamedTuple):
    """One sentence, the held-out evidence for it, and what the training rows show."""

    kind: Kind
    sentence: str
    evidence: str
    findings: tuple[Finding, ...] = ()


def answer(evaluation: Evaluation, features: Sequence[Feature], rates: Rates) -> Answer:
    """Say whether anything predicts the class, and whether it does so by adding up.

    Parameters
    ----------
    evaluation : Evaluation
    features : sequence of Feature
        Marked with `is_interaction`.
    rates : Rates
        Of the rows that made the features: the training rows or, after cross-validation, all.
    """
    models, target = evaluation.predictions, rates.rows.target
    target = "the class" if target.lower() == "class" else target
    if not any(
        predictions.gain_over(predictions.guessed(), AUC, ALPHA / 2).low > 0
        for predictions in models.values()
    ):
        n_rows = evaluation.n_test_rows
        limit = f", as far as {counted(n_rows, 'test row')} can show" * (n_rows < FEW_ROWS)
        evidence = f"No model is clearly better than guessing {_basis(evaluation)}."
        return Answer(Kind.NOTHING, f"Nothing here predicts {target}{limit}.", evidence)

    def beats_adding_up(model: str) -> bool:
        return models[model].gain_over(models[CARD], AUC, ALPHA / 2).low > 0

    def scores(model: str, name: str) -> str:
        own, card, measure = models[model], models[CARD], models[CARD].fair_measure
        sentence = (
            f"{name} predicts {target} with {own.score(measure):.0%} {measure} "
            f"{_basis(evaluation)}, where guessing gets {own.guessed().score(measure):.0%}."
        )
        if model == CARD:
            return sentence
        gain = own.gain_over(card, measure)
        close = ", which is not clearly different" * (gain.low <= 0 <= gain.high)
        if close and model == CARD_WITH_FEATURES and abs(gain.estimate) < SMALL_GAIN:
            close += ": columns can interact without changing many predictions"
        return f"{sentence} Adding up alone gets {card.score(measure):.0%}{close}."

    def own_effects(n: int, but: Sequence[Finding] = ()) -> tuple[Finding, ...]:
        told = {name for finding in but for name in finding.columns}
        each = (
            column_finding(name, rates) for name in strongest_columns(rates) if name not in told
        )
        return tuple(islice((finding for finding in each if bits_saved(finding.rates) > 0), n))

    found = [feature for feature in features if feature.is_interaction]
    if not found and beats_adding_up(TREE_WITH_FEATURES) and not beats_adding_up(TREE):
        found = list(features)  # none tells enough alone, but together they do
    if found:
        groups = group_features(found, rates.rows.X)
        joint = [joint_finding(group, rates) for group in groups[:MAX_SETS]]
        more = [f"and {counted(len(groups) - MAX_SETS, 'more set')}"] * (len(groups) > MAX_SETS)
        sets = (
            [crossed(finding.columns) for finding in joint] if len(joint) > 1 else [joint[0].title]
        )
        sentence = f"These columns interact: {'; '.join([*sets, *more])}."
        evidence = scores(CARD_WITH_FEATURES, "A scorecard with the features")
        findings = (*joint, *own_effects(MAX_SETS - len(joint), but=joint))
        return Answer(Kind.INTERACTION, sentence, evidence, findings)
    findings = own_effects(MAX_MATTERING)
    if beats_adding_up(TREE):
        sentence = "Some columns interact, but the search has no feature for them."
        evidence = f"{scores(TREE, 'A tree')} The tree ranks the rows clearly better."
        return Answer(Kind.INTERACTION, sentence, evidence, findings)
    sentence = "The effects simply add."
    if findings:
        subject = "These matter" if len(findings) > 1 else "This matters"
        sentence += f" {subject} most: {joined([finding.title for finding in findings])}."
    return Answer(Kind.ADDITION, sentence, scores(CARD, "A scorecard"), findings)


def describe_verdict(evaluation: Evaluation) -> str:
    return f"A tree was tested without and with features {_basis(evaluation)}. {evaluation.verdict}"


def describe_worth(evaluation: Evaluation) -> str:
    """What the features add to the scorecard, which is what interaction is worth."""
    models = evaluation.predictions
    gain, low, high = (100 * x for x in models[CARD_WITH_FEATURES].gain_over(models[CARD], AUC))
    if np.isnan(gain) or not any(fold.features for fold in evaluation.folds):
        return ""
    return (
        f"The features change the scorecard's AUC by {gain:+z.1f} points "
        f"(interval {low:+.1f} to {high:+.1f})."
    )


def describe_recurrence(evaluation: Evaluation, feature: Feature) -> str:
    n_found, n_folds = evaluation.recurrence(feature), len(evaluation.folds)
    return f"The same columns made a feature in {n_found} of {n_folds} folds."


def _basis(evaluation: Evaluation) -> str:
    if len(evaluation.folds) > 1:
        return f"over {len(evaluation.folds)} folds"
    return f"on {counted(evaluation.n_test_rows, 'test row')}"
