import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from cifeatures import MFE2GA, C45Classifier
from cifeatures.dashboard.karnaugh import gray_order, karnaugh_map
from cifeatures.data.attributes import Nominal
from cifeatures.data.concepts import MONKS_1
from cifeatures.palette import class_colours
from cifeatures.trees.drawing import MAX_NODES, tree_svg


def test_neighbours_on_a_map_differ_in_one_attribute():
    order = gray_order([Nominal("a", (0, 1)), Nominal("b", (0, 1, 2)), Nominal("c", (0, 1))])
    assert len(set(order)) == 12
    assert all(np.not_equal(one, other).sum() == 1 for one, other in pairwise(order))


def test_a_map_shows_each_cells_output_and_class_counts():
    rows = MONKS_1.all_rows().sample(150, random_state=0)
    method = MFE2GA(random_state=0).fit(rows.drop(columns="class"), rows["class"])
    feature = next(one for one in method.features_ if one.formula == "head = body")
    cells = re.findall(
        r">(\d)</b><br>(\d+) : (\d+)", karnaugh_map(feature, {}, class_colours([0, 1]))
    )
    counts = pd.crosstab([rows["head"], rows["body"]], rows["class"])
    expected = [
        (int(head == body), *n)
        for (head, body), n in zip(counts.index, counts.to_numpy(), strict=True)
    ]
    assert [tuple(map(int, cell)) for cell in cells] == expected


def noisy_tree(n_rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(["<a>", "b & c", "a much longer value"], (n_rows, 8)))
    return C45Classifier(prune=False).fit(X, rng.integers(3, size=n_rows)).tree_


def boxes(svg):
    for node in ElementTree.fromstring(svg).findall("{*}g"):
        x, y = map(float, re.findall(r"[\d.]+", node.get("transform")))
        outline = node.find("{*}rect")
        yield x, y, x + float(outline.get("width")), y + float(outline.get("height"))


def test_every_node_of_a_large_tree_is_drawn_and_none_overlap():
    tree = noisy_tree(400)
    drawn = list(boxes(tree_svg(tree, {"0": "a long formula " * 9})))
    assert len(drawn) == tree.n_nodes > 100
    for one, other in combinations(drawn, 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]


def test_a_huge_tree_is_cut_short_and_says_so():
    svg = tree_svg(noisy_tree(6000))
    assert 100 < len(list(boxes(svg))) <= MAX_NODES
    assert "⋯" in svg
