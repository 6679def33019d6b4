"""The controls that rename, switch off and edit features, and that undo it."""

from collections.abc import Callable
from functools import partial
from uuid import uuid4

import pandas as pd
import streamlit as st

from cifeatures.dashboard.result import Result
from cifeatures.dashboard.state import session
from cifeatures.dashboard.text import clipped, markdown_text
from cifeatures.dashboard.widgets.basics import show_caption
from cifeatures.dashboard.widgets.column_search import limited_options, search_box
from cifeatures.dashboard.widgets.excerpts import short_formula
from cifeatures.dashboard.widgets.job_panel import if_ready
from cifeatures.data.attributes import Value
from cifeatures.errors import DataError
from cifeatures.features.cells import MAX_FULL_TABLE
from cifeatures.features.editing import MAX_NAME_LENGTH, Draft
from cifeatures.features.feature import BOOLEAN, Feature
from cifeatures.features.tabulating import has_editable_cells

MAX_EDITS_SHOWN, MAX_ATTRIBUTES, MAX_CLASSES_COUNTED = 4, 60, 8
OPEN = "open editor"


def edit_button(result: Result, position: int) -> None:
    if st.button(
        "Edit",
        key=f"edit {position}",
        help="Rename this feature, change its attributes or cells, or switch it off.",
        type="tertiary",
        icon=":material/edit:",
    ):
        session.tab()[OPEN] = result, position, f"editor {uuid4().hex}"


def show_if_open(result: Result) -> None:
    """The editor outlasts a redraw of the page, which is how slow work arrives."""
    if (editing := session.tab().get(OPEN)) and editing[0] is result:
        _editor(*editing)
    else:
        _close()


def _close() -> None:
    session.tab().pop(OPEN, None)


def show_switched_off(feature: Feature, position: int) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        show_caption(f"Switched off. {feature.name}: {feature.formula[:200]}")
        st.button(
            "Switch on",
            key=f"switch on {position}",
            help="Give this feature back to the tree.",
            on_click=session.edit,
            args=(lambda draft: draft.switched(position, on=True),),
        )


def show_edits(result: Result) -> None:
    """What has been changed, what that did to the validation score, and the way back."""
    if not result.drafts:
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        edits = " ".join(clipped(edit, 200) for edit in result.edits[:MAX_EDITS_SHOWN])
        edits = edits or "Your edits cancel out."
        if len(result.edits) > MAX_EDITS_SHOWN:
            edits += f" And {len(result.edits) - MAX_EDITS_SHOWN} more."
        before = "with no features" if result.is_hand_made else "as the search left it"
        with st.container(gap="xxsmall"):
            if scores := if_ready(
                "Scoring the edit",
                result,
                result.study.n_cells,
                lambda: (result.validation.accuracy, result.original.validation.accuracy),
            ):
                st.markdown(
                    f"Validation accuracy **{scores[0]:.1%}**, against {scores[1]:.1%} {before}."
                )
            st.markdown(markdown_text(edits))
        st.button(
            "Undo",
            help="Take back the last edit.",
            icon=":material/undo:",
            on_click=session.undo_edit,
        )
        st.button(
            "Undo all",
            help="Remove every feature."
            if result.is_hand_made
            else "Go back to what the search found.",
            on_click=session.undo_edit,
            args=(True,),
        )


