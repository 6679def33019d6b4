"""Experiments on a page: an estimate before a long one, and an end when the table changes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import streamlit as st

from cifeatures.dashboard import job_view, session
from cifeatures.dashboard.rehearsal import Estimate, Rehearsal
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import markdown_text


@dataclass(eq=False)
class Order:
    """An experiment that a person has asked for. The middle four fields are those of `Work`."""

    results: Callable[[], Iterator[Any]]  # called on the job's thread
    rehearsal: Rehearsal
    total: int
    unit: str
    made_by: str
    about: Any
    study: Study | None  # None if it does not use the table on the Data page
    estimate: Estimate | None = None  # set while a long one waits for the person to agree


def start(slot: str, order: Order, is_agreed: bool = False) -> None:
    def results() -> Iterator[Any]:
        if not is_agreed and (estimate := order.rehearsal.estimate()).is_long:
            order.estimate = estimate
        else:
            yield from order.results()

    _orders()[slot], order.estimate = order, None
    job_view.start(slot, results(), order.total, order.unit, order.made_by, order.about)


def discard(slot: str) -> None:
    _orders().pop(slot, None)
    job_view.discard(slot)


def stop_those_on_the_table() -> None:
    """What has arrived is kept, and `follow` says which table it is from."""
    for slot, order in list(_orders().items()):
        if order.study and order.estimate:
            discard(slot)
        elif order.study and (work := job_view.work_in(slot)):
            work.job.stop()


def follow(slot: str, draw: Callable[[job_view.Work, list], None], advice: str) -> None:
    """As `job_view.follow`. `advice` says how to make the experiment shorter."""
    order = _orders().get(slot)
    if order and order.estimate and not st.session_state[f"drawn moving {slot}"]:
        _ask(slot, order, advice)
        return
    if order and order.study and order.study.choices != session.study().choices:
        warn_of_other_table(order.study)
    job_view.follow(slot, draw)


def warn_of_other_table(used: Study) -> None:
    st.warning(
        markdown_text(
            f"This result is from {used.name} as it was set up earlier. "
            f"The Data page now has: {session.study().describe()}."
        ),
        icon=":material/history:",
    )


def _ask(slot: str, order: Order, advice: str) -> None:
    with st.container(border=True):
        st.markdown(
            f":material/hourglass_top: **These {order.total:,} {order.unit} would take "
            f"{order.estimate}**, judging by a short try. {advice}"
        )
        st.caption(markdown_text(order.made_by))
        with st.container(horizontal=True):
            about = "You can use other pages meanwhile, or stop and keep what has arrived."
            if st.button("Go ahead", f"{slot} agree", about, icon=":material/play_arrow:"):
                start(slot, order, is_agreed=True)
            st.button("Cancel", f"{slot} cancel", "Run nothing.", discard, (slot,))


def _orders() -> dict[str, Order]:
    return st.session_state.setdefault("orders", {})
