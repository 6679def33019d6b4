"""Step 2: tune the search and watch it evolve."""

import streamlit as st

from cifeatures.dashboard import navigation
from cifeatures.dashboard.forms import search_form
from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.result import describe_method
from cifeatures.dashboard.state import session
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.views import share_link
from cifeatures.dashboard.views.live import show_run
from cifeatures.dashboard.views.prerequisites import current_study
from cifeatures.dashboard.widgets.basics import show_caption, show_error
from cifeatures.methods.registry import METHODS, RECOMMENDED


def play() -> None:
    """It starts a search if none is under way, so a second click changes nothing."""
    if (run := session.run()) and not run.job.is_over:
        run.play()
    else:
        search_form.start_run(session.study())


def pause() -> None:
    if run := session.run():
        run.job.pause()


def step() -> None:
    """It never starts over, even if the search ended just before the click."""
    if run := current_run(session.study()):
        run.step()
    else:
        search_form.start_run(session.study(), paused=True)


def stop() -> None:
    if run := session.run():
        run.job.stop()


def start_over() -> None:
    if (run := session.run()) is None or run.job.is_over:
        search_form.start_run(session.study(), paused=True)


def current_run(study: Study) -> SearchRun | None:
    """The latest run, unless it is of other data or came to nothing."""
    run = session.run()
    if run and run.study.choices == study.choices and (run.frames or not run.job.is_over):
        return run
    return None


def playback_controls(run: SearchRun | None, running: bool, is_over: bool, may_start: bool) -> None:
    is_playing, is_under_way = bool(run and running and run.is_playing), bool(run) and not is_over
    may_run = not is_playing and (is_under_way or may_start)
    may_step = is_under_way or (may_start and not run)
    controls = [
        ("Run", play, "play_arrow", may_run, "Start, or go on."),
        ("Pause", pause, "pause", is_playing, "Wait, and look around."),
        ("Step", step, "skip_next", may_step, "One step, then pause."),
        ("Stop", stop, "stop", is_under_way, "End now, with the best so far."),
    ]
    if is_over:
        about = "Start a new run, paused at its first step. This one is kept under Past runs."
        controls[1] = ("Restart", start_over, "replay", may_start, about)
    for label, action, icon, enabled, about in controls:
        st.button(
            label,
            help=about,
            icon=f":material/{icon}:",
            type="primary" if label == "Run" and not is_over else "secondary",
            disabled=not enabled,
            on_click=action,
        )
    search_form.speed_control()


def offer_default_search(problem: str) -> None:
    show_error(problem)
    with st.container(horizontal=True):
        if not isinstance(method, METHODS[RECOMMENDED]):
            search_form.offer_run("Use the default search", RECOMMENDED)
        navigation.next_step("Back to the data", "data", primary=False)


def repeat() -> None:
    """A second click finds the settings already in use, and changes nothing."""
    study, run = session.study(), session.run()
    if run and search_form.chosen_method(study).get_params() != run.method.get_params():
        search_form.start_run(study)


def offer_repeat(run: SearchRun) -> None:
    if type(method) is type(run.method):
        label = f"Repeat with {markdown_text(search_form.differences(method, run.method))}"
        note = "This run's curves will stay behind the new ones."
    else:
        label, note = f"Run {method.title}", "This run is kept under Past runs."
    st.button(label, "repeat", on_click=repeat, type="primary", icon=":material/replay:")
    st.caption(f"The settings have changed. {note}")


def explain(study: Study) -> None:
    st.info("Press **Run** to watch the search, or **Step** to take one generation at a time.")
    st.markdown(
        "An **individual** is a few subsets of attributes, and each subset makes one feature. "
        "Its **fitness** says how well those features separate the classes and how simple they "
        "are. In each **generation** the fitter ones are crossed and mutated to make the next."
    )
    show_caption(study.describe())


study = current_study()
latest, run = session.run(), current_run(study)
running, is_over = (run.job.is_running, run.job.is_over) if run else (False, False)

settings, stage = st.container(key="stage-first").columns([1, 3], gap="large")
method = search_form.chosen_method(study)
is_applicable = not (method.two_classes_only and len(study.classes) > 2)
with stage:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        playback_controls(run, running, is_over, is_applicable)
        st.space("stretch")
        if run:
            share_link.offer_link(run)
        if is_over:
            navigation.next_step("Read the features", "features")
    if not is_applicable:
        offer_default_search(
            f"{method.title} needs two classes, and this target has {len(study.classes)}. The "
            "default search takes any number, or you can choose a positive class on the Data page."
        )
    elif latest and latest.job.error and latest.study.choices == study.choices:
        offer_default_search(latest.job.error)
    elif run is None:
        explain(study)

with settings:  # after the offer, which could not set a control that was already drawn
    st.title("Evolve", anchor=False)
    with st.container(gap="xsmall"):
        search_form.method_controls(study)

with stage:
    if run:
        run.speed = search_form.speed()
        share_link.confirm_link(run)
        previous = session.history().comparable_to(run)
        with st.container(horizontal=True, vertical_alignment="center", key="comparing"):
            if is_applicable and method.get_params() != run.method.get_params():
                offer_repeat(run)
            elif previous and previous.run:
                changes = markdown_text(search_form.differences(previous.run.method, run.method))
                st.caption(
                    f":orange[**━**] The orange curves are run {previous.number}, with {changes}."
                )
        show_run(run, running, previous.run if previous else None)
        show_caption(f"{describe_method(run.method)} · {study.describe()}")
