"""Pictures that answer a click or save as SVG and PNG. Their scripts are beside this file."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from math import inf
from typing import Any

import streamlit as st

from cifeatures.data.attributes import Value
from cifeatures.exports.tables import TABLES_CSS
from cifeatures.trees.drawing import MAX_NODES, Path, tree_svg
from cifeatures.trees.tree import Tree

FIRST_WIDTH = 610  # pixels of a tree's pane, until the browser says otherwise
_TABLES_CSS = TABLES_CSS.read_text("utf-8")
_HTML = """
<div class="pane"></div>
<div class="tools">
  <button class="unfold" hidden></button>
  <button class="save" title="Save the picture as SVG, which stays sharp and editable">SVG</button>
  <button class="save" title="Save the picture as PNG, large enough for a slide">PNG</button>
</div>
"""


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
    css = _TABLES_CSS + _read("picture.css")
    pane = st.components.v2.component("picture", html=_HTML, css=css, js=_read("picture.js"))
    data = {"svg": svg, "name": stem, "tree": tree, "height": height, "zoom": zoom}
    pane(data=data, key=key, on_view_change=lambda: None)


def show_tree(
    tree: Tree,
    height: int,
    name: str,
    formulas: Mapping[str, str],
    colours: Mapping[Value, str],
    path: Path | None = None,
) -> None:
    """A click on a node opens or folds it. The last three arguments are as for `tree_svg`."""
    subject = str(hash((tree.tests.tobytes(), *(node.index for node in path or ()))))
    view: dict[str, Any] = st.session_state.get(name, {}).get("view") or {"width": FIRST_WIDTH}
    if view.get("of") != subject:  # clicks on another tree mean nothing here
        view = view | {"of": subject, "toggled": [], "whole": False}
    room = (inf, inf) if view["whole"] else (view["width"], 0 if path else height)
    svg = tree_svg(tree, formulas, colours, path, room, view["toggled"])
    n_drawn = svg.count('<g class="node')
    pane = {"view": view, "height": height, "isFolded": n_drawn < tree.n_nodes}
    show_picture(svg, name, name, pane)
    if view["whole"] and n_drawn < tree.n_nodes:
        st.caption(f"A picture has at most {MAX_NODES} nodes. The Export page has the whole tree.")


def picture_width(svg: str) -> int:
    return int(re.findall(r' width="(\d+)"', svg[:200])[0])


def show_clickable(name: str, data: dict[str, Any]) -> dict[str, int] | None:
    """Draw `data` with the script `name`, and give what was just clicked, if anything.

    The scripts update their elements in place, so nothing blinks and no click is lost.
    """
    picture = st.components.v2.component(name, js=_read(f"{name}.js"), isolate_styles=False)
    return picture(data=data, key=f"live {name}", on_pick_change=lambda: None).get("pick")


@cache
def _read(file_name: str) -> str:
    return files(__package__).joinpath(file_name).read_text("utf-8")
