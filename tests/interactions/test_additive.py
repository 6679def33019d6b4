"""Interaction against addition, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import chi2
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from benchmarks.honesty import additive_table, drawn
from cifeatures import C45Classifier, FeatureConstructor, ScorecardClassifier, scan_interactions
from cifeatures.interactions.additive import log_p_value
from cifeatures.methods.registry import METHODS


def searched(X, y, **settings):
    return FeatureConstructor(random_state=0, patience=2, **settings).fit(X, y)


def interactions(X, y):
    return [
        set(feature.attributes) for feature in searched(X, y).features_ if feature.is_interaction
    ]


def bits(n_rows, n_columns, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.integers(2, size=(n_rows, n_columns))).add_prefix("a"), rng


@pytest.mark.parametrize(("gain", "freedom"), [(0, 1), (3.2, 1), (40, 5), (690, 2)])
def test_p_values_are_chi_squared_also_past_the_smallest_float(gain, freedom):
    assert log_p_value(gain, freedom) == pytest.approx(chi2.logsf(2 * gain, freedom))
    assert log_p_value(5000, 2) == pytest.approx(-5000)


def test_effects_that_add_are_seldom_called_an_interaction():
    rng, by_search, by_scan = np.random.default_rng(0), 0, 0
    for kind in ("bits", "straight", "curved", "mixed"):
        for n_rows, correlation in ((300, 0), (2500, 0.6)):
            X, log_odds = additive_table(kind, n_rows, correlation, rng, n_columns=10)
            y = drawn(log_odds, rng)
            by_search += bool(interactions(X, y))
            scan = scan_interactions(X, y, 2, 1, n_permutations=19, random_state=0)
            by_scan += scan["p_value"][0] <= 0.05
    assert by_search <= 1 and by_scan <= 1


@pytest.mark.parametrize("kind", ["bits", "straight"])
@pytest.mark.parametrize("names", [["x1", "x9"], ["x0", "x4", "x12"]])
def test_a_parity_among_main_effects_is_named_exactly(kind, names):
    rng = np.random.default_rng(1)
    X, log_odds = additive_table(kind, 1500, 0, rng)
    y = drawn(log_odds + 1.2 * ((X[names] > 0).sum(axis=1) % 2) - 0.6, rng)
    assert interactions(X, y) == [set(names)]
    assert scan_interactions(X, y, 3, min_order=2)["attributes"][0] == tuple(names)


def test_an_effect_that_only_one_group_has_reads_as_an_and():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.uniform(20, 70, 3000), "weight": rng.normal(80, 15, 3000).round()})
    X["drinks"] = rng.choice(["no", "yes"], 3000, p=[0.7, 0.3])
    y = drawn(0.04 * (X.age - 45) - 2 + 4 * ((X.drinks == "yes") & (X.weight > 85)), rng)
    best = searched(X, y).features_[0]
    assert best.is_interaction and set(best.attributes) == {"weight", "drinks"}
    assert "odd" not in best.formula and "even" not in best.formula


def test_a_gap_can_be_one_of_a_features_tests():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"pay": rng.random(1500), "urban": rng.integers(2, size=1500)})
    X["pay"] = X.pay.mask(rng.random(1500) < 0.4)
    y = drawn(3 * (X.pay.isna() ^ X.urban) - 1.5, rng)
    assert any("pay is" in f.formula and f.is_interaction for f in searched(X, y).features_)


@pytest.mark.parametrize("flips", [0, 0.1])
def test_a_majority_helps_the_tree_and_its_effects_add_up(flips):
    X, rng = bits(2600, 15)
    y = X.iloc[:, :7].sum(axis=1) >= 4
    search = searched(X[:600], y[:600] ^ (rng.random(600) < flips))
    assert [(f.formula[:13], f.kind) for f in search.features_] == [
        ("at least 4 of", "effects add up")
    ]
    tree = C45Classifier().fit(search.transform(X[:600]), y[:600])
    assert tree.score(search.transform(X[600:]), y[600:]) == 1


@pytest.mark.parametrize("method", METHODS.values())
def test_every_method_tells_an_xor_from_noise(method):
    X, rng = bits(200, 10)
    assert not any(
        f.is_interaction for f in method(random_state=0).fit(X, rng.integers(2, size=200)).features_
    )
    X = X.iloc[:, :4]
    assert method(random_state=0).fit(X, X.a0 ^ X.a1).features_[0].is_interaction is True


def test_an_xor_with_one_positive_in_500():
    X, rng = bits(140_000, 12)
    rule = (X.a3 ^ X.a7).to_numpy()
    y = rng.random(len(X)) < np.where(rule, 0.0039, 0.0001)
    model = make_pipeline(FeatureConstructor(random_state=0, patience=1), ScorecardClassifier())
    chances = model.fit(X[:40_000], y[:40_000]).predict_proba(X[40_000:])[:, 1]
    assert roc_auc_score(y[40_000:], chances) > roc_auc_score(y[40_000:], rule[40_000:]) - 0.03


@pytest.mark.parametrize(("n_values", "partner"), [(70, 2), (70, 6), (300, 2)])
def test_an_xor_with_a_column_of_many_values(n_values, partner):
    X, rng = bits(40 * n_values, 6)
    shop, other = rng.integers(n_values, size=len(X)), rng.integers(partner, size=len(X))
    X = X.assign(shop=[f"s{name}" for name in shop], other=[f"o{name}" for name in other])
    y = rng.integers(2, size=n_values)[shop] ^ (other % 2)
    search = searched(X[::2], y[::2])
    assert (
        set(search.features_[0].attributes) == {"shop", "other"}
        and search.features_[0].is_interaction
    )
    tree = C45Classifier().fit(search.transform(X[::2]), y[::2])
    assert tree.score(search.transform(X[1::2]), y[1::2]) > 0.98
    assert list(search.left_out_) == ["shop"]


def test_columns_with_weak_effects_stay_beside_a_feature():
    """As in text: many rare words each tell a little."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame((rng.random((4000, 300)) < 0.04).astype(int)).add_prefix("w")
    y = rng.random(4000) < expit(X.iloc[:, :80].to_numpy() @ rng.choice([-2.0, 2.0], 80))
    model = make_pipeline(FeatureConstructor(random_state=0, patience=2), ScorecardClassifier())
    scores = [
        learner.fit(X[:2500], y[:2500]).score(X[2500:], y[2500:])
        for learner in (model, ScorecardClassifier())
    ]
    assert scores[0] > scores[1] - 0.015
