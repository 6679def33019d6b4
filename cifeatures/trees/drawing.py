"""A tree as an SVG picture. It grows from left to right, so that every label has a line to itself.

Text and edges use the colour of the surrounding text, to suit light and dark pages alike.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape
from textwrap import wrap
from unicodedata import east_asian_width

from cifeatures.data.attributes import Value
from cifeatures.palette import FEATURE, NEUTRAL, class_colours
from cifeatures.trees.node import Node
from cifeatures.trees.text import printable
from cifeatures.trees.tree import Tree

MAX_NODES, MAX_BRANCHES, MAX_DEPTH = 600, 40, 60  # what is past these is summed up, not drawn
LETTER, LINE, GAP, STEM = 7.25, 14, 5, 8  # pixels; the font is 12 px monospace
FADED = 0.45  # the opacity of what a followed row does not reach

Path = Mapping[Node, float]  # from `row_path`


@dataclass
class _Box:
    node: Node
    branch: str
    lines: list[str]
    formula: str | None = None
    children: list["_Box"] = field(default_factory=list)
    share: float | None = None  # of the followed row, if there is one
    x: float = 0
    y: float = 0  # of its middle

    @property
    def width(self) -> float:
        return max(map(_text_width, self.lines)) + 12

    @property
    def height(self) -> float:
        return LINE * len(self.lines) + 9


def tree_svg(
    tree: Tree,
    formulas: Mapping[str, str] | None = None,
    colours: Mapping[Value, str] | None = None,
    max_depth: int | None = None,
    path: Path | None = None,
) -> str:
    """Draw `tree`, highlighting the columns that have `formulas`. `colours` is by class.

    A row's `path` is lit, and is drawn even below `max_depth`.
    """
    lit = path or {}
    depth = _drawable_depth(tree, lambda _: True, lit)
    depth = depth if max_depth is None else min(depth, max_depth)
    lit_depth = _drawable_depth(tree, lit.__contains__, lit)
    root = _make_box(
        tree.root,
        "",
        formulas or {},
        lambda node: node.depth < depth or (node in lit and node.depth < lit_depth),
        lit,
    )
    width, height = _place(root, x=2, top=0)
    colours = colours or class_colours(tree.classes)
    shapes = "".join(_draw(root, [colours[label] for label in tree.classes]))
    focus = root  # what a viewer scrolls to: the root, or the end of the row's main path
    while lit and focus.children:
        focus = max(focus.children, key=lambda child: child.share or 0)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" '
        f'height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'data-focus-y="{focus.y:.0f}" '
        f'aria-label="A decision tree of {tree.n_nodes} nodes" fill="currentColor" '
        f'font-size="12" font-family="\'Source Code Pro\', monospace">{shapes}</svg>'
    )


def _drawable_depth(tree: Tree, opens: Callable[[Node], bool], path: Path) -> int:
    level, n_nodes, depth = [tree.root], 1, 0
    while level and depth < MAX_DEPTH:
        level = list(filter(opens, level))
        n_nodes += sum(min(node.n_branches, MAX_BRANCHES) for node in level)
        if n_nodes > MAX_NODES:
            break
        level = [child for node in level for child in _drawn(node, path)]
        depth += 1
    return depth


def _make_box(
    node: Node, branch: str, formulas: Mapping[str, str], opens: Callable[[Node], bool], path: Path
) -> _Box:
    share = path.get(node, 0.0) if path else None
    if share and share < 1:
        branch += f" · {share:.0%}" if share >= 0.01 else " · <1%"
    if node.attribute is None:
        label = f"{_cut(str(node.label))} ({node.counts.sum():.0f})"
        return _Box(node, branch, [label], share=share)
    box = _Box(node, branch, [_cut(node.attribute)], formulas.get(node.attribute), share=share)
    if box.formula is not None:
        box.lines = wrap(f"{node.attribute}: {box.formula}", 27, max_lines=4, placeholder=" …")
    if not opens(node):
        box.lines[-1] += " ⋯"
        return box
    if node.n_branches > MAX_BRANCHES:
        box.lines.append(f"{MAX_BRANCHES} of {node.n_branches} branches")
    truth = {"= 0": "false", "= 1": "true"} if box.formula and node.n_branches == 2 else {}
    for child in _drawn(node, path):
        is_value = child.branch.startswith("= ")  # a threshold cut short could lose its exponent
        text = truth.get(child.branch, _cut(child.branch[2:]) if is_value else child.branch)
        box.children.append(_make_box(child, text, formulas, opens, path))
    return box


def _drawn(node: Node, path: Path) -> tuple[Node, ...]:
    """Of too many children, those on the `path` and then the first."""
    codes = list(range(min(node.n_branches, MAX_BRANCHES)))
    if node.n_branches > MAX_BRANCHES and node in path:
        parents, depth = node.tree.parents, node.depth + 1
        below = (one for one in path if one.depth == depth)
        lit = [c.code for c in below if node.index == (c.index if c.is_empty else parents[c.index])]
        codes = sorted(list(dict.fromkeys(sorted(lit) + codes))[:MAX_BRANCHES])
    return node.children_on(codes)


def _place(box: _Box, x: float, top: float) -> tuple[float, float]:
    """Give the subtree a band of rows from `top` down. Return its right and bottom edges."""
    box.x, box.y = x, top + (box.height + GAP) / 2
    right, bottom = x + box.width + 2, top
    label_width = max((_text_width(child.branch) for child in box.children), default=0)
    for child in box.children:
        child_right, bottom = _place(child, x + box.width + 2 * STEM + label_width + 8, bottom)
        right = max(right, child_right)
    if box.children:
        box.y = max(box.y, (box.children[0].y + box.children[-1].y) / 2)
    return right, max(bottom, box.y + (box.height + GAP) / 2)


def _draw(box: _Box, colours: list[str]) -> list[str]:
    shapes = [_draw_node(box, colours)]
    start = box.x + box.width
    for child in sorted(box.children, key=lambda child: bool(child.share)):  # lit ones on top
        label_x = child.x - 6 - _text_width(child.branch)
        stroke, ink = f'stroke="{NEUTRAL}"', f'opacity="{FADED if child.share == 0 else 0.8}"'
        if child.share:
            dashes = ' stroke-dasharray="4 2"' * (child.share < 1)
            stroke, ink = f'stroke="currentColor" stroke-width="3"{dashes}', 'font-weight="bold"'
        shapes.append(
            f'<path d="M{start:.0f} {box.y:.0f}h{STEM}V{child.y:.0f}H{label_x - 2:.0f}" '
            f'fill="none" {stroke}/>'
            f'<text x="{label_x:.0f}" y="{child.y + 4:.0f}" {ink}>'
            f"{escape(printable(child.branch))}</text>"
        )
        shapes += _draw(child, colours)
    return shapes


def _draw_node(box: _Box, colours: list[str]) -> str:
    node, classes = box.node, box.node.tree.classes
    colour = colours[classes.index(node.label)] if node.is_leaf else NEUTRAL
    style = f'fill="{colour}" fill-opacity="{0.25 if node.is_leaf else 0.08}" stroke="{colour}"'
    if box.formula is not None:
        style = f'fill="{FEATURE}" fill-opacity=".22" stroke="{FEATURE}" stroke-width="2.5"'
    if node.is_empty:
        style = f'fill="none" stroke="{colour}" stroke-dasharray="3 2"'
    present = [(i, count) for i, count in enumerate(node.counts) if count > 0]
    tip = [box.formula or node.attribute or f"predicts {node.label}"]
    tip += [f"class {classes[i]}: {count:.4g} training rows" for i, count in present]

    parts = [f"<title>{escape(chr(10).join(map(printable, tip)))}</title>"]
    parts.append(f'<rect width="{box.width:.0f}" height="{box.height:.0f}" rx="4" {style}/>')
    for number, line in enumerate(box.lines, start=1):
        parts.append(f'<text x="6" y="{LINE * number}">{escape(printable(line))}</text>')
    left = 4.0
    for i, count in present:  # the class bar
        length = (box.width - 8) * count / node.counts.sum()
        parts.append(
            f'<rect x="{left:.1f}" y="{box.height - 5}" width="{length:.1f}" height="3" '
            f'fill="{colours[i]}"/>'
        )
        left += length
    corner = f"{box.x:.0f} {box.y - box.height / 2:.0f}"
    marks = f'class="node" opacity="{FADED}"' if box.share == 0 else 'class="node"'
    if box.share:
        marks = 'class="node lit" font-weight="bold"'
        if node.is_leaf:
            size = f'width="{box.width + 2:.0f}" height="{box.height + 2:.0f}" rx="5"'
            ring = 'fill="none" stroke="currentColor" stroke-width="2"'
            parts.append(f'<rect x="-1" y="-1" {size} {ring}/>')
    return f'<g {marks} transform="translate({corner})">{"".join(parts)}</g>'


def _cut(text: str, length: int = 24) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _text_width(text: str) -> float:
    return LETTER * sum(1.7 if east_asian_width(letter) in "WF" else 1 for letter in text)
