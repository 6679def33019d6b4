import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline

from cifeatures import MFE2GA, C45Classifier
from cifeatures.data.attributes import Binned, Nominal
from cifeatures.data.binning import MAX_CUTS, discretise, round_between
from cifeatures.data.cuts.scoring import Cut, CutScorer
from tests.data.thresholds import CONCEPTS, ceiling, sample


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("concept", CONCEPTS)
def test_thresholds_are_found_among_irrelevant_columns(concept, noise):
    for seed in range(3):
        attributes = discretise(*sample(concept, 600, seed, noise=noise))
        assert ceiling(attributes, concept) > 0.96
        assert all(attribute.n_levels == 2 for attribute in attributes[4:-1])


def test_random_labels_do_not_move_the_thresholds():
    moved = 0
    for seed in range(40):
        X, y = sample("centred XOR", 200, seed, noise=0.5)
        moved += discretise(X, y) != discretise(X, np.zeros_like(y))
    assert moved <= 1


def test_the_fallback_is_near_the_median():
    X, y = sample("centred XOR", 1000, 0, noise=0.5)
    for attribute in discretise(X, y)[:-1]:
        assert attribute.encode(X[attribute.name]).mean() == pytest.approx(0.5, abs=0.02)


def test_telling_missing_from_known_does_not_pay_for_a_threshold():
    X, y = sample("centred XOR", 400, 0, n_columns=4, noise=0.5)
    X.loc[(y == 1) & (X.index % 2 == 0), "x0"] = np.nan
    assert discretise(X, y) == discretise(X, np.zeros_like(y))


def test_xor_is_found_despite_missing_and_infinite_values():
    X, y = sample("off-centre XOR", 800, 0)
    X.loc[X.x0 > X.x0.quantile(0.95), "x0"] = np.inf
    X.loc[X.x1 < X.x1.quantile(0.05), "x1"] = -np.inf
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    assert ceiling(discretise(X, y), "off-centre XOR") > 0.98


def test_a_long_table_is_split_exactly_although_the_search_sees_a_sample():
    X, y = sample("off-centre XOR", 40_000, 0, n_columns=6)
    first, second, *_ = discretise(X, y)
    assert ((first.encode(X.x0) ^ second.encode(X.x1)) == y).all()


def test_a_rare_class_in_a_long_table_gets_its_threshold():
    X = pd.DataFrame(np.random.default_rng(0).random((60_000, 30))).add_prefix("x")
    y = (X.x3 > 0.9997).to_numpy().astype(np.int32)
    assert (discretise(X, y)[3].encode(X.x3) == y).all()


def test_a_smooth_boundary_gets_few_bins():
    X = pd.DataFrame(np.random.default_rng(0).random((4000, 2)), columns=["a", "b"])
    attributes = discretise(X, (X.a > X.b).to_numpy().astype(np.int32))
    assert [attribute.n_levels for attribute in attributes] == [MAX_CUTS + 1] * 2


def test_many_classes_may_have_a_bin_each():
    X = pd.DataFrame({"score": np.arange(800) % 80})
    (score,) = discretise(X, X.score.to_numpy(np.int32) // 10)
    assert score.thresholds == (9, 19, 29, 39, 49, 59, 69)


def test_iris_gets_its_well_known_cuts():
    X, y = load_iris(return_X_y=True, as_frame=True)
    width = discretise(X, y.to_numpy(np.int32))[3]
    assert width.thresholds[0] in (0.6, 0.8) and 1.6 <= width.thresholds[-1] < 1.8


def test_columns_that_need_no_search():
    X = pd.DataFrame(
        {
            "bit": [1, 0, 1, 0],
            "codes": pd.array([3, None, 1, 3], dtype="Int64"),
            "category": pd.Categorical(list("zzaa"), categories=list("zma")),
            "empty": np.nan,
            "constant": 0.25,
            "dosage": [0, 0.5, 1, 0.5],
            "infinite": [-np.inf, np.inf, np.nan, np.inf],
            "objects": pd.Series([0.5, None, 2.5, 2.5], dtype=object),
        }
    )
    assert discretise(X, np.array([0, 1, 0, 1], np.int32)) == (
        Nominal("bit", (0, 1)),
        Nominal("codes", (1, 3)),
        Nominal("category", ("z", "a")),
        Nominal("empty", ()),
        Binned("constant", ()),
        Binned("dosage", (0.2, 0.8)),
        Binned("infinite", (0,)),
        Binned("objects", (2,)),
    )


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.floats(), st.floats(width=16), st.integers(0, 3)), min_size=1))
def test_any_numbers_get_finite_thresholds_and_no_empty_bin(rows):
    table = pd.DataFrame(rows * 8, columns=["a", "b", "y"])
    for attribute in discretise(table[["a", "b"]], table.y.to_numpy(np.int32)):
        codes = attribute.encode(table[attribute.name])
        assert set(codes) - {-1} == set(range(attribute.n_levels))
        if table[attribute.name].min() > -1e308:
            assert np.isfinite(getattr(attribute, "thresholds", ())).all()


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(0.4987, 0.5012, 0.5), (30, 31, 30), (1.9, 3, 2), (-3, 90, 0), (1234, 1391, 1300),
     (2.4e-9, 2.61e-9, 2.5e-9), (-0.52, -0.5, -0.51), (1, math.nextafter(1, 2), 1)],
)  # fmt: skip
def test_round_between(low, high, expected):
    assert round_between(low, high) == expected


def test_the_scan_agrees_with_scoring_each_cut_in_turn():
    rng = np.random.default_rng(0)
    numbers = rng.integers(15, size=(4, 120)).astype(float)
    numbers[2, :20] = np.nan
    scorer = CutScorer(numbers, rng.integers(3, size=120).astype(np.int32))
    given_cuts = [Cut(0, 6.0), Cut(1, 3.0)]
    values, savings = scorer.best_cuts(given_cuts)
    for column in range(4):
        candidates = [*np.unique(numbers[column, 20:])[:-1], *([np.inf] if column == 2 else [])]
        bits = {value: scorer.bits([*given_cuts, Cut(column, value)]) for value in candidates}
        assert bits[values[column]] == pytest.approx(min(bits.values()))
        assert savings[column] == pytest.approx(scorer.bits(given_cuts) - min(bits.values()))


def test_a_method_finds_xor_of_thresholds_end_to_end():
    X, y = sample("centred XOR", 500, 0, n_columns=8)
    new_X, new_y = sample("centred XOR", 2000, 1, n_columns=8)
    X["empty"] = new_X["empty"] = np.nan
    model = make_pipeline(MFE2GA(random_state=0), C45Classifier()).fit(X, y)
    assert model.score(new_X, new_y) > 0.97


def test_a_threshold_does_not_fall_on_a_float32_value():
    assert round_between(float(np.float32(0.2)), float(np.float32(0.3))) == pytest.approx(0.25)
