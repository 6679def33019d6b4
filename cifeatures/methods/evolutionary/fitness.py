"""The two fitness functions: gain ratio (a filter), and C4.5's accuracy (a wrapper)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING, Nominal, Numeric, by_frequency, is_numeric
from cifeatures.features.arithmetic import Numbers
from cifeatures.information import Splits, n_log_n
from cifeatures.methods.evolutionary.languages import Language
from cifeatures.methods.evolutionary.parse_trees import (
    Genotype,
    ParseTree,
    attributes_of,
    is_leaf,
    size,
)
from cifeatures.parallel.stopping import stoppable
from cifeatures.trees.induce import induce_tree

BATCH_NUMBERS = 500_000  # how many class counts are held at once
MAX_CLASSES = 16  # for gain ratio, rarer ones are pooled
LEARNER_NODE_WEIGHT = 2  # above 1, so that moving a test from the tree to a feature is a gain

EncodedColumn = tuple[Nominal | Numeric, Numbers]  # as the tree reads it


class Fitness(ABC):
    label: ClassVar[str]

    @abstractmethod
    def __call__(self, individuals: Sequence[Genotype]) -> Numbers:
        """A row an individual: its score, higher being better, and its size."""


class GainRatio(Fitness):
    """C4.5's gain ratio for one tree's output, on some of the language's rows."""

    label = "gain ratio"

    def __init__(self, language: Language, rows: NDArray[np.intp] | slice = slice(None)) -> None:
        self.language, self.rows = language, rows
        y = language.y[rows]
        self.y = by_frequency(y, MAX_CLASSES)
        self.n_classes = int(self.y.max()) + 1
        # C4.5's rule for a threshold. Without it, splitting off a row or two scores well.
        self.min_branch = min(max(0.1 * len(y) / self.n_classes, 2), 25)

    def __call__(self, individuals: Sequence[Genotype]) -> Numbers:
        trees = [tree for (tree,) in individuals]
        return np.column_stack([self.of_trees(trees), list(map(size, trees))])

    def of_trees(self, trees: Sequence[ParseTree]) -> Numbers:
        split = self._at_best_threshold if self.language.is_numeric else self._by_value
        batch_size = max(BATCH_NUMBERS // (len(self.y) * self.n_classes), 1)
        ratios: list[float] = []
        for start in stoppable(range(0, len(trees), batch_size)):
            outputs = np.array(list(map(self.language.output, trees[start : start + batch_size])))
            splits = Splits(split(outputs[:, self.rows])[:, :, None, :], len(self.y))
            is_valid = (splits.sizes >= self.min_branch).sum(axis=0) >= 2
            ratios.extend(np.where(is_valid, splits.gain_ratio(), 0.0))
        return np.array(ratios)

    def _by_value(self, outputs: Numbers) -> NDArray[np.int64]:
        """Class counts for a branch a value: (n_branches, n_trees, n_classes)."""
        branches = np.nan_to_num(outputs, nan=-1).astype(np.int64) + 1
        shape = (max(int(branches.max()), 1) + 1, len(outputs), self.n_classes)
        slots = np.ravel_multi_index((branches, np.arange(len(outputs))[:, None], self.y), shape)
        return np.bincount(slots.ravel(), minlength=np.prod(shape)).reshape(shape)[1:]

    def _at_best_threshold(self, outputs: Numbers) -> NDArray[np.int64]:
        """The same for two branches, at the threshold with most gain."""
        order = outputs.argsort(axis=1)  # missing values sort last
        rising = np.take_along_axis(outputs, order, axis=1)
        is_class = self.y[order] == np.arange(self.n_classes)[:, None, None]
        below = (is_class & ~np.isnan(rising)).cumsum(axis=2)  # (n_classes, n_trees, n_rows)
        sides = np.array([below, below[:, :, -1:] - below])
        sizes = sides.sum(axis=1)
        logs = n_log_n(np.arange(len(self.y) + 1))  # looking up is quicker
        bits_left = (logs[sizes] - logs[sides].sum(axis=1)).sum(axis=0)
        # Values that differ only by rounding are one value to C4.5.
        is_gap = np.diff(rising, append=np.nan) > 1e-9 * np.abs(rising)
        is_cut = is_gap & (sizes.min(axis=0) >= self.min_branch)
        best = np.where(is_cut, bits_left, np.inf).argmin(axis=1)
        chosen = sides[:, :, np.arange(len(outputs)), best] * is_cut.any(axis=1)
        return chosen.transpose(0, 2, 1)


class JointGainRatio(GainRatio):
    """No gain for a tree over one attribute, or the search could settle on a column we have."""

    def of_trees(self, trees: Sequence[ParseTree]) -> Numbers:
        return super().of_trees(trees) * [len(attributes_of(tree)) > 1 for tree in trees]


class Accuracy(Fitness):
    """C4.5's cross-validated accuracy with an individual's columns, and those `beside` it.

    A tree that is only a leaf stands for the original column. Size includes C4.5's own nodes.
    """

    label = "accuracy"

    def __init__(self, language: Language, n_folds: int, beside: Genotype = ()) -> None:
        self.language, self.beside = language, beside
        fold_of = np.empty(len(language.y), dtype=int)
        fold_of[language.y.argsort(kind="stable")] = np.arange(len(fold_of)) % n_folds
        self.held_out = [fold_of == fold for fold in np.unique(fold_of)]
        self._originals: dict[int, EncodedColumn] = {}

    def __call__(self, individuals: Sequence[Genotype]) -> Numbers:
        return np.array([self._score(individual) for individual in stoppable(individuals)])

    def _score(self, individual: Genotype) -> tuple[float, float]:
        columns = [self._column(tree) for tree in self.beside + individual]
        if not columns:
            return 0.0, 0.0
        y, n_right, n_nodes = self.language.y, 0, 0
        classes = self.language.problem.classes
        attributes = tuple(attribute for attribute, _ in columns)
        values = np.array([numbers for _, numbers in columns])
        for held_out in self.held_out:
            tree = induce_tree(
                attributes,
                values.compress(~held_out, axis=1),
                y[~held_out],
                classes,
                n_declared_classes=len(classes),
                min_leaf=2,
                confidence=0.25,
                subtree_raising=True,
            )
            predicted = tree.predict_codes(values[:, held_out])
            n_right += int((predicted == y[held_out]).sum())
            n_nodes += tree.n_nodes
        learner_size = LEARNER_NODE_WEIGHT * n_nodes / len(self.held_out)
        return n_right / len(y), sum(map(size, individual)) + learner_size

    def _column(self, tree: ParseTree) -> EncodedColumn:
        if not is_leaf(tree):
            return Numeric("feature"), self.language.output(tree)
        if tree[0] not in self._originals:
            self._originals[tree[0]] = self._original(tree[0])
        return self._originals[tree[0]]

    def _original(self, column: int) -> EncodedColumn:
        problem, rows = self.language.problem, self.language.rows
        attribute, values = problem.attributes[column], problem.X.iloc[rows, column]
        if not isinstance(attribute, Nominal) or is_numeric(values):
            return Numeric(attribute.name), values.to_numpy(dtype=float, na_value=np.nan)
        codes = problem.codes[column, rows]
        numbers = np.where(codes == MISSING, np.nan, codes)
        if attribute.n_levels == 2:
            return Numeric(attribute.name), numbers
        known = codes != MISSING
        used, numbers[known] = np.unique(codes[known], return_inverse=True)
        return Nominal(attribute.name, tuple(used.tolist())), numbers
