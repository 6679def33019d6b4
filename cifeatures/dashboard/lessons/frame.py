"""What every lesson has: a question to predict, a picture beside it, and two ways onward."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cifeatures.dashboard import data_form, navigation, search_form
from cifeatures.dashboard.study import Choices, Source, Study
from cifeatures.lessons.puzzle import SEED, Puzzle
from cifeatures.methods.registry import METHODS

T = TypeVar("T")


def use_style() -> None:
    st.html(Path(__file__).with_name("style.css"))


def draw(html: str) -> None:
    """`html` must hold no user's text."""
    html = f'<div class="ls">{html}</div>'
    if "<svg" in html:  # st.html is quicker, but it strips SVG
        st.markdown(html, unsafe_allow_html=True)
    else:
        st.html(html)


def begin(number: int) -> tuple[DeltaGenerator, DeltaGenerator]:
    """The column for words, and the one for the picture."""
    use_style()
    words, picture = st.columns([3, 7], gap="large")
    words.caption(f"Lesson {number} of {len(navigation.LESSONS)}")
    words.title(navigation.LESSONS[number - 1], anchor=False)
    return words, picture.container(key="picture")


def prepared(compute: Callable[[], T]) -> T:
    with st.spinner("Working it out. This happens only once."):
        return compute()


def kept(key: str, help: str) -> dict[str, Any]:
    """The options that give a control its line of help, and keep it through page switches."""
    return {"key": key, "help": help, "persist_state": "session"}


def progress_slider(key: str, n_stages: int) -> int:
    """Which of a search's stages to show, starting at the last."""
    step = 100 // (n_stages - 1)
    about = "From its first step to the last one that changed anything."
    return st.slider("Search progress", 0, 100, 100, step, "%d%%", **kept(key, about)) // step


def predict(
    question: str,
    options: Sequence[str],
    right: str,
    because: str,
    then_show: Mapping[str, Any] | None = None,
) -> bool:
    """Whether a guess is in. Making one sets the picture's controls to `then_show`."""
    with st.container(border=True, gap="xsmall", key="predict"):
        guess = st.radio(
            f"**Predict.** {question}",
            options,
            None,
            on_change=st.session_state.update,
            args=(then_show or {},),
            **kept(f"guess {question}", "Guess first. The picture then shows the answer."),
        )
        if guess == right:
            st.success(f"**Right.** {because}", icon=":material/check:")
        elif guess:
            st.info(f"**The answer: {right[0].lower()}{right[1:]}.** {because}")
    return guess is not None


def end(
    number: int, open_tool: Callable[[], str], next_part: Mapping[str, Any] | None = None
) -> None:
    """`open_tool` sets the full tool's controls, and names the page to go to.

    If the lesson has a part still to come, `next_part` has the controls' values for it.
    """
    with st.container(horizontal=True, gap="xsmall"):
        if next_part:
            st.button(
                "Next",
                type="primary",
                icon=":material/arrow_forward:",
                icon_position="right",
                on_click=st.session_state.update,
                args=(next_part,),
            )
        elif number < len(navigation.LESSONS):
            navigation.next_step("Next lesson", f"lesson_{number + 1}")
        else:
            navigation.next_step("Use your own data", "data")
        about = (
            "With this lesson's data and settings, in place of those there now. Uploads are kept."
        )
        if st.button("Open in the full tool", help=about):
            st.switch_page(navigation.page(open_tool()))


def search_in_tool(puzzle: Puzzle, method: str, paused: bool = False) -> str:
    """Start the same search on the same rows, for the Evolve page."""
    choices = Choices(Source.of(puzzle.sample), {}, {}, puzzle.training_share, SEED)
    study = Study.of(choices, puzzle.sample.read())
    data_form.restore(study)
    search_form.restore(study, method, METHODS[method]().set_params(random_state=SEED))
    search_form.start_run(study, paused)
    return "evolve"


def made_by(puzzle: Puzzle, *methods: str) -> None:
    rows = f"{len(puzzle.split.training):,} of {len(puzzle.y):,} rows for training"
    parts = [f"Sample: {puzzle.sample.title}", rows]
    if methods:
        titles = " and ".join(METHODS[name].title for name in methods)
        parts.append(f"{titles}, default settings, seed {SEED}")
    st.caption(" · ".join(parts))
