"""A value that a page needs, and that takes a while if the table is large."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import streamlit as st

from cifeatures.dashboard import job_view, session
from cifeatures.dashboard.job import called_off
from cifeatures.parallel.stopping import CalledOff, heeding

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

    def until_stopped() -> T | None:
        with suppress(CalledOff), heeding(called_off):
            return compute()
        return None

    return job_view.awaited(key, label, until_stopped)


def required(label: str, key: object, size: int, compute: Callable[[], T]) -> T:
    """As `if_ready`, but the page ends here until the value has arrived."""
    value = if_ready(label, key, size, compute)
    if value is None:
        st.stop()
    return value
