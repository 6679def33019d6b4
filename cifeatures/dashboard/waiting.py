"""A value that a page needs, and that takes a while if the table is large."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from cifeatures.dashboard import job_view, session

SMALL = 60_000  # cells of a table or bytes of a file: work on these is not worth a queue

T = TypeVar("T")


def if_ready(label: str, key: object, size: int, compute: Callable[[], T]) -> T | None:
    """`compute()`, kept until `key` changes, or None in place of a notice with a Stop button.

    `compute` may run on another thread, so it must not call Streamlit.
    """
    if size <= SMALL:
        job_view.discard(label)
        with st.spinner(label):  # a first launch may still be compiling
            return session.remember(label, key, compute)

    st.session_state.setdefault("awaited", set()).add(label)
    return job_view.awaited(key, label, compute)


def give_up() -> None:
    """End the work on every value that has not arrived. A page that needs one will ask again."""
    for label in st.session_state.get("awaited", ()):
        if (work := job_view.work_in(label)) and work.job.is_moving:
            job_view.discard(label)


def required(label: str, key: object, size: int, compute: Callable[[], T]) -> T:
    """As `if_ready`, but the page ends here until the value has arrived."""
    value = if_ready(label, key, size, compute)
    if value is None:
        st.stop()
    return value
