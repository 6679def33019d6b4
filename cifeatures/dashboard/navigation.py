"""The pages, in the order that people walk through them."""

from typing import Literal

import streamlit as st

from cifeatures.locations import APP_ROOT

_PAGES = {
    "data": ("1 Data", ":material/table:"),
    "evolve": ("2 Evolve", ":material/genetics:"),
    "features": ("3 Features", ":material/function:"),
    "compare": ("4 Compare", ":material/account_tree:"),
    "export": ("Export", ":material/download:"),
    "apply": ("Apply", ":material/batch_prediction:"),
}


def page(name: str) -> st.Page:
    title, icon = _PAGES[name]
    return st.Page(
        APP_ROOT / "pages" / f"{name}.py", title=title, icon=icon, default=name == "data"
    )


def all_pages() -> list[st.Page]:
    return [page(name) for name in _PAGES]


def next_step(label: str, name: str, primary: bool = True) -> None:
    """A button that leads to another page."""
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    if st.button(label, type=kind, icon=":material/arrow_forward:", icon_position="right"):
        st.switch_page(page(name))
