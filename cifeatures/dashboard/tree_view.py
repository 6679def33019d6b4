"""A tree in a pane that it fills from the top. A click on a node opens or folds it."""

from collections.abc import Mapping
from math import inf
from typing import Any

import streamlit as st

from cifeatures.dashboard.widgets.picture import show_picture
from cifeatures.data.attributes import Value
from cifeatures.trees.drawing import MAX_NODES, Path, tree_svg
from cifeatures.trees.tree import Tree

FIRST_WIDTH = 610  # pixels, until the browser says otherwise


def show_tree(
    tree: Tree,
    height: int,
    name: str,
    formulas: Mapping[str, str],
    colours: Mapping[Value, str],
    path: Path | None = None,
) -> None:
    """`name` is for the saved file. The last three are as for `tree_svg`."""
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
