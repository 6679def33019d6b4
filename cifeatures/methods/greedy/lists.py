"""Greedy3 and Grove (Pagallo and Haussler, 1990): decision lists by separate and conquer.

Add literals to a term until the rows that it covers are of one class, set those rows aside, and
repeat. Each term is a feature.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cifeatures.bitsets import count
from cifeatures.data.attributes import Value
from cifeatures.information import DIGITS, Splits, label_bits
from cifeatures.methods.conditions import PackedLabels, RandomSample, SplitCondition
from cifeatures.methods.docstrings import documented
from cifeatures.methods.greedy.method import GreedyMethod, Steps
from cifeatures.methods.greedy.settings import MAX_LITERALS, PRUNING_SHARE, TERMS
from cifeatures.methods.greedy.tree import PrunedModel

ListTerm = tuple[SplitCondition, int]  # and the class that it predicts


@dataclass(kw_only=True, eq=False, repr=False)
class SeparateAndConquer(GreedyMethod):
    step_name = "term"
    settings = (TERMS, MAX_LITERALS, PRUNING_SHARE)

    max_steps: int = 100
    max_literals: int = 12
    pruning_share: float = 0.2
    random_state: int | None = None

    @abstractmethod
    def _merits(self, splits: Splits, sample: RandomSample) -> Sequence[np.ndarray]:
        """Scores of each literal, higher being better. Each breaks the ties of those before."""

    def _steps(self, sample: RandomSample, growing: PackedLabels, pruning: PackedLabels) -> Steps:
        terms: list[ListTerm] = []
        left = growing
        while left.errors(left.majority) and (term := self._next_term(sample, left)):
            terms.append((term, left.within(term.holds).majority))
            left = left.within(~term.holds)
            yield _pruned(terms, left.majority, growing, pruning)

    def _next_term(self, sample: RandomSample, covered: PackedLabels) -> SplitCondition | None:
        """Add the best literal until the rows still covered are of one class."""
        term = None
        while covered.errors(covered.majority) and (not term or term.size < self.max_literals):
            splits = covered.splits(sample.literals)
            narrows = (splits.sizes[0] > 0) & (splits.sizes[0] < covered.n_rows)
            if not narrows.any():
                break
            merits = (narrows, *self._merits(splits, sample), splits.sizes[0])
            literal = sample.literals[np.lexsort(merits[::-1])[-1]]
            term, covered = term & literal if term else literal, covered.within(literal.holds)
        return term


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Greedy3(SeparateAndConquer):
    """A decision list. Each term adds the literal that makes a positive row likeliest.

    References
    ----------
    G. Pagallo and D. Haussler, "Boolean feature discovery in empirical learning", Machine Learning
    5, 1990.
    """

    title = "Greedy3-style"
    summary = "Covers the positive rows with one conjunction after another. Suits DNF."

    positive_class: Value | None = None

    def _merits(self, splits: Splits, sample: RandomSample) -> Sequence[np.ndarray]:
        positives = splits.counts[0, :, 0][:, sample.positive_classes(self.positive_class)]
        return [positives.max(axis=1) / np.maximum(splits.sizes[0], 1)]


@documented
class Grove(SeparateAndConquer):
    """A decision list. Each term takes the test with most gain, and its purer side.

    References
    ----------
    G. Pagallo and D. Haussler, "Boolean feature discovery in empirical learning", Machine Learning
    5, 1990.
    """

    title = "Grove-style"
    summary = "Builds a decision list by information gain, with conjunctions for any class."

    def _merits(self, splits: Splits, sample: RandomSample) -> Sequence[np.ndarray]:
        entropy = label_bits(splits.counts[0, :, 0]) / np.maximum(splits.sizes[0], 1)
        return [splits.gain(), -entropy.round(DIGITS)]


def _pruned(
    terms: list[ListTerm], default: int, growing: PackedLabels, pruning: PackedLabels
) -> PrunedModel:
    """If there are pruning rows, only terms that do better on them than what follows are kept."""
    classes = growing.by_class[0] | pruning.by_class[0]
    untaken = np.bitwise_and.accumulate([pruning.rows, *(~term.holds for term, _ in terms)])
    kept: list[SplitCondition] = []
    right_later = classes[default]
    for (term, label), reaching in reversed(list(zip(terms, untaken, strict=False))):
        right = (term.holds & classes[label]) | (~term.holds & right_later)
        if count(right & reaching) > count(right_later & reaching) or not pruning.n_rows:
            kept.append(term)
            right_later = right
    return PrunedModel([*reversed(kept)], int(count(right_later & growing.rows)) / growing.n_rows)
