"""An individual is a set of features. Its fitness is the length of a message that describes
the features, a tree over them and the original attributes, and the labels given that tree.

The empty set competes too, so a feature survives only if it says what the originals cannot.
"""

from collections.abc import Iterable
from math import log2
from typing import NamedTuple

import numpy as np

from cifeatures.bitsets import RowInt, count, from_ints, to_int
from cifeatures.caching import cached
from cifeatures.data.attributes import Binned, Numeric
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.conditions import Condition, Literal
from cifeatures.methods.constructor.label_tree import LEAF, LabelTree, TreeGrower
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.constructor.structure import pieces
from cifeatures.methods.constructor.targets import Target
from cifeatures.parallel.stopping import stoppable

TERMS = ("features", "tree", "remaining labels")


Features = tuple[Condition, ...]


class OriginalTest(NamedTuple):
    """A test that a tree can make without any feature."""

    holds: RowInt
    cost_bits: float
    column: int  # its position in the user's table
    question: int | None  # None for "is missing", and for a threshold between the bins


class Individual:
    """Features, and the tree that they give.

    The tree's tests are the features, then the originals, then whether each feature is known.
    """

    def __init__(self, features: Features, tree: LabelTree, fitness: "MDLFitness") -> None:
        self.features, self.tree, self.sample = features, tree, fitness.sample
        self.fitness, self._originals = fitness, fitness.originals
        feature_bits = sum([one.cost_bits for one in features]) + tuning.ENTRY_BITS * bool(features)
        self.terms = (feature_bits, tree.tree_bits, tree.label_bits)
        self.bits = sum(self.terms)
        self.key = frozenset([one.key for one in features])
        self._targets: dict[int, Target] = {}

    @cached
    def subsets(self) -> tuple[tuple[int, ...], ...]:
        """The attributes of each feature and of its pieces, as positions in the user's table."""
        columns = self.sample.columns
        shown = [*self.features, *(part for one in self.features for _, part in pieces(one))]
        return tuple(tuple(columns[a] for a in sorted(one.attributes)) for one in shown)

    @cached
    def feature_columns(self) -> list[int]:
        """The user's columns that some feature reads."""
        return list({self.sample.columns[a] for one in self.features for a in one.attributes})

    @cached
    def is_exact(self) -> bool:
        """Whether the tree gets every training row right."""
        leaves = (node for node in self.tree.nodes if self.tree.test[node] == LEAF)
        return all(max(self.tree.sizes[leaf]) == sum(self.tree.sizes[leaf]) for leaf in leaves)

    @property
    def share_unexplained(self) -> float:
        """Its bits, over those of the labels alone."""
        return self.bits / self.sample.label_bits(self.sample.all_rows)

    @property
    def beats_the_scorecard(self) -> bool:
        return self.share_unexplained <= self.sample.problem.additive_model.share_unexplained

    def without(self, feature: Condition) -> Features:
        return tuple(one for one in self.features if one is not feature)

    def holds(self, test: int) -> RowInt:
        if test < len(self.features):
            return self.features[test].column
        if original := self._original(test):
            return original.holds
        feature = self.features[test - len(self.features) - len(self._originals)]
        return self.sample.known(feature.attributes)

    def condition(self, test: int) -> Condition | None:
        if test < len(self.features):
            return self.features[test]
        original = self._original(test)
        if original is None or original.question is None:
            return None
        return Literal(self.sample, original.question)

    def _original(self, test: int) -> OriginalTest | None:
        position = test - len(self.features)
        return self._originals[position] if 0 <= position < len(self._originals) else None

    @cached
    def node_rows(self) -> dict[int, RowInt]:
        rows = {0: self.sample.all_rows}
        for node in self.tree.nodes:
            if (test := self.tree.test[node]) != LEAF:
                child = self.tree.child[node]
                rows[child] = rows[node] & self.holds(test)
                rows[child + 1] = rows[node] ^ rows[child]
        return rows

    @cached
    def original_columns(self) -> set[int]:
        """The user's columns that the tree tests directly."""
        tested = (self._original(self.tree.test[node]) for node in self.tree.nodes)
        return {original.column for original in tested if original}

    def target(self, feature: int) -> Target:
        """The rows that would reach a better leaf if this feature held, and if it did not."""
        if feature not in self._targets:
            self._targets[feature] = self._target(feature)
        return self._targets[feature]

    def _target(self, feature: int) -> Target:
        forks = self._forks(feature)
        if not forks:
            return Target(0, 0)
        if_true, if_false, groups = zip(*forks, strict=True)
        shares = self.tree.class_shares
        changes = shares.take(if_true, axis=0) - shares.take(if_false, axis=0)
        gaps = np.abs(changes).cumsum(axis=1)[:, -1]  # in order, so that rounding never varies
        words = from_ints(groups, self.sample.n_words)
        # Rows whose two leaves hardly differ would only blur the target.
        weights = count(words) * gaps
        typical = sum((weights * gaps).tolist()) / (sum(weights.tolist()) or 1)
        changes[gaps < typical / 2] = 0
        classes = self.sample.class_of_word
        yes, no = (
            to_int(np.bitwise_or.reduce(words * side.take(classes, axis=1)))
            for side in (changes > 0, changes < 0)
        )
        return Target(yes, no).within(self.sample.known(self.features[feature].attributes))

    def _forks(self, feature: int) -> list[tuple[int, int, RowInt]]:
        """The pairs of leaves that rows reach with the feature true and false, and those rows."""
        test, child = self.tree.test, self.tree.child
        holds = {one: self.holds(one) for one in {test[node] for node in self.tree.nodes} - {LEAF}}
        forks = []
        waiting = [
            (child[node], child[node] + 1, rows)
            for node, rows in self.node_rows.items()
            if test[node] == feature
        ]
        while waiting:
            if_true, if_false, rows = waiting.pop()
            if not rows:
                continue
            if test[if_true] != LEAF:
                holding = rows & holds[test[if_true]]
                waiting.append((child[if_true], if_false, holding))
                waiting.append((child[if_true] + 1, if_false, rows ^ holding))
            elif test[if_false] != LEAF:
                holding = rows & holds[test[if_false]]
                waiting.append((if_true, child[if_false], holding))
                waiting.append((if_true, child[if_false] + 1, rows ^ holding))
            else:
                forks.append((if_true, if_false, rows))
        return forks


