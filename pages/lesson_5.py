"""Lesson 5: greedy against global search, on the same concept."""

from html import escape

import streamlit as st

from cifeatures.dashboard.lessons import frame, pictures
from cifeatures.dashboard.lessons.sketch import tree_for_any_screen
from cifeatures.dashboard.widgets.basics import choice
from cifeatures.lessons.puzzle import Stage, load_puzzle, stages
from cifeatures.methods.registry import METHODS, PAPER

GREEDY = "fringe"
SEARCHES = {GREEDY: "Greedy", PAPER: "Global"}
EASY, HARD = "dnf", "two_parities"
N_STAGES, MAX_FORMULAS = 5, 4
CLOSE = 0.02  # accuracies that differ by less are a draw


def search_panel(method: str, stage: Stage) -> str:
    features, score = stage.representation.features, stage.comparison.after
    lines = [escape(f"{feature.name}: {feature.formula}") for feature in features[:MAX_FORMULAS]]
    if len(features) > MAX_FORMULAS:
        lines.append(f"and {len(features) - MAX_FORMULAS} more")
    formulas = "".join(f'<div title="{line}">{line}</div>' for line in lines) or "No features yet"
    names = {feature.name: feature.name for feature in features}
    tree = tree_for_any_screen(score.classifier.tree_, names)
    return pictures.panel(
        f"{SEARCHES[method]}<small>{METHODS[method].step_name} {stage.step}</small>",
        f'<div class="formulas">{formulas}</div>',
        f'<div class="grove">{tree}</div>',
        pictures.tree_figures(score),
    )


puzzles = {key: load_puzzle(key) for key in (EASY, "parity_5", HARD)}
words, picture, onward = frame.begin(5)
with words:
    st.markdown(
        "A **greedy** search grows a tree, glues neighbouring questions into features, and "
        "repeats. The **global** one tries whole subsets at once. Here both get the same rows."
    )
    runs = frame.prepared(
        lambda: {
            key: {method: stages(puzzle, method, N_STAGES) for method in SEARCHES}
            for key, puzzle in puzzles.items()
        }
    )
    greedy, whole = (runs[HARD][method][-1].comparison.after.accuracy for method in SEARCHES)
    options = ["The greedy search", "The global search", "It is a draw"]
    frame.predict(
        f"Which wins on {puzzles[HARD].sample.title}, where no attribute helps alone?",
        options,
        options[2 if abs(greedy - whole) < CLOSE else int(whole > greedy)],
        "A greedy search builds on the tree's first questions, so it needs those to be good.",
        {"lesson 5 puzzle": HARD, "lesson 5 progress": 100},
        f"Greedy gets {greedy:.0%} of new rows right, and global {whole:.0%}.",
    )

with picture:
    with st.container(horizontal=True, gap="large"):
        key = choice(
            "Puzzle",
            list(puzzles),
            "lesson 5 puzzle",
            "Each has its own hidden rule.",
            format_func=lambda key: puzzles[key].sample.title,
        )
        stage = frame.progress_slider("lesson 5 progress", N_STAGES)
    panels = (search_panel(method, run[stage]) for method, run in runs[key].items())
    rule = f"<div>The hidden rule: <b>{escape(puzzles[key].sample.answer)}</b></div>"
    frame.draw(rule + pictures.side_by_side(*panels))
    frame.made_by(puzzles[key], *SEARCHES)

with onward:
    frame.end(5, lambda: frame.search_in_tool(puzzles[key], GREEDY))
