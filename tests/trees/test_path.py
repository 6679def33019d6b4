from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.drawing import MAX_BRANCHES, tree_svg
from cifeatures.trees.path import row_path


def lit_labels(svg):
    nodes = ElementTree.fromstring(svg).findall(".//{*}g[@class='node lit']")
    return sorted(node.find("{*}text").text for node in nodes)


def test_the_leaves_on_a_path_add_up_to_the_prediction():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=400).round(1), "z": rng.normal(size=400)})
    X["c"] = rng.choice(list("abcd"), 400)
    X["d"] = np.where(X["x"] > 0, rng.choice(list("pq"), 400), rng.choice(list("qr"), 400))
    X["d"] = pd.Categorical(X["d"], list("pqrs"))  # no training row has "s"
    y = ((X["x"] > 0) & (X["d"] == "p")) | ((X["z"] > 0) & X["c"].isin(["a", "b"]) & (X["x"] <= 0))
    tree = C45Classifier().fit(X.mask(rng.random(X.shape) < 0.05), y).tree_
    rows = X.assign(d=rng.choice(list("pqrs"), 400)).mask(rng.random(X.shape) < 0.2)[:150]

    n_shared = n_empty = 0
    for position, expected in enumerate(tree.predict_proba(rows)):
        path = row_path(tree, rows.iloc[[position]])
        leaves = {node: share for node, share in path.items() if node.is_leaf}
        counts = tree.counts[[node.index for node in leaves]]
        mixed = list(leaves.values()) @ (counts / counts.sum(axis=1, keepdims=True))
        assert mixed == pytest.approx(expected)
        svg = tree_svg(tree, path=path, room=(600, 0))
        assert len(lit_labels(svg)) == len(path)
        assert ("%<" in svg) == (len(leaves) > 1)
        n_shared += len(leaves) > 1
        n_empty += any(node.is_empty for node in leaves)
    assert n_shared > 20 and n_empty > 0


def test_a_lit_branch_is_drawn_even_past_the_limit_on_branches():
    values = [f"v{i:02}" for i in range(MAX_BRANCHES + 5)]
    X = pd.DataFrame({"c": values * 10})
    tree = C45Classifier().fit(X, X["c"].isin(values[::2]).map({True: "even", False: "odd"})).tree_
    svg = tree_svg(tree, path=row_path(tree, X.iloc[[-1]]))
    assert lit_labels(svg) == ["c", "even (10)"] and values[-1] in svg
    assert lit_labels(tree_svg(tree)) == []
