"""The parse trees of genetic programming (Koza, 1992), as nested tuples.

A leaf is (attribute, test): a column's position, and which of its terminals is meant. Any other
node is (operator, operand, ...). An individual is a tuple of trees.
"""

from collections.abc import Iterator
from typing import Any

ParseTree = tuple[Any, ...]
Genotype = tuple[ParseTree, ...]
Path = tuple[int, ...]  # the way from the root to a node


def is_leaf(tree: ParseTree) -> bool:
    return type(tree[0]) is int


def size(tree: ParseTree) -> int:
    return 1 if is_leaf(tree) else 1 + sum(map(size, tree[1:]))


def attributes_of(tree: ParseTree) -> set[int]:
    return {tree[0]} if is_leaf(tree) else set().union(*map(attributes_of, tree[1:]))


def subtrees(tree: ParseTree, path: Path = ()) -> Iterator[tuple[Path, ParseTree]]:
    yield path, tree
    if not is_leaf(tree):
        for place in range(1, len(tree)):
            yield from subtrees(tree[place], (*path, place))


def grafted(tree: ParseTree, path: Path, graft: ParseTree) -> ParseTree:
    """`tree` with `graft` in place of the subtree at `path`."""
    if not path:
        return graft
    place = path[0]
    return (*tree[:place], grafted(tree[place], path[1:], graft), *tree[place + 1 :])
