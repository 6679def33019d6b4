"""A view of one node of a tree."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cifeatures.data.attributes import Nominal, Value, plain_value
from cifeatures.trees.predict import first_best
from cifeatures.trees.workspace import LEAF, Floats

if TYPE_CHECKING:
    from cifeatures.trees.tree import Tree


@dataclass(frozen=True)
class Node:
    """One node of `tree`. Nodes are made on demand; two views of the same node are equal."""

    tree: "Tree"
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
        if self.is_leaf:
            return 0
        attribute = self.tree.attributes[self.tree.tests[self.index]]
        return attribute.n_levels if isinstance(attribute, Nominal) else 2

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
