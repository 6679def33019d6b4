"""What every page that shows a result does first: find it, and say what made it."""

from functools import partial

import streamlit as st

from cifeatures.dashboard import navigation
from cifeatures.dashboard.forms.search_form import offer_answer, offer_run
from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.state import session
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import clipped, listed, markdown_text
from cifeatures.dashboard.widgets.basics import show_caption, show_error
from cifeatures.dashboard.widgets.job_panel import (
    POLL_SECONDS,
    SECONDS_BEFORE_PROGRESS,
    poll,
    queue_notice,
    required,
    warn_of_changes,
)
from cifeatures.evaluation.comparison import Comparison
from cifeatures.wording import counted


def current_study() -> Study:
    """With a warning if the Data page has a newer table that it could not yet use."""
    study, source = session.study(), session.source()
    if source.token != study.source.token:
        with st.container(horizontal=True, vertical_alignment="center"):
            message = f"{clipped(source.name)} is not ready, so this page still uses {study.name}."
            st.warning(markdown_text(message), icon=":material/history:")
            navigation.next_step("Back to the data", "data", primary=False)
    return study


def require_result(is_brief: bool = False) -> Result:
    """The latest result. If there is none yet, say what to do and end the page.

    A page that `is_brief` searches in one click, and says itself what made the result.
    """
    study, run = current_study(), session.run()
    if is_brief and run and run.job.is_running:
        run.job.wait(SECONDS_BEFORE_PROGRESS)  # most searches end sooner than a notice is drawn
    if run and run.job.is_running:
        poll(run.job, True, partial(_show_progress, run), POLL_SECONDS)
        st.stop()
    if run and run.job.error:
        show_error(run.job.error)
    result = session.result()
    if result is None:
        st.info("There is nothing to show until a search has run.")
        _offer_search(is_brief, "Get the answer", "Find features")
        st.stop()
    if result.study.choices != study.choices:
        warn_of_changes(result.study)
        _offer_search(is_brief, "Get the new answer", "Find features in the new data")
    if not is_brief:
        show_caption(result.describe())
    return result


def require_trees(result: Result) -> Comparison:
    """Both trees on the test rows. The page ends here until they have grown."""

    def grow() -> Comparison:
        _ = result.model.formulas  # a long one takes a while to simplify
        return result.comparison

    return required("Growing both trees", result, result.study.n_cells, grow)


def explain_no_features(result: Result) -> None:
    message = (
        "**No interaction found.** No group of attributes told enough about the class to earn a "
        "feature, so the tree stays as it was. Either the attributes act one at a time, or there "
        "are too few training rows to tell."
    )
    if result.drafts and result.draft.entries:
        message = "**Every feature is switched off.** Switch one on again on the Features page."
    elif result.is_hand_made:
        message = "**No features yet.** Make one on the Interactions page, or run a search."
    elif not result.snapshot.stop_reason:
        message = "**No features yet.** The search was halted before it found any."
    st.info(message, icon=":material/search_off:")


def explain_test_rows(result: Result) -> None:
    """Goes with any test score. It says whether the rows were unseen by whoever made edits."""
    session.note_test_seen(result.study)
    if result.edited_after_test:
        st.warning(
            "**These test rows are no longer unseen.** You edited the features after seeing a "
            "test score on this table, so the scores with features may be too high. For a fair "
            "score, undo the edits or apply the model to new rows.",
            icon=":material/visibility:",
        )
    elif not result.scores_as_found:
        st.caption(
            ":material/visibility_off: You edited the features before seeing any test score on "
            "this table, so the test rows were really unseen. A further edit would use them."
        )
    if result.pruning:
        st.caption(
            ":material/visibility: The pruning was chosen with the test scores in view, so the "
            "trees' scores may be a little high."
        )


def _offer_search(is_brief: bool, brief_label: str, label: str) -> None:
    if is_brief:
        offer_answer(brief_label)
    else:
        offer_run(label)


def _show_progress(run: SearchRun) -> None:
    X, n_rows = run.study.dataset.X, len(run.study.split.training)
    size = f"{counted(n_rows, 'row')} and {counted(X.shape[1], 'attribute')}"
    label = queue_notice(run.job) or f"Searching {size}: {run.job.ticket.elapsed_seconds:.0f} s"
    news = "Starting. The first search after installing also compiles, which takes some seconds."
    if run.frames:
        snapshot = run.frames[-1].snapshot
        sets = "; ".join(listed(X.columns[list(subset)], 6) for subset in snapshot.subsets[:4])
        news = f"{run.method.step_name.capitalize()} {snapshot.step}."
        news += f" Best so far: {sets}." * bool(sets)
    st.status(label, expanded=True).markdown(markdown_text(news))
    st.button("Stop and show the best so far", icon=":material/stop:", on_click=run.job.stop)
