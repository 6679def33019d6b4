"""Choosing one class's rules by the minimum description length (MDL) principle.

The message gives the rules, and then the rows that they get wrong (Quinlan, 1993, chapter 5).
"""

from collections.abc import Mapping, Sequence
from itertools import compress
from math import lgamma, log, log2
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from cifeatures.bitsets import RowSet, count, count_pairs, pack, unpack
from cifeatures.data.attributes import MISSING, Nominal
from cifeatures.information import entropy_of_weights
from cifeatures.parallel.stopping import checkpoint
from cifeatures.trees.rules.rule import RowMatcher, Rule

MAX_EXHAUSTIVE = 10  # with more rules than this, hill climbing takes over
THEORY_WEIGHT = 0.5  # Quinlan's discount for the many rules that say the same thing


def condition_bits(rows: RowMatcher) -> dict[str, float]:
    """For each column, the cost of naming it and one of its values."""
    bits = {}
    for name, attribute in rows.attributes.items():
        values = rows.encoded(name)
        if isinstance(attribute, Nominal):
            bits[name] = entropy_of_weights(np.bincount(values[values != MISSING]))
        else:
            bits[name] = 1 + log2(max(len(np.unique(values[~np.isnan(values)])), 1)) / 2
    naming = entropy_of_weights(np.array(list(bits.values())))
    return {name: naming + value_bits for name, value_bits in bits.items()}


class RuleSelector:
    """Rules for one class, each with its cost in bits and the rows that it covers."""

    def __init__(
        self, rules: Sequence[Rule], rows: RowMatcher, of_class: RowSet, bits: Mapping[str, float]
    ) -> None:
        self.rules, self.of_class = rules, of_class
        self.n_rows, self.n_of_class = int(count(rows.all)), int(count(of_class))
        self.covers = np.array([rows.meeting(rule.conditions) for rule in rules])
        self._covers_to_count = np.asfortranarray(self.covers)  # or `count_pairs` would copy them
        self.bits = np.array([_rule_bits(rule, bits) for rule in rules])

    def best(self, rng: np.random.Generator) -> list[Rule]:
        if len(self.rules) <= MAX_EXHAUSTIVE:
            chosen = self._try_every_subset()
        else:
            starts = (rng.random(len(self.rules)) < share for share in np.linspace(0, 1, 11))
            _, chosen = min(map(self._climb, starts), key=lambda result: result[0])
        return list(compress(self.rules, chosen))

    def _length(
        self, n_rules: Any, rule_bits: Any, n_covered: Any, n_right: Any
    ) -> NDArray[np.float64]:
        """Bits for the rules, in any order, and for the rows that they get wrong."""
        sizes = np.array([n_covered, self.n_rows - n_covered])
        errors = np.array([n_covered - n_right, self.n_of_class - n_right])
        # The larger group is coded as if it had half of all the errors, which favours balance.
        is_larger = np.array([sizes[0] > sizes[1], sizes[0] <= sizes[1]])
        expected = np.where(is_larger, errors.sum(axis=0) / 2, errors)
        rates = (expected / np.maximum(sizes, 1)).clip(1e-12, 1 - 1e-12)
        exceptions = -(errors * np.log2(rates) + (sizes - errors) * np.log2(1 - rates)).sum(axis=0)
        return THEORY_WEIGHT * (rule_bits - gammaln(n_rules + 1) / log(2)) + exceptions

    def _try_every_subset(self) -> NDArray[np.bool_]:
        covered = np.zeros_like(self.covers[:1])
        for cover in self.covers:
            covered = np.vstack([covered, covered | cover])
        subsets = np.arange(len(covered))[:, None] >> np.arange(len(self.rules)) & 1
        tallies = count(self._and_right(covered))
        return subsets[self._length(subsets.sum(axis=1), subsets @ self.bits, *tallies).argmin()]

    def _climb(self, chosen: NDArray[np.bool_]) -> tuple[float, NDArray[np.bool_]]:
        """Add or remove whichever rule shortens the description most, until none does."""
        checkpoint()
        n_covering = np.zeros(self.n_rows, np.int16)  # for each row, the chosen rules that it meets
        for cover in self.covers[chosen]:
            n_covering += unpack(cover, self.n_rows)
        tallies = count(self._and_right(pack(n_covering > 0)))
        length = float(self._length(chosen.sum(), self.bits[chosen].sum(), *tallies))
        while True:
            at_stake = self._and_right(pack(np.array([n_covering == 0, n_covering == 1])))
            gained, lost = count_pairs(at_stake, self._covers_to_count).transpose(1, 0, 2)
            flipped = tallies[:, None] + np.where(chosen, -lost, gained)
            n_rules, bits, signs = chosen.sum(), self.bits[chosen].sum(), np.where(chosen, -1, 1)
            lengths = self._length(n_rules + signs, bits + signs * self.bits, *flipped)
            best = lengths.argmin()
            if lengths[best] >= length - 1e-9:
                return length, chosen
            length, tallies, chosen[best] = float(lengths[best]), flipped[:, best], not chosen[best]
            n_covering += signs[best] * unpack(self.covers[best], self.n_rows)

    def _and_right(self, rows: RowSet) -> RowSet:
        """`rows`, and those among them that are of the class."""
        return np.array([rows, rows & self.of_class])


def _rule_bits(rule: Rule, bits: Mapping[str, float]) -> float:
    """Its conditions and their number, less their order, which does not matter."""
    n = len(rule.conditions)
    return sum(bits[test.column] for test in rule.conditions) + log2(n) - lgamma(n + 1) / log(2)
