"""The part of the Evolve page that redraws while a search runs, and replays it afterwards."""

from functools import partial

import pyarrow as pa
import streamlit as st

from cifeatures.dashboard import live_charts
from cifeatures.dashboard.excerpts import show_formulas
from cifeatures.dashboard.jobs.panel import if_ready, poll, queue_notice
from cifeatures.dashboard.jobs.run import Frame, Run
from cifeatures.methods.base import Snapshot
from cifeatures.wording import LONG_SECONDS, rough_time

SECONDS_BETWEEN_UPDATES = 0.1
CHART_HEIGHT = 250
STARTING = "Starting. The first run after installing also compiles, which takes some seconds."


def show_run(run: Run, moving: bool) -> None:
    """`moving` is what the rest of the page was drawn for. Only then is the run polled."""
    with st.container(gap="xsmall"):
        poll(run.job, moving, partial(_update, run, moving), SECONDS_BETWEEN_UPDATES)


def _update(run: Run, moving: bool) -> None:
    frames = list(run.frames)
    if not frames:
        paused = f"Paused before the first {run.method.step_name}."
        st.info((queue_notice(run.job) or STARTING) if moving else paused)
        return
    headline, replay = st.container(key="headline").columns([6, 5], vertical_alignment="center")
    headline.markdown(_status(run, frames[-1]))
    position = last = len(frames) - 1
    if not moving and last > 0:
        steps = [frame.snapshot.step for frame in frames]
        label, key = f"Replay any {run.method.step_name}", f"replay {run.job.ticket.number} {last}"
        position = steps.index(replay.select_slider(label, steps, steps[-1], key=key))
    _show_best(run, frames, position)
    fitness, validation = st.columns([6, 5])
    history = live_charts.history(frames, frames[position])
    with fitness:
        _show_fitness(run, frames[position].snapshot, history)
    if moving:
        with validation:
            _show_validation(run, frames[: position + 1], history)
        return
    snapshot, examine = frames[position].snapshot, partial(_examine, run, frames[position])
    with validation:
        formulas = if_ready("Growing a tree", snapshot, run.study.n_cells, examine)
        if formulas is None:
            return
        history = live_charts.history(frames, frames[position])  # now with this frame's accuracy
        _show_validation(run, frames[: position + 1], history)
    show_formulas(formulas, "No interaction found." if snapshot.stop_reason else "No features yet.")


def _examine(run: Run, frame: Frame) -> dict[str, str]:
    """The formulas by name. On the way, it measures what the live view had no time for."""
    _ = run.result(), run.validation(frame), run.study.plain
    return {feature.name: feature.formula for feature in frame.snapshot.representation.features}


def _status(run: Run, latest: Frame) -> str:
    step = f"{run.method.step_name} {latest.snapshot.step}"
    if latest.snapshot.stop_reason:
        return f"**Finished at {step}**, because {latest.snapshot.stop_reason}."
    if run.job.is_over:
        return f"**Stopped at {step}.** The best so far is kept."
    status = f"Paused at {step}" if run.job.is_paused else step.capitalize()
    if notice := queue_notice(run.job):
        return f"**{status}.** {notice}"
    if run.seconds_left > LONG_SECONDS:
        left = rough_time(run.seconds_left)
        return f"**{status}.** It may end sooner, but its limit is {left} away."
    return f"**{status}**"


def _show_best(run: Run, frames: list[Frame], position: int) -> None:
    snapshot = frames[position].snapshot
    step = f"{run.method.step_name} {snapshot.step}"
    if snapshot.beam:
        st.caption(
            f"The candidates after {step}, best first, with their {run.method.fitness_label}."
        )
        st.html(
            live_charts.beam_table(snapshot, frames[position - 1].snapshot if position else None)
        )
    else:
        st.caption(
            f"The best individual of {step}. Each subset makes a feature; those that are constant "
            "or repeat another column are dropped afterwards."
        )
        n_rows = max(5, *(len(frame.snapshot.subsets) for frame in frames))
        st.html(live_charts.individual_grid(snapshot, list(run.study.dataset.X.columns), n_rows))


def _show_fitness(run: Run, snapshot: Snapshot, history: pa.Table) -> None:
    method, digits = run.method, 3 if snapshot.mean_fitness < 10 else 1
    st.caption(
        f"Best **{snapshot.best_fitness:,.{digits}f}**, mean {snapshot.mean_fitness:,.{digits}f}. "
        f"{'Higher' if method.higher_is_better else 'Lower'} is better.",
        help=" + ".join(f"{term} {value:.4g}" for term, value in snapshot.terms.items()),
    )
    chart = live_charts.fitness_chart(list(snapshot.terms), method.fitness_label, method.step_name)
    st.vega_lite_chart(history, chart, height=CHART_HEIGHT)


def _show_validation(run: Run, frames: list[Frame], history: pa.Table) -> None:
    measured = [frame.validation for frame in frames if frame.validation is not None]
    if not measured or (run.job.is_moving and not run.validates_live):
        st.info("On a table this large, accuracy is measured when the search pauses or ends.")
        return
    st.caption(
        f"Validation accuracy **{measured[-1]:.1%}**. Not the final score.",
        help="The search never sees these rows, but you tune to them. Compare tests on others.",
    )
    chart = live_charts.validation_chart(
        run.study.plain_validation, run.method.step_name, not run.validates_live
    )
    st.vega_lite_chart(history, chart, height=CHART_HEIGHT)
