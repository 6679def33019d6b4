"""A scrollable, zoomable panel for the picture of a tree."""

import streamlit as st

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


def show_tree(svg: str, height: int, key: str) -> None:
    """`svg` must come from `tree_svg`, which escapes users' text."""
    view = st.components.v2.component("tree_view", html=_HTML, css=_CSS, js=_JS)
    view(data={"svg": svg, "height": height}, key=key)
