"""The scan and its kernels, against counting row by row."""

import threading
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from cifeatures import DataError, scan_interactions
from cifeatures.bitsets import (
    ClassLayout,
)
from cifeatures.information import CellCode
from cifeatures.interactions import screen
from cifeatures.interactions.labelled import LabelledTable, bits_by_chance
from cifeatures.interactions.tables import PackedTable


def naive_bits(codes, y, subset, code):
    cells = {}
    for cell, label in zip(map(tuple, codes[list(subset)].T), y, strict=True):
        cells.setdefault(cell, Counter())[label] += 1
    return sum(code.bits(counts.values()) for counts in cells.values())


def random_codes(seed, n_rows, n_classes):
    """Seven attributes of one to four values, two of them with gaps."""
    rng = np.random.default_rng(seed)
    codes = np.stack([rng.integers(n, size=n_rows) for n in (2, 3, 4, 1, 2, 3, 2)])
    codes[:2][rng.random((2, n_rows)) < 0.1] = -1
    y = np.where(rng.random(n_rows) < 0.5, codes[2] + codes[4], codes[5]) % n_classes
    return codes.astype(np.int32), y.astype(np.int32)


def planted(n_rows=600, n_columns=12, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(3, size=(n_rows, n_columns))).add_prefix("g")
    return X, ((X["g1"] + X["g4"] + X["g7"]) % 3 == 0) ^ (rng.random(n_rows) < 0.1)


@pytest.mark.parametrize(("n_rows", "n_classes"), [(20, 2), (128, 3), (700, 2), (900, 3)])
def test_packed_counting_equals_counting_rows(n_rows, n_classes):
    codes, y = random_codes(n_rows, n_rows, n_classes)
    table = PackedTable.of(
        codes, ClassLayout.of([np.flatnonzero(y == c) for c in range(n_classes)])
    )
    code = CellCode.entropy(n_rows, penalty=0.7)
    for order in (1, 2, 4):
        subsets = list(combinations(range(7), order))
        expected = [naive_bits(codes, y, subset, code) for subset in subsets]
        assert table.subset_bits(np.array(subsets), code) == pytest.approx(expected)


@pytest.mark.parametrize("order", [2, 3, 4, 5])
@pytest.mark.parametrize("top", [1, 100])
def test_the_screen_equals_scoring_every_split_of_every_subset(order, top, monkeypatch):
    monkeypatch.setattr(screen, "FIRST_BATCH", 2)  # so that the bound has subsets to skip
    codes, y = random_codes(order, 300, 3)
    code = CellCode.entropy(300, bits_by_chance(y))

    def told(subset):
        return naive_bits(codes, y, (), code) - naive_bits(codes, y, subset, code)

    def interaction(subset):
        parts = (part for size in range(1, order) for part in combinations(subset, size))
        rests = ((part, sorted(set(subset) - set(part))) for part in parts)
        return told(subset) - max(max(told(a), 0) + max(told(b), 0) for a, b in rests)

    table = PackedTable.of(codes, ClassLayout.of([np.flatnonzero(y == c) for c in range(3)]))
    *_, (_, ranking) = screen.most_interacting(table, order, code, top, 1)
    expected = sorted(map(interaction, combinations(range(7), order)), reverse=True)[:top]
    assert [-cost for cost, _ in ranking] == pytest.approx(expected)
    found = scan_interactions(pd.DataFrame(codes.T).replace(-1, np.nan), y, order, top)
    subsets = [tuple(map(int, names)) for names in found["attributes"]]
    assert found["total_bits"].tolist() == pytest.approx(list(map(told, subsets)))


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.97, 0.03), (0.5, 0.3, 0.2)])
def test_random_labels_tell_nothing_on_average_however_many_cells(shares):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(8, size=(400, 25)))
    found = scan_interactions(X, rng.choice(len(shares), 400, p=shares), order=2, top=300)
    assert abs(found["total_bits"].mean()) < 4  # uncorrected, it is 35 to 110 bits


