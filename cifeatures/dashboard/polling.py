"""Redrawing part of a page while a job moves, less often when many people are watching."""

import time
from collections.abc import Callable
from functools import partial
from uuid import uuid4

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cifeatures.dashboard.job import Job

# Redraws run in the server's one process, so all the watchers share about this many a second.
REDRAWS_A_SECOND = 12
SECONDS_REMEMBERED = 5
_last_redraw: dict[int, float] = {}  # by visitor


def visitor_is_here() -> Callable[[], bool]:
    """A test, for any thread to make, of whether this visitor's tab is still connected."""
    context = get_script_run_ctx(suppress_warning=True)
    if context is None:  # no server is running
        return lambda: True
    return partial(st.runtime.get_instance().is_active_session, context.session_id)


def poll(job: Job, moving: bool, draw: Callable[[], None], seconds: float) -> None:
    """Call `draw` now and, while the job moves, again at most once in `seconds`.

    `moving` is what the rest of the page was drawn for. When it changes, all is redrawn.
    """
    every = _pace(seconds) if moving else None

    def redraw() -> None:
        job.tend()
        if every and not (job.is_moving and 1 / 3 < _pace(seconds) / every < 3):
            st.rerun()  # only a whole page can change its buttons or its pace
        draw()

    if moving:
        # Streamlit drops a page's unsent output if a late timer of the page before can still
        # find its fragment, which it does by name. A click would then seem to do nothing.
        redraw.__qualname__ += uuid4().hex
    st.fragment(redraw, run_every=every)()


def queue_notice(job: Job) -> str | None:
    if place := job.place_in_queue:
        return f"The server is busy. You are number {place} in the queue."
    return None


def _pace(seconds: float) -> float:
    now = _last_redraw[st.session_state.setdefault("watcher", uuid4().int)] = time.monotonic()
    for watcher, then in _last_redraw.copy().items():
        if now - then > SECONDS_REMEMBERED:
            _last_redraw.pop(watcher, None)
    return max(seconds, len(_last_redraw) / REDRAWS_A_SECOND)
