"""What every lesson has: a question to predict, a picture beside it, and two ways onward."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cifeatures.dashboard import navigation
from cifeatures.dashboard.forms import search_form
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.widgets.basics import kept
from cifeatures.lessons.puzzle import SEED, PuzzleData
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


def begin(number: int) -> tuple[DeltaGenerator, DeltaGenerator, DeltaGenerator]:
    """The places for words, for the picture and for the ways onward. A phone stacks them."""
    use_style()
    with st.container(key="lesson"):
        words, picture, onward = (st.container(key=key) for key in ("words", "picture", "onward"))
    words.caption(f"Lesson {number} of {len(navigation.LESSONS)}")
    words.title(navigation.LESSONS[number - 1], anchor=False)
    return words, picture, onward


def prepared(compute: Callable[[], T]) -> T:
    with st.spinner("Working it out. This happens only once."):
        return compute()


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
    evidence: str = "",
) -> bool:
    """Whether a guess is in. Making one sets the picture's controls to `then_show`.

    `because` must be true beside any picture. `evidence` is about that one, and goes with it.
    """
    then_show = then_show or {}
    is_shown = all(_same(st.session_state.get(key), value) for key, value in then_show.items())
    reason = f"{evidence} {because}" if is_shown else because
    with st.container(border=True, gap="xsmall", key="predict"):
        guess = st.radio(
            f"**Predict.** {question}",
            options,
            None,
            on_change=st.session_state.update,
            args=(then_show,),
            **kept(f"guess {question}", "Guess first. The picture then shows the answer."),
        )
        if guess == right:
            st.success(f"**Right.** {reason}", icon=":material/check:")
        elif guess:
            st.info(f"**The answer is “{right}”.** {reason}")
        if guess and evidence and not is_shown:
            st.button(
                "Show the answer's picture",
                type="tertiary",
                icon=":material/replay:",
                on_click=st.session_state.update,
                args=(then_show,),
            )
    return guess is not None


def _same(value: Any, wanted: Any) -> bool:
    return set(value or ()) == set(wanted) if isinstance(wanted, list) else value == wanted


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


def search_in_tool(puzzle: PuzzleData, method: str, paused: bool = False) -> str:
    """Start the same search on the same rows, for the Evolve page."""
    study = Study.of_sample(puzzle.sample, puzzle.training_share, SEED)
    search_form.start_default_run(study, method, paused)
    return "evolve"


def made_by(puzzle: PuzzleData, *methods: str) -> None:
    rows = f"{len(puzzle.split.training):,} of {len(puzzle.y):,} rows for training"
    parts = [f"Sample: {puzzle.sample.title}", rows]
    if methods:
        titles = " and ".join(METHODS[name].title for name in methods)
        parts.append(f"{titles}, default settings, seed {SEED}")
    st.caption(" · ".join(parts))
