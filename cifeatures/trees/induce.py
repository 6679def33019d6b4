"""From a table to a `Tree`: encode the columns, grow, prune, and write the result down."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING, Codes, Nominal, Numeric, Value, is_numeric
from cifeatures.trees.compiling import kernel
from cifeatures.trees.grow import grow
from cifeatures.trees.prune import Confidence, prune
from cifeatures.trees.tree import Tree
from cifeatures.trees.walk import UNDIVIDED, OutOfNodes, enter, enter_next_branch
from cifeatures.trees.workspace import (
    LEAF,
    ROOT,
    TOLERANCE,
    Column,
    Floats,
    Walk,
    describe_columns,
    new_tallies,
    new_walk,
)

NODES_PER_ROW = 4  # ample unless missing values multiply the branches


def induce_tree(
    X: pd.DataFrame,
    y: Codes,
    classes: Sequence[Value],
    *,
    n_declared_classes: int,
    min_leaf: float,
    confidence: float | None,
    subtree_raising: bool,
) -> Tree:
    """The C4.5 tree for `X` and class codes `y`; unpruned if `confidence` is None."""
    attributes, columns = zip(*(_encode(column) for _, column in X.items()), strict=True)
    records, levels = describe_columns(columns, len(y))
    tallies = new_tallies(columns, len(y), n_declared_classes)
    max_nodes = ROOT + 1 + NODES_PER_ROW * len(y)
    while True:
        walk = new_walk(columns, y, n_declared_classes, max_nodes)
        try:
            grow(walk, tallies, records, levels, float(min_leaf))
            if confidence is not None:
                prune(walk, Confidence.of(confidence), bool(subtree_raising))
            return _as_tree(walk, attributes, tuple(classes))
        except OutOfNodes:
            max_nodes *= 8


def _encode(column: pd.Series) -> tuple[Nominal | Numeric, Column]:
    if not is_numeric(column):
        nominal, codes = Nominal.with_codes(column)
        return nominal, Column(codes, nominal.n_levels)
    numeric = Numeric(str(column.name))
    numbers = numeric.encode(column)
    known = ~np.isnan(numbers)
    codes = np.full(len(numbers), MISSING, np.int32)
    levels, codes[known] = np.unique(numbers[known], return_inverse=True)
    return numeric, Column(codes, len(levels), levels)


def _as_tree(
    walk: Walk, attributes: tuple[Nominal | Numeric, ...], classes: tuple[Value, ...]
) -> Tree:
    n_nodes, room = min(int(walk.n_nodes[0]), 2**16), 0
    while n_nodes > room:  # pruning leaves dead nodes behind, so the true number is not known yet
        room = n_nodes
        order, parents = np.zeros((2, room), np.int32)
        counts = np.zeros((room, len(classes)))
        walk.cases["weight"] = 1.0  # lending cases out and back leaves rounding errors
        n_nodes = _list_nodes(walk, order, parents, counts)
    nodes = walk.nodes[order[:n_nodes]]
    is_leaf = nodes["attribute"] == LEAF
    thresholds = np.nan_to_num(np.where(is_leaf, 0.0, nodes["threshold"]))  # JSON has no -inf
    return Tree(
        attributes,
        classes,
        parents[:n_nodes],
        nodes["branch"],
        nodes["attribute"],
        thresholds,
        counts[:n_nodes],
    )


@kernel
def _list_nodes(
    walk: Walk, order: NDArray[np.int32], parents: NDArray[np.int32], counts: Floats
) -> int:
    """Count the nodes that hold cases and, as far as there is room, list them in preorder."""
    enter(walk, 0, ROOT, 0, walk.codes.shape[1])
    depth = n_nodes = 0
    while depth >= 0:
        visit = walk.path[depth]
        if visit.next_case == UNDIVIDED and visit.weight >= TOLERANCE:
            if n_nodes < len(order):
                order[n_nodes] = visit.node
                parents[n_nodes] = walk.path[depth - 1].position if depth else -1
                for label in range(counts.shape[1]):
                    counts[n_nodes, label] = walk.class_weights[label]
            visit.position = n_nodes
            n_nodes += 1
        depth += 1 if enter_next_branch(walk, depth, False) else -1
    return n_nodes