def test_an_interaction_outranks_stronger_attributes_that_work_alone():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(2, size=(2000, 6)), columns=list("abcdef"))
    chance = 0.05 + 0.35 * X["a"] + 0.35 * X["b"] + 0.2 * (X["c"] ^ X["d"])
    assert scan_interactions(X, rng.random(2000) < chance, order=2)["attributes"][0] == ("c", "d")


def test_only_the_planted_triple_is_significant():
    found = scan_interactions(*planted(), top=5, n_permutations=39, random_state=0)
    assert found["attributes"][0] == ("g1", "g4", "g7")
    assert found["p_value"][0] == 1 / 40
    assert found["p_value"][1:].min() > 0.05


def test_blocks_and_workers_do_not_change_the_result(monkeypatch):
    whole = scan_interactions(*planted())
    monkeypatch.setattr(screen, "BLOCK_WORK", 1e5)
    pd.testing.assert_frame_equal(scan_interactions(*planted(), n_jobs=2), whole)
    with parallel_config(backend="loky"):
        pd.testing.assert_frame_equal(scan_interactions(*planted(), n_jobs=2), whole)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_progress_rises_to_one_and_cancelling_keeps_the_best_so_far(n_jobs, monkeypatch):
    monkeypatch.setattr(screen, "BLOCK_WORK", 1e4)
    shares, cancel = [], threading.Event()
    assert scan_interactions(*planted(), n_jobs=n_jobs, progress=shares.append).attrs["complete"]
    assert len(shares) > 10 and shares == sorted(shares) and shares[-1] == 1

    def stop_at_once(share):
        shares.append(share)
        cancel.set()

    shares.clear()
    options = {"progress": stop_at_once, "cancel": cancel, "n_permutations": 5}
    found = scan_interactions(*planted(), n_jobs=n_jobs, **options)
    assert len(shares) == 1 and len(found) > 0
    assert not found.attrs["complete"] and "p_value" not in found


@pytest.mark.parametrize(
    ("n_columns", "options", "message"),
    [
        (12, {"order": 6}, "2, 3, 4 or 5"),
        (12, {"top": 0}, "top must be"),
        (12, {"n_jobs": 0}, "n_jobs"),
        (2, {}, "too few"),
        (1000, {"order": 5}, "hours"),
    ],
)
def test_bad_requests_are_refused(n_columns, options, message):
    X = np.random.default_rng(0).integers(3, size=(50, n_columns))
    with pytest.raises(DataError, match=message):
        scan_interactions(X, X[:, 0] % 2, **options)


def test_a_column_of_ids_is_named():
    X, y = planted()
    found = scan_interactions(X.assign(id=X.index.astype(str)), y)
    assert found["attributes"][0] == ("g1", "g4", "g7")
    assert "600 values" in found.attrs["left_out"]["id"]


def test_a_strong_pair_is_not_hidden_among_triples():
    X, _ = planted()
    y = X["g2"] == X["g9"]
    found = scan_interactions(X, y, 3, min_order=2, n_permutations=19, random_state=0)
    assert found["attributes"][0] == ("g2", "g9") and found.attrs["n_subsets"] == 66 + 220
    assert found["p_value"][0] == 0.05 < found["p_value"][1]


def test_interaction_bits_are_the_likelihood_ratio_against_logistic_regression():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=(6000, 3))
    x[:, 1] = np.where(rng.random(6000) < 0.5, x[:, 0], x[:, 1])
    y = rng.random(6000) < expit(x @ [1.5, -1, 1] + 1.5 * x[:, 0] * x[:, 1] - 1)
    losses = [
        log_loss(y, LogisticRegression(C=1e6).fit(design, y).predict_proba(design), normalize=False)
        for design in (x, np.column_stack([x, x[:, 0] * x[:, 1]]))
    ]
    ours = LabelledTable.of(x, y).interaction_bits((0, 1))
    assert ours == pytest.approx((losses[0] - losses[1]) / np.log(2), rel=0.15)
