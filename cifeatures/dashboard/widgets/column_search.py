"""Choosing among more columns than a list can hold."""

from collections.abc import Collection, Sequence

import streamlit as st

from cifeatures.dashboard.widgets.basics import kept
from cifeatures.wording import counted

MAX_OPTIONS = 300


def search_box(names: Sequence[str], key: str) -> str:
    """What a person has typed to narrow the lists down. It is drawn only if they need that."""
    if len(names) <= MAX_OPTIONS:
        return ""
    query = st.text_input(
        "Find columns",
        placeholder="part of a name, then Enter",
        help="The lists of columns here offer only those whose names contain this text.",
        icon=":material/search:",
        **kept(key),
    )
    n_found = len(_matching(names, query))
    noun = "matching column" if query else "column"
    offered = f"the first {MAX_OPTIONS} of " * (n_found > MAX_OPTIONS)
    st.caption(f"The lists offer {offered}{counted(n_found, noun)}.")
    return query


def limited_options(names: Sequence[str], query: str, chosen: Collection[str] = ()) -> list[str]:
    """The options of a list, in the table's order: those `chosen`, and the first that match."""
    wanted = {*chosen, *_matching(names, query)[:MAX_OPTIONS]}
    return [name for name in names if name in wanted]


def _matching(names: Sequence[str], query: str) -> list[str]:
    """A whole name comes first, or those that contain it could crowd it out."""
    part = query.strip().casefold()
    found = [name for name in names if part in name.casefold()]
    return sorted(found, key=lambda name: name.casefold() != part)
