import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from cifeatures import C45Classifier, DataError
from cifeatures.trees import induce
from cifeatures.trees.prune import Confidence, pessimistic_errors
from cifeatures.trees.text import tree_text
from tests.trees.tables import random_table
from tests.trees.textbook import TextbookC45


def colours():
    X = pd.DataFrame({"colour": ["red"] * 6 + ["blue"] * 2, "size": 1.5})
    return X, ["stop"] * 6 + ["go"] * 2


def test_scikit_learn_checks():
    check_estimator(C45Classifier(), on_skip=None)


@pytest.mark.parametrize(
    ("weight", "errors", "extra"), [(6, 0, 1.23780), (16, 1, 1.47571), (20, 5, 1.93565)]
)
def test_pessimistic_errors_are_j48s(weight, errors, extra):
    estimate = pessimistic_errors(weight, errors, Confidence.of(0.25))
    assert estimate == pytest.approx(errors + extra, abs=1e-5)


def test_the_kernels_grow_and_prune_the_textbooks_tree():
    tables = [table for seed in range(60) if len((table := random_table(seed))[1]) <= 100]
    n_splits = 0
    for X, y, _ in tables:
        twin, tree = TextbookC45(X, y), C45Classifier().fit(X, y).tree_
        theirs = np.array([twin.counts(leaf) for leaf in twin.leaves(twin.root, twin.all_cases)])
        ours = [node.counts for node in tree.nodes() if node.is_leaf]
        np.testing.assert_allclose(ours, theirs[:, y.cat.categories.isin(y)], atol=1e-9)
        n_splits += tree.n_nodes - tree.n_leaves
    assert n_splits > 50


def test_pickle_and_clone_predict_alike_and_leave_the_input_alone():
    X, y, rows = random_table(55)
    original = X.copy()
    model = C45Classifier().fit(X, y)
    for twin in (pickle.loads(pickle.dumps(model)), clone(model).fit(X, y)):
        np.testing.assert_array_equal(twin.predict_proba(rows), model.predict_proba(rows))
    pd.testing.assert_frame_equal(X, original)


def test_columns_match_by_name_and_a_new_value_is_missing():
    model = C45Classifier().fit(*colours())
    rows = pd.DataFrame({"other": 0, "colour": ["blue", "green", None]})
    assert model.predict_proba(rows).tolist() == [[1, 0], [0.25, 0.75], [0.25, 0.75]]
    with pytest.raises(DataError, match="'colour'"):
        model.predict(rows[["other"]])


def test_declared_order_breaks_ties_but_classes_are_sorted():
    X, labels = pd.DataFrame({"a": [0] * 4}), ["no", "yes"] * 2
    declared = C45Classifier().fit(X, pd.Categorical(labels, ["unused", "yes", "no"]))
    assert declared.classes_.tolist() == ["no", "yes"]
    assert declared.predict(X)[0] == declared.tree_.root.label == "yes"
    assert C45Classifier().fit(X, labels).predict(X)[0] == "no"


@pytest.mark.parametrize(
    "y",
    [
        pd.Series([2] * 6 + [1] * 2 + [None], dtype="category"),
        pd.Series([True] * 6 + [False] * 2 + [None], dtype="category"),
        pd.Series([True] * 6 + [False] * 2 + [None], dtype="boolean"),
        pd.cut(pd.Series([9] * 6 + [1] * 2 + [None]), 2),
        ["b"] * 6 + ["a"] * 2 + [np.nan],
    ],
)
def test_rows_without_a_class_are_left_out(y):
    X = pd.DataFrame({"colour": ["red"] * 6 + ["blue"] * 3})
    model = C45Classifier().fit(X, y)
    assert model.tree_.root.counts.tolist() == [2, 6]
    assert model.predict(X)[:8].tolist() == list(y)[:8]


def test_numbers_with_none_in_a_list_are_cut_at_a_threshold():
    model = C45Classifier().fit([[i + 0.5] for i in range(10)] + [[None]], [0] * 5 + [1] * 6)
    assert model.predict([[-7.0], [99.0]]).tolist() == [0, 1]


def test_infinities_and_empty_columns():
    X = pd.DataFrame({"a": [-np.inf] * 5 + [0.0] * 5 + [np.inf] * 5, "b": np.nan, "c": None})
    y = np.repeat([0, 1, 2], 5)
    assert C45Classifier().fit(X, y).predict(X).tolist() == y.tolist()


def test_a_tree_thousands_of_levels_deep():
    X = pd.DataFrame({"x": np.arange(60_000)})
    model = pickle.loads(pickle.dumps(C45Classifier().fit(X, X.x // 40 % 2)))
    assert model.depth_ > 1000
    assert model.score(X, X.x // 40 % 2) == 1
    assert tree_text(model.tree_).count("\n") == model.n_nodes_ - 2


def test_empty_branches_take_no_room():
    rng = np.random.default_rng(0)
    first, second = np.repeat(np.arange(1000), 8), np.repeat(rng.integers(3000, size=2000), 4)
    X = pd.DataFrame({"first": first, "second": second}).astype("category")
    y = (first + rng.permutation(3000)[second] % 2) % 50
    tree = C45Classifier(prune=False).fit(X, y).tree_
    assert tree.n_nodes > 100_000 and len(tree.counts) < 4000


def test_running_out_of_nodes_changes_nothing(monkeypatch):
    X, y, _ = random_table(55)
    expected = tree_text(C45Classifier().fit(X, y).tree_)
    monkeypatch.setattr(induce, "NODES_PER_ROW", 0)
    assert tree_text(C45Classifier().fit(X, y).tree_) == expected


@pytest.mark.parametrize(
    "parameters", [{"confidence": 0}, {"confidence": 0.6}, {"min_leaf": 0}, {"prune": "no"}]
)
def test_bad_parameters_are_named(parameters):
    with pytest.raises(DataError, match=next(iter(parameters))):
        C45Classifier(**parameters).fit(*colours())
