"""Build a concept, see how a plain tree fares on it, and study it or set it as a puzzle."""

import streamlit as st

from cifeatures.builder import Recipe, make_puzzle
from cifeatures.builder.structure import as_feature
from cifeatures.dashboard import navigation
from cifeatures.dashboard.charts import karnaugh
from cifeatures.dashboard.forms import concept_form, search_form
from cifeatures.dashboard.state import session
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import listed, markdown_text
from cifeatures.dashboard.views.preview import class_balance
from cifeatures.dashboard.widgets.basics import kept, page_heading, show_caption, show_error
from cifeatures.dashboard.widgets.downloads import download
from cifeatures.dashboard.widgets.picture import show_tree
from cifeatures.errors import DataError
from cifeatures.evaluation.comparison import Score, guessing_accuracy
from cifeatures.exports.spreadsheets import csv_bytes
from cifeatures.features.cells import count_cells
from cifeatures.features.parsing import FormulaError
from cifeatures.methods.registry import METHODS, RECOMMENDED
from cifeatures.wording import counted

MAX_MAP_COLUMNS, MAX_CELLS_IN_VIEW = 4, 32  # which fit a phone, or half of a laptop's stage


def build(recipe: Recipe) -> tuple[Study, Score]:
    """The tree is scored on the validation rows, since people tune the concept against it."""
    sample = recipe.sample()
    study = Study.of_sample(sample, sample.training_share)
    return study, study.plain


def show_concept(recipe: Recipe, study: Study) -> None:
    st.subheader("The concept", anchor=False)
    st.code(str(recipe.expression), language=None, wrap_lines=True)
    feature = as_feature(recipe.expression, *study.training_rows())
    mapped = karnaugh.mapped_inputs(feature)
    held = [attribute for attribute in feature.inputs if attribute not in mapped]
    with st.container(key="concept-map"):
        first_values = {attribute.name: 0 for attribute in held}
        st.html(karnaugh.karnaugh_map(feature, first_values, study.colours, MAX_MAP_COLUMNS))
    note = "Each cell shows the formula's answer, above its training rows of class 0 : 1."
    if (n_cells := count_cells(mapped)) > MAX_CELLS_IN_VIEW:
        note += f" Scroll the map to see all {n_cells} cells."
    if held:
        values = (f"{attribute.name} is {attribute.labels[0]}" for attribute in held)
        note += f" This is the slice where {listed(values)}."
    show_caption(note)
    st.html(class_balance(study))


def show_plain_tree(recipe: Recipe, study: Study, score: Score) -> None:
    tree = score.classifier.tree_
    st.subheader("A plain tree", anchor=False)
    guess = guessing_accuracy(study.training_rows()[1], score.predictions.actual)
    with st.container(horizontal=True, gap="medium"):
        about = f"On {len(study.split.validation):,} validation rows."
        st.metric("Accuracy", f"{score.accuracy:.0%}", help=about, width="content")
        about = "The accuracy of always naming the commonest class."
        st.metric("Guessing", f"{guess:.0%}", help=about, width="content")
        st.metric(
            "Nodes", f"{tree.n_nodes:,}", help="The size of the pruned C4.5 tree.", width="content"
        )
    show_tree(tree, 380, "plain tree", {}, study.colours)
    relevant = {attribute.name for attribute in recipe.expression.inputs}
    n_misled = len(set(tree.tested_columns) - relevant)
    st.caption(
        f"Grown on {len(study.split.training):,} of the rows. "
        f"It tests {counted(n_misled, 'irrelevant attribute')}."
    )


def offer_puzzle(recipe: Recipe) -> None:
    with st.popover("Set as a puzzle", icon=":material/extension:", help="A CSV for students."):
        st.markdown(
            "Fresh rows of this concept, with neutral names and values and the columns shuffled. "
            "Give students the puzzle, and keep the key."
        )
        try:
            puzzle = session.remember("puzzle", recipe, lambda: make_puzzle(recipe))
        except DataError as error:  # a rare class may be missing from its own rows
            st.warning(markdown_text(error))
            return
        with st.container(horizontal=True):
            download("Puzzle", "puzzle.csv", lambda: csv_bytes(puzzle.table))
            download("Answer key", "answer_key.txt", lambda: puzzle.key)


heading = page_heading("Build a concept")
controls, stage = st.columns([3, 7], gap="medium")
with controls, st.container(gap="xsmall"):
    formula = concept_form.formula_control()
    recipe = Recipe(formula, *concept_form.size_controls())

if not formula.strip():
    stage.info("Type a formula, pick an example, or click a table until it has both 0s and 1s.")
    st.stop()
try:
    study, score = session.remember("concept", recipe, lambda: build(recipe))
except DataError as error:
    with stage:
        show_error(error)
    if isinstance(error, FormulaError):
        stage.code(error.pointer(formula), language=None)
    st.stop()

with heading:
    offer_puzzle(recipe)
    method = st.selectbox(
        "Method",
        list(METHODS),
        list(METHODS).index(RECOMMENDED),
        lambda name: METHODS[name].title,
        label_visibility="collapsed",
        width=170,
        **kept("concept method"),
    )
    about = (
        f"Make this the table on the Data page, and run {METHODS[method].title} on it, with its "
        "default settings. The default search copes best with noise and thresholds."
    )
    if st.button("Find its features", help=about, type="primary", icon=":material/play_arrow:"):
        search_form.start_default_run(study, method)
        st.switch_page(navigation.page("evolve"))
left, right = stage.columns(2, border=True)
with left, st.container(gap="xsmall"):
    show_concept(recipe, study)
with right, st.container(gap="xsmall"):
    show_plain_tree(recipe, study, score)
