"""A tree as indented text."""

from collections.abc import Mapping

from cifeatures.trees.tree import Node, Tree


def tree_text(tree: Tree, formulas: Mapping[str, str] | None = None) -> str:
    """A line a branch. `formulas` of the constructed columns that the tree tests follow it."""
    lines = [leaf_text(tree.root)] if tree.root.is_leaf else []
    tested_at: dict[int, str | None] = {}
    for node in tree.nodes():
        tested_at[node.depth] = node.attribute
        if node.depth:
            line = f"{'|   ' * (node.depth - 1)}{tested_at[node.depth - 1]} {node.branch}"
            lines.append(f"{line}: {leaf_text(node)}" if node.is_leaf else line)
    tested = tree.tested_columns
    legend = [f"{name}: {formula}" for name, formula in (formulas or {}).items() if name in tested]
    if legend:
        lines += ["", *legend]
    return "\n".join(map(printable, lines))


def leaf_text(node: Node) -> str:
    """The class, then (training weight) or (training weight/weight of other classes)."""
    weight = node.counts.sum()
    errors = _short(weight - node.counts.max())
    return f"{node.label} ({_short(weight)}{'' if errors == '0' else '/' + errors})"


def printable(text: str) -> str:
    """`text` with line breaks and control characters spelt out, so that it stays one line."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def _short(weight: float) -> str:
    return f"{weight:.2f}".rstrip("0").rstrip(".")
