"""A tree drawn from the top down, with so little text that its shape is what shows."""

from collections.abc import Collection, Mapping
from html import escape

from cifeatures.palette import FEATURE, NEUTRAL, class_colours
from cifeatures.trees.node import Node
from cifeatures.trees.tree import Tree

LETTER = 7.25  # pixels; the font is 12 px monospace


def tree_sketch(
    tree: Tree,
    features: Mapping[str, str] | None = None,
    ringed: Collection[Node] = (),
    leaf_gap: int = 22,
    level_gap: int = 44,
    answers: bool = False,
) -> str:
    """`features` gives the text for constructed columns, and `answers` puts yes and no below them.

    The subtrees under the `ringed` nodes are outlined.
    """
    features, colours = features or {}, class_colours(tree.classes)
    shapes: list[str] = []
    n_leaves = 0

    def place(node: Node) -> tuple[float, float]:
        nonlocal n_leaves
        left, y = n_leaves * leaf_gap, 16 + node.depth * level_gap
        if node.attribute is None:
            n_leaves += 1
            x = left + leaf_gap / 2
            shapes.append(f'<circle cx="{x}" cy="{y}" r="9" fill="{colours[node.label]}"/>')
            shapes.append(_text(x, y, str(node.label), 'fill="#111"'))
            return x, y
        ends = [place(child) for child in node.children]
        x = (ends[0][0] + ends[-1][0]) / 2
        for child, (end_x, end_y) in zip(node.children, ends, strict=True):
            shapes.append(f'<path d="M{x} {y + 11}L{end_x} {end_y - 10}" stroke="{NEUTRAL}"/>')
            if answers and node.attribute in features:
                word, side = ("yes", 18) if child.branch == "= 1" else ("no", -16)
                shapes.append(_text((x + end_x) / 2 + side, (y + end_y) / 2 - 4, word))
        label = features.get(node.attribute, node.attribute)
        if node.attribute in features:
            width = LETTER * len(label) + 10
            shapes.append(_box(x - width / 2, y - 11, width, 22))
        if node in ringed:
            height = _height(node) * level_gap + 22
            shapes.insert(0, _box(left + 1, y - 10, n_leaves * leaf_gap - left - 2, height, "copy"))
        shapes.append(_text(x, y, label))
        return x, y

    place(tree.root)
    margin = 30 if answers else 6
    width, height = n_leaves * leaf_gap + 2 * margin, tree.depth * level_gap + 32
    return (
        f'<svg class="sketch" role="img" aria-label="A tree of {tree.n_nodes} nodes" '
        f'viewBox="{-margin} 0 {width} {height}" style="max-width:{1.2 * width:.0f}px">'
        f"{''.join(shapes)}</svg>"
    )


def _height(node: Node) -> int:
    return max((1 + _height(child) for child in node.children), default=0)


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}" {style}>{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, kind: str = "feature") -> str:
    return (
        f'<rect class="{kind}" x="{x}" y="{y}" width="{width}" height="{height}" rx="5" '
        f'fill="{FEATURE}" fill-opacity=".2" stroke="{FEATURE}" stroke-width="1.5"/>'
    )
