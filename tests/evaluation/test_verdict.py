"""The measures against scikit-learn's, and their intervals and the verdict against simulation."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from cifeatures.evaluation.measures import ACCURACY, AUC, BALANCED_ACCURACY, Predictions
from cifeatures.evaluation.verdict import Outcome, judge


class Given:
    """A classifier whose input is its own scores."""

    def __init__(self, n_classes=2):
        self.classes_ = np.arange(n_classes)

    def predict_proba(self, scores):
        return scores

    def predict(self, scores):
        return scores.argmax(axis=1)


def saying(predicted, actual, groups=None):
    return Predictions.of(Given(), np.eye(2)[np.asarray(predicted, int)], actual, groups)


def in_folds(predicted, actual, k=10):
    return Predictions.pooled([*map(saying, np.split(predicted, k), np.split(actual, k))])


def test_the_measures_are_scikit_learns():
    rng = np.random.default_rng(0)
    actual = rng.choice(3, 500, p=[0.7, 0.2, 0.1])
    scores = rng.integers(1, 5, (500, 3)) + 2 * np.eye(3)[actual]  # with many ties
    scores /= scores.sum(axis=1, keepdims=True)
    ours, predicted = Predictions.of(Given(3), scores, actual), scores.argmax(axis=1)
    assert ours.score(ACCURACY) == metrics.accuracy_score(actual, predicted)
    balanced = metrics.balanced_accuracy_score(actual, predicted)
    assert ours.score(BALANCED_ACCURACY) == pytest.approx(balanced)
    assert ours.score(AUC) == pytest.approx(
        metrics.roc_auc_score(actual, scores, multi_class="ovr")
    )
    assert list(ours.recalls) == pytest.approx(
        metrics.recall_score(actual, predicted, average=None)
    )


@pytest.mark.parametrize("n_rows", [30, 300])
@pytest.mark.parametrize("measure", [ACCURACY, BALANCED_ACCURACY, AUC])
def test_intervals_cover_the_true_gain_95_times_in_100(n_rows, measure):
    rng, actual = np.random.default_rng(0), (np.arange(n_rows) % 3 == 0).astype(int)
    paired, folded = [], []
    for run in range(300):
        before, after = (actual ^ (rng.random(n_rows) > right) for right in (0.7, 0.8))
        paired.append(saying(after, actual).gain_over(saying(before, actual), measure))
        if run < 60 and n_rows > 30:  # three rows a fold have no AUC to speak of
            folded.append(in_folds(after, actual).gain_over(in_folds(before, actual), measure))
    assert 0.92 <= np.mean([low <= 0.1 <= high for _, low, high in paired]) <= 0.99
    assert sum(not low <= 0.1 <= high for _, low, high in folded) <= 3


def test_copies_do_not_narrow_an_interval():
    rng = np.random.default_rng(0)
    actual, predicted = rng.integers(2, size=(2, 60))
    rows = np.arange(60).repeat(5)
    once, copied = saying(predicted, actual), saying(predicted[rows], actual[rows], rows)
    for measure in (ACCURACY, BALANCED_ACCURACY, AUC):
        assert copied.interval(measure) == pytest.approx(once.interval(measure))


def test_going_from_bad_to_guessing_is_no_help():
    """The plain tree fits noise and so is below guessing. With features it names one class."""
    actual = (np.arange(1000) % 5 == 0).astype(int)
    noisy = np.random.default_rng(0).random(1000) < 0.3
    verdict = judge(saying(noisy, actual), saying(np.zeros(1000), actual))
    assert (verdict.measure, verdict.outcome) == (BALANCED_ACCURACY, Outcome.NO_DIFFERENCE)

    actual = np.arange(1000) % 2
    verdict = judge(saying(actual ^ (np.arange(1000) < 650), actual), saying(actual * 0, actual))
    assert verdict.gain.low > 0 and verdict.outcome is Outcome.NO_DIFFERENCE
    assert "guessing" in str(verdict) and "help" not in str(verdict)


@pytest.mark.parametrize("share", [0.5, 0.2, 0.03])
@pytest.mark.parametrize("n_rows", [40, 400])
def test_random_predictions_seldom_help(share, n_rows):
    rng, actual = np.random.default_rng(0), (np.arange(n_rows) < share * n_rows).astype(int)
    outcomes = pd.Series(
        judge(*(saying(rng.random(n_rows) < rng.random(), actual) for _ in "ab")).outcome
        for _ in range(200)
    )
    assert (outcomes == Outcome.HELP).mean() <= 0.025


def test_the_verdict_says_which_way_and_by_how_much():
    actual = np.arange(100) % 2
    good, poor = (saying(actual ^ (np.arange(100) >= n_right), actual) for n_right in (90, 60))
    assert str(judge(poor, good)).startswith("The features help: accuracy rises by 30.0 points")
    assert str(judge(good, poor)).startswith("The features hurt: accuracy falls by 30.0 points")
    assert judge(poor, good, n_comparisons=20).gain.low < judge(poor, good).gain.low
