"""The part of the Evolve page that redraws while a search runs, and replays it afterwards."""

from functools import partial
from html import escape

import pyarrow as pa
import streamlit as st

from cifeatures.dashboard.charts import live_charts
from cifeatures.dashboard.jobs.run import MAX_CELLS_VALIDATED_LIVE, Frame, SearchRun
from cifeatures.dashboard.state import session
from cifeatures.dashboard.views.population import fitness_text, show_member, show_population
from cifeatures.dashboard.views.story import show_story
from cifeatures.dashboard.widgets.excerpts import short_formula, show_formulas
from cifeatures.dashboard.widgets.job_panel import if_ready, poll, queue_notice
from cifeatures.methods.base import Snapshot
from cifeatures.wording import LONG_SECONDS, rough_time

SECONDS_BETWEEN_UPDATES, SECONDS_TO_MEASURE = 0.1, 0.3
PANE_HEIGHT = 355
STARTING = "Starting. The first run after installing also compiles, which takes some seconds."


def show_run(run: SearchRun, running: bool, previous: SearchRun | None = None) -> None:
    """`running` is what the rest of the page was drawn for. Only then is the run polled.

    The curves of `previous` are drawn behind this run's.
    """
    update = partial(_update, run, running, list(previous.frames) if previous else [])
    with st.container(gap="xsmall"):
        poll(run.job, running, update, SECONDS_BETWEEN_UPDATES)


def _update(run: SearchRun, running: bool, previous: list[Frame]) -> None:
    frames = list(run.frames)
    if not frames:
        paused = f"Paused before the first {run.method.step_name}."
        st.info((queue_notice(run.job) or STARTING) if running else paused)
        return
    position = len(frames) - 1 if run.replayed is None else run.replayed
    frame, snapshot = frames[position], frames[position].snapshot
    headline, replay = st.container(key="headline").columns(2, vertical_alignment="center")
    headline.markdown(_status(run, frames[-1]))
    if not running and len(frames) > 1:
        with replay:
            _offer_replay(run, frames, position)

    left, right = st.columns([5, 6], gap="medium")
    with left.container(gap="xsmall"):
        if snapshot.beam:
            _show_beam(run, frames, position)
        else:
            show_population(run, frames, position)
    if not running:
        with st.container(gap="xsmall"):
            examine = partial(_examine, run, frame)
            formulas = if_ready("Growing a tree", snapshot, run.study.n_cells, examine)
            if formulas is not None:
                st.caption(f"The features kept at {run.name_of(snapshot)}")
                if_none = "No interaction found." if snapshot.stop_reason else "No features yet."
                show_formulas(formulas, if_none)
    with right.container(gap="xsmall"):
        with st.container(gap="xxsmall", height=PANE_HEIGHT, border=False, key="pane"):
            if run.picked is not None and snapshot.population:
                show_member(run, frames[: position + 1], run.picked)
            else:
                history = live_charts.history(frames, frame, previous)
                _show_fitness(run, snapshot, history)
                _show_validation(run, frames[: position + 1], history)
        show_story(run, frames, position)


def _offer_replay(run: SearchRun, frames: list[Frame], position: int) -> None:
    steps = [
        f"start {place}" if frame.snapshot.is_partial else frame.snapshot.step
        for place, frame in enumerate(frames, start=1)
    ]
    key = _replay_key(run, len(frames))
    st.session_state[key] = steps[position]  # a click on the story moves it too
    label = f"Replay any {run.method.step_name}"
    st.select_slider(label, steps, key=key, on_change=_replay, args=(key, steps))


def _replay(key: str, steps: list[str | int]) -> None:
    """A slider that has left the page can still report its old value, which must pause nothing."""
    run = session.run()
    if run and not run.job.is_running and key == _replay_key(run, len(run.frames)):
        run.replay(steps.index(st.session_state[key]))


def _replay_key(run: SearchRun, n_frames: int) -> str:
    return f"replay {run.job.ticket.number} {n_frames}"


def _examine(run: SearchRun, frame: Frame) -> dict[str, str]:
    """The formulas by name. On the way, it measures what the live view had no time for."""
    if run.study.n_cells <= MAX_CELLS_VALIDATED_LIVE:
        run.validation_curve(SECONDS_TO_MEASURE)
    _ = run.result(), run.validation(frame), run.study.plain
    return {feature.name: feature.formula for feature in frame.snapshot.representation.features}


def _status(run: SearchRun, latest: Frame) -> str:
    step = f"{run.method.step_name} {latest.snapshot.step}"
    if latest.snapshot.is_partial:
        seeding = "seeding the first population"
        if run.job.is_over:
            return f"**Stopped while {seeding}.** The best so far is kept."
        status = f"Paused while {seeding}" if run.job.is_paused else seeding.capitalize()
        return f"**{status}.** {queue_notice(run.job) or ''}"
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


def _show_beam(run: SearchRun, frames: list[Frame], position: int) -> None:
    snapshot, earlier = frames[position].snapshot, frames[position - 1].snapshot
    step = run.name_of(snapshot)
    st.caption(f"The candidates after {step}, best first, with their {run.method.fitness_label}.")
    st.html(_beam_table(snapshot, earlier if position else None))


def _beam_table(snapshot: Snapshot, earlier: Snapshot | None) -> str:
    """The ranked features, with a bar for each score and a mark on those that have just entered."""
    known = {formula for formula, _ in earlier.beam} if earlier else set()
    longest = max(abs(score) for _, score in snapshot.beam) or 1
    rows = "".join(
        f'<tr class="{"" if formula in known else "new"}"><th>{rank}</th>'
        f'<td title="{escape(short_formula(formula))}">{escape(short_formula(formula))}</td>'
        f"<td>{'' if formula in known else 'new'}</td><td>{score:.3f}</td>"
        f'<td><div style="width:{abs(score) / longest:.0%}"></div></td></tr>'
        for rank, (formula, score) in enumerate(snapshot.beam, start=1)
    )
    return f'<div class="ci-beam"><table>{rows}</table></div>'


def _show_fitness(run: SearchRun, snapshot: Snapshot, history: pa.Table) -> None:
    method, terms = run.method, snapshot.terms
    best, mean = fitness_text(snapshot.best_fitness), fitness_text(snapshot.mean_fitness)
    better = "Higher" if method.higher_is_better else "Lower"
    st.caption(
        f"Best {method.fitness_label} **{best}**, mean {mean}. {better} is better.",
        help=" + ".join(f"{term} {value:.4g}" for term, value in terms.items()),
    )
    live_charts.show_fitness(history, list(terms), method.step_name)


def _show_validation(run: SearchRun, frames: list[Frame], history: pa.Table) -> None:
    measured = [frame.validation for frame in frames if frame.validation is not None]
    if not measured or (run.job.is_running and not run.validates_live):
        st.info("On a table this large, accuracy is measured when the search pauses or ends.")
        return
    st.caption(
        f"Validation accuracy **{measured[-1]:.1%}**. Not the final score.",
        help="The search never sees these rows, but you tune to them. Compare tests on others.",
    )
    plain, step_name = run.study.plain.accuracy, run.method.step_name
    live_charts.show_validation(history, plain, step_name, is_sparse=not run.validates_live)
