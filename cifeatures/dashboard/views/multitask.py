"""Error against the number of tasks shown, and the features that the tasks share."""

import pandas as pd
import streamlit as st

from cifeatures.dashboard.charts.experiments import show_exhibit
from cifeatures.dashboard.charts.tables import show_heatmap
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.widgets.downloads import download
from cifeatures.evaluation.multitask import TASKS, CurvesSoFar, TaskCurves
from cifeatures.evaluation.papers.flip_figures import error_figure
from cifeatures.exports.spreadsheets import csv_bytes
from cifeatures.wording import counted

MAX_FEATURES = 12
CAPTION = "C4.5's mean error on test rows, and its standard error."


def show_multitask(job: Job[CurvesSoFar], results: list[CurvesSoFar]) -> None:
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
            gains = result.shared[:MAX_FEATURES].clip(lower=0)
            gains = gains.rename(columns={gains.columns[-1]: f"{gains.columns[-1]} (unseen)"})
            show_heatmap(gains, max(gains.to_numpy().max(), 0.01), ".2f", "formulas")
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
