"""The small controls, messages and layouts that most pages use."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cifeatures.dashboard.text import markdown_text

ITEMS_A_PAGE = 6
T = TypeVar("T")


def kept(key: str, help: str | None = None) -> dict[str, Any]:
    """The options that keep a control's value through page switches, and give it its help."""
    return {"key": key, "persist_state": "session"} | ({"help": help} if help else {})


def choice(label: str, options: Iterable[T], key: str, help: str | None = None, **rest: Any) -> T:
    """A row of buttons, of which one is always pressed. A mapping gives each option's text."""
    if isinstance(options, Mapping):
        rest["format_func"] = options.__getitem__
    values = list(options)
    rest.setdefault("default", values[0])
    return st.segmented_control(label, values, required=True, **kept(key, help), **rest)


def seed_input(key: str, **options: Any) -> int:
    about = "The same seed, data and settings give the same result."
    return st.number_input("Seed", 0, **kept(key, about) | options)


def paginate(items: Sequence[T], key: str | None = None) -> Sequence[T]:
    """The items of the chosen page. The control is drawn only if there are several pages."""
    n_pages = ceil(len(items) / ITEMS_A_PAGE)
    page = st.pagination(n_pages, key=key) if n_pages > 1 else 1
    return items[ITEMS_A_PAGE * (page - 1) : ITEMS_A_PAGE * page]


def page_heading(title: str) -> DeltaGenerator:
    """The result is the title's line, for buttons to join it."""
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.title(title, anchor=False)
    return heading


def experiment_layout(title: str) -> tuple[DeltaGenerator, DeltaGenerator, DeltaGenerator]:
    """The places for the settings, for Start and Stop, and for the results."""
    settings, stage = st.columns([1, 3], gap="large")
    settings.title(title, anchor=False)
    toolbar = stage.container(horizontal=True, gap="xsmall", vertical_alignment="center")
    return settings.container(gap="xsmall"), toolbar, stage


def show_caption(text: str) -> None:
    """For text that may hold a user's names or values."""
    st.caption(markdown_text(text))


def show_error(error: object) -> None:
    st.error(markdown_text(error), icon=":material/error:")
