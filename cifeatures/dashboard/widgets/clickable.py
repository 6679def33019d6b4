"""The live page's pictures that answer a click. Each is a script beside this file."""

from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st


def show_clickable(name: str, data: dict[str, Any]) -> dict[str, int] | None:
    """Draw `data` with the script `name`, and give what was just clicked, if anything.

    The scripts update their elements in place, so nothing blinks and no click is lost.
    """
    picture = st.components.v2.component(name, js=_script(name), isolate_styles=False)
    return picture(data=data, key=f"live {name}", on_pick_change=lambda: None).get("pick")


@cache
def _script(name: str) -> str:
    return files(__package__).joinpath(f"{name}.js").read_text("utf-8")
