"""Step 3: read the constructed features, and edit them."""

from collections.abc import Sequence
from contextlib import nullcontext

import streamlit as st

from cifeatures.dashboard import navigation
from cifeatures.dashboard.forms import feature_editor
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.views.feature import (
    Tabulated,
    recovery_table,
    show_details,
    show_map,
    show_summary,
)
from cifeatures.dashboard.views.prerequisites import explain_no_features, require_result
from cifeatures.dashboard.views.preview import show_notes
from cifeatures.dashboard.views.verdict import finished_cross_validation
from cifeatures.dashboard.widgets.basics import page_heading, paginate
from cifeatures.dashboard.widgets.excerpts import show_formulas
from cifeatures.dashboard.widgets.job_panel import required
from cifeatures.evaluation.recovery import match_sample
from cifeatures.wording import counted


def tabulate(positions: Sequence[int]) -> dict[int, Tabulated]:
    """Of those features that are switched on."""
    shown = {place: entries[place].feature.name for place in positions if entries[place].is_on}
    return {place: Tabulated.of(by_name[name], study) for place, name in shown.items()}


heading = page_heading("Read the features")
result = require_result()
study, sample = result.study, result.study.source.sample
entries, marked = required(
    "Collecting the features", result, study.n_cells, lambda: (result.draft.entries, result.marked)
)
features, folds = marked.features, finished_cross_validation(result)
by_name = {feature.name: feature for feature in features}
with heading:
    positions = paginate(range(len(entries)))
    navigation.next_step("Compare the trees", "compare")

with st.container():
    feature_editor.show_edits(result)
if not features:
    explain_no_features(result)

if sample and sample.subsets is not None and "target" not in study.choices.columns:
    matches = match_sample(sample, features)
    n_exact = sum(match.exact for match in matches)
    summary = f"{n_exact} of {counted(len(matches), 'true subset')} found exactly"
    if not matches:
        summary = "There is nothing to find" + (", so these features are false" if features else "")
    is_solved = 0 < n_exact == len(matches)
    summary += "" if result.scores_as_found else ", counting your edits"
    with st.expander(
        summary, expanded=len(matches) <= 3 and not is_solved, icon=":material/fact_check:"
    ):
        st.markdown(markdown_text(f"True answer: {sample.answer}"))
        if matches:
            st.dataframe(recovery_table(matches), hide_index=True, row_height=28)

tables = required(
    "Listing the cells", (result, positions), study.n_cells, lambda: tabulate(positions)
)
is_alone = len(entries) == 1
cards = st.container() if is_alone else st.grid(2, min_column_width=480)
for position in positions:
    feature, _, is_on = entries[position]
    if not is_on:
        with cards.container():
            feature_editor.show_switched_off(feature, position)
        continue
    feature, shown, scope = by_name[feature.name], tables[position], f"{id(result)} {position}"
    with cards.container(border=True, gap="xsmall"):
        words, picture = st.columns(2) if is_alone else (nullcontext(), nullcontext())
        with words:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                show_formulas({feature.name: shown.formula})
                feature_editor.edit_button(result, position)
            show_summary(feature, shown, folds)
        with picture:
            show_map(feature, shown, study, scope, is_alone)
        show_details(feature, shown, study, scope)
show_notes(tuple(marked.notes()))
feature_editor.show_if_open(result)
