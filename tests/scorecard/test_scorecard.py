"""The scorecard against scikit-learn's logistic regression, known truths, and adding up by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from cifeatures import DataError, FeatureConstructor, ScorecardClassifier, load_model, save_model
from cifeatures.scorecard import logistic
from cifeatures.scorecard.candidates import CandidateTerms
from cifeatures.scorecard.card import Slope, values_of
from cifeatures.scorecard.logistic import Regression


def patients(n_rows, seed=0):
    """The table, and each row's true log-odds. A gap in `dose` is itself a sign."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.uniform(20, 80, n_rows).round(),
            "smoker": rng.choice(["no", "yes"], n_rows),
            "ward": rng.choice(list("abcdefgh"), n_rows),
            "grade": rng.integers(1, 6, n_rows),
            "dose": np.where(rng.random(n_rows) < 0.2, np.nan, rng.random(n_rows)),
            "shoe": rng.normal(40, 3, n_rows),
        }
    )
    effects = 0.08 * (X.age - 50).clip(lower=0) + 1.2 * (X.smoker == "yes") + 1.0 * X.dose.isna()
    return X, (effects + 0.9 * X.ward.isin(["b", "e", "f"]) - 0.3 * X.grade - 1).to_numpy()


def drawn(log_odds, seed=1):
    return (np.random.default_rng(seed).random(len(log_odds)) < expit(log_odds)).astype(int)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator():
    results = check_estimator(ScorecardClassifier(), on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("n_classes", [2, 4])
def test_newtons_method_finds_scikit_learns_weights(n_classes, monkeypatch):
    monkeypatch.setattr(logistic, "TOLERANCE", 1e-8)
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(400, 3)), rng.uniform(0.5, 2, 400)
    y = (x @ rng.normal(size=(3, n_classes)) + rng.gumbel(size=(400, n_classes))).argmax(axis=1)
    ours = Regression.on_constant(y, n_classes, weights).with_variables(x.T, 2.0).fitted()
    theirs = LogisticRegression(C=0.5, tol=1e-10, max_iter=1000).fit(x, y, weights)
    assert pytest.approx(theirs.coef_, abs=1e-3) == ours.weights[1:].T


def test_sums_over_bins_equal_sums_over_rows_and_predict_a_refit():
    X, log_odds = patients(600)
    empty = Regression.on_constant(drawn(log_odds), 2, np.ones(600))
    candidates = CandidateTerms(X, empty)
    values = np.array([candidates.values(candidate) for candidate in range(len(candidates))])
    by_row = np.random.default_rng(0).random((600, 2))
    assert candidates.sums(by_row) == pytest.approx(values @ by_row)
    assert candidates.sums_of_squares(by_row) == pytest.approx(values**2 @ by_row)

    fit = empty.with_variables((X.age.to_numpy()[None] - 20) / 60, 1.0).fitted()
    gains = candidates.gains(fit, np.ones(len(candidates)))
    for candidate in range(0, len(candidates), 7):
        variable = candidates.variable(candidate)
        stated = values_of(variable, X) / (
            variable.high - variable.low if isinstance(variable, Slope) else 1
        )
        assert np.nan_to_num(stated, nan=np.nanmean(stated)) == pytest.approx(values[candidate])
        refit = fit.with_variables(values[[candidate]], 1.0).fitted()
        assert gains[candidate] == pytest.approx(fit.loss - refit.loss, rel=0.15, abs=0.1)


def test_it_finds_the_true_terms_and_is_calibrated():
    (X, log_odds), (new, true_log_odds) = patients(6000), patients(6000, seed=5)
    model = ScorecardClassifier().fit(X, drawn(log_odds))
    points = {term.formula: term.points for term in model.terms_}
    assert points['smoker = "yes"'] == pytest.approx(1.2, abs=0.15)
    assert points["dose is missing"] == pytest.approx(1.0, abs=0.2)
    assert points['ward in {"b", "e", "f"}'] == pytest.approx(0.9, abs=0.15)
    assert len(points) <= 9 and "shoe" not in model.card_.tested_columns[:5]
    assert np.abs(model.predict_proba(new)[:, 1] - expit(true_log_odds)).mean() < 0.025


def test_a_person_can_add_it_up():
    X, log_odds = patients(1500)
    model = ScorecardClassifier().fit(X, drawn(log_odds))
    for position in range(5):
        row = X.iloc[[position]]
        assert expit(model.card_.table(row).sum().item()) == pytest.approx(
            model.predict_proba(row)[0, 1]
        )
    slope = next(term for term in model.terms_ if term.formula.startswith("age, per unit"))
    low, high = map(float, slope.formula.removeprefix("age, per unit from ").split(" to "))
    assert slope.points_for(X)[:, 0] == pytest.approx(slope.points * (X.age.clip(low, high) - low))


