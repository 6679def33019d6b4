"""An experiment: methods and final learners against each other, on the same folds."""

from collections.abc import Iterator
from itertools import islice

import streamlit as st

from cifeatures.dashboard.forms import fold_form
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.jobs.runtime import RuntimeEstimator
from cifeatures.dashboard.state import session
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.views.prerequisites import current_study
from cifeatures.dashboard.views.race import show_race
from cifeatures.dashboard.widgets import job_panel
from cifeatures.dashboard.widgets.basics import experiment_layout, kept, seed_input, show_caption
from cifeatures.data.groups import Rows
from cifeatures.evaluation.learners import LEARNERS
from cifeatures.evaluation.race import CURVE_SHARES, NO_CONSTRUCTION, FoldResult, Race
from cifeatures.evaluation.splitting import n_groups
from cifeatures.methods.registry import METHODS, PAPER, RECOMMENDED

SLOT = "race"
ROW_LIMITS = (500, 2000, 5000, 20_000, 100_000)
TITLES = {NO_CONSTRUCTION: NO_CONSTRUCTION} | {name: kind.title for name, kind in METHODS.items()}


def start(race: Race, study: Study, rows: str, positions: Rows, most_rows: int) -> None:
    if rows == fold_form.ALL_ROWS:
        session.note_test_seen(study)
    n_rows = min(most_rows, len(positions))
    if n_rows < len(positions):
        rows = f"a sample of {n_rows:,} from {rows}"
    n_folds = min(race.n_folds, n_groups(*study.subsample(positions, n_rows, race.seed)[1:]))

    def results(n: int = n_rows) -> Iterator[FoldResult]:
        return race.run(*study.subsample(positions, n, race.seed))

    sizes = [share * n_rows for share in race.shares] * n_folds
    estimator = RuntimeEstimator(lambda n: islice(results(n), len(race.methods)), sizes)
    made_by = (
        f"{n_folds} folds of {rows} · default settings · seed {race.seed} · {study.describe()}"
    )
    job = Job(results, estimator, race.n_results(n_folds), "runs", made_by, race, study)
    job_panel.start(SLOT, job)


study = current_study()
settings, toolbar, stage = experiment_layout("Race")
with settings:
    # In a list of tags, removing one moves those below it from under the pointer.
    names = st.pills(
        "Methods",
        list(TITLES),
        selection_mode="multi",
        default=[NO_CONSTRUCTION, RECOMMENDED, PAPER, "flip"],
        format_func=TITLES.__getitem__,
        help="Each constructs features once a fold, with its default settings.",
        **kept("race methods"),
    )
    learners = st.pills(
        "Final learners",
        list(LEARNERS),
        selection_mode="multi",
        default=["c45", "scorecard", "neighbours", "bayes"],
        format_func=lambda name: LEARNERS[name].title,
        help="Each learns from every method's features. The forest and boosting are "
        "references: strong, but not readable.",
        **kept("race learners"),
    )
    rows, positions = fold_form.rows_to_fold(study, SLOT)
    curves = st.toggle(
        "Learning curves",
        True,
        help="Afterwards, race again on a half, a quarter and an eighth of the training rows.",
        **kept("race curves"),
    )
    with st.expander("Advanced"):
        n_folds = fold_form.fold_count(5, SLOT)
        most_rows = st.selectbox(
            "Most rows",
            ROW_LIMITS,
            1,
            "{:,}".format,
            help="Of a longer table, a random sample of this many rows is raced.",
            **kept("race most rows"),
        )
        seed = seed_input("race seed")

with toolbar:
    ready = bool(names and learners)
    if job_panel.buttons(SLOT, "Start", "A run is one method on one fold.", not ready):
        methods = {
            TITLES[name]: study.new_method(name) if name in METHODS else None for name in names
        }
        race = Race(methods, learners, n_folds, CURVE_SHARES if curves else (1.0,), seed)
        start(race, study, rows, positions, most_rows)
    show_caption(f"Data: {study.name}. The Data page changes it.")
with stage:
    if not ready:
        st.info("Choose at least one method and one final learner.")
    elif job_panel.job_in(SLOT) is None:
        st.info("Press **Start** to see which methods help which learners on this table.")
        st.markdown(
            "Every method gets the same **folds**. In each, it constructs features from the "
            "training rows, and every **final learner** is trained with them and tested on the "
            "rest. Results appear as they finish."
        )
        show_caption(study.describe())
    job_panel.follow(SLOT, show_race, "Fewer methods, learners or rows take less.")
