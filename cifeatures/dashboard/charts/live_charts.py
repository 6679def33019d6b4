"""The pictures of a running search. They are HTML and Vega-Lite, since Plotly blinks on update."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pyarrow as pa

from cifeatures.dashboard.jobs.run import Frame
from cifeatures.dashboard.widgets.excerpts import short_formula
from cifeatures.methods.base import Snapshot
from cifeatures.palette import GREEN, NEUTRAL

POINTS_A_DOUBLING = 20  # of the steps, whose axis is logarithmic
GHOST_COLOUR = "#E2660C"  # Streamlit's orange, which the caption uses
TICKS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
TERM_COLOURS = ("#CC79A7", "#6B3FB0", "#C9B6E8", NEUTRAL, "#56B4E9")
Spec = dict[str, Any]
_OWN = {"filter": "!datum.ghost"}


def beam_table(snapshot: Snapshot, earlier: Snapshot | None) -> str:
    """The ranked features, with a bar for each score and a mark on those that have just entered."""
    known = {formula for formula, _ in earlier.beam} if earlier else set()
    longest = max(abs(score) for _, score in snapshot.beam) or 1
    rows = "".join(
        f'<tr class="{"" if formula in known else "new"}"><th>{rank}</th>'
        f'<td title="{escape(short_formula(formula))}">{escape(short_formula(formula))}</td>'
        f"<td>{'' if formula in known else 'new'}</td><td>{score:.3f}</td>"
        f'<td><div style="width:{abs(score) / longest:.0%}"></div></td></tr>'
        for rank, (formula, score) in enumerate(snapshot.beam, start=1)
    )
    return f'<div class="ci-beam"><table>{rows}</table></div>'


def history(frames: Sequence[Frame], shown: Frame, ghost: Sequence[Frame] = ()) -> pa.Table:
    """What both charts plot: a row a step of this run, and then of the one to compare it with."""
    rows = _rows(frames, shown, is_ghost=False) + _rows(ghost, None, is_ghost=True)
    return pa.Table.from_pylist(rows)  # a DataFrame would take a third of each redraw


def _rows(frames: Sequence[Frame], shown: Frame | None, is_ghost: bool) -> list[dict[str, Any]]:
    """Later steps are thinned out. Finds within the first step lie between -1 and 0."""
    n_partial = sum(frame.snapshot.is_partial for frame in frames)
    return [
        {
            "step": position / n_partial - 1
            if position < n_partial
            else float(frame.snapshot.step),
            "ghost": is_ghost,
            "best": frame.snapshot.best_fitness,
            "mean": frame.snapshot.best_fitness if is_ghost else frame.snapshot.mean_fitness,
            "validation": np.nan if frame.validation is None else frame.validation,
            "shown": frame is shown and frame is not frames[-1],
            **frame.snapshot.terms,
        }
        for position, frame in enumerate(frames)
        if _is_plotted(position) or frame.improvements or frame is shown or frame is frames[-1]
    ]


def _is_plotted(position: int) -> bool:
    return position % 2 ** (position // (2 * POINTS_A_DOUBLING)).bit_length() == 0


def fitness_chart(terms: Sequence[str], label: str, step_name: str, has_ghost: bool) -> Spec:
    """The best fitness as a stack of its terms, under the population's mean.

    The axis starts a little below the lines, or a large table's gains would be too small to see.
    """
    legend = {"orient": "right", "title": None, "labelLimit": 120}
    scale = {"zero": False, "nice": False}
    spread = "max(datum.upper - datum.lower, abs(datum.lower) / 100)"
    floor = f"max(datum.lower - {spread} / 2, min(datum.lower, 0))"
    stack = {
        "transform": [
            {"calculate": "min(datum.best, datum.mean)", "as": "lower"},
            {"calculate": "max(datum.best, datum.mean)", "as": "upper"},
            {"joinaggregate": [_over_all("min", "lower"), _over_all("max", "upper")]},
            {"calculate": floor, "as": "floor"},
            _OWN,
            {"fold": list(terms), "as": ["term", "value"]},
            {"calculate": f"indexof({json.dumps(list(terms))}, datum.term)", "as": "place"},
            {"stack": "value", "groupby": ["step"], "sort": [{"field": "place"}], "as": ["a", "b"]},
            {"calculate": "max(datum.a, datum.floor)", "as": "from"},
            {"calculate": "max(datum.b, datum.floor)", "as": "to"},
        ],
        "mark": {
            "type": "area",
            "opacity": 0.75 if len(terms) > 1 else 0.3,
            "interpolate": "step-after",
        },
        "encoding": {
            "y": {"field": "to", "type": "quantitative", "title": label, "scale": scale},
            "y2": {"field": "from"},
            "color": {
                "field": "term",
                "scale": {"domain": list(terms), "range": TERM_COLOURS},
                "legend": legend,
            },
        },
    }
    lines = {
        "transform": [_OWN, {"fold": ["best", "mean"], "as": ["line", "value"]}],
        "mark": {"type": "line", "color": NEUTRAL, "strokeWidth": 2, "interpolate": "step-after"},
        "encoding": {
            "y": {"field": "value", "type": "quantitative"},
            "strokeDash": {
                "field": "line",
                "scale": {"domain": ["best", "mean"], "range": [[1, 0], [3, 2]]},
                "legend": legend,
            },
        },
    }
    return _over_steps(step_name, stack, lines, *[_ghost("best", label)] * has_ghost)


def validation_chart(
    plain_accuracy: float, step_name: str, is_sparse: bool, has_ghost: bool
) -> Spec:
    """Accuracy with the best individual's features, against the tree without them."""
    names = ["with features", "without"]
    lines = {
        "transform": [
            _OWN,
            {"calculate": "datum.validation", "as": names[0]},
            {"calculate": repr(plain_accuracy), "as": names[1]},
            {"fold": names, "as": ["tree", "accuracy"]},
            {"filter": "isValid(datum.accuracy)"},
        ],
        "mark": {"type": "line", "strokeWidth": 2.5, "interpolate": "step-after", "clip": True},
        "encoding": {
            "y": {
                "field": "accuracy",
                "type": "quantitative",
                "axis": {"format": ".0%", "tickCount": 5},
                "scale": {"zero": False, "domainMax": 1.005, "nice": False, "padding": 10},
            },
            "color": {
                "field": "tree",
                "scale": {"domain": names, "range": [GREEN, NEUTRAL]},
                "legend": {"orient": "right", "title": None},
            },
            "strokeDash": {"field": "tree", "scale": {"domain": names, "range": [[1, 0], [3, 2]]}},
        },
    }
    dots = {  # a large table may have only one measurement, which makes no line
        "transform": [_OWN, {"filter": "isValid(datum.validation)"}],
        "mark": {"type": "circle", "color": GREEN, "size": 60, "opacity": 1},
        "encoding": {"y": {"field": "validation", "type": "quantitative", "title": "accuracy"}},
    }
    ghosts = [_ghost("validation", "accuracy")] * has_ghost
    return _over_steps(step_name, *ghosts, lines, *[dots] * is_sparse)


def _ghost(field: str, title: str) -> Spec:
    look = {"color": GHOST_COLOUR, "strokeWidth": 2, "opacity": 0.5, "interpolate": "step-after"}
    return {
        "transform": [{"filter": f"datum.ghost && isValid(datum.{field})"}],
        "mark": {"type": "line", **look},
        "encoding": {"y": {"field": field, "type": "quantitative", "title": title}},
    }


def _over_all(operation: str, field: str) -> Spec:
    return {"op": operation, "field": field, "as": field}


def _over_steps(step_name: str, *layers: Spec) -> Spec:
    """The axis gives most room to the early steps, where most happens."""
    replayed = {
        "transform": [{"filter": "datum.shown"}],
        "mark": {"type": "rule", "color": NEUTRAL},
    }
    x = {
        "field": "step",
        "title": step_name,
        "type": "quantitative",
        "axis": {"values": TICKS, "format": "d"},
        "scale": {"type": "symlog", "constant": 3, "nice": False},
    }
    return {
        "encoding": {"x": x},
        "layer": [*layers, replayed],
        "padding": {"top": 6, "bottom": 0},
        "config": {"axis": {"titlePadding": 4, "labelPadding": 4}, "legend": {"offset": 4}},
    }
