"""Give a new file its features and predictions, from the current result or a saved model."""

import streamlit as st

from cifeatures.dashboard import data_form, session
from cifeatures.dashboard.downloads import table_downloads
from cifeatures.dashboard.source_picker import take_upload
from cifeatures.dashboard.study import Source
from cifeatures.dashboard.text import listed, markdown_text
from cifeatures.exports.columns import new_value_notes, with_predictions
from cifeatures.exports.model import Model
from cifeatures.exports.saved import model_from_json
from cifeatures.wording import counted

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 100


def keep_model(source: Source) -> None:
    st.session_state["saved model"] = model_from_json(source.content)


def keep_rows(source: Source) -> None:
    st.session_state["new rows"] = source


def choose_model() -> Model | None:
    take_upload("Open a saved model", "The JSON file from the Export page.", keep_model)
    result, model = session.result(), st.session_state.get("saved model")
    if model and result:
        st.button(
            "Use the current result instead", on_click=st.session_state.pop, args=("saved model",)
        )
    origin = "Saved model" if model else "Current result"
    model = model or (result.model if result else None)
    if model is None:
        st.info("Open a saved model, or run a search first and its result will be used.")
        return None
    made_by = f"{model.method}, seed {model.settings.get('random_state')}"
    made_by += ", then edited by hand" * bool(model.representation.edits)
    st.caption(
        markdown_text(
            f"{origin}: {'made by hand' if model.method == 'NoSearch' else made_by}, predicting "
            f"{model.target or 'the class'} from {model.data_name or 'its training data'}. "
            f"It reads {listed(attribute.name for attribute in model.attributes) or 'no columns'}."
        )
    )
    lines = "\n".join(f"{name}: {formula}" for name, formula in model.formulas.items())
    st.code(lines or "No constructed features.", language=None, wrap_lines=True)
    return model


def show_predictions(model: Model, source: Source) -> None:
    reading, table = data_form.reading_options(source), None
    key = model, source.token, reading
    try:
        table = session.remember("new table", key, lambda: source.read(like=model, **reading))
    finally:
        with right.expander("How the file was read", expanded=table is None):
            data_form.reading_controls(source, table)
    extended, notes = session.remember(
        "predictions",
        key,
        lambda: (with_predictions(table, model, True), new_value_notes(table, model.attributes)),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(markdown_text(f"{source.name}: {counted(table.n_rows, 'row')}"), anchor=False)
        table_downloads("predictions", lambda: extended, extended.shape)
    for note in (*table.layout_notes, *notes):
        st.caption(f":material/info: {markdown_text(note)}")
    new = list(extended.columns[len(table.columns) :])  # first on screen, though last in the file
    shown = extended[[*new, *table.columns[:PREVIEW_COLUMNS]]][:PREVIEW_ROWS]
    st.dataframe(shown, hide_index=True)


st.title("Apply to new rows")
st.caption("Columns are matched by name. The file needs no target column.")
left, right = st.columns(2, gap="large")
with left:
    model = choose_model()
with right:
    take_upload("Upload the new rows", "Any format that the Data page reads.", keep_rows)
    source = st.session_state.get("new rows")
    if source and not model:
        st.caption(markdown_text(f"{source.name} is waiting for a model."))
if model and source:
    show_predictions(model, source)
