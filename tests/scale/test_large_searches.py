"""What the methods do past their limits, and the fast routines that large tables rely on."""

import gc
import weakref
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from cifeatures import FLIP, MFE2GA, DataError, FeatureConstructor
from cifeatures.bitsets import count_pairs, pack
from cifeatures.data.attributes import MISSING
from cifeatures.data.binning import discretise
from cifeatures.features.feature import tally_cells
from cifeatures.methods import conditions
from cifeatures.methods.constructor import tuning
from cifeatures.methods.mfe2ga import method as mfe2ga
from cifeatures.methods.problem import Problem
from cifeatures.parallel.stopping import Cancelled, cancel_scope


def bits(n_rows, n_columns=8):
    X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(n_rows, n_columns)))
    return X.add_prefix("a")


@pytest.mark.parametrize("density", [0, 0.001, 0.5])
def test_count_pairs_is_a_product_of_truths(density):
    rng = np.random.default_rng(0)
    sets, others = rng.random((2, 3, 5000)) < density, rng.random((4, 5000)) < 0.5
    assert (count_pairs(pack(sets), pack(others)) == sets.astype(int) @ others.T).all()


@pytest.mark.parametrize("n_columns", [3, 70])  # 70 columns overflow one number a cell
def test_a_tally_keeps_the_fullest_cells(n_columns):
    rng = np.random.default_rng(0)
    rows = rng.integers(3, size=(40, n_columns), dtype=np.int32)[rng.geometric(0.1, 900) % 40]
    rows[::9, 1], y = MISSING, rng.integers(3, size=900)
    complete = [(tuple(row), label) for row, label in zip(rows, y, strict=True) if min(row) >= 0]
    by_class, sizes = Counter(complete), Counter(cell for cell, _ in complete)
    fullest = sorted(sorted(sorted(sizes), key=lambda cell: -sizes[cell])[:10])
    cells, counts = tally_cells(rows, y, 3, max_cells=10)
    assert list(map(tuple, cells)) == fullest
    assert counts.tolist() == [[by_class[cell, label] for label in range(3)] for cell in fullest]


def test_binning_can_be_cancelled():
    X = pd.DataFrame(np.random.default_rng(0).random((200, 3)))
    answers = iter([False] * 10 + [True])  # by then it is searching for cuts
    with pytest.raises(Cancelled), cancel_scope(lambda: next(answers)):
        discretise(X, (X[0] > 0.5).to_numpy(np.int32))


def test_a_strong_signal_is_searched_on_fewer_rows(monkeypatch):
    monkeypatch.setattr(tuning, "ROWS_IF_MANY_NODES", 1000)
    X = bits(6000, 12)
    majority = FeatureConstructor(random_state=0).fit(X, X.iloc[:, :9].sum(axis=1) > 4).features_[0]
    parity = FeatureConstructor(random_state=0).fit(X, X.iloc[:, :5].sum(axis=1) % 2).features_[0]
    assert majority.formula.startswith("at least 5 of") and len(majority.attributes) == 9
    assert majority.evidence < 1000 < 5000 < parity.evidence  # at most a bit for each row read
    assert majority.seen_counts.sum() == 6000


@pytest.mark.parametrize("limit", [None, "rows", "classes"])
def test_only_an_expensive_search_runs_out_of_work(monkeypatch, limit):
    monkeypatch.setattr(tuning, "MIN_NODE_BUDGET", 0)
    monkeypatch.setattr(tuning, "NODES_PER_CHILD", 1)
    if limit == "rows":
        monkeypatch.setattr(tuning, "ROWS_IF_MANY_NODES", 1000)
    elif limit == "classes":
        monkeypatch.setattr(tuning, "MAX_CLASSES", 2)
    X = bits(3000, 10)
    y = (X.sum(axis=1) + np.random.default_rng(1).random(3000) * 1.2 - 0.1).clip(4, 6).astype(int)
    *_, last = FeatureConstructor(random_state=0, max_generations=3).search(X, y)
    assert (last.step, "work allowed" in last.stop_reason) == ((1, True) if limit else (3, False))


def test_pooled_classes_keep_every_column(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_CLASSES", 2)
    X = bits(600)
    y = np.where(X.a0 ^ X.a1 ^ X.a2, 0, 1 + X.a7)
    fitted = FeatureConstructor(random_state=0).fit(X, y)
    assert fitted.features_[0].attributes == ("a0", "a1", "a2")
    assert "a7" in fitted.transform(X)


def test_the_table_is_freed_without_the_collector():
    X = bits(300)
    gc.collect()
    gc.disable()
    try:
        known = weakref.WeakSet(held for held in gc.get_objects() if type(held) is Problem)
        FeatureConstructor(random_state=0).fit(X, X.a0 ^ X.a1)
        assert [
            held for held in gc.get_objects() if type(held) is Problem and held not in known
        ] == []
    finally:
        gc.enable()


def test_mfe2ga_searches_a_sample_and_counts_every_row(monkeypatch):
    monkeypatch.setattr(mfe2ga, "MAX_ROWS", 200)
    X = bits(2000, 5)
    feature = MFE2GA(random_state=0, max_generations=30).fit(X, X.a1 ^ X.a3).features_[0]
    assert feature.formula == "odd(a1, a3)" and feature.seen_counts.sum() == 2000


def test_mfe2ga_refuses_a_population_that_would_not_fit():
    X = bits(20, 1000)
    with pytest.raises(DataError, match="at most 50,000"):
        MFE2GA(population_size=10_000, max_subsets=10).fit(X, X.a0)


def test_a_denied_value_among_very_many_does_not_list_the_others(monkeypatch):
    X = bits(400, 2).assign(town=pd.Categorical(np.arange(400) % 8))
    y = (X.town != 3) & (X.a0 == 1)
    listing = FLIP(1).fit(X, y)
    monkeypatch.setattr(conditions, "MAX_LISTED_VALUES", 4)
    denying = FLIP(1).fit(X, y)
    assert denying.features_[0].formula == listing.features_[0].formula == "a0 and town != 3"
    assert list(FLIP(1).search(X, y))[-1].beam[0][0] == "a0 and not (town = 3)"
    pd.testing.assert_frame_equal(denying.transform(X), listing.transform(X))
