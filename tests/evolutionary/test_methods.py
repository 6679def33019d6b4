"""Each method on a concept that suits it, scored on rows that it never saw."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from cifeatures import GAP, GCI, GPCI, C45Classifier, Gabret, LarsenGA, OteroGP, RitthoffGA
from tests.mixed_table import mixed_table

each_method = pytest.mark.parametrize(
    "method", [GAP, GCI, GPCI, Gabret, LarsenGA, OteroGP, RitthoffGA]
)
each_seed = pytest.mark.parametrize("seed", range(3))
NAMES = list("abcdefghijkl")
BITS = pd.DataFrame(np.random.default_rng(0).integers(2, size=(1205, 12)), columns=NAMES)
NUMBERS = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (1205, 6)), columns=NAMES[:6])


def solved(method, X, y, seed):
    """The method fitted on 205 rows, if that lifts C4.5 to 97% on the others."""
    model = make_pipeline(method.set_params(random_state=seed), C45Classifier()).fit(
        X[:205], y[:205]
    )
    plain = C45Classifier().fit(X[:205], y[:205])
    assert plain.score(X[205:], y[205:]) < 0.97 <= model.score(X[205:], y[205:])
    return model[0]


@each_seed
def test_larsen_counts_the_votes_of_a_majority(seed):
    (feature,) = solved(LarsenGA(), BITS, BITS.loc[:, :"g"].sum(axis=1) > 3, seed).features_
    assert feature.attributes == tuple("abcdefg")
    assert feature.outputs == tuple(range(8))


@each_seed
def test_gpci_finds_a_term_of_a_dnf_in_each_part(seed):
    y = BITS.eval("a & b & c | d & e & f | g & h & i")
    formulas = {feature.formula for feature in solved(GPCI(), BITS, y, seed).features_}
    assert formulas == {"a and b and c", "d and e and f", "g and h and i"}


@each_seed
def test_gci_finds_parity_when_it_is_given_xor(seed):
    X, y = BITS.loc[:204, :"f"], BITS.loc[:204, :"d"].sum(axis=1) % 2
    (feature,) = GCI(operators="parity", random_state=seed).fit(X, y).features_
    assert feature.formula in ("odd(a, b, c, d)", "even(a, b, c, d)")


@each_seed
def test_otero_finds_a_curved_boundary(seed):
    (feature,) = solved(OteroGP(), NUMBERS, NUMBERS.eval("a * b > c"), seed).features_
    assert set(feature.attributes) == set("abc")


@each_seed
@pytest.mark.parametrize("method", [GAP, Gabret, RitthoffGA])
def test_the_set_methods_find_a_product_and_drop_the_other_columns(method, seed):
    fitted = solved(method(), NUMBERS, NUMBERS.eval("a * b > 0"), seed)
    assert {"a", "b"} <= set(fitted.features_[0].attributes)
    assert len(fitted.get_feature_names_out()) < 4


def test_gabrets_modules_run_alone():
    X, y = NUMBERS[:205], NUMBERS[:205].eval("c > 0")
    selected = Gabret(modules="select", random_state=0).fit(X, y)
    constructed = Gabret(modules="construct", stage_generations=1, random_state=0).fit(X, y)
    assert list(selected.get_feature_names_out()) == ["c"]
    assert constructed.representation_.kept == tuple(X)
    assert constructed.features_


@each_method
def test_a_rerun_limited_to_a_step_ends_as_that_step_did(method):
    X, y = mixed_table(120)
    whole = method(population_size=8, patience=2, random_state=0)
    snapshots = list(whole.search(X, y))
    assert [bool(snapshot.stop_reason) for snapshot in snapshots[:-1]] == [False] * (
        len(snapshots) - 1
    )
    assert snapshots[-1].stop_reason
    for snapshot in snapshots[1], snapshots[-3], snapshots[-1]:
        assert snapshot.best_fitness == pytest.approx(sum(snapshot.terms.values()))
        assert snapshot.best_fitness >= snapshot.mean_fitness - 1e-9
        rerun = clone(whole).set_params(**{whole.step_limit: snapshot.step}).fit(X, y)
        assert rerun.n_steps_ == snapshot.step
        pd.testing.assert_frame_equal(rerun.transform(X), snapshot.representation.apply(X))


@each_method
@pytest.mark.parametrize(
    "columns",
    [
        {"same": [1, 1, 1, 1], "empty": [np.nan] * 4},
        {"only": ["x", "y", None, "x"]},
        {"huge": [np.inf, -np.inf, 1e308, 0.5], "id": list("pqrs"), "empty": [None] * 4},
    ],
)
def test_a_table_with_little_to_offer_still_gives_columns(method, columns):
    X = pd.DataFrame(columns)
    smallest = method(population_size=2, max_size=3, max_generations=9, random_state=0)
    result = smallest.fit_transform(X, ["a", "b", "c", "a"])
    assert result.shape[0] == 4
    assert result.shape[1] >= 1
    assert not result.filter(like="F").isin([np.inf, -np.inf]).any(axis=None)


def test_of_a_wide_table_only_the_most_telling_attributes_are_searched():
    y = BITS.eval("c & f | k")
    *_, last = GCI(max_attributes=3, max_rows=100, max_generations=0, random_state=0).search(
        BITS, y
    )
    assert list(BITS.columns[last.attribute_shares > 0]) == ["c", "f", "k"]
    assert last.representation.kept == tuple(BITS)


def test_a_long_table_is_searched_on_a_sample_and_described_in_full():
    X = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (20_000, 3)), columns=NAMES[:3])
    (feature,) = OteroGP(max_rows=200, random_state=0).fit(X, X.eval("a * b > 0")).features_
    assert set(feature.attributes) == {"a", "b"}
    assert feature.band_counts.sum() == len(X)
