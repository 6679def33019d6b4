"""Lesson 9: a feature that helps a tree need not be an interaction."""

from html import escape

import streamlit as st

from cifeatures.dashboard.lessons import frame, pictures
from cifeatures.dashboard.widgets.basics import choice
from cifeatures.evaluation.comparison import Comparison
from cifeatures.lessons.votes import VOTES, VoteResult, vote_result
from cifeatures.methods.registry import RECOMMENDED

MAJORITY = "at least 4 of"
RULES = {MAJORITY: "At least 4", "exactly 3 or 4 of": "Exactly 3 or 4", "odd": "An odd number"}


def curves(result: VoteResult, answered: bool) -> str:
    def curve(heading: str, column: str, is_shown: bool) -> str:
        shares = result.by_count[column].items()
        heights = [(str(n), share if is_shown else None, False) for n, share in shares]
        return pictures.panel(heading, pictures.columns(heights, 1, ".0%"))

    return pictures.side_by_side(
        curve("Rows of class 1<small>by the number of yes votes</small>", "actual", True),
        curve("What a scorecard expects<small>without features</small>", "predicted", answered),
    )


def accuracies(result: VoteResult, answered: bool) -> str:
    def learner(name: str, comparison: Comparison, is_shown: bool) -> str:
        scores = {"Without features": comparison.before, "With features": comparison.after}
        bars = {label: [score.accuracy] if is_shown else None for label, score in scores.items()}
        return pictures.panel(f"{name}<small>new rows right</small>", pictures.bars(bars, 1, ".0%"))

    return pictures.side_by_side(
        learner("A tree", result.fold.trees, True),
        learner("A scorecard", result.fold.cards, answered),
    )


def finding(result: VoteResult, answered: bool) -> str:
    formulas = "".join(
        f'<div class="formula">{feature.name}: {escape(feature.formula)}</div>'
        for feature in result.fold.features
    )
    verdict = "Make your prediction to see the test's verdict."
    if answered and result.interacts:
        verdict = (
            "<b>An interaction.</b> One more yes sometimes helps and sometimes hurts. No points "
            "can say that, so the scorecard needs the feature too."
        )
    elif answered:
        verdict = (
            "<b>The effects add up.</b> Each yes counts the same, and their total decides. "
            "Points can say that, so the scorecard needs no feature."
        )
    return pictures.panel(
        "The feature that the search found<small>tested against adding up</small>",
        f"{formulas}<div>{verdict}</div>",
    )


words, picture, onward = frame.begin(9)
with picture:
    rule = choice(
        "Yes votes that make class 1",
        RULES,
        "lesson 9 rule",
        "The votes are the same under each rule.",
    )
with words:
    st.markdown(
        f"Each row has {len(VOTES)} votes, {VOTES[0]} to {VOTES[-1]}. A **scorecard** gives each "
        "yes some points, and adds them up. Attributes **interact** if no choice of points can "
        "describe what they do together."
    )
    results = frame.prepared(lambda: {rule: vote_result(rule) for rule in RULES})
    majority, options = results[MAJORITY], ["Yes, they interact", "No, they only add up"]
    answered = frame.predict(
        f"Under “{RULES[MAJORITY]}”, a feature makes the tree better. Do the votes interact?",
        options,
        options[not majority.interacts],
        "A tree is bad at sums, so helping a tree proves no interaction. The test is whether a "
        "feature helps a scorecard. Compare the three rules.",
        {"lesson 9 rule": MAJORITY},
        f"The scorecard gets {majority.fold.cards.before.accuracy:.0%} with no feature.",
    )

with picture:
    frame.draw("".join(part(results[rule], answered) for part in (curves, accuracies, finding)))
    frame.made_by(results[rule].puzzle, RECOMMENDED)

with onward:
    frame.end(9, lambda: frame.search_in_tool(results[rule].puzzle, RECOMMENDED))
