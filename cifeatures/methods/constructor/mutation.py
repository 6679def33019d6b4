"""Crossover, guided mutation and local search, for sets of features.

A mutation is guided: instead of changing a feature at random, it works out on which rows the
feature should hold (a `Target`), and searches for conditions that fit. Each mutation is a generator
of feature sets, most promising first. The child is the best of the first few that have not been
evaluated before.

Mutations `add`, `build_up`, `factor` and `merge` make a feature; `extend`, `refit`, `shrink` and
`tidy` change one; and `drop` removes one.
"""

import random
from collections.abc import Iterator
from itertools import islice

from numpy.random import Generator

from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.conditions import (
    Composite,
    Condition,
    Gate,
    IfThenElse,
    Literal,
    Lookup,
    join,
)
from cifeatures.methods.constructor.fitness import Features, Individual, MDLFitness
from cifeatures.methods.constructor.label_tree import LEAF
from cifeatures.methods.constructor.proposers.annealing import annealed_tables
from cifeatures.methods.constructor.proposers.composing import JOINS, extensions, state_of, tidied
from cifeatures.methods.constructor.proposers.families import Families, Request, State
from cifeatures.methods.constructor.structure import Path, has_lookup, paths, replaced
from cifeatures.methods.constructor.targets import Target, fit_count, refit_lookups, target_at


