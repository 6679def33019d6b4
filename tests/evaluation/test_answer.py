"""The three answers, each on a table where it is the true one."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from cifeatures import MFE2GA, FeatureConstructor, ScorecardClassifier
from cifeatures.data.dataset import Dataset
from cifeatures.evaluation.answer import Kind, answer
from cifeatures.evaluation.rates import Rates
from cifeatures.methods.no_search import NoSearch
from tests.evaluation.folds import cross_validate

rng = np.random.default_rng(1)
X = pd.DataFrame(rng.integers(2, size=(900, 7)), columns=list("abcdefg"))
DRAWS = rng.random(900)


def answered(log_odds, method, draws=DRAWS):
    y = pd.Series(np.where(expit(log_odds) > draws, "ill", "fine"), name="health")
    folds, features = cross_validate(method, X, y, 3), method.fit(X, y).features_
    rates = Rates(Dataset(X, y, "table"), ScorecardClassifier().fit(X, y).card_)
    return answer(folds, features, rates), folds, features


SEARCHES = [
    FeatureConstructor(random_state=0, patience=2),
    MFE2GA(max_generations=10, random_state=0),
]


@pytest.mark.parametrize("method", SEARCHES)
def test_nothing_predicts(method):
    assert answered(0 * X.a - 1, method)[0].sentence == "Nothing here predicts health."


@pytest.mark.parametrize("method", SEARCHES)
def test_the_effects_add_and_the_strongest_is_named_first(method):
    """The test is at the 5% level, so one table of several may show an interaction by chance."""
    log_odds, tables = X.b + 2.5 * X.e - 1.5 * X.g - 1, np.random.default_rng(0).random((4, len(X)))
    answers = [(answered(log_odds, method, draws)[0], draws) for draws in tables]
    expected = "The effects simply add. These matter most: e, g and b"
    right = [one for one in answers if one[0].sentence.startswith(expected)]
    assert len(right) >= 3
    found, draws = right[0]
    is_ill = expit(log_odds) > draws
    low, high = is_ill.groupby(X.e).mean()
    assert found.findings[0].sentence == (
        f"Where e is 1, health is ill in {high:.0%} of {X.e.sum()} rows, against "
        f"{is_ill.mean():.0%} overall. Where it is 0, that falls to {low:.0%}."
    )


def test_columns_interact_and_the_rates_are_the_tables():
    found, folds, (feature,) = answered(3 * (X.c ^ X.f) - 1.5, SEARCHES[0])
    assert found.sentence == "These columns interact: c and f."
    holds = feature.evaluate(X) == 1
    rate = (expit(3 * (X.c ^ X.f) - 1.5) > DRAWS)[holds].mean()
    assert f"health is ill in {rate:.0%} of {holds.sum()} rows" in found.findings[0].sentence
    assert folds.recurrence(feature) == 3


def test_an_interaction_that_the_search_missed_is_not_called_addition():
    found, _, _ = answered(5 * (X.c ^ X.f) + X.c - 3, NoSearch())
    assert found.kind is Kind.INTERACTION and "no feature" in found.sentence
