"""Trees that are wide, deep or too large, and fits that are cancelled."""

import numpy as np
import pandas as pd
import pytest

from cifeatures import C45Classifier, DataError
from cifeatures.parallel.stopping import Cancelled, cancel_scope
from cifeatures.trees import induce
from cifeatures.trees import tree as tree_module
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.drawing import tree_svg
from cifeatures.trees.kernels import table
from cifeatures.trees.path import row_path
from cifeatures.trees.text import tree_text
from tests.trees.tables import random_table


@pytest.fixture(scope="module")
def wide():
    """The first column leaves two classes, and the second, with 2,000 values, settles it."""
    first = np.repeat(np.arange(100), 80)
    second = np.repeat(np.arange(200) % 6, 40)
    X = pd.DataFrame(
        {"first": pd.Categorical(first), "second": pd.Categorical(second, range(2000))}
    )
    return X, C45Classifier(prune=False).fit(X, first + second % 2).tree_


def test_a_huge_tree_is_written_without_its_empty_branches(wide):
    _, tree = wide
    n_taken = len(tree.counts) - 1
    assert tree.n_nodes > 100_000 > 100 * n_taken
    assert len(tree_text(tree).splitlines()) == tree_dot(tree).count("->") == n_taken
    assert tree_text(tree, max_lines=5).splitlines() == tree_text(tree).splitlines()[:5]


def test_a_followed_row_is_drawn_however_late_its_branch(wide):
    X, tree = wide
    path = row_path(tree, X.iloc[-1:])
    assert max(node.code for node in path) == 99
    assert tree_svg(tree, path=path).count('class="node lit"') == len(path)


def test_a_deep_line_starts_with_its_depth():
    X = pd.DataFrame({"x": np.arange(40 * 120)})
    lines = tree_text(C45Classifier().fit(X, X.x // 40 % 2).tree_).splitlines()
    assert lines[-1].startswith("[119] x > ")


def test_predicting_in_blocks_changes_nothing(monkeypatch):
    X, y, rows = random_table(55)
    model = C45Classifier().fit(X, y)
    at_once = model.predict(rows)
    monkeypatch.setattr(tree_module, "PROBABILITIES_AT_ONCE", 7)
    assert len(set(at_once)) > 1 and (model.predict(rows) == at_once).all()


@pytest.mark.parametrize(
    ("module", "limit", "cause"), [(induce, "MAX_COUNTS", "nodes"), (table, "MAX_CELLS", "'a'")]
)
def test_what_would_not_fit_in_memory_is_refused(monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 200)
    labels = np.arange(200) % 20
    with pytest.raises(DataError, match=cause):
        C45Classifier().fit(pd.DataFrame({"a": pd.Categorical(labels)}), labels)


def test_a_long_fit_can_be_cancelled():
    X = pd.DataFrame({"x": np.arange(60_000)})
    answers = iter([False, True])
    with pytest.raises(Cancelled), cancel_scope(lambda: next(answers)):
        C45Classifier().fit(X, X.x // 40 % 2)
