"""Follow one row through both trees, the scorecard and each feature's map."""

from importlib.resources import files
from pathlib import Path

import pandas as pd
import streamlit as st

from cifeatures.dashboard import karnaugh, row_form
from cifeatures.dashboard.excerpts import show_formulas
from cifeatures.dashboard.results import (
    explain_no_features,
    explain_test_rows,
    require_result,
    require_trees,
)
from cifeatures.dashboard.text import clipped, listed, markdown_text
from cifeatures.dashboard.tree_view import show_tree
from cifeatures.data.attributes import MISSING, Value, plain_value
from cifeatures.exports.tables import card_html
from cifeatures.features.feature import DiscreteFeature, Feature
from cifeatures.features.representation import Representation
from cifeatures.scorecard.card import Scorecard
from cifeatures.trees.node import Node
from cifeatures.trees.path import row_path
from cifeatures.trees.tree import Tree
from cifeatures.wording import counted

FEATURES_A_PAGE = 6
CELLS_IN_HALF_A_PAGE = 18  # a larger map could scroll its lit cell out of sight


def show_prediction(
    title: str, model: Tree | Scorecard, row: pd.DataFrame, actual: Value | None
) -> None:
    predicted, share = model.predict(row)[0], model.predict_proba(row).max()
    mark = "" if actual is None else " ✓ right" if predicted == actual else " ✗ wrong"
    shown, sure = markdown_text(f"{clipped(predicted, 30)}{mark}"), f"probability {share:.0%}"
    st.metric(title, shown, sure, delta_color="off", delta_arrow="off", width="content")


def show_path(title: str, tree: Tree, path: dict[Node, float], height: int) -> None:
    n_tests = max(node.depth for node in path)
    n_leaves = sum(node.is_leaf for node in path)
    story = f"{counted(n_tests, 'test')} to reach a leaf."
    if n_leaves > 1:
        story = (
            f"A tested value is missing, so the row is shared among {n_leaves:,} leaves as the "
            "training rows were (dashed), and they vote."
        )
    st.markdown(f"**{title}:** {story}")
    formulas, depth = result.model.formulas, None if whole else 0
    show_tree(tree, height, f"followed {title}", formulas, study.colours, depth, path)


def show_cell(feature: Feature, row: pd.DataFrame, is_tested: bool) -> None:
    show_formulas({feature.name: feature.formula})
    output = feature.evaluate(row).iloc[0]
    story = "It is missing here, since one of its attributes is missing or new."
    if not pd.isna(output):
        value = plain_value(output)
        story = (
            f"It gives {value:.6g} here." if isinstance(value, float) else f"It gives {value} here."
        )
    story += "" if is_tested else " The row's path does not test it."
    if isinstance(feature, DiscreteFeature) and (mapped := karnaugh.mapped_inputs(feature)):
        codes = {one.name: int(one.encode(row[one.name])[0]) for one in feature.inputs}
        held = [one for one in feature.inputs if one not in mapped]
        if MISSING not in codes.values():
            st.html(karnaugh.karnaugh_map(feature, codes, study.colours, lit=codes))
            if held:
                story += f" The map is the slice with the row's {listed(one.name for one in held)}."
    st.caption(markdown_text(story))


st.html(Path(str(files("cifeatures.dashboard") / "follow.css")))
st.title("Follow a row")
result = require_result()
comparison = require_trees(result)
explain_test_rows(result)  # the buttons count test rows right and wrong
study, features = result.study, result.features
plain, helped = comparison.before.classifier.tree_, comparison.after.classifier.tree_

top = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
with top:
    position = row_form.pick_row(result)
used = {*plain.tested_columns, *helped.tested_columns, *result.card.card_.tested_columns}
used.update(name for feature in features for name in feature.attributes)
row, is_typed = row_form.edit_row(
    result, position, [name for name in study.dataset.X.columns if name in used]
)
with_features = Representation(tuple(row.columns), features).apply(row)

actual = None if is_typed else plain_value(study.dataset.y.iloc[position])
part = next(name for name, rows in study.split._asdict().items() if position in rows)
with st.container(horizontal=True, vertical_alignment="top", gap="medium"):
    shown = "unknown" if actual is None else markdown_text(clipped(actual, 30))
    st.metric("True class", shown, width="content")
    show_prediction("Without features", plain, row, actual)
    show_prediction("With features", helped, with_features, actual)
    if is_typed:
        st.button("Undo my changes", help="Back to the picked row.", on_click=row_form.forget_edits)
    else:
        st.caption(f"A {part} row. Change any value above to make a row of your own.")
with top:
    st.space("stretch")
    whole = st.toggle(
        "Other branches",
        help="Also draw the subtrees that the row does not enter, which show as ⋯.",
        key="follow whole",
        persist_state="session",
    )

paths = row_path(plain, row), row_path(helped, with_features)
n_lines = max(1 + sum(max(node.n_branches - 1, 0) for node in path) for path in paths)
height = 480 if whole else min(max(28 * n_lines + 20, 180), 480)
for column, title, tree, path in zip(
    st.columns(2, border=True),
    ("Without features", "With features"),
    (plain, helped),
    paths,
    strict=True,
):
    with column, st.container(gap=None):
        show_path(title, tree, path, height)

st.subheader("Its points on the scorecard", anchor=False)
card = result.card.card_
with st.container(horizontal=True, gap="large"):
    st.html(card_html(card, tuple(one.name for one in features), with_features), width="content")
    show_prediction("Scorecard", card, with_features, actual)

if not features:
    explain_no_features(result)
    st.stop()
st.subheader("Its cell in each feature", anchor=False)
st.caption("The row's cell is marked ▶. It shows the feature's output, above its training rows.")
tested = {node.attribute for node in paths[1]}
ordered, first = sorted(features, key=lambda feature: feature.name not in tested), 0
if len(ordered) > FEATURES_A_PAGE:
    first = FEATURES_A_PAGE * (st.pagination(-(-len(ordered) // FEATURES_A_PAGE)) - 1)
listed_now = ordered[first : first + FEATURES_A_PAGE]
is_wide = any(one.outputs and one.n_cells > CELLS_IN_HALF_A_PAGE for one in listed_now)
cards = st.container() if is_wide else st.grid(2, min_column_width=340)
for feature in listed_now:
    with cards.container(border=True, gap="xsmall"):
        show_cell(feature, row, feature.name in tested)
