"""An experiment on one setting: several values, several seeds, and the subsets that recur."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import ceil
from statistics import fmean

import streamlit as st

from cifeatures.dashboard import navigation
from cifeatures.dashboard.forms import search_form
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.jobs.runtime import RuntimeEstimator
from cifeatures.dashboard.result import describe_method
from cifeatures.dashboard.views.prerequisites import current_study
from cifeatures.dashboard.views.sweep import show_sweep, value_options, value_text
from cifeatures.dashboard.widgets import job_panel
from cifeatures.dashboard.widgets.basics import experiment_layout, kept, show_caption
from cifeatures.evaluation.sweep import RESAMPLE_SHARE, Sweep, SweepRun, sweepable
from cifeatures.wording import counted

SLOT = "sweep"


def start(sweep: Sweep) -> None:
    training, validation, _ = study.split

    def trials(sweep: Sweep = sweep, n_rows: int = len(training)) -> Iterator[SweepRun]:
        n_held_out = ceil(len(validation) * n_rows / len(training))
        rows = study.subsample_rows(training, n_rows), study.subsample_rows(validation, n_held_out)
        return sweep.run(study.dataset.X, study.dataset.y, *rows, study.dataset.groups)

    sizes = [len(training), RESAMPLE_SHARE * len(training)][: 1 + sweep.resample]
    typical = min(sweep.values, key=lambda value: abs(value - fmean(sweep.values)))
    one_search = replace(sweep, values=[typical], n_seeds=1, resample=False)
    estimator = RuntimeEstimator(
        partial(trials, one_search), sizes * sweep.n_seeds * len(sweep.values)
    )
    made_by = (
        f"A dot is one seed, and a line joins the means. {setting.label} over "
        f"{counted(sweep.n_seeds, 'seed')}, from {describe_method(method)} · {study.describe()}"
    )
    job = Job(trials, estimator, sweep.n_trials, "searches", made_by, sweep, study)
    job_panel.start(SLOT, job)


study = current_study()
method = search_form.chosen_method(study)
settings = sweepable(method)
controls, toolbar, stage = experiment_layout("Sweep")
with controls:
    name = st.selectbox(
        "Setting",
        list(settings),
        format_func=lambda name: settings[name].label,
        help="The one thing to vary. The rest stay as they are on the Evolve page.",
        **kept(f"swept {method.title}"),
    )
    setting = settings[name]
    values = st.multiselect(
        "Values",
        *value_options(setting),
        format_func=partial(value_text, setting),
        wrap=True,
        **kept(f"swept {method.title} {name}", setting.help),
    )
    n_seeds = st.slider(
        "Seeds",
        1,
        20,
        5,
        help="How many searches at each value. Their seeds are drawn from the Evolve page's.",
        **kept("swept seeds"),
    )
    resample = st.toggle(
        "Resample too",
        True,
        help=f"Repeat each search on a random {RESAMPLE_SHARE:.0%} of its rows, to see whether "
        "the same subsets come back. It takes twice as long.",
        **kept("swept resamples"),
    )
    show_caption(f"{method.title}, on {study.name}.")
    navigation.next_step("Change the method", "evolve", primary=False)

with toolbar:
    if job_panel.buttons(SLOT, "Start", "Runs a search for each value and seed.", not values):
        start(Sweep(method, name, sorted(values), n_seeds, resample, method.random_state or 0))
with stage:
    if not values:
        st.info("Choose at least one value.")
    elif job_panel.job_in(SLOT) is None:
        st.info("Press **Start** to see how much this setting matters, and how much is luck.")
        st.markdown(
            "Each value is searched with several **seeds**, and scored on the validation rows. "
            "The test rows are never used, so you may choose a value by what you see here."
        )
        show_caption(f"{describe_method(method)} · {study.describe()}")
    job_panel.follow(SLOT, show_sweep, "Fewer values or seeds take less.")
