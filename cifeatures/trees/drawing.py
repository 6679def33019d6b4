"""A tree as an SVG picture. Branches run to the right, so that every label has a line to itself.

A large tree is drawn from the top for as far as there is room, and the rest is folded into nodes
that say how many they hold. Children stand beside their parent or, if that shows much more of a
deep tree, are indented below it.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from math import inf

import numpy as np

from cifeatures.data.attributes import Value
from cifeatures.palette import FEATURE, NEUTRAL, class_colours
from cifeatures.svg import INK, QUIET, picture, rect, tag, text, text_width, tooltip, wrapped
from cifeatures.trees.tree import Node, Tree
from cifeatures.wording import counted

MAX_NODES, MAX_BRANCHES, MAX_DEPTH = 600, 40, 60  # what is past these is summed up, not drawn
MAX_NAME, MAX_FORMULA, MAX_VALUE, MAX_KEYED = 115, 175, 100, 8  # pixels, and classes in the key
SIZE, LINE, GAP, STEM = 12, 14.4, 6, 7  # pixels
TRIM = 16, 52  # the width and height of the margins, the heading and the key
SLIDE = 1000, 620  # the room for a tree in a report or a notebook
MUCH_MORE = 1.3
FADED = 0.55  # the opacity of what a followed row does not reach

Path = Mapping[Node, float]  # from `row_path`


@dataclass(eq=False)
class _Box:
    node: Node
    branch: list[str]
    lines: list[str]
    formula: str | None
    share: float | None  # of the followed row, if there is one
    n_below: int
    is_indented: bool  # whether children go below it
    x: float = 0
    y: float = 0  # of its middle
    children: list["_Box"] = field(default_factory=list)

    @property
    def note(self) -> str:
        if self.node.n_branches > len(self.children) > 0:
            return f"{len(self.children)} of {self.node.n_branches:,} branches"
        return f"+ {self.n_below:,} nodes" if self.n_below and not self.children else ""

    @property
    def width(self) -> float:
        own = max(text_width(line, SIZE, bool(self.share)) for line in self.lines)
        note = text_width(self.note, SIZE)
        return 12 + (own + note + 4 * bool(note) if self.is_indented else max(own, note))

    @property
    def height(self) -> float:
        return LINE * (len(self.lines) + (bool(self.note) and not self.is_indented)) + 9

    @property
    def band(self) -> float:
        """The height that it needs among its siblings."""
        return max(self.height, LINE * len(self.branch)) + GAP

    @property
    def branch_width(self) -> float:
        return max(text_width(line, SIZE, bool(self.share)) for line in self.branch)

    @property
    def stem(self) -> float:
        """Where the line down to its children runs."""
        return self.x + STEM + (0 if self.is_indented else self.width)


def tree_svg(
    tree: Tree,
    formulas: Mapping[str, str] | None = None,
    colours: Mapping[Value, str] | None = None,
    path: Path | None = None,
    room: tuple[float, float] = (inf, inf),
    toggled: Collection[int] = (),
) -> str:
    """Draw a tree.

    Parameters
    ----------
    tree : Tree
    formulas : mapping, optional
        Of the constructed features, whose nodes stand out.
    colours : mapping, optional
        By class.
    path : mapping, optional
        A row's path, which is lit and drawn whatever the room.
    room : (width, height)
        Nodes open, those with most rows first, as long as the picture stays within these pixels.
    toggled : collection of int
        Nodes that a person has opened or folded since, by their `data-node` in the picture.
    """
    layout = _Layout(tree, formulas or {}, path or {}, room, is_indented=False)
    if room[0] < inf:
        indented = _Layout(tree, formulas or {}, path or {}, room, is_indented=True)
        if layout.width > room[0] or indented.n_drawn > MUCH_MORE * layout.n_drawn:
            layout = indented
    layout.toggle(toggled)
    root = layout.root
    colours = colours or class_colours(tree.classes)
    width, height = max(layout.width, 260), _place(root, top=18)
    by_class = [colours[label] for label in tree.classes]
    shapes = [*_key(tree, by_class, width), *_draw(root, by_class)]
    heading = f"A decision tree of {counted(tree.n_nodes, 'node')}"
    return picture(shapes, width, height, heading)


class _Layout:
    """Which nodes are open, and how far to the right each stands."""

    def __init__(
        self,
        tree: Tree,
        formulas: Mapping[str, str],
        path: Path,
        room: tuple[float, float],
        is_indented: bool,
    ) -> None:
        self.formulas, self.path, self.is_indented = formulas, path, is_indented
        self.n_below, self.n_drawn = _n_below(tree), 1
        self.stretch = np.clip(room[0] / 330, 1, 1.8) if is_indented else 1  # of a line of text
        self.root = self._box(tree.root, [""])
        self._fill(room[0] - TRIM[0], room[1] - TRIM[1])

    @property
    def width(self) -> float:
        return max(box.x + box.width + 4 for box in _boxes(self.root))

    def toggle(self, indices: Collection[int]) -> None:
        for box in _boxes(self.root):  # which goes on to the children that a box has after its turn
            if box.n_below and box.node.index in indices and (box.children or not self._open(box)):
                box.children = []

    def _fill(self, width: float, height: float) -> None:
        waiting, tie_breaker, used = [(0.0, 0, self.root)], count(), self.root.band
        while waiting:
            box = heappop(waiting)[-1]
            folded = box.band
            if not self._open(box):
                continue
            below = sum(child.band for child in box.children)
            growth = (box.band + below if self.is_indented else max(box.band, below)) - folded
            right = max(child.x + child.width for child in box.children)
            if (right > width or used + growth > height) and box is not self.root and not box.share:
                self.n_drawn, box.children = self.n_drawn - len(box.children), []
                continue
            used += growth
            for child in box.children:
                urgency = -inf if child.share else -child.node.counts.sum()
                heappush(waiting, (urgency, next(tie_breaker), child))

    def _open(self, box: _Box) -> bool:
        """Give it its children, unless it is a leaf or the picture has reached a limit."""
        node, nodes = box.node, _drawn(box.node, self.path)
        if not nodes or node.depth >= MAX_DEPTH or self.n_drawn + len(nodes) > MAX_NODES:
            return False
        is_bit = box.formula is not None and node.n_branches == 2
        truths = {"= 0": "false", "= 1": "true"} if is_bit else {}
        for below in nodes:
            branch = [below.branch.replace("<=", "≤")]  # a threshold cut short could lose its "e"
            if below.branch.startswith("= "):
                branch = wrapped(truths.get(below.branch, below.branch[2:]), MAX_VALUE, 2, SIZE)
            box.children.append(self._box(below, branch))
        longest = max(child.branch_width for child in box.children)
        for child in box.children:
            child.x = box.stem + STEM + 6 + (child.branch_width if self.is_indented else longest)
        self.n_drawn += len(nodes)
        return True

    def _box(self, node: Node, branch: list[str]) -> _Box:
        share = self.path.get(node, 0.0) if self.path else None
        if share and share < 1:
            branch[-1] += f" · {share:.0%}" if share >= 0.01 else " · <1%"
        formula, n_below = self.formulas.get(node.attribute or ""), self.n_below[node.index]
        if node.attribute is None:
            label = wrapped(str(node.label), MAX_NAME, 1, SIZE)[0]
            lines, formula, n_below = [f"{label} ({node.counts.sum():,.0f})"], None, 0
        elif formula is None:
            lines = wrapped(node.attribute, self.stretch * MAX_NAME, 3, SIZE)
        else:
            n_lines = 2 if self.stretch > 1.5 else 4
            lines = wrapped(
                f"{node.attribute}: {formula}", self.stretch * MAX_FORMULA, n_lines, SIZE
            )
        return _Box(node, branch, lines, formula, share, n_below, self.is_indented)


def _n_below(tree: Tree) -> list[int]:
    """For each stored node, the nodes under it."""
    below, parents = tree.n_branches.tolist(), tree.parents.tolist()
    for index in range(len(below) - 1, 0, -1):
        below[parents[index]] += below[index]
    return below


def _drawn(node: Node, path: Path) -> tuple[Node, ...]:
    """Of too many children, those on the `path` and then the first."""
    codes = list(range(min(node.n_branches, MAX_BRANCHES)))
    if node.n_branches > MAX_BRANCHES and node in path:
        parents, depth = node.tree.parents, node.depth + 1
        below = (reached for reached in path if reached.depth == depth)
        lit = [c.code for c in below if node.index == (c.index if c.is_empty else parents[c.index])]
        codes = sorted(list(dict.fromkeys(sorted(lit) + codes))[:MAX_BRANCHES])
    return node.children_on(codes)


def _boxes(box: _Box) -> Iterator[_Box]:
    yield box
    for child in box.children:
        yield from _boxes(child)


def _place(box: _Box, top: float) -> float:
    """Give the subtree a band of the picture from `top` down, and return its lower edge."""
    box.y, bottom = top + box.band / 2, top + box.band * box.is_indented
    for child in box.children:
        bottom = _place(child, bottom)
    if box.children and not box.is_indented:
        box.y = max(box.y, (box.children[0].y + box.children[-1].y) / 2)
    return max(bottom, box.y + box.band / 2)


def _key(tree: Tree, colours: list[str], width: float) -> Iterator[str]:
    x = 0.0
    for label, colour in zip(tree.classes[:MAX_KEYED], colours, strict=False):
        name = wrapped(str(label), MAX_VALUE, 1, SIZE)[0]
        if x + 14 + text_width(name, SIZE) > width:
            return
        yield rect(x, 1, 10, 10, rx=2, fill=colour) + text(x + 14, 6, name, SIZE)
        x += 26 + text_width(name, SIZE)


def _draw(box: _Box, colours: list[str]) -> Iterator[str]:
    yield _draw_node(box, colours)
    for child in sorted(box.children, key=lambda child: bool(child.share)):  # lit ones on top
        end = child.x - 7 - child.branch_width
        stroke: dict[str, object] = {"stroke": NEUTRAL}
        if child.share:
            dashes = "4 2" if child.share < 1 else None
            stroke = {"stroke": INK, "stroke_width": 3, "stroke_dasharray": dashes}
        start = f"{box.x + box.width:.0f} {box.y:.0f}h{STEM}"
        if box.is_indented:
            start = f"{box.stem:.0f} {box.y + box.height / 2:.0f}"
        edge = f"M{start}V{child.y:.0f}H{end:.0f}"
        yield tag("path", d=edge, fill="none", **stroke)
        opacity = FADED if child.share == 0 else None
        yield text(
            child.x - 4, child.y, child.branch, SIZE, "end", bool(child.share), opacity=opacity
        )
        yield from _draw(child, colours)


def _draw_node(box: _Box, colours: list[str]) -> str:
    node, classes, width, height = box.node, box.node.tree.classes, box.width, box.height
    colour = colours[classes.index(node.label)] if node.is_leaf else NEUTRAL
    looks: dict[str, object] = {"fill_opacity": 0.25 if node.is_leaf else 0.08}
    if box.formula is not None:
        colour, looks = FEATURE, {"fill_opacity": 0.2, "stroke_width": 2.5}
    if node.is_empty:
        looks = {"fill_opacity": 0, "stroke_dasharray": "3 2"}
    present = [(i, weight) for i, weight in enumerate(node.counts) if weight > 0]
    tip = [(box.formula or node.attribute or f"predicts {node.label}")[:600]]
    tip += [f"{classes[i]}: {counted(round(weight), 'training row')}" for i, weight in present]

    parts = [tooltip(tip), rect(0, 0, width, height, rx=4, fill=colour, stroke=colour, **looks)]
    parts.append(text(6, 2.5 + LINE * len(box.lines) / 2, box.lines, SIZE, bold=bool(box.share)))
    if box.note:
        parts.append(text(width - 6, height - 13.5, box.note, SIZE, "end", opacity=QUIET))
    if box.n_below and not box.children:  # the edge of another card behind it
        behind = f"M{width + 3:.0f} 4V{height - 1:.0f}q0 4-4 4H4"
        parts.append(tag("path", d=behind, fill="none", stroke=colour))
    left = 4.0
    for i, weight in present:  # the class bar
        length = (width - 8) * weight / node.counts.sum()
        parts.append(rect(left, height - 5.5, length, 3.5, fill=colours[i]))
        left += length
    if box.share and node.is_leaf:
        parts.append(
            rect(-1, -1, width + 2, height + 2, rx=5, fill="none", stroke=INK, stroke_width=2)
        )
    return tag(
        "g",
        *parts,
        class_="node lit" if box.share else "node",
        transform=f"translate({box.x:.0f} {box.y - height / 2:.0f})",
        opacity=FADED if box.share == 0 else None,
        data_node=node.index if box.n_below else None,
    )
