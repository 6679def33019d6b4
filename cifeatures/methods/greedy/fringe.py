"""FRINGE (Pagallo and Haussler, 1990) and its successors.

Grow a tree, make a feature of the last two tests above each leaf, and grow the tree again with
those features, until no new one appears.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from cifeatures.data.attributes import Value
from cifeatures.methods.conditions import (
    PackedLabels,
    RandomSample,
    SplitCondition,
    SplitConditions,
)
from cifeatures.methods.docstrings import documented
from cifeatures.methods.greedy.method import GreedyMethod, Steps
from cifeatures.methods.greedy.settings import MAX_LITERALS, PRUNING_SHARE, ROUNDS
from cifeatures.methods.greedy.tree import GreedyNode, GreedyTree, most_gain

MAX_OPERANDS = 350  # constructed ones
MAX_NODES = 600  # visited in each tree


class Fringe(NamedTuple):
    """A leaf at depth two or more, and what lies round it."""

    upper: SplitCondition  # the grandparent's test, with the sign that leads to the leaf
    lower: SplitCondition  # the parent's, likewise
    is_positive: bool
    sibling_is_leaf: bool
    uncle_is_positive_leaf: bool


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class FRINGE(GreedyMethod):
    """Conjoin the last two tests above each positive leaf, and grow the tree again.

    References
    ----------
    G. Pagallo and D. Haussler, "Boolean feature discovery in empirical learning", Machine Learning
    5, 1990.
    """

    title = "FRINGE-style"
    summary = "Regrows a tree with the last two tests above each positive leaf joined. Suits DNF."
    step_name = "round"
    settings = (ROUNDS, MAX_LITERALS, PRUNING_SHARE)

    max_steps: int = 20
    max_literals: int = 16
    pruning_share: float = 0.2
    positive_class: Value | None = None
    random_state: int | None = None

    def _pattern(self, leaf: Fringe) -> SplitCondition | None:
        return leaf.upper & leaf.lower if leaf.is_positive else None

    def _steps(self, sample: RandomSample, growing: PackedLabels, pruning: PackedLabels) -> Steps:
        positive = sample.positive_classes(self.positive_class)
        operands = list(sample.literals[::2])  # a test and its negation split alike
        room = len(operands) + MAX_OPERANDS
        seen = {literal.answers(growing.rows) for literal in sample.literals}
        while True:
            tree: GreedyTree[SplitCondition] = GreedyTree(growing, pruning)
            nodes = islice(tree.grow(partial(most_gain, SplitConditions(operands))), MAX_NODES)
            yield from (None for number, _ in enumerate(nodes, 1) if number % 50 == 0)
            yield tree.pruned()

            n_before = len(operands)
            for feature in filter(None, map(self._pattern, _fringes(tree, positive))):
                is_new = feature.answers(growing.rows) not in seen
                if is_new and feature.size <= self.max_literals and len(operands) < room:
                    seen |= {feature.answers(growing.rows), (~feature).answers(growing.rows)}
                    operands.append(feature)
            if len(operands) == n_before:
                return


@documented
class SymFringe(FRINGE):
    """As `FRINGE`, above the leaves of every class.

    References
    ----------
    G. Pagallo, "Adaptive Decision Tree Algorithms for Learning from Examples", PhD thesis, 1990.
    """

    title = "SymFringe-style"
    summary = "FRINGE for the leaves of both classes, so that it suits CNF as well as DNF."

    def _pattern(self, leaf: Fringe) -> SplitCondition:
        return leaf.upper & leaf.lower


@documented
class DCFringe(FRINGE):
    """As `FRINGE`, with an `or` where the tree shows one.

    References
    ----------
    D. S. Yang, L. A. Rendell and G. Blix, "A scheme for feature construction and a comparison of
    empirical methods", IJCAI 1991.
    """

    title = "DCFringe-style"
    summary = "FRINGE that chooses between 'and' and 'or' from the shape of the tree."

    def _pattern(self, leaf: Fringe) -> SplitCondition | None:
        if leaf.is_positive and leaf.sibling_is_leaf and leaf.uncle_is_positive_leaf:
            return ~leaf.upper | leaf.lower
        return super()._pattern(leaf)


def _fringes(tree: GreedyTree[SplitCondition], positive: list[int]) -> Iterator[Fringe]:
    for grandparent in tree.inner_nodes:
        for upper, parent, uncle in _ways_down(grandparent):
            for lower, leaf, sibling in _ways_down(parent):
                if not leaf.children:
                    yield Fringe(
                        upper,
                        lower,
                        is_positive=leaf.label in positive,
                        sibling_is_leaf=not sibling.children,
                        uncle_is_positive_leaf=not uncle.children and uncle.label in positive,
                    )


def _ways_down(
    node: GreedyNode[SplitCondition],
) -> Iterator[tuple[SplitCondition, GreedyNode[SplitCondition], GreedyNode[SplitCondition]]]:
    """For each branch: its condition, the child that it leads to, and the other child."""
    if node.question:
        yes, no = node.children
        yield node.question, yes, no
        yield ~node.question, no, yes
