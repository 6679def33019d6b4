"""One feature as a formula, a map or a chart of its output, and a truth table."""

from collections.abc import Mapping, Sequence
from html import escape

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cifeatures.dashboard import karnaugh
from cifeatures.dashboard.excerpts import MAX_VALUES, show_formulas, show_lines, show_rows
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import clipped, listed, markdown_text
from cifeatures.data.attributes import Value
from cifeatures.evaluation.answer import describe_recurrence
from cifeatures.evaluation.comparison import Evaluation
from cifeatures.evaluation.recovery import Match
from cifeatures.features.cells import MAX_FULL_TABLE
from cifeatures.features.feature import (
    MAX_PIECES_SHOWN,
    DiscreteFeature,
    Feature,
    Piece,
    level_labels,
)
from cifeatures.features.numeric import MAX_CELLS, NumericFeature
from cifeatures.wording import counted

MAX_HELD = 12  # attributes that may be held fixed beside a map
MAX_PLAIN_CELLS = 64  # on a map by values that is still easy to read


def show_feature(
    feature: Feature,
    table: pd.DataFrame,
    study: Study,
    scope: str,
    top: DeltaGenerator,
    folds: Evaluation | None = None,
) -> None:
    """`table` is its truth table. The formula goes in `top`, which may have something beside it."""
    pieces = feature.pieces()
    formula = pieces[0].formula if pieces else feature.formula
    if not pieces and _reads_better_by_tests(feature):
        pieces = feature.pieces(even_if_short=True)
    with top:
        show_formulas({feature.name: formula})
    kinds = table.iloc[:, -1]
    facts = f"{counted(len(feature.attributes), 'attribute')}, {_cell_facts(feature, kinds)}."
    if feature.evidence is not None:
        facts = f"**Evidence: {feature.evidence:,.0f} bits.** {facts}"
    if folds:
        facts += f" {describe_recurrence(folds, feature)}"
    st.caption(
        f":{'violet' if feature.is_interaction else 'gray'}-badge[{feature.kind}] {facts}",
        help="An interaction tells more than its columns' separate effects do, even allowing for "
        "the search that found it. Otherwise the feature may still help a tree, which is bad at "
        "sums. Evidence is how many bits shorter the feature makes a description of the training "
        "labels, after paying for its own description.",
    )
    if not pieces:
        _show_cells(feature, table, study, scope)
        return
    if pieces[0].formula != formula:
        show_formulas({feature.name: pieces[0].formula})
    _show_pieces(pieces, study)
    with st.expander("The whole formula and truth table"):
        show_formulas({feature.name: feature.formula})
        _show_cells(feature, table, study, scope)


def _reads_better_by_tests(feature: Feature) -> bool:
    """Its own map would be large, and mostly of values that its tests do not tell apart."""
    return feature.n_tests > 2 and feature.n_cells > max(MAX_PLAIN_CELLS, 2**feature.n_tests)


def _show_pieces(pieces: Sequence[Piece], study: Study) -> None:
    """A map of the whole over its pieces, and then a card for each of those."""
    _show_piece_map(pieces[0], study)
    cards = st.grid(2, min_column_width=420)
    for piece in pieces[1:MAX_PIECES_SHOWN]:
        with cards.container(border=True, gap="xsmall"):
            show_formulas({piece.name: piece.formula})
            _show_piece_map(piece, study)
    if others := pieces[MAX_PIECES_SHOWN:]:
        with st.expander(counted(len(others), "more piece")):
            show_lines("\n".join(f"{piece.name}: {piece.formula}" for piece in others))


def _show_piece_map(piece: Piece, study: Study) -> None:
    if karnaugh.mapped_inputs(table := piece.as_feature()):
        st.html(karnaugh.karnaugh_map(table, {}, study.colours))
    else:  # it counts too many parts for a map
        show_rows(table.truth_table(), height=300, row_height=28)


