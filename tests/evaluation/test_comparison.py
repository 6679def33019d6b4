from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.pipeline import make_pipeline

from cifeatures import MFE2GA, C45Classifier, DataError
from cifeatures.data.concepts import parities, span
from cifeatures.data.samples import SAMPLES
from cifeatures.data.simulations import pure_noise
from cifeatures.evaluation.comparison import TREE_WITH_FEATURES, compare_trees
from cifeatures.evaluation.recovery import decompositions, match_sample, match_subsets
from cifeatures.evaluation.splitting import fold_rows, split_rows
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
        features = [SimpleNamespace(attributes=subset) for subset in subsets]
        matches = match_sample(sample, features)
        assert sum(match.exact for match in matches) == n_exact
        assert len(matches) == (3 if subsets == own[:1] else n_exact)
