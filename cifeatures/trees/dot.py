"""A tree in Graphviz's DOT language."""

from collections.abc import Mapping
from textwrap import wrap

from cifeatures.parallel.stopping import checkpoint
from cifeatures.trees.text import MAX_NODES_WITH_EMPTY, leaf_text
from cifeatures.trees.tree import Node, Tree
from cifeatures.wording import printable

CONSTRUCTED = 'style="rounded,filled,bold", fillcolor="#F0E442"'
LINE_WIDTH = 40


def tree_dot(
    tree: Tree, formulas: Mapping[str, str] | None = None, max_depth: int | None = None
) -> str:
    """Tests on columns that have `formulas` are highlighted; those at `max_depth` are folded."""
    lines = ["digraph tree {", '  node [shape=box, fontname="Helvetica"];']
    lines.append('  edge [fontname="Helvetica"];')
    waiting: list[tuple[Node, str | None]] = [(tree.root, None)]
    n_drawn = 0
    while waiting:
        checkpoint()
        node, parent = waiting.pop()
        name, n_drawn = f"n{n_drawn}", n_drawn + 1
        is_folded = not node.is_leaf and max_depth is not None and node.depth >= max_depth
        lines.append(f"  {name} [{_appearance(node, formulas or {}, is_folded)}];")
        if parent:
            lines.append(f"  {parent} -> {name} [{_label(node.branch)}];")
        if not is_folded:
            children = node.children if tree.n_nodes <= MAX_NODES_WITH_EMPTY else node.taken
            waiting.extend((child, name) for child in reversed(children))
    return "\n".join([*lines, "}", ""])


def _appearance(node: Node, formulas: Mapping[str, str], is_folded: bool) -> str:
    if node.attribute is None:
        return _label(leaf_text(node))
    if is_folded:
        return f"{_label('...', leaf_text(node))}, style=dashed"
    if node.attribute in formulas:
        return f"{_label(node.attribute, formulas[node.attribute])}, {CONSTRUCTED}"
    return f"{_label(node.attribute)}, style=rounded"


def _label(*texts: str) -> str:
    lines = (line for text in texts for line in wrap(printable(text), LINE_WIDTH))
    # Graphviz reads backslash escapes and HTML entities even inside a quoted label.
    escaped = (
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
    )
    return 'label="' + "\\n".join(escaped) + '"'
