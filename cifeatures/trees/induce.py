"""From a table to a `Tree`: encode the columns, grow, prune, and write the result down."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.compiling import kernel
from cifeatures.data.attributes import MISSING, Codes, Nominal, Numeric, Value, is_numeric
from cifeatures.errors import DataError
from cifeatures.parallel.stopping import checkpoint
from cifeatures.trees.grow import grow
from cifeatures.trees.prune import Confidence, prune
from cifeatures.trees.tree import Tree
from cifeatures.trees.walk import START, UNDIVIDED, OutOfNodes, enter_next_branch, enter_root
from cifeatures.trees.workspace import (
    LEAF,
    ROOT,
    TOLERANCE,
    Floats,
    Walk,
    describe_columns,
    new_excerpts,
    new_tallies,
    new_walk,
)

NODES_PER_ROW = 4  # ample unless missing values multiply the branches
MAX_NODES, MAX_COUNTS = 20_000_000, 100_000_000  # a node has a count for each class

Attributes = tuple[Nominal | Numeric, ...]


def encode_columns(X: pd.DataFrame) -> tuple[Attributes, Floats]:
    """The attributes, and their numbers or codes as (n_attributes, n_rows), NaN if missing."""
    names = list(map(str, X.columns))
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in X.dtypes.to_numpy()):
        values = X.to_numpy(dtype=np.float64).T  # far quicker than taking the columns one by one
        return tuple(map(Numeric, names)), np.require(values, requirements=["C", "W"])
    attributes: list[Nominal | Numeric] = []
    values = np.empty(X.shape[::-1])
    for name, (_, column), line in zip(names, X.items(), values, strict=True):
        if is_numeric(column):
            attributes.append(Numeric(name))
            line[:] = attributes[-1].encode(column)
        else:
            nominal, codes = Nominal.with_codes(column)
            attributes.append(nominal)
            line[:] = np.where(codes == MISSING, np.nan, codes)
    return tuple(attributes), values


def induce_tree(
    attributes: Attributes,
    values: Floats,
    y: Codes,
    classes: Sequence[Value],
    *,
    n_declared_classes: int,
    min_leaf: float,
    confidence: float | None,
    subtree_raising: bool,
) -> Tree:
    """The C4.5 tree for encoded columns and class codes `y`; unpruned if `confidence` is None."""
    columns = describe_columns(attributes, values, n_declared_classes)
    limit = min(MAX_NODES, MAX_COUNTS // len(classes))
    max_nodes = ROOT + 1 + min(NODES_PER_ROW * len(y), limit)
    while True:
        walk = new_walk(values, y, n_declared_classes, max_nodes)
        tallies = new_tallies(columns, len(y), n_declared_classes)
        try:
            _to_the_end(
                grow, walk, new_excerpts(values, columns), tallies, columns, float(min_leaf)
            )
            if confidence is not None:
                _to_the_end(prune, walk, Confidence.of(confidence), bool(subtree_raising))
            return _as_tree(walk, attributes, tuple(classes))
        except OutOfNodes:
            if max_nodes > limit:
                raise DataError(
                    f"The tree would have over {limit:,} nodes, which is too many to hold with "
                    f"{len(classes):,} classes. Merge some classes, or raise min_leaf."
                ) from None
            max_nodes = min(8 * max_nodes, ROOT + 1 + limit)


def _to_the_end(routine: Callable[..., int], *arguments: Any) -> None:
    """While a kernel pauses, Ctrl-C and a call to stop can get through."""
    depth = START
    while (depth := routine(depth, *arguments)) >= 0:
        checkpoint()


def _as_tree(walk: Walk, attributes: Attributes, classes: tuple[Value, ...]) -> Tree:
    room = int(walk.n_nodes[0])  # with the dead nodes that pruning left, whose room stays untouched
    (order, parents), counts = np.zeros((2, room), np.int32), np.zeros((room, len(classes)))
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
        np.where(is_leaf | np.isinf(nodes["threshold"]), 0.0, nodes["margin"]),
    )


@kernel
def _list_nodes(
    walk: Walk, order: NDArray[np.int32], parents: NDArray[np.int32], counts: Floats
) -> int:
    """List the nodes that hold cases in preorder, and return their number."""
    depth, n_nodes = enter_root(walk), 0
    while depth >= 0:
        visit = walk.path[depth]
        if visit.next_case == UNDIVIDED and visit.weight >= TOLERANCE:
            order[n_nodes] = visit.node
            parents[n_nodes] = walk.path[depth - 1].position if depth else -1
            for label in range(counts.shape[1]):
                counts[n_nodes, label] = walk.class_weights[label]
            visit.position = n_nodes
            n_nodes += 1
        depth += 1 if enter_next_branch(walk, depth, False) else -1
    return n_nodes
