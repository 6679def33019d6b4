"""Going from one table to another: work on the old one stops, and a person's own stay at hand."""

import streamlit as st

from cifeatures.dashboard import downloads, experiment_view, session, waiting
from cifeatures.dashboard.study import Source, Study
from cifeatures.dashboard.text import clipped, markdown_text

MAX_OWN, MAX_OWN_BYTES = 3, 100_000_000  # the latest is kept whatever its size
MAX_SAMPLES = 20  # whose controls are remembered; built concepts are samples too


def own_tables() -> list[Source]:
    """This person's uploads, in an order that choosing one does not change."""
    own = (source for source in _recent() if not source.sample)
    return sorted(own, key=lambda source: (source.name, source.token))


def choose_source(chosen: Source, announce: bool = False) -> None:
    """`announce` is for pages on which it would not be plain that an upload has been put away."""
    before = session.source()
    if chosen.token != before.token:
        _stop_work()
        if announce and not before.sample:
            name = markdown_text(clipped(before.name))
            st.session_state["notice"] = f"{name} is kept under **Your tables** on the Data page."
    session.choose_source(chosen)
    recent = [chosen, *(source for source in _recent() if source.token != chosen.token)]
    own = [source for source in recent if not source.sample][:MAX_OWN]
    while len(own) > 1 and sum(len(source.content) for source in own) > MAX_OWN_BYTES:
        own.pop()
    kept = own + [source for source in recent if source.sample][:MAX_SAMPLES]
    st.session_state["recent sources"] = kept
    for source in recent:
        if source not in kept:
            forget_controls(source)


def adopt_study(study: Study) -> None:
    """A search of the old data stops, and its result stays until the next run."""
    if study.choices != session.study().choices:
        _stop_work()
    session.adopt_study(study)


def forget_controls(source: Source) -> None:
    for key in [key for key in st.session_state if str(key).startswith(f"{source.token} ")]:
        del st.session_state[key]


def _stop_work() -> None:
    if run := session.run():
        run.stop()
    if scan := st.session_state.pop("scan", None):
        scan.stop()
    experiment_view.stop_those_on_the_table()
    downloads.discard()
    waiting.give_up()


def _recent() -> list[Source]:
    return st.session_state.get("recent sources", [])