def test_a_gap_or_a_new_value_gets_the_average_points():
    X, log_odds = patients(1500)
    model = ScorecardClassifier().fit(X, drawn(log_odds))
    yes, no, gap, new = model.decision_function(
        X.iloc[[0] * 4].assign(smoker=["yes", "no", None, "ex"])
    )
    assert gap == new == pytest.approx(no + (yes - no) * (X.smoker == "yes").mean())


def test_noise_gives_an_empty_card_nearly_always():
    rng = np.random.default_rng(0)
    cards = [
        ScorecardClassifier().fit(rng.random((300, n)), rng.integers(2, size=300)).terms_
        for n in (5, 20, 60) * 5
    ]
    assert sum(map(bool, cards)) <= 4 and max(map(len, cards)) <= 2


@pytest.mark.parametrize("n_classes", [3, 9])
def test_many_classes(n_classes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4000, 6))
    log_odds = x[:, :3] @ rng.normal(size=(3, n_classes))
    y = (log_odds + rng.gumbel(size=log_odds.shape)).argmax(axis=1)
    model = ScorecardClassifier().fit(x, y)
    assert set(model.card_.tested_columns[:3]) == {"x0", "x1", "x2"}
    assert {len(term.points) for term in model.terms_} == {n_classes}
    right_form = LogisticRegression().fit(x, y)
    errors = [
        np.abs(learner.predict_proba(x) - softmax(log_odds, axis=1)).mean()
        for learner in (model, right_form)
    ]
    assert errors[0] < 1.6 * errors[1]


def test_a_rare_class_in_a_long_table_keeps_its_true_rate():
    X, log_odds = patients(60_000)
    y = drawn(log_odds - 5.5)
    chances = ScorecardClassifier().fit(X, y).predict_proba(X)[:, 1]
    assert y.mean() < 0.01 and chances.mean() == pytest.approx(y.mean(), rel=0.05)
    assert roc_auc_score(y, chances) > roc_auc_score(y, log_odds) - 0.02


def test_weights_are_counts_in_a_table_of_counts_and_shares_otherwise():
    counts = pd.DataFrame({"smoker": ["yes", "yes", "no", "no"], "ill": [1, 0, 1, 0]})
    model = ScorecardClassifier().fit(counts[["smoker"]], counts.ill, [600, 400, 100, 900])
    assert model.predict_proba(counts[["smoker"]])[::2, 1] == pytest.approx([0.6, 0.1], abs=0.01)

    X, log_odds = patients(800)
    y = drawn(log_odds)
    plain, scaled = (ScorecardClassifier().fit(X, y, np.full(800, w)) for w in (1, 1000.5))
    assert scaled.predict_proba(X) == pytest.approx(plain.predict_proba(X))
    with pytest.raises(DataError, match="sample_weight"):
        ScorecardClassifier().fit(X, y, -np.ones(800))


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_a_columns_unit_changes_nothing(unit):
    X, log_odds = patients(800)
    y, other = drawn(log_odds), X.assign(age=X.age * unit)
    first, second = (
        ScorecardClassifier().fit(table, y).predict_proba(table) for table in (X, other)
    )
    assert first == pytest.approx(second, abs=0.03)


@pytest.mark.parametrize("as_array", [False, True])
def test_a_saved_pipeline_predicts_alike(tmp_path, as_array):
    X, log_odds = patients(1000)
    y = drawn(log_odds + 2 * ((X.smoker == "yes") ^ (X.shoe > 40))) + (X.grade == 5)
    X = X.select_dtypes("number").to_numpy() if as_array else X
    pipeline = make_pipeline(FeatureConstructor(random_state=0, patience=1), ScorecardClassifier())
    save_model(pipeline.fit(X, y), tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    assert model.learners == ("scorecard",)
    assert model.predict_proba(X) == pytest.approx(pipeline.predict_proba(X))
    assert (model.predict(X) == pipeline.predict(X)).all()
    assert [f.is_interaction for f in model.features] == [
        f.is_interaction for f in pipeline[0].features_
    ]
    with pytest.raises(DataError, match="no 'tree'"):
        model.using("tree")


def test_a_slope_over_large_numbers_is_shown_per_thousands_and_adds_up_the_same():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"income": rng.uniform(0, 100_000, 2000).round()})
    model = ScorecardClassifier().fit(X, X["income"] / 25_000 - 2 + rng.logistic(size=2000) > 0)
    ((line, points),) = model.card_.table().filter(like="per", axis="index").iloc[:, 0].items()
    low, high = map(float, line.removeprefix("income, per 1,000 from ").split(" to "))
    (slope,) = (term for term in model.terms_ if "per unit" in term.formula)
    assert points == pytest.approx(0.04, abs=0.01)
    by_hand = points * (X["income"].clip(low, high) - low) / 1000
    assert np.allclose(by_hand, slope.points_for(X)[:, 0])
