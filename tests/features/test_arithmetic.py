"""Counts and arithmetic, against a reader of the documented grammar."""

import numpy as np
import pandas as pd
import pytest

from cifeatures.data.attributes import Binned, Nominal, Numeric
from cifeatures.data.validation import Examples
from cifeatures.features.arithmetic import Constant, Indicator, Number, Operation, folded
from cifeatures.features.expressions import And, Is, XOfN
from cifeatures.features.numeric import MAX_BANDS, MAX_CELLS, NumericFeature
from cifeatures.features.numeric import numbers_over as rows_of
from cifeatures.methods.problem import Candidate, Problem
from tests.features.formula_reader import number_from
from tests.features.random_features import random_arithmetic, random_table

ATTRIBUTES = (
    Binned("dose (mg)", ()),
    Binned("count", ()),
    Nominal("colour", ("red", "[blue]", "a + b")),
    Nominal("smoker", (0, 1)),
)
NUMBERS = [0, -0.0, 1, -3, 0.1, 7.25, 1e-300, 1e300, np.inf, -np.inf]
A, B = Number(Numeric("a")), Number(Numeric("b"))


def awkward_rows(rng):
    pools = [NUMBERS, NUMBERS, *(one.values for one in ATTRIBUTES[2:])]
    return pd.DataFrame(
        {one.name: rng.choice(pool, 40) for one, pool in zip(ATTRIBUTES, pools, strict=True)}
    )


def feature_of(expression, X, y=None):
    y = np.zeros(len(X), dtype=np.int32) if y is None else y
    return NumericFeature.of("F1", expression, X, y, ("no", "yes"))


def problem_of(**columns):
    X = pd.DataFrame(columns)
    return Problem.of(Examples(X, np.arange(len(X), dtype=np.int32) % 2, np.array([0, 1])))


def test_a_formula_read_by_the_grammar_gives_the_same_finite_numbers():
    rng = np.random.default_rng(0)
    X = awkward_rows(rng)
    expressions = [random_arithmetic(rng, ATTRIBUTES, depth=5) for _ in range(150)]
    for feature in (feature_of(one, X) for one in expressions if one.inputs):
        expected = [number_from(feature.formula, row) for row in X.to_dict("records")]
        assert feature.evaluate(X).tolist() == expected, feature.formula
        assert np.isfinite(np.array(expected, dtype=np.float32)).all()


def test_folding_never_changes_an_output():
    X = awkward_rows(np.random.default_rng(0))
    inputs = (Numeric("dose (mg)"), Numeric("count"), *ATTRIBUTES[2:])
    columns = dict(zip(X, rows_of(inputs, X).T, strict=True))
    n_shortened = 0
    for seed in range(500):
        plain, short = (
            random_arithmetic(np.random.default_rng(seed), ATTRIBUTES, 4, join)
            for join in (Operation, folded)
        )
        assert (plain.evaluate(columns) == short.evaluate(columns)).all(), (str(plain), str(short))
        n_shortened += len(str(short)) < len(str(plain))
    assert n_shortened > 100


def test_folding_removes_what_cancels():
    one, zero = folded(B, "/", B), folded(B, "-", B)
    assert folded(folded(one, "*", A), "+", zero) == A
    assert str(folded(folded(one, "+", one), "*", A)) == "a * 2"
    assert str(folded(A, "*", folded(B, "*", B))) == "b * b * a"
    p, q, r, s = (Indicator(Nominal(name, (0, 1)), frozenset({1})) for name in "pqrs")
    assert str(folded(folded(p, "+", q), "-", folded(r, "-", s))) == "[p] + [q] - [r] + [s]"


def test_a_missing_or_new_value_gives_missing_unless_a_zero_settles_it():
    red = Indicator(Nominal("colour", ("red", "blue")), frozenset({0}))
    X = pd.DataFrame({"a": [2, None, 2, 2], "colour": ["red", "blue", None, "green"]})
    outputs = feature_of(Operation(A, "/", red), X).evaluate(X)
    np.testing.assert_array_equal(outputs, [2, 1, np.nan, np.nan])
    product = feature_of(Operation(A, "*", red), X).evaluate(X)
    np.testing.assert_array_equal(product, [2, 0, np.nan, np.nan])


def test_a_small_truth_table_lists_every_complete_row_in_order_of_output():
    X = pd.DataFrame({"a": [3, 1, 3, 3, None], "b": [1, 5, 1, 2, 1]})
    feature = feature_of(Operation(A, "-", B), X, np.array([0, 1, 1, 1, 0]))
    assert feature.band_table()["n(yes)"].to_dict() == {-4: 1, 1: 1, 2: 1}
    table = feature.truth_table()
    assert list(table) == ["a", "b", "output", "n(no)", "n(yes)", "kind"]
    assert table.to_numpy().tolist() == [
        [1, 5, -4, 0, 1, "pure"],
        [3, 2, 1, 0, 1, "pure"],
        [3, 1, 2, 1, 1, "mixed"],
    ]


@pytest.mark.parametrize("n_rows", [300, 50_000])
def test_the_record_of_training_is_bounded_and_its_bands_count_every_row(n_rows):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, 2)), columns=["a", "b"])
    y = (X["a"] > X["b"]).to_numpy().astype(np.int32)
    feature = feature_of(Operation(A, "*", B), X, y)
    outputs, table = X["a"] * X["b"], feature.truth_table()
    assert len(table) == MAX_CELLS
    assert table["output"].iloc[[0, -1]].tolist() == [outputs.min(), outputs.max()]
    expected = pd.crosstab(pd.cut(outputs, [-np.inf, *feature.bands.thresholds, np.inf]), y)
    assert len(expected) == MAX_BANDS
    np.testing.assert_array_equal(feature.band_table(), expected)


def test_a_number_that_sorts_rows_as_an_earlier_one_or_its_own_column_does_is_dropped():
    problem = problem_of(a=[1.5, 2, 3, 4], b=[9, 0.5, 7, 2])
    expressions = [
        Operation(A, "*", Constant(-2)),
        Operation(A, "-", B),
        Operation(B, "-", A),
        Operation(A, "*", B),
        Operation(A, "/", A),
    ]
    features = problem.represent(map(Candidate, expressions)).features
    assert [feature.formula for feature in features] == ["a - b", "a * b"]


def test_an_x_of_n_counts_the_parts_that_hold():
    problem = problem_of(a=[1, 1, 0, 0, None], b=["x", "y", "y", "z", "x"])
    a, b = problem.attributes
    count = XOfN((Is(a, frozenset({1})), Is(b, frozenset({0})), Is(b, frozenset({0, 1}))))
    (feature,) = problem.represent([Candidate(count)]).features
    assert feature.formula == 'count(a, b != "z", b = "x")'
    np.testing.assert_array_equal(feature.evaluate(problem.X).astype(float), [3, 2, 1, 0, np.nan])
    for row in feature.truth_table().to_dict("records"):
        assert number_from(feature.formula, row) == row["output"]


def test_a_table_inside_a_formula_is_bracketed():
    a, b, c = (Nominal(name, (0, 1)) for name in "abc")
    parts = random_table(np.random.default_rng(0), (a, b)), Is(c, frozenset({1}))
    assert str(And(parts)) == "(table over a, b) and c"
    assert str(XOfN(parts)) == "count((table over a, b), c)"
