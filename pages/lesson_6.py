"""Lesson 6: features from pure noise, and the two checks that catch them."""

import streamlit as st

from cifeatures.dashboard.lessons import frame, pictures
from cifeatures.dashboard.widgets.basics import choice
from cifeatures.lessons.noise import Audit, audits
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.methods.registry import PAPER
from cifeatures.wording import counted

NOISE = "pure_noise"
CLASSES = {NOISE: "Coin flips", "xor": "A real rule (XOR)"}
STORIES = {
    NOISE: "We flipped a coin for each row's class, so there is **nothing to find**. The search "
    "finds features all the same. Afterwards, try the real rule.",
    "xor": "Now two attributes decide each row's class, so there is **a rule to find**. On the "
    "training rows, the search looks as good as it does on coin flips.",
}
TRAINING_SHARE, N_STAGES = 0.1, 5
PARTS = ("the features", "the tree", "what the tree leaves unsaid")


def checks(audit: Audit, answered: bool) -> str:
    n_features = counted(len(audit.stage.representation.features), "feature")
    guessing = audit.stage.comparison.majority_rate
    held_out = {
        "New rows right": [audit.test_accuracy] if answered else None,
        "Always guess one class": [0, 0, guessing],
    }
    lengths = {
        "Without features": list(audit.bits_without.values()),
        "With them": list(audit.bits_with.values()),
    }
    longest = max(sum(audit.bits_with.values()) for run in runs.values() for audit in run)
    verdict = "Make your prediction to see both checks."
    if answered:
        verdict = f"✓ The features save {audit.bits_saved} bits, so keep them."
        if audit.bits_saved <= 0:
            verdict = f"✗ The features waste {-audit.bits_saved} bits, so drop them."
    return "".join(
        [
            pictures.panel(
                f"What the search sees<small>{n_features} at generation {audit.stage.step}</small>",
                pictures.bars({"Training rows right": [audit.training_accuracy]}, 1, ".0%"),
            ),
            pictures.panel(
                "Check 1: test on rows that it never saw", pictures.bars(held_out, 1, ".0%")
            ),
            pictures.panel(
                "Check 2: count the bits that it takes to write down the training classes"
                "<small>description length</small>",
                pictures.bars(lengths if answered else dict.fromkeys(lengths), longest, ".0f"),
                f"<div>{''.join(map(pictures.swatch, range(len(PARTS)), PARTS))}</div>",
                f"<b>{verdict}</b>",
            ),
        ]
    )


puzzles = {key: load_puzzle(key, TRAINING_SHARE) for key in CLASSES}
words, picture, onward = frame.begin(6)
with words:
    runs = frame.prepared(
        lambda: {key: audits(puzzle, N_STAGES) for key, puzzle in puzzles.items()}
    )

with picture, st.container(horizontal=True, gap="large"):
    key = choice(
        "The classes come from",
        CLASSES,
        "lesson 6 classes",
        "Both tables have as many rows and attributes.",
    )
    stage = frame.progress_slider("lesson 6 progress", N_STAGES)

with words:
    st.markdown(STORIES[key])
    final = runs[NOISE][-1]
    options = {share: f"About {share:.0%}" for share in (0.95, 0.75, 0.5)}
    answered = frame.predict(
        "On coin flips, the search ends up with the training rows right. And how many new rows?",
        list(options.values()),
        options[min(options, key=lambda share: abs(share - final.test_accuracy))],
        "Nothing predicts a new coin flip. A large table can memorise old ones, but it is long to "
        "write down, and a real rule is short. The default search counts those bits.",
        {"lesson 6 classes": NOISE, "lesson 6 progress": 100},
        f"It gets {final.training_accuracy:.0%} of the training rows, and "
        f"{final.test_accuracy:.0%} of new ones.",
    )

with picture:
    frame.draw(checks(runs[key][stage], answered))
    frame.made_by(puzzles[key], PAPER)

with onward:
    frame.end(6, lambda: frame.search_in_tool(puzzles[key], PAPER))
