"""Step 2: tune the search and watch it evolve."""

import streamlit as st

from cifeatures.dashboard import live_charts, navigation, search_form, session
from cifeatures.dashboard.run import Frame, Run, State
from cifeatures.dashboard.study import Study, describe_method
from cifeatures.dashboard.text import markdown_text

SECONDS_BETWEEN_UPDATES = 0.1


def press(action: str) -> None:
    """Run and Step start a search if none is under way; a second click changes nothing."""
    run = session.run()
    if run and not run.is_over:
        getattr(run, action)()
    elif action in ("resume", "step"):
        search_form.start_run(session.study(), paused=action == "step")


def transport(state: State | None) -> None:
    under_way = state in (State.RUNNING, State.PAUSED)
    for label, action, icon, enabled in (
        ("Run", "resume", "play_arrow", state is not State.RUNNING),
        ("Pause", "pause", "pause", state is State.RUNNING),
        ("Step", "step", "skip_next", True),
        ("Stop", "stop", "stop", under_way),
    ):
        st.button(
            label,
            icon=f":material/{icon}:",
            type="primary" if label == "Run" and state is not State.FINISHED else "secondary",
            disabled=not enabled,
            on_click=press,
            args=(action,),
        )
    search_form.speed_control()


def live_view(run: Run, moving: bool) -> None:
    run.tend()
    if moving and not run.is_moving:
        st.rerun()  # the buttons change, and polling ends
    frames = list(run.frames)
    if not frames:
        st.info("Starting. The first run after installing also compiles, which takes some seconds.")
        return
    headline, replay = st.container(key="headline").columns([6, 5], vertical_alignment="center")
    headline.markdown(status(run, frames[-1]))
    shown = frames[-1]
    if not moving and len(frames) > 1:
        last = len(frames) - 1
        shown = frames[
            replay.slider("Replay a generation", 0, last, last, key=f"replay {id(run)} {last}")
        ]
        run.validation(shown)
    draw(run, frames, shown)
    if not moving:
        features = shown.snapshot.representation.features
        lines = "\n".join(f"{feature.name}: {feature.formula}" for feature in features)
        st.code(lines or "No interaction found.", language=None, wrap_lines=True)


def status(run: Run, latest: Frame) -> str:
    step, reason = latest.snapshot.step, latest.snapshot.stop_reason
    if reason:
        return f"**Finished at generation {step}**, because {reason}."
    if run.state is State.FINISHED:
        return f"**Stopped at generation {step}.** The best so far is kept."
    return f"**{'Paused at generation' if run.state is State.PAUSED else 'Generation'} {step}**"


def draw(run: Run, frames: list[Frame], shown: Frame) -> None:
    snapshot, label = shown.snapshot, run.method.fitness_label
    n_rows = max(5, *(len(frame.snapshot.subsets) for frame in frames))
    st.caption(
        f"The best individual of generation {snapshot.step}. Each subset makes a feature; those "
        "that are constant or repeat another column are dropped afterwards."
    )
    st.html(live_charts.individual_grid(snapshot, list(run.study.dataset.X.columns), n_rows))
    history = live_charts.history(frames, shown)
    digits = 3 if snapshot.mean_fitness < 10 else 1
    fitness, validation = st.columns([6, 5])
    fitness.caption(
        f"Best fitness **{snapshot.best_fitness:,.{digits}f}**, "
        f"mean {snapshot.mean_fitness:,.{digits}f}. Lower is better.",
        help=" + ".join(f"{term} {value:.4g}" for term, value in snapshot.terms.items()),
    )
    fitness.vega_lite_chart(
        history, live_charts.fitness_chart(list(snapshot.terms), label), height=250
    )
    accuracy = history["validation"].ffill()[history["generation"] == snapshot.step].iloc[0]
    validation.caption(
        f"Validation accuracy **{accuracy:.1%}**. Not the final score.",
        help="The search never sees these rows, but you tune to them. Compare tests on others.",
    )
    validation.vega_lite_chart(
        history, live_charts.validation_chart(run.study.plain_validation), height=250
    )


def explain(study: Study) -> None:
    st.info("Press **Run** to watch the search, or **Step** to take one generation at a time.")
    st.markdown(
        "An **individual** is a few subsets of attributes, and each subset makes one feature. "
        "Its **fitness** says how well those features separate the classes and how simple they "
        "are. In each **generation** the fitter ones are crossed and mutated to make the next."
    )
    st.caption(markdown_text(study.describe()))


study, run = session.study(), session.run()
if run and (run.study.choices != study.choices or (run.state is State.FINISHED and not run.frames)):
    run = None
state, moving = (run.state, run.is_moving) if run else (None, False)

settings, stage = st.columns([1, 3], gap="large")
with settings:
    st.title("Evolve")
    with st.container(gap="xsmall"):
        search_form.method_controls(study)

with stage:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        transport(state)
        if run and run.frames and state is State.FINISHED:
            st.space("stretch")
            navigation.next_step("Read the features", "features")
    if run is None:
        explain(study)
    elif state is State.FAILED:
        st.error(markdown_text(run.error), icon=":material/error:")
        navigation.next_step("Back to the data", "data", primary=False)
    else:
        run.speed = search_form.speed()
        with st.container(gap="xsmall"):
            st.fragment(live_view, run_every=SECONDS_BETWEEN_UPDATES if moving else None)(
                run, moving
            )
        if search_form.chosen_method(study).get_params() != run.method.get_params():
            st.caption(":material/info: The settings have changed. They apply from the next run.")
        st.caption(markdown_text(f"{describe_method(run.method)} · {study.describe()}"))
