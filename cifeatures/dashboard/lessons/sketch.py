"""A tree drawn from the top down, with so little text that its shape is what shows."""

from collections.abc import Collection, Mapping
from html import escape

from cifeatures.palette import FEATURE, NEUTRAL, class_colours
from cifeatures.trees.tree import Node, Tree

LETTER = 7.25  # pixels; the font is 12 px monospace


def tree_sketch(
    tree: Tree,
    features: Mapping[str, str] | None = None,
    ringed: Collection[Node] = (),
    leaf_gap: int = 22,
    level_gap: int = 44,
    answers: bool = False,
    sideways: bool = False,
) -> str:
    """`features` gives the text for constructed columns, and `answers` puts yes and no below them.

    The subtrees under the `ringed` nodes are outlined.
    """
    features, colours = features or {}, class_colours(tree.classes)
    shapes: list[str] = []
    n_leaves = 0

    def at(across: float, down: float) -> tuple[float, float]:
        return (down, across) if sideways else (across, down)

    def place(node: Node) -> tuple[float, float]:
        nonlocal n_leaves
        left, y = n_leaves * leaf_gap, 16 + node.depth * level_gap
        if node.attribute is None:
            n_leaves += 1
            x = left + leaf_gap / 2
            cx, cy = at(x, y)
            shapes.append(f'<circle cx="{cx}" cy="{cy}" r="9" fill="{colours[node.label]}"/>')
            shapes.append(_text(cx, cy, str(node.label), 'fill="#111"'))
            return x, y
        ends = [place(child) for child in node.children]
        x = (ends[0][0] + ends[-1][0]) / 2
        for child, (end_x, end_y) in zip(node.children, ends, strict=True):
            line = "M{} {}L{} {}".format(*at(x, y + 11), *at(end_x, end_y - 10))
            shapes.append(f'<path d="{line}" stroke="{NEUTRAL}"/>')
            if answers and node.attribute in features:
                word, side = ("yes", 18) if child.branch == "= 1" else ("no", -16)
                shapes.append(_text(*at((x + end_x) / 2 + side, (y + end_y) / 2 - 4), word))
        label = features.get(node.attribute, node.attribute)
        label_x, label_y = at(x, y)
        if node.attribute in features:
            width = LETTER * len(label) + (4 if sideways else 10)
            shapes.append(_box(label_x - width / 2, label_y - 11, width, 22))
        if node in ringed:
            size = at(n_leaves * leaf_gap - left - 2, _height(node) * level_gap + 24)
            shapes.insert(0, _box(*at(left + 1, y - 12), *size, "copy"))
        shapes.append(_text(label_x, label_y, label))
        return x, y

    place(tree.root)
    margin = 30 if answers else 6
    width, height = at(n_leaves * leaf_gap + 2 * margin, tree.depth * level_gap + 32)
    left, top = at(-margin, 0)
    return (
        f'<svg class="sketch{" sideways" * sideways}" role="img" '
        f'aria-label="A tree of {tree.n_nodes} nodes" viewBox="{left} {top} {width} {height}" '
        f'style="max-width:{1.2 * width:.0f}px">{"".join(shapes)}</svg>'
    )


def tree_for_any_screen(
    tree: Tree, features: Mapping[str, str] | None = None, ringed: Collection[Node] = ()
) -> str:
    """Drawn twice. A phone shows it from left to right, since it has room only for the depth."""
    upright = tree_sketch(tree, features, ringed, 26 if features else 22, 35)
    return upright + tree_sketch(tree, features, ringed, 22, 35, sideways=True)


def _height(node: Node) -> int:
    return max((1 + _height(child) for child in node.children), default=0)


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}" {style}>{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, kind: str = "feature") -> str:
    return (
        f'<rect class="{kind}" x="{x}" y="{y}" width="{width}" height="{height}" rx="5" '
        f'fill="{FEATURE}" fill-opacity=".2" stroke="{FEATURE}" stroke-width="1.5"/>'
    )
