import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.pipeline import make_pipeline

from cifeatures import MFE2GA, C45Classifier, DataError, FeatureConstructor
from cifeatures.builder import Recipe
from cifeatures.builder.structure import as_feature
from cifeatures.data.concepts import parities, span
from cifeatures.data.reading import make_dataset
from cifeatures.data.samples import SAMPLES
from cifeatures.data.simulations import pure_noise
from cifeatures.evaluation.comparison import TREE_WITH_FEATURES, compare_trees
from cifeatures.evaluation.recovery import decompositions, match_sample, match_subsets
from cifeatures.evaluation.splitting import fold_rows, split_rows
from cifeatures.features.parsing import parse_condition
from tests.evaluation.folds import cross_validate


def halves(table):
    return table.drop(columns="class"), table["class"]


@pytest.fixture(scope="module")
def parity():
    return halves(parities(span(1, 4), n_attributes=8).all_rows())


def test_a_split_uses_each_row_once_and_keeps_the_class_balance():
    y = np.repeat(["rare", "common", "single"], [100, 899, 1])
    split = split_rows(y, 0.7, seed=1)
    assert sorted(np.concatenate(split)) == list(range(1000))
    assert list(map(len, split)) == [700, 100, 200]
    assert [np.mean(y[rows] == "rare") for rows in split] == pytest.approx([0.1] * 3, abs=0.011)
    assert "single" in y[split.training]


def test_folds_use_each_row_once_and_shrink_to_fit():
    folds = fold_rows([0, 0, 0, 0, 1, 1], 10)
    assert sorted(np.concatenate(folds)) == list(range(6))
    assert len(folds) == 6
    with pytest.raises(DataError, match="too few"):
        split_rows([0, 1, 0])


def test_the_comparison_agrees_with_a_pipeline(parity):
    X, y = parity
    training, _, test = split_rows(y, 0.5)
    pipeline = make_pipeline(MFE2GA(random_state=0), C45Classifier())
    pipeline.fit(X.iloc[training], y.iloc[training])
    comparison = compare_trees(pipeline[0].representation_, X, y, training, test)
    plain = C45Classifier().fit(X.iloc[training], y.iloc[training]).predict(X.iloc[test])
    assert comparison.after.accuracy == pipeline.score(X.iloc[test], y.iloc[test]) == 1
    assert (comparison.before.predictions.confusion() == confusion_matrix(y.iloc[test], plain)).all(
        axis=None
    )
    assert comparison.majority_rate == pytest.approx(0.5, abs=0.01)
    assert str(comparison.verdict).startswith("The features help")


def test_cross_validation_is_not_fooled_by_features_that_memorise():
    X, y = halves(pure_noise(200, np.random.default_rng(0)))
    method = MFE2GA(max_generations=20, random_state=0)
    assert make_pipeline(method, C45Classifier()).fit(X, y).score(X, y) > 0.9
    validation = cross_validate(method, X, y, n_folds=5)
    assert validation.measures().loc["accuracy", TREE_WITH_FEATURES] < 0.62
    assert str(validation.verdict).startswith("No real difference")


def test_cross_validation_is_the_same_on_two_workers(parity):
    one, two = (cross_validate(MFE2GA(random_state=0), *parity, 4, n_jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one.measures(), two.measures())
    assert one.verdict.gain.low > 0


def test_a_class_with_one_row_does_not_break_a_fold(parity):
    X, _ = parity
    validation = cross_validate(MFE2GA(random_state=0), X[:20], pd.Series([1] + [0] * 19), 4)
    assert validation.n_test_rows == 20


def test_found_subsets_are_matched_with_the_true_ones(parity):
    features = MFE2GA(random_state=0).fit(*parity).features_
    exact, near, lost = match_subsets([span(1, 4), span(2, 5), ("a9",)], features)
    assert exact.exact
    assert (near.missed, near.extra, near.exact) == (("a5",), ("a1",), False)
    assert lost.feature is None


def test_a_sample_is_matched_with_whichever_right_decomposition_was_found():
    sample = SAMPLES["paper_cdp_1_9"]
    own, joined = decompositions(sample.concept)
    for subsets, n_exact in ((own, 3), (joined, 2), (own[:1], 1)):
        features = [feature_of(f"odd({', '.join(subset)})", sample) for subset in subsets]
        matches = match_sample(sample, features)
        assert sum(match.exact for match in matches) == n_exact
        assert len(matches) == (3 if subsets == own[:1] else n_exact)


def feature_of(formula, sample):
    X, y = halves(sample.generate(np.random.default_rng(0)))
    return as_feature(parse_condition(formula), X, y)


TERMS = "(a and b) or (c and d) or (e and f)"
WIDE = " or ".join(f"(a{i} and b{i} and c{i})" for i in range(7))


@pytest.mark.parametrize(
    ("rule", "found", "n_exact", "n_subsets"),
    [
        (TERMS, [TERMS], 1, 1),
        (TERMS, ["a and b", f"not ({TERMS})"], 1, 1),
        (TERMS, ["(a and b) or (c and d)", "e and f"], 2, 2),
        (TERMS, ["a and b", "c and d", "e and f"], 3, 3),
        (TERMS, [f"({TERMS}) and not (a and b and c and d and e and f)"], 0, 3),  # one cell off
        (TERMS, ["a and b", "c and d"], 2, 3),
        ("odd(a, b)", ["a", "b"], 0, 1),
        ("(age >= 40 and a) or (b and c)", ["(age > 39.1 and a) or (b and c)"], 1, 1),
        ("(age >= 40 and a) or (b and c)", ["(age > 30 and a) or (b and c)"], 0, 2),
        ("(n is missing and a) or (b and c)", ["(n is missing and a) or (b and c)"], 1, 1),
        ("(n is missing and a) or (b and c)", ["(n > 50 and a) or (b and c)"], 0, 2),
        ('(h = "x" and g >= 3) or (b and c)', ['(b and c) or (g >= 3 and h = "x")'], 1, 1),
        (WIDE, [WIDE], 1, 1),
        (WIDE, [WIDE.replace("c6", "not c6")], 0, 7),
    ],
)
def test_features_that_amount_to_the_rule_are_right(rule, found, n_exact, n_subsets):
    sample = Recipe(rule, noise=0.05).sample()
    matches = match_sample(sample, [feature_of(formula, sample) for formula in found])
    assert (sum(match.exact for match in matches), len(matches)) == (n_exact, n_subsets)


@pytest.mark.parametrize("key", ["monks_1", "monks_3", "dnf", "multiplexer_11"])
def test_the_default_search_is_right_though_it_joins_a_samples_subsets(key):
    data = make_dataset(SAMPLES[key].read())
    features = FeatureConstructor(random_state=0).fit(data.X, data.y).features_
    matches = match_sample(SAMPLES[key], features)
    assert all(match.exact for match in matches) and len(matches) < len(SAMPLES[key].subsets)
