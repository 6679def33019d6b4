"""Choosing among more columns than a list can hold."""

from collections.abc import Collection, Sequence

import streamlit as st

from cifeatures.wording import counted

MAX_OPTIONS = 300


def search_box(names: Sequence[str], key: str) -> str:
    """What a person has typed to narrow the lists down. It is drawn only if they need that."""
    if len(names) <= MAX_OPTIONS:
        return ""
    sought = st.text_input(
        "Find columns",
        key=key,
        placeholder="part of a name, then Enter",
        help="The lists of columns here offer only those whose names contain this text.",
        icon=":material/search:",
        persist_state="session",
    )
    n_found = len(_matching(names, sought))
    noun = "matching column" if sought else "column"
    offered = f"the first {MAX_OPTIONS} of " * (n_found > MAX_OPTIONS)
    st.caption(f"The lists offer {offered}{counted(n_found, noun)}.")
    return sought


def on_offer(names: Sequence[str], sought: str, chosen: Collection[str] = ()) -> list[str]:
    """The options of a list, in the table's order: those `chosen`, and the first that match."""
    wanted = {*chosen, *_matching(names, sought)[:MAX_OPTIONS]}
    return [name for name in names if name in wanted]


def _matching(names: Sequence[str], sought: str) -> list[str]:
    """A whole name comes first, or those that contain it could crowd it out."""
    part = sought.strip().casefold()
    found = [name for name in names if part in name.casefold()]
    return sorted(found, key=lambda name: name.casefold() != part)
