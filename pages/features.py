"""Step 3: read the constructed features."""

import streamlit as st

from cifeatures.dashboard import feature_view, navigation
from cifeatures.dashboard.data_form import class_key
from cifeatures.dashboard.results import explain_no_features, require_result
from cifeatures.dashboard.text import counted, markdown_text
from cifeatures.evaluation.recovery import match_subsets

FEATURES_A_PAGE = 8

heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Read the features")
result = require_result()
features, study, sample = result.features, result.study, result.study.source.sample
with heading:
    navigation.next_step("Compare the trees", "compare")

if not features:
    explain_no_features(result)

if sample and sample.subsets is not None and "target" not in study.choices.columns:
    matches = match_subsets(sample.subsets, features)
    n_exact = sum(match.exact for match in matches)
    summary = f"{n_exact} of {counted(len(matches), 'true subset')} found exactly"
    if not matches:
        summary = "There is nothing to find" + (", so these features are false" if features else "")
    with st.expander(summary, expanded=len(matches) <= 3, icon=":material/fact_check:"):
        st.markdown(markdown_text(f"True answer: {sample.answer}"))
        if matches:
            st.dataframe(feature_view.recovery_table(matches), hide_index=True, row_height=28)

if features:
    st.html(feature_view.map_key(features[0], study) + class_key(study))
    first = 0
    if len(features) > FEATURES_A_PAGE:
        first = FEATURES_A_PAGE * (st.pagination(-(-len(features) // FEATURES_A_PAGE)) - 1)
    for feature in features[first : first + FEATURES_A_PAGE]:
        with st.container(border=True, gap="xsmall"):
            feature_view.show_feature(feature, study, scope=f"{id(result)} {feature.name}")
