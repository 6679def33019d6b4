"""A scrollable, zoomable panel for the picture of a tree."""

from collections.abc import Mapping

import streamlit as st

from cifeatures.dashboard.excerpts import short_formula
from cifeatures.data.attributes import Value
from cifeatures.trees.drawing import Path, tree_svg
from cifeatures.trees.tree import Tree

_HTML = """
<div class="tools">
  <button data-zoom="0">Whole tree</button>
  <button data-zoom="0.8" aria-label="Zoom out">−</button>
  <button data-zoom="1.25" aria-label="Zoom in">+</button>
</div>
<div class="pane" tabindex="0"></div>
"""
_CSS = """
.tools { display: flex; gap: 4px; justify-content: end; margin-bottom: 4px; }
button { font: inherit; font-size: .85rem; color: inherit; background: none; cursor: pointer;
  border: 1px solid var(--st-border-color); border-radius: 6px; min-width: 28px; }
.pane { overflow: auto; display: flex; color: var(--st-text-color); }
.pane svg { margin: auto; flex: none; }
"""
_JS = """
export default function ({ data, parentElement }) {
  const pane = parentElement.querySelector(".pane")
  if (pane.drawn === data.svg && pane.offsetHeight === data.height) return
  pane.drawn = pane.innerHTML = data.svg
  pane.style.height = data.height + "px"
  const svg = pane.firstElementChild, { width, height } = svg.viewBox.baseVal
  const whole = () => Math.min((pane.clientWidth - 4) / width, (data.height - 4) / height, 1.25)
  let scale
  const zoomTo = (next) => {
    scale = next
    svg.style.width = width * scale + "px"
    svg.style.height = height * scale + "px"
    pane.scrollTop = svg.dataset.focusY * scale - data.height / 2
  }
  zoomTo(Math.max(whole(), 0.85))  // any smaller and the labels cannot be read
  for (const button of parentElement.querySelectorAll("button"))
    button.onclick = () => zoomTo(scale * button.dataset.zoom || whole())
}
"""


def show_tree(
    tree: Tree,
    height: int,
    key: str,
    formulas: Mapping[str, str],
    colours: Mapping[Value, str],
    max_depth: int | None = None,
    path: Path | None = None,
) -> None:
    """The last four are as for `tree_svg`, which escapes users' text."""
    formulas = {name: short_formula(formula) for name, formula in formulas.items()}
    svg = tree_svg(tree, formulas, colours, max_depth, path)
    view = st.components.v2.component("tree_view", html=_HTML, css=_CSS, js=_JS)
    view(data={"svg": svg, "height": height}, key=key)
    n_drawn = svg.count('<g class="node')
    if n_drawn < tree.n_nodes and max_depth != 0:
        st.caption(f"{n_drawn:,} of {tree.n_nodes:,} nodes are drawn. ⋯ marks a subtree left out.")
