"""A study at a glance: its classes, rows and columns."""

from html import escape

import pandas as pd
import streamlit as st

from cifeatures.dashboard.forms import column_form
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import clipped, markdown_text
from cifeatures.dashboard.views.whole_table import can_use_whole_table
from cifeatures.dashboard.widgets.excerpts import MAX_COLUMNS, show_lines, show_rows
from cifeatures.dashboard.widgets.job_panel import if_ready
from cifeatures.interactions.strength import column_strengths, giveaways
from cifeatures.wording import counted

PREVIEW_ROWS, MAX_NOTES = 200, 8
MAX_KEYED = 8  # classes: there are no more colours than this
MAX_SUMMED_UP = 1000  # columns


def preview(study: Study) -> None:
    data, split = study.dataset, study.split
    st.caption(
        f"{len(split.training):,} rows to train, {len(split.validation):,} to validate and "
        f"{len(split.test):,} to test."
    )
    st.html(class_balance(study))
    whole = "It lists every combination once, so the Answer page can train on all of it."
    show_notes((whole,) * can_use_whole_table(study) + data.notes)
    summary = if_ready("Scoring the columns", study, study.n_cells, lambda: _column_summary(study))
    if summary is not None and not study.source.sample:
        _point_out_giveaways(study, summary.set_index("column")["strength"])
    rows, columns = st.tabs(["Rows", "Columns"])
    with rows:
        first = data.X.iloc[:PREVIEW_ROWS, : MAX_COLUMNS - 1]
        shown = pd.concat([data.y.iloc[:PREVIEW_ROWS], first], axis="columns")
        show_rows(shown, height=250, of=(len(data.y), 1 + data.X.shape[1]))
    with columns:
        if summary is not None:
            about = (
                "The share of the uncertainty about the class that the column removes alone, "
                "its gaps included, in the training rows."
            )
            bars = {
                "strength": st.column_config.ProgressColumn(
                    "strength alone", help=about, format="percent", min_value=0, max_value=1
                )
            }
            show_rows(
                summary, height=250, of=(data.X.shape[1], summary.shape[1]), column_config=bars
            )


def _point_out_giveaways(study: Study, strengths: pd.Series) -> None:
    for place, (name, warning) in enumerate(giveaways(strengths).items()):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(markdown_text(warning), icon=":material/visibility:")
            about = "Neither the search nor the models will use it."
            if st.button("Set it aside", f"giveaway {place}", about):
                column_form.set_aside(study.source, name)
                st.rerun()


def show_notes(notes: tuple[str, ...]) -> None:
    """What the reader has to say about a file."""
    for note in notes[:MAX_NOTES]:
        st.caption(f":material/info: {markdown_text(note)}")
    if rest := notes[MAX_NOTES:]:
        with st.expander(counted(len(rest), "more note"), type="compact"):
            show_lines("\n".join(rest), wrap_lines=True)


def class_balance(study: Study) -> str:
    """A bar that is shared among the classes, above its key."""
    sizes, colours, total = study.class_sizes, list(study.colours.items()), len(study.dataset.y)
    bar = "".join(
        f'<div style="flex:{sizes[label]};background:{colour}"></div>' for label, colour in colours
    )
    n_shown = len(colours) if len(colours) <= MAX_KEYED else MAX_KEYED - 1
    key = "".join(
        f'<span><i style="background:{colour}"></i>{escape(clipped(label))}: '
        f"{counted(sizes[label], 'row')} ({sizes[label] / total:.0%})</span>"
        for label, colour in colours[:n_shown]
    )
    if n_shown < len(colours):
        key += f"<span>and {len(colours) - n_shown} more, which share the colours</span>"
    target = escape(clipped(study.dataset.target))
    return f'<div class="ci-balance">{bar}</div><div class="ci-key"><b>{target}</b>{key}</div>'


def _column_summary(study: Study) -> pd.DataFrame:
    """The strongest columns, strongest first."""
    strengths = column_strengths(*study.training_rows()).nlargest(MAX_SUMMED_UP).round(3)
    X = study.dataset.X[strengths.index]
    kinds = ["numeric" if dtype.kind in "iuf" else "nominal" for dtype in X.dtypes]
    return pd.DataFrame(
        {
            "column": X.columns,
            "strength": strengths.array,
            "type": kinds,
            "values": X.nunique().array,
            "missing": X.isna().sum().array,
        }
    )
