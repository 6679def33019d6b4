"""Exported DOT, as Graphviz itself reads and draws it."""

import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest

from cifeatures import C45Classifier, read_dataset
from cifeatures.trees.dot import tree_dot

pytestmark = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")


def rendered(dot, kind):
    """The text of each "node" or "edge" that Graphviz draws. It must have no complaint."""
    done = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    assert done.stderr == b""
    shapes = ElementTree.fromstring(done.stdout).findall(f".//{{*}}g[@class='{kind}']")
    return sorted(" ".join(line.text for line in shape.findall("{*}text")) for shape in shapes)


def test_every_node_and_branch_of_a_tree_is_drawn():
    data = read_dataset("sample_data/tic_tac_toe.csv")
    tree = C45Classifier().fit(data.X, data.y).tree_
    assert len(rendered(tree_dot(tree), "node")) == tree.n_nodes > 100
    assert rendered(tree_dot(tree), "edge") == sorted(n.branch for n in tree.nodes() if n.depth)


@pytest.mark.parametrize("text", ['"]; a -> b [label="\\', "<b>&lt;\\N\\n", "größe {x|y} 表"])
def test_users_text_is_drawn_as_it_is(text):
    X = pd.DataFrame({text: [f"{text}u"] * 3 + [f"{text}v"] * 3})
    tree = C45Classifier().fit(X, [f"{text}0"] * 3 + [f"{text}1"] * 3).tree_
    dot = tree_dot(tree, {text: f"not {text}"})
    assert rendered(dot, "node") == [f"{text} not {text}", f"{text}0 (3)", f"{text}1 (3)"]
    assert rendered(dot, "edge") == [f"= {text}u", f"= {text}v"]
