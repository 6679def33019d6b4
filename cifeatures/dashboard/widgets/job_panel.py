"""Starting, watching and stopping a job from a page. Each lives in a named slot of its browser."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import streamlit as st

from cifeatures.dashboard import streamlit_patches
from cifeatures.dashboard.jobs.job import QUEUE, Job
from cifeatures.dashboard.state import session
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.widgets.basics import show_caption, show_error
from cifeatures.errors import DataError
from cifeatures.wording import rough_time

SMALL = 60_000  # cells of a table or bytes of a file: work on these is not worth a queue
SECONDS_BETWEEN_UPDATES = 1.0  # a redraw of results takes the processor from the work
SECONDS_BEFORE_PROGRESS, POLL_SECONDS = 0.4, 0.2  # while a page waits for one value
# Redraws run in the server's one process, so all the watchers share about this many a second.
REDRAWS_A_SECOND, SECONDS_REMEMBERED = 8, 5
_last_redraw: dict[str, float] = {}  # by session

T = TypeVar("T")


def job_in(slot: str) -> Job | None:
    return session.workspace().jobs.get(slot)


def start(slot: str, job: Job) -> None:
    """Replace the job in `slot`, and redraw the page."""
    session.workspace().start_job(slot, job)
    st.rerun()


def discard(slot: str) -> None:
    session.workspace().discard_job(slot)


def stop(slot: str) -> None:
    if job := job_in(slot):
        job.stop()


def buttons(
    slot: str, label: str, help: str, disabled: bool = False, on_stop: Callable[[str], None] = stop
) -> bool:
    """A button to start, which is the result, and one to stop."""
    job = job_in(slot)
    running = session.tab()[f"drawn running {slot}"] = job is not None and job.is_running
    icon, disabled = ":material/play_arrow:", running or disabled
    pressed = st.button(label, f"{slot} start", help, type="primary", icon=icon, disabled=disabled)
    about, icon = "Keeps what has arrived.", ":material/stop:"
    st.button("Stop", f"{slot} stop", about, on_stop, (slot,), icon=icon, disabled=not running)
    return pressed


def follow(slot: str, draw: Callable[[Job[T], list[T]], None], advice: str = "") -> None:
    """The panel: an estimate to agree to, then progress, and `draw` of the results so far.

    It goes after `buttons`. `advice` says how to make the work shorter.
    """
    if (job := job_in(slot)) is None:
        return
    running = session.tab()[f"drawn running {slot}"]
    if job.estimate and not running:
        _ask(slot, job, advice)
        return
    if job.study and job.study.choices != session.study().choices:
        warn_of_changes(job.study)

    def update() -> None:
        results = list(job.results)
        show_progress(job)
        show_caption(job.made_by)
        if results:
            draw(job, results)

    with st.container():
        poll(job, running, update, SECONDS_BETWEEN_UPDATES)


def if_ready(label: str, key: object, size: int, compute: Callable[[], T]) -> T | None:
    """`compute()`, kept until `key` changes, or None in place of its progress and a Stop button.

    `label` says what is being done. `compute` may run as a job, so it must not call Streamlit.
    """
    if size <= SMALL:
        discard(label)
        with st.spinner(label):  # a first launch may still be compiling
            return session.remember(label, key, compute)
    job = job_in(label)
    if job is None or job.about != key:
        job = Job(lambda: [compute()], about=key, study=session.study())
        session.workspace().start_job(label, job)
        job.wait(SECONDS_BEFORE_PROGRESS)
    running = job.is_running
    if job.results:
        return job.results[0]
    if job.error:
        raise DataError(job.error)
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        if running:
            st.button("Stop", f"{label} stop", None, stop, (label,), icon=":material/stop:")
            poll(job, running, partial(show_progress, job, label), POLL_SECONDS)
        else:
            again, icon = f"{label} again", ":material/replay:"
            st.button("Try again", again, None, discard, (label,), icon=icon)
            st.markdown(f"{label}: stopped.")
    return None


def required(label: str, key: object, size: int, compute: Callable[[], T]) -> T:
    """As `if_ready`, but the page ends here until the value has arrived."""
    value = if_ready(label, key, size, compute)
    if value is None:
        st.stop()
    return value


def poll(job: Job, running: bool, draw: Callable[[], None], seconds: float) -> None:
    """Call `draw` now and, while the job moves, again at most once in `seconds`.

    `running` is what the rest of the page was drawn for. When it changes, all is redrawn.
    """
    every = _pace(seconds) if running else None

    def redraw() -> None:
        if every and not (job.is_running and 1 / 3 < _pace(seconds) / every < 3):
            st.rerun()  # only a whole page can change its buttons or its pace
        draw()

    streamlit_patches.fragment(redraw, every)


def show_progress(job: Job, doing: str = "") -> None:
    """Work of one long step says what it is `doing`. Any other counts its results."""
    share, seconds, notice = job.share_done, job.ticket.elapsed_seconds, queue_notice(job)
    count = f"{len(job.results):,} of {job.total:,} {job.unit}"
    if job.error:
        show_error(job.error)
    elif doing:
        so_far = f"{share:.0%}" if share else f"{seconds:.0f} s"
        st.progress(share, f"{doing}… {notice or so_far}")
    elif job.is_over:
        st.progress(share, f"{'Stopped' if share < 1 else 'Finished'}: {count}")
    elif notice:
        st.progress(share, f"Waiting: {count}. {notice}")
    else:
        left = f", {rough_time(seconds * (1 - share) / share)} to go" if share else ""
        st.progress(share, f"Running: {count}{left}")


def queue_notice(job: Job) -> str | None:
    if place := QUEUE.place_of(job.ticket):
        return f"The server is busy. You are number {place} in the queue."
    return None


def warn_of_changes(used: Study) -> None:
    changes = "; ".join(session.study().changes_since(used)) or "the columns' set-up"
    message = f"This result is from {used.name} as it was set up earlier. What changed: {changes}."
    st.warning(markdown_text(message), icon=":material/history:")


def _ask(slot: str, job: Job, advice: str) -> None:
    with st.container(border=True):
        st.markdown(
            f":material/hourglass_top: **These {job.total:,} {job.unit} would take "
            f"{job.estimate}**, judging by a short try. {advice}"
        )
        show_caption(job.made_by)
        with st.container(horizontal=True):
            about = "You can use other pages meanwhile, or stop and keep what has arrived."
            if st.button("Go ahead", f"{slot} agree", about, icon=":material/play_arrow:"):
                job.resume()
                st.rerun()
            st.button("Cancel", f"{slot} cancel", "Run nothing.", discard, (slot,))


def _pace(seconds: float) -> float:
    now = _last_redraw[streamlit_patches.session_id()] = time.monotonic()
    for watcher, then in _last_redraw.copy().items():
        if now - then > SECONDS_REMEMBERED:
            _last_redraw.pop(watcher, None)
    return max(seconds, len(_last_redraw) / REDRAWS_A_SECOND)
