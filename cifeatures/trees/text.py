"""A tree as indented text."""

from collections.abc import Iterator, Mapping
from itertools import islice

from cifeatures.parallel.stopping import stoppable
from cifeatures.trees.tree import Node, Tree
from cifeatures.wording import printable

MAX_NODES_WITH_EMPTY = 100_000  # a larger tree is written without the branches that no row took
MAX_INDENT = 100  # levels; a deeper line starts with its depth instead


def tree_text(
    tree: Tree, formulas: Mapping[str, str] | None = None, max_lines: int | None = None
) -> str:
    """A line a branch, up to `max_lines`. `formulas` of the tested constructed columns follow."""
    lines = list(islice(_lines(tree), max_lines))
    tested = tree.tested_columns
    legend = [f"{name}: {formula}" for name, formula in (formulas or {}).items() if name in tested]
    if legend:
        lines += ["", *legend]
    return "\n".join(map(printable, lines))


def _lines(tree: Tree) -> Iterator[str]:
    if tree.root.is_leaf:
        yield leaf_text(tree.root)
    tested_at: dict[int, str | None] = {}
    for node in stoppable(tree.nodes(empty=tree.n_nodes <= MAX_NODES_WITH_EMPTY)):
        tested_at[node.depth] = node.attribute
        if node.depth:
            indent = "|   " * (node.depth - 1) if node.depth <= MAX_INDENT else f"[{node.depth}] "
            line = f"{indent}{tested_at[node.depth - 1]} {node.branch}"
            yield f"{line}: {leaf_text(node)}" if node.is_leaf else line


def leaf_text(node: Node) -> str:
    """The class, then (training weight) or (training weight/weight of other classes)."""
    counts = node.counts.tolist()
    weight = sum(counts)
    errors = _short(weight - max(counts))
    return f"{node.label} ({_short(weight)}{'' if errors == '0' else '/' + errors})"


def _short(weight: float) -> str:
    return f"{weight:.2f}".rstrip("0").rstrip(".")
