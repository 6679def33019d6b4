"""Formulas, long texts and tables, cut to what a browser draws quickly. Each says what it omits."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from cifeatures.dashboard.text import clipped
from cifeatures.wording import counted

MAX_FORMULA, MAX_FORMULAS = 600, 30
MAX_LINES, MAX_LINE = 400, 400
MAX_CELLS, MAX_COLUMNS = 20_000, 100
MAX_VALUES = 200  # of one column, in a list to choose from


def short_formula(formula: str) -> str:
    if len(formula) <= MAX_FORMULA:
        return formula
    rest = counted(len(formula) - MAX_FORMULA, "more character")
    return f"{formula[:MAX_FORMULA]} … and {rest}"


def show_formulas(formulas: Mapping[str, str], if_none: str = "No constructed features.") -> None:
    """`formulas` is by the features' names."""
    lines = [f"{name}: {short_formula(text)}" for name, text in formulas.items()][:MAX_FORMULAS]
    if len(formulas) > MAX_FORMULAS:
        lines.append(f"… and {counted(len(formulas) - MAX_FORMULAS, 'more feature')}")
    st.code("\n".join(lines) or if_none, language=None, wrap_lines=True)


def show_lines(
    text: str, where_whole: str = "", language: str | None = None, **options: Any
) -> None:
    """`options` are options of `st.code`."""
    lines = text.splitlines()
    shown = [clipped(line, MAX_LINE) for line in lines[:MAX_LINES]]
    st.code("\n".join(shown), language, **options)
    if len(lines) > MAX_LINES:
        st.caption(f"These are the first {MAX_LINES} lines. {where_whole}")


def show_rows(table: pd.DataFrame, of: tuple[int, int] | None = None, **options: Any) -> None:
    """`of` is the whole table's shape, if this is its start. `options` go to `st.dataframe`."""
    shown = table.iloc[:, :MAX_COLUMNS]
    shown = shown.iloc[: MAX_CELLS // shown.shape[1]]
    cells = pd.DataFrame({name: _displayed(column) for name, column in shown.items()})
    st.dataframe(cells, hide_index=True, **options)
    parts = [
        f"{n_shown:,} of {n:,} {noun}"
        for n_shown, n, noun in zip(
            shown.shape, of or table.shape, ("rows", "columns"), strict=True
        )
        if n_shown < n
    ]
    if parts:
        st.caption(f"The first {' and '.join(parts)}.")


def _displayed(column: pd.Series) -> Any:
    """Arrow refuses a column that mixes numbers with text, and would send every category."""
    if column.dtype.kind in "biufmM":
        return column.array
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pd.array([None if absent else clipped(cell) for cell, absent in cells], dtype="string")
