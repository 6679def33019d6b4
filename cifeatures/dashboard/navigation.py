"""The pages, in the order that people walk through them."""

from typing import Literal

import streamlit as st

from cifeatures.locations import APP_ROOT

LESSONS = (
    "Where trees fail",
    "A subset becomes a table",
    "Be the search",
    "Breeding",
    "Greedy or global",
    "Fooling yourself",
    "Features that transfer",
    "How C4.5 picks a split",
    "Adding up or interacting",
)
# The nameless group stands in the bar itself, and each of the others is a menu.
GROUPS = {
    "": {
        "start": ("Start", ":material/home:"),
        "data": ("1 Data", ":material/table:"),
        "evolve": ("2 Evolve", ":material/genetics:"),
        "features": ("3 Features", ":material/function:"),
        "compare": ("4 Compare", ":material/account_tree:"),
        "answer": ("Answer", ":material/lightbulb:"),
    },
    "Learn": {
        **{f"lesson_{n}": (title, f":material/counter_{n}:") for n, title in enumerate(LESSONS, 1)},
        "concept": ("Build a concept", ":material/construction:"),
    },
    "Explore": {
        "interactions": ("Interactions", ":material/hub:"),
        "follow": ("Follow a row", ":material/route:"),
        "past_runs": ("Past runs", ":material/history:"),
        "sweep": ("Sweep", ":material/tune:"),
    },
    "Experiments": {
        "race": ("Race", ":material/sports_score:"),
        "multitask": ("Multi-task", ":material/stacks:"),
        "papers": ("Papers", ":material/article:"),
    },
    "Share": {
        "export": ("Export", ":material/download:"),
        "apply": ("Apply", ":material/batch_prediction:"),
    },
}
_PAGES = {name: entry for group in GROUPS.values() for name, entry in group.items()}


def page(name: str) -> st.Page:
    title, icon = _PAGES[name]
    return st.Page(
        APP_ROOT / "pages" / f"{name}.py", title=title, icon=icon, default=name == "start"
    )


def all_pages() -> dict[str, list[st.Page]]:
    return {title: list(map(page, group)) for title, group in GROUPS.items()}


def next_step(label: str, name: str, primary: bool = True) -> None:
    """A button that leads to another page."""
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    if st.button(label, type=kind, icon=":material/arrow_forward:", icon_position="right"):
        st.switch_page(page(name))
