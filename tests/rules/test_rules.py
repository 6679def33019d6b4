from itertools import combinations
from math import factorial, log2

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from cifeatures import C45RulesClassifier, DataError
from cifeatures.bitsets import pack
from cifeatures.data.attributes import Nominal
from cifeatures.data.concepts import PAPER_CONCEPTS, dnf
from cifeatures.evaluation.papers.published import ACCURACY, TABLE_3_CONCEPTS
from cifeatures.trees.rules import classifier, rule, selecting


@pytest.fixture
def patients():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose (mg)": rng.random(600), "ward": rng.choice(list("abc"), 600)})
    y = np.where(X["dose (mg)"] > 0.7, "ill", np.where(X.ward == "b", "cured", "same"))
    y[rng.random(600) < 0.1] = "same"
    return X.mask(rng.random(X.shape) < 0.05), y


def meets(X, conditions):
    compare = {"=": pd.Series.eq, "<=": pd.Series.le, ">": pd.Series.gt}
    return np.all([compare[c.operator](X[c.column], c.value) for c in conditions], axis=0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator():
    results = check_estimator(C45RulesClassifier(), on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("name", TABLE_3_CONCEPTS)
def test_table_3_within_three_points(name):
    concept, rng = PAPER_CONCEPTS[name], np.random.default_rng(1)
    samples = [concept.all_rows().sample(frac=1, random_state=rng) for _ in range(20)]
    relevant = [
        column for column in concept.space if any(column in subset for subset in concept.subsets)
    ]
    for system, columns in (("C4.5Rules", list(concept.space)), ("C4.5Rules, relevant", relevant)):
        halves = ((rows[columns], rows["class"]) for rows in samples)
        scores = [
            C45RulesClassifier().fit(X[:205], y[:205]).score(X[205:], y[205:]) for X, y in halves
        ]
        assert 100 * np.mean(scores) == pytest.approx(ACCURACY[name, system][0], abs=3)


def test_a_replicated_subtree_becomes_one_rule():
    rows = dnf(("a1", "a2", "a3"), ("a4", "a5", "a6"), n_attributes=8).all_rows()
    fitted = C45RulesClassifier().fit(rows.drop(columns="class").astype(bool), rows["class"])
    positive = {frozenset(map(str, r.conditions)) for r in fitted.rules_.rules if r.label == 1}
    assert positive == {frozenset(f"a{i} = true" for i in term) for term in ("123", "456")}


@pytest.mark.parametrize("max_rows", [20_000, 200])
def test_the_listed_rules_are_what_counts_and_predicts(patients, monkeypatch, max_rows):
    monkeypatch.setattr(classifier, "MAX_ROWS", max_rows)
    X, y = patients
    fitted = C45RulesClassifier().fit(X, y)
    expected = np.full(len(y), fitted.rules_.default, dtype=object)
    for listed in reversed(fitted.rules_.rules):
        covered = meets(X, listed.conditions)
        assert (listed.covered, listed.errors) == (
            covered.sum(),
            (y[covered] != listed.label).sum(),
        )
        expected[covered] = listed.label
    assert (fitted.predict(X) == expected).all()
    assert fitted.score(X, y) > 0.8
    assert len(fitted.rules_.table()) == fitted.n_rules_ == str(fitted.rules_).count("\n")


def test_unknown_values_take_the_default_and_absent_columns_are_named(patients):
    fitted = C45RulesClassifier().fit(*patients)
    new = pd.DataFrame({"dose (mg)": [np.nan], "ward": ["new"]})
    with pytest.warns(UserWarning, match="none of its values"):
        assert fitted.predict(new).tolist() == [fitted.rules_.default]
    with pytest.raises(DataError, match="'ward'"):
        fitted.predict(new.drop(columns="ward"))


@pytest.mark.parametrize("seed", range(5))
def test_both_searches_against_a_naive_description_length(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.random((300, 8)) < 0.15).add_prefix("c")
    y = (X.c0 | X.c1 | X.c2).to_numpy() ^ (rng.random(300) < 0.2)
    rules = [rule.Rule((rule.Test(name, "=", True),), 1, 0, 0, 0) for name in X]

    def length(subset):
        covered = np.any([np.zeros(300, bool), *(meets(X, r.conditions) for r in subset)], axis=0)
        groups = [((~covered).sum(), (y & ~covered).sum()), (covered.sum(), (covered & ~y).sum())]
        (n_big, e_big), (n_small, e_small) = sorted(groups, key=lambda group: -group[0])
        bits = (4 * len(subset) - log2(factorial(len(subset)))) / 2
        for n, errors, expected in (n_big, e_big, (e_big + e_small) / 2), (n_small, *[e_small] * 2):
            if 0 < expected < n:
                bits -= errors * log2(expected / n) + (n - errors) * log2(1 - expected / n)
        return bits

    shortest = min(length(subset) for k in range(9) for subset in combinations(rules, k))
    rows = rule.RowMatcher(X, tuple(Nominal.of(X[name]) for name in X))
    selection = selecting.RuleSelector(rules, rows, pack(y), dict.fromkeys(X, 4.0))
    assert length(selection.best(rng)) == pytest.approx(shortest)
    monkeypatch.setattr(selecting, "MAX_EXHAUSTIVE", 0)
    assert length(selection.best(rng)) == pytest.approx(shortest)
