"""From a table to a `Tree`: encode the columns, grow, prune, and write the result down."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cifeatures.data.attributes import MISSING, Codes, Nominal, Numeric, Value, is_numeric
from cifeatures.errors import DataError
from cifeatures.information import Floats
from cifeatures.jit import kernel
from cifeatures.parallel.stopping import checkpoint
from cifeatures.trees.grow import grow
from cifeatures.trees.kernels.table import TOLERANCE, TrainingTable
from cifeatures.trees.kernels.walk import (
    LEAF,
    ROOT,
    OutOfNodes,
    Walk,
    current,
    enter_next_branch,
    enter_root,
    is_walking,
    leave,
    partition,
)
from cifeatures.trees.prune import Confidence, prune
from cifeatures.trees.tree import Tree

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
    table = TrainingTable.of(attributes, values, n_declared_classes)
    limit = min(MAX_NODES, MAX_COUNTS // len(classes))
    max_nodes = ROOT + 1 + min(NODES_PER_ROW * len(y), limit)
    while True:
        walk = Walk.of(values, y, n_declared_classes, max_nodes)
        try:
            _from_the_root(grow, walk, table, float(min_leaf))
            if confidence is not None:
                _from_the_root(prune, walk, Confidence.of(confidence), bool(subtree_raising))
            return _as_tree(walk, attributes, tuple(classes))
        except OutOfNodes:
            if max_nodes > limit:
                raise DataError(
                    f"The tree would have over {limit:,} nodes, which is too many to hold with "
                    f"{len(classes):,} classes. Merge some classes, or raise min_leaf."
                ) from None
            max_nodes = min(8 * max_nodes, ROOT + 1 + limit)


def _from_the_root(routine: Callable[..., None], walk: Walk, *arguments: Any) -> None:
    """Walk the whole tree. Whenever the kernel pauses, Ctrl-C and a cancellation get through."""
    enter_root(walk)
    routine(walk, *arguments)
    while walk.place["depth"][0] >= 0:
        checkpoint()
        walk.place["work"] = 0
        routine(walk, *arguments)


def _as_tree(walk: Walk, attributes: Attributes, classes: tuple[Value, ...]) -> Tree:
    room = int(walk.place["n_nodes"][0])  # with those that pruning cut off
    (order, parents), counts = np.zeros((2, room), np.int32), np.zeros((room, len(classes)))
    walk.place["n_nodes"] = 0  # to count them afresh
    _from_the_root(_list_nodes, walk, order, parents, counts)
    n_nodes = int(walk.place["n_nodes"][0])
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
def _list_nodes(walk: Walk, order: Codes, parents: Codes, counts: Floats) -> None:
    """List the nodes that hold cases, in preorder."""
    place = walk.place[0]
    while is_walking(walk):
        visit = current(walk)
        if visit.is_new:
            if visit.weight >= TOLERANCE:
                visit.position, place.n_nodes = place.n_nodes, place.n_nodes + 1
                order[visit.position] = visit.node
                parents[visit.position] = walk.path[place.depth - 1].position if place.depth else -1
                for label in range(counts.shape[1]):
                    counts[visit.position, label] = walk.class_weights[label]
            partition(walk)
        if not enter_next_branch(walk, may_add_leaf=False):
            leave(walk, 0.0)
