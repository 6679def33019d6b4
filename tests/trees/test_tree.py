import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cifeatures import C45Classifier, DataError
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.text import tree_text
from cifeatures.trees.tree import Tree
from tests.trees.tables import random_table


@pytest.fixture
def tree():
    X = pd.DataFrame(
        {
            "unused": 0,
            "F1": pd.Categorical(["a"] * 8 + ["c"] * 8, categories=list("abc")),
            "size": [1, 2, 2.5, 2.5, 4, 5, 6, 7] * 2,
        }
    )
    return C45Classifier().fit(X, ["no"] * 4 + ["yes"] * 4 + ["other"] * 8).tree_


def test_nodes_come_in_preorder(tree):
    seen = [(n.depth, n.branch, n.attribute, n.label, n.counts.tolist()) for n in tree.nodes()]
    assert seen == [
        (0, "", "F1", "other", [4, 8, 4]),
        (1, "= a", "size", "no", [4, 0, 4]),
        (2, "<= 2.5", None, "no", [4, 0, 0]),
        (2, "> 2.5", None, "yes", [0, 0, 4]),
        (1, "= b", None, "other", [0, 0, 0]),
        (1, "= c", None, "other", [0, 8, 0]),
    ]
    assert (tree.n_nodes, tree.n_leaves, tree.depth) == (6, 4, 2)


def test_a_tree_needs_only_the_columns_that_it_tests(tree):
    rows = pd.DataFrame({"size": [9, 9, 1], "F1": ["a", "b", "a"]})
    assert tree.predict(rows).tolist() == ["yes", "other", "no"]


def test_a_tree_is_rebuilt_from_json():
    X, y, rows = random_table(55)
    tree = C45Classifier().fit(X, y).tree_
    arrays = (tree.parents, tree.branches, tree.tests, tree.thresholds, tree.counts)
    saved = json.dumps([array.tolist() for array in arrays], allow_nan=False)
    rebuilt = Tree(tree.attributes, tree.classes, *json.loads(saved))
    np.testing.assert_array_equal(rebuilt.predict_proba(rows), tree.predict_proba(rows))


@pytest.mark.parametrize(
    "damage",
    [
        {"parents": [-1, 0, 1, 1, 9]},
        {"parents": [-1, 0, 1, 1]},
        {"branches": [-1, 0, 0, 0, 2]},
        {"branches": [-1, 0, 0, 1, 3]},
        {"tests": [1, 2, -1, -1, 2]},
        {"tests": [7, 2, -1, -1, -1]},
        {"counts": np.zeros((5, 3))},
        {"classes": ("no",)},
    ],
)
def test_damaged_arrays_are_refused(tree, damage):
    with pytest.raises(DataError, match="do not describe a decision tree"):
        replace(tree, **damage)


def test_text(tree):
    assert tree_text(tree, {"F1": "odd(p, q)", "F2": "never tested"}).splitlines() == [
        "F1 = a",
        "|   size <= 2.5: no (4)",
        "|   size > 2.5: yes (4)",
        "F1 = b: other (0)",
        "F1 = c: other (8)",
        "",
        "F1: odd(p, q)",
    ]
    assert tree_text(C45Classifier().fit([[0]] * 3, list("aab")).tree_) == "a (3/1)"


def test_dot_highlights_features_and_folds_deep_nodes(tree):
    dot = tree_dot(tree, {"F1": "odd(p, q)"})
    (highlighted,) = [line for line in dot.splitlines() if "filled" in line]
    assert r'label="F1\nodd(p, q)"' in highlighted
    assert dot.count("->") == 5
    folded = tree_dot(tree, max_depth=1)
    assert folded.count("->") == 3 and folded.count("dashed") == 1


def test_users_text_stays_text():
    X = pd.DataFrame({'say "hi"\\': ["a\nb"] * 3 + ["&lt;\\N"] * 3})
    tree = C45Classifier().fit(X, [0] * 3 + [1] * 3).tree_
    assert len(tree_text(tree).splitlines()) == 2
    for label in (r'"say \"hi\"\\"', r'"= a\\nb"', r'"= &amp;lt;\\N"'):
        assert f"label={label}" in tree_dot(tree)
