"""X-of-N (Zheng, 2000): a feature that counts how many of N conditions hold.

At each node of a tree, conditions are added and deleted by information gain, and N is chosen by
minimum description length.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import comb, log2

import numpy as np

from cifeatures.bitsets import RowSet, count
from cifeatures.caching import cached
from cifeatures.features.expressions import XOfN
from cifeatures.information import Splits, adaptive_bits
from cifeatures.methods.conditions import (
    PackedLabels,
    RandomSample,
    SplitCondition,
    SplitConditions,
)
from cifeatures.methods.docstrings import documented
from cifeatures.methods.greedy.method import NodeByNode
from cifeatures.methods.greedy.settings import MAX_LITERALS, PATIENCE, SPLITS
from cifeatures.methods.greedy.tree import is_worthwhile


@dataclass(frozen=True)
class CountQuestion:
    """Some conditions, as a question with a branch for each number of them that hold."""

    parts: tuple[SplitCondition, ...]

    @property
    def expression(self) -> XOfN:
        ordered = sorted(self.parts, key=lambda part: part.subset)
        return XOfN(tuple(part.expression for part in ordered))

    @property
    def subset(self) -> tuple[int, ...]:
        return tuple(sorted({column for part in self.parts for column in part.subset}))

    @cached
    def branches(self) -> RowSet:
        branches = np.zeros((len(self.parts) + 1, len(self.parts[0].holds)), dtype=np.uint64)
        branches[0] = ~branches[0]
        for part in self.parts:
            holds, fails = part.branches
            branches[1:] = (branches[1:] & fails) | (branches[:-1] & holds)
            branches[0] &= fails
        return branches

    def split(self, labels: PackedLabels) -> Splits:
        return Splits(count(self.branches[:, None, None] & labels.by_class), labels.n_rows)


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class ZhengXofN(NodeByNode):
    """Features that count how many of N conditions hold, found at each node of a tree.

    References
    ----------
    Z. Zheng, "Constructing X-of-N attributes for decision tree learning", Machine Learning 40,
    2000.
    """

    title = "Zheng's X-of-N-style"
    summary = "Counts how many of some conditions hold, at each node of a tree. Suits m-of-n."
    settings = (MAX_LITERALS, PATIENCE, SPLITS)

    max_literals: int = 12
    patience: int = 5
    max_steps: int = 30
    random_state: int | None = None

    def _chooser(self, sample: RandomSample) -> Callable[[PackedLabels], CountQuestion | None]:
        return partial(self._best_count, sample.literals)

    def _best_count(self, literals: SplitConditions, labels: PackedLabels) -> CountQuestion | None:
        """Delete a condition if that gives the best set yet of the smaller size; else add one."""
        gain = partial(_gain, labels=labels)
        saving = partial(_bits_saved, labels=labels, n_literals=len(literals))
        current = best = CountQuestion((literals[labels.splits(literals).gain().argmax()],))
        best_gain_by_size = {1: gain(current)}
        while len(current.parts) < min(self.max_literals, len(best.parts) + self.patience):
            longer = _best_addition(current, literals, labels)
            if longer is None:
                break
            current = longer
            while True:
                size = len(current.parts)
                best_gain_by_size[size] = max(gain(current), best_gain_by_size.get(size, 0))
                best = max(best, current, key=saving)
                if size == 1:
                    break
                shorter = max(_deletions(current), key=gain)
                if gain(shorter) <= best_gain_by_size[size - 1]:
                    break
                current = shorter
        return best if saving(best) > 0 and is_worthwhile(best.split(labels)) else None


def _best_addition(
    current: CountQuestion, literals: SplitConditions, labels: PackedLabels
) -> CountQuestion | None:
    """Adding a literal moves the rows where it holds up by one branch."""
    counts = np.zeros((len(current.branches) + 1, len(literals), *labels.by_class.shape[:2]), int)
    for number, rows in enumerate(current.branches):
        holding, failing = labels.within(rows).splits(literals).counts
        counts[number] += failing
        counts[number + 1] += holding
    gains = Splits(counts, labels.n_rows).gain()
    for part in current.parts:
        position = literals.index(part)
        gains[[position, position ^ 1]] = -np.inf  # it and its negation
    return CountQuestion((*current.parts, literals[gains.argmax()])) if gains.max() >= 0 else None


def _deletions(current: CountQuestion) -> list[CountQuestion]:
    parts = current.parts
    return [CountQuestion(parts[:i] + parts[i + 1 :]) for i in range(len(parts))]


def _gain(counted: CountQuestion, labels: PackedLabels) -> float:
    return float(counted.split(labels).gain())


def _bits_saved(counted: CountQuestion, labels: PackedLabels, n_literals: int) -> float:
    """On the labels of the rows that it can count, less the cost of naming its conditions."""
    counts = counted.split(labels).counts[:, 0]
    naming = log2(comb(n_literals, len(counted.parts)))
    return float(adaptive_bits(counts.sum(axis=0)) - adaptive_bits(counts).sum() - naming)
