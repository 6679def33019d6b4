"""Give a new file its features and predictions, from the current result or a saved model."""

import pandas as pd
import streamlit as st

from cifeatures.dashboard.forms import reading_form
from cifeatures.dashboard.forms.source_picker import take_upload
from cifeatures.dashboard.state import session, switching
from cifeatures.dashboard.study import Source
from cifeatures.dashboard.text import clipped, listed, markdown_text
from cifeatures.dashboard.views.preview import PREVIEW_ROWS, show_notes
from cifeatures.dashboard.widgets.basics import choice, show_caption
from cifeatures.dashboard.widgets.downloads import table_downloads
from cifeatures.dashboard.widgets.excerpts import MAX_COLUMNS, show_formulas, show_rows
from cifeatures.dashboard.widgets.job_panel import if_ready, required, warn_of_changes
from cifeatures.data.reading import RawTable
from cifeatures.exports.columns import new_value_notes, with_predictions
from cifeatures.exports.model import Model
from cifeatures.exports.saved import model_from_json
from cifeatures.methods.registry import METHODS
from cifeatures.wording import counted

MAX_NEW_SHOWN = MAX_COLUMNS // 2


def keep_model(source: Source) -> None:
    st.session_state["saved model"] = model_from_json(source.content)


def keep_rows(source: Source) -> None:
    if earlier := st.session_state.get("new rows"):
        switching.forget_controls(earlier)
    st.session_state["new rows"] = source


def choose_model() -> Model | None:
    take_upload("Open a saved model", "The JSON file from the Export page.", keep_model)
    result, saved = session.result(), st.session_state.get("saved model")
    if saved and result:
        st.button(
            "Use the current result instead",
            help="Close the saved model.",
            on_click=st.session_state.pop,
            args=("saved model", None),
        )
    if saved:
        return saved
    if result is None:
        st.info("Open a saved model, or run a search first and its result will be used.")
        return None
    if result.study.choices != session.study().choices:
        warn_of_changes(result.study)
    return if_ready("Fitting the models", result, result.study.n_cells, lambda: result.model)


def choose_learner(model: Model) -> Model:
    if len(model.learners) == 1:
        return model
    learner = choice(
        "Predict with",
        model.learners,
        "apply learner",
        "The Compare page says which does better. A scorecard's probabilities are the finer.",
    )
    return session.remember("applied", (model, learner), lambda: model.using(learner))


def describe(model: Model) -> None:
    origin = "Saved model" if "saved model" in st.session_state else "Current result"
    titles = {method.__name__: method.title for method in METHODS.values()}
    made_by = f"{titles.get(model.method, model.method)}, seed {model.settings.get('random_state')}"
    made_by += ", then edited by hand" * bool(model.representation.edits)
    show_caption(
        f"{origin}: {'made by hand' if model.method == 'NoSearch' else made_by}, predicting "
        f"{model.target or 'the class'} from {model.data_name or 'its training data'}. "
        f"It reads {listed(attribute.name for attribute in model.attributes) or 'no columns'}."
    )
    show_formulas(model.formulas)


def read_rows(model: Model, source: Source) -> RawTable | None:
    reading, table, failed = reading_form.reading_options(source), None, True
    key, size = (model, source.token, reading), len(source.content)
    try:
        table = if_ready("Reading the rows", key, size, lambda: source.read(like=model, **reading))
        failed = False
    finally:
        with right.expander("How the file was read", expanded=failed):
            reading_form.reading_controls(source, table)
    return table


def show_predictions(model: Model, table: RawTable) -> None:
    def predict() -> tuple[pd.DataFrame, list[str]]:
        return with_predictions(table, model, True), new_value_notes(table, model.attributes)

    n_own = len(table.columns)
    extended, notes = required("Predicting", (model, table), table.n_rows * n_own, predict)
    with st.container(horizontal=True, vertical_alignment="center"):
        title = f"{clipped(table.name)}: {counted(table.n_rows, 'row')}"
        st.subheader(markdown_text(title), anchor=False)
        table_downloads("predictions", (model, table), lambda: extended, extended.shape)
    show_notes((*table.layout_notes, *notes))
    # The prediction and its shares are first on screen, though last in the file.
    start, end = n_own + len(model.features), extended.shape[1]
    new = [*range(start, end), *range(n_own, start)][:MAX_NEW_SHOWN]
    shown = extended.iloc[:, [*new, *range(min(n_own, MAX_COLUMNS))]]
    show_rows(shown.iloc[:PREVIEW_ROWS], of=extended.shape)


st.title("Apply to new rows", anchor=False)
st.caption("Columns are matched by name. The file needs no target column.")
left, right = st.columns(2, gap="large")
with left:
    if model := choose_model():
        model = choose_learner(model)
        describe(model)
with right:
    take_upload("Upload the new rows", "Any format that the Data page reads.", keep_rows)
    source = st.session_state.get("new rows")
    if source and not model:
        show_caption(f"{clipped(source.name)} is waiting for a model.")
if model and source and (table := read_rows(model, source)):
    show_predictions(model, table)
