"""Step 4: the tree without the features and the tree with them, on rows that neither has seen."""

import streamlit as st

from cifeatures.dashboard import navigation, still_charts
from cifeatures.dashboard.data_form import class_key
from cifeatures.dashboard.results import explain_no_features, require_result
from cifeatures.dashboard.search_form import offer_run
from cifeatures.dashboard.study import Result
from cifeatures.dashboard.tree_view import show_tree
from cifeatures.evaluation.comparison import CrossValidation, TreeScore, compare_by_fold
from cifeatures.evaluation.difference import Difference
from cifeatures.methods.mfe2ga import MFE2GA
from cifeatures.methods.registry import RECOMMENDED
from cifeatures.trees.drawing import tree_svg
from cifeatures.trees.text import tree_text

QUIET = {"displayModeBar": False}
MAX_TEXT_NODES = 5000


def show_verdict(difference: Difference, sentence: str) -> None:
    if difference.low > 0:
        st.success(sentence, icon=":material/trending_up:")
    elif difference.high < 0:
        st.warning(sentence, icon=":material/trending_down:")
    else:
        st.info(sentence, icon=":material/trending_flat:")


def show_side(title: str, score: TreeScore, result: Result, as_text: bool, depth: int) -> None:
    tree = score.classifier.tree_
    leaves = (
        side.classifier.n_leaves_ for side in (result.comparison.before, result.comparison.after)
    )
    height = min(max(24 * max(leaves) + 10, 240), 620)
    dark = st.context.theme.type == "dark"
    formulas = {feature.name: feature.formula for feature in result.features}
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.subheader(title, anchor=False)
        st.metric("Test accuracy", f"{score.accuracy:.1%}", width="content")
        st.metric("Nodes", f"{tree.n_nodes:,}", width="content")
        st.metric("Depth", tree.depth, width="content")
    if as_text:
        lines = tree_text(tree, formulas).splitlines()
        more = ["… the Export page has the whole tree."] * (len(lines) > MAX_TEXT_NODES)
        st.code("\n".join(lines[:MAX_TEXT_NODES] + more), language=None, height=height)
    else:
        show_tree(tree_svg(tree, formulas, result.study.colours, depth), height, key=title)
    st.plotly_chart(
        still_charts.confusion_chart(score.confusion(), dark),
        config=QUIET,
        key=f"{title} confusion",
    )


def cross_validation(result: Result) -> None:
    study = result.study
    st.subheader("Cross-validation", anchor=False)
    st.caption(
        "One split can be lucky. Here both trees are tested on the same folds, and the search is "
        "run again inside each fold with this result's settings."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # With a small training share, folds of all the rows would pose a much easier problem.
        rows = st.selectbox(
            "Rows to fold",
            ["the training rows", "all rows"],
            int(study.choices.training_share >= 0.5),
            help="Folding only the training rows keeps the problem as hard as it is above.",
            key=f"fold rows {study.choices.training_share}",
            persist_state="session",
            width=190,
        )
        n_folds = st.number_input(
            "Folds", 2, 20, 10, key="folds", persist_state="session", width=130
        )
        start = st.button("Cross-validate", icon=":material/replay:")
    if start:
        X, y = (study.dataset.X, study.dataset.y) if rows == "all rows" else study.training_rows()
        with st.container():
            progress = st.progress(0.0, "Fold 1")
            st.button("Stop", icon=":material/stop:")  # any click interrupts the page
            folds = []
            for fold in compare_by_fold(
                result.reproducing_method, X, y, n_folds, study.choices.split_seed
            ):
                folds.append(fold)
                progress.progress(len(folds) / n_folds, f"Fold {len(folds) + 1}")
        result.cross_validations[rows, n_folds] = CrossValidation(folds)
        st.rerun()
    if validation := result.cross_validations.get((rows, n_folds)):
        show_verdict(validation.difference, validation.verdict)
        before, after = validation.accuracies()
        st.caption(
            f"Over {len(validation.folds)} folds: {before:.1%} without features, "
            f"{after:.1%} with them."
        )
        st.plotly_chart(still_charts.fold_chart(validation.table()), config=QUIET)


heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Compare the trees")
result = require_result()
with heading:
    navigation.next_step("Export", "export", primary=False)
with st.spinner("Growing both trees"):
    comparison = result.comparison

if result.features:
    show_verdict(comparison.difference, comparison.verdict)
else:
    explain_no_features(result)
if (
    isinstance(result.method, MFE2GA)
    and comparison.difference.estimate <= 0 < 1 - comparison.after.accuracy
):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "MFE2/GA needs clean labels and small tables, and memorises otherwise.", width="content"
        )
        offer_run("Try the default search", RECOMMENDED)
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.caption(
        f"Tested on {len(comparison.after.actual):,} rows that no search or tree saw. "
        f"Always guessing the commonest class scores **{comparison.majority_rate:.1%}**."
    )
    st.html(class_key(result.study), width="content")
    with st.popover("View", icon=":material/tune:"):
        as_text = st.toggle("As text", key="trees as text", persist_state="session")
        deepest = max(side.classifier.depth_ for side in (comparison.before, comparison.after))
        depth = st.slider("Levels drawn", 1, deepest, deepest) if deepest > 1 else 1

left, right = st.columns(2, border=True)
with left:
    show_side("Without features", comparison.before, result, as_text, depth)
with right:
    show_side("With features", comparison.after, result, as_text, depth)
st.caption(
    "Purple boxes test constructed features. A leaf shows its class and how many training rows "
    "reach it, and the bar in each box shows their classes. ⋯ marks a subtree that is not drawn."
)
cross_validation(result)
