"""Take a result away: as data, a saved model, code, trees or a report."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.views.prerequisites import (
    explain_no_features,
    require_result,
    require_trees,
)
from cifeatures.dashboard.views.share_link import show_link
from cifeatures.dashboard.views.verdict import report_download
from cifeatures.dashboard.widgets.downloads import (
    download,
    large_download,
    table_downloads,
)
from cifeatures.dashboard.widgets.excerpts import show_lines
from cifeatures.dashboard.widgets.job_panel import required
from cifeatures.exports.columns import with_features
from cifeatures.exports.function import pandas_function
from cifeatures.exports.saved import model_to_json
from cifeatures.exports.spreadsheets import truth_table_csv
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.text import tree_text

MAX_BUTTONS = 8
WHOLE = "The download has them all."
QUICK_NODES, QUICK_CELLS = 30_000, 500_000  # a tree or a truth table that is written in a second


def offer(label: str, file_name: str, make: Callable[[], str | bytes], is_quick: bool) -> None:
    if is_quick:
        download(label, file_name, make)
    else:
        large_download(label, file_name, result, lambda: (lambda _: make(), None))


def offer_truth_table(position: int) -> None:
    feature = features[position]
    stem = re.sub(r"\W+", "_", feature.name)
    file_name = f"{stem if stem == feature.name else f'{stem}-{position + 1}'}_truth_table.csv"
    n_lines = min(feature.n_cells, len(study.split.training))
    is_quick = n_lines * (len(feature.inputs) + len(feature.classes)) <= QUICK_CELLS
    offer(markdown_text(feature.name), file_name, partial(truth_table_csv, feature), is_quick)


def card(title: str, purpose: str) -> DeltaGenerator:
    panel = cards.card(title)
    panel.caption(purpose)
    return panel.container(horizontal=True, gap="xsmall")


st.title("Export", anchor=False)
result = require_result()
comparison, study = require_trees(result), result.study
features, model = result.features, result.model
write_function = partial(pandas_function, features, model.reading, model.target)
function = required("Writing the code", result, study.n_cells, write_function)
if not features:
    explain_no_features(result)

cards = st.grid(3, min_column_width=300)
with card("Report", "One page of findings, with the detail folded below. It opens offline."):
    report_download(result, "HTML")

with cards.card("Link"):
    show_link(result)
    if result.pruning and study.source.sample:
        st.caption("A link repeats the search, with the usual pruning.")

with card(
    "Data with features", "Every row and column of the table, and then a column for each feature."
):
    shape = study.table.n_rows, len(study.table.columns) + len(features)
    table_downloads(
        "data_with_features", result, lambda: with_features(study.table, features), shape
    )

with card(
    "Saved model", "The features, tree and scorecard. Open it on the Apply page, or in Python."
):
    download("JSON", "model.json", lambda: model_to_json(model))

with card(
    "Python",
    "A function that adds the features using only pandas, and a script that repeats this run.",
):
    download("Function", "add_features.py", lambda: function)
    if not result.is_hand_made:
        download("Script", "repeat_run.py", result.script)
    if result.edits:
        st.caption("The function has your edits. A script can only repeat a search, without them.")

with card("Trees", "Whole, as indented text or as DOT for Graphviz. Compare saves pictures."):
    for side, score in (("with", comparison.after), ("without", comparison.before)):
        drawn = score.classifier.tree_, model.formulas
        is_quick = score.classifier.n_nodes_ <= QUICK_NODES
        for kind, suffix, write in (("Text", "txt", tree_text), ("DOT", "dot", tree_dot)):
            file_name = f"tree_{side}_features.{suffix}"
            offer(f"{kind}, {side} features", file_name, partial(write, *drawn), is_quick)

if features:
    with card("Truth tables", "A CSV for each feature, with a row for each cell."):
        positions: Sequence[int] = range(len(features))
        if len(features) > MAX_BUTTONS:
            about = "The one whose table you want."
            names = [feature.name for feature in features]
            positions = [st.selectbox("Feature", positions, 0, names.__getitem__, help=about)]
        for position in positions:
            offer_truth_table(position)
    with st.expander("Read the function"):
        show_lines(function, WHOLE, language="python", height=400)
if not result.is_hand_made:
    with st.expander("Read the script"):
        show_lines(result.script(), WHOLE, language="python", wrap_lines=True)
