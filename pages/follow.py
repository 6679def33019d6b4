"""Follow one row through both trees, the scorecard and each feature's map."""

import pandas as pd
import streamlit as st

from cifeatures.dashboard.forms import row_form
from cifeatures.dashboard.text import clipped, markdown_text
from cifeatures.dashboard.views.prerequisites import (
    explain_no_features,
    explain_test_rows,
    require_result,
    require_trees,
)
from cifeatures.dashboard.widgets.basics import paginate, show_caption
from cifeatures.dashboard.widgets.excerpts import show_formulas
from cifeatures.dashboard.widgets.job_panel import required
from cifeatures.dashboard.widgets.picture import show_picture, show_tree
from cifeatures.data.attributes import Value, plain_value
from cifeatures.evaluation.rates import RateMap
from cifeatures.features.feature import Feature
from cifeatures.features.representation import Representation
from cifeatures.pictures.rates import map_svg
from cifeatures.pictures.scorecard import card_svg
from cifeatures.scorecard.card import Scorecard
from cifeatures.trees.path import row_path
from cifeatures.trees.tree import Node, Tree
from cifeatures.wording import counted

TREE_HEIGHT = 800  # at most, since a path is drawn whole


def show_prediction(
    title: str, model: Tree | Scorecard, row: pd.DataFrame, actual: Value | None
) -> None:
    predicted, share = model.predict(row)[0], model.predict_proba(row).max()
    mark = "" if actual is None else " ✓ right" if predicted == actual else " ✗ wrong"
    shown, sure = markdown_text(f"{clipped(predicted, 30)}{mark}"), f"probability {share:.0%}"
    st.metric(title, shown, sure, delta_color="off", delta_arrow="off", width="content")


def show_path(title: str, tree: Tree, path: dict[Node, float]) -> None:
    n_tests = max(node.depth for node in path)
    n_leaves = sum(node.is_leaf for node in path)
    story = f"{counted(n_tests, 'test')} to reach a leaf."
    if n_leaves > 1:
        story = (
            f"A tested value is missing, so the row is shared among {n_leaves:,} leaves as the "
            "training rows were (dashed), and they vote."
        )
    st.markdown(f"**{title}:** {story}")
    show_tree(tree, TREE_HEIGHT, f"path {title.lower()}", formulas, study.colours, path)


def show_cell(feature: Feature, rates: RateMap, row: pd.DataFrame, is_tested: bool) -> None:
    show_formulas({feature.name: feature.formula})
    output = feature.evaluate(row).iloc[0]
    story = "It is missing here, since one of its attributes is missing or new."
    if not pd.isna(output):
        value = plain_value(output)
        story = (
            f"It gives {value:.6g} here." if isinstance(value, float) else f"It gives {value} here."
        )
    story += "" if is_tested else " The row's path does not test it."
    lit = rates.cells_of(row)
    story += " A gap leaves several cells open." * bool(lit.sum() > 1)
    key = f"cell {features.index(feature)}"
    show_picture(map_svg(rates, study.colours, lit), f"{feature.name} map", key)
    show_caption(story)


st.title("Follow a row", anchor=False)
result = require_result()
comparison = require_trees(result)
explain_test_rows(result)  # the buttons count test rows right and wrong
study, features, formulas = result.study, result.features, result.model.formulas
plain, constructed = comparison.before.classifier.tree_, comparison.after.classifier.tree_

with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
    position = row_form.pick_row(result)
used = {*plain.tested_columns, *constructed.tested_columns, *result.card.card_.tested_columns}
used.update(name for feature in features for name in feature.attributes)
columns = study.dataset.X.columns
row, is_typed = row_form.edit_row(result, position, columns[columns.isin(used)].tolist())
with_features = Representation(tuple(row.columns), features).apply(row)

actual = None if is_typed else plain_value(study.dataset.y.iloc[position])
part = next(name for name, rows in study.split._asdict().items() if position in rows)
advice = "Change any value above to make a row of your own."
if not used:
    advice = "No model uses any column, so every row gets the same prediction."
with st.container(horizontal=True, vertical_alignment="top", gap="large"):
    shown = "unknown" if actual is None else markdown_text(clipped(actual, 30))
    st.metric("True class", shown, width="content")
    show_prediction("Without features", plain, row, actual)
    show_prediction("With features", constructed, with_features, actual)
    if is_typed:
        st.button("Undo my changes", help="Back to the picked row.", on_click=row_form.forget_edits)
    else:
        show_caption(f"{row_form.name_row(study, position)}, a {part} row. {advice}")

paths = row_path(plain, row), row_path(constructed, with_features)
left, right = st.columns(2, border=True)
with left, st.container(gap=None):
    show_path("Without features", plain, paths[0])
with right, st.container(gap=None):
    show_path("With features", constructed, paths[1])

st.subheader("Its points on the scorecard", anchor=False)
card = result.card.card_
points, total = st.columns([2, 3])
with points:
    svg = card_svg(card, study.dataset.target, formulas, with_features)
    show_picture(svg, "points of a row", "points")
with total:
    show_prediction("Scorecard", card, with_features, actual)

if not features:
    explain_no_features(result)
    st.stop()
st.subheader("Its cell in each feature", anchor=False)
st.caption("The row's cell has a heavy ring. Rates are of the training rows.")
tested = {node.attribute for node in paths[1]}
shown_features = paginate(sorted(features, key=lambda feature: feature.name not in tested))
maps = required(
    "Counting the cells",
    (result, *shown_features),
    study.n_cells,
    lambda: [next(study.rates.of_feature(feature)) for feature in shown_features],
)
cards = st.grid(2, min_column_width=480)
for feature, rates in zip(shown_features, maps, strict=True):
    with cards.container(border=True, gap="xsmall"):
        show_cell(feature, rates, row, feature.name in tested)
