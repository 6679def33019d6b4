"""Error against the number of tasks shown, and the features that the tasks share."""

from html import escape

import pandas as pd
import streamlit as st

from cifeatures.dashboard.charts.intervals import show_exhibit, show_table
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.text import clipped
from cifeatures.dashboard.widgets.downloads import download
from cifeatures.dashboard.widgets.excerpts import short_formula
from cifeatures.evaluation.multitask import TASKS, CurvesSoFar, TaskCurves
from cifeatures.evaluation.papers.flip_figures import error_figure
from cifeatures.exports.spreadsheets import csv_bytes
from cifeatures.palette import FEATURE
from cifeatures.wording import counted

MAX_FEATURES = 12
CAPTION = "C4.5's mean error on test rows, and its standard error."


def show_progress(job: Job[CurvesSoFar], results: list[CurvesSoFar]) -> None:
    latest = {result.title: result for result in results}
    curves = {title: result.curves for title, result in latest.items()}
    figures = [error_figure(f"The {task} task", CAPTION, curves, task) for task in TASKS]
    with st.grid(2, min_column_width=300):
        for task, figure in zip(TASKS, figures, strict=True):
            with st.container(gap="xxsmall"):
                show_exhibit(figure, job.about)
                for title, own in curves.items():
                    st.caption(_summary(title, own, task))
    st.subheader("The shared features", anchor=False)
    st.caption(
        "From the first trial, with all tasks shown but the last. A cell is the feature's "
        "information gain for that task on the test rows, in bits."
    )
    for title, result in latest.items():
        n = len(result.shared)
        first = f", of which these are the first {MAX_FEATURES}" * (n > MAX_FEATURES)
        st.markdown(f"**{title}** found {counted(n, 'feature')}{first}.")
        if n:
            show_table(gain_table(result.shared[:MAX_FEATURES]))
    if job.is_over:
        tables = [
            figure.frame().assign(task=task) for task, figure in zip(TASKS, figures, strict=True)
        ]
        names = {"row": "tasks shown", "column": "method", "value": "error, %"}
        table = pd.concat(tables).drop(columns="source")
        table = table.rename(columns=names | {"spread": "standard error"})
        download("Results as CSV", "multitask.csv", lambda: csv_bytes(table))


def _summary(title: str, curves: TaskCurves, task: str) -> str:
    errors, r_s = curves.means()[task], curves.spearman()["r_s"][task]
    trend = f"; Spearman {r_s:.2f}" if len(errors) > 2 and pd.notna(r_s) else ""
    return f"**{title}**: from {errors.iloc[0]:.1%} to {errors.iloc[-1]:.1%}{trend}"


def gain_table(gains: pd.DataFrame) -> str:
    """Gains as numbers, shaded by size."""
    most = max(gains.to_numpy().max(), 0.01)
    names = [escape(clipped(name, 40)) for name in gains.columns]
    names[-1] += " (unseen)"
    head = "".join(f"<th>{name}</th>" for name in names)
    rows = "".join(
        f'<tr><th class="formula">{escape(short_formula(formula))}</th>'
        + "".join(
            f'<td style="background:{FEATURE}{round(170 * gain / most):02x}">{gain:.2f}</td>'
            for gain in row.clip(0)
        )
        + "</tr>"
        for formula, row in zip(gains.index, gains.to_numpy(), strict=True)
    )
    return f'<table class="ci-results"><thead><tr><th></th>{head}</thead><tbody>{rows}</table>'
