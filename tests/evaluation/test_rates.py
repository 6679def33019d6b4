"""Maps of rates, against counts made with pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from cifeatures import FeatureConstructor, ScorecardClassifier
from cifeatures.builder.structure import as_feature
from cifeatures.data.attributes import Binned, Nominal
from cifeatures.data.dataset import Dataset
from cifeatures.data.reading import make_dataset
from cifeatures.data.samples import SAMPLES
from cifeatures.evaluation.findings import (
    column_finding,
    describe_feature,
    group_features,
    joint_finding,
    strongest_columns,
)
from cifeatures.evaluation.rates import MAX_ACROSS, MAX_DOWN, Rates, axes_across
from cifeatures.features.expressions import And, Count, Is
from cifeatures.features.feature import BOOLEAN
from tests.properties.random_models import random_model

rng = np.random.default_rng(0)
COLOUR, DOSE = Nominal("colour", ("blue", "green", "red")), Binned("dose", (2.0, 5.0, 8.0))
X = pd.DataFrame(
    {
        "colour": rng.choice(COLOUR.values, 600),
        "dose": pd.Series(rng.integers(10, size=600)).mask(rng.random(600) < 0.1),
        "age": rng.uniform(20, 80, 600).round(1),
    }
)
X["months"] = 12 * X.age
Y = pd.Series((X.colour != "red") & (X.dose > 5) ^ (rng.random(600) < 0.1), name="cured")


def rates_of(X, y):
    return Rates(Dataset(X, y, "table"), ScorecardClassifier().fit(X, y).card_)


def feature_of(expression):
    return as_feature(expression, X, Y.astype(int))


def above(name, threshold):
    return Is(Binned(name, (threshold,)), frozenset({1}))


def test_a_map_merges_like_values_counts_copies_and_says_what_gaps_leave_out():
    feature = feature_of(And((Is(COLOUR, frozenset({0, 1})), Is(DOSE, frozenset({2, 3})))))
    twice, y = pd.concat([X, X], ignore_index=True), pd.concat([Y, Y], ignore_index=True)
    (found,) = rates_of(twice, y).of_feature(feature)
    assert [axis.labels for axis in found.axes] == [["blue or green", "red"], ["0 to 5", "over 5"]]
    known = X.dose.notna()
    expected = pd.crosstab([X.colour[known] == "red", X.dose[known] > 5], Y[known])
    assert found.counts.reshape(4, 2).tolist() == (2 * expected).to_numpy().tolist()
    assert found.n_left_out == 2 * X.dose.isna().sum() > 0
    holds = (X.colour != "red") & (X.dose > 5)
    assert describe_feature(feature, found) == (
        f"Where colour is blue or green and dose is over 5, cured is True in {Y[holds].mean():.0%} "
        f"of {2 * holds.sum()} rows, against {Y.mean():.0%} overall."
    )
    gappy = X[X.dose.isna() & (X.colour == "red")][:1]
    assert found.cells_of(gappy).tolist() == [[False, False], [True, True]]


def test_adding_up_is_the_mean_prediction_of_the_plain_scorecard():
    found = rates_of(X, Y).of_columns(["colour"], [], adds=True)
    predicted = ScorecardClassifier().fit(X, Y).predict_proba(X)[:, 1]
    assert found.rate((2,), added=True) == pytest.approx(predicted[X.colour == "red"].mean())


@pytest.mark.parametrize("seed", range(12))
def test_any_features_map_fits_and_marks_just_the_rows_where_it_holds(seed):
    model, rows = random_model(seed)
    rows = rows[~np.any([_is_new(one, rows) for one in model.attributes], axis=0)]
    rates = rates_of(rows, pd.Series(np.arange(len(rows)) % 3, rows.index, name="y"))
    for feature in model.features:
        found = next(rates.of_feature(feature))
        if len(found.axes) > 1:
            n_across = np.prod([found.sizes.shape[one] for one in axes_across(found.axes)])
            assert found.sizes.size / MAX_DOWN <= n_across <= MAX_ACROSS
        levels = np.array([axis.levels_of(rows) for axis in found.axes])
        placed = (levels >= 0).all(axis=0)
        assert found.n_left_out == (~placed).sum()
        if feature.outputs == BOOLEAN:
            holds = (feature.evaluate(rows) == 1).to_numpy()
            assert (found.marked[tuple(levels[:, placed])] == holds[placed]).all()
        assert joint_finding([feature], rates).sentence.startswith("Where ")


def _is_new(attribute, rows):
    column = rows[attribute.name]
    return isinstance(attribute, Nominal) & column.notna() & (attribute.encode(column) == -1)


def test_features_over_the_same_columns_or_their_twins_are_one_group():
    red = Is(COLOUR, frozenset({2}))
    pairs = [(red, above("age", 40)), (above("dose", 3), red), (above("months", 700), red)]
    first, other, twin = (feature_of(And(pair)) for pair in pairs)
    assert group_features([first, other, twin], X) == [[first, twin], [other]]


def test_a_groups_map_has_the_thresholds_that_matter_from_all_its_features():
    y = (X.age.between(35, 60, "right") ^ (X.dose > 4)).rename("cured")
    cuts = (35, 48, 60)
    group = [feature_of(Count((above("age", n), above("dose", 4)), frozenset({1}))) for n in cuts]
    found = joint_finding(group, rates_of(X, y))
    assert found.title == "age and dose"
    assert found.rates.axes[0].labels == ["up to 35", "35 to 60", "over 60"]


def test_a_column_of_many_values_is_shown_as_the_scorecard_groups_them():
    places = pd.DataFrame({"place": rng.integers(80, size=4000).astype(str)}) + "th"
    y = places.place.str.contains("7").rename("wet")
    found = column_finding("place", rates_of(places, y))
    assert len(found.rates.axes[0].levels) <= 6
    assert "wet is True in 100%" in found.sentence and found.sentence.endswith("falls to 0%.")


def test_a_column_that_only_corrects_another_is_not_the_strongest():
    signal, error, other = rng.normal(size=(3, 3000))
    table = pd.DataFrame({"reading": signal + error, "error": error, "other": other})
    rates = rates_of(table, pd.Series(expit(2 * signal + other) > rng.random(3000), name="y"))
    assert rates.card.tested_columns.index("error") < rates.card.tested_columns.index("other")
    assert strongest_columns(rates)[:2] == ["reading", "other"]


def test_the_titanic_sample_has_an_interaction_of_status_with_sex():
    data = make_dataset(SAMPLES["titanic"].read())
    features = FeatureConstructor(random_state=0).fit(data.X, data.y).features_
    assert any({"status", "sex"} <= set(f.attributes) for f in features if f.is_interaction)
