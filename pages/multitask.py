"""An experiment: do features learnt from some tasks help with another?"""

from dataclasses import asdict
from typing import Any

import pandas as pd
import streamlit as st

from cifeatures.dashboard import job_view, navigation, session
from cifeatures.dashboard.multitask_view import show_progress
from cifeatures.dashboard.study import MAX_CLASSES, Study
from cifeatures.dashboard.text import listed, markdown_text
from cifeatures.data.attributes import is_numeric
from cifeatures.data.related_tasks import PAPER_FAMILIES, RelatedCNFs
from cifeatures.errors import DataError
from cifeatures.evaluation.multitask import PAPER_BEAM_WIDTH, GeneratedTasks, TableTasks
from cifeatures.evaluation.race import some_rows
from cifeatures.evaluation.sharing import compare_on_tasks
from cifeatures.methods.registry import METHODS

SLOT = "multitask"
OWN_TABLE = "The table on the Data page"
MAX_ROWS = 5000
FAMILY_CONTROLS = {  # label, most and help
    "n_clauses": ("Clauses in a task", 30, "A task is true when all its clauses are."),
    "clause_length": ("Literals in a clause", 8, "A clause is true when any of its literals is."),
    "pool_size": ("Clauses in the pool", 100, "A smaller pool makes the tasks more alike."),
    "n_attributes": ("Attributes", 64, "The Boolean attributes that literals are drawn from."),
}


def number(label: str, low: int, high: int | None, value: int, help: str, scope: str = "") -> int:
    key = f"{SLOT} {scope} {label}"
    return st.number_input(label, low, high, value, help=help, key=key, persist_state="session")


def generated_tasks(name: str) -> tuple[GeneratedTasks, str]:
    paper = GeneratedTasks(PAPER_FAMILIES[name])
    with st.expander("Adjust the tasks"):
        sizes: dict[str, Any] = {
            field: number(label, 1, most, asdict(paper.family)[field], help, name)
            for field, (label, most, help) in FAMILY_CONTROLS.items()
        }
        n_rows = number("Training rows", 20, MAX_ROWS, paper.n_training, "All tasks share them.")
        n_shown = number("Most tasks shown", 1, 20, paper.max_shown, "Where the curves end.")
    family = RelatedCNFs(**sizes)
    return GeneratedTasks(family, n_shown, n_rows), (
        f"{family.n_clauses} clauses of {family.clause_length} literals from a pool of "
        f"{family.pool_size}, over {family.n_attributes} attributes · {n_rows:,} training rows"
    )


def table_tasks(study: Study) -> tuple[TableTasks, str]:
    data, share = study.dataset, study.choices.training_share
    rows = some_rows(data.y, MAX_ROWS / len(data.y), 0)
    table = pd.concat([data.y.iloc[rows], data.X.iloc[rows]], axis="columns")
    options = [
        name
        for name, column in table.items()
        if name == data.target or (not is_numeric(column) and column.nunique() <= MAX_CLASSES)
    ]
    targets = st.multiselect(
        "Targets",
        options,
        [data.target],
        help="Two or more columns of classes to predict. The others are the attributes.",
        key=f"{SLOT} targets {study.source.token} {options}",
        persist_state="session",
    )
    X = table.drop(columns=[data.target, *targets])
    if X.empty:
        raise DataError("Every column is a target. Leave some to learn from.")
    tasks = TableTasks(X, table[targets], share)
    sampled = f" sampled from {len(data.y):,}" * (len(rows) < len(data.y))
    return tasks, (
        f"{study.source.name} · targets {listed(targets)} · {len(tasks.X):,} rows{sampled}, "
        f"{share:.0%} for training"
    )


settings, stage = st.columns([1, 3], gap="large")
with settings:
    st.title("Multi-task")
    with st.container(gap="xsmall"):
        source = st.radio(
            "Tasks",
            [*PAPER_FAMILIES, OWN_TABLE],
            help="Random CNF functions that share a pool of clauses, as in the FLIP paper's two "
            "set-ups, or several columns of your own.",
            key=f"{SLOT} source",
            persist_state="session",
        )
        tasks: GeneratedTasks | TableTasks | None = None
        try:
            tasks, about = (
                table_tasks(session.study()) if source == OWN_TABLE else generated_tasks(source)
            )
        except DataError as error:
            about = str(error)
        able = [name for name, method in METHODS.items() if method.several_targets]
        names = st.multiselect(
            "Methods",
            able,
            ["flip"],
            lambda name: METHODS[name].title,
            help="Those that can learn from several targets at once. FLIP is the quickest.",
            key=f"{SLOT} methods",
            persist_state="session",
        )
        n_trials = number("Trials", 1, 200, 10, "Each draws the tasks and the rows anew.")
        with st.expander("Advanced"):
            width = number("Beam width", 1, 200, PAPER_BEAM_WIDTH, "The most features FLIP keeps.")
            seed = number("Seed", 0, None, 0, "The same seed and settings give the same result.")

with stage:
    with st.container(horizontal=True, gap="xsmall"):
        pressed = job_view.buttons(SLOT, "Start", "Methods take turns.", not (tasks and names))
    if pressed and tasks:
        methods = [METHODS[name]() for name in sorted(names, key=lambda name: name != "flip")]
        for method in methods:
            if "beam_width" in method.get_params():
                method.set_params(beam_width=width)
                about += f" · {method.title}'s beam width {width}"
        progress = compare_on_tasks(methods, tasks, n_trials, seed)
        titles = [method.title for method in methods]
        job_view.start(
            SLOT, progress, n_trials * len(methods), "trials", f"{about} · seed {seed}", titles
        )
    if tasks is None:
        st.info(markdown_text(about))
        if source == OWN_TABLE:
            navigation.next_step("Upload another table", "data", primary=False)
    elif not names:
        st.info("Choose at least one method.")
    elif job_view.work_in(SLOT) is None:
        st.info("Press **Start** to see whether features learnt from some tasks help with another.")
        st.markdown(
            "A **task** is one column to predict. A method is shown more and more related tasks, "
            "and constructs one set of features for them all. C4.5 then uses those features on a "
            "**seen** task, and on an **unseen** one that the method was never shown."
        )
    job_view.follow(SLOT, show_progress)
