"""The MONK's robots, and features about them, as pictures."""

from html import escape

import pandas as pd

from cifeatures.dashboard.charts.tables import table_html
from cifeatures.features.feature import Feature

_SHAPES = {  # in a box from -1 to 1
    "round": '<circle r="1"/>',
    "square": '<rect x="-.92" y="-.92" width="1.84" height="1.84"/>',
    "octagon": '<path class="shaded" d="M-.41-1h.82L1-.41v.82L.41 1h-.82L-1 .41v-.82Z"/>',
}
_EYES = '<path d="M-4-1v2M4-1v2"/>'


def robot(row: pd.Series) -> str:
    head, body = _shape(row["head"], 0, 11), _shape(row["body"], 27, 15)
    return (
        f'<figure title="{escape(", ".join(f"{k}: {v}" for k, v in row.items()))}">'
        f'<svg viewBox="-18 -14 36 59">{head}{_EYES}{body}</svg>{escape(row["jacket"])}</figure>'
    )


def crowd(rows: pd.DataFrame, colour: str, heading: str) -> str:
    robots = "".join(robot(row) for _, row in rows.iterrows())
    return (
        f'<div class="crowd" style="--colour:{colour}"><header>{escape(heading)}'
        "<small>and their jackets</small></header>"
        f"<div>{robots}</div></div>"
    )


def feature_card(feature: Feature) -> str:
    """Its formula and, if it reads one or two attributes, a tick in each cell where it holds."""
    card = f"<code>{escape(feature.formula)}</code>"
    if len(feature.attributes) <= 2:
        *down, across = feature.attributes
        table = feature.truth_table()
        rows = ["<th></th>" * len(down) + "".join(map(_heading, table[across].unique()))]
        for value, line in table.groupby(down[0], sort=False) if down else [(None, table)]:
            cells = ('<td class="on">✓</td>' if holds else "<td></td>" for holds in line["output"])
            rows.append(_heading(value) * len(down) + "".join(cells))
        card += table_html(rows, "truth")
    return f'<div class="card">{card}</div>'


def _heading(value: object) -> str:
    text = escape(str(value))
    if text in _SHAPES:
        return f'<th title="{text}"><svg viewBox="-12 -12 24 24">{_shape(text, 0, 10)}</svg></th>'
    return f"<th>{text}</th>"


def _shape(name: str, y: int, size: int) -> str:
    return f'<g transform="translate(0 {y}) scale({size})">{_SHAPES[name]}</g>'
