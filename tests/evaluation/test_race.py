from itertools import count

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from cifeatures import FLIP, MFE2GA, DataError
from cifeatures.data.concepts import MONKS_1
from cifeatures.data.related_tasks import RelatedCNFs
from cifeatures.evaluation import learners, stoppable
from cifeatures.evaluation.learners import LEARNERS, AsNumbers
from cifeatures.evaluation.multitask import GeneratedTasks, compare_on_tasks
from cifeatures.evaluation.race import NO_CONSTRUCTION, Race
from cifeatures.evaluation.standings import refusals, standings
from cifeatures.parallel.stopping import Cancelled, cancel_scope
from tests.evaluation.folds import cross_validate

ROBOTS = MONKS_1.all_rows().sample(150, random_state=0)
X, y = ROBOTS.drop(columns="class"), ROBOTS["class"]
QUICK = MFE2GA(max_generations=30, random_state=0)


def test_c45_scores_as_in_cross_validation():
    race = Race({NO_CONSTRUCTION: None, "ga": QUICK}, ["c45"], n_folds=3, seed=4)
    table, folds = standings(race.run(X, y)), cross_validate(QUICK, X, y, 3, seed=4)
    assert tuple(table["accuracy"]) == tuple(folds.measures().iloc[0, :2])
    assert tuple(table.loc[1, ["gain", "gain low", "gain high"]]) == folds.verdict.gain
    assert table.loc[1, "verdict"] == folds.verdict.outcome


def test_construction_is_done_once_a_fold_and_never_sees_its_test_rows():
    seen = []

    class Spy(FLIP):
        def last_snapshot(self, X, y, groups):
            seen.append(set(X.index))
            return super().last_snapshot(X, y)

    list(Race({"spy": Spy()}, ["c45", "bayes"], 3, shares=(1, 0.5)).run(X, y))
    assert [len(rows) for rows in seen] == [100] * 3 + [50] * 3
    assert all(sum(row in rows for rows in seen[:3]) == 2 for row in X.index)
    assert all(half < whole for whole, half in zip(seen[:3], seen[3:], strict=True))


def test_workers_do_not_change_the_result():
    race = Race({"ga": MFE2GA(max_generations=5)}, ["neighbours", "net"], 3, (1, 0.5))
    one, two = (standings(race.run(X, y, n_jobs=n_jobs)).iloc[:, :-2] for n_jobs in (1, 2))
    assert one.equals(two)


def test_every_learner_takes_a_messy_table_and_a_refusal_stops_nobody():
    rng = np.random.default_rng(0)
    kind = pd.Series(rng.choice(["cat", "dog", "eel"], 120))
    table = pd.DataFrame(
        {
            "weight": kind.map({"cat": 4.0, "dog": 20, "eel": 1}).mask(rng.random(120) < 0.1),
            "sound": kind.str.upper().mask(rng.random(120) < 0.1),
            "ratio": np.where(rng.random(120) < 0.1, np.inf, 1.0),
            "empty": np.nan,
            "rare": ["once", *["usual"] * 119],
        }
    )
    race = Race({"ga": QUICK, NO_CONSTRUCTION: None}, list(LEARNERS), 2)
    results = list(race.run(table, kind.mask(kind.index == 5)))
    assert "3 classes" in refusals(results)["ga"]
    rows = standings(results)
    assert len(rows) == len(LEARNERS)
    assert rows["accuracy"].min() > 0.85
    assert rows["size"].min() > 0


@pytest.mark.filterwarnings("ignore:Column .* has none of its values in training")
def test_four_rows_are_enough():
    race = Race({"flip": FLIP()}, ["c45", "neighbours", "logistic"], 5, (1, 0.125))
    results = list(race.run(X[:4], [0, 0, 0, 1]))
    assert len(results) == race.n_results(4) == 8
    assert standings(results)["folds"].eq(4).all()


def test_gaps_are_filled_from_the_training_rows_only():
    encoder = AsNumbers().fit(pd.DataFrame({"dose": [1.0, 2, 3], "ward": ["a", "b", "a"]}))
    new = pd.DataFrame({"dose": [np.nan, 1000, 1000], "ward": ["z", "a", "b"]})
    assert encoder.transform(new)[0].tolist() == [0, 0, 0]


SLOW_LEARNERS = {
    "logistic": LogisticRegression(max_iter=300),
    "net": MLPClassifier([16], solver="lbfgs", alpha=0.1, random_state=0),
    "forest": RandomForestClassifier(random_state=0),
    "boosting": HistGradientBoostingClassifier(min_samples_leaf=5, random_state=0),
}


@pytest.mark.parametrize("name", SLOW_LEARNERS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_slow_learner_can_be_stopped_and_learns_what_scikit_learns_does(name, monkeypatch):
    numbers, looks = AsNumbers().fit_transform(X), count()
    theirs = clone(SLOW_LEARNERS[name]).fit(numbers, y).predict_proba(numbers)
    ours = LEARNERS[name].make(0)[-1]
    assert (clone(ours).fit(numbers, y).predict_proba(numbers) == theirs).all()

    monkeypatch.setattr(stoppable, "TREE_CELLS_A_STEP", 30 * numbers.size)
    monkeypatch.setattr(stoppable, "LBFGS_CELLS_A_STEP", 0)
    monkeypatch.setattr(stoppable, "MIN_ITERATIONS_A_STEP", 20 if name == "net" else 2)
    with cancel_scope(lambda: next(looks) == 2), pytest.raises(Cancelled):
        clone(ours).fit(numbers, y)
    in_steps = ours.fit(numbers, y).predict_proba(numbers)
    assert np.abs(in_steps - theirs).mean() <= {"logistic": 0.001, "net": 0.03}.get(name, 0)


def test_indicators_and_forests_keep_within_their_memory(monkeypatch):
    monkeypatch.setattr(learners, "MAX_INDICATOR_CELLS", 2 * X.size)
    monkeypatch.setattr(stoppable, "MAX_BYTES", 100_000)
    numbers = AsNumbers().fit_transform(X)
    assert numbers.size == 2 * X.size
    trees = [one.tree_.__getstate__() for one in stoppable.Forest().fit(numbers, y).estimators_]
    assert 50_000 < sum(one["nodes"].nbytes + one["values"].nbytes for one in trees) <= 100_000


def test_an_unknown_learner_is_named():
    with pytest.raises(DataError, match="no learner 'svm'"):
        Race({NO_CONSTRUCTION: None}, ["svm"])


def test_the_one_shared_clause_is_found_and_explains_the_unseen_task():
    tasks = GeneratedTasks(RelatedCNFs(1, 2, 1, 6), max_shown=2, n_training=100)
    *_, last = compare_on_tasks([FLIP(3)], tasks, n_trials=2)
    assert last.curves.n_trials == 2
    assert last.shared.iloc[0].tolist() == pytest.approx([0.811] * 3, abs=0.04)  # H(1/4)
