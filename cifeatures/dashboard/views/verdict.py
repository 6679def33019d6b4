"""The answer, and the scores behind it: on the test rows or, once they were run, over folds."""

from collections.abc import Iterator
from itertools import islice

import streamlit as st

from cifeatures.dashboard.charts.experiments import show_tree_scores
from cifeatures.dashboard.charts.vega import category, quantity
from cifeatures.dashboard.forms import fold_form
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.jobs.runtime import RuntimeEstimator
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.state import session
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.widgets import job_panel
from cifeatures.dashboard.widgets.basics import show_caption
from cifeatures.dashboard.widgets.downloads import download
from cifeatures.dashboard.widgets.job_panel import required
from cifeatures.data.groups import Rows
from cifeatures.evaluation.answer import (
    Answer,
    answer,
    describe_recurrence,
    describe_verdict,
    describe_worth,
)
from cifeatures.evaluation.comparison import Evaluation, Fold, compare_by_fold
from cifeatures.evaluation.splitting import n_groups
from cifeatures.evaluation.verdict import Outcome
from cifeatures.exports.report import report_html
from cifeatures.exports.tables import scores_html
from cifeatures.parallel.stopping import until

SLOT = "cross-validation"
MAX_RECURRENCES = 6


def finished_cross_validation(result: Result) -> Evaluation | None:
    job = job_panel.job_in(SLOT)
    applies = job and job.about is result.original and result.scores_as_found
    if job and applies and len(job.results) == job.total:
        return Evaluation(job.results)
    return None


def best_evidence(result: Result) -> Evaluation:
    """Folds are the better evidence, so they replace the one split as soon as they are in."""
    return finished_cross_validation(result) or result.evaluation


def require_answer(result: Result) -> Answer:
    study, evaluation = result.study, best_evidence(result)
    return required(
        "Working out the answer",
        (result, len(evaluation.folds)),
        study.n_cells,
        lambda: answer(evaluation, result.marked.features, study.rates),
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


def show_verdict(evaluation: Evaluation, sentence: str = "") -> None:
    """`sentence` goes first, in bold."""
    lines = [f"**{markdown_text(sentence)}**"] * bool(sentence)
    show, icon = st.info, "trending_flat"
    if any(fold.features for fold in evaluation.folds):
        lines.append(describe_verdict(evaluation))
        styles = {
            Outcome.HELP: (st.success, "trending_up"),
            Outcome.HURT: (st.warning, "trending_down"),
        }
        show, icon = styles.get(evaluation.verdict.outcome, (show, icon))
    if lines:
        show("  \n".join(lines), icon=f":material/{icon}:")


def show_scores(evaluation: Evaluation) -> None:
    st.html(scores_html(evaluation))
    worth = describe_worth(evaluation)
    st.caption(
        "Balanced accuracy is the mean of the classes' recalls, and AUC the chance that a row of "
        f"a class is ranked above a row of another. Guessing cannot win either. {worth}"
    )


def cross_validation_section(result: Result) -> None:
    study, is_edited, result = result.study, not result.scores_as_found, result.original
    if (earlier := job_panel.job_in(SLOT)) and earlier.about is not result:
        job_panel.discard(SLOT)
    st.subheader("Cross-validation", anchor=False)
    if is_edited or result.is_hand_made:
        st.caption(
            "Cross-validation makes the features afresh in each fold, and cannot redo what you did "
            "by hand. To cross-validate, run a search, or undo your edits on the Features page."
        )
        return
    st.caption(
        "One split can be lucky. Here all four models are tested on the same folds, and the "
        "search is run again inside each fold with this result's settings."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rows, positions = fold_form.rows_to_fold(study, SLOT, width=190)
        n_folds = fold_form.fold_count(10, SLOT, width=130)
        if job_panel.buttons(SLOT, "Cross-validate", "Runs the search once for each fold."):
            job_panel.start(SLOT, _folds_job(result, rows, positions, n_folds))
    job_panel.follow(SLOT, _draw_folds, "Fewer folds take less.")


def _folds_job(result: Result, rows: str, positions: Rows, n_folds: int) -> Job:
    study, history, run = result.study, session.history(), session.run()

    def folds(n_rows: int) -> Iterator[Fold]:
        X, y, groups = study.subsample(positions, n_rows)
        method, seed = result.reproducing_method, study.choices.split_seed
        each = compare_by_fold(method, X, y, n_folds, seed, groups=groups, tree=result.tree)
        return until(lambda: history.run() is not run, each)  # a new run replaces it

    total = min(n_folds, n_groups(*study.subsample(positions, len(positions))[1:]))
    estimator = RuntimeEstimator(lambda n: islice(folds(n), 1), [len(positions)] * total)
    made_by = f"Folds of {rows}."
    return Job(lambda: folds(len(positions)), estimator, total, "folds", made_by, result, study)


def _draw_folds(job: Job[Fold], folds: list[Fold]) -> None:
    evaluation = Evaluation(folds)
    if len(folds) == job.total:  # the intervals assume that every fold is in
        show_verdict(evaluation)
        for feature in job.about.features[:MAX_RECURRENCES]:
            show_caption(f"{feature.name}: {describe_recurrence(evaluation, feature)}")
    st.html(scores_html(evaluation))
    if not job.is_running:
        trees = enumerate((fold.trees for fold in folds), start=1)
        scores = [(number, pair.after.accuracy, pair.before.accuracy) for number, pair in trees]
        y = quantity("score", "the tree's accuracy", ".2~%")
        show_tree_scores(scores, category("place", "fold"), y)
