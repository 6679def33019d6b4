from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cifeatures import FLIP, MFE2GA, C45Classifier
from cifeatures.errors import DataError
from cifeatures.evaluation.sweep import Sweep, SweepRun, recurrence, trial_table, with_wrong_labels
from cifeatures.parallel.stopping import until

X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(300, 7)), columns=list("gfedcba"))
y = (X.a ^ X.b ^ X.c).astype("category")
ROWS = X, y, np.arange(200), np.arange(200, 300)
QUICK = MFE2GA(population_size=20, max_generations=8)


def test_a_trial_is_what_a_search_with_its_value_and_seed_gives():
    trials = list(Sweep(QUICK, "population_size", [2, 30], n_seeds=2).run(*ROWS))
    assert [trial.value for trial in trials] == [2, 30, 2, 30]
    assert trials[0].seed == trials[1].seed != trials[2].seed
    for trial in trials:
        method = MFE2GA(population_size=trial.value, max_generations=8, random_state=trial.seed)
        tree = C45Classifier().fit(method.fit_transform(X[:200], y[:200]), y[:200])
        assert trial.accuracy == tree.score(method.transform(X[200:]), y[200:])
        assert trial.nodes == tree.n_nodes_
        assert list(map(set, trial.subsets)) == [set(one.attributes) for one in method.features_]


def test_the_number_of_workers_changes_nothing():
    sweep = Sweep(QUICK, "label_noise", [0.0, 0.2], n_seeds=2, resample=True)
    one, two = ([replace(trial, seconds=0) for trial in sweep.run(*ROWS, n_jobs=n)] for n in (1, 2))
    assert one == two
    assert len(one) == sweep.n_trials


def test_searches_see_only_training_rows_and_resamples_repeat_none():
    seen = []

    class Watched(MFE2GA):
        def last_snapshot(self, X, y, groups):
            seen.append(X.index)
            return super().last_snapshot(X, y)

    sweep = Sweep(Watched(max_generations=0), "share_of_training_rows", [0.25, 1.0], 1, True)
    assert [trial.n_training for trial in sweep.run(*ROWS)] == [50, 200, 40, 160]
    assert list(map(len, seen)) == [50, 200, 40, 160]
    assert all(rows.is_unique and rows.max() < 200 for rows in seen)


def test_noise_gives_exactly_its_share_of_the_rows_another_class():
    labels = pd.Series(list("xyz") * 100, dtype="category")
    some, more = (
        with_wrong_labels(labels, np.arange(200), share, np.random.default_rng(0)) != labels
        for share in (0.1, 0.3)
    )
    assert (some.sum(), more.sum(), more[200:].sum()) == (20, 60, 0)
    assert more[some].all()


def test_recurrence_counts_searches_not_features():
    def trial(resampled, *subsets):
        return SweepRun(1, 0, resampled, 9, 1.0, 0.5, 3, 9, 1, 0.0, subsets)

    ab, c = ("a", "b"), ("c",)
    trials = [trial(False, c, ab, ab), trial(False, ab), trial(True, ab), trial(True)]
    assert recurrence(trials).to_numpy().tolist() == [[ab, 1.0, 0.5], [c, 0.5, 0.0]]
    assert recurrence(trials[:2])["resamples"].isna().all()
    assert trial_table(trials, "noise").loc[1, ["noise", "subsets"]].tolist() == [1, "a, b"]


def test_a_sweep_that_is_cancelled_gives_no_more():
    arrived = []
    for trial in until(lambda: arrived, Sweep(QUICK, "max_generations", [1, 2]).run(*ROWS)):
        arrived.append(trial)
    assert len(arrived) == 1


@pytest.mark.parametrize(
    ("method", "setting", "values", "message"),
    [
        (FLIP(), "population_size", [10], "cannot sweep"),
        (QUICK, "mutation_rate", [2], "from 0 to 1"),
        (QUICK, "label_noise", [], "at least one"),
    ],
)
def test_a_sweep_that_makes_no_sense_is_refused_before_it_starts(method, setting, values, message):
    with pytest.raises(DataError, match=message):
        Sweep(method, setting, values)
