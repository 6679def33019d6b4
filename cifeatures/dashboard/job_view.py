"""Starting, watching and stopping background work from a page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import streamlit as st

from cifeatures.dashboard.job import Job, State
from cifeatures.dashboard.polling import poll, queue_notice, visitor_is_here
from cifeatures.dashboard.text import markdown_text
from cifeatures.errors import DataError
from cifeatures.wording import rough_time

SECONDS_BETWEEN_UPDATES = 1.0  # a redraw takes the processor from the work
SECONDS_WITHOUT_NOTICE, SECONDS_BETWEEN_LOOKS = 0.4, 0.2  # while a page waits for one value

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
) -> None:
    """Replace the work in `slot`, which outlives page switches, and redraw the page."""
    discard(slot)
    job = Job(source, visitor_is_here())
    st.session_state[f"work {slot}"] = Work(job, total, unit, made_by, about)
    job.tend()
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
        with st.container():
            poll(work.job, moving, partial(_update, work, draw, moving), SECONDS_BETWEEN_UPDATES)


def _update(work: Work[T], draw: Callable[[Work[T], list[T]], None], moving: bool) -> None:
    job = work.job
    work.is_final, results = not moving, list(job.results)
    share = min(len(results) / work.total, 1.0)
    count = f"{len(results):,} of {work.total:,} {work.unit}"
    if job.state is State.FAILED:
        st.error(markdown_text(job.error), icon=":material/error:")
    elif not moving:
        st.progress(share, f"{'Stopped' if share < 1 else 'Finished'}: {count}")
    elif notice := queue_notice(job):
        st.progress(share, f"Waiting: {count}. {notice}")
    else:
        left = f", {rough_time(job.seconds * (1 - share) / share)} to go" if results else ""
        st.progress(share, f"Running: {count}{left}")
    st.caption(markdown_text(work.made_by))
    if results:
        draw(work, results)


def awaited(key: object, label: str, compute: Callable[[], T]) -> T | None:
    """`compute()` or, until that is ready, None in place of a notice with a Stop button.

    `label` says what is being done. The value is kept under it until `key` changes. `compute`
    runs on another thread, so it must not call Streamlit.
    """
    work = work_in(label)
    if work is None or work.about != key:
        discard(label)
        job = Job((step() for step in [compute]), visitor_is_here())
        work = st.session_state[f"work {label}"] = Work(job, 1, "", label, about=key)
        job.tend()
        job.wait(SECONDS_WITHOUT_NOTICE)
    job = work.job
    moving = job.is_moving
    if job.results:
        return job.results[0]
    if job.state is State.FAILED:
        raise DataError(job.error)
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        if moving:
            st.button("Stop", f"{label} stop", icon=":material/stop:", on_click=job.stop)
            poll(job, moving, partial(_show_wait, job, label), SECONDS_BETWEEN_LOOKS)
        else:
            again = partial(discard, label)
            st.button("Try again", f"{label} again", icon=":material/replay:", on_click=again)
            st.markdown(f"{label}: stopped.")
    return None


def _show_wait(job: Job, label: str) -> None:
    st.markdown(f"{label}… {queue_notice(job) or f'{job.age:.0f} s'}")
