"""Step 4: tree and scorecard, without the features and with them, on rows that none has seen."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cifeatures.dashboard import navigation
from cifeatures.dashboard.charts.tables import show_heatmap
from cifeatures.dashboard.forms.pruning import pruning_control
from cifeatures.dashboard.forms.search_form import offer_run
from cifeatures.dashboard.views.prerequisites import (
    explain_no_features,
    explain_test_rows,
    require_result,
    require_trees,
)
from cifeatures.dashboard.views.verdict import (
    best_evidence,
    cross_validation_section,
    require_answer,
    show_scores,
    show_verdict,
)
from cifeatures.dashboard.widgets.basics import choice, page_heading
from cifeatures.dashboard.widgets.excerpts import MAX_LINES, show_formulas, show_lines
from cifeatures.dashboard.widgets.job_panel import if_ready
from cifeatures.dashboard.widgets.picture import show_picture, show_tree
from cifeatures.evaluation.comparison import Score
from cifeatures.evaluation.measures import BALANCED_ACCURACY
from cifeatures.methods.mfe2ga import MFE2GA
from cifeatures.methods.registry import RECOMMENDED
from cifeatures.palette import NEUTRAL
from cifeatures.pictures.scorecard import card_svg
from cifeatures.trees.text import tree_text
from cifeatures.wording import counted

TITLES = ("Without features", "With features")
MAX_CLASSES_CHARTED, TREE_HEIGHT = 15, 380
T = TypeVar("T")


def side_by_side(pair: Sequence[T]) -> Iterator[tuple[DeltaGenerator, str, T]]:
    """A pane and a title for each side. With no features, the second would repeat the first."""
    n_sides = 1 if result.validation is result.plain else 2
    return zip(st.columns(n_sides, border=True), TITLES, pair, strict=False) if pair else iter(())


def show_figures(title: str, score: Score, sizes: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False, width="content")
        figures = f"Test accuracy **{score.accuracy:.1%}**"
        if score.predictions.fair_measure == BALANCED_ACCURACY:  # which the verdict is then about
            figures += f", balanced **{score.predictions.score(BALANCED_ACCURACY):.1%}**"
        st.markdown(f"{figures} · {sizes}")


def show_tree_side(title: str, score: Score) -> None:
    tree, formulas = score.classifier.tree_, result.model.formulas
    show_figures(title, score, f"{counted(tree.n_leaves, 'leaf', 'leaves')} · depth {tree.depth}")
    if view == "Text":
        text = tree_text(tree, formulas, max_lines=MAX_LINES + 1)
        show_lines(text, "The Export page has the whole tree.", height=TREE_HEIGHT)
    else:
        show_tree(tree, TREE_HEIGHT, f"tree {title.lower()}", formulas, result.study.colours)


def show_rules_side(title: str, score: Score) -> None:
    rules = score.classifier.rules_
    sizes = counted(len(rules.rules), "rule"), counted(rules.n_conditions, "condition")
    show_figures(title, score, " · ".join(sizes))
    show_lines(str(rules), wrap_lines=True, line_numbers=True, height=300)


def show_confusion(title: str, score: Score) -> None:
    every = score.predictions.confusion()
    commonest = every.index.isin(every.sum(axis="columns").nlargest(MAX_CLASSES_CHARTED).index)
    counts = every.loc[commonest, commonest]
    st.markdown(f"**{title}**  \n:small[Actual classes run down, and predictions across.]")
    show_heatmap(counts, counts.sum(axis="columns").max(), ",", "confusion", NEUTRAL)
    if not commonest.all():
        st.caption(f"The {MAX_CLASSES_CHARTED} commonest of {len(every)} classes.")


heading = page_heading("Compare the trees")
result = require_result()
with heading:
    view = choice("View", ["Picture", "Text", "Rules"], "tree view", label_visibility="collapsed")
    pruning_control(result, disabled=view == "Rules")
    navigation.next_step("Export", "export", primary=False)
comparison = require_trees(result)
trees = comparison.before, comparison.after

explain_test_rows(result)
show_verdict(best_evidence(result), require_answer(result).sentence)
has_own_reason = result.drafts or result.is_hand_made or not result.snapshot.stop_reason
if not result.features and has_own_reason:
    explain_no_features(result)
no_gain = comparison.verdict.gain.estimate <= 0 and comparison.after.accuracy < 1
if no_gain and result.scores_as_found and isinstance(result.method, MFE2GA):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("MFE2/GA needs clean labels and small tables.", width="content")
        offer_run("Try the default search", RECOMMENDED)

scores: Sequence[Score] | None = trees
if view == "Rules":
    scores = if_ready("Making rules", result, result.study.n_cells, lambda: result.rule_scores)
with st.container():  # always there, so that what follows keeps its place
    if scores:
        for column, title, score in side_by_side(scores):
            with column, st.container(gap="xsmall"):
                (show_rules_side if view == "Rules" else show_tree_side)(title, score)
if view == "Rules":
    st.caption(
        "C4.5Rules simplifies each path of the unpruned tree, and keeps the rules that earn their "
        "place. The first rule that a row meets gives its class; (48/1) means that it covers 48 "
        "training rows, 1 wrongly. The verdict on this page is for the trees."
    )
    show_formulas(result.model.formulas)
elif view == "Picture":
    features = "Boxes with a thick purple edge test constructed features."
    st.caption(
        "Click a test to open or fold what lies below it. A leaf shows its class and how many "
        "training rows reach it, and the bar in each box shows their classes. "
        + (features if result.features else "There are no features to compare it with.")
    )

st.subheader("Scores on the test rows", anchor=False)
st.caption(
    f"Tested on {counted(len(result.study.split.test), 'row')} that no search or model saw. "
    f"Always guessing the commonest class scores **{comparison.majority_rate:.1%}**."
)
show_scores(result.evaluation)
with st.container():
    for column, title, score in side_by_side(scores or ()):
        with column:
            show_confusion(f"{'Rules' if view == 'Rules' else 'Tree'} {title.lower()}", score)

st.subheader("Scorecards", anchor=False)
st.caption(
    "A scorecard adds up points, so without features it shows what the columns do one by one. A "
    "row's total is its log-odds."
)
for column, title, card in side_by_side((result.study.plain_card, result.card)):
    with column:
        st.markdown(f"**{title}**")
        svg = card_svg(card.card_, result.study.dataset.target, result.model.formulas)
        show_picture(svg, f"scorecard {title.lower()}", f"{title} card")
cross_validation_section(result)
