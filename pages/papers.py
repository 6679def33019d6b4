"""An experiment from one of the two papers, run afresh beside what was published."""

from random import Random

import pandas as pd
import streamlit as st

from cifeatures.dashboard.charts.experiments import show_exhibit
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.jobs.runtime import RuntimeEstimator
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.widgets import job_panel
from cifeatures.dashboard.widgets.basics import experiment_layout, kept, seed_input, show_caption
from cifeatures.dashboard.widgets.downloads import download
from cifeatures.evaluation.papers import EXPERIMENTS
from cifeatures.evaluation.papers.experiment import (
    N_REPEATS,
    NOT_REPRODUCED,
    PARTLY,
    REPRODUCED,
    Experiment,
    Plan,
    Records,
    Report,
    Run,
    carry_out,
)
from cifeatures.exports.spreadsheets import csv_bytes

BADGES = {
    REPRODUCED: "green-badge[:material/check:",
    PARTLY: "yellow-badge[:material/contrast:",
    NOT_REPRODUCED: "red-badge[:material/close:",
}


def show_report(experiment: Experiment, report: Report, waiting: str) -> None:
    st.subheader(
        "The paper's claims", anchor=False, help="Each verdict is computed from the fresh numbers."
    )
    for statement, _ in experiment.claims:
        finding = report.findings.get(statement)
        badge = (
            f"{BADGES[finding.verdict]} {finding.verdict}" if finding else f"gray-badge[{waiting}"
        )
        with st.container(gap="xxsmall"):
            st.markdown(f":{badge}] {markdown_text(statement)}")
            if finding:
                show_caption(finding.evidence)
    with st.container():  # always there, so that the charts below keep their places
        if report.caveat:
            st.caption(f":material/info: {report.caveat}")
    figures = [
        exhibit for exhibit in report.exhibits if exhibit.kind != "table" and report.n_repeats
    ]
    with st.grid(2, min_column_width=300):
        for exhibit in figures:
            with st.container(gap="xxsmall"):
                show_exhibit(exhibit)
    for exhibit in report.exhibits:
        if exhibit.kind == "table":
            with st.container(gap="xxsmall"):
                show_exhibit(exhibit)


def show_work(job: Job[tuple[Run, Records]], results: list[tuple[Run, Records]]) -> None:
    plan = job.about
    report = plan.report(dict(results))
    show_report(plan.experiment, report, "Too few runs yet")
    if job.is_over:
        tables = {exhibit.title: exhibit.frame() for exhibit in report.exhibits}
        table = pd.concat(tables, names=["exhibit"]).reset_index("exhibit")
        download("Results as CSV", "papers.csv", lambda: csv_bytes(table))


def job_of(plan: Plan, made_by: str) -> Job:
    runs = plan.runs
    estimator = RuntimeEstimator(
        lambda n: carry_out(Random(0).sample(runs, n)), [len(runs)], first_size=6
    )
    return Job(lambda: carry_out(runs), estimator, len(runs), "runs", made_by, plan)


settings, toolbar, stage = experiment_layout("Papers")
with settings:
    name = st.radio(
        "Experiment",
        list(EXPERIMENTS),
        format_func=lambda name: EXPERIMENTS[name].title,
        help="MFE2/GA is by Shafti and Pérez (2005), and FLIP is by Drake.",
        **kept("papers experiment"),
    )
    experiment, slot = EXPERIMENTS[name], f"papers {name}"
    with_default = st.toggle(
        "Add the default search",
        True,
        help="Our own method, on the same rows. The experiment is quicker without it.",
        **kept("papers default"),
    )
    left, right = st.columns(2)
    n_repeats = left.number_input(
        "Repeats",
        2,
        100,
        N_REPEATS,
        help="Of each concept or set-up. The MFE2/GA paper made 20; fewer are quicker and rougher.",
        disabled=not experiment.is_random,
        **kept("papers repeats"),
    )
    with right:
        about = "The same seed gives the same result, here and from `cifeatures reproduce`."
        seed = seed_input("papers seed", help=about, disabled=not experiment.is_random)

with toolbar:
    if job_panel.buttons(slot, "Start", "Numbers and verdicts appear as the runs finish."):
        plan = experiment.plan(n_repeats, seed, with_default)
        made_by = experiment.title + f" · {n_repeats} repeats · seed {seed}" * experiment.is_random
        job_panel.start(slot, job_of(plan, made_by))
    show_caption(experiment.protocol)
with stage:
    if job_panel.job_in(slot) is None:
        st.info("Press **Start** to run this experiment afresh and put each claim to the test.")
        show_report(experiment, experiment.plan().report({}), "Not run")
    job_panel.follow(slot, show_work, "Fewer repeats take less.")
    st.subheader("What the paper leaves out", anchor=False)
    st.markdown("\n".join(f"- {markdown_text(gap)}" for gap in experiment.left_out))
