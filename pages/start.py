"""The front page: the whole idea in one picture, and where to go next."""

import streamlit as st

from cifeatures.dashboard import navigation
from cifeatures.dashboard.lessons import frame, robots
from cifeatures.dashboard.lessons.pictures import panel, tree_figures
from cifeatures.dashboard.lessons.sketch import tree_sketch
from cifeatures.lessons.puzzle import SEED, PuzzleData, load_puzzle, stages
from cifeatures.methods.registry import PAPER
from cifeatures.palette import class_colours

ROBOTS_A_CLASS = 8


def story(puzzle: PuzzleData) -> str:
    ((_, representation, comparison),) = stages(puzzle, PAPER, 1)
    before, after = comparison.before, comparison.after
    X, y = puzzle.training_rows
    crowds = (
        robots.crowd(X[y == k].sample(ROBOTS_A_CLASS, random_state=SEED), colour, f"Class {k}")
        for k, colour in reversed(class_colours(puzzle.problem.classes).items())
    )
    formulas = {feature.name: feature.formula for feature in representation.features}
    tangled = tree_sketch(before.classifier.tree_, leaf_gap=24, level_gap=62)
    tiny = tree_sketch(after.classifier.tree_, formulas, leaf_gap=56, level_gap=80, answers=True)
    panels = (
        panel("Two kinds of robot", *crowds),
        panel("A decision tree gets tangled", tangled, tree_figures(before, "robots")),
        panel("We find new features", *map(robots.feature_card, representation.features)),
        panel("Now the tree is tiny", tiny, tree_figures(after, "robots")),
    )
    return f'<div class="story">{"".join(panels)}</div>'


frame.use_style()
puzzle = load_puzzle("monks_1")
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Better questions make a smaller tree", anchor=False)
    about = "Watch the search that found these. Any table that you uploaded is kept."
    if st.button("Find features", icon=":material/play_arrow:", help=about):
        st.switch_page(navigation.page(frame.search_in_tool(puzzle, PAPER)))
picture = st.container(key="story")
learn, bring = st.columns(2)
with learn.container(border=True, horizontal=True, vertical_alignment="center"):
    navigation.next_step("Learn by playing", "lesson_1")
    st.markdown(f"{len(navigation.LESSONS)} short lessons, one picture each.")
with bring.container(border=True, horizontal=True, vertical_alignment="center"):
    navigation.next_step("Bring your own data", "data")
    st.markdown("A spreadsheet or a text file will do.")
frame.made_by(puzzle, PAPER)

# Last, so that the buttons work while a first launch is still compiling.
with picture:
    frame.draw(frame.prepared(lambda: story(puzzle)))
