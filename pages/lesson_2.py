"""Lesson 2: a subset of attributes becomes a table."""

import streamlit as st

from cifeatures.dashboard.charts.karnaugh import cell_html, karnaugh_map
from cifeatures.dashboard.lessons import frame
from cifeatures.dashboard.widgets.basics import kept
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.lessons.tables import FilledTable, fill_table
from cifeatures.methods.registry import PAPER
from cifeatures.palette import class_colours

NEEDED, NEEDLESS = ["head", "body", "jacket"], "tie"


def key_to(table: FilledTable) -> str:
    """An example of each kind of cell, and what MFE2/GA makes it say in this table."""
    output, mixed = table.mixed_output, "both classes"
    if output is not None and len(set(table.n_pure)) > 1:
        mixed += f"; gives {output}, the class with fewer pure cells"
    elif output is not None:
        mixed += f"; gives {output}, as neither has more pure cells"
    kinds = {
        "pure": (1, [0, 7], "one class, which it gives"),
        "mixed": (output or 0, [4, 2], mixed),
        "unseen": (0, [0, 0], "no robot, so it guesses"),
    }
    return "".join(
        f'<table class="ci-map"><tr>{cell_html(output, dict(enumerate(counts)), colours)}'
        f"<th><strong>{table.n_cells[kind]} {kind}</strong><br>{meaning}</th></tr></table>"
        for kind, (output, counts, meaning) in kinds.items()
    )


puzzle = load_puzzle("monks_1")
colours = class_colours(puzzle.problem.classes)
words, picture, onward = frame.begin(2)
with words:
    st.markdown(
        "Pick a few attributes: a **subset**. Each mix of their values is a cell, and each robot "
        "drops into one. The filled table is a new **feature**."
    )
    enough, too_many = frame.prepared(
        lambda: [fill_table(puzzle, frozenset(s)).n_cells for s in (NEEDED, [*NEEDED, NEEDLESS])]
    )
    options = {"mixed": "More cells hold both classes", "unseen": "More cells hold no robot"}
    grown = max(options, key=lambda kind: too_many[kind] - enough[kind])
    frame.predict(
        f"Head, body and jacket decide the class. What if you add {NEEDLESS}?",
        list(options.values()),
        options[grown],
        "A good subset has what it needs, and no more.",
        {"lesson 2 subset": [*NEEDED, NEEDLESS]},
        f"The {grown} cells go from {enough[grown]} to {too_many[grown]}. The same robots are "
        f"spread over {sum(too_many.values())} cells, not {sum(enough.values())}.",
    )
with onward:
    frame.end(2, lambda: frame.search_in_tool(puzzle, PAPER))

with picture:
    subset = st.pills(
        "Attributes in the subset",
        [*NEEDED, NEEDLESS],
        selection_mode="multi",
        default=NEEDED[:2],
        **kept("lesson 2 subset", "Click one to add it or take it out."),
    )
    if subset:
        table = fill_table(puzzle, frozenset(subset))
        st.html(f'<div class="ci-key ls-kinds">{key_to(table)}</div>')
        size = "small" * (len(subset) <= 2)
        note = '<div class="ci-note">Scroll sideways for the other columns →</div>' * (not size)
        cells = karnaugh_map(table.feature, {}, colours)
        st.html(f'<div class="ls-map {size}">{note}{cells}</div>')
        st.caption("A cell shows what the feature gives, then its robots of class 0 : class 1.")
    else:
        st.info("Pick an attribute above to make a table.")
    frame.made_by(puzzle)
