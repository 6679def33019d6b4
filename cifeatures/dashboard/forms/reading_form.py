"""The controls that show how a file was read, and override each guess."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from cifeatures.dashboard.study import Source
from cifeatures.dashboard.widgets.basics import kept
from cifeatures.data.reading import RawTable
from cifeatures.data.reading.source import CODE_PAGES

_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "separator": (
        "Separator",
        {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"},
    ),
    "header": ("Header row", {True: "yes", False: "no"}),
    "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
    "encoding": ("Encoding", {"utf-8": "UTF-8", "utf-16": "UTF-16", **CODE_PAGES}),
}


def reading_options(source: Source) -> dict[str, Any]:
    """The guesses that have been overridden. Read before the controls are drawn to show them."""
    names = (*_CHOICES, "sheet", "missing")
    chosen = {name: st.session_state.get(f"{source.token} {name}") for name in names}
    if chosen["missing"]:
        chosen["missing"] = tuple(mark.strip() for mark in chosen["missing"].split(","))
    return {name: value for name, value in chosen.items() if value not in (None, "")}


def reading_controls(source: Source, table: RawTable | None) -> None:
    """Show each guess, and let it be changed. `table` is None if the file could not be read."""
    with st.grid(3, min_column_width=140):
        for name, (label, meanings) in _CHOICES.items():
            guess = getattr(table, name, None)
            if table is None or guess is not None:
                shown = "automatic" if guess is None else f"{meanings.get(guess, guess)} (guessed)"
                _override(label, meanings, shown, f"{source.token} {name}")
        if table and table.sheets:
            sheets = {name: name for name in table.sheets}
            _override("Sheet", sheets, str(table.sheet), f"{source.token} sheet")
        st.text_input(
            "Marks for missing",
            placeholder="automatic",
            help="What stands for a missing value besides an empty cell, separated by commas.",
            **kept(f"{source.token} missing"),
        )


def _override(label: str, meanings: dict[Any, str], guess: str, key: str) -> None:
    about = "Choose another if the preview looks wrong. Clear it to go back to the guess."
    st.selectbox(
        label, list(meanings), None, meanings.__getitem__, placeholder=guess, **kept(key, about)
    )


def restore(source: Source, reading: Mapping[str, Any]) -> None:
    """Set the controls so that `reading_options` gives `reading`."""
    values = {name: reading.get(name) for name in (*_CHOICES, "sheet")}
    values["missing"] = ", ".join(reading.get("missing", ()))
    st.session_state.update({f"{source.token} {name}": value for name, value in values.items()})
