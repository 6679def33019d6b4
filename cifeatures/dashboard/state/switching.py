"""Going from one table to another: work on the old one stops, and a person's own stay at hand."""

import streamlit as st

from cifeatures.dashboard.state import session
from cifeatures.dashboard.study import Source, Study

MAX_OWN, MAX_OWN_BYTES = 3, 100_000_000  # the latest is kept whatever its size
MAX_SAMPLES = 20  # whose controls are remembered; built concepts are samples too


def own_tables() -> list[Source]:
    """This person's usable uploads, in an order that choosing one does not change."""
    own = (source for source in session.workspace().recent if not source.sample)
    return sorted(own, key=lambda source: (source.name, source.token))


def choose_source(chosen: Source) -> None:
    """Put it on the Data page. Nothing else changes until it proves usable."""
    shared = session.workspace()
    before, shared.source = shared.source, chosen
    if before.token not in (source.token for source in (chosen, *shared.recent)):
        forget_controls(before)


def adopt_study(study: Study) -> None:
    """Work on the old data stops, and what it has given stays until the next run."""
    shared = session.workspace()
    if study.choices != shared.study.choices:
        for slot, job in list(shared.jobs.items()):
            if job.study:
                job.stop()
                if not job.results:
                    shared.discard_job(slot)
    shared.study = study

    recent = [
        study.source,
        *(other for other in shared.recent if other.token != study.source.token),
    ]
    own = [source for source in recent if not source.sample][:MAX_OWN]
    while len(own) > 1 and sum(len(source.content) for source in own) > MAX_OWN_BYTES:
        own.pop()
    shared.recent = own + [source for source in recent if source.sample][:MAX_SAMPLES]
    for source in recent:
        if source not in shared.recent:
            forget_controls(source)


def forget_controls(source: Source) -> None:
    for key in [key for key in st.session_state if str(key).startswith(f"{source.token} ")]:
        del st.session_state[key]
