"""A sweep's trials so far: scores against the setting, and the subsets that recur."""

import streamlit as st

from cifeatures.dashboard.charts.experiments import show_tree_scores
from cifeatures.dashboard.charts.vega import category, quantity
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.text import listed
from cifeatures.dashboard.widgets.basics import kept
from cifeatures.dashboard.widgets.downloads import download
from cifeatures.evaluation.sweep import (
    LABEL_NOISE,
    RESAMPLE_SHARE,
    TRAINING_ROWS,
    Sweep,
    SweepRun,
    recurrence,
    sweepable,
    trial_table,
)
from cifeatures.exports.spreadsheets import csv_bytes
from cifeatures.methods.settings import Setting

MAX_SUBSETS = 200
_LADDERS = {
    LABEL_NOISE.name: (0.0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4),
    TRAINING_ROWS.name: (0.05, 0.1, 0.25, 0.35, 0.5, 0.75, 1.0),
    "mutation_rate": (0.0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0),
}
_WHOLE_LADDER = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500, 1000)


def value_options(setting: Setting) -> tuple[list[float], list[float]]:
    """Round values within the setting's slider, and four that span them to start with."""
    low, high, *_ = setting.slider or (setting.low, setting.high)
    values = [value for value in _LADDERS.get(setting.name, _WHOLE_LADDER) if low <= value <= high]
    last = len(values) - 1 - (setting.whole and len(values) > 4)  # the greatest is the slowest
    return values, list(dict.fromkeys(values[round(last * third / 3)] for third in range(4)))


def value_text(setting: Setting, value: float) -> str:
    return f"{value:.0%}" if setting in (LABEL_NOISE, TRAINING_ROWS) else f"{value:g}"


def show_sweep(job: Job[SweepRun], trials: list[SweepRun]) -> None:
    sweep: Sweep = job.about
    setting = sweepable(sweep.method)[sweep.setting]
    texts = {value: value_text(setting, value) for value in sweep.values}
    x = category("place", setting.label.lower(), list(texts.values()))
    seeded = [trial for trial in trials if not trial.resampled]
    left, right = st.columns(2)
    with left:
        scores = [(texts[t.value], t.accuracy, t.accuracy_without) for t in seeded]
        show_tree_scores(scores, x, quantity("score", "validation accuracy", ".2~%"))
    with right:
        sizes = [(texts[t.value], t.nodes, t.nodes_without) for t in seeded]
        show_tree_scores(sizes, x, quantity("score", "nodes in the tree", "d"))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown(
            "**How often each subset recurs**",
            help="The share of searches with a feature of exactly these attributes. Seeds use the "
            f"same rows; a resample is a random {RESAMPLE_SHARE:.0%} of them. A subset that comes "
            "and goes is not to be trusted.",
            width="stretch",
        )
        value = st.selectbox(
            "At which value",
            [None, *texts],
            format_func=lambda value: f"at {texts.get(value, 'every value')}",
            label_visibility="collapsed",
            width=170,
            **kept("recurring at"),
        )
        download("CSV", "sweep.csv", lambda: csv_bytes(trial_table(trials, sweep.setting)))
    every = recurrence([trial for trial in trials if value in (None, trial.value)])
    table = every[:MAX_SUBSETS]
    if table.empty:
        st.caption("None of these searches has found a feature.")
        return
    bars = {
        name: st.column_config.ProgressColumn(f"across {name}", format="%.0f%%", max_value=100)
        for name in ("seeds", "resamples")
    }
    table[list(bars)] *= 100
    st.dataframe(
        table.assign(subset=table["subset"].map(listed)).dropna(axis="columns", how="all"),
        hide_index=True,
        column_config=bars,
        row_height=28,
        height=min(38 + 28 * len(table), 206),
    )
    if len(table) < len(every):
        st.caption(f"The {len(table)} commonest of {len(every):,} subsets.")
