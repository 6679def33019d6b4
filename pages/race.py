"""An experiment: methods and final learners against each other, on the same folds."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import streamlit as st

from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.jobs.runtime import RuntimeEstimator
from cifeatures.dashboard.state import session
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import markdown_text
from cifeatures.dashboard.views.prerequisites import current_study
from cifeatures.dashboard.views.race import show_race
from cifeatures.dashboard.widgets import job_panel
from cifeatures.evaluation.learners import LEARNERS
from cifeatures.evaluation.race import CURVE_SHARES, NO_CONSTRUCTION, FoldResult, Race
from cifeatures.evaluation.splitting import n_groups
from cifeatures.methods.base import Method
from cifeatures.methods.registry import METHODS, PAPER, RECOMMENDED

SLOT = "race"
ROW_LIMITS = (500, 2000, 5000, 20_000, 100_000)


def entrant(name: str, study: Study) -> tuple[str, Method | None]:
    if name == NO_CONSTRUCTION:
        return name, None
    method = METHODS[name]()
    if "positive_class" in method.get_params():
        method.set_params(positive_class=study.classes[-1])
    return method.title, method


def start(race: Race, study: Study, rows: str, most_rows: int) -> None:
    positions = np.arange(len(study.dataset.y)) if rows == "all rows" else study.split.training
    if rows == "all rows":
        session.note_test_seen(study)
    n_rows = min(most_rows, len(positions))
    if n_rows < len(positions):
        rows = f"a sample of {n_rows:,} from {rows}"
    n_folds = min(race.n_folds, n_groups(*study.some_of(positions, n_rows, race.seed)[1:]))

    def results(n: int = n_rows) -> Iterator[FoldResult]:
        return race.run(*study.some_of(positions, n, race.seed))

    sizes = [share * n_rows for share in race.shares] * n_folds
    estimator = RuntimeEstimator(lambda n: islice(results(n), len(race.methods)), sizes)
    made_by = (
        f"{n_folds} folds of {rows} · default settings · seed {race.seed} · {study.describe()}"
    )
    job = Job(results, estimator, race.n_results(n_folds), "runs", made_by, race, study)
    job_panel.start(SLOT, job)


study = current_study()
settings, stage = st.columns([1, 3], gap="large")
with settings:
    st.title("Race")
    with st.container(gap="xsmall"):
        # In a list of tags, removing one moves those below it from under the pointer.
        names = st.pills(
            "Methods",
            [NO_CONSTRUCTION, *METHODS],
            selection_mode="multi",
            default=[NO_CONSTRUCTION, RECOMMENDED, PAPER, "flip"],
            format_func=lambda name: METHODS[name].title if name in METHODS else name,
            help="Each constructs features once a fold, with its default settings.",
            key="race methods",
            persist_state="session",
        )
        learners = st.pills(
            "Final learners",
            list(LEARNERS),
            selection_mode="multi",
            default=["c45", "scorecard", "neighbours", "bayes"],
            format_func=lambda name: LEARNERS[name].title,
            help="Each learns from every method's features. The forest and boosting are "
            "references: strong, but not readable.",
            key="race learners",
            persist_state="session",
        )
        rows = st.selectbox(
            "Rows to fold",
            ["the training rows", "all rows"],
            int(study.choices.training_share >= 0.5),
            help="Folding only the training rows keeps the problem as hard as on the other pages.",
            key=f"race rows {study.choices.training_share}",
            persist_state="session",
        )
        curves = st.toggle(
            "Learning curves",
            True,
            help="Afterwards, race again on a half, a quarter and an eighth of the training rows.",
            key="race curves",
            persist_state="session",
        )
        with st.expander("Advanced"):
            n_folds = st.number_input(
                "Folds",
                2,
                20,
                5,
                help="Each fold is the test once. More folds take longer.",
                key="race folds",
                persist_state="session",
            )
            most_rows = st.selectbox(
                "Most rows",
                ROW_LIMITS,
                1,
                "{:,}".format,
                help="Of a longer table, a random sample of this many rows is raced.",
                key="race most rows",
                persist_state="session",
            )
            seed = st.number_input(
                "Seed",
                0,
                help="The same seed, data and settings give the same result.",
                key="race seed",
                persist_state="session",
            )

with stage:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        ready = bool(names and learners)
        if job_panel.buttons(SLOT, "Start", "A run is one method on one fold.", not ready):
            methods = dict(entrant(name, study) for name in names)
            race = Race(methods, learners, n_folds, CURVE_SHARES if curves else (1.0,), seed)
            start(race, study, rows, most_rows)
        st.caption(markdown_text(f"Data: {study.name}. The Data page changes it."))
    if not ready:
        st.info("Choose at least one method and one final learner.")
    elif job_panel.job_in(SLOT) is None:
        st.info("Press **Start** to see which methods help which learners on this table.")
        st.markdown(
            "Every method gets the same **folds**. In each, it constructs features from the "
            "training rows, and every **final learner** is trained with them and tested on the "
            "rest. Results appear as they finish."
        )
        st.caption(markdown_text(study.describe()))
    job_panel.follow(SLOT, show_race, "Fewer methods, learners or rows take less.")
