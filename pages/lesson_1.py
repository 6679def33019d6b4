"""Lesson 1: why a tree is blind to XOR, and why it repeats subtrees."""

import streamlit as st

from cifeatures.dashboard.lessons import frame, pictures
from cifeatures.dashboard.lessons.sketch import tree_for_any_screen
from cifeatures.dashboard.widgets.basics import choice, kept
from cifeatures.lessons.blindness import first_question, piles, repeats, single_gains
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.methods.registry import PAPER

BLIND, REPEATS = "It is blind", "It repeats itself"
puzzle = load_puzzle("xor")
((first, second),) = puzzle.sample.subsets or ()


def ask_about_xor() -> bool:
    st.markdown(
        f"Each dot is a row. Its class is 1 when **exactly one of {first} and {second}** is 1. "
        "That rule is called XOR. The other attributes are coin flips."
    )
    root = frame.prepared(lambda: first_question(puzzle))
    options = [f"{first} or {second}", "One of the coin flips"]
    return frame.predict(
        "Which attribute does a tree ask about first?",
        options,
        options[root not in (first, second)],
        f"It asks about {root}. A tree tries one attribute at a time, and alone each leaves the "
        f"piles mixed. Only **{first} and {second}** together sort them.",
        {"lesson 1 asked": [root]},
    )


def show_piles(answered: bool) -> None:
    gains = single_gains(puzzle)
    asked = st.pills(
        "Sort the rows by one attribute, or by two",
        list(gains),
        selection_mode="multi",
        on_change=keep_two,
        **kept("lesson 1 asked", "Each answer gets a pile. A third pick replaces the first."),
    )
    result = piles(puzzle, asked)
    heaps = "".join(
        pictures.panel(answers, pictures.pile(n), f"<small>○ {n[0]} &ensp; ● {n[1]}</small>")
        for answers, n in result.counts.items()
    )
    heights = [
        (name, gain if answered or [name] == asked else None, [name] == asked)
        for name, gain in gains.items()
    ]
    heights.append(("both", result.gain if len(asked) == 2 else None, len(asked) == 2))
    frame.draw(
        f'<div class="row piles">{heaps}</div>'
        + pictures.panel(
            "How well that separates class 0 (○) from class 1 (●)"
            "<small>information gain: 0 is not at all, and 1 is perfectly</small>",
            pictures.columns(heights, 1, ".2f"),
        )
    )
    frame.made_by(puzzle)


def keep_two() -> None:
    st.session_state["lesson 1 asked"] = st.session_state["lesson 1 asked"][-2:]


def ask_about_repeats() -> None:
    st.markdown(
        "Here a row is in class 1 if it passes **any one of a few tests**, and each test asks "
        "about three attributes."
    )
    largest = frame.prepared(lambda: repeats(3))
    n = len(largest.copies)
    options = ["Once", "Two to five times", "More than five times"]
    frame.predict(
        "With three tests, how often does the tree spell out the last one?",
        options,
        options[(n > 1) + (n > 5)],
        "Branches never rejoin, so each way of failing the earlier tests needs its own copy. One "
        "feature would say it once.",
        {"lesson 1 terms": 3},
        f"It does so {n} times.",
    )


def show_repeats() -> None:
    about = 'Each is joined to the others by "or".'
    result = repeats(st.slider("Tests", 1, 3, width=300, **kept("lesson 1 terms", about)))
    copies = f"outlined: {' and '.join(result.term)}"
    frame.draw(
        pictures.panel(
            f"Class 1 if {result.concept.answer}",
            tree_for_any_screen(result.tree, ringed=result.copies),
            pictures.figures({"nodes": result.tree.n_nodes, copies: f"{len(result.copies)} ×"}),
        )
    )
    st.caption("The tree is grown on every possible row.")


words, picture, onward = frame.begin(1)
with picture:
    trouble = choice(
        "A tree's two troubles",
        [BLIND, REPEATS],
        "lesson 1 trouble",
        "Each has its own picture and its own question.",
    )
if trouble == BLIND:
    with words:
        answered = ask_about_xor()
    with onward:
        frame.end(1, lambda: frame.search_in_tool(puzzle, PAPER), {"lesson 1 trouble": REPEATS})
    with picture:
        show_piles(answered)
else:
    with words:
        ask_about_repeats()
    with onward:
        frame.end(1, lambda: frame.search_in_tool(load_puzzle("dnf"), PAPER))
    with picture:
        show_repeats()
