"""One person's state, which outlives page switches."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from cifeatures.dashboard.history import History
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.run import Run
from cifeatures.dashboard.study import Choices, Source, Study
from cifeatures.data.samples import FIRST_SAMPLE
from cifeatures.features.editing import Draft

T = TypeVar("T")


def source() -> Source:
    """What the Data page is working on. It becomes part of the study only once it is usable."""
    return st.session_state.setdefault("source", Source.of(FIRST_SAMPLE))


def choose_source(chosen: Source) -> None:
    st.session_state["source"] = chosen


def study() -> Study:
    if "study" not in st.session_state:
        choices = Choices(Source.of(FIRST_SAMPLE), training_share=FIRST_SAMPLE.training_share)
        st.session_state["study"] = Study.of(choices, FIRST_SAMPLE.read())
    return st.session_state["study"]


def adopt_study(new: Study) -> None:
    st.session_state["study"] = new


def history() -> History:
    return st.session_state.setdefault("history", History())


def run() -> Run | None:
    return history().run()


def adopt_run(new: Run) -> None:
    history().start(new.study, new)
    new.tend()


def result() -> Result | None:
    """The latest run's result, with any edits. If that run came to nothing, the one before it."""
    record = history().shown()
    return record.result() if record else None


def edit(change: Callable[[Draft], Draft]) -> None:
    """Edit the result's features. A paused search stops, since its next step would replace them."""
    if (record := history().shown()) and (before := record.result()):
        after = before.edited(change(before.draft), has_seen_test(before.study))
        if after is not before:
            record.edited = after
            if record.run:
                record.run.stop()


def undo_edit(every: bool = False) -> None:
    if (record := history().shown()) and (edited := record.edited):
        record.edited = edited.original if every else edited.undone(has_seen_test(edited.study))


def add_feature(attributes: Sequence[str]) -> None:
    """A table over `attributes` joins the result for the current data, or else starts one."""
    if current := run():
        current.stop()
    latest = result()
    if latest and latest.study.choices == study().choices:
        edit(lambda draft: draft.with_new_feature(attributes))
    else:
        blank = Result.by_hand(study())
        made = blank.edited(blank.draft.with_new_feature(attributes), has_seen_test(blank.study))
        history().start(blank.study).edited = made


def seen_tests() -> set[object]:
    """The `rows_key` of each source for which this person has been shown a test score."""
    return st.session_state.setdefault("tests seen", set())


def note_test_seen(scored: Study) -> None:
    """Call on showing a test score. It counts for every split, since their test rows overlap."""
    seen_tests().add(scored.source.rows_key)


def has_seen_test(scored: Study) -> bool:
    return scored.source.rows_key in seen_tests()


def remember(slot: str, key: object, compute: Callable[[], T]) -> T:
    """`compute()`, redone only when `key` changes. Unlike st.cache_data, it is never shared."""
    kept: tuple[object, Any] | None = st.session_state.get(f"remembered {slot}")
    if kept is None or kept[0] != key:
        kept = st.session_state[f"remembered {slot}"] = (key, compute())
    return kept[1]
