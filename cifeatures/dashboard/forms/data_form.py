"""Turning a source into the study that every page uses, and going back to an earlier study.

Choices are kept by source: none outlives its file, and none is lost when the file is read again.
"""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cifeatures.dashboard.forms import column_form, reading_form
from cifeatures.dashboard.state import session, switching
from cifeatures.dashboard.study import Choices, Source, Study
from cifeatures.dashboard.text import clipped, markdown_text
from cifeatures.dashboard.widgets.basics import kept
from cifeatures.dashboard.widgets.job_panel import if_ready
from cifeatures.data.reading import RawTable
from cifeatures.errors import DataError


def configure(source: Source, status: DeltaGenerator, how_read: DeltaGenerator) -> Study | None:
    """Draw the controls. The result is None while `status` shows that work is going on.

    The controls that could mend a failure are drawn in `how_read` even if one is raised.
    """
    reading = reading_form.reading_options(source)
    try:
        with status:
            key, size = (source.token, reading), len(source.content)
            table = if_ready("Reading the file", key, size, lambda: source.read(**reading))
    except DataError:
        with how_read.expander("How the file was read", expanded=True):
            reading_form.reading_controls(source, None)
        raise
    details = how_read.expander("How the file was read")
    if not source.sample:
        with details:
            reading_form.reading_controls(source, table)
    if table is None:
        return None
    columns = _column_controls(source, table, details)
    choices = Choices(source, reading, columns, *_split_controls(source))
    with status:
        size = table.n_rows * len(table.columns)
        study = if_ready("Preparing the table", choices, size, lambda: Study.of(choices, table))
    if study and not source.sample and source not in switching.own_tables():
        switching.adopt_study(study)
        st.rerun()  # "Your tables" was drawn before this one proved usable
    return study


def restore(study: Study) -> None:
    """Switch to `study`, and set the controls so that they give it back."""
    source, choices = study.source, study.choices
    if (before := session.study().source).token != source.token and not before.sample:
        name = markdown_text(clipped(before.name))
        session.announce(f"{name} is kept under **Your tables** on the Data page.")
    switching.choose_source(source)
    reading_form.restore(source, choices.reading)
    column_form.restore(study)
    st.session_state[f"{source.token} share"] = round(100 * choices.training_share)
    st.session_state[f"{source.token} shuffle"] = choices.split_seed
    switching.adopt_study(study)


def _column_controls(source: Source, table: RawTable, details: DeltaGenerator) -> dict[str, Any]:
    """These hold their values only while on screen, so another tab's changes do not reach them."""
    own, study = session.tab(), session.study()
    token, drawn = own.get("columns", (None, None))
    is_stale = token == source.token == study.source.token and drawn != study.choices.columns
    if is_stale and session.follows_another_tab():
        column_form.restore(study)
    columns = column_form.column_controls(source, table, details)
    own["columns"] = source.token, columns
    return columns


def _split_controls(source: Source) -> tuple[float, int]:
    share, shuffle = source.first_split
    left, right = st.columns([3, 1])
    percent = left.slider(
        "Training share",
        5,
        90,
        round(100 * share),
        5,
        "%d%%",
        help="The rows that the search and the trees learn from. A third of the rest are for "
        "validation while you tune, and two thirds are for the final test.",
        **kept(f"{source.token} share"),
    )
    seed = right.number_input(
        "Shuffle",
        0,
        value=shuffle,
        **kept(f"{source.token} shuffle", "Each number deals the rows out differently."),
    )
    return percent / 100, seed
