"""Step 1: choose a table, its target, and how many rows to learn from."""

import streamlit as st

from cifeatures.dashboard import data_form, search_form, session, source_picker
from cifeatures.dashboard.study import Choices, Source, Study
from cifeatures.dashboard.text import markdown_text
from cifeatures.errors import DataError
from cifeatures.wording import counted

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 100


def configure(source: Source) -> Study:
    """Draw the controls. Those that could mend a failure are drawn even if one is raised."""
    reading, table, target = data_form.reading_options(source), None, None
    try:
        table = session.remember("table", (source.token, reading), lambda: source.read(**reading))
        columns = data_form.target_controls(source, table)
        target = columns.get("target", table.target)
        data_form.aside_control(source, table, target)
        types = data_form.column_types(source, table, target).items()
        if changed := {name: kind for name, kind in types if kind != table.types[name]}:
            columns["types"] = columns.get("types", {}) | changed
        choices = Choices(source, reading, columns, *data_form.split_controls(source))
        return session.remember("study", choices, lambda: Study.of(choices, table))
    finally:
        with how_read.expander("How the file was read", expanded=table is None):
            if not source.sample:
                data_form.reading_controls(source, table)
            if table and target:
                data_form.type_control(source, table, target)


def preview(study: Study) -> None:
    data, split = study.dataset, study.split
    st.caption(
        f"{len(split.training):,} rows to train, {len(split.validation):,} to validate and "
        f"{len(split.test):,} to test."
    )
    st.html(data_form.class_balance(study))
    for note in data.notes:
        st.caption(f":material/info: {markdown_text(note)}")
    rows, columns = st.tabs(["Rows", "Columns"])
    shown = data.X.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].copy()
    shown.insert(0, data.target, data.y)
    rows.dataframe(shown, height=250, hide_index=True)
    summary = session.remember("summary", data, lambda: data_form.column_summary(study))
    columns.dataframe(summary, height=250, hide_index=True)


st.title("Choose a table")
st.caption(
    "A decision tree looks at one attribute at a time, so it misses those that matter only "
    "together. We find such groups and turn each into a feature that the tree can see."
)
picker, details = st.columns([2, 3], gap="large")
with picker:
    source_picker.pick_own_data()
    source_picker.pick_sample()

with details:
    source = session.source()
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.subheader(markdown_text(source.name), anchor=False)
    message, controls, contents, how_read = (st.container() for _ in range(4))
    try:
        with controls:
            study = configure(source)
    except DataError as error:
        message.error(markdown_text(error), icon=":material/error:")
        message.caption(markdown_text(f"The other pages still use {session.study().describe()}."))
    else:
        session.adopt_study(study)
        n_rows, n_attributes = study.dataset.X.shape
        size = f"{counted(n_rows, 'row')}, {counted(n_attributes, 'attribute')}"
        heading.caption(size, width="content")
        with heading:
            search_form.offer_run("Find features")
        with contents:
            preview(study)
