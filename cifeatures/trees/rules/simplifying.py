"""From each leaf of a tree to a rule with no needless condition."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from cifeatures.bitsets import RowSet, count
from cifeatures.data.attributes import Value
from cifeatures.trees.kernels.walk import LEAF
from cifeatures.trees.prune import Confidence, pessimistic_errors
from cifeatures.trees.rules.rule import RowMatcher, Rule, Test, branch_test
from cifeatures.trees.tree import Tree

MAX_LEAVES = 1000  # of a larger tree, those with most rows become rules
MAX_ERROR = 0.7

Classes = Mapping[Value, RowSet]  # the rows of each class


def candidate_rules(
    tree: Tree, rows: RowMatcher, classes: Classes, confidence: Confidence
) -> list[Rule]:
    """The distinct simplified rules that promise to do better than guessing their class."""
    n_rows = int(count(rows.all))
    rules: dict[tuple[frozenset[Test], Value], Rule] = {}
    for path, label in _leaves(tree):
        conditions = _simplify(path, rows, rows.all & ~classes[label], confidence)
        rule = counted_rule(conditions, label, rows, classes[label], confidence)
        guessing = 1 - (int(count(classes[label])) + 1) / (n_rows + 2)
        if conditions and rule.estimated_error < min(guessing, MAX_ERROR):
            rules.setdefault((frozenset(conditions), label), rule)
    return list(rules.values())


def counted_rule(
    conditions: tuple[Test, ...],
    label: Value,
    rows: RowMatcher,
    of_class: RowSet,
    confidence: Confidence,
) -> Rule:
    covered = rows.meeting(conditions)
    n_covered, errors = int(count(covered)), int(count(covered & ~of_class))
    return Rule(conditions, label, n_covered, errors, _estimate(n_covered, errors, confidence))


def _leaves(tree: Tree) -> Iterator[tuple[tuple[Test, ...], Value]]:
    """The tests on the way to each leaf, and its class."""
    leaves = np.flatnonzero(tree.tests == LEAF)
    heaviest = np.argsort(-tree.counts[leaves].sum(axis=1), kind="stable")[:MAX_LEAVES]
    for leaf in leaves[np.sort(heaviest)]:
        path: dict[tuple[str, str], Test] = {}
        node = leaf
        while (parent := tree.parents[node]) >= 0:
            test = branch_test(tree, node)
            path.setdefault((test.column, test.operator), test)  # the lowest is the tightest
            node = parent
        yield tuple(reversed(path.values())), tree.classes[tree.counts[leaf].argmax()]


def _simplify(
    path: tuple[Test, ...], rows: RowMatcher, other_classes: RowSet, confidence: Confidence
) -> tuple[Test, ...]:
    """While some condition can go at no cost in error, drop the one whose loss is least."""
    conditions = list(path)
    while conditions:
        # Each condition is left out in turn, and lastly none is.
        passing = np.array([rows.all, *map(rows.passing, conditions), rows.all])
        before = np.bitwise_and.accumulate(passing)[:-1]
        after = np.bitwise_and.accumulate(passing[::-1])[::-1]
        covered = before & np.vstack([after[2:], rows.all])
        tallies = list(
            zip(*count(np.array([covered, covered & other_classes])).tolist(), strict=True)
        )
        *observed, observed_now = (errors / max(n, 1) for n, errors in tallies)
        *estimated, estimated_now = (_estimate(n, errors, confidence) for n, errors in tallies)
        if min(estimated) > estimated_now and min(observed) > observed_now:
            break
        del conditions[min(reversed(range(len(conditions))), key=estimated.__getitem__)]
    return tuple(conditions)


@lru_cache(maxsize=4096)
def _estimate(n_covered: int, errors: int, confidence: Confidence) -> float:
    return pessimistic_errors(n_covered, errors, confidence) / n_covered if n_covered else 1.0
