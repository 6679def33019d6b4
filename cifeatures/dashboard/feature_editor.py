"""The controls that rename, switch off and edit features, and that undo it."""

from collections.abc import Callable

import streamlit as st

from cifeatures.dashboard import session
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.text import markdown_text
from cifeatures.data.attributes import Value
from cifeatures.errors import DataError
from cifeatures.features.cells import MAX_FULL_TABLE
from cifeatures.features.editing import MAX_NAME_LENGTH, Draft
from cifeatures.features.feature import BOOLEAN, Feature
from cifeatures.features.tabulating import has_editable_cells

MAX_EDITS_SHOWN = 4


def edit_button(result: Result, position: int) -> None:
    if st.button(
        "Edit",
        key=f"edit {position}",
        help="Rename this feature, change its attributes or cells, or switch it off.",
        type="tertiary",
        icon=":material/edit:",
    ):
        st.session_state["editors opened"] = st.session_state.get("editors opened", 0) + 1
        _editor(result, position, scope=f"editor {st.session_state['editors opened']}")


def show_switched_off(feature: Feature, position: int) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.caption(markdown_text(f"Switched off. {feature.name}: {feature.formula[:200]}"))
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
        edits = " ".join(result.edits[:MAX_EDITS_SHOWN]) or "Your edits cancel out."
        if len(result.edits) > MAX_EDITS_SHOWN:
            edits += f" And {len(result.edits) - MAX_EDITS_SHOWN} more."
        before = "with no features" if result.is_hand_made else "as the search left it"
        st.markdown(
            f"Validation accuracy **{result.validation.accuracy:.1%}**, against "
            f"{result.original.validation.accuracy:.1%} {before}.  \n{markdown_text(edits)}",
            width="stretch",
        )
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


@st.dialog("Edit the feature", width="large")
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
    attributes = right.multiselect(
        "Attributes",
        result.draft.X.columns.tolist(),
        list(feature.attributes),
        select_all=False,
        help="With other attributes, the table is filled afresh from the training rows: each "
        "cell gives the class that is most over-represented in it.",
        key=f"{scope} attributes",
    )
    draft, problem = None, st.empty()
    try:
        refilled = session.remember(
            "refilled",
            (scope, attributes),
            lambda: result.draft.with_attributes(position, attributes),
        )
        changes = _cell_editor(refilled.entries[position].feature, f"{scope} {attributes} cells")
        edited = refilled.with_cells(position, changes) if changes else refilled
        st.code(edited.entries[position].feature.formula, language=None, wrap_lines=True)
        draft = edited.renamed(position, name)
    except DataError as error:
        problem.error(markdown_text(error), icon=":material/error:")
    if session.has_seen_test(result.study):
        st.caption(
            ":material/visibility: You have seen a test score on this table. After any change but "
            "a new name, the test rows no longer count as unseen."
        )
    if (run := session.run()) and not run.is_over:
        st.caption(":material/stop: The search is paused. An edit stops it, and keeps this result.")
    with st.container(horizontal=True):
        if st.button("Save", type="primary", help="You can undo it.", disabled=not draft) and draft:
            _finish(lambda _: draft)
        if st.button("Switch off", help="Grow the trees without this feature. You can undo it."):
            _finish(lambda current: current.switched(position, on=False))


def _finish(change: Callable[[Draft], Draft]) -> None:
    session.edit(change)
    st.rerun()


def _cell_editor(feature: Feature, key: str) -> dict[int, Value]:
    """The truth table with its outputs open to change. Returns the changes, by row."""
    if not has_editable_cells(feature):
        st.caption(f"Cells can be changed only in a table of at most {MAX_FULL_TABLE:,} of them.")
        return {}
    table, place = feature.truth_table(), len(feature.inputs)
    # Columns go by position, since Streamlit gives some names a meaning of its own.
    shown = table.set_axis([f"c{i}" for i in range(table.shape[1])], axis="columns")
    shown = shown.astype({f"c{i}": str for i in range(place + 1)})
    config = {
        str(column): st.column_config.Column(name, disabled=True)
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
