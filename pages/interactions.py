"""Before any search: which attributes tell more about the class together than apart."""

from functools import partial
from math import comb

import streamlit as st

from cifeatures.dashboard import navigation
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.jobs.scan import MAX_SECONDS, Scan
from cifeatures.dashboard.state import session
from cifeatures.dashboard.text import listed
from cifeatures.dashboard.views.prerequisites import current_study
from cifeatures.dashboard.views.scan import show_scan
from cifeatures.dashboard.widgets import job_panel
from cifeatures.dashboard.widgets.basics import choice, kept, page_heading, show_caption
from cifeatures.interactions.survey import Survey
from cifeatures.wording import counted, rough_time

SLOT = "scan"
SECONDS_UNASKED = 1.5  # a scan this short starts by itself
MAX_SIZE = 5
REDRAWS = {0: "none", 19: "19 redraws", 99: "99 redraws", 999: "999 redraws"}


def prepare() -> tuple[Survey, int]:
    """The survey, and the largest sets that can be scanned in a moment (1 if none can)."""
    rows = study.training
    survey = Survey(rows.X, rows.y, rows.groups)
    sizes = range(2, min(len(survey.names), MAX_SIZE) + 1)
    seconds = {size: survey.seconds_to_scan(size) for size in sizes}  # the survey keeps its timings
    quick = (size for size in sizes if size < MAX_SIZE and seconds[size] <= SECONDS_UNASKED)
    return survey, max(quick, default=1)


def scan_job(largest: int, n_redraws: int) -> Job:
    return Scan(study, survey, largest, n_redraws).job


def finish_early(slot: str) -> None:
    if job := job_panel.job_in(slot):
        job.about.finish_early()


def show_outcome(scan: Scan) -> None:
    """With a footer that claims only the sizes and redraws that were reached."""
    found = scan.results[0]
    tried = f"Sets of up to {found.attrs['largest']}"
    if scan.n_scans_done < 1:
        st.info(f"Stopped at {scan.n_scans_done:.0%} of the sets, so a better one may be missing.")
        tried = f"Some of the sets of up to {found.attrs['largest']}"
    elif not found.attrs["complete"]:
        st.info("Stopped after every set was tried, but before the p-values were ready.")
    show_scan(scan)
    redraws = f" · {REDRAWS[scan.n_redraws]}" if "p_value" in found else ""
    show_caption(f"{tried}, on the training rows{redraws} · {study.describe()}")


heading = page_heading("Interactions")
study = current_study()
st.caption("Which attributes tell more about the class together than apart? This needs no search.")
survey, quick_size = job_panel.required(
    "Looking at each attribute", study.choices, study.n_cells, prepare
)
if (result := session.result()) and result.features and result.study.choices == study.choices:
    with heading:
        navigation.next_step(f"Read {counted(len(result.features), 'feature')}", "features", False)

if (job := job_panel.job_in(SLOT)) and job.about.survey is not survey:
    job_panel.discard(SLOT)
if job_panel.job_in(SLOT) is None and quick_size > 1:
    session.workspace().start_job(SLOT, scan_job(quick_size, 0))
job = job_panel.job_in(SLOT)
running = bool(job and job.is_running)

with st.container(horizontal=True, vertical_alignment="bottom"):
    largest = choice(
        "Largest set",
        range(2, min(len(survey.names), MAX_SIZE) + 1),
        f"{study.source.token} largest set {len(survey.names)}",
        "Every set of up to this many attributes is tried.",
        default=max(quick_size, 2),
    )
    n_redraws = st.selectbox(
        "p-values",
        list(REDRAWS),
        format_func=REDRAWS.__getitem__,
        help="Scans again with the classes redrawn from a scorecard, in which the effects simply "
        "add. p is how often some set then does as well. Each redraw takes as long as the scan.",
        width=150,
        **kept("redraws"),
    )
    seconds = survey.seconds_to_scan(largest, n_redraws)
    about = "Try every set, on the training rows only."
    if job_panel.buttons(SLOT, "Scan", about, seconds > MAX_SECONDS, finish_early):
        job_panel.start(SLOT, scan_job(largest, n_redraws))
    n_sets = sum(comb(len(survey.names), size) for size in range(2, largest + 1))
    st.caption(f"{counted(n_sets, 'set')}: {rough_time(seconds)}.", width="content")

if seconds > MAX_SECONDS:
    st.warning(
        f"That scan would take {rough_time(seconds)}, and the limit is {MAX_SECONDS // 60} "
        "minutes. Choose smaller sets or fewer redraws, or set columns aside on the Data page. "
        "The search on the Evolve page does not need to try every set.",
        icon=":material/hourglass_disabled:",
    )
if job is None:
    st.info("Even the pairs of this table take a while. Press **Scan** to start.")
elif running or job.error:
    job_panel.poll(job, running, partial(job_panel.show_progress, job, "Scanning"), seconds=0.3)
elif job.results:
    show_outcome(job.about)
if left_out := survey.table.left_out:
    show_caption(f"Left out for having too many values: {listed(left_out)}.")
