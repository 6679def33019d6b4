"""This visitor's work, as a page sees it.

It belongs to the browser, so it outlives a reload and is the same in every tab. So does all of
`st.session_state` that would outlive a page switch, with nothing for a page to do about it.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from uuid import uuid4

import streamlit as st

from cifeatures.dashboard import streamlit_patches
from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.state import cookie
from cifeatures.dashboard.state.history import History
from cifeatures.dashboard.state.workspace import Workspace, forget, workspace_of
from cifeatures.dashboard.study import Source, Study
from cifeatures.features.editing import Draft

TAB = "this tab"
T = TypeVar("T")


def tab() -> dict[str, Any]:
    """For the little that belongs to this tab alone, such as an open dialog."""
    if TAB not in st.session_state:
        st.session_state[TAB] = {
            "browser": cookie.browser_id() or uuid4(),
            "session": streamlit_patches.previous_session_id(),
        }
    return st.session_state[TAB]


def workspace() -> Workspace:
    return workspace_of(tab()["browser"])


@contextmanager
def resumed() -> Iterator[None]:
    """Around a page: take over the browser's state from the tab that had it last, and hand it on.

    A browser draws one page at a time. With `fastReruns` on, even one tab would draw two at once.
    """
    own, shared, session_id = tab(), workspace(), streamlit_patches.session_id()
    with shared.drawing:
        if own["session"] and own["session"] not in shared.tabs:
            own["lost work"] = True
        own["session"], shared.seen_at = session_id, time.time()
        shared.tabs[session_id] = streamlit_patches.connection_test()
        if follows_another_tab():
            streamlit_patches.replace_lasting_values(shared.values | {TAB: own})
        try:
            yield
        finally:
            with suppress(KeyError, RuntimeError):  # a newer run is changing them, and will save
                values = streamlit_patches.lasting_values()
                del values[TAB]
                shared.values, shared.last_tab = values, session_id


def follows_another_tab() -> bool:
    """Whether the page before this one was drawn in another tab."""
    return workspace().last_tab != streamlit_patches.session_id()


def clear() -> None:
    """Forget all of this browser's work."""
    browser, tabs = tab()["browser"], workspace().tabs
    forget(browser)
    workspace_of(browser).tabs = tabs
    streamlit_patches.clear_session_state()
    tab().update(browser=browser, session=None)


def announce(message: str) -> None:
    """Show it as a toast on the next page drawn. One made now would not outlive a page switch."""
    tab()["notice"] = message


def source() -> Source:
    """What the Data page is working on. It becomes part of the study only once it is usable."""
    return workspace().source


def study() -> Study:
    return workspace().study


def history() -> History:
    return workspace().history


def run() -> SearchRun | None:
    return history().run()


def adopt_run(new: SearchRun) -> None:
    if (before := history().shown()) and before.edited:
        announce(f"Run {before.number} and your edits are kept under **Explore > Past runs**.")
    shared = workspace()  # each look at the session is a place where a click can end the script
    shared.history.start(new.study, new)
    shared.start_job("search", new.job)


def result() -> Result | None:
    """The latest run's result, with any edits. If that run came to nothing, the one before it."""
    record = history().shown()
    return record.result() if record else None


def change_result(change: Callable[[Result], Result]) -> None:
    """A paused search stops, since its next step would replace the changed result."""
    if (record := history().shown()) and (before := record.result()):
        after = change(before)
        if after is not before:
            record.edited = after
            if record.run:
                record.run.job.stop()


def edit(change: Callable[[Draft], Draft]) -> None:
    change_result(lambda before: before.edited(change(before.draft), has_seen_test(before.study)))


def undo_edit(every: bool = False) -> None:
    if (record := history().shown()) and (edited := record.edited):
        record.edited = edited.original if every else edited.undone(has_seen_test(edited.study))


def add_feature(attributes: Sequence[str]) -> None:
    """A table over `attributes` joins the result for the current data, or else starts one."""
    if current := run():
        current.job.stop()
    latest = result()
    if latest and latest.study.choices == study().choices:
        edit(lambda draft: draft.with_new_feature(attributes))
    else:
        blank = Result.by_hand(study())
        made = blank.edited(blank.draft.with_new_feature(attributes), has_seen_test(blank.study))
        history().start(blank.study).edited = made


def seen_tests() -> set[object]:
    """The `rows_key` of each source for which this person has been shown a test score."""
    return workspace().tests_seen


def note_test_seen(scored: Study) -> None:
    """Call on showing a test score. It counts for every split, since their test rows overlap."""
    seen_tests().add(scored.source.rows_key)


def has_seen_test(scored: Study) -> bool:
    return scored.source.rows_key in seen_tests()


def remember(slot: str, key: object, compute: Callable[[], T]) -> T:
    """`compute()`, redone only when `key` changes. Unlike st.cache_data, it is never shared."""
    remembered = workspace().remembered
    kept = remembered.get(slot)
    if kept is None or kept[0] != key:
        kept = remembered[slot] = (key, compute())
    return kept[1]
