"""A fitted decision tree as plain data, and a view of one of its nodes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.caching import cached
from cifeatures.data.attributes import Nominal, Numeric, Value, plain_value
from cifeatures.data.frames import to_pandas
from cifeatures.data.validation import require_columns
from cifeatures.errors import DataError
from cifeatures.information import Floats
from cifeatures.trees.kernels.predict import first_best, mix_leaves
from cifeatures.trees.kernels.walk import LEAF

PROBABILITIES_AT_ONCE = 1_000_000
J48_MARGIN = 1e-6  # that of every node in version 1 of the saved format

Indices = NDArray[np.int32]
_ARRAYS = {
    "parents": np.int32,
    "branches": np.int32,
    "tests": np.int32,
    "thresholds": np.float64,
    "counts": np.float64,
    "margins": np.float64,
}


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """Each array has an entry a node, in preorder, and may be given as a list.

    A branch that no training row took is not stored, but counts and shows as a leaf that
    predicts what its parent would.
    """

    attributes: tuple[Nominal | Numeric, ...]
    classes: tuple[Value, ...]  # the earlier class wins a tie
    parents: Indices  # -1 for the root
    branches: Indices  # from the parent: a value's code, or 0 for <= and 1 for >; -1 for the root
    tests: Indices  # a position in `attributes`, or -1 for a leaf
    thresholds: Floats  # 0 unless the test is numeric
    counts: Floats  # (n_stored_nodes, n_classes): training weight
    margins: Floats = field(default_factory=lambda: np.array(J48_MARGIN))  # see `limits`

    def __post_init__(self) -> None:
        if np.ndim(self.margins) == 0:
            object.__setattr__(self, "margins", np.full(len(self.thresholds), self.margins))
        for name, dtype in _ARRAYS.items():
            array = np.array(getattr(self, name), dtype=dtype, order="C")
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        if not self._is_well_formed():  # the kernel checks no index, and trees come from files
            raise DataError("These arrays do not describe a decision tree. Fit and save it again.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, tuple(getattr(self, entry.name) for entry in fields(self))

    def __repr__(self) -> str:
        return f"Tree({self.n_nodes} nodes, {self.n_leaves} leaves, depth {self.depth})"

    def _repr_svg_(self) -> str:
        """In a notebook: its top levels."""
        from cifeatures.trees.drawing import SLIDE, tree_svg  # which imports this module

        return tree_svg(self, room=SLIDE)

    @property
    def root(self) -> "Node":
        return Node(self, 0, 0, "", -1)

    def nodes(self, empty: bool = True) -> Iterator["Node"]:
        """Every node in preorder. `empty` is whether branches that no row took are among them."""
        waiting = [self.root]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children if empty else node.taken))

    @cached
    def n_nodes(self) -> int:
        return 1 + int(self.n_branches.sum())

    @property
    def n_leaves(self) -> int:
        return self.n_nodes - int((self.tests != LEAF).sum())

    @cached
    def depth(self) -> int:
        """The number of tests on the longest path."""
        depths = [0]
        for parent in self.parents[1:].tolist():
            depths.append(depths[parent] + 1)
        return max(depths)

    @cached
    def limits(self) -> Floats:
        """The highest number that passes each node's <=: its threshold, and a rounding error."""
        return self.thresholds + self.margins

    @property
    def tested_columns(self) -> tuple[str, ...]:
        return tuple(self.attributes[position].name for position in self._tested)

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        """(n_rows, n_classes), in the order of `classes`. `X` needs only the tested columns."""
        return self._probabilities(self._tested_values(X))

    def predict(self, X: pd.DataFrame) -> NDArray[Any]:
        """The likeliest class of each row."""
        is_uniform = len(set(map(type, self.classes))) == 1 and not isinstance(self.classes[0], str)
        return np.array(self.classes, dtype=None if is_uniform else object)[self.predict_codes(X)]

    def predict_codes(self, X: pd.DataFrame | Floats) -> NDArray[np.intp]:
        """The same as positions in `classes`. An array is encoded as for `induce_tree`."""
        values = X[self._tested] if isinstance(X, np.ndarray) else self._tested_values(X)
        n_blocks = 1 + values.shape[1] * len(self.classes) // PROBABILITIES_AT_ONCE
        blocks = np.array_split(values, n_blocks, axis=1)
        return np.concatenate([first_best(self._probabilities(block)) for block in blocks])

    def _tested_values(self, X: pd.DataFrame) -> Floats:
        X = to_pandas(X)
        require_columns(X, self.tested_columns)
        values = np.empty((len(self._tested), len(X)))
        for line, position in zip(values, self._tested, strict=True):
            attribute = self.attributes[position]
            line[:] = attribute.encode(X[attribute.name])
            if isinstance(attribute, Nominal):
                line[line < 0] = np.nan
        return values

    def _probabilities(self, values: Floats) -> Floats:
        is_numeric = [isinstance(attribute, Numeric) for attribute in self.attributes]
        children, starts = self._children
        return mix_leaves(
            np.ascontiguousarray(values),
            np.where(self.tests == LEAF, LEAF, np.searchsorted(self._tested, self.tests)),
            np.where(np.array([*is_numeric, False])[self.tests], self.limits, np.nan),
            children,
            starts,
            self.branches,
            self.counts,
            self._weights,
        )

    def stored_children(self, index: int) -> dict[int, int]:
        """For each branch of a node that training rows took, the child's index."""
        children, starts = self._children
        stored = children[starts[index] : starts[index + 1]]
        return dict(zip(self.branches[stored].tolist(), stored.tolist(), strict=True))

    @cached
    def _tested(self) -> list[int]:
        return np.unique(self.tests[self.tests != LEAF]).tolist()

    @cached
    def _weights(self) -> Floats:
        return self.counts.sum(axis=1)

    @cached
    def n_branches(self) -> NDArray[np.int64]:
        """For each stored node, counting the branches that no row took."""
        widths = [getattr(attribute, "n_levels", 2) for attribute in self.attributes]
        return np.array([*widths, 0])[self.tests]

    @cached
    def _children(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Node i's stored children are children[starts[i]:starts[i + 1]]."""
        children = np.argsort(self.parents, kind="stable")
        return children, np.searchsorted(self.parents[children], np.arange(len(children) + 1))

    def _is_well_formed(self) -> bool:
        n_nodes = self.parents.size
        columns = (self.parents, self.branches, self.tests, self.thresholds, self.margins)
        if {array.shape for array in columns} != {(n_nodes,)} or n_nodes == 0:
            return False
        if self.counts.shape != (n_nodes, len(self.classes)):
            return False
        parents, branches, children = self.parents[1:], self.branches[1:], self._children[0]
        are_siblings = np.diff(self.parents[children]) == 0
        return bool(
            self.parents[0] == -1
            and ((parents >= 0) & (parents < np.arange(1, n_nodes))).all()
            and ((self.tests >= LEAF) & (self.tests < len(self.attributes))).all()
            and ((branches >= 0) & (branches < self.n_branches[parents])).all()
            and (np.diff(self.branches[children])[are_siblings] > 0).all()
            and ((np.diff(self._children[1]) > 0) == (self.tests != LEAF)).all()
            and not np.isnan(self.limits).any()
            and (self.counts >= 0).all()
            and (np.isfinite(self._weights) & (self._weights > 0)).all()
        )


@dataclass(frozen=True)
class Node:
    """One node of `tree`. Nodes are made on demand; two views of the same node are equal."""

    tree: Tree
    index: int  # in the tree's arrays; for an empty branch, its parent's
    depth: int
    branch: str  # the outcome that leads here, such as "= red" or "<= 2.5"; "" at the root
    code: int  # that branch's number; -1 at the root
    is_empty: bool = False  # no training row took this branch

    @property
    def is_leaf(self) -> bool:
        return self.is_empty or bool(self.tree.tests[self.index] == LEAF)

    @property
    def attribute(self) -> str | None:
        """The name of the column tested here; None at a leaf."""
        return None if self.is_leaf else self.tree.attributes[self.tree.tests[self.index]].name

    @property
    def n_branches(self) -> int:
        return 0 if self.is_empty else int(self.tree.n_branches[self.index])

    @property
    def children(self) -> tuple["Node", ...]:
        """A node for each of the attribute's values in order, or for <= and then >."""
        return self.children_on(range(self.n_branches))

    @property
    def taken(self) -> tuple["Node", ...]:
        """The children that training rows reached: with thousands of values, far fewer."""
        return self.children_on(self.tree.stored_children(self.index))

    def children_on(self, codes: Iterable[int]) -> tuple["Node", ...]:
        if self.is_leaf:
            return ()
        tree, depth, stored = self.tree, self.depth + 1, self.tree.stored_children(self.index)
        return tuple(
            Node(tree, stored.get(code, self.index), depth, outcome, code, code not in stored)
            for code, outcome in self._outcomes(codes)
        )

    def _outcomes(self, codes: Iterable[int]) -> list[tuple[int, str]]:
        attribute = self.tree.attributes[self.tree.tests[self.index]]
        if isinstance(attribute, Nominal):
            return [(code, f"= {attribute.values[code]}") for code in codes]
        threshold = plain_value(self.tree.thresholds[self.index])
        return [(code, f"{'>' if code else '<='} {threshold}") for code in codes]

    @property
    def counts(self) -> Floats:
        """Training weight by class, in the order of `tree.classes`."""
        counts = self.tree.counts[self.index]
        return np.zeros_like(counts) if self.is_empty else counts

    @property
    def label(self) -> Value:
        """The class that this node predicts, or would as a leaf."""
        counts = self.tree.counts[self.index]
        return self.tree.classes[int(first_best(counts / counts.sum()))]
