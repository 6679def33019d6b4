"""This visitor's runs side by side, and the way back to any of them."""

import pandas as pd
import streamlit as st

from cifeatures.builder import Recipe
from cifeatures.dashboard import navigation
from cifeatures.dashboard.charts.experiments import show_overlay
from cifeatures.dashboard.forms import concept_form, data_form, search_form
from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.state import session
from cifeatures.dashboard.state.history import MAX_RUNS, Record
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.widgets import notices
from cifeatures.dashboard.widgets.basics import kept, page_heading
from cifeatures.dashboard.widgets.job_panel import if_ready, required
from cifeatures.wording import counted

FIRST_OVERLAID, SECONDS_TO_MEASURE = 5, 2


def restore(record: Record) -> None:
    session.history().make_current(record)
    data_form.restore(record.study)
    if isinstance(origin := record.study.source.origin, Recipe):
        concept_form.restore(origin)
    if record.run:
        search_form.restore(record.study, record.run.method)


def stage_of(run: SearchRun) -> str | int:
    """It changes when the run has more to show, but not at each step."""
    return "running" if run.job.is_running else len(run.frames)


def scored(records: list[Record]) -> dict[Record, Result]:
    """Each one's result, with both its trees grown."""
    results = {record: result for record in records if (result := record.result())}
    for result in results.values():
        _ = result.validation, result.study.plain
    return results


def forget_ticks(kept: set[int]) -> None:
    for key in map(str, list(st.session_state)):
        if key.startswith("overlay ") and int(key.split()[1]) not in kept:
            del st.session_state[key]


def show_record(record: Record, result: Result, overlaid: bool) -> bool:
    """Returns whether its curves are wanted."""
    badge = ":violet-badge[current] " if record is session.history().shown() else ""
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="medium"):
        wanted = st.checkbox(
            f"**Run {record.number}**",
            overlaid and record.run is not None,
            help="Tick to draw its search's curves, which leave out any edits."
            if record.run
            else "With no search, it has no curves.",
            disabled=record.run is None,
            width=110,
            **kept(f"overlay {record.number} {overlaid}"),
        )
        search = result.describe_search()
        if record.run and not record.run.job.is_over:
            search = search.replace("halted by hand", "unfinished")
        st.markdown(
            f"{badge}{markdown_text(search)}  \n:small[{markdown_text(record.study.describe())}]",
            width="stretch",
        )
        sizes = (
            counted(len(result.features), "feature"),
            counted(result.validation.classifier.n_nodes_, "node"),
        )
        scores = f"**{result.validation.accuracy:.1%}** ({record.study.plain.accuracy:.1%}"
        st.markdown(f"{scores} without)  \n:small[{', '.join(sizes)}]", width=175)
        # Not a callback, which Streamlit would keep, with the record, after the run is forgotten.
        if st.button(
            "Restore",
            key=f"restore {record.number}",
            help="Bring back its data, its controls and its result, with any edits.",
            icon=":material/history:",
        ):
            restore(record)
            st.rerun()
    return wanted


def show_curves(runs: dict[int, SearchRun]) -> None:
    """Fitness has other units for other methods and rows, so it is drawn only for like runs."""
    newest = next(iter(runs.values()))
    step_names = {run.method.step_name for run in runs.values()}
    step = step_names.pop() if len(step_names) == 1 else "step"
    fitness = {}

    def measure() -> dict[int, pd.Series]:
        seconds = SECONDS_TO_MEASURE / len(runs)
        return {number: run.validation_curve(seconds) for number, run in sorted(runs.items())}

    with curves:
        key = [(number, stage_of(run)) for number, run in runs.items()]
        accuracy = if_ready("Measuring the curves", key, n_cells, measure)
    if accuracy is None:
        return
    for number, run in sorted(runs.items()):
        frames = list(run.frames)
        steps = [frame.snapshot.step for frame in frames]
        if type(run.method) is type(newest.method) and run.study.choices == newest.study.choices:
            fitness[number] = pd.Series([frame.snapshot.best_fitness for frame in frames], steps)
    left, right = curves.columns(2, gap="large")
    method = newest.method
    with left:
        show_overlay(accuracy, step, "validation accuracy", ".2~%")
    with right:
        show_overlay(fitness, method.step_name, "best fitness")
    note = f"{'Higher' if method.higher_is_better else 'Lower'} is better."
    if len(fitness) < len(runs):
        note += f" Only runs with the method and data of run {max(runs)} share its scale."
    right.caption(note)
    if any(run.study.choices != newest.study.choices for run in runs.values()):
        left.caption("These runs differ in their data, so not all are scored on the same rows.")


heading = page_heading("Past runs")
records = sorted(session.history().records, key=lambda record: -record.number)
if not session.history().shown():
    st.info("Each search that you run will be listed here, to compare and to restore.")
    search_form.offer_run("Find features")
    st.stop()

with heading:
    current = session.history().shown() or records[0]
    navigation.next_step(f"Read the features of run {current.number}", "features", primary=False)
n_cells = max(record.study.n_cells for record in records)
states = [(record, record.edited, record.run and stage_of(record.run)) for record in records]
results = required("Scoring the runs", states, n_cells, lambda: scored(records))
forget_ticks({record.number for record in records})
curves = st.container()
st.caption(
    "Scores are **validation** accuracy, with the features and without. Choosing among runs uses "
    "those rows up, so the test rows are saved for Compare."
)
with st.container(gap="xsmall"):
    chosen = {
        record.number: record.run
        for place, (record, result) in enumerate(results.items())
        if show_record(record, result, place < FIRST_OVERLAID) and record.run
    }
st.caption(f"Up to {MAX_RUNS} runs are kept, or fewer of large tables.")
notices.offer_clearing()
if chosen:
    show_curves(chosen)
else:
    curves.info("Tick the runs of a search to overlay their curves.")
