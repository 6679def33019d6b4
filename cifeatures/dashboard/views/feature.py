"""One feature as a sentence and a map of rates, with its pieces and truth table a click away."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import pandas as pd
import streamlit as st

from cifeatures.dashboard.charts import karnaugh
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import listed, markdown_text
from cifeatures.dashboard.widgets.excerpts import show_formulas, show_lines, show_rows
from cifeatures.dashboard.widgets.picture import show_picture
from cifeatures.evaluation.answer import describe_recurrence
from cifeatures.evaluation.comparison import Evaluation
from cifeatures.evaluation.findings import describe_feature
from cifeatures.evaluation.rates import RateMap
from cifeatures.evaluation.recovery import Match
from cifeatures.features.cells import MAX_FULL_TABLE
from cifeatures.features.feature import MAX_PIECES_SHOWN, Feature
from cifeatures.features.numeric import MAX_CELLS
from cifeatures.pictures.rates import map_svg
from cifeatures.wording import counted

# On a small laptop, the pixels that a map has below its formula, or beside it if it is alone.
HEIGHT_BELOW, HEIGHT_BESIDE = 380, 520


class Tabulated(NamedTuple):
    """What is slow to work out of a feature."""

    maps: list[RateMap]  # its own, and then its pieces'
    table: pd.DataFrame
    formula: str  # in terms of its pieces, if it is long

    @classmethod
    def of(cls, feature: Feature, study: Study) -> "Tabulated":
        maps = list(islice(study.rates.of_feature(feature), MAX_PIECES_SHOWN))
        pieces = feature.pieces()
        is_layered = pieces and len(maps) > 1
        return cls(
            maps, feature.truth_table(), pieces[0].formula if is_layered else feature.formula
        )


def show_summary(feature: Feature, shown: Tabulated, folds: Evaluation | None) -> None:
    facts = []
    if (bits := feature.evidence) is not None:
        facts.append(f"Evidence: {bits:,.{1 if bits < 10 else 0}f} bits.")
    facts += [describe_recurrence(folds, feature)] if folds else []
    colour = "violet" if feature.is_interaction else "gray"
    st.caption(
        f":{colour}-badge[{feature.kind}] {' '.join(facts)}",
        help="An interaction tells more than its columns' separate effects do, even allowing for "
        "the search that found it. Otherwise the feature may still help a tree, which is bad at "
        "sums. Evidence is how many bits shorter the feature makes a description of the training "
        "labels, after paying for its own description.",
    )
    if sentence := describe_feature(feature, shown.maps[0]):
        st.markdown(markdown_text(sentence))


def show_map(feature: Feature, shown: Tabulated, study: Study, scope: str, is_alone: bool) -> None:
    svg = map_svg(shown.maps[0], study.colours)
    height = HEIGHT_BESIDE if is_alone else HEIGHT_BELOW
    show_picture(
        svg, f"{feature.name} map", f"{scope} map", height=height, zoom=1.5 if is_alone else 1.15
    )


def show_details(feature: Feature, shown: Tabulated, study: Study, scope: str) -> None:
    pieces = shown.maps[1:]
    if pieces:
        with st.expander("Its pieces", type="compact"):
            _show_pieces(feature, pieces, study, scope)
    title = f"Truth table: {_cell_facts(feature, shown.table.iloc[:, -1])}"
    details = st.expander(title, type="compact", key=f"{scope} table", on_change="rerun")
    if details.open:
        with details:
            _show_table(feature, shown, study, scope)


def _show_pieces(feature: Feature, maps: Sequence[RateMap], study: Study, scope: str) -> None:
    for place, rates in enumerate(maps):
        show_picture(map_svg(rates, study.colours), f"{feature.name} piece", f"{scope} {place}")
    if others := feature.pieces()[MAX_PIECES_SHOWN:]:
        show_lines("\n".join(f"{piece.name}: {piece.formula}" for piece in others))


def _show_table(feature: Feature, shown: Tabulated, study: Study, scope: str) -> None:
    if shown.formula != feature.formula:
        show_formulas({feature.name: feature.formula})
    if cells := karnaugh.whole_map(feature, study.colours):
        st.html(cells)
        st.caption("Each cell has the feature's output, above its training rows by class.")
    kinds = st.pills(
        "Cells",
        ["pure", "mixed", "unseen"],
        selection_mode="multi",
        help="Pick kinds of cell to list only those. Click a heading to sort.",
        key=f"{scope} kinds",
    )
    rows = shown.table[shown.table.iloc[:, -1].isin(kinds)] if kinds else shown.table
    show_rows(rows, height=min(38 + 28 * len(rows), 300), row_height=28)
    notes = ["A row and its copies count once here."] * (study.dataset.groups is not None)
    if not feature.outputs or feature.n_cells > MAX_FULL_TABLE:
        limit = "" if feature.outputs else f", up to {MAX_CELLS:,}"
        notes.append(f"Only cells seen in training are listed{limit}.")
    if notes:
        st.caption(" ".join(notes))


def _cell_facts(feature: Feature, kinds: pd.Series) -> str:
    if not feature.outputs:
        return "some of its cells"
    n_pure, n_mixed = int((kinds == "pure").sum()), int((kinds == "mixed").sum())
    n_unseen = feature.n_cells - n_pure - n_mixed
    if feature.n_cells <= MAX_FULL_TABLE:  # then all are listed, and so are some with gaps
        n_unseen = len(kinds) - n_pure - n_mixed
    unseen = f"{n_unseen:,}" if n_unseen < 10**9 else "over a billion"
    return f"{counted(n_pure, 'pure cell')}, {n_mixed:,} mixed, {unseen} unseen"


def recovery_table(matches: list[Match]) -> pd.DataFrame:
    def outcome(match: Match) -> str:
        if match.feature is None:
            return "✗ not found"
        faults = [f"lacks {listed(match.missed)}"] if match.missed else []
        faults += [f"also has {listed(match.extra)}"] if match.extra else []
        return (
            f"≈ {match.feature.name} {'; '.join(faults)}"
            if faults
            else f"✓ exactly {match.feature.name}"
        )

    subsets = [listed(match.true_subset) for match in matches]
    return pd.DataFrame({"true subset": subsets, "found": list(map(outcome, matches))})
