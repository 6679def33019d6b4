"""Step 4: tree and scorecard, without the features and with them, on rows that none has seen."""

from collections.abc import Sequence

import streamlit as st

from cifeatures.dashboard import navigation, still_charts
from cifeatures.dashboard.excerpts import MAX_LINES, show_formulas, show_lines
from cifeatures.dashboard.results import (
    explain_no_features,
    explain_test_rows,
    require_result,
    require_trees,
)
from cifeatures.dashboard.search_form import offer_run
from cifeatures.dashboard.study_view import class_key
from cifeatures.dashboard.tree_view import show_tree
from cifeatures.dashboard.verdict_view import cross_validation_section, show_answer, show_scores
from cifeatures.dashboard.waiting import if_ready
from cifeatures.evaluation.comparison import Score
from cifeatures.exports.tables import card_html
from cifeatures.methods.mfe2ga import MFE2GA
from cifeatures.methods.registry import RECOMMENDED
from cifeatures.trees.text import tree_text

TITLES = ("Without features", "With features")
MAX_CLASSES_CHARTED = 15


def show_figures(title: str, score: Score, sizes: dict[str, int]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.subheader(title, anchor=False)
        figures = st.container(horizontal=True, gap="medium", width="content")
        figures.metric("Test accuracy", f"{score.accuracy:.1%}", width="content")
        for label, size in sizes.items():
            figures.metric(label, f"{size:,}", width="content")


def show_tree_side(title: str, score: Score) -> None:
    tree, formulas = score.classifier.tree_, result.model.formulas
    show_figures(title, score, {"Nodes": tree.n_nodes, "Depth": tree.depth})
    height = min(max(24 * max(side.classifier.n_leaves_ for side in trees) + 10, 240), 620)
    if view == "Text":
        text = tree_text(tree, formulas, max_lines=MAX_LINES + 1)
        show_lines(text, "The Export page has the whole tree.", height=height)
    else:
        show_tree(tree, height, title, formulas, result.study.colours, depth)


def show_rules_side(title: str, score: Score) -> None:
    rules = score.classifier.rules_
    show_figures(title, score, {"Rules": len(rules.rules), "Conditions": rules.n_conditions})
    show_lines(str(rules), wrap_lines=True, line_numbers=True, height=300)


def show_confusion(title: str, score: Score) -> None:
    every = score.predictions.confusion()
    commonest = every.index.isin(every.sum(axis="columns").nlargest(MAX_CLASSES_CHARTED).index)
    chart = still_charts.confusion_chart(
        every.loc[commonest, commonest], st.context.theme.type == "dark"
    )
    st.plotly_chart(chart, config=still_charts.QUIET, key=f"{title} confusion")
    if not commonest.all():
        st.caption(f"The {MAX_CLASSES_CHARTED} commonest of {len(every)} classes.")


heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Compare the trees")
result = require_result()
with heading:
    navigation.next_step("Export", "export", primary=False)
comparison = require_trees(result)
trees = comparison.before, comparison.after

explain_test_rows(result)
show_answer(result)
if not result.features and (
    result.drafts or result.is_hand_made or not result.snapshot.stop_reason
):
    explain_no_features(result)
no_gain = comparison.verdict.gain.estimate <= 0 and comparison.after.accuracy < 1
if no_gain and result.scores_as_found and isinstance(result.method, MFE2GA):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("MFE2/GA needs clean labels and small tables.", width="content")
        offer_run("Try the default search", RECOMMENDED)

with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.caption(
        f"Tested on {len(result.study.split.test):,} rows that no search or tree saw. "
        f"Always guessing the commonest class scores **{comparison.majority_rate:.1%}**."
    )
    st.html(class_key(result.study), width="content")
    view = st.segmented_control(
        "View",
        ["Picture", "Text", "Rules"],
        default="Picture",
        required=True,
        label_visibility="collapsed",
        key="tree view",
        persist_state="session",
    )
    deepest = max(2, *(side.classifier.depth_ for side in trees))
    with st.popover("Levels", disabled=view != "Picture"):
        depth = st.slider("Levels drawn", 1, deepest, deepest, help="Deeper subtrees show as ⋯.")

scores: Sequence[Score] | None = trees
if view == "Rules":
    scores = if_ready("Making rules", result, result.study.n_cells, lambda: result.rule_scores)
with st.container():  # always there, so that what follows keeps its place
    if scores:
        for column, title, score in zip(st.columns(2, border=True), TITLES, scores, strict=True):
            with column:
                (show_rules_side if view == "Rules" else show_tree_side)(title, score)
                show_confusion(title, score)
if view == "Rules":
    st.caption(
        "C4.5Rules simplifies each path of the unpruned tree, and keeps the rules that earn their "
        "place. The first rule that a row meets gives its class; (48/1) means that it covers 48 "
        "training rows, 1 wrongly. The verdict on this page is for the trees."
    )
    show_formulas(result.model.formulas)
elif view == "Picture":
    st.caption(
        "Boxes with a thick purple edge test constructed features. A leaf shows its class and how "
        "many training rows reach it, and the bar in each box shows their classes. Scroll or zoom "
        "to see all of a large tree."
    )

st.subheader("Scores on the test rows", anchor=False)
show_scores(result.evaluation)

st.subheader("Scorecards", anchor=False)
st.caption(
    "A scorecard adds up points, so without features it shows what the columns do one by one. A "
    "row's total is its log-odds: 0 is an even chance, +1 is 73% and +2 is 88%."
)
names = tuple(feature.name for feature in result.features)
cards = result.study.plain_card, result.card
for column, title, card in zip(
    st.columns(2, border=True), TITLES, cards[: 1 + bool(names)], strict=False
):
    with column:
        st.markdown(f"**{title}**")
        st.html(card_html(card.card_, names))
        if used := [name for name in names if name in card.card_.tested_columns]:
            show_formulas({name: result.model.formulas[name] for name in used})
cross_validation_section(result)
