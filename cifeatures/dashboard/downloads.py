"""Download buttons. A small file is made when its button is pressed, and a large one beforehand.

A visitor has at most one large file at a time, being made or ready.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cifeatures.dashboard import session
from cifeatures.dashboard.job import Job, State
from cifeatures.dashboard.polling import poll, queue_notice, visitor_is_here
from cifeatures.dashboard.rehearsal import Estimate, Rehearsal
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.verdict_view import finished_cross_validation
from cifeatures.exports.report import report_html
from cifeatures.exports.spreadsheets import (
    MAX_XLSX_COLUMNS,
    MAX_XLSX_ROWS,
    Progress,
    csv_bytes,
    xlsx_bytes,
)
from cifeatures.parallel.stopping import stop_if_called_off

QUICK_CELLS = 100_000  # of a table that is written in under a second, even as xlsx
_SLOT = "large file"

# What writes a large file, and how to time that beforehand.
Writer = tuple[Callable[[Progress], str | bytes], Rehearsal | None]


class LargeFile(Job[str | bytes]):
    def __init__(self, name: str, subject: object, prepare: Callable[[], Writer], ask: bool):
        self.name, self.subject, self.share_done = name, subject, 0.0
        self.estimate: Estimate | None = None  # set if it waits for the person to agree
        super().__init__(self._write(prepare, ask), visitor_is_here())

    def _write(self, prepare: Callable[[], Writer], ask: bool) -> Iterator[str | bytes]:
        write, rehearsal = prepare()
        if ask and rehearsal and (estimate := rehearsal.estimate()).is_long:
            self.estimate = estimate
            return
        yield write(self._report)

    def _report(self, share: float) -> None:
        self.share_done = share
        stop_if_called_off()


def download(label: str, file_name: str, make: Callable[[], str | bytes], **looks: Any) -> None:
    st.download_button(
        label,
        make,
        file_name,
        key=file_name,
        on_click="ignore",
        icon=":material/download:",
        **looks,
    )


def report_download(result: Result, label: str) -> None:
    study, folds = result.study, finished_cross_validation(result)
    seen_tests = session.seen_tests()  # a download is made outside the session

    def report() -> str:
        seen_tests.add(study.source.rows_key)  # it shows the test scores
        return report_html(
            result.model,
            study.dataset,
            result.evaluation,
            folds,
            study.colours,
            result.edited_after_test,
            study.training,
            result.describe(),
        )

    download(label, "report.html", report)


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

    def start(ask: bool) -> None:
        discard()
        st.session_state[_SLOT] = LargeFile(name, subject, prepare, ask)

    file: LargeFile | None = st.session_state.get(_SLOT)
    if file and file.name == name and file.subject != subject:
        discard()
        file = None
    if file is None or file.name != name:
        _offer(label, name, start)
    elif file.is_moving:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            poll(file, True, partial(_show_progress, file, label), seconds=0.5)
            st.button("Stop", f"stop {name}", "Give this file up.", discard, icon=":material/stop:")
    elif file.results:
        size = f"{len(file.results[0]) / 1e6:,.1f} MB"
        download(f"Save {label} ({size})", name, lambda: file.results[0], type="primary")
    elif file.estimate:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(f"{label} would take **{file.estimate}**.")
            st.button("Go ahead", f"agree {name}", "You can stop it.", start, (False,))
    else:
        _offer(label, name, start)
        if file.state is State.FAILED:
            st.error(markdown_text(file.error), icon=":material/error:")


def discard() -> None:
    if file := st.session_state.pop(_SLOT, None):
        file.stop()


def _offer(label: str, name: str, start: Callable[[bool], None]) -> None:
    about = "This file is large, so it is made first. Then you can save it."
    st.button(f"Make {label}", f"make {name}", about, start, (True,), icon=":material/build:")


def _show_progress(file: LargeFile, label: str) -> None:
    st.progress(file.share_done, queue_notice(file) or f"Making {label}: {file.age:.0f} s")


def _written(write: Callable[..., bytes], make: Callable[[], pd.DataFrame]) -> bytes:
    return write(make())


def _table_writer(write: Callable[..., bytes], make: Callable[[], pd.DataFrame]) -> Writer:
    table = make()
    n_rows = max(QUICK_CELLS // 4 // table.shape[1], 1)
    rehearsal = Rehearsal(lambda n: [write(table.iloc[:n])], [len(table)], n_rows)
    return lambda progress: write(table, progress=progress), rehearsal
