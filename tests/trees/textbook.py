"""C4.5 as the book has it: recursive, in plain numpy, and slow. The kernels must agree with it."""

from dataclasses import dataclass, field
from math import log2
from typing import NamedTuple

import numpy as np

from cifeatures.trees.prune import Confidence, pessimistic_errors

TINY = 1e-6


class Cases(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray

    def where(self, holds):
        return Cases(self.rows[holds], self.weights[holds])


@dataclass
class Node:
    attribute: int | None = None  # None in a leaf
    threshold: float | None = None  # None in a nominal test
    children: list = field(default_factory=list)


def bits(weights):
    """Their sum, times the entropy of their shares."""
    weights = weights[weights > TINY]
    return float(weights @ np.log2(weights.sum() / weights))


class TextbookC45:
    def __init__(self, X, y, min_leaf=2, confidence=0.25):
        """`X` has numeric and category columns, and `y` is a category."""
        self.n_levels = [
            len(X[name].cat.categories) if X[name].dtype == "category" else 0 for name in X
        ]
        self.values = [
            (X[name].cat.codes.replace(-1, np.nan) if n_levels else X[name]).to_numpy(float)
            for name, n_levels in zip(X, self.n_levels, strict=True)
        ]
        self.y, self.n_classes = y.cat.codes.to_numpy(), len(y.cat.categories)
        self.min_leaf, self.confidence = min_leaf, Confidence.of(confidence)
        self.all_cases = Cases(np.arange(len(y)), np.ones(len(y)))
        self.root = self.prune(self.grow(self.all_cases), self.all_cases)

    def grow(self, cases):
        if self.errors(cases) < TINY or cases.weights.sum() < 2 * self.min_leaf - TINY:
            return Node()
        node = self.choose_split(cases)
        if node.attribute is None:
            return node
        node.children = [self.grow(part) for part in self.partition(node, cases)]
        errors = sum(map(self.errors, self.leaves(node, cases)))
        return node if errors < self.errors(cases) - 1e-3 else Node()

    def choose_split(self, cases):
        tests = [
            test
            for attribute, n_levels in enumerate(self.n_levels)
            if (test := (self.nominal_test if n_levels else self.numeric_test)(attribute, cases))
        ]
        is_ordinary = [n_levels < 0.3 * len(self.y) - TINY for n_levels in self.n_levels]
        gains = [
            gain for node, gain in tests if is_ordinary[node.attribute] or not any(is_ordinary)
        ]
        best, best_ratio = Node(), 0
        for node, gain in tests if gains else ():
            ratio = gain / self.split_information(node, cases)
            if gain >= np.mean(gains) - 1e-3 and ratio > best_ratio + TINY:
                best, best_ratio = node, ratio
        return best

    def nominal_test(self, attribute, cases):
        parts = self.known_parts(Node(attribute), cases)
        if sum(part.weights.sum() > self.min_leaf - TINY for part in parts) >= 2:
            return Node(attribute), self.gain(parts, cases)
        return None

    def numeric_test(self, attribute, cases):
        column = self.values[attribute]
        known = cases.where(~np.isnan(column[cases.rows]))
        least = max(self.min_leaf, min(0.1 * known.weights.sum() / self.n_classes, 25))
        numbers, cuts = np.unique(column[known.rows]), []
        for middle in (numbers[:-1] + numbers[1:]) / 2:
            parts = self.known_parts(Node(attribute, middle), known)
            if all(part.weights.sum() > least - TINY for part in parts):
                cuts.append((middle, self.gain(parts, cases)))
        best, best_gain = None, 0
        for middle, gain in cuts:
            if gain > best_gain + TINY:
                best, best_gain = middle, gain
        gain = best_gain - log2(len(cuts) or 1) / cases.weights.sum()
        if gain >= TINY:
            return Node(attribute, column[column <= best + 1e-12 * abs(best)].max()), gain
        return None

    def gain(self, parts, cases):
        counts = np.array([self.counts(part) for part in parts])
        return (bits(counts.sum(axis=0)) - sum(map(bits, counts))) / cases.weights.sum()

    def split_information(self, node, cases):
        sizes, total = [p.weights.sum() for p in self.known_parts(node, cases)], cases.weights.sum()
        return bits(np.array([*sizes, total - sum(sizes)])) / total

    def known_parts(self, node, cases):
        values = self.values[node.attribute][cases.rows]
        if node.threshold is None:
            return [cases.where(values == code) for code in range(self.n_levels[node.attribute])]
        return [cases.where(values <= node.threshold), cases.where(values > node.threshold)]

    def partition(self, node, cases):
        """A case without the value goes down every branch, in the shares that the others do."""
        parts = self.known_parts(node, cases)
        unknown = cases.where(np.isnan(self.values[node.attribute][cases.rows]))
        known = sum(part.weights.sum() for part in parts)
        return [
            Cases(
                np.append(rows, unknown.rows),
                np.append(weights, unknown.weights * weights.sum() / known),
            )
            if len(rows)
            else Cases(rows, weights)
            for rows, weights in parts
        ]

    def prune(self, node, cases):
        if node.attribute is None:
            return node
        parts = self.partition(node, cases)
        node.children = list(map(self.prune, node.children, parts))
        sizes = np.array([part.weights.sum() for part in parts])
        largest = node.children[np.flatnonzero(sizes > sizes.max() - TINY)[-1]]
        as_leaf, as_branch, as_subtree = (self.estimate(n, cases) for n in (Node(), largest, node))
        if as_leaf < min(as_subtree, as_branch) + 0.1 + TINY:
            return Node()
        return self.prune(largest, cases) if as_branch < as_subtree + 0.1 + TINY else node

    def estimate(self, node, cases):
        return sum(
            pessimistic_errors(leaf.weights.sum(), self.errors(leaf), self.confidence)
            for leaf in self.leaves(node, cases)
        )

    def leaves(self, node, cases):
        """The cases that reach each leaf, from left to right."""
        if node.attribute is None:
            return [cases]
        branches = zip(node.children, self.partition(node, cases), strict=True)
        return [leaf for child, part in branches for leaf in self.leaves(child, part)]

    def counts(self, cases):
        return np.bincount(self.y[cases.rows], cases.weights, self.n_classes)

    def errors(self, cases):
        return cases.weights.sum() - self.counts(cases).max()
