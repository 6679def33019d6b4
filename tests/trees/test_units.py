"""Neither the unit of a column nor how close together its values lie affects what is learnt."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cifeatures import C45Classifier, C45RulesClassifier
from cifeatures.data.binning import discretise_and_encode
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.drawing import tree_svg
from cifeatures.trees.path import row_path
from cifeatures.trees.text import tree_text
from cifeatures.trees.tree import Tree
from tests.data.thresholds import sample
from tests.trees.tables import random_table

FACTORS = [1e-200, 1e-12, 3e-7, 0.1, 1 / 3, 7, 1e12, 1e200]


def times(X, factor):
    return X.assign(**X.select_dtypes("number") * factor)


@pytest.mark.parametrize(
    "x",
    [
        np.random.default_rng(0).random(20_000) / 100,
        np.random.default_rng(0).random(1_000_000),
        np.arange(1000) + 1.7e15,  # microseconds since 1970
        np.geomspace(1e-300, 1e300, 1000),
        np.arange(1000) * 5e-324,
        pd.date_range("2024", periods=1000, freq="ms"),
    ],
)
def test_one_clean_threshold_is_found_exactly(x):
    X = pd.DataFrame({"x": x})
    y = X.x.rank() > 0.4321 * len(X)
    model = C45Classifier().fit(X, y)
    assert (model.n_nodes_, model.score(X, y)) == (3, 1)


@pytest.mark.parametrize("seed", range(60))
def test_a_change_of_unit_changes_only_the_thresholds(seed):
    X, y, rows = random_table(seed)
    # A difference of rounded numbers has values that are equal but for rounding errors.
    X, rows = (
        table.assign(steps=table.index % 7 * 0.1 - table.index % 3 * 0.1) for table in (X, rows)
    )
    expected = C45Classifier(prune=seed % 2 == 0).fit(X, y).tree_
    for factor in FACTORS:
        tree = C45Classifier(prune=seed % 2 == 0).fit(times(X, factor), y).tree_
        np.testing.assert_array_equal(tree.tests, expected.tests)
        np.testing.assert_array_equal(tree.thresholds, expected.thresholds * factor)
        shares = tree.predict_proba(times(rows, factor))
        np.testing.assert_allclose(shares, expected.predict_proba(rows), atol=1e-9)


@pytest.mark.parametrize("seed", range(15))
def test_a_change_of_unit_leaves_the_rules(seed):
    X, y, _ = random_table(seed)
    X["steps"] = X.index % 7 * 0.1 - X.index % 3 * 0.1
    expected = C45RulesClassifier().fit(X, y).rules_
    for factor in FACTORS:
        rules = C45RulesClassifier().fit(times(X, factor), y).rules_
        assert [replace(rule, conditions=len(rule.conditions)) for rule in rules.rules] == [
            replace(rule, conditions=len(rule.conditions)) for rule in expected.rules
        ]
        np.testing.assert_array_equal(rules.first_met(times(X, factor)), expected.first_met(X))


@pytest.mark.parametrize("factor", FACTORS)
def test_a_change_of_unit_leaves_the_bins_that_the_classes_chose(factor):
    X, y = sample("off-centre XOR", 600, 0, noise=0.1)
    expected, scaled = (discretise_and_encode(table, [y])[1] for table in (X, times(X, factor)))
    np.testing.assert_array_equal(scaled[:2], expected[:2])


def test_no_cut_falls_within_a_rounding_error():
    X = pd.DataFrame({"x": [0.3] * 10 + [0.1 + 0.2] * 10 + [1.0]})
    assert C45Classifier().fit(X, X.x > 0.3).n_nodes_ == 1


@pytest.mark.parametrize("kinds", [("float32", "float64"), ("float64", "float32")])
@pytest.mark.parametrize("threshold", [0.3, 0.7])
def test_a_threshold_passes_in_either_precision(threshold, kinds):
    X = pd.DataFrame({"x": np.arange(100) % 10 / 10})
    for model in (C45Classifier(), C45RulesClassifier()):
        model.fit(X.astype(kinds[0]), X.x > threshold)
        assert model.score(X.astype(kinds[1]), X.x > threshold) == 1


def test_tiny_thresholds_are_shown_and_followed_faithfully():
    threshold = -1.2345678901234567e-12
    X = pd.DataFrame({"x": threshold + np.arange(-20, 20) * 1e-20})
    y = X.x > threshold
    tree, rules = C45Classifier().fit(X, y).tree_, C45RulesClassifier().fit(X, y).rules_
    for text in (tree_text(tree), tree_dot(tree), tree_svg(tree), str(rules)):
        assert set(re.findall(r"-1\.2[\d.e…-]+", text)) == {repr(threshold)}
    assert [list(row_path(tree, X[i : i + 1]))[-1].label for i in (20, 21)] == [False, True]


def test_a_tree_without_margins_has_j48s():
    grown = C45Classifier().fit([[0]] * 5 + [[1]] * 5, [0] * 5 + [1] * 5).tree_
    arrays = grown.parents, grown.branches, grown.tests, grown.thresholds, grown.counts
    rows = pd.DataFrame({"x0": [9e-7, 2e-6]})
    assert Tree(grown.attributes, grown.classes, *arrays).predict(rows).tolist() == [0, 1]
    assert grown.predict(rows).tolist() == [1, 1]
