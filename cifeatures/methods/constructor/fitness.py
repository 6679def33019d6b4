"""Fitness by the minimum description length (MDL) principle (Rissanen, 1978).

An individual is a set of features. Its fitness is the length of a message with three parts: the
features, a decision tree over them and the original attributes, and the class labels given that
tree (as in Quinlan and Rivest, 1989). Shorter is better.

The empty set competes too, so a feature survives only if it saves more bits than it costs.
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
    """Features, and the tree that they give. Its fitness is `bits`.

    The tree's tests are the features, then the originals, then whether each feature is known.
    """

    def __init__(self, features: Features, tree: LabelTree, evaluator: "MDLFitness") -> None:
        self.features, self.tree, self.sample = features, tree, evaluator.sample
        self.evaluator, self._originals = evaluator, evaluator.originals
        feature_bits = sum([feature.cost_bits for feature in features])
        feature_bits += tuning.ENTRY_BITS * bool(features)
        self.terms = (feature_bits, tree.tree_bits, tree.label_bits)
        self.bits = sum(self.terms)
        self.key = _key(features)
        self._targets: dict[int, Target] = {}

    @cached
    def subsets(self) -> tuple[tuple[int, ...], ...]:
        """The attributes of each feature and of its pieces, as positions in the user's table."""
        columns = self.sample.columns
        parts = [part for feature in self.features for _, part in pieces(feature)]
        shown = [*self.features, *parts]
        return tuple(tuple(columns[a] for a in sorted(part.attributes)) for part in shown)

    @cached
    def feature_columns(self) -> list[int]:
        """The user's columns that some feature reads."""
        return list(set().union(*self.subsets))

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
        """Whether it describes the labels more briefly than a model that only adds effects up."""
        return self.share_unexplained <= self.sample.problem.additive_model.share_unexplained

    def without(self, feature: Condition) -> Features:
        return tuple(other for other in self.features if other is not feature)

    def holds(self, test: int) -> RowInt:
        if test < len(self.features):
            return self.features[test].holds_imputed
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
        """The rows on which this feature had better hold (`yes`), and had better not (`no`).

        Each row is sent down the tree with the feature true, and then false. It prefers the answer
        whose leaf gives its class the larger share.
        """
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
        distances = np.abs(changes).cumsum(axis=1)[:, -1]  # in order, so that rounding never varies
        words = from_ints(groups, self.sample.n_words)
        # Leave out rows whose two leaves differ by under half the typical distance.
        weights = count(words) * distances
        typical = sum((weights * distances).tolist()) / (sum(weights.tolist()) or 1)
        changes[distances < typical / 2] = 0
        classes = self.sample.class_of_word
        yes, no = (
            to_int(np.bitwise_or.reduce(words * side.take(classes, axis=1)))
            for side in (changes > 0, changes < 0)
        )
        return Target(yes, no).within(self.sample.known(self.features[feature].attributes))

    def _forks(self, feature: int) -> list[tuple[int, int, RowInt]]:
        """The pairs of leaves that rows reach with the feature true and false, and those rows."""
        test, child = self.tree.test, self.tree.child
        tested = {test[node] for node in self.tree.nodes} - {LEAF}
        holds = {index: self.holds(index) for index in tested}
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
    """Turns sets of features into individuals, and remembers which sets it has evaluated."""

    def __init__(self, sample: StratifiedSample, is_puzzle: bool = True) -> None:
        self.sample, self.is_puzzle = sample, is_puzzle
        self.originals = _originals(sample)
        self._columns = sample.as_columns([original.holds for original in self.originals])
        self._test_bits = np.array([original.cost_bits for original in self.originals])
        self._grower = TreeGrower(sample.layout, sample.label_code)
        self._seen: set[frozenset[tuple[int, float]]] = set()
        self.baseline_bits = self.evaluate(()).bits
        self.n_nodes_grown = 0  # a measure of work that, unlike time, is reproducible

    def is_new(self, features: Features) -> bool:
        return _key(features) not in self._seen

    def individual(self, candidates: Iterable[Condition]) -> Individual:
        """The individual with these features, less those that its tree does not test.

        A long feature is dropped too if a scorecard does better than the tree, since it then only
        imitates a sum. In a puzzle it stays, as it may be a step towards the rule.
        """
        offered = sorted(candidates, key=lambda feature: feature.cost_bits)
        self._seen.add(_key(offered))
        features = tuple([feature for feature in offered if len(feature.attributes) > 1])
        individual = self.evaluate(features)
        self.n_nodes_grown += len(individual.tree.test)
        used = {individual.tree.test[node] for node in individual.tree.nodes}
        if not (self.is_puzzle or individual.beats_the_scorecard):
            limit = tuning.READABLE_TESTS
            used -= {i for i, feature in enumerate(features) if feature.n_tests > limit}
        if used.issuperset(range(len(features))):
            return individual
        return self.individual(feature for i, feature in enumerate(features) if i in used)

    def evaluate(self, features: Features, discount: float = 1.0) -> Individual:
        """The individual with all these features. `discount` scales the original tests' costs."""
        sample, reference_bits = self.sample, log2(len(features) or 1)
        holding = [feature.holds_imputed for feature in features]
        columns = [sample.as_columns(holding), self._columns]
        test_bits = [np.full(len(features), reference_bits), self._test_bits * discount]
        if sample.incomplete:  # else features would evolve just to detect missing values
            known = [sample.known(feature.attributes) for feature in features]
            columns.append(sample.as_columns(known))
            test_bits.append(test_bits[0])
        tree = self._grower.grow(np.hstack(columns), np.concatenate(test_bits), len(features))
        return Individual(features, tree, self)


def _key(features: Iterable[Condition]) -> frozenset[tuple[int, float]]:
    return frozenset([feature.key for feature in features])


def _originals(sample: StratifiedSample) -> list[OriginalTest]:
    """Tests of single attributes, with finer thresholds too, since C4.5 may cut inside a bin."""
    originals = []
    naming = sample.naming_bits(1)
    for index, question in enumerate(sample.questions[: sample.n_plain_questions]):
        column = sample.columns[question.attributes[0]]
        holds = Literal(sample, index).holds_imputed
        originals.append(OriginalTest(holds, naming + question.detail_bits, column, index))
    for incomplete in sorted(sample.incomplete):
        known_rows = sample.known(frozenset([incomplete]))
        originals.append(OriginalTest(known_rows, naming, sample.columns[incomplete], None))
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
    originals = _most_informative(sample, originals, tuning.MAX_ORIGINAL_TESTS)
    return originals + _most_informative(sample, finer, n_finer)


def _most_informative(
    sample: StratifiedSample, tests: list[OriginalTest], limit: int
) -> list[OriginalTest]:
    if len(tests) <= limit:
        return tests
    return sorted(tests, key=lambda test: sample.split_bits(test.holds))[:limit]
