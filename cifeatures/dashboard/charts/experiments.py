"""The charts of finished work: cross-validation, experiments, scans and past runs."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import nan

import pandas as pd
import streamlit as st

from cifeatures.dashboard.charts.tables import show_table
from cifeatures.dashboard.charts.vega import (
    SOLID,
    Spec,
    by_name,
    category,
    layer,
    quantity,
    show_chart,
)
from cifeatures.dashboard.text import clipped, listed, markdown_text
from cifeatures.evaluation.papers.experiment import DEFAULT_SEARCH, Exhibit
from cifeatures.evaluation.race import NO_CONSTRUCTION
from cifeatures.palette import FEATURE, GREEN, NEUTRAL

# Orange and blue stand for classes. Four colours and seven shapes tell 28 series apart.
COLOURS = (GREEN, "#CC79A7", "#A89B12", "#B5654A")
OWN_COLOURS = {NO_CONSTRUCTION: NEUTRAL, DEFAULT_SEARCH: FEATURE}
SHAPES = ("circle", "square", "triangle", "diamond", "cross", "triangle-down", "triangle-right")
DASHES = (SOLID, [8, 4], [2, 3], [8, 3, 2, 3])
TREES = ("with features", "without")


def show_dots(
    points: pd.DataFrame,
    label: str,
    series: Sequence[str],
    rows: Sequence[str],
    span: tuple[float, float] = (nan, nan),
) -> None:
    """Estimates and intervals, from the columns `row`, `series`, `value`, `low` and `high`.

    The axis covers `span`, so that several charts can be compared.
    """
    grouped = list(rows) != list(series)
    y = category("row", None, rows, labelOverlap=False, grid=grouped, tickBand="extent")
    offset = {"yOffset": {"field": "series", "sort": list(series)}} if grouped else {}
    extent = layer("rule", {"opacity": 0}, x=quantity("least", label), x2={"field": "most"})
    layers = [extent, *_whiskers_and_dots("x", label, series, has_legend=grouped)]
    height = 110 + len(rows) * 10 * max(len(series), 3) if grouped else 60 + len(rows) * 24
    show_chart(points.assign(least=span[0], most=span[1]), layers, height, y=y, **offset)


def show_curves(points: pd.DataFrame, row_label: str, label: str, series: Sequence[str]) -> None:
    """As `show_dots`, but each `row` is a number, and a line joins each series."""
    whiskers, dots = _whiskers_and_dots("y", label, series, has_legend=True)
    colour = whiskers["encoding"]["color"]
    line = layer("line", {"strokeWidth": 2}, y=quantity("value", label), color=colour)
    x = category("row", row_label, labelOverlap="parity")
    show_chart(points, [whiskers, line, dots], 249 + 9 * len(series), x=x)


def show_exhibit(exhibit: Exhibit, series: Sequence[str] = ()) -> None:
    """`series` fixes the colours of a figure whose series have not all arrived."""
    st.markdown(f"**{markdown_text(exhibit.title)}**")
    st.caption(markdown_text(exhibit.caption))
    if exhibit.kind == "table":
        show_table(exhibit.table().rename_axis(None))
        return
    cells = exhibit.frame().rename(columns={"column": "series"})
    points = cells.assign(
        low=cells["value"] - cells["spread"], high=cells["value"] + cells["spread"]
    )
    series = series or list(cells["series"].unique())
    if exhibit.kind == "dots":
        show_dots(points, exhibit.value_label, series, list(cells["row"].unique()))
    else:
        show_curves(points, exhibit.row_label, exhibit.value_label, series)


def show_tree_scores(scores: Sequence[tuple[object, float, float]], x: Spec, y: Spec) -> None:
    """A dot for each tree and a line through the means.

    A score is a `place` along `x`, and then the `score` with features and without.
    """
    points = pd.DataFrame(scores, columns=["place", *TREES]).melt("place", None, "tree", "score")
    means = layer("line", {"strokeWidth": 2}, y=y | {"aggregate": "mean"})
    dots = layer(
        "point",
        {"filled": True, "opacity": 0.7, "size": 60},
        y=y,
        shape=by_name("tree", TREES, ["diamond", "circle"]),
        tooltip=[{"field": "tree"}, {"field": "score", "format": y["axis"]["format"]}],
    )
    show_chart(points, [means, dots], 250, x=x, color=by_name("tree", TREES, [FEATURE, NEUTRAL]))


def show_gains(gains: pd.DataFrame) -> None:
    """Two bars an attribute, from the rows of `Survey.alone_and_jointly`."""
    kinds = ["alone", "jointly"]
    names = [f"{rank}. {clipped(name)}" for rank, name in enumerate(gains["attribute"], start=1)]
    points = gains[kinds].assign(attribute=names, partners=gains["partners"].map(listed))
    bars = layer(
        "bar",
        {},
        [{"fold": kinds, "as": ["kind", "gain"]}],
        x=quantity("gain", "gain, bits a row", zero=True, padding=0),
        y=category("attribute", None, names, labelLimit=130, labelOverlap=False),
        yOffset={"field": "kind"},
        color=by_name("kind", kinds, [NEUTRAL, FEATURE]),
        tooltip=[
            {"field": "attribute"},
            *({"field": kind, "format": ".3f"} for kind in kinds),
            {"field": "partners"},
        ],
    )
    show_chart(points, [bars], min(110 + 40 * len(gains), 420))


def show_overlay(
    curves: Mapping[int, pd.Series], x: str, y: str, tick_format: str = ",.3~f"
) -> None:
    """A line for each run, by its number. A run has the same colour and dashes in every chart."""
    names = [f"Run {number}" for number in curves]
    points = pd.concat(curves.values(), keys=names, names=["run", "step"]).rename("value")
    colours = by_name("run", names, [COLOURS[(n - 1) % len(COLOURS)] for n in curves])
    dashes = by_name("run", names, [DASHES[(n - 1) % len(DASHES)] for n in curves])
    colours["legend"] = {"symbolType": "stroke", "symbolSize": 500}
    lines = layer("line", {"interpolate": "step-after", "strokeWidth": 2.5}, strokeDash=dashes)
    last_step = {"joinaggregate": [{"op": "max", "field": "step", "as": "end"}], "groupby": ["run"]}
    ends = layer(
        "circle",
        {"size": 70, "opacity": 1, "tooltip": True},
        [last_step, {"filter": "datum.step == datum.end"}],
    )
    steps = quantity("step", x, "d") | {"axis": {"format": "d", "tickMinStep": 1}}
    values = quantity("value", y, tick_format)
    show_chart(points.reset_index(), [lines, ends], 270, x=steps, y=values, color=colours)


def _whiskers_and_dots(
    channel: str, label: str, series: Sequence[str], has_legend: bool
) -> list[Spec]:
    spare, legend = cycle(COLOURS), {"columns": 2} if has_legend else None
    palette = [OWN_COLOURS.get(name) or next(spare) for name in series]
    colours = by_name("series", series, palette, legend=legend)
    whiskers = layer("rule", {"strokeWidth": 1.5, "opacity": 0.6}, color=colours)
    whiskers["encoding"] |= {channel: quantity("low", label), f"{channel}2": {"field": "high"}}
    numbers = ({"field": name, "format": ".1f"} for name in ("value", "low", "high"))
    dots = layer(
        "point",
        {"filled": True, "opacity": 1, "size": 70},
        color=colours,
        shape=by_name("series", series, SHAPES, legend=legend),
        tooltip=[{"field": "series"}, *numbers],
    )
    dots["encoding"][channel] = quantity("value", label)
    return [whiskers, dots]
