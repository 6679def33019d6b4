"""The kinds of individual, each with its initialisation, crossover and mutation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random
from typing import ClassVar

from cifeatures.methods.evolutionary.languages import Language
from cifeatures.methods.evolutionary.parse_trees import (
    Genotype,
    ParseTree,
    grafted,
    is_leaf,
    size,
    subtrees,
)

INVERSION_RATE = 0.2
GENERATION_RATE = 0.5


@dataclass
class Breeding(ABC):
    language: Language
    random: Random
    max_size: int  # of a tree, in nodes
    finish_name: ClassVar[str] = ""  # of the operator that `finish` applies

    @abstractmethod
    def first(self) -> Genotype:
        """A member of the first generation."""

    @abstractmethod
    def cross(self, mother: Genotype, father: Genotype) -> tuple[Genotype, Genotype]: ...

    @abstractmethod
    def mutate(self, individual: Genotype) -> Genotype: ...

    def finish(self, child: Genotype) -> Genotype:
        """A last step that every child goes through."""
        return child


@dataclass
class TreeBreeding(Breeding):
    """A fixed number of parse trees: one, or a set that is judged as a whole."""

    n_trees: int = 1
    depths: range = range(1, 4)  # of the first trees

    def first(self) -> Genotype:
        return tuple(self._first_tree() for _ in range(self.n_trees))

    def cross(self, mother: Genotype, father: Genotype) -> tuple[Genotype, Genotype]:
        """Swap the trees between two points, and a subtree of the tree at the first point."""
        start, last = sorted(self.random.randrange(self.n_trees) for _ in range(2))
        first, second = self._swap_subtrees(mother[start], father[start])
        between, after = slice(start + 1, last + 1), slice(last + 1, None)
        return (
            (*mother[:start], first, *father[between], *mother[after]),
            (*father[:start], second, *mother[between], *father[after]),
        )

    def mutate(self, individual: Genotype) -> Genotype:
        """Grow a new subtree at a random node."""
        place = self.random.randrange(self.n_trees)
        tree = individual[place]
        path, _ = self.random.choice(list(subtrees(tree)))
        graft = self.language.random_tree(self.random, self.random.randrange(3))
        mutant = self._within_limit(grafted(tree, path, graft), tree)
        return (*individual[:place], mutant, *individual[place + 1 :])

    def _first_tree(self) -> ParseTree:
        """Koza's ramped half-and-half."""
        depth, full = self.random.choice(self.depths), self.random.random() < 0.5
        while size(tree := self.language.random_tree(self.random, depth, full)) > self.max_size:
            depth -= 1
        return tree

    def _swap_subtrees(self, mother: ParseTree, father: ParseTree) -> tuple[ParseTree, ParseTree]:
        (here, hers), (there, his) = (
            self.random.choice(list(subtrees(parent))) for parent in (mother, father)
        )
        return (
            self._within_limit(grafted(mother, here, his), mother),
            self._within_limit(grafted(father, there, hers), father),
        )

    def _within_limit(self, child: ParseTree, parent: ParseTree) -> ParseTree:
        return child if size(child) <= self.max_size else parent


class InvertingTreeBreeding(TreeBreeding):
    finish_name = "inversion"

    def finish(self, child: Genotype) -> Genotype:
        """Reverse a stretch of trees, so that crossover does not always part the same ones."""
        if self.random.random() >= INVERSION_RATE:
            return child
        start, stop = sorted(self.random.randint(0, self.n_trees) for _ in range(2))
        return (*child[:start], *child[start:stop][::-1], *child[stop:])


class XOfNBreeding(Breeding):
    """One X-of-N: a "count" node over leaves for two or more different attributes."""

    def first(self) -> Genotype:
        n_conditions = self.random.randint(2, self.max_size - 1)
        return self._count([self.language.random_leaf(self.random) for _ in range(n_conditions)])

    def cross(self, mother: Genotype, father: Genotype) -> tuple[Genotype, Genotype]:
        first, second = _deal(mother[0][1:], father[0][1:], self.random)
        return self._count(first), self._count(second)

    def mutate(self, individual: Genotype) -> Genotype:
        """Add, drop or replace a condition."""
        conditions = list(individual[0][1:])
        change = self.random.choice(["add", "drop", "replace"])
        if change != "add":
            conditions.remove(self.random.choice(conditions))
        if change != "drop":
            conditions.append(self.language.random_leaf(self.random))
        return self._count(conditions)

    def _count(self, conditions: list[ParseTree]) -> Genotype:
        test_of: dict[int, int] = dict(conditions)  # of two tests on one attribute, the later stays
        while len(test_of) < min(2, len(self.language.usable)):
            test_of.update([self.language.random_leaf(self.random)])
        n_kept = min(len(test_of), self.max_size - 1)
        return (("count", *sorted(self.random.sample(list(test_of.items()), n_kept))),)


@dataclass
class SubsetBreeding(Breeding):
    """Some of the trees in `pool`. It stands for a bit mask, with a bit for each of them."""

    pool: Genotype

    def first(self) -> Genotype:
        return tuple(tree for tree in self.pool if self.random.random() < 0.5)

    def cross(self, mother: Genotype, father: Genotype) -> tuple[Genotype, Genotype]:
        first, second = _deal(mother, father, self.random)
        return tuple(first), tuple(second)

    def mutate(self, individual: Genotype) -> Genotype:
        """Switch one tree on or off."""
        flipped = self.random.choice(list(dict.fromkeys(self.pool + individual)))
        if flipped in individual:
            return tuple(tree for tree in individual if tree != flipped)
        return (*individual, flipped)


class GrowingSubsetBreeding(SubsetBreeding):
    finish_name = "generator"

    def finish(self, child: Genotype) -> Genotype:
        """Ritthoff's generator: apply an operator to members of the set, and add the result."""
        if not child or self.random.random() >= GENERATION_RATE:
            return child

        def member() -> ParseTree:
            tree = self.random.choice(child)
            return self.language.random_leaf(self.random, tree[0]) if is_leaf(tree) else tree

        new = self.language.random_node(self.random, member)
        return child if new in child or size(new) > self.max_size else (*child, new)


def _deal(
    mother: Genotype, father: Genotype, random: Random
) -> tuple[list[ParseTree], list[ParseTree]]:
    """Uniform crossover: both children get what the parents share, and a coin deals the rest."""
    children: tuple[list[ParseTree], list[ParseTree]] = [], []
    shared = set(mother) & set(father)
    for tree in dict.fromkeys(mother + father):
        for child in children if tree in shared else [random.choice(children)]:
            child.append(tree)
    return children
