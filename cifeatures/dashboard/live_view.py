"""The part of the Evolve page that redraws while a search runs, and replays it afterwards."""

from functools import partial

import streamlit as st

from cifeatures.dashboard import live_charts
from cifeatures.dashboard.job import State
from cifeatures.dashboard.polling import poll, queue_notice
from cifeatures.dashboard.run import Frame, Run

SECONDS_BETWEEN_UPDATES = 0.1
CHART_HEIGHT = 250
STARTING = "Starting. The first run after installing also compiles, which takes some seconds."


def show_run(run: Run, moving: bool) -> None:
    """`moving` is what the rest of the page was drawn for. Only then is the run polled."""
    with st.container(gap="xsmall"):
        poll(run, moving, partial(_update, run, moving), SECONDS_BETWEEN_UPDATES)


def _update(run: Run, moving: bool) -> None:
    frames = list(run.frames)
    if not frames:
        st.info(queue_notice(run) or STARTING)
        return
    headline, replay = st.container(key="headline").columns([6, 5], vertical_alignment="center")
    headline.markdown(_status(run, frames[-1]))
    position = last = len(frames) - 1
    if not moving and last > 0:
        position = replay.select_slider(
            f"Replay any {run.method.step_name}",
            range(len(frames)),
            last,
            lambda position: str(frames[position].snapshot.step),
            key=f"replay {id(run)} {last}",
        )
    if not moving:
        run.validation(frames[position])
    _show_best(run, frames, position)
    _show_curves(run, frames, frames[position])
    if not moving:
        features = frames[position].snapshot.representation.features
        lines = "\n".join(f"{feature.name}: {feature.formula}" for feature in features)
        nothing = (
            "No interaction found." if frames[position].snapshot.stop_reason else "No features yet."
        )
        st.code(lines or nothing, language=None, wrap_lines=True)


def _status(run: Run, latest: Frame) -> str:
    step = f"{run.method.step_name} {latest.snapshot.step}"
    if latest.snapshot.stop_reason:
        return f"**Finished at {step}**, because {latest.snapshot.stop_reason}."
    if run.state is State.FINISHED:
        return f"**Stopped at {step}.** The best so far is kept."
    status = f"Paused at {step}" if run.state is State.PAUSED else step.capitalize()
    return f"**{status}** {queue_notice(run) or ''}"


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


def _show_curves(run: Run, frames: list[Frame], shown: Frame) -> None:
    snapshot, method = shown.snapshot, run.method
    history = live_charts.history(frames, shown)
    fitness, validation = st.columns([6, 5])
    digits = 3 if snapshot.mean_fitness < 10 else 1
    fitness.caption(
        f"Best **{snapshot.best_fitness:,.{digits}f}**, mean {snapshot.mean_fitness:,.{digits}f}. "
        f"{'Higher' if method.higher_is_better else 'Lower'} is better.",
        help=" + ".join(f"{term} {value:.4g}" for term, value in snapshot.terms.items()),
    )
    chart = live_charts.fitness_chart(list(snapshot.terms), method.fitness_label, method.step_name)
    fitness.vega_lite_chart(history, chart, height=CHART_HEIGHT)

    accuracy = history["validation"].ffill()[history["step"] == snapshot.step].iloc[0]
    validation.caption(
        f"Validation accuracy **{accuracy:.1%}**. Not the final score.",
        help="The search never sees these rows, but you tune to them. Compare tests on others.",
    )
    chart = live_charts.validation_chart(run.study.plain_validation, method.step_name)
    validation.vega_lite_chart(history, chart, height=CHART_HEIGHT)
