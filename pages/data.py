"""Step 1: choose a table, its target, and how many rows to learn from."""

import streamlit as st

from cifeatures.dashboard.forms import data_form, search_form, source_picker
from cifeatures.dashboard.state import session, switching
from cifeatures.dashboard.text import clipped, markdown_text
from cifeatures.dashboard.views.preview import preview
from cifeatures.dashboard.widgets.basics import show_error
from cifeatures.errors import DataError
from cifeatures.wording import counted

st.title("Choose a table", anchor=False)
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
    heading.subheader(markdown_text(clipped(source.name)), anchor=False)
    message, controls, contents, how_read = (st.container() for _ in range(4))
    study = None
    try:
        with controls:
            study = data_form.configure(source, contents, how_read)
    except DataError as error:
        with message:
            show_error(error)
    if study is None:
        contents.caption(markdown_text(f"The other pages still use {session.study().describe()}."))
    else:
        switching.adopt_study(study)
        n_rows, n_attributes = study.dataset.X.shape
        size = f"{counted(n_rows, 'row')}, {counted(n_attributes, 'attribute')}"
        heading.caption(size, width="content")
        with heading:
            search_form.offer_answer(primary=not source.is_puzzle)
            search_form.offer_run("Find features", primary=source.is_puzzle)
        with contents:
            preview(study)
