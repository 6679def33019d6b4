"""Take a result away: as data, a saved model, code, trees or a report."""

import re
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cifeatures.dashboard import session
from cifeatures.dashboard.downloads import download, table_downloads
from cifeatures.dashboard.link_view import show_link
from cifeatures.dashboard.results import explain_no_features, require_result
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.verdict_view import finished_cross_validation
from cifeatures.exports.columns import with_features
from cifeatures.exports.function import pandas_function
from cifeatures.exports.report import report_html
from cifeatures.exports.saved import model_to_json
from cifeatures.exports.spreadsheets import truth_table_csv
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.text import tree_text


def card(title: str, purpose: str) -> DeltaGenerator:
    panel = cards.card(title)
    panel.caption(purpose)
    return panel.container(horizontal=True, gap="xsmall")


def report() -> str:
    seen_tests.add(study.source.rows_key)  # it shows the test scores
    scores = comparison, validation
    return report_html(model, study.dataset, *scores, study.colours, result.edited_after_test)


st.title("Export")
result = require_result()
study, features, model, comparison = result.study, result.features, result.model, result.comparison
if not features:
    explain_no_features(result)

cards = st.grid(3, min_column_width=300)
with card(
    "Report", "The data, settings, features, trees and scores, on one page that opens offline."
):
    validation = finished_cross_validation(result)
    seen_tests = session.seen_tests()  # a download is made outside the session
    download("HTML", "report.html", report)

with cards.card("Link"):
    show_link(result)

with card(
    "Data with features", "Every row and column of the table, and then a column for each feature."
):
    shape = study.table.n_rows, len(study.table.columns) + len(features)
    table_downloads("data_with_features", lambda: with_features(study.table, features), shape)

with card(
    "Saved model", "The features, tree and settings. Open it on the Apply page, or in Python."
):
    download("JSON", "model.json", lambda: model_to_json(model))

with card(
    "Python",
    "A function that adds the features using only pandas, and a script that repeats this run.",
):
    function = partial(pandas_function, features, model.reading, model.target)
    download("Function", "add_features.py", function)
    if not result.is_hand_made:
        download("Script", "repeat_run.py", result.script)
    if result.edits:
        st.caption("The function has your edits. A script can only repeat a search, without them.")

with card("Trees", "As indented text, or as DOT for Graphviz."):
    for side, score in (("with", comparison.after), ("without", comparison.before)):
        drawn = score.classifier.tree_, model.formulas
        download(f"Text, {side} features", f"tree_{side}_features.txt", partial(tree_text, *drawn))
        download(f"DOT, {side} features", f"tree_{side}_features.dot", partial(tree_dot, *drawn))

if features:
    with card("Truth tables", "A CSV for each feature, with a row for each cell."):
        for number, feature in enumerate(features, start=1):
            stem = re.sub(r"\W+", "_", feature.name)
            download(
                markdown_text(feature.name),
                f"{stem if stem == feature.name else f'{stem}-{number}'}_truth_table.csv",
                partial(truth_table_csv, feature),
            )
    with st.expander("Read the function"):
        st.code(function()[:20_000], height=400)
if not result.is_hand_made:
    st.expander("Read the script").code(result.script()[:20_000], wrap_lines=True)
