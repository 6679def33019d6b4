"""Copied rows and subjects: told from natural repeats, counted once, and never split."""

import io

import numpy as np
import pandas as pd
import pytest

from cifeatures import (
    MFE2GA,
    DataError,
    FeatureConstructor,
    ScorecardClassifier,
    read_dataset,
    scan_interactions,
)
from cifeatures.data.groups import find_copies, independent_rows
from cifeatures.evaluation.comparison import TREE, TREE_WITH_FEATURES
from cifeatures.evaluation.measures import ACCURACY
from cifeatures.evaluation.splitting import fold_rows, split_rows
from tests.evaluation.folds import cross_validate


def noise(n_rows, n_columns, seed=0, n_levels=2):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(n_levels, size=(n_rows, n_columns))).add_prefix("a")
    return X, pd.Series(rng.integers(2, size=n_rows), name="class")


def with_copies(X, y, share):
    rows = np.append(np.arange(len(y)), np.arange(int(share * len(y))) % len(y))
    return X.iloc[rows].reset_index(drop=True), y.iloc[rows].reset_index(drop=True)


def read(X, y, **options):
    return read_dataset(
        io.BytesIO(X.assign(**{"class": y}).to_csv(index=False).encode()), **options
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("share", [0.3, 1, 4])
def test_copies_of_noise_give_no_feature(seed, share):
    X, y = with_copies(*noise(400, 14, seed), share)
    assert FeatureConstructor(random_state=0, patience=3).fit(X, y).features_ == []


def test_a_doubled_table_gives_what_the_table_does():
    X, y = noise(300, 30)
    y = (X.a1 ^ X.a2) | (X.a3 & y)
    doubled = with_copies(X, y, 1)
    once, twice = (
        FeatureConstructor(random_state=0, patience=2).fit(*one) for one in ((X, y), doubled)
    )
    assert [(f.formula, f.evidence) for f in once.features_] == [
        (f.formula, f.evidence) for f in twice.features_
    ]
    pd.testing.assert_frame_equal(scan_interactions(X, y, 2), scan_interactions(*doubled, 2))
    cards = [ScorecardClassifier().fit(*one).predict_proba(X) for one in ((X, y), doubled)]
    assert cards[0] == pytest.approx(cards[1], abs=0.02)


def test_doubled_coin_flips_score_as_coin_flips():
    X, y = with_copies(*noise(300, 16), 1)
    folds = cross_validate(MFE2GA(max_generations=5, random_state=0), X, y, 4)
    for model in (TREE, TREE_WITH_FEATURES):
        assert folds.predictions[model].score(ACCURACY) < 0.58


def test_a_small_noisy_table_that_was_pasted_twice_is_noticed():
    X, y = with_copies(*noise(500, 4), 1)
    assert len(independent_rows(X, y.to_numpy())) == 500


@pytest.mark.parametrize("flips", [0, 0.01, 0.2])
@pytest.mark.parametrize("form", ["bits", "one-hot", "derived column", "stacked truth table"])
def test_natural_repeats_count_in_full_and_need_no_note(form, flips):
    X, _ = noise(3000, 3 if form == "one-hot" else 4, n_levels=4 if form == "one-hot" else 2)
    if form == "stacked truth table":
        X = pd.concat([X.drop_duplicates()] * 50, ignore_index=True)
    y = (X.a0 % 2) ^ (X.a1 % 2) ^ (np.random.default_rng(1).random(len(X)) < flips)
    if form == "one-hot":
        X = pd.get_dummies(X.astype("category"), dtype=int)
    elif form == "derived column":
        X = X.assign(both=X.a2 & X.a3, again=X.a0)
    assert find_copies(X, y) is None
    data = read(X, y)
    assert (data.groups, data.notes) == (None, ())


@pytest.fixture
def recordings():
    """Six of each of 32 people. A voice tells who speaks, and nothing about the class."""
    rng, person = np.random.default_rng(0), np.arange(32).repeat(6)
    X = pd.DataFrame(rng.normal(size=(32, 5))[person] + rng.normal(0, 0.05, (192, 5)))
    X = X.add_prefix("voice").assign(subject=[f"S{one:02}" for one in person])
    return X, pd.Series(person % 2)


@pytest.mark.parametrize("name", ["subject", "patient_id", "Participant", "name", "id"])
def test_an_id_that_recurs_groups_the_rows_and_is_no_attribute(recordings, name):
    X, y = recordings
    data = read(X.rename(columns={"subject": name}), y)
    assert (data.groups.name, data.groups.nunique(), name in data.X) == (name, 32, False)
    assert name in data.notes[0]
    parts = [*split_rows(data.y, groups=data.groups)], fold_rows(data.y, 5, groups=data.groups)
    for division in parts:
        assert sum(data.groups.iloc[rows].nunique() for rows in division) == 32
        assert sorted(np.concatenate(division)) == list(range(192))


def test_splitting_by_person_takes_away_the_flattery(recordings):
    method, scores = FeatureConstructor(random_state=0, patience=1), []
    for data in (read(*recordings), read(*recordings, group=False)):
        folds = cross_validate(method, data.X, data.y, 4, groups=data.groups)
        scores.append(folds.predictions[TREE].score(ACCURACY))
    assert scores[0] < 0.7 < 0.85 < scores[1]


def test_a_subjects_rows_count_as_far_as_their_classes_differ(recordings):
    X, y = recordings
    assert len(independent_rows(X, y.to_numpy(), X.subject)) == 32
    assert len(independent_rows(X, np.arange(192) % 2, X.subject)) == 192
    assert FeatureConstructor(random_state=0).fit(X.iloc[:, :5], y, X.subject).features_ == []


def test_the_group_can_be_chosen_and_a_few_values_are_no_id(recordings):
    X, y = recordings
    X = X.assign(subject=np.resize(["maths", "art", "French"], 192), ward=np.arange(192) // 20)
    assert read(X, y).groups is None and "subject" in read(X, y).X
    assert read(X, y, group="ward").set_aside == {"ward": "it groups the rows"}
    with pytest.raises(DataError, match="is the target"):
        read(X, y, group="class")
    with pytest.raises(DataError, match="3 groups of rows"):
        split_rows(y, groups=X.subject)