@st.dialog("Edit the feature", width="large", on_dismiss=_close)
def _editor(result: Result, position: int, scope: str) -> None:
    """Nothing changes until Save, which is one step to undo."""
    feature: Feature = result.draft.entries[position].feature
    left, right = st.columns([1, 2])
    name = left.text_input(
        "Name",
        feature.name,
        MAX_NAME_LENGTH,
        f"{scope} name",
        help="The trees, rules and exports use it. It must differ from your columns' names.",
    )
    columns, key = result.draft.X.columns.tolist(), f"{scope} attributes"
    with right:
        query = search_box(columns, "editor query")
    chosen = st.session_state.setdefault(key, list(feature.attributes))
    attributes = right.multiselect(
        "Attributes",
        limited_options(columns, query, chosen),
        max_selections=max(MAX_ATTRIBUTES, len(feature.attributes)),
        select_all=False,
        help="With other attributes, the table is filled afresh from the training rows: each "
        "cell gives the class that is most over-represented in it.",
        key=key,
    )
    draft, problem = None, st.empty()
    try:
        size = len(result.draft.y) * len(attributes)
        refill = partial(_with_attributes, result.draft, position, attributes)
        if refilled := if_ready("Filling the table", (scope, attributes), size, refill):
            cells = f"{scope} {attributes} cells"
            changes = _cell_editor(refilled.entries[position].feature, cells)
            edited = refilled.with_cells(position, changes) if changes else refilled
            formula = short_formula(edited.entries[position].feature.formula)
            st.code(formula, language=None, wrap_lines=True)
            draft = edited.renamed(position, name)
    except DataError as error:
        problem.error(markdown_text(error), icon=":material/error:")
    if session.has_seen_test(result.study):
        st.caption(
            ":material/visibility: You have seen a test score on this table. After any change but "
            "a new name, the test rows no longer count as unseen."
        )
    if (run := session.run()) and not run.job.is_over:
        st.caption(":material/stop: The search is paused. An edit stops it, and keeps this result.")
    with st.container(horizontal=True):
        # Never disabled, since the click that leaves a mended name is also the one that saves it.
        if st.button("Save", type="primary", help="You can undo it.") and draft:
            _finish(lambda _: draft)
        if st.button("Switch off", help="Grow the trees without this feature. You can undo it."):
            _finish(lambda current: current.switched(position, on=False))


def _with_attributes(draft: Draft, position: int, attributes: list[str]) -> Draft:
    refilled = draft.with_attributes(position, attributes)
    _ = refilled.entries[position].feature.formula  # a long one takes a while to simplify
    return refilled


def _finish(change: Callable[[Draft], Draft]) -> None:
    session.edit(change)
    _close()
    st.rerun()


def _cell_editor(feature: Feature, key: str) -> dict[int, Value]:
    """The truth table with its outputs open to change. Returns the changes, by row."""
    if not has_editable_cells(feature):
        st.caption(
            f"Cells can be changed only in a table of at most {MAX_FULL_TABLE:,} of them, "
            "with no test of “is missing”."
        )
        return {}
    # The cells with a gap, which come last, follow from the others.
    table, place = feature.truth_table().head(int(feature.n_cells)), len(feature.inputs)
    if len(feature.classes) > MAX_CLASSES_COUNTED:
        n_rows = table.iloc[:, place + 1 : -1].sum(axis="columns")
        table = pd.concat(
            [table.iloc[:, : place + 1], n_rows.rename("n"), table.iloc[:, -1]], axis=1
        )
    # Columns go by position, since Streamlit gives some names a meaning of its own.
    shown = table.set_axis([f"c{i}" for i in range(table.shape[1])], axis="columns")
    shown = shown.astype({f"c{i}": str for i in range(place + 1)})
    config = {
        str(column): st.column_config.Column(clipped(name), disabled=True)
        for column, name in zip(shown, table.columns, strict=True)
    }
    output, by_text = f"c{place}", {str(value): value for value in feature.outputs}
    if is_boolean := feature.outputs == BOOLEAN:
        st.caption("Tick a cell's output for 1, or clear it for 0. n counts its training rows.")
        shown[output] = table.iloc[:, place] == 1
        config[output] = st.column_config.CheckboxColumn(table.columns[place], required=True)
    else:
        st.caption("Double-click a cell's output to choose another. n counts its training rows.")
        config[output] = st.column_config.SelectboxColumn(
            table.columns[place], options=list(by_text), required=True
        )
    height = min(38 + 28 * len(shown), 262)
    after = st.data_editor(
        shown, height=height, hide_index=True, column_config=config, row_height=28, key=key
    )[output]
    changed = after[after != shown[output]]
    return {
        row: int(value) if is_boolean else by_text[value]
        for row, value in zip(changed.index.tolist(), changed, strict=True)
    }
