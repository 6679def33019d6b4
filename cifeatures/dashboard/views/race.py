"""The results of a race, as far as it has got."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from cifeatures.dashboard.charts.experiments import (
    show_curves,
    show_dots,
)
from cifeatures.dashboard.charts.tables import show_table
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.widgets.downloads import download
from cifeatures.evaluation.race import NO_CONSTRUCTION, FoldResult
from cifeatures.evaluation.standings import refusals, standings, summary
from cifeatures.evaluation.verdict import Outcome
from cifeatures.exports.spreadsheets import csv_bytes
from cifeatures.wording import counted


def show_race(job: Job[FoldResult], results: list[FoldResult]) -> None:
    for method, reason in refusals(results).items():
        st.warning(f"**{method} dropped out.** {markdown_text(reason)}", icon=":material/block:")
    table = standings(results)
    if table.empty:
        return
    methods, whole = list(job.about.methods), table[table["share"] == 1]
    if not whole.empty:
        st.markdown(summary(whole))
        _show_accuracies(whole, methods)
    # A point joins its curve once it has every fold: with two, its interval fills the chart.
    points = table[table["folds"] == table.groupby("method")["folds"].transform("max")]
    if len(points) > len(whole):
        _show_learning_curves(points, methods)
    st.subheader("Scores, size and time", anchor=False)
    if not whole.empty:
        show_table(_readable(whole).set_index(["learner", "method"]).rename_axis([None, None]))
    st.caption(
        f"Gain is in points of {_measure(table)} over the same learner without construction. Its "
        "interval allows for the number of pairings. Features help only if they also beat "
        "guessing. Times are the processor's, for one fold. The CSV has each class's recall."
    )
    if job.is_over:
        download("Results as CSV", "race.csv", lambda: csv_bytes(table))


def _measure(table: pd.DataFrame) -> str:
    return table["measure"].iloc[-1]


def _points(table: pd.DataFrame, row: str, measure: str) -> pd.DataFrame:
    percent = 100 * table[[measure, f"{measure} low", f"{measure} high"]]
    points = percent.set_axis(["value", "low", "high"], axis="columns")
    return points.assign(row=table[row], series=table["method"])


def _show_accuracies(table: pd.DataFrame, methods: Sequence[str]) -> None:
    measure = _measure(table)
    st.subheader(measure.capitalize(), anchor=False, help="Over all the folds, with 95% intervals.")
    span = (100 * table[f"{measure} low"].min(), 100)
    with st.grid(2, min_column_width=300):
        for learner, rows in table.groupby("learner", sort=False):
            with st.container(gap="xxsmall"):
                st.markdown(f"**{learner}**")
                label = f"{measure} and 95% interval, %"
                show_dots(_points(rows, "method", measure), label, methods, methods, span)


def _show_learning_curves(table: pd.DataFrame, methods: Sequence[str]) -> None:
    st.subheader(
        "Learning curves",
        anchor=False,
        help="Construction and learning are done again on fewer rows, and tested on the same ones.",
    )
    # While folds arrive, methods may differ by a row in their mean, which would split a tick.
    table = table.assign(rows=table.groupby("share")["training rows"].transform("max"))
    with st.grid(2, min_column_width=300):
        for learner, rows in table.groupby("learner", sort=False):
            with st.container(gap="xxsmall"):
                st.markdown(f"**{learner}**")
                points = _points(rows, "rows", _measure(table))
                show_curves(points, "training rows", f"{_measure(table)}, %", methods)


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    def gain(row: pd.Series) -> str:
        value, low, high = (f"{100 * row['gain' + end]:+.1f}" for end in ("", " low", " high"))
        return "" if pd.isna(row["gain"]) else f"{value} ({low}\xa0to\xa0{high})"

    return pd.DataFrame(
        {
            "learner": row["learner"],
            "method": row["method"],
            "accuracy": f"{row['accuracy']:.1%}",
            "balanced": f"{row['balanced accuracy']:.1%}",
            "AUC": f"{row['AUC']:.1%}",
            "gain": gain(row),
            "verdict": row["verdict"] if row["verdict"] != Outcome.NO_DIFFERENCE else "–",
            "features": "" if row["method"] == NO_CONSTRUCTION else f"{row['features']:.1f}",
            "size": counted(
                round(row["size"]), row["size unit"].removesuffix("s"), row["size unit"]
            ),
            "construct": f"{1000 * row['seconds to construct']:,.0f} ms",
            "learn": f"{1000 * row['seconds to learn']:,.0f} ms",
        }
        for _, rows in table.groupby("learner", sort=False)
        for _, row in rows.iterrows()
    )
