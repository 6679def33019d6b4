import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from cifeatures import MFE2GA, C45Classifier, FeatureConstructor, ScorecardClassifier
from cifeatures.dashboard.charts.karnaugh import gray_order, karnaugh_map
from cifeatures.data.attributes import Nominal
from cifeatures.data.concepts import MONKS_1
from cifeatures.data.dataset import Dataset
from cifeatures.evaluation.rates import Rates
from cifeatures.palette import class_colours
from cifeatures.pictures.rates import map_svg
from cifeatures.pictures.scorecard import card_svg
from cifeatures.trees.drawing import MAX_NODES, tree_svg


def test_neighbours_on_a_map_differ_in_one_attribute():
    order = gray_order([Nominal("a", (0, 1)), Nominal("b", (0, 1, 2)), Nominal("c", (0, 1))])
    assert len(set(order)) == 12
    assert all(np.not_equal(cell, other).sum() == 1 for cell, other in pairwise(order))


def test_a_map_shows_each_cells_output_and_class_counts():
    rows = MONKS_1.all_rows().sample(150, random_state=0)
    method = MFE2GA(random_state=0).fit(rows.drop(columns="class"), rows["class"])
    feature = next(found for found in method.features_ if found.formula == "head = body")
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


def nodes(svg):
    return ElementTree.fromstring(svg).findall(".//{*}g[@class='node']")


def boxes(svg):
    for node in nodes(svg):
        x, y = map(float, re.findall(r"[\d.]+", node.get("transform")))
        outline = node.find("{*}rect")
        yield x, y, x + float(outline.get("width")), y + float(outline.get("height"))


def n_folded(svg):
    return sum(int(n.replace(",", "")) for n in re.findall(r">\+ ([\d,]+) nodes<", svg))


def test_every_node_of_a_large_tree_is_drawn_and_none_overlap():
    tree = noisy_tree(400)
    drawn = list(boxes(tree_svg(tree, {"0": "a long formula " * 9})))
    assert len(drawn) == tree.n_nodes > 100
    for a, b in combinations(drawn, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_a_huge_tree_is_cut_short_and_says_by_how_much():
    tree = noisy_tree(6000)
    svg = tree_svg(tree)
    assert 100 < len(nodes(svg)) <= MAX_NODES < len(nodes(svg)) + n_folded(svg) == tree.n_nodes


@pytest.mark.parametrize("room", [(330, 380), (610, 380), (1000, 620)])
def test_the_top_of_a_tree_fills_its_room_and_a_folded_node_opens(room):
    tree = noisy_tree(400)
    svg = tree_svg(tree, room=room)
    width, height = (int(ElementTree.fromstring(svg).get(side)) for side in ("width", "height"))
    assert width <= room[0] and 0.7 * room[1] < height <= room[1]
    assert len(nodes(svg)) + n_folded(svg) == tree.n_nodes
    folded = next(node for node in nodes(svg) if " nodes" in "".join(node.itertext()))
    opened = tree_svg(tree, room=room, toggled=[int(folded.get("data-node"))])
    assert len(nodes(opened)) == len(nodes(svg)) + 3
    assert len(nodes(tree_svg(tree, room=room, toggled=[0]))) == 1


STRAY_TEXT = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
  const frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll("text")]
  const boxes = texts.map((text) => text.getBoundingClientRect())
  const overlap = (a, b) => a !== b && Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3
  return texts.filter((_, i) => boxes[i].left < frame.left || boxes[i].right > frame.right
    || boxes[i].top < frame.top || boxes[i].bottom > frame.bottom
    || boxes.some((other) => overlap(boxes[i], other))).map((text) => text.textContent)
})"""


def test_no_text_leaves_its_picture_or_covers_other_text(browser):
    rows = MONKS_1.all_rows().map(lambda value: f"{value} WIDE_and very long Value")
    rows = rows.add_suffix(" with_a_NameThatGoesOn and on")
    data = Dataset(rows.iloc[:, :-1], rows.iloc[:, -1], "robots")
    features = FeatureConstructor(random_state=0).fit(data.X, data.y).features_
    card, tree = ScorecardClassifier().fit(data.X, data.y).card_, noisy_tree(400)
    rates, colours = Rates(data, card), class_colours(card.classes)
    maps = [next(rates.of_feature(feature)) for feature in features]
    maps += [rates.of_columns(data.X.columns[4 - n : 5], []) for n in range(5)]
    pictures = [map_svg(rates, colours) for rates in maps] + [card_svg(card, data.target)]
    pictures += [tree_svg(tree, {"0": "MW " * 99}, room=(n, 500)) for n in (330, 1000)]
    with browser.new_page() as page:
        page.set_content("".join(pictures))
        assert page.evaluate(STRAY_TEXT) == []
        page.set_content(pictures[0].replace('font-size="13"', 'font-size="30"'))
        assert page.evaluate(STRAY_TEXT)  # so the check can fail
