"""Each browser's work, kept in the server's memory for a time. Nothing here calls Streamlit."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.state.history import History
from cifeatures.dashboard.study import OPENING_SPLIT, Source, Study
from cifeatures.data.samples import FIRST_SAMPLE

# These limit what is kept for browsers with no tab open. An open tab never loses its work.
MAX_HOURS, MAX_BROWSERS, MAX_BYTES = 24, 100, 1_000_000_000
BYTES_A_CELL, COPIES_OF_A_FILE = 25, 3  # roughly, with all that is made from them


def _first_study() -> Study:
    return Study.of_sample(FIRST_SAMPLE, *OPENING_SPLIT)


@dataclass(eq=False)
class Workspace:
    """What all the tabs of one browser share."""

    source: Source = field(default_factory=lambda: Source.of(FIRST_SAMPLE))
    study: Study = field(default_factory=_first_study)
    recent: list[Source] = field(default_factory=list)  # that made a study, the latest first
    history: History = field(default_factory=History)
    tests_seen: set[object] = field(default_factory=set)
    jobs: dict[str, Job] = field(default_factory=dict)  # by slot
    remembered: dict[str, tuple[object, Any]] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)  # the session state that `last_tab` left
    last_tab: str | None = None
    tabs: dict[str, Callable[[], bool]] = field(default_factory=dict)  # whether each is connected
    drawing: threading.Lock = field(default_factory=threading.Lock)
    seen_at: float = field(default_factory=time.time)  # this clock runs on while a laptop sleeps

    def is_open(self) -> bool:
        return any(is_connected() for is_connected in list(self.tabs.values()))

    def start_job(self, slot: str, job: Job) -> None:
        """It replaces any job in that slot."""
        with _LOCK:
            self.discard_job(slot)
            self.jobs[slot] = job
        job.start(self.is_open)

    def discard_job(self, slot: str) -> None:
        if job := self.jobs.pop(slot, None):
            job.stop()

    @property
    def n_bytes(self) -> int:
        """A rough estimate, from its tables and files."""
        held = (self.source, *self.recent, *self.values.values())
        files = {source.token: len(source.content) for source in held if isinstance(source, Source)}
        n_cells = self.study.n_cells + self.history.n_cells
        return BYTES_A_CELL * n_cells + COPIES_OF_A_FILE * sum(files.values())


WORKSPACES: dict[Hashable, Workspace] = {}  # by browser
_LOCK = threading.Lock()


def workspace_of(browser: Hashable) -> Workspace:
    return WORKSPACES.get(browser) or WORKSPACES.setdefault(browser, Workspace())


def forget(browser: Hashable) -> None:
    if workspace := WORKSPACES.pop(browser, None):
        for slot in list(workspace.jobs):
            workspace.discard_job(slot)


def sweep() -> None:
    """Forget what is past a limit.

    Browsers with no upload and no run go first, and then those away for longest. The last one to
    leave is kept whatever its size, so that a reload is safe with any table.
    """
    now, away = time.time(), []
    for browser, workspace in list(WORKSPACES.items()):
        if workspace.is_open():
            workspace.seen_at = now
        else:
            has_work = workspace.history.records or any(
                source.content for source in workspace.recent
            )
            away.append((browser, bool(has_work), workspace.seen_at, workspace.n_bytes))
    n_kept = total = 0
    for browser, _, seen_at, n_bytes in sorted(
        away, key=lambda visitor: visitor[1:3], reverse=True
    ):
        fits = n_kept == 0 or (n_kept < MAX_BROWSERS and total + n_bytes <= MAX_BYTES)
        if fits and now - seen_at < 3600 * MAX_HOURS:
            n_kept, total = n_kept + 1, total + n_bytes
        else:
            forget(browser)
