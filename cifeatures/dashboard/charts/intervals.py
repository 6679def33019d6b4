"""Estimates with their intervals, in Vega-Lite so that they can change without blinking.

Each chart takes a table with the columns `row`, `series`, `value`, `low` and `high`. What changes
during a run goes in that table, since a chart whose specification changes is built anew.
"""

from collections.abc import Sequence
from itertools import cycle, islice
from math import nan
from typing import Any

import pandas as pd
import streamlit as st

from cifeatures.dashboard.text import markdown_text
from cifeatures.evaluation.papers.experiment import DEFAULT_SEARCH, Exhibit
from cifeatures.evaluation.race import NO_CONSTRUCTION
from cifeatures.palette import FEATURE, GREEN, NEUTRAL

Spec = dict[str, Any]
# Orange and blue stand for classes. Four colours and seven shapes tell 28 series apart.
COLOURS = (GREEN, "#CC79A7", "#A89B12", "#B5654A")
OWN_COLOURS = {NO_CONSTRUCTION: NEUTRAL, DEFAULT_SEARCH: FEATURE}
SHAPES = ("circle", "square", "triangle", "diamond", "cross", "triangle-down", "triangle-right")
_CONFIG = {"axis": {"titlePadding": 6, "labelPadding": 4}, "legend": {"offset": 6, "rowPadding": 0}}


def show_dots(
    points: pd.DataFrame,
    label: str,
    series: Sequence[str],
    rows: Sequence[str],
    span: tuple[float, float] = (nan, nan),
) -> None:
    """A line of dots for each of `rows`. If the rows are the series, there is no legend.

    The axis covers `span`, so that several charts can be compared.
    """
    grouped = list(rows) != list(series)
    axis = {"title": None, "labelLimit": 160, "labelOverlap": False, "labelFlush": False}
    encoding = {
        "y": {
            "field": "row",
            "type": "nominal",
            "scale": {"domain": list(rows)},
            "axis": axis | {"grid": grouped, "tickBand": "extent"},
        },
        **({"yOffset": {"field": "series", "sort": list(series)}} if grouped else {}),
    }
    x = _number_axis(label)
    stretcher = {
        "mark": {"type": "rule", "opacity": 0},
        "encoding": {"x": x | {"field": "least"}, "x2": {"field": "most"}},
    }
    layers = [stretcher, *_whiskers_and_dots("x", x, series, legend=grouped)]
    height = 110 + len(rows) * 10 * max(len(series), 3) if grouped else 60 + len(rows) * 24
    _show(points.assign(least=span[0], most=span[1]), encoding, layers, height)


def show_lines(points: pd.DataFrame, row_label: str, label: str, series: Sequence[str]) -> None:
    """Each `row` is a number. They are evenly spaced along the horizontal axis."""
    axis = {"labelAngle": 0, "labelFlush": False, "labelOverlap": "parity"}
    x = {"field": "row", "type": "ordinal", "title": row_label, "axis": axis}
    y = _number_axis(label)
    whiskers, dots = _whiskers_and_dots("y", y, series, legend=True)
    line = {
        "mark": {"type": "line", "strokeWidth": 2},
        "encoding": {"y": y | {"field": "value"}, "color": whiskers["encoding"]["color"]},
    }
    _show(points, {"x": x}, [whiskers, line, dots], 240 + 18 * (-(-len(series) // 2)))


def show_exhibit(exhibit: Exhibit, series: Sequence[str] = ()) -> None:
    """`series` fixes the colours of a figure whose series have not all arrived."""
    st.markdown(f"**{markdown_text(exhibit.title)}**")
    st.caption(markdown_text(exhibit.caption))
    if exhibit.kind == "table":
        show_table(exhibit.table().rename_axis(None).to_html(classes="ci-results", border=0))
        return
    cells = exhibit.frame().rename(columns={"column": "series"})
    points = cells.assign(
        low=cells["value"] - cells["spread"], high=cells["value"] + cells["spread"]
    )
    series = series or list(cells["series"].unique())
    if exhibit.kind == "dots":
        show_dots(points, exhibit.value_label, series, list(cells["row"].unique()))
    else:
        show_lines(points, exhibit.row_label, exhibit.value_label, series)


def show_table(html: str) -> None:
    """A table of class "ci-results", which unlike st.dataframe can have two rows of headings."""
    st.html(f'<div class="ci-scroll">{html}</div>')


def _number_axis(label: str) -> Spec:
    return {
        "type": "quantitative",
        "title": label,
        "scale": {"zero": False, "nice": False, "padding": 8},
        "axis": {"tickCount": 5, "labelFlush": False},
    }


def _whiskers_and_dots(channel: str, axis: Spec, series: Sequence[str], legend: bool) -> list[Spec]:
    spare = cycle(COLOURS)
    colours = [OWN_COLOURS.get(name) or next(spare) for name in series]

    def by_series(choices: Sequence[str]) -> Spec:
        return {
            "field": "series",
            "type": "nominal",
            "scale": {"domain": list(series), "range": list(islice(cycle(choices), len(series)))},
            "legend": {"orient": "bottom", "title": None, "columns": 2, "symbolOpacity": 1}
            if legend
            else None,
        }

    whiskers = {
        "mark": {"type": "rule", "strokeWidth": 1.5, "opacity": 0.6},
        "encoding": {
            channel: axis | {"field": "low"},
            f"{channel}2": {"field": "high"},
            "color": by_series(colours),
        },
    }
    numbers = ({"field": name, "format": ".1f"} for name in ("value", "low", "high"))
    dots = {
        "mark": {"type": "point", "filled": True, "opacity": 1, "size": 70},
        "encoding": {
            channel: axis | {"field": "value"},
            "color": by_series(colours),
            "shape": by_series(SHAPES),
            "tooltip": [{"field": "series"}, *numbers],
        },
    }
    return [whiskers, dots]


def _show(points: pd.DataFrame, encoding: Spec, layers: list[Spec], height: int) -> None:
    spec = {"encoding": encoding, "layer": layers, "config": _CONFIG}
    padding = {"top": 6, "bottom": 0, "left": 0, "right": 10}
    st.vega_lite_chart(points, spec | {"padding": padding}, height=height)
