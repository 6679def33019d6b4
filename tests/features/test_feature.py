import numpy as np
import pandas as pd
import pytest

from cifeatures.data.attributes import Binned, Nominal
from cifeatures.errors import DataError
from cifeatures.features.cells import all_cells
from cifeatures.features.expressions import Table
from cifeatures.features.feature import DiscreteFeature, tally_cells


@pytest.fixture
def feature():
    attributes = (Nominal("<b>colour", ("blue", "<i>red")), Binned("dose", (1.5,)))
    table = Table(attributes, all_cells(attributes), np.array([False, True, True, True]))
    rows, y = np.array([[0, 0], [0, 1], [0, 1], [1, 0], [-1, 0]]), np.array([0, 0, 1, 1, 1])
    return DiscreteFeature("F1", table, ("no", "yes"), *tally_cells(rows, y, 2), evidence=3.14)


def test_a_missing_or_new_value_gives_a_missing_output_unless_the_others_settle_it(feature):
    X = pd.DataFrame(
        {"<b>colour": ["blue", "blue", "green", None, "<i>red"], "dose": [1.5, 99, 1, 2, None]}
    )
    assert feature.evaluate(X).cat.codes.tolist() == [0, 1, -1, 1, 1]


def test_an_absent_column_is_named(feature):
    with pytest.raises(DataError, match="'dose'"):
        feature.evaluate(pd.DataFrame({"<b>colour": ["blue"]}))


def test_the_truth_table_counts_each_class_in_each_cell(feature):
    assert feature.truth_table().to_numpy().tolist() == [
        ["blue", "<= 1.5", 0, 1, 0, "pure"],
        ["blue", "> 1.5", 1, 1, 1, "mixed"],
        ["<i>red", "<= 1.5", 1, 0, 1, "pure"],
        ["<i>red", "> 1.5", 1, 0, 0, "unseen"],
    ]


def test_a_notebook_shows_the_formula_and_table_with_names_as_text(feature):
    html = feature._repr_html_()
    assert "<code>`&lt;b&gt;colour` = &quot;&lt;i&gt;red&quot; or dose &gt; 1.5</code>" in html
    assert "<td>mixed</td>" in html
    assert "<i>" not in html
    assert "<b>colour" not in html
