"""FeatureConstructor on concepts with a known answer, and its controls."""

import time

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from cifeatures import C45Classifier, FeatureConstructor
from cifeatures.data.concepts import MONKS_1, MONKS_2, PAPER_CONCEPTS, multiplexer, parities, span
from cifeatures.exports.model import Model
from cifeatures.exports.saved import model_from_json, model_to_json
from cifeatures.interactions import screen
from cifeatures.methods.constructor import estimator, tuning


def drawn(concept, n_rows, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    rows = concept.draw(n_rows, rng)
    return rows.drop(columns="class"), rows["class"] ^ (rng.random(n_rows) < noise)


def table(n_rows, n_columns, n_levels, seed=0):
    x = np.random.default_rng(seed).integers(n_levels, size=(n_rows, n_columns))
    return pd.DataFrame(x).add_prefix("a")


def accuracy(X, y, n_rows):
    model = make_pipeline(FeatureConstructor(random_state=0), C45Classifier())
    return model.fit(X[:n_rows], y[:n_rows]).score(X[n_rows:], y[n_rows:])


def fit(X, y, **settings):
    return FeatureConstructor(random_state=0, **settings).fit(X, y)


@pytest.fixture(scope="module")
def hard():
    """Seeding alone does not solve this."""
    X = table(2205, 12, 2)
    outputs = np.random.default_rng(1).integers(2, size=(2, 2, 2, 2, 2))
    x = X.to_numpy().T
    return X, outputs[0][*x[:4]] ^ outputs[1][*x[3:7]]


@pytest.mark.parametrize("name", PAPER_CONCEPTS)
def test_the_papers_concepts_are_learned_exactly(name):
    assert accuracy(*drawn(PAPER_CONCEPTS[name], 1205), 205) == 1


@pytest.mark.parametrize(
    ("concept", "n_rows", "noise", "formula"),
    [
        (MONKS_1, 124, 0, 'head = body or jacket = "red"'),
        (MONKS_2, 169, 0, MONKS_2.answer),
        (parities(span(3, 7), n_attributes=32), 500, 0.1, "odd(a3, a4, a5, a6, a7)"),
        (parities(span(1, 9), n_attributes=60), 300, 0, "odd(a1, a2, a3, a4, a5, a6, a7, a8, a9)"),
        (PAPER_CONCEPTS["cp(4,9)"], 205, 0.1, "odd(a4, a5, a6) and odd(a7, a8, a9)"),
    ],
)
def test_the_formula_is_the_true_rule(concept, n_rows, noise, formula):
    fitted = fit(*drawn(concept, n_rows, noise))
    assert fitted.features_[0].formula == formula
    assert fitted.features_[0].evidence > 20
    assert fitted.representation_.kept == ()


def test_the_pieces_of_a_feature_follow_it():
    concept = PAPER_CONCEPTS["P(3,6) or (2)"]
    whole, *pieces = fit(*drawn(concept, 300)).features_
    assert whole.formula == concept.answer
    assert {piece.attributes for piece in pieces} == set(concept.subsets)
    assert all(0 < piece.evidence <= whole.evidence for piece in pieces)


def test_a_multiplexer_is_learned():
    assert accuracy(*drawn(multiplexer(4), 3000), 2000) == 1


def test_the_xor_of_two_tables_is_learned(hard):
    assert accuracy(*hard, 205) == 1


def test_several_classes():
    X = table(1500, 8, 3)
    assert accuracy(X, (X["a1"] + X["a4"] + X["a6"]) % 3, 500) == 1


def test_several_targets_give_their_parts_and_add_up_the_evidence():
    X = table(400, 10, 2)
    a, b, c = X["a0"] | X["a1"] | X["a2"], X["a3"] ^ X["a4"], X["a5"] | X["a6"] | X["a7"]
    fitted = fit(X, pd.DataFrame({"ab": a & b, "ac": a & c, "constant": 0, "b": b}))
    formulas = [feature.formula for feature in fitted.features_]
    assert formulas[0] == "odd(a3, a4)"
    assert sorted(formulas[1:]) == ["a0 or a1 or a2", "a5 or a6 or a7"]
    assert fitted.features_[0].evidence > fit(X, b).features_[0].evidence + 100
    assert fitted.representation_.kept == tuple(X.columns)


def test_a_rare_class():
    X = table(4000, 12, 2)
    y = X[["a0", "a1", "a2"]].all(axis="columns") & (X["a3"] ^ X["a4"]) & (X["a5"] ^ X["a6"])
    assert y.mean() < 0.04
    assert accuracy(X, y, 2000) == 1


def test_a_feature_is_found_despite_gaps_and_is_missing_on_them():
    X = table(400, 8, 2)
    y = X["a1"] ^ X["a2"] ^ X["a3"]
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.05)
    fitted = fit(X, y)
    assert fitted.features_[0].formula == "odd(a1, a2, a3)"
    gaps = X[["a1", "a2", "a3"]].isna().any(axis="columns")
    assert fitted.transform(X)["F1"].isna().equals(gaps)


def test_the_xor_of_two_thresholds():
    X = pd.DataFrame(np.random.default_rng(0).random((1500, 6)))
    assert accuracy(X, (X[0] > 0.3) ^ (X[1] > 0.6), 500) > 0.97


def test_random_labels_give_no_features_and_every_column_passes_through():
    for seed in range(5):
        X = table(150, 10, 3, seed)
        fitted = fit(X, np.random.default_rng(seed + 10).integers(2, size=150), keep="none")
        assert fitted.features_ == []
        pd.testing.assert_frame_equal(fitted.transform(X), X)


