"""The pictures of a running search. They are HTML and Vega-Lite, since Plotly blinks on update."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pyarrow as pa

from cifeatures.dashboard.excerpts import short_formula
from cifeatures.dashboard.jobs.run import Frame
from cifeatures.dashboard.text import clipped
from cifeatures.methods.base import Snapshot
from cifeatures.palette import GREEN, NEUTRAL

MAX_COLUMNS, MAX_ROWS, MAX_POINTS = 36, 12, 400
TERM_COLOURS = ("#CC79A7", "#6B3FB0", "#C9B6E8", NEUTRAL, "#56B4E9")
Spec = dict[str, Any]


def individual_grid(snapshot: Snapshot, names: Sequence[str], n_rows: int) -> str:
    """The best individual's subsets, above each attribute's share of the population."""
    columns = _busiest_columns(snapshot)
    shown = [clipped(names[column]) for column in columns]
    letters = max(map(len, shown)) + 1
    slanted = letters * len(columns) > 100
    head = "".join(f'<th title="{name}"><span>{name}</span></th>' for name in map(escape, shown))
    rows = [f'<tr class="{"slanted" * slanted}"><th></th>{head}</tr>']
    for row in range(min(n_rows, MAX_ROWS)):
        subset = snapshot.subsets[row] if row < len(snapshot.subsets) else ()
        cells = "".join('<td class="on">●</td>' if i in subset else "<td></td>" for i in columns)
        rows.append(
            f'<tr class="{"subset" if subset else "vacant"}"><th>subset {row + 1}</th>{cells}</tr>'
        )
    bars = "".join(
        f'<td title="{share:.0%}"><div style="height:{share:.0%}"></div></td>'
        for share in snapshot.attribute_shares[columns]
    )
    rows.append(f'<tr class="shares"><th>share of the population that uses it</th>{bars}</tr>')
    left_out = []
    if len(columns) < len(names):
        left_out.append(f"The {len(columns)} most used of {len(names):,} attributes.")
    if n_rows > MAX_ROWS:
        left_out.append(f"The first {MAX_ROWS} subsets of {len(snapshot.subsets)}.")
    note = f'<div class="ci-note">{" ".join(left_out)}</div>' if left_out else ""
    width = 8 + len(columns) * (1.4 if slanted else 0.5 * letters)  # rem; narrower, it scrolls
    table = f'<table class="ci-grid" style="min-width:{width:.0f}rem">{"".join(rows)}</table>'
    return f'<div class="ci-scroll">{table}</div>{note}'


def _busiest_columns(snapshot: Snapshot) -> list[int]:
    interest = snapshot.attribute_shares.astype(float)
    interest[[column for subset in snapshot.subsets for column in subset]] += 1
    return sorted(np.argsort(-interest, kind="stable")[:MAX_COLUMNS].tolist())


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


def history(frames: Sequence[Frame], shown: Frame) -> pa.Table:
    """What both charts plot: a row a step, thinned out if there are very many."""
    stride = len(frames) // MAX_POINTS + 1
    rows = [
        {
            "step": frame.snapshot.step,
            "best": frame.snapshot.best_fitness,
            "mean": frame.snapshot.mean_fitness,
            "validation": np.nan if frame.validation is None else frame.validation,
            "shown": frame is shown and frame is not frames[-1],
            **frame.snapshot.terms,
        }
        for position, frame in enumerate(frames)
        if position % stride == 0 or frame is shown or frame is frames[-1]
    ]
    return pa.Table.from_pylist(rows)  # a DataFrame would take a third of each redraw


def fitness_chart(terms: Sequence[str], label: str, step_name: str) -> Spec:
    """The best fitness as a stack of its terms, under the population's mean.

    The axis starts a little below the lines, or a large table's gains would be too small to see.
    """
    legend = {"orient": "bottom", "title": None, "labelLimit": 220, "columns": 3}
    scale = {"zero": False, "nice": False}
    spread = "max(datum.upper - datum.lower, abs(datum.lower) / 100)"
    floor = f"max(datum.lower - {spread} / 2, min(datum.lower, 0))"
    stack = {
        "transform": [
            {"calculate": "min(datum.best, datum.mean)", "as": "lower"},
            {"calculate": "max(datum.best, datum.mean)", "as": "upper"},
            {"joinaggregate": [_over_all("min", "lower"), _over_all("max", "upper")]},
            {"calculate": floor, "as": "floor"},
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
        "transform": [{"fold": ["best", "mean"], "as": ["line", "value"]}],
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
    return _over_steps(step_name, stack, lines)


def validation_chart(plain_accuracy: float, step_name: str, is_sparse: bool) -> Spec:
    """Accuracy with the best individual's features, against the tree without them."""
    names = ["with features", "without"]
    lines = {
        "transform": [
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
                "legend": {"orient": "bottom", "title": None},
            },
            "strokeDash": {"field": "tree", "scale": {"domain": names, "range": [[1, 0], [3, 2]]}},
        },
    }
    dots = {  # a large table may have only one measurement, which makes no line
        "transform": [{"filter": "isValid(datum.validation)"}],
        "mark": {"type": "circle", "color": GREEN, "size": 60, "opacity": 1},
        "encoding": {"y": {"field": "validation", "type": "quantitative", "title": "accuracy"}},
    }
    return _over_steps(step_name, lines, *[dots] * is_sparse)


def _over_all(operation: str, field: str) -> Spec:
    return {"op": operation, "field": field, "as": field}


def _over_steps(step_name: str, *layers: Spec) -> Spec:
    replayed = {
        "transform": [{"filter": "datum.shown"}],
        "mark": {"type": "rule", "color": NEUTRAL},
    }
    x = {
        "field": "step",
        "title": step_name,
        "type": "quantitative",
        "axis": {"tickMinStep": 1, "format": "d"},
    }
    return {
        "encoding": {"x": x | {"scale": {"nice": False}}},
        "layer": [*layers, replayed],
        "padding": {"top": 6, "bottom": 0},
        "config": {"axis": {"titlePadding": 4, "labelPadding": 4}, "legend": {"offset": 4}},
    }
