"""Step 2: tune the search and watch it evolve."""

import streamlit as st

from cifeatures.dashboard import link_view, navigation, search_form, session
from cifeatures.dashboard.job import State
from cifeatures.dashboard.live_view import show_run
from cifeatures.dashboard.result import describe_method
from cifeatures.dashboard.results import current_study
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import markdown_text


def press(action: str) -> None:
    """Run and Step start a search if none is under way; a second click changes nothing."""
    run = session.run()
    if run and not run.is_over:
        getattr(run, action)()
    elif action in ("resume", "step"):
        search_form.start_run(session.study(), paused=action == "step")


def transport(state: State | None) -> None:
    under_way = state in (State.RUNNING, State.PAUSED)
    for label, action, icon, enabled, about in (
        ("Run", "resume", "play_arrow", state is not State.RUNNING, "Start, or go on."),
        ("Pause", "pause", "pause", state is State.RUNNING, "Wait, and look around."),
        ("Step", "step", "skip_next", True, "Take one step, then pause."),
        ("Stop", "stop", "stop", under_way, "End now, with the best so far."),
    ):
        st.button(
            label,
            help=about,
            icon=f":material/{icon}:",
            type="primary" if label == "Run" and state is not State.FINISHED else "secondary",
            disabled=not enabled,
            on_click=press,
            args=(action,),
        )
    search_form.speed_control()


def explain(study: Study) -> None:
    st.info("Press **Run** to watch the search, or **Step** to take one generation at a time.")
    st.markdown(
        "An **individual** is a few subsets of attributes, and each subset makes one feature. "
        "Its **fitness** says how well those features separate the classes and how simple they "
        "are. In each **generation** the fitter ones are crossed and mutated to make the next."
    )
    st.caption(markdown_text(study.describe()))


study, run = current_study(), session.run()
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
        st.space("stretch")
        if run and state is not State.FAILED:
            link_view.offer_link(run)
        if run and run.frames and state is State.FINISHED:
            navigation.next_step("Read the features", "features")
    if run is None:
        explain(study)
    elif state is State.FAILED:
        st.error(markdown_text(run.error), icon=":material/error:")
        navigation.next_step("Back to the data", "data", primary=False)
    else:
        run.speed = search_form.speed()
        link_view.confirm_link(run)
        show_run(run, moving)
        if search_form.chosen_method(study).get_params() != run.method.get_params():
            st.caption(":material/info: The settings have changed. They apply from the next run.")
        st.caption(markdown_text(f"{describe_method(run.method)} · {study.describe()}"))
