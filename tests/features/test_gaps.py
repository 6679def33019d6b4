"""A feature has a value whenever the known columns settle it."""

import numpy as np
import pandas as pd
import pytest

from cifeatures import C45Classifier
from cifeatures.data.attributes import Binned, Nominal, Numeric
from cifeatures.data.validation import check_examples
from cifeatures.exports.function import pandas_function
from cifeatures.features import three_valued
from cifeatures.features.editing import Draft
from cifeatures.features.expressions import IsMissing, Or, Table, XOfN
from cifeatures.features.gaps import settled_codes
from cifeatures.features.parsing import parse_condition, parse_feature
from cifeatures.methods.problem import Candidate, Problem
from tests.features.naive import settled
from tests.features.random_features import random_attributes, tangled_expression
from tests.features.test_minimal import multiplexer

X = pd.DataFrame(
    {
        "a": [0, 0, 1, 1, 1, 0, None, None],
        "b": [0, 1, 0, 1, None, None, 1, None],
        "age": [30, None, 50, None, 20, 61.5, None, 45],
        "cabin": ["C1", None, "C2", None, "missing", "C1", None, "C2"],
    }
)
Y = pd.Series([0, 1, 1, 1, 1, 0, 1, 0], name="y")
PROBLEM = Problem.of(check_examples(C45Classifier(), X, Y))


def feature_of(text):
    attributes = [*PROBLEM.attributes, Binned("age", (40.0,))]
    return PROBLEM.represent([Candidate(parse_feature(text, attributes))]).features[0]


@pytest.mark.parametrize(
    ("text", "row", "expected"),
    [
        ("a or b", [1, -1], 1),
        ("a or b", [0, -1], -1),
        ("a and b", [-1, 0], 0),
        ("odd(a, b)", [1, -1], -1),
        ("at least 2 of (a, b, c)", [1, -1, 1], 1),
        ("(a and b) or (not a and c)", [-1, 1, 1], 1),
        ("(a and b) or (not a and c)", [-1, 1, 0], -1),
        ("a < b", [-1, 0], 0),
        ("a is missing or a", [-1], 1),
        ("a is not missing and a", [-1], 0),
        ("a is missing and a", [-1], -1),
    ],
)
def test_what_is_settled(text, row, expected):
    assert settled_codes(parse_condition(text), np.array([row])).tolist() == [expected]


def test_random_expressions_agree_with_trying_every_value(monkeypatch):
    monkeypatch.setattr(three_valued, "MAX_PATHS", 10)
    rng, found = np.random.default_rng(0), []
    for number in range(120):
        attributes = random_attributes(rng, rng.integers(2, 5))
        expression = tangled_expression(rng, attributes, depth=2)
        if number % 5 == 0:
            expression = XOfN((expression, tangled_expression(rng, attributes, depth=1)))
        rows = np.array([rng.integers(-2, one.n_levels, 12) for one in expression.inputs]).T
        expected = [settled(expression, row) for row in rows.tolist()]
        assert settled_codes(expression, rows).tolist() == expected, str(expression)
        found += np.array(expected)[(rows < 0).any(axis=1)].tolist()
    assert min(map(found.count, (-1, 0, 1))) > 150


def test_a_table_of_classes_is_settled_where_its_cells_agree():
    attributes = Nominal("a", (0, 1)), Nominal("b", (0, 1, 2))
    cells = np.array([[0, 0], [0, 1], [0, 2], [1, 0], [1, 1]])
    table = Table(attributes, cells, np.array([2, 2, 2, 2, 0]), default=1)
    rows = np.array([[0, -1], [1, -1], [-1, 0], [-1, 2], [-1, -1]])
    assert settled_codes(table, rows).tolist() == [2, -1, 2, -1, -1]


def test_a_multiplexer_needs_only_its_address_and_the_addressed_bit():
    expression = multiplexer(7)
    rows = pd.DataFrame(-1, range(4), [f"x{i}" for i in range(135)])
    rows.iloc[:3, :7], rows.iloc[3, 7:] = 0, 1
    rows.loc[0, "x7"], rows.loc[1, "x7"], rows.loc[2, "x8"] = 1, 0, 1
    codes = rows[[one.name for one in expression.inputs]].to_numpy()
    assert settled_codes(expression, codes).tolist() == [1, 0, -1, 1]


def test_the_truth_table_counts_the_rows_that_are_settled():
    assert feature_of("a or b").truth_table().to_numpy().tolist() == [
        [0, 0, 0, 1, 0, "pure"],
        [0, 1, 1, 0, 1, "pure"],
        [1, 0, 1, 0, 1, "pure"],
        [1, 1, 1, 0, 1, "pure"],
        ["missing", 1, 1, 0, 1, "pure"],
        [1, "missing", 1, 0, 1, "pure"],
    ]


def test_a_column_that_is_tested_for_gaps_has_a_missing_level():
    table = feature_of("age is missing and a").truth_table()
    assert table.iloc[:4, :3].to_numpy().tolist() == [
        ["any", 0, 0],
        ["any", 1, 0],
        ["missing", 0, 0],
        ["missing", 1, 1],
    ]
    levels = feature_of("cabin is missing").truth_table()["cabin"]
    assert levels.tolist() == ["C1", "C2", "missing", "missing_"]


def test_a_number_needs_no_thresholds_to_be_missing():
    test = parse_feature("age IS  NOT missing", [Numeric("age")])
    assert str(test) == "age is not missing"
    both = Or((parse_feature("age > 40", [Binned("age", (40.0,))]), IsMissing(Numeric("age"))))
    features = PROBLEM.represent(map(Candidate, [test, both])).features
    assert features[0].evaluate(X).tolist() == X["age"].notna().tolist()
    assert features[1].evaluate(X).tolist() == [0, 1, 1, 1, 0, 1, 1, 1]


def test_a_new_value_is_unknown_but_not_missing():
    features = [feature_of("cabin is missing"), feature_of('cabin is missing or cabin = "C1"')]
    new = pd.DataFrame({"cabin": ["C1", "C2", "D9", None, "?", "NA"]})
    for feature, expected in zip(features, ([0, 0, 0, 1, 1, 1], [1, 0, -1, 1, 1, 1]), strict=True):
        assert feature.evaluate(new).cat.codes.tolist() == expected
        exec(pandas_function([feature]), module := {})
        assert module["add_features"](new)["F1"].cat.codes.tolist() == expected


def test_the_words_of_the_test_are_still_names_of_columns():
    expression = parse_condition("missing and is or is is missing")
    assert str(expression) == "(missing and is) or is is missing"


def test_an_edit_changes_which_rows_are_counted():
    draft = Draft.of(PROBLEM.represent([Candidate(feature_of("a or b").expression)]), X, Y)
    edited = draft.with_cells(0, {1: 0}).entries[0].feature
    assert edited.formula == "a"
    assert edited.truth_table().filter(like="n(").to_numpy().sum() == X["a"].notna().sum()
    assert edited.evaluate(X).isna().tolist() == X["a"].isna().tolist()
