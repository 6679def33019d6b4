"""Download buttons. A small file is made when its button is pressed, and a large one beforehand.

A visitor has at most one large file at a time, being made or ready.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.jobs.runtime import RuntimeEstimator
from cifeatures.dashboard.state import session
from cifeatures.dashboard.widgets import job_panel
from cifeatures.dashboard.widgets.basics import show_error
from cifeatures.exports.spreadsheets import (
    MAX_XLSX_COLUMNS,
    MAX_XLSX_ROWS,
    OnProgress,
    csv_bytes,
    xlsx_bytes,
)

QUICK_CELLS = 100_000  # of a table that is written in under a second, even as xlsx
_SLOT = "large file"

# What writes a large file, and how to time that beforehand.
Writer = tuple[Callable[[OnProgress], str | bytes], RuntimeEstimator | None]


def download(label: str, file_name: str, make: Callable[[], str | bytes], **options: Any) -> None:
    st.download_button(
        label,
        make,
        file_name,
        key=file_name,
        on_click="ignore",
        icon=":material/download:",
        **options,
    )


def table_downloads(
    stem: str, subject: object, make: Callable[[], pd.DataFrame], shape: tuple[int, int]
) -> None:
    """CSV, and xlsx too if a table of this shape fits on a sheet."""
    writers: dict[str, Callable[..., bytes]] = {"CSV": csv_bytes}
    if shape[0] <= MAX_XLSX_ROWS and shape[1] <= MAX_XLSX_COLUMNS:
        writers["xlsx"] = xlsx_bytes
    for label, write in writers.items():
        name = f"{stem}.{label.lower()}"
        if shape[0] * shape[1] <= QUICK_CELLS:
            download(label, name, partial(_written, write, make))
        else:
            large_download(label, name, subject, partial(_table_writer, write, make))


def large_download(label: str, name: str, subject: object, prepare: Callable[[], Writer]) -> None:
    """A button that makes the file, and then offers it. `subject` is what the file is of."""
    job = job_panel.job_in(_SLOT)
    if job and job.about[0] != name:
        job = None
    elif job and job.about[1] != subject:
        job_panel.discard(_SLOT)
        job = None

    if job and job.is_running:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            job_panel.poll(job, True, partial(job_panel.show_progress, job, f"Making {label}"), 0.5)
            about, icon = "Give this file up.", ":material/stop:"
            st.button("Stop", f"stop {name}", about, job_panel.discard, (_SLOT,), icon=icon)
    elif job and job.results:
        (content,) = job.results
        size = f"{len(content) / 1e6:,.1f} MB"
        download(f"Save {label} ({size})", name, lambda: content, type="primary")
    elif job and job.estimate and not job.is_over:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(f"{label} would take **{job.estimate}**.")
            st.button("Go ahead", f"agree {name}", "You can stop it.", job.resume)
    else:
        about = "This file is large, so it is made first. Then you can save it."
        start = partial(_start, name, subject, prepare)
        st.button(f"Make {label}", f"make {name}", about, start, icon=":material/build:")
        if job and job.error:
            show_error(job.error)


def _start(name: str, subject: object, prepare: Callable[[], Writer]) -> None:
    def steps() -> Iterator[str | bytes]:
        write, estimator = prepare()
        job.pause_if_long(estimator)
        yield write(job.report_progress)

    job = Job(steps, about=(name, subject), study=session.study())
    session.workspace().start_job(_SLOT, job)


def _written(write: Callable[..., bytes], make: Callable[[], pd.DataFrame]) -> bytes:
    return write(make())


def _table_writer(write: Callable[..., bytes], make: Callable[[], pd.DataFrame]) -> Writer:
    table = make()
    n_rows = max(QUICK_CELLS // 4 // table.shape[1], 1)
    estimator = RuntimeEstimator(lambda n: [write(table.iloc[:n])], [len(table)], n_rows)
    return lambda progress: write(table, progress=progress), estimator