class MDLFitness:
    """Turns sets of features into individuals, and remembers which sets it has met."""

    def __init__(self, sample: StratifiedSample, is_puzzle: bool = True) -> None:
        self.sample, self.is_puzzle = sample, is_puzzle
        self.originals = _originals(sample)
        self._columns = sample.as_columns([original.holds for original in self.originals])
        self._test_bits = np.array([original.cost_bits for original in self.originals])
        self._grower = TreeGrower(sample.layout, sample.label_code)
        self._met: set[frozenset[tuple[int, float]]] = set()
        self.plain_bits = self.exactly(()).bits
        self.n_nodes_grown = 0  # the search's work, whatever the machine and whoever watches

    def is_new(self, features: Features) -> bool:
        return frozenset([one.key for one in features]) not in self._met

    def individual(self, candidates: Iterable[Condition]) -> Individual:
        """The individual with these features, less those that its tree has no use for.

        A long feature goes too if a scorecard does better: it is a roundabout way to add up. In a
        puzzle it stays, since it may be a step on the way to the rule.
        """
        offered = sorted(candidates, key=lambda one: one.cost_bits)
        self._met.add(frozenset([one.key for one in offered]))
        features = tuple([one for one in offered if len(one.attributes) > 1])
        individual = self.exactly(features)
        self.n_nodes_grown += len(individual.tree.test)
        used = {individual.tree.test[node] for node in individual.tree.nodes}
        if not (self.is_puzzle or individual.beats_the_scorecard):
            used -= {i for i, one in enumerate(features) if one.n_tests > tuning.READABLE_TESTS}
        if used.issuperset(range(len(features))):
            return individual
        return self.individual(one for i, one in enumerate(features) if i in used)

    def exactly(self, features: Features, discount: float = 1.0) -> Individual:
        """The individual with just these features, when originals cost `discount` times theirs."""
        sample, reference_bits = self.sample, log2(len(features) or 1)
        columns = [sample.as_columns([one.column for one in features]), self._columns]
        test_bits = [np.full(len(features), reference_bits), self._test_bits * discount]
        if sample.incomplete:  # or else features would be bred just to set the gaps apart
            columns.append(sample.as_columns([sample.known(one.attributes) for one in features]))
            test_bits.append(test_bits[0])
        tree = self._grower.grow(np.hstack(columns), np.concatenate(test_bits), len(features))
        return Individual(features, tree, self)


def _originals(sample: StratifiedSample) -> list[OriginalTest]:
    """The plain questions, and finer thresholds, as C4.5 is not bound to the bins."""
    originals = []
    naming = sample.naming_bits(1)
    for index, question in enumerate(sample.questions[: sample.n_plain_questions]):
        column = sample.columns[question.attributes[0]]
        holds = Literal(sample, index).column
        originals.append(OriginalTest(holds, naming + question.detail_bits, column, index))
    for gappy in sorted(sample.incomplete):
        known_rows = sample.known(frozenset([gappy]))
        originals.append(OriginalTest(known_rows, naming, sample.columns[gappy], None))
    finer = []
    for column, attribute in stoppable(enumerate(sample.problem.attributes)):
        if isinstance(attribute, Binned):
            numbers = Numeric(attribute.name).encode(sample.problem.X[attribute.name])
            numbers = sample.layout.arrange(numbers)
            known = np.sort(numbers[(sample.layout.slots >= 0) & ~np.isnan(numbers)])
            ranks = np.arange(1, tuning.N_QUANTILES) * len(known) // tuning.N_QUANTILES
            cuts = np.unique(known[ranks]) if len(known) else known
            for words in sample.layout.pack(numbers > cuts[:, None]):
                finer.append(OriginalTest(to_int(words), naming + log2(len(cuts)), column, None))
    n_finer = min(tuning.MAX_ORIGINAL_TESTS // 2, tuning.QUANTILE_WORDS // sample.n_words)
    originals = _most_telling(sample, originals, tuning.MAX_ORIGINAL_TESTS)
    return originals + _most_telling(sample, finer, n_finer)


def _most_telling(
    sample: StratifiedSample, tests: list[OriginalTest], limit: int
) -> list[OriginalTest]:
    if len(tests) <= limit:
        return tests
    return sorted(tests, key=lambda test: sample.split_bits(test.holds))[:limit]
