"""Whether the features helped: on the test rows, and over folds."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import streamlit as st

from cifeatures.dashboard import experiment_view, job_view, session, still_charts
from cifeatures.dashboard.experiment_view import Order
from cifeatures.dashboard.rehearsal import Rehearsal
from cifeatures.dashboard.result import Result
from cifeatures.evaluation.comparison import Comparison, CrossValidation, compare_by_fold
from cifeatures.evaluation.difference import Difference
from cifeatures.parallel.stopping import until

SLOT = "cross-validation"


def show_verdict(difference: Difference, sentence: str) -> None:
    if difference.low > 0:
        st.success(sentence, icon=":material/trending_up:")
    elif difference.high < 0:
        st.warning(sentence, icon=":material/trending_down:")
    else:
        st.info(sentence, icon=":material/trending_flat:")


def finished_cross_validation(result: Result) -> CrossValidation | None:
    work = job_view.work_in(SLOT)
    applies = work and work.about is result.original and result.scores_as_found
    if work and applies and len(work.job.results) == work.total:
        return CrossValidation(work.job.results)
    return None


def cross_validation_section(result: Result) -> None:
    study, is_edited, result = result.study, not result.scores_as_found, result.original
    if (earlier := job_view.work_in(SLOT)) and earlier.about is not result:
        experiment_view.discard(SLOT)
    st.subheader("Cross-validation", anchor=False)
    if is_edited or result.is_hand_made:
        st.caption(
            "Cross-validation makes the features afresh in each fold, and cannot redo what you did "
            "by hand. To cross-validate, run a search, or undo your edits on the Features page."
        )
        return
    st.caption(
        "One split can be lucky. Here both trees are tested on the same folds, and the search is "
        "run again inside each fold with this result's settings."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rows = st.selectbox(
            "Rows to fold",
            ["the training rows", "all rows"],
            int(study.choices.training_share >= 0.5),
            help="With a small training share, folds of all rows pose a much easier problem.",
            key=f"fold rows {study.choices.training_share}",
            persist_state="session",
            width=190,
        )
        n_folds = st.number_input(
            "Folds",
            2,
            20,
            10,
            help="Each fold is tested once, by trees that learn from all the others.",
            key="folds",
            persist_state="session",
            width=130,
        )
        if job_view.buttons(SLOT, "Cross-validate", "Runs the search once for each fold."):
            experiment_view.start(SLOT, _order(result, rows, n_folds))
    experiment_view.follow(SLOT, _draw_folds, "Fewer folds take less.")


def _order(result: Result, rows: str, n_folds: int) -> Order:
    study, history, run = result.study, session.history(), session.run()
    positions = np.arange(len(study.dataset.y)) if rows == "all rows" else study.split.training

    def folds(n_rows: int) -> Iterator[Comparison]:
        X, y = study.some_of(positions, n_rows)
        each = compare_by_fold(result.reproducing_method, X, y, n_folds, study.choices.split_seed)
        return until(lambda: history.run() is not run, each)  # a new run replaces it

    total = min(n_folds, len(positions))
    rehearsal = Rehearsal(lambda n: islice(folds(n), 1), [len(positions)] * total)
    made_by = f"Folds of {rows}."
    return Order(lambda: folds(len(positions)), rehearsal, total, "folds", made_by, result, study)


def _draw_folds(work: job_view.Work[Comparison], folds: list[Comparison]) -> None:
    validation = CrossValidation(folds)
    if len(folds) == work.total:  # the interval assumes that every fold is in
        show_verdict(validation.difference, validation.verdict)
    before, after = validation.accuracies()
    st.markdown(f"Over {len(folds)} folds: {before:.1%} without features, {after:.1%} with them.")
    if not work.job.is_moving:
        st.plotly_chart(still_charts.fold_chart(validation.table()), config=still_charts.QUIET)
