"""The controls that pick one row of a result's table, and change its values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from cifeatures.dashboard.result import Result
from cifeatures.dashboard.state import session
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import clipped, markdown_text
from cifeatures.dashboard.widgets.basics import kept
from cifeatures.dashboard.widgets.excerpts import MAX_VALUES
from cifeatures.data.attributes import MISSING, Nominal, Numeric, is_numeric

MAX_BOXES, NUMBER = 36, "followed row"


def pick_row(result: Result) -> int:
    """A position in the dataset. Rows are numbered from 1 as in the file, and so in exports."""
    numbers = result.study.dataset.y.index.to_numpy() + 1  # rows without a class are skipped
    comparison, test = result.comparison, result.study.split.test
    before, after = comparison.before.predictions.hits, comparison.after.predictions.hits
    corrected = test[~before & after]
    if st.session_state.get("followed study") is not result.study:
        st.session_state["followed study"] = result.study
        st.session_state[NUMBER] = int(numbers[[*corrected[:1], *test[:1]][0]])
    number = st.number_input(
        "Row",
        1,
        int(numbers[-1]),
        width=150,
        **kept(NUMBER, "Its number in the file, not counting the header."),
    )
    for label, rows, about in (
        ("Next test row", test, "that neither tree has seen"),
        ("Next one corrected", corrected, "that only the tree with features gets right"),
        ("Next one missed", test[~after], "that the tree with features gets wrong"),
    ):
        following = [*rows[numbers[rows] > number][:1], *rows[:1], 0][0]
        st.button(
            f"{label} ({len(rows):,})",
            key=label,
            help=f"A test row {about}.",
            disabled=not len(rows),
            on_click=st.session_state.update,
            args=({NUMBER: int(numbers[following])},),
        )
    position = int(numbers.searchsorted(number))
    if numbers[position] != number:
        st.caption(f"Row {number:,} has no class, so this is the next that has one.")
    return position


def name_row(study: Study, position: int) -> str:
    """By its number in the file, and by its id if the file has a column of them."""
    data, index = study.dataset, study.dataset.y.index[position]
    subject = None if data.groups is None else data.groups.name
    ids = [name for name, why in data.set_aside.items() if why == "id" or name == subject]
    cells = (f" ({clipped(name)} {clipped(_id_cells(study, name)[index])})" for name in ids[:1])
    return f"Row {index + 1:,}{''.join(cells)}"


def _id_cells(study: Study, name: str) -> pd.Series:
    """As the exports write them."""
    table = study.table
    alone = replace(table, columns=(name,), cells={name: table.cells[name]})
    return session.remember("ids", (study, name), lambda: alone.to_frame()[name])


def edit_row(result: Result, position: int, columns: Sequence[str]) -> tuple[pd.DataFrame, bool]:
    """A box for each of `columns`. Returns the row as they have it, and whether any cell is new."""
    X = result.study.dataset.X
    X = X[list(columns) or X.columns[:1]]  # a table needs a column, even if no model does
    row, is_changed = X.iloc[[position]].copy(), False
    is_fresh = st.session_state.get("row in boxes") != (result.study, position)
    if is_fresh:
        for key in [key for key in st.session_state if str(key).startswith("row box ")]:
            del st.session_state[key]
        st.session_state["row in boxes"] = result.study, position
    longest = max((len(name) for name in columns[:MAX_BOXES]), default=0)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom", key="row-boxes"):
        for name in columns[:MAX_BOXES]:
            key = f"row box {name}"  # the same for every row, since new boxes are slow to draw
            box = _number_box if is_numeric(X[name]) else _value_box
            if (new := box(X[name], row[name], key, longest)) is not None:
                row[name], is_changed = new, True
    if len(columns) > MAX_BOXES:
        st.caption(f"{len(columns) - MAX_BOXES:,} more columns keep the picked row's values.")
    return row, is_changed


def forget_edits() -> None:
    st.session_state.pop("row in boxes", None)


def _value_box(column: pd.Series, cell: pd.Series, key: str, longest: int) -> Any:
    """The new value, or None if it stands as it was."""
    attribute = Nominal.of(column)
    own = int(attribute.encode(cell)[0])
    texts = {
        code: clipped(attribute.values[code])
        for code in sorted({*range(min(attribute.n_levels, MAX_VALUES)), own} - {MISSING})
    }
    about = f"The first {MAX_VALUES} of its {attribute.n_levels:,} values, and the row's own."
    texts[MISSING] = "missing"
    st.session_state.setdefault(key, own)
    code = st.selectbox(
        markdown_text(clipped(column.name, 40)),
        list(texts),
        format_func=texts.__getitem__,
        width=_width(longest, *map(len, texts.values())),
        **kept(key, about if attribute.n_levels > MAX_VALUES else None),
    )
    kind = pd.CategoricalDtype(pd.Index(attribute.values))
    return None if code == own else pd.Categorical.from_codes([code], dtype=kind)


def _number_box(column: pd.Series, cell: pd.Series, key: str, longest: int) -> float | None:
    own = float(Numeric(str(column.name)).encode(cell)[0])
    shown = own if np.isfinite(own) else None
    st.session_state.setdefault(key, shown)  # a box with no default of its own can be emptied
    number = st.number_input(
        markdown_text(clipped(column.name, 40)),
        value=None,
        format="%g",
        placeholder="missing" if shown is not None or np.isnan(own) else str(own),
        width=_width(longest, 10),
        **kept(key),
    )
    return None if number == shown else np.nan if number is None else number


def _width(*n_letters: int) -> int:
    return min(48 + 7 * max(n_letters), 165)