def test_what_one_attribute_explains_needs_no_feature():
    X = table(300, 6, 4)
    assert fit(X, X["a2"].isin([0, 2])).features_ == []


@pytest.mark.parametrize(
    ("keep", "kept"), [("none", ()), ("useful", ("a0",)), ("all", tuple(span(0, 7)))]
)
def test_keep(keep, kept):
    X = table(300, 8, 2)
    y = 2 * X["a0"] + (X["a1"] ^ X["a2"] ^ X["a3"])
    assert fit(X, y, keep=keep).representation_.kept == kept


def test_each_control_changes_the_search(hard):
    def last(**settings):
        X, y = hard
        return list(FeatureConstructor(random_state=0, **settings).search(X[:205], y[:205]))[-1]

    usual = last().best_fitness
    crippled = [
        {"mutation_rate": 0.0},
        {"max_generations": 0},
        {"population_size": 2, "patience": 1},
    ]
    for settings in crippled:
        assert last(**settings).best_fitness > usual + 10
    assert last(max_generations=3, mutation_rate=0.0).step == 3
    assert last(patience=4, mutation_rate=0.0).step < last(patience=9, mutation_rate=0.0).step


def test_snapshots_improve_and_add_up(hard):
    X, y = hard
    snapshots = list(FeatureConstructor(random_state=0).search(X[:205], y[:205]))
    by_step = list({snapshot.step: snapshot for snapshot in snapshots}.values())
    best = [snapshot.best_fitness for snapshot in by_step]
    assert best == sorted(best, reverse=True) and best[-1] < best[0]
    assert [sum(snapshot.terms.values()) for snapshot in by_step] == pytest.approx(best)
    assert [bool(snapshot.stop_reason) for snapshot in snapshots[-2:]] == [False, True]
    assert by_step[-1].attribute_shares[:7].min() > by_step[-1].attribute_shares[7:].max()


def test_a_run_cut_at_a_generation_is_reproduced_by_that_limit(hard, monkeypatch):
    monkeypatch.setattr(estimator, "YIELD_INTERVAL", 0)  # so that it also yields within generations
    X, y = hard[0][:205], hard[1][:205]
    watched = FeatureConstructor(random_state=0).search(X, y)
    within = [next(snapshot for snapshot in watched if snapshot.step == 2), next(watched)][-1]
    again = list(FeatureConstructor(random_state=0, max_generations=2).search(X, y))[-1]
    assert (within.step, within.mean_fitness) == (2, again.mean_fitness)


def test_threads_do_not_change_the_result(monkeypatch):
    monkeypatch.setattr(screen, "BLOCK_WORK", 1e6)
    X = table(600, 60, 3)
    y = ((X["a9"] + X["a31"] + X["a50"]) % 3 == 0) ^ (np.arange(600) % 10 == 0)
    serial, parallel = (fit(X, y, n_jobs=n_jobs, patience=2) for n_jobs in (1, 2))
    assert serial.features_[0].attributes == ("a9", "a31", "a50")
    pd.testing.assert_frame_equal(serial.transform(X), parallel.transform(X))


def test_the_time_budget_counts_only_time_spent_searching(hard, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(estimator, "perf_counter", lambda: clock[0])
    for snapshot in FeatureConstructor(random_state=0, time_budget=1.0).search(*hard):
        clock[0] += 100
        assert "ran out" not in (snapshot.stop_reason or "")
    monkeypatch.setattr(estimator, "perf_counter", time.perf_counter)
    *_, last = FeatureConstructor(time_budget=0.0).search(*hard)
    assert last.step == 0 and "ran out" in last.stop_reason


def test_sampling_a_long_table_keeps_every_row_of_a_rare_class(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_ROWS", 300)
    X = table(6000, 10, 2)
    y = X[["a0", "a1", "a2", "a3"]].all(axis="columns") & (X["a4"] ^ X["a5"]) & (X["a6"] ^ X["a7"])
    assert accuracy(X, y, 5000) == 1


@pytest.mark.parametrize("seed", range(25))
def test_small_mixed_tables_give_models_that_can_be_saved(seed):
    rng = np.random.default_rng(seed)
    kinds = [
        rng.random(120),
        rng.integers(2, size=120),
        rng.choice(list("uvw"), 120),
        rng.integers(20, 70, 120),
        rng.choice(np.array(["p", "q", None]), 120),
    ]
    X = pd.DataFrame({f"c{k}": kinds[k] for k in rng.permutation(5)[: 1 + seed % 5]})
    halves = [column.rank(pct=True) > 0.5 for _, column in X.items()]
    y = (halves[0] ^ halves[-1] * (len(halves) > 1) ^ (rng.random(120) < 0.05)).astype(int)
    fitted = fit(X, y, patience=3)
    tree = C45Classifier().fit(fitted.transform(X), y)
    assert all(
        len(set(feature.attributes)) == len(feature.attributes) for feature in fitted.features_
    )
    saved = model_to_json(Model.from_parts(fitted.representation_, tree, fitted, "table", "y"))
    assert list(model_from_json(saved).predict(X)) == list(tree.predict(fitted.transform(X)))


def test_columns_that_cannot_be_searched_do_no_harm():
    X = table(200, 4, 2).assign(id=[f"p{i}" for i in range(200)], same=1, empty=np.nan)
    assert fit(X, X["a0"] ^ X["a3"]).features_[0].formula == "odd(a0, a3)"
    assert fit(X[["a0", "id", "same", "empty"]], X["a0"]).features_ == []
