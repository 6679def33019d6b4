"""Lesson 8: how C4.5 picks a split, without and with constructed features."""

from html import escape

import streamlit as st

from cifeatures.dashboard.lessons import frame, pictures
from cifeatures.dashboard.widgets.basics import choice
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.lessons.splits import RootSplit, first_split
from cifeatures.methods.registry import PAPER
from cifeatures.palette import NEGATIVE, POSITIVE

PLAIN, FEATURES = "Attributes alone", "With features"
KEY = (
    f'<div class="ci-key"><span><i style="background:{NEGATIVE}"></i>class 0</span>'
    f'<span><i style="background:{POSITIVE}"></i>class 1</span>'
    "<span>A box is a branch, as wide as it has robots.</span></div>"
)


def candidates(root: RootSplit, answered: bool) -> str:
    def line(kind: str, name: str, branches: str, gain: str, split: str, ratio: str) -> str:
        return (
            f'<div class="{kind}"><span class="name">{name}</span>{branches}'
            f'<span>{gain}</span><span>{split}</span><span class="ratio">{ratio}</span></div>'
        )

    headings = (
        f"<small>{text}</small>" for text in ("gain", "÷ split information", "= gain ratio")
    )
    lines = [line("", "<b>Question</b>", '<div class="branches"></div>', *headings)]
    for name, (branches, *scores) in root.candidates.items():
        formula = f"<small>{escape(root.formulas[name])}</small>" if name in root.formulas else ""
        kind = "chosen" * (answered and name == root.chosen)
        figures = (f"{score:.3f}" if answered else "?" for score in scores)
        lines.append(line(kind, name + formula, pictures.branches(branches), *figures))
    return f'{KEY}<div class="splits">{"".join(lines)}</div>'


def ask_about_attributes(root: RootSplit) -> bool:
    st.markdown(
        "A tree starts with one question, which sends each robot down a branch. A good question "
        "leaves branches that hold **mostly one class**."
    )
    winner = root.candidates[root.chosen]
    return frame.predict(
        "Which attribute does C4.5 ask about first?",
        list(root.candidates),
        root.chosen,
        f"Its **gain** is {winner.gain:.3f} bits: so much purer are its branches. Many branches "
        "make gain cheap, so C4.5 divides by the **split information**, which grows with their "
        "number. The highest **gain ratio** wins.",
    )


def ask_about_features(root: RootSplit, before: str) -> bool:
    st.markdown(
        "A search has built features. To C4.5 they are **columns like any other**, and they "
        "compete with the attributes by the same score."
    )
    scores = root.candidates
    twin = min(root.formulas, key=lambda name: abs(scores[name].gain - scores[before].gain))
    return frame.predict(
        "Which does C4.5 ask about now?",
        [before, *root.formulas],
        root.chosen,
        f"Its gain ratio is {scores[root.chosen].gain_ratio:.3f}, though its attributes gain "
        f"almost nothing alone. {twin} gains about as much as {before}, but with fewer branches, "
        f"so its ratio is {scores[twin].gain_ratio:.3f} against {scores[before].gain_ratio:.3f}.",
    )


puzzle = load_puzzle("monks_1")
words, picture, onward = frame.begin(8)
with picture:
    view = choice(
        "The tree may ask about",
        [PLAIN, FEATURES],
        "lesson 8 columns",
        "Each has its own question.",
    )
with words:
    plain = frame.prepared(lambda: first_split(puzzle, False))
    if view == PLAIN:
        root, answered = plain, ask_about_attributes(plain)
    else:
        root = first_split(puzzle, True)
        answered = ask_about_features(root, plain.chosen)

with picture:
    whole_tree = pictures.tree_figures(root.score, "robots") if answered else ""
    frame.draw(candidates(root, answered) + whole_tree)
    st.caption(
        "Only questions with at least the average gain may win. C4.5 then chooses again in each "
        "branch, until it has a whole tree."
    )
    frame.made_by(puzzle, *[PAPER] * (view == FEATURES))

with onward:
    next_part = {"lesson 8 columns": FEATURES} if view == PLAIN else None
    frame.end(8, lambda: frame.search_in_tool(puzzle, PAPER), next_part)
