"""Plotly charts of a finished comparison."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cifeatures.dashboard.text import clipped
from cifeatures.evaluation.comparison import Comparison
from cifeatures.palette import FEATURE, NEUTRAL

QUIET = {"displayModeBar": False}
_MARGIN = {"l": 0, "r": 0, "t": 10, "b": 0}


def confusion_chart(counts: pd.DataFrame, dark: bool) -> go.Figure:
    # Ticks go by position, since Plotly would make a number line of classes named 1, 2 and 10.
    axis = {
        "tickvals": list(range(len(counts))),
        "ticktext": [escape(clipped(label, 24), quote=False) for label in counts.index],
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
    }
    text_colour = "white" if dark else "black"
    heatmap = go.Heatmap(
        z=counts.to_numpy(),
        zmin=0,
        zmax=int(counts.sum(axis=1).max()),
        colorscale=[[0, "rgba(138,143,152,0.08)"], [1, "rgba(138,143,152,0.6)"]],
        texttemplate="%{z:,}",
        textfont={"size": 15 if len(counts) <= 8 else 10, "color": text_colour},
        hovertemplate="%{z} rows<extra></extra>",
        showscale=False,
        xgap=3,
        ygap=3,
    )
    layout = {
        "xaxis": axis | {"title": "predicted", "side": "top"},
        "yaxis": axis | {"title": "actual", "autorange": "reversed"},
        "height": min(110 + 32 * len(counts), 560),
        "margin": _MARGIN,
    }
    return go.Figure(heatmap, layout)


def fold_chart(trees: Sequence[Comparison]) -> go.Figure:
    """Each fold's tree without features and with them, joined by a line."""
    accuracies = [(fold.before.accuracy, fold.after.accuracy) for fold in trees]
    folds = pd.DataFrame(accuracies, index=range(1, len(trees) + 1))
    before, after = folds[0], folds[1]
    joins = np.column_stack([before, after, np.full(len(folds), np.nan)]).ravel()
    traces = [
        go.Scatter(
            x=folds.index.repeat(3),
            y=joins,
            mode="lines",
            line_color=NEUTRAL,
            line_width=1,
            showlegend=False,
            hoverinfo="skip",
        ),
        _points(
            before, "without features", {"color": NEUTRAL, "symbol": "circle-open", "size": 14}
        ),
        _points(after, "with features", {"color": FEATURE, "symbol": "diamond", "size": 10}),
    ]
    layout = {
        "xaxis": {"title": "fold", "dtick": 1, "fixedrange": True},
        "yaxis": {"title": "the tree's accuracy", "tickformat": ".0%", "fixedrange": True},
        "legend": {"orientation": "h", "y": 1.15},
        "height": 280,
        "margin": _MARGIN,
    }
    return go.Figure(traces, layout)


def _points(accuracies: pd.Series, name: str, marker: Mapping[str, object]) -> go.Scatter:
    return go.Scatter(x=accuracies.index, y=accuracies, name=name, mode="markers", marker=marker)