def _show_cells(feature: Feature, table: pd.DataFrame, study: Study, scope: str) -> None:
    kinds = table.iloc[:, -1]
    mapped = karnaugh.mapped_inputs(feature) if isinstance(feature, DiscreteFeature) else ()
    wide = len(mapped) > 6 or any(attribute.n_levels > 8 for attribute in mapped)
    left, right = (st.container(), st.container()) if wide else st.columns(2, gap="medium")
    with left:
        if isinstance(feature, DiscreteFeature):
            _show_map(feature, study, scope)
        elif isinstance(feature, NumericFeature):
            chart = band_chart(feature, study.colours)
            st.plotly_chart(chart, config={"displayModeBar": False}, key=f"{scope} bands")
    with right:
        shown = st.pills(
            "Truth table",
            ["pure", "mixed", "unseen"],
            selection_mode="multi",
            help="Pick kinds of cell to list only those. Click a heading to sort.",
            key=f"{scope} kinds",
        )
        rows = table[kinds.isin(shown)] if shown else table
        height = min(38 + 28 * len(rows), 300)
        show_rows(rows, height=height, row_height=28)
        if not feature.outputs or feature.n_cells > MAX_FULL_TABLE:
            limit = "" if feature.outputs else f", up to {MAX_CELLS:,}"
            st.caption(f"Only cells seen in training are listed{limit}.")


def _cell_facts(feature: Feature, kinds: pd.Series) -> str:
    if not feature.outputs:
        return "with a number as its output"
    n_pure, n_mixed = int((kinds == "pure").sum()), int((kinds == "mixed").sum())
    n_unseen = feature.n_cells - n_pure - n_mixed
    if feature.n_cells <= MAX_FULL_TABLE:  # then all are listed, and so are some with gaps
        n_unseen = len(kinds) - n_pure - n_mixed
    unseen = f"{n_unseen:,}" if n_unseen < 10**9 else "over a billion"
    return f"{counted(n_pure, 'pure cell')}, {n_mixed:,} mixed, {unseen} unseen"


def band_chart(feature: NumericFeature, colours: Mapping[Value, str]) -> go.Figure:
    """A bar for each range of the output, shared out among its training rows' classes."""
    places = list(range(feature.bands.n_levels))
    bars = [
        go.Bar(
            x=counts,
            y=places,
            orientation="h",
            marker_color=colours[label],
            name=escape(clipped(label), quote=False),
            hovertemplate="%{x} rows",
        )
        for label, counts in zip(feature.classes, feature.band_counts.T, strict=True)
    ]
    ranges = [escape(str(label), quote=False) for label in feature.band_table().index]
    layout = {
        "barmode": "stack",
        "showlegend": False,
        "xaxis": {"title": "training rows, by class", "fixedrange": True},
        "yaxis": {"title": "output", "tickvals": places, "ticktext": ranges, "fixedrange": True},
        "height": 90 + 24 * len(places),
        "margin": {"l": 0, "r": 0, "t": 10, "b": 0},
    }
    return go.Figure(bars, layout)


def _show_map(feature: DiscreteFeature, study: Study, scope: str) -> None:
    mapped = karnaugh.mapped_inputs(feature)
    others = [attribute for attribute in feature.inputs if attribute not in mapped]
    if len(others) > MAX_HELD or not mapped:
        st.caption("There are too many attributes or values for a map.")
        return
    held = {}
    if others:
        st.caption("The map shows one slice of the table. Choose the other attributes' values:")
        with st.container(horizontal=True):
            for attribute in others:
                codes = feature.levels(attribute)[:MAX_VALUES]
                labels = {code: clipped(level_labels(attribute)[code]) for code in codes}
                held[attribute.name] = st.selectbox(
                    markdown_text(clipped(attribute.name, 40)),
                    codes,
                    format_func=labels.__getitem__,
                    help=f"The first {MAX_VALUES} of its {attribute.n_levels:,} values."
                    if attribute.n_levels > MAX_VALUES
                    else None,
                    key=f"{scope} held {attribute.name}",
                    width=130,
                )
    st.html(karnaugh.karnaugh_map(feature, held, study.colours))


def map_key(feature: Feature, study: Study) -> str:
    """How to read a cell, with a made-up example of each kind."""
    if not feature.outputs:  # it has a chart in place of a map
        return ""
    labels = feature.classes
    examples = {
        "pure": (1, [0] * (len(labels) - 1) + [7]),
        "mixed": (0, [4] + [0] * (len(labels) - 2) + [2]),
        "unseen": (0, [0] * len(labels)),
    }
    cells = "".join(
        karnaugh.cell_html(output, dict(zip(labels, counts, strict=True)), study.colours)
        + f"<th>{meaning}</th>"
        for meaning, (output, counts) in examples.items()
    )
    counts = "its number of training rows (hover for classes)"
    if len(labels) <= karnaugh.MAX_CLASSES_SHOWN:
        counts = "its training rows of class " + " : ".join(map(clipped, labels))
    return (
        f'<div class="ci-key"><div class="ci-scroll"><table class="ci-map">{cells}</table></div>'
        f"<span>Each cell shows the feature's output, above {escape(counts)}.</span></div>"
    )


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
