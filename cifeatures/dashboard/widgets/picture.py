"""A pane for any of the library's pictures, with buttons that save it as SVG or PNG."""

import re
from importlib.resources import files
from typing import Any

import streamlit as st

from cifeatures.exports.tables import TABLES_CSS

_HTML = """
<div class="pane"></div>
<div class="tools">
  <button class="unfold" hidden></button>
  <button class="save" title="Save the picture as SVG, which stays sharp and editable">SVG</button>
  <button class="save" title="Save the picture as PNG, large enough for a slide">PNG</button>
</div>
"""
_CSS = TABLES_CSS.read_text("utf-8") + files(__package__).joinpath("picture.css").read_text("utf-8")
_JS = files(__package__).joinpath("picture.js").read_text("utf-8")


def show_picture(
    svg: str,
    name: str,
    key: str,
    tree: dict[str, Any] | None = None,
    height: int | None = None,
    zoom: float = 1.15,
) -> None:
    """`name` is for the saved file. It is enlarged by up to `zoom`, within its pane and `height`.

    A `tree` scrolls instead, and keeps its width and the nodes clicked in the state `view`.
    """
    stem = re.sub(r"\W+", "_", name).strip("_")[:60] or "picture"
    pane = st.components.v2.component("picture", html=_HTML, css=_CSS, js=_JS)
    data = {"svg": svg, "name": stem, "tree": tree, "height": height, "zoom": zoom}
    pane(data=data, key=key, on_view_change=lambda: None)


def picture_width(svg: str) -> int:
    return int(re.findall(r' width="(\d+)"', svg[:200])[0])
