"""The parts that the Vega-Lite charts share.

What changes during a run belongs in a chart's data, since a new specification redraws it whole.
"""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

import streamlit as st

Spec = dict[str, Any]
SOLID, DASHED = [1, 0], [3, 2]
_CONFIG = {
    "axis": {"titlePadding": 4, "labelPadding": 4},
    "legend": {"title": None, "orient": "bottom", "offset": 4, "rowPadding": 0, "symbolOpacity": 1},
}


def show_chart(data: Any, layers: Sequence[Spec], height: int, **shared_channels: Spec) -> None:
    spec = {"encoding": shared_channels, "layer": list(layers), "config": _CONFIG}
    padding = {"top": 6, "bottom": 2, "left": 0, "right": 10}
    st.vega_lite_chart(data, spec | {"padding": padding}, height=height)


def layer(mark: str, style: Spec, transform: Sequence[Spec] = (), **channels: Any) -> Spec:
    return {"mark": {"type": mark, **style}, "transform": list(transform), "encoding": channels}


def quantity(
    field: str, title: str | None = None, tick_format: str = ",.3~f", **scale: Any
) -> Spec:
    """A numeric axis, which need not start at 0."""
    return {
        "field": field,
        "type": "quantitative",
        "title": title,
        "scale": {"zero": False, "nice": False, "padding": 8, **scale},
        "axis": {"tickCount": 5, "labelFlush": False, "format": tick_format},
    }


def category(field: str, title: str | None = None, order: Sequence[str] = (), **axis: Any) -> Spec:
    """An axis of evenly spaced labels."""
    return {
        "field": field,
        "type": "ordinal",
        "title": title,
        "scale": {"domain": list(order)} if order else {},
        "axis": {"labelAngle": 0, "labelFlush": False, "labelLimit": 160, **axis},
    }


def by_name(field: str, names: Sequence[str], styles: Sequence[object], **options: Any) -> Spec:
    """A colour, shape or dash pattern for each name. The styles repeat if there are too few."""
    scale = {"domain": list(names), "range": list(islice(cycle(styles), len(names)))}
    return {"field": field, "type": "nominal", "scale": scale, **options}
