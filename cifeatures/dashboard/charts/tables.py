"""Tables in HTML, which unlike `st.dataframe` can be shaded and have two rows of headings."""

from collections.abc import Iterable
from html import escape

import pandas as pd
import streamlit as st

from cifeatures.dashboard.text import clipped
from cifeatures.palette import FEATURE

MAX_OPACITY = 0.67  # so that text stays legible on a cell


def table_html(rows: Iterable[str], css_class: str) -> str:
    """Each row is its cells, as HTML. A table that is too wide scrolls sideways."""
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="ci-scroll"><table class="{css_class}">{body}</table></div>'


def show_table(table: pd.DataFrame) -> None:
    st.html(f'<div class="ci-scroll">{table.to_html(classes="ci-results", border=0)}</div>')


def show_heatmap(
    table: pd.DataFrame, most: float, number_format: str, style: str, colour: str = FEATURE
) -> None:
    """Numbers, shaded from 0 to `most`. `style` is a CSS class, and NaN leaves a cell empty."""

    def heading(name: object) -> str:
        text = escape(clipped(name, 600 if style == "formulas" else 40))
        return f'<th title="{text}"><span>{text}</span></th>'

    def cell(row: object, column: object, value: float) -> str:
        if pd.isna(value):
            return "<td></td>"
        opacity = round(255 * max(MAX_OPACITY * min(value / most, 1), 0.08))
        number = format(value, number_format)
        tip = escape(f"{clipped(row, 40)}, {clipped(column, 40)}: {number}")
        return f'<td title="{tip}" style="background:{colour}{opacity:02x}">{number}</td>'

    rows = (
        heading(row) + "".join(cell(row, column, value) for column, value in values.items())
        for row, values in table.iterrows()
    )
    st.html(table_html(["".join(map(heading, ["", *table.columns])), *rows], f"ci-heatmap {style}"))
