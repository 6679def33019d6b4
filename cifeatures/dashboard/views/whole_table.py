"""The answer for a truth table: its formula, from every row, with none held out."""

import streamlit as st

from cifeatures.dashboard.charts import karnaugh
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import clipped, markdown_text
from cifeatures.dashboard.widgets.basics import kept
from cifeatures.dashboard.widgets.downloads import download
from cifeatures.dashboard.widgets.job_panel import required
from cifeatures.exports.function import pandas_function
from cifeatures.exports.model import Model
from cifeatures.exports.saved import model_to_json
from cifeatures.features.exact import describe_exact
from cifeatures.wording import counted


def can_use_whole_table(study: Study) -> bool:
    """A sample may list every combination too, but it is there to show learning from a part."""
    data = study.dataset
    return data.is_exhaustive and not data.target_is_numeric and not study.source.sample


def wants_whole_table(study: Study) -> bool:
    """Offer the choice. It starts on for a table of bits, which is seldom a record of trials."""
    if not can_use_whole_table(study):
        return False
    are_bits = len(study.classes) == 2 and bool((study.dataset.X.nunique() <= 2).all())
    return st.toggle(
        "Train on the whole table",
        are_bits,
        help="The table lists every combination once, so it defines its target. Switch this off "
        "to see how well a search learns it from some of the rows.",
        **kept(f"{study.source.token} whole table"),
    )


def show_whole_table(study: Study) -> None:
    data = study.dataset

    def fit() -> tuple[Model, str]:
        model = Model.exact(data)
        return model, describe_exact(data, model.features[0])

    model, sentence = required("Finding the formula", study, study.n_cells, fit)
    (feature,) = model.features
    with st.container(key="answer", gap="xsmall"):
        st.header(markdown_text(clipped(sentence, 600)), anchor=False)
        st.markdown(
            f"Trained on all {counted(len(data.y), 'row')}, and right on each. **Nothing was held "
            "out**, so this restates the table, and is no test of how well it could be learned. "
            "The other pages do hold rows out."
        )
    with st.container(horizontal=True):
        download("Saved model", "model.json", lambda: model_to_json(model))
        code = model.features, model.reading, model.target
        download("Python function", "add_features.py", lambda: pandas_function(*code))
    if cells := karnaugh.whole_map(feature, study.colours):
        st.html(cells)
        st.caption(
            "Each cell has the formula's output, above its rows in each class. A white cell is a "
            "don't care, filled in to keep the formula short."
        )
