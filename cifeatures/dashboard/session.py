"""One person's state, which outlives page switches."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from cifeatures.dashboard.run import Run
from cifeatures.dashboard.study import Choices, Result, Source, Study
from cifeatures.data.samples import FIRST_SAMPLE

T = TypeVar("T")


def source() -> Source:
    """What the Data page is working on. It becomes part of the study only once it is usable."""
    return st.session_state.setdefault("source", Source.of(FIRST_SAMPLE))


def choose_source(chosen: Source) -> None:
    st.session_state["source"] = chosen


def study() -> Study:
    if "study" not in st.session_state:
        choices = Choices(Source.of(FIRST_SAMPLE), training_share=FIRST_SAMPLE.training_share)
        st.session_state["study"] = Study.of(choices, FIRST_SAMPLE.read())
    return st.session_state["study"]


def adopt_study(new: Study) -> None:
    """Switch to `new`. A search of the old data stops, and its result stays until the next run."""
    st.session_state["study"] = new
    if (current := run()) and current.study.choices != new.choices:
        current.stop()


def run() -> Run | None:
    return st.session_state.get("run")


def adopt_run(new: Run) -> None:
    if current := run():
        current.stop()
    st.session_state["earlier result"] = result()
    st.session_state["run"] = new


def result() -> Result | None:
    """The latest run's result or, if that run came to nothing, the one before it."""
    current = run()
    return (current.result() if current else None) or st.session_state.get("earlier result")


def remember(slot: str, key: object, compute: Callable[[], T]) -> T:
    """`compute()`, redone only when `key` changes. Unlike st.cache_data, it is never shared."""
    kept: tuple[object, Any] | None = st.session_state.get(f"remembered {slot}")
    if kept is None or kept[0] != key:
        kept = st.session_state[f"remembered {slot}"] = (key, compute())
    return kept[1]
