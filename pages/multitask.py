"""An experiment: do features learnt from some tasks help with another?"""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from cifeatures.dashboard import navigation
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.jobs.runtime import RuntimeEstimator
from cifeatures.dashboard.study import MAX_CLASSES, Study
from cifeatures.dashboard.text import listed, markdown_text
from cifeatures.dashboard.views.multitask import show_multitask
from cifeatures.dashboard.views.prerequisites import current_study
from cifeatures.dashboard.widgets import job_panel
from cifeatures.dashboard.widgets.basics import experiment_layout, kept
from cifeatures.dashboard.widgets.column_search import limited_options, search_box
from cifeatures.data.attributes import is_numeric
from cifeatures.data.related_tasks import PAPER_FAMILIES, RelatedCNFs
from cifeatures.errors import DataError
from cifeatures.evaluation.multitask import (
    PAPER_BEAM_WIDTH,
    CurvesSoFar,
    GeneratedTasks,
    TableTasks,
    compare_on_tasks,
)
from cifeatures.methods.base import Method
from cifeatures.methods.registry import METHODS

SLOT = "multitask"
OWN_TABLE = "The table on the Data page"
MAX_ROWS, MAX_TARGETS = 5000, 30
FAMILY_CONTROLS = {  # label, most and help
    "n_clauses": ("Clauses in a task", 30, "A task is true when all its clauses are."),
    "clause_length": ("Literals in a clause", 8, "A clause is true when any of its literals is."),
    "pool_size": ("Clauses in the pool", 100, "A smaller pool makes the tasks more alike."),
    "n_attributes": ("Attributes", 64, "The Boolean attributes that literals are drawn from."),
}


class Tasks(NamedTuple):
    on_rows: Callable[[int], GeneratedTasks | TableTasks]  # the same tasks, with so many rows
    n_rows: int
    description: str
    study: Study | None = None


def number(label: str, low: int, high: int | None, value: int, help: str, scope: str = "") -> int:
    key = f"{SLOT} {scope} {label}"
    return st.number_input(label, low, high, value, **kept(key, help))


