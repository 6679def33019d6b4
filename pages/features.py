"""Step 3: read the constructed features, and edit them."""

import pandas as pd
import streamlit as st

from cifeatures.dashboard import feature_editor, feature_view, navigation
from cifeatures.dashboard.results import explain_no_features, require_result
from cifeatures.dashboard.study_view import class_key, show_notes
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.verdict_view import finished_cross_validation
from cifeatures.dashboard.waiting import required
from cifeatures.evaluation.recovery import match_subsets
from cifeatures.wording import counted

FEATURES_A_PAGE = 6


def tabulate(positions: range) -> dict[int, pd.DataFrame]:
    """The truth tables of those features. Their formulas are simplified here too, and kept."""
    shown = {position: entries[position].feature for position in positions}
    return {position: one.truth_table() for position, one in shown.items() if one.formula}


heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Read the features")
result = require_result()
study, sample = result.study, result.study.source.sample
entries, marked = required(
    "Collecting the features", result, study.n_cells, lambda: (result.draft.entries, result.marked)
)
features, folds = marked.features, finished_cross_validation(result)
with heading:
    navigation.next_step("Compare the trees", "compare")

with st.container():
    feature_editor.show_edits(result)
if not features:
    explain_no_features(result)

if sample and sample.subsets is not None and "target" not in study.choices.columns:
    matches = match_subsets(sample.subsets, features)
    n_exact = sum(match.exact for match in matches)
    summary = f"{n_exact} of {counted(len(matches), 'true subset')} found exactly"
    if not matches:
        summary = "There is nothing to find" + (", so these features are false" if features else "")
    summary += "" if result.scores_as_found else ", counting your edits"
    with st.expander(summary, expanded=len(matches) <= 3, icon=":material/fact_check:"):
        st.markdown(markdown_text(f"True answer: {sample.answer}"))
        if matches:
            st.dataframe(feature_view.recovery_table(matches), hide_index=True, row_height=28)

if features:
    st.html(feature_view.map_key(features[0], study) + class_key(study))
first = 0
if len(entries) > FEATURES_A_PAGE:
    first = FEATURES_A_PAGE * (st.pagination(-(-len(entries) // FEATURES_A_PAGE)) - 1)
positions = range(len(entries))[first : first + FEATURES_A_PAGE]
tables = required("Listing the cells", (result, first), study.n_cells, lambda: tabulate(positions))
for position in positions:
    feature, _, is_on = entries[position]
    if not is_on:
        feature_editor.show_switched_off(feature, position)
        continue
    with st.container(border=True, gap="xsmall"):
        feature = next(one for one in features if one.name == feature.name)
        top = st.container(horizontal=True, vertical_alignment="center", wrap=False)
        scope = f"{id(result)} {position}"
        feature_view.show_feature(feature, tables[position], study, scope, top, folds)
        with top:
            feature_editor.edit_button(result, position)
show_notes(tuple(marked.notes()))
feature_editor.show_if_open(result)
