"""Starting, watching and stopping background work from a page."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st

from cifeatures.dashboard.job import Job, State
from cifeatures.dashboard.text import markdown_text

SECONDS_BETWEEN_UPDATES = 1.0  # a redraw takes the processor from the work

T = TypeVar("T")


@dataclass(eq=False)
class Work(Generic[T]):
    """A job, with what a page says about it."""

    job: Job[T]
    total: int  # how many results to expect
    unit: str  # what they are, such as "folds"
    made_by: str  # the data and settings, as plain text
    about: Any = None  # whatever the page needs in order to draw the results
    is_final: bool = False  # the page will not redraw by itself, so a download stays valid


def work_in(slot: str) -> Work | None:
    return st.session_state.get(f"work {slot}")


def start(
    slot: str,
    source: Iterator[Any],
    total: int,
    unit: str,
    made_by: str,
    about: Any = None,
    ended: threading.Event | None = None,
) -> None:
    """Replace the work in `slot`, which outlives page switches, and redraw the page."""
    discard(slot)
    st.session_state[f"work {slot}"] = Work(Job(source, ended), total, unit, made_by, about)
    st.rerun()


def discard(slot: str) -> None:
    if work := st.session_state.pop(f"work {slot}", None):
        work.job.stop()


def buttons(slot: str, label: str, help: str, disabled: bool = False) -> bool:
    """A button to start, which is the result, and one to stop."""
    work = work_in(slot)
    moving = work is not None and work.job.is_moving
    pressed = st.button(
        label,
        key=f"{slot} start",
        help=help,
        type="primary",
        icon=":material/play_arrow:",
        disabled=moving or disabled,
    )
    st.button(
        "Stop",
        key=f"{slot} stop",
        help="Keeps what has arrived.",
        icon=":material/stop:",
        disabled=not moving,
        on_click=work.job.stop if work else None,
    )
    st.session_state[f"drawn moving {slot}"] = moving
    return pressed


def follow(slot: str, draw: Callable[[Work[T], list[T]], None]) -> None:
    """Call `draw` with the results so far, again and again until the job is over.

    It goes after `buttons`, which are redrawn then. Charts in `draw` should be Vega-Lite.
    """
    if work := work_in(slot):
        moving = st.session_state[f"drawn moving {slot}"]
        every = SECONDS_BETWEEN_UPDATES if moving else None
        with st.container():
            st.fragment(_update, run_every=every)(work, draw, moving)


def _update(work: Work[T], draw: Callable[[Work[T], list[T]], None], moving: bool) -> None:
    job = work.job
    job.tend()
    if moving and not job.is_moving:
        st.rerun()
    work.is_final, results = not moving, list(job.results)
    count = f"{len(results):,} of {work.total:,} {work.unit}"
    if job.state is State.FAILED:
        st.error(markdown_text(job.error), icon=":material/error:")
    elif moving:
        st.progress(min(len(results) / work.total, 1.0), f"Running: {count}")
    else:
        st.progress(
            min(len(results) / work.total, 1.0),
            f"{'Stopped' if len(results) < work.total else 'Finished'}: {count}",
        )
    st.caption(markdown_text(work.made_by))
    if results:
        draw(work, results)