class Breeder:
    def __init__(self, fitness: MDLFitness, families: Families, rng: Generator) -> None:
        self.fitness, self.families, self.sample = fitness, families, fitness.sample
        self.rng = rng
        self.random = random.Random(int(rng.integers(1 << 62)))  # far quicker for single draws

    def mutate(self, parent: Individual) -> tuple[str, list[Features]]:
        """The mutation's name, which is that of its method, and the feature sets that it gives."""
        names, weights = zip(*tuning.MUTATION_WEIGHTS.items(), strict=True)
        for name in self.random.choices(names, weights, k=tuning.N_ATTEMPTS):
            novel = filter(
                self.fitness.is_new, islice(getattr(self, name)(parent), tuning.N_CONSIDERED)
            )
            if variations := list(islice(novel, tuning.N_TRIED)):
                return name, variations
        return "", []

    def cross(self, parent: Individual, mate: Individual) -> list[Features]:
        """Pool the parents' features, and let the tree choose among them."""
        distinct = {feature.key: feature for feature in parent.features + mate.features}
        pooled = tuple(distinct.values())
        return [pooled] if self.fitness.is_new(pooled) else []

    def polish(self, child: Individual) -> Individual:
        """Relabel each table given everything else, until that stops helping."""
        for _ in range(tuning.MAX_REFITS):
            before = child
            for position in range(len(child.features)):
                if position < len(child.features) and has_lookup(child.features[position]):
                    feature = child.features[position]
                    refitted = refit_lookups(feature, child.target(position))
                    if refitted is not feature:
                        other = self.fitness.individual(_with(child, position, refitted))
                        child = other if other.bits < child.bits else child
            if child is before:
                break
        return child

    def prune(self, child: Individual) -> Individual:
        """Drop each feature that does not pay for itself, and tidy those of an exact fit."""
        for feature in child.features[::-1]:
            if feature in child.features:
                other = self.fitness.individual(child.without(feature))
                child = other if other.bits <= child.bits else child
        for features in filter(self.fitness.is_new, self.tidy(child)) if child.is_exact else ():
            other = self.fitness.individual(features)
            child = other if other.bits < child.bits else child
        return child

    def add(self, parent: Individual) -> Iterator[Features]:
        """A new feature for the rows at one node of the tree."""
        for condition in self.families.propose(self._family(), self._node_target(parent)):
            yield (*parent.features, condition)

    def build_up(self, parent: Individual) -> Iterator[Features]:
        """A new feature of several parts, the first of which need not pay for itself."""
        target = self._node_target(parent)
        family = self._family()
        start = self._start(family, target)
        if self.random.random() < tuning.MIXED_FAMILY_RATE:
            family = self._family()
        for condition in self._extensions(start, family, target) if start else ():
            yield (*parent.features, condition)

    def factor(self, parent: Individual) -> Iterator[Features]:
        """Two or three tables fitted together, in place of a feature or as a new one."""
        target, near = self._node_target(parent), frozenset[int]()
        position = self.random.randrange(len(parent.features) + 1)
        if position < len(parent.features):
            target, near = parent.target(position), parent.features[position].attributes
        for tables in annealed_tables(Request(self.families, [target], self.rng, near)):
            yield (*parent.features[:position], *parent.features[position + 1 :], *tables)
            yield tables

    def extend(self, parent: Individual) -> Iterator[Features]:
        """Join something new to a feature, or to a part of one."""
        if parent.features:
            position, path, part, target = self._site(parent)
            for condition in self._extensions(part, self._family(), target):
                yield _with(parent, position, condition, path)

    def refit(self, parent: Individual) -> Iterator[Features]:
        """Replace a feature, or a part of one, by what best fits given everything else."""
        if not parent.features:
            return
        position, path, part, target = self._site(parent)
        family, start = state_of(part)
        if not start or self.random.random() < tuning.RESTART_RATE:
            family, start = self._family(), ()
        elif self.random.random() < tuning.RECAST_RATE:
            family, start = self._recast(part, self._family())
        for condition in self.families.propose(family, target, start):
            yield _with(parent, position, condition, path)

    def shrink(self, parent: Individual) -> Iterator[Features]:
        """Remove the part of a feature whose loss costs least."""
        if parent.features:
            position, path, part, target = self._site(parent)
            for smaller in sorted(self._reductions(part, target), key=target.cost)[:3]:
                yield _with(parent, position, smaller, path)

    def drop(self, parent: Individual) -> Iterator[Features]:
        """Drop a feature, or leave only its parts."""
        if parent.features:
            whole = self.random.choice(parent.features)
            yield parent.without(whole)
            if isinstance(whole, Composite):
                yield parent.without(whole) + whole.parts

    def tidy(self, parent: Individual) -> Iterator[Features]:
        """Go over the parts of one feature, and give each the best small change."""
        if parent.features:
            position = self.random.randrange(len(parent.features))
            feature, target = parent.features[position], parent.target(position)
            yield _with(parent, position, tidied(self.families, feature, target, self.random))

    def merge(self, parent: Individual) -> Iterator[Features]:
        """Turn two tests that follow each other in the tree into one feature."""
        tree = parent.tree
        edges = [
            (node, side)
            for node in parent.node_rows
            for side in (0, 1)
            if tree.test[node] != LEAF and tree.test[tree.child[node] + side] != LEAF
        ]
        for node, side in self.random.sample(edges, min(len(edges), 3)):
            upper = parent.condition(tree.test[node])
            lower = parent.condition(tree.test[tree.child[node] + side])
            if upper and lower:
                upper = upper.negated() if side else upper
                merged = [join("and", [upper, test]) for test in (lower, lower.negated())]
                yield (*parent.features, *merged, join("parity", [upper, lower]))

    def _start(self, family: str, target: Target) -> Condition | None:
        """One of the best proposals, the better the likelier."""
        rank = int(self.random.expovariate(1 / tuning.MEAN_START_RANK))
        best = list(islice(self.families.propose(family, target), rank + 1))
        return best[-1] if best else None

    def _extensions(self, condition: Condition, family: str, target: Target) -> list[Condition]:
        shape = self.random.choice(JOINS)
        if shape == "parity" and family == "parity":  # that would be a longer parity
            family = "table"
        shape = {"term": "or", "clause": "and"}.get(family, shape)
        return extensions(self.families, target.oriented(condition), shape, family, target)

    def _reductions(self, condition: Condition, target: Target) -> Iterator[Condition]:
        smaller: list[Condition | None] = []
        if isinstance(condition, Lookup) and len(condition.subset) > 1:
            for dropped in condition.subset:
                subset = tuple(attribute for attribute in condition.subset if attribute != dropped)
                smaller.append(self.families.build("table", target, subset))
        elif isinstance(condition, IfThenElse):
            smaller += condition.parts[1:]
        elif isinstance(condition, Gate):
            n_parts = len(condition.parts)
            for dropped_at in self.random.sample(range(n_parts), min(n_parts, tuning.N_CONSIDERED)):
                parts = condition.parts[:dropped_at] + condition.parts[dropped_at + 1 :]
                if condition.shape == "count":
                    smaller.append(fit_count(parts, target))
                else:
                    smaller.append(target.oriented(join(condition.shape, parts)))
        return filter(None, smaller)

    def _recast(self, condition: Condition, family: str) -> tuple[str, State]:
        """A starting point in another family, over the same attributes."""
        if family == "table":
            return family, tuple(sorted(condition.attributes))[: tuning.MAX_RECAST_TABLE]
        _, state = state_of(condition)
        if isinstance(condition, Lookup):
            state = tuple(2 * self.sample.first_questions[a] for a in condition.subset)
        if family == "parity":  # negating an item would only swap odd and even
            state = tuple(item & ~1 for item in state)
        return family, state

    def _family(self) -> str:
        families, weights = zip(*tuning.FAMILY_WEIGHTS.items(), strict=True)
        return self.random.choices(families, weights)[0]

    def _node_target(self, parent: Individual) -> Target:
        """One class against the others, at a node drawn in proportion to its errors."""
        nodes, sizes = list(parent.node_rows), parent.tree.sizes
        weights = [sum(sizes[node]) - max(sizes[node]) + 1e-9 for node in nodes]
        node = self.random.choices(nodes, weights)[0]
        rows, n_rows = parent.node_rows[node], sum(sizes[node])
        in_class = self.sample.classes[-1]
        if len(self.sample.classes) > 2:
            weights = [min(n, n_rows - n) + 1e-9 for n in sizes[node]]
            in_class = self.random.choices(self.sample.classes, weights)[0]
        return Target(rows & in_class, rows & ~in_class)

    def _site(self, parent: Individual) -> tuple[int, Path, Condition, Target]:
        """A random feature, a path to a part of it, that part, and the part's target."""
        position = self.random.randrange(len(parent.features))
        feature = parent.features[position]
        sites = list(paths(feature))
        weights = [
            tuning.LITERAL_SITE_WEIGHT if isinstance(part, Literal) else 1 for _, part in sites
        ]
        path, part = self.random.choices(sites, weights)[0]
        return position, path, part, target_at(feature, path, parent.target(position))


def _with(parent: Individual, position: int, new: Condition, path: Path = ()) -> Features:
    features = list(parent.features)
    features[position] = replaced(features[position], path, new)
    return tuple(features)
