"""The charts of a running search."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from cifeatures.dashboard.charts.vega import (
    DASHED,
    SOLID,
    Spec,
    by_name,
    layer,
    quantity,
    show_chart,
)
from cifeatures.dashboard.jobs.run import Frame
from cifeatures.palette import GREEN, NEUTRAL

POINTS_A_DOUBLING = 20  # of the steps, whose axis is logarithmic
PREVIOUS_COLOUR = "#E2660C"  # Streamlit's orange, which the caption uses
TICKS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
TERM_COLOURS = ("#CC79A7", "#6B3FB0", "#C9B6E8", NEUTRAL, "#56B4E9")
FITNESS_HEIGHT, VALIDATION_HEIGHT = 170, 130
_THIS_RUN = {"filter": "!datum.previous"}
_STEPS = {"interpolate": "step-after", "strokeWidth": 2}
_LEGEND = {"orient": "right", "labelLimit": 120}


def history(frames: Sequence[Frame], shown: Frame, previous: Sequence[Frame] = ()) -> pa.Table:
    """What both charts plot: a row a step of this run, and then of the one to compare it with."""
    rows = _rows(frames, shown, is_previous=False) + _rows(previous, None, is_previous=True)
    return pa.Table.from_pylist(rows)  # a DataFrame would take a third of each redraw


def _rows(frames: Sequence[Frame], shown: Frame | None, is_previous: bool) -> list[dict[str, Any]]:
    """Later steps are thinned out. Finds within the first step lie between -1 and 0."""
    n_partial = sum(frame.snapshot.is_partial for frame in frames)
    return [
        {
            "step": position / n_partial - 1
            if position < n_partial
            else float(frame.snapshot.step),
            "previous": is_previous,
            "best": frame.snapshot.best_fitness,
            "mean": frame.snapshot.best_fitness if is_previous else frame.snapshot.mean_fitness,
            "validation": np.nan if frame.validation is None else frame.validation,
            "shown": frame is shown and frame is not frames[-1],
            **frame.snapshot.terms,
        }
        for position, frame in enumerate(frames)
        if _is_plotted(position) or frame.improvements or frame is shown or frame is frames[-1]
    ]


def _is_plotted(position: int) -> bool:
    return position % 2 ** (position // (2 * POINTS_A_DOUBLING)).bit_length() == 0


def show_fitness(history: pa.Table, terms: Sequence[str], step_name: str) -> None:
    """The best fitness as a stack of its terms, the first on top, under the population's mean.

    The axis starts a little below the lines, or a large table's gains would be too small to see.
    """
    spread = "max(datum.upper - datum.lower, abs(datum.lower) / 1000)"
    extremes = [
        {"op": "min", "field": "lower", "as": "lower"},
        {"op": "max", "field": "upper", "as": "upper"},
    ]
    stacking: list[Spec] = [
        {"calculate": "min(datum.best, datum.mean)", "as": "lower"},
        {"calculate": "max(datum.best, datum.mean)", "as": "upper"},
        {"joinaggregate": extremes},
        {"calculate": f"max(datum.lower - {spread} / 2, min(datum.lower, 0))", "as": "floor"},
        _THIS_RUN,
        {"fold": list(terms), "as": ["term", "value"]},
        {"calculate": f"-indexof({json.dumps(list(terms))}, datum.term)", "as": "place"},
        {"stack": "value", "groupby": ["step"], "sort": [{"field": "place"}], "as": ["a", "b"]},
        {"calculate": "max(datum.a, datum.floor)", "as": "from"},
        {"calculate": "max(datum.b, datum.floor)", "as": "to"},
    ]
    y = partial(quantity, title="fitness", padding=0)
    stack = layer(
        "area",
        _STEPS | {"opacity": 0.75 if len(terms) > 1 else 0.3},
        stacking,
        y=y("to"),
        y2={"field": "from"},
        color=by_name("term", terms, TERM_COLOURS, legend=_LEGEND),
    )
    lines = layer(
        "line",
        _STEPS | {"color": NEUTRAL},
        [_THIS_RUN, {"fold": ["best", "mean"], "as": ["line", "value"]}],
        y=y("value"),
        strokeDash=by_name("line", ["best", "mean"], [SOLID, DASHED], legend=_LEGEND),
    )
    _show(history, [stack, lines, _previous_run(y("best"))], step_name, FITNESS_HEIGHT)


def show_validation(
    history: pa.Table, plain_accuracy: float, step_name: str, is_sparse: bool
) -> None:
    """Accuracy with the best individual's features, against the tree without them."""
    names = ["with features", "without"]
    y = partial(quantity, title="accuracy", tick_format=".2~%")
    lines = layer(
        "line",
        _STEPS | {"strokeWidth": 2.5},
        [
            _THIS_RUN,
            {"calculate": "datum.validation", "as": names[0]},
            {"calculate": repr(plain_accuracy), "as": names[1]},
            {"fold": names, "as": ["tree", "accuracy"]},
            {"filter": "isValid(datum.accuracy)"},
        ],
        y=y("accuracy"),
        color=by_name("tree", names, [GREEN, NEUTRAL], legend=_LEGEND),
        strokeDash=by_name("tree", names, [SOLID, DASHED], legend=_LEGEND),
    )
    layers = [_previous_run(y("validation")), lines]
    if is_sparse:  # a large table may have only one measurement, which makes no line
        style = {"color": GREEN, "size": 60, "opacity": 1}
        layers.append(layer("circle", style, [_THIS_RUN], y=y("validation")))
    _show(history, layers, step_name, VALIDATION_HEIGHT)


def _previous_run(y: Spec) -> Spec:
    rows = {"filter": f"datum.previous && isValid(datum.{y['field']})"}
    return layer("line", _STEPS | {"color": PREVIOUS_COLOUR, "opacity": 0.5}, [rows], y=y)


def _show(history: pa.Table, layers: list[Spec], step_name: str, height: int) -> None:
    """The axis gives most room to the early steps, where most happens."""
    replayed = layer("rule", {"color": NEUTRAL}, [{"filter": "datum.shown"}])
    x = quantity("step", step_name, type="symlog", constant=3, padding=0)
    x["axis"] = {"values": TICKS, "format": "d"}
    show_chart(history, [*layers, replayed], height, x=x)
