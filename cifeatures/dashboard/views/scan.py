"""What a scan found: the top sets, each attribute alone and jointly, and the pairs."""

import pandas as pd
import streamlit as st

from cifeatures.dashboard.charts.experiments import show_gains
from cifeatures.dashboard.charts.tables import show_heatmap
from cifeatures.dashboard.jobs.scan import TOP, Scan
from cifeatures.dashboard.state import session
from cifeatures.dashboard.text import listed, markdown_text
from cifeatures.dashboard.widgets.basics import paginate
from cifeatures.dashboard.widgets.excerpts import show_rows
from cifeatures.dashboard.widgets.job_panel import required
from cifeatures.errors import DataError

MAX_ATTRIBUTES, MAX_LISTED = 16, 1000
LEAST_SCALE = 0.05  # bits a row, so that pairs of mere noise stay pale


def show_scan(scan: Scan) -> None:
    key, size = (scan, len(scan.results)), scan.study.n_cells
    sets, gains, pairs = required("Ranking the attributes", key, size, lambda: _tables(scan))
    left, middle, right = st.columns([5, 4, 5], gap="medium")
    shown = gains[:MAX_ATTRIBUTES]
    some = f" The top {len(shown)} of {len(gains):,}." if len(shown) < len(gains) else ""
    with left:
        _heading("Top sets", "Interaction is what a set tells beyond adding up.", _SETS)
        _show_sets(sets[:TOP], scan)
    with middle:
        _heading("Alone and jointly", f"A tree goes by the gain alone.{some}", _JOINTLY)
        show_gains(shown)
    with right:
        scale = max(sets["interaction_bits"].max() / 2 if len(sets) else 0, LEAST_SCALE)
        meaning = "Stronger colour: the two tell more together than apart."
        if not (pairs > scale / 4).any(axis=None):
            meaning = "No pair stands out. A larger set still may."
        _heading("Pairs", meaning, _PAIRS)
        show_heatmap(pairs, max(scale, pairs.max().max()), "+.3f", "pairs")
    with st.expander("The attributes, as a table"):
        numbers = st.column_config.NumberColumn(format="%.3f")
        first = gains[:MAX_LISTED]
        show_rows(
            first.assign(partners=first["partners"].map(listed)),
            of=gains.shape,
            column_config={"alone": numbers, "jointly": numbers},
        )


_SETS = (
    "Total is the set's gain, in bits a row. Interaction is what it tells beyond a scorecard, "
    "which adds up the columns' separate effects, and beyond any two parts of the set."
)
_JOINTLY = (
    "Jointly is the most that an attribute adds to any one other, or to the rest of a top set. "
    "Both gains are less what chance alone would give."
)
_PAIRS = (
    "What a pair tells beyond its attributes' separate effects. An interaction of three or more "
    "attributes may show in no pair. Point at a cell for its value, in bits a row."
)


def _tables(scan: Scan) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    sets = scan.best_sets()
    gains = scan.survey.alone_and_jointly([*scan.partners, *sets["attributes"]])
    top = gains["attribute"][:MAX_ATTRIBUTES].sort_index().tolist()
    return sets, gains, scan.survey.pair_interactions(top)


def _heading(title: str, meaning: str, help: str | None = None) -> None:
    with st.container(gap="xxsmall"):
        st.markdown(f"**{title}**", help=help)
        st.caption(meaning)


def _show_sets(sets: pd.DataFrame, scan: Scan) -> None:
    if sets.empty:
        st.info("No set tells more than its parts. Try larger sets, or more training rows.")
        return
    result = session.result()
    features = result.features if result and result.study.choices == scan.study.choices else ()
    made = {frozenset(feature.attributes): feature.name for feature in features}
    rows = st.container(gap="xsmall")
    for number, found in paginate(list(enumerate(sets.to_dict("records"))), f"sets {scan.number}"):
        attributes, chance = found["attributes"], found.get("p_value")
        facts = f"interaction **{found['interaction_bits']:.3f}** · total {found['total_bits']:.3f}"
        facts += f" · p = {chance:.2g}" if pd.notna(chance) else ""
        with rows.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"{markdown_text(listed(attributes))}  \n:small[{facts}]", width="stretch")
            name = made.get(frozenset(attributes))
            pressed = st.button(
                f"Is {markdown_text(name)}" if name else "Make a feature",
                key=f"make {number}",
                help="Adds a table over these attributes to the current result, filled from the "
                "training rows. A search that is under way stops.",
                icon=":material/check:" if name else ":material/add:",
                size="small",
                disabled=bool(name),
            )
        if pressed and not name:  # a double click makes one feature
            try:
                session.add_feature(attributes)
            except DataError as error:
                rows.error(markdown_text(error), icon=":material/error:")
            else:
                st.rerun()
    if "p_value" not in sets:
        st.caption("Some set always comes top, even in noise. Ask for p-values to tell.")
