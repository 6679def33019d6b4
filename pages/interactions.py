"""Before any search: which attributes tell more about the class together than apart."""

from functools import partial
from math import comb

import streamlit as st

from cifeatures.dashboard import navigation, session
from cifeatures.dashboard.polling import poll, queue_notice, visitor_is_here
from cifeatures.dashboard.results import current_study
from cifeatures.dashboard.scan_view import show_scan
from cifeatures.dashboard.scanning import MAX_SECONDS, Scan
from cifeatures.dashboard.text import listed, markdown_text
from cifeatures.dashboard.waiting import required
from cifeatures.interactions.survey import Survey
from cifeatures.wording import counted, rough_time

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


def start(largest: int, n_redraws: int) -> None:
    if earlier := st.session_state.get("scan"):  # as after a double click
        earlier.stop()
    st.session_state["scan"] = Scan(study, survey, largest, n_redraws, visitor_is_here())


def show_progress(scan: Scan) -> None:
    doing = f"Scanning: {scan.share_done:.0%}"
    st.progress(scan.share_done, queue_notice(scan) or doing)


heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Interactions")
study = current_study()
st.caption("Which attributes tell more about the class together than apart? This needs no search.")
survey, quick_size = required("Looking at each attribute", study.choices, study.n_cells, prepare)
if (result := session.result()) and result.features and result.study.choices == study.choices:
    with heading:
        navigation.next_step(f"Read {counted(len(result.features), 'feature')}", "features", False)

scan: Scan | None = st.session_state.get("scan")
if scan and scan.survey is not survey:
    st.session_state.pop("scan").stop()
if "scan" not in st.session_state and quick_size > 1:
    start(quick_size, 0)
scan = st.session_state.get("scan")
moving = bool(scan and scan.is_moving)

with st.container(horizontal=True, vertical_alignment="bottom"):
    largest = st.segmented_control(
        "Largest set",
        range(2, min(len(survey.names), MAX_SIZE) + 1),
        default=max(quick_size, 2),
        required=True,
        help="Every set of up to this many attributes is tried.",
        key=f"{study.source.token} largest set {len(survey.names)}",
        persist_state="session",
    )
    n_redraws = st.selectbox(
        "p-values",
        list(REDRAWS),
        format_func=REDRAWS.__getitem__,
        help="Scans again with the classes redrawn from a scorecard, in which the effects simply "
        "add. p is how often some set then does as well. Each redraw takes as long as the scan.",
        key="redraws",
        persist_state="session",
        width=150,
    )
    seconds = survey.seconds_to_scan(largest, n_redraws)
    st.button(
        "Scan",
        help="Try every set, on the training rows only.",
        type="primary",
        icon=":material/play_arrow:",
        disabled=moving or seconds > MAX_SECONDS,
        on_click=start,
        args=(largest, n_redraws),
    )
    st.button(
        "Stop",
        help="Keeps the best sets so far.",
        icon=":material/stop:",
        disabled=not moving,
        on_click=scan.halt if scan else None,
    )
    n_sets = sum(comb(len(survey.names), size) for size in range(2, largest + 1))
    st.caption(f"{counted(n_sets, 'set')}: {rough_time(seconds)}.", width="content")

if seconds > MAX_SECONDS:
    st.warning(
        f"That scan would take {rough_time(seconds)}, and the limit is {MAX_SECONDS // 60} "
        "minutes. Choose smaller sets or fewer redraws, or set columns aside on the Data page. "
        "The search on the Evolve page does not need to try every set.",
        icon=":material/hourglass_disabled:",
    )
if scan is None:
    st.info("Even the pairs of this table take a while. Press **Scan** to start.")
elif moving:
    poll(scan, moving, partial(show_progress, scan), seconds=0.3)
else:
    if scan.error:
        st.error(markdown_text(scan.error), icon=":material/error:")
    elif not scan.is_whole:
        st.info(f"Stopped at {scan.share_done:.0%}, so a better set may have been missed.")
    if scan.results:
        show_scan(scan)
        found = scan.results[0]
        redraws = f" · {REDRAWS[scan.n_permutations]}" if "p_value" in found else ""
        made_by = f"Sets of up to {found.attrs['largest']}, on the training rows{redraws}"
        st.caption(markdown_text(f"{made_by} · {study.describe()}"))
if left_out := survey.table.left_out:
    st.caption(markdown_text(f"Left out for having too many values: {listed(left_out)}."))
