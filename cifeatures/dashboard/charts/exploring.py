"""The charts of the Interactions, Past runs and Sweep pages."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cifeatures.dashboard.charts.intervals import COLOURS
from cifeatures.dashboard.text import clipped, listed
from cifeatures.palette import FEATURE, NEUTRAL

MAX_NAME = 18
_MARGIN = {"l": 0, "r": 0, "t": 10, "b": 0}
_LEGEND = {"orientation": "h", "yanchor": "bottom", "y": 1, "x": 0}


def gain_chart(gains: pd.DataFrame) -> go.Figure:
    """Two bars an attribute, from the rows of `Survey.alone_and_jointly`."""
    names = [escape(clipped(name), quote=False) for name in gains["attribute"]]
    partners = [escape(listed(others), quote=False) for others in gains["partners"]]
    shared = {"y": list(range(len(gains))), "orientation": "h"}
    bars = [
        go.Bar(
            x=gains["alone"],
            name="alone",
            marker={"color": NEUTRAL, "pattern": {"shape": "/", "solidity": 0.7, "size": 5}},
            customdata=names,
            hovertemplate="%{customdata} alone: %{x:.3f}<extra></extra>",
            **shared,
        ),
        go.Bar(
            x=gains["jointly"],
            name="jointly",
            marker_color=FEATURE,
            customdata=list(zip(names, partners, strict=True)),
            hovertemplate="%{customdata[0]} adds %{x:.3f} to %{customdata[1]}<extra></extra>",
            **shared,
        ),
    ]
    layout = {
        "xaxis": {"title": "gain, bits a row", "fixedrange": True, "rangemode": "nonnegative"},
        "yaxis": _name_axis(gains["attribute"].tolist()) | {"autorange": "reversed"},
        "legend": _LEGEND,
        "height": min(130 + 40 * len(gains), 400),
        "margin": _MARGIN,
    }
    return go.Figure(bars, layout)


def pair_map(extra: pd.DataFrame, least_top: float) -> go.Figure:
    """The scale reaches at least `least_top`, so that pairs of mere noise stay pale."""
    names = [escape(clipped(name), quote=False) for name in extra.index]
    bits = extra.to_numpy()
    heatmap = go.Heatmap(
        z=bits.clip(min=0),
        zmin=0,
        zmax=max(least_top, np.nanmax(bits)),
        colorscale=[[0, "rgba(148,104,210,0.08)"], [1, "rgba(148,104,210,1)"]],
        colorbar={"thickness": 10, "outlinewidth": 0},
        text=[
            [f"{a} and {b}: {bits[i, j]:+.3f}" for j, b in enumerate(names)]
            for i, a in enumerate(names)
        ],
        hovertemplate="%{text} bits a row<extra></extra>",
        hoverongaps=False,
        xgap=2,
        ygap=2,
    )
    axis = _name_axis(extra.index.tolist())
    layout = {
        "xaxis": axis | {"tickangle": -90},
        "yaxis": axis | {"autorange": "reversed"},
        "height": min(130 + 40 * len(names), 400),
        "margin": _MARGIN,
    }
    return go.Figure(heatmap, layout)


def overlay_chart(curves: Mapping[int, pd.Series], x: str, y: str, tick_format: str) -> go.Figure:
    """A line for each run, by its number. A run has the same colour and dashes in every chart."""
    dashes = ("solid", "dash", "dot", "dashdot")
    lines = [
        go.Scatter(
            x=curve.index,
            y=curve,
            name=f"Run {number}",
            mode="lines+markers",
            line={"shape": "hv", "width": 2.5, "dash": dashes[(number - 1) % len(dashes)]},
            marker={"size": [0] * (len(curve) - 1) + [9], "opacity": 1, "line_width": 0},
        ).update(line_color=COLOURS[(number - 1) % len(COLOURS)])
        for number, curve in curves.items()
    ]
    most = {"autorangeoptions": {"clipmax": 1.01}} if tick_format.endswith("%") else {}
    layout = {
        "xaxis": {"title": x, "fixedrange": True},
        "yaxis": {"title": y, "fixedrange": True, "tickformat": tick_format, **most},
        "legend": _LEGEND,
        "showlegend": True,
        "height": 270,
        "margin": _MARGIN,
    }
    return go.Figure(lines, layout)


def sweep_chart(x: str, values: Sequence[str], y: str, tick_format: str) -> dict[str, Any]:
    """Vega-Lite over the columns `value`, `tree` and `score`: a dot a seed, and the mean's line."""
    trees = ["with features", "without"]

    def by_tree(choices: Sequence[object]) -> dict[str, Any]:
        scale = {"domain": trees, "range": list(choices)}
        legend = {"orient": "bottom", "title": None, "symbolStrokeWidth": 0, "symbolOpacity": 1}
        return {"field": "tree", "scale": scale, "legend": legend}

    score = {
        "field": "score",
        "type": "quantitative",
        "title": y,
        "scale": {"zero": False},
        "axis": {"format": tick_format, "tickCount": 5},
    }
    dots = {
        "mark": {"type": "point", "filled": True, "opacity": 0.6, "size": 50},
        "encoding": {"y": score, "shape": by_tree(["diamond", "circle"])},
    }
    means = {
        "mark": {"type": "line", "strokeWidth": 2.5},
        "encoding": {
            "y": score | {"aggregate": "mean"},
            "strokeDash": by_tree([[1, 0], [4, 3]]) | {"legend": None},
        },
    }
    across = {"field": "value", "type": "ordinal", "title": x, "axis": {"labelAngle": 0}}
    return {
        "encoding": {
            "x": across | {"scale": {"domain": list(values)}},
            "color": by_tree([FEATURE, NEUTRAL]),
        },
        "layer": [means, dots],
        "padding": {"top": 6, "bottom": 0},
        "config": {"axis": {"titlePadding": 4, "labelPadding": 4}, "legend": {"offset": 4}},
    }


def _name_axis(names: Sequence[str]) -> dict[str, Any]:
    """Ticks go by position, since Plotly would make a number line of names like 1, 2 and 10."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [escape(clipped(name, MAX_NAME), quote=False) for name in names],
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
    }