def generated_tasks(name: str) -> Tasks:
    paper = GeneratedTasks(PAPER_FAMILIES[name])
    with st.expander("Adjust the tasks"):
        sizes: dict[str, Any] = {
            field: number(label, 1, most, asdict(paper.family)[field], help, name)
            for field, (label, most, help) in FAMILY_CONTROLS.items()
        }
        n_rows = number("Training rows", 20, MAX_ROWS, paper.n_training, "All tasks share them.")
        n_shown = number("Most tasks shown", 1, 20, paper.max_shown, "Where the curves end.")
    family = RelatedCNFs(**sizes)
    tasks = GeneratedTasks(family, n_shown, n_rows)
    return Tasks(
        lambda n: replace(tasks, n_training=n, n_test=tasks.n_test * n // n_rows),
        n_rows,
        f"{family.n_clauses} clauses of {family.clause_length} literals from a pool of "
        f"{family.pool_size}, over {family.n_attributes} attributes · {n_rows:,} training rows",
    )


def possible_targets(study: Study) -> list[str]:
    columns = study.dataset.X.items()
    few = (
        name
        for name, column in columns
        if not is_numeric(column) and column.nunique() <= MAX_CLASSES
    )
    return [study.dataset.target, *map(str, few)]


def table_tasks(study: Study) -> Tasks:
    data, share = study.dataset, study.choices.training_share
    options = job_panel.required(
        "Finding targets", data, study.n_cells, lambda: possible_targets(study)
    )
    key = f"{study.source.token} {SLOT} targets"
    chosen = st.session_state.setdefault(key, [data.target])
    if not set(chosen) <= set(options):  # the Data page has set one aside
        st.session_state[key] = [name for name in chosen if name in options]
    targets = st.multiselect(
        "Targets",
        limited_options(options, search_box(options, f"{SLOT} query"), st.session_state[key]),
        max_selections=MAX_TARGETS,
        select_all=False,
        help="Two or more columns of classes to predict. The others are the attributes.",
        **kept(key),
    )
    attributes = data.X.columns.difference(targets, sort=False)
    if len(targets) < 2:
        raise DataError("Choose at least two targets: one to show, and one to keep unseen.")
    if attributes.empty:
        raise DataError("Every column is a target. Leave some to learn from.")

    def on_rows(n: int) -> TableTasks:
        X, y, groups = study.subsample(np.arange(len(data.y)), n)
        Y = pd.concat([y, X], axis="columns")[targets]
        return TableTasks(X[attributes], Y, share, groups=groups)

    n_rows = min(MAX_ROWS, len(data.y))
    sampled = f" sampled from {len(data.y):,}" * (n_rows < len(data.y))
    rows = f"{n_rows:,} rows{sampled}, {share:.0%} for training"
    return Tasks(on_rows, n_rows, f"{study.name} · targets {listed(targets)} · {rows}", study)


def job_of(tasks: Tasks, methods: list[Method], n_trials: int, seed: int, made_by: str) -> Job:
    def trials(n_rows: int = tasks.n_rows, n: int = n_trials) -> Iterator[CurvesSoFar]:
        return compare_on_tasks(methods, tasks.on_rows(n_rows), n, seed)

    estimator = RuntimeEstimator(lambda n_rows: trials(n_rows, 1), [tasks.n_rows] * n_trials)
    titles = [method.title for method in methods]
    return Job(trials, estimator, n_trials * len(methods), "trials", made_by, titles, tasks.study)


settings, toolbar, stage = experiment_layout("Multi-task")
with settings:
    source = st.radio(
        "Tasks",
        [*PAPER_FAMILIES, OWN_TABLE],
        help="Random CNF functions that share a pool of clauses, as in the FLIP paper's two "
        "set-ups, or several columns of your own.",
        **kept(f"{SLOT} source"),
    )
    tasks = None
    try:
        tasks = table_tasks(current_study()) if source == OWN_TABLE else generated_tasks(source)
        about = tasks.description
    except DataError as error:
        about = str(error)
    able = [name for name, method in METHODS.items() if method.several_targets]
    names = st.multiselect(
        "Methods",
        able,
        ["flip"],
        lambda name: METHODS[name].title,
        help="Those that can learn from several targets at once. FLIP is the quickest.",
        **kept(f"{SLOT} methods"),
    )
    n_trials = number("Trials", 1, 200, 10, "Each draws the tasks and the rows anew.")
    with st.expander("Advanced"):
        width = number("Beam width", 1, 200, PAPER_BEAM_WIDTH, "The most features FLIP keeps.")
        seed = number("Seed", 0, None, 0, "The same seed and settings give the same result.")

with toolbar:
    pressed = job_panel.buttons(SLOT, "Start", "Methods take turns.", not (tasks and names))
with stage:
    if pressed and tasks:
        methods = [METHODS[name]() for name in sorted(names, key=lambda name: name != "flip")]
        for method in methods:
            if "beam_width" in method.get_params():
                method.set_params(beam_width=width)
                about += f" · {method.title}'s beam width {width}"
        job = job_of(tasks, methods, n_trials, seed, f"{about} · seed {seed}")
        job_panel.start(SLOT, job)
    if tasks is None:
        st.info(markdown_text(about))
        if source == OWN_TABLE:
            navigation.next_step("Upload another table", "data", primary=False)
    elif not names:
        st.info("Choose at least one method.")
    elif job_panel.job_in(SLOT) is None:
        st.info("Press **Start** to see whether features learnt from some tasks help with another.")
        st.markdown(
            "A **task** is one column to predict. A method is shown more and more related tasks, "
            "and constructs one set of features for them all. C4.5 then uses those features on a "
            "**seen** task, and on an **unseen** one that the method was never shown."
        )
    job_panel.follow(SLOT, show_multitask, "Fewer methods, tasks or trials take less.")
