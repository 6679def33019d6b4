"""The decision tree that the greedy methods grow, with reduced-error pruning (Quinlan, 1987)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from cifeatures.bitsets import RowSet, count
from cifeatures.features.expressions import Expression
from cifeatures.information import Splits
from cifeatures.methods.conditions import PackedLabels, SplitCondition, SplitConditions

MIN_BRANCH = 2  # as in C4.5, two branches must each get this many rows


class NodeQuestion(Protocol):
    @property
    def expression(self) -> Expression: ...

    @property
    def subset(self) -> tuple[int, ...]: ...

    @property
    def branches(self) -> RowSet:
        """(n_branches, n_words): the rows that give each answer."""


Q = TypeVar("Q", bound=NodeQuestion)


class PrunedModel(NamedTuple):
    """What matters of a tree or decision list once it is pruned."""

    questions: list[NodeQuestion]  # the most important first
    accuracy: float  # on the rows that it was grown on


@dataclass(eq=False)
class GreedyNode(Generic[Q]):
    growing: PackedLabels
    pruning: PackedLabels  # held out from growing
    question: Q | None = None
    children: list["GreedyNode[Q]"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.label = self.growing.majority
        self.errors = self.growing.errors(self.label)
        self.pruning_errors = self.pruning.errors(self.label)


class GreedyTree(Generic[Q]):
    def __init__(self, growing: PackedLabels, pruning: PackedLabels) -> None:
        self.root: GreedyNode[Q] = GreedyNode(growing, pruning)
        self.inner_nodes: list[GreedyNode[Q]] = []  # parents come before their children

    def grow(self, choose: Callable[[PackedLabels], Q | None]) -> Iterator[bool]:
        """Visit the leaf with most errors, again and again; yield whether it could be split."""
        leaves = [self.root]
        while (leaf := max(leaves, key=lambda node: node.errors, default=None)) and leaf.errors:
            leaves.remove(leaf)
            leaf.question = choose(leaf.growing)
            if leaf.question:
                leaf.children = _children(leaf, leaf.question.branches)
                self.inner_nodes.append(leaf)
                leaves += leaf.children
            yield bool(leaf.children)

    def pruned(self) -> PrunedModel:
        """If there are pruning rows, only subtrees that do better on them than a leaf are kept."""
        errors_below: dict[GreedyNode[Q], int] = {}
        for node in reversed(self.inner_nodes):
            errors = sum(errors_below.get(child, child.pruning_errors) for child in node.children)
            if errors < node.pruning_errors or not self.root.pruning.n_rows:
                errors_below[node] = errors
        leaves = {self.root}
        questions: list[NodeQuestion] = []
        for node in self.inner_nodes:
            if node in leaves and node in errors_below and node.question:
                leaves ^= {node, *node.children}
                questions.append(node.question)
        n_errors = sum(leaf.errors for leaf in leaves)
        return PrunedModel(questions, 1 - n_errors / self.root.growing.n_rows)


def is_worthwhile(splits: Splits) -> NDArray[np.bool_]:
    return (splits.sizes >= MIN_BRANCH).sum(axis=0) >= 2


def most_gain(operands: SplitConditions, labels: PackedLabels) -> SplitCondition | None:
    """The first operand with the highest information gain, even if that is zero."""
    splits = labels.splits(operands)
    gains = np.where(is_worthwhile(splits), splits.gain(), -np.inf)
    return operands[gains.argmax()] if gains.max() >= 0 else None


def _children(node: GreedyNode[Q], branches: RowSet) -> list[GreedyNode[Q]]:
    """A child for each answer that a growing row gives. Other rows join the largest."""
    sizes = count(branches & node.growing.rows)
    taken = branches[sizes > 0]
    taken[sizes[sizes > 0].argmax()] |= ~np.bitwise_or.reduce(taken)
    return [GreedyNode(node.growing.within(rows), node.pruning.within(rows)) for rows in taken]
