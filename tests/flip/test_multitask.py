import numpy as np
import pandas as pd
import pytest

from cifeatures import FLIP, MFE2GA, DataError
from cifeatures.data.related_tasks import PAPER_FAMILIES, RelatedCNFs
from cifeatures.evaluation.multitask import (
    PAPER_BEAM_WIDTH,
    GeneratedTasks,
    TableTasks,
    TaskCurves,
    compare_on_tasks,
)


def test_tasks_are_cnfs_from_one_pool():
    family = RelatedCNFs(n_clauses=4, clause_length=3, pool_size=6)
    tasks = family.draw_tasks(30, np.random.default_rng(0))
    X, Y = family.draw(30, 50, np.random.default_rng(0))
    assert len({clause for task in tasks for clause in task}) == 6
    for task, target in zip(tasks, Y, strict=True):
        assert len(set(task)) == 4
        for row, label in zip(X.to_dict("records"), Y[target], strict=True):
            assert label == all(any(row[name] == bit for name, bit in c) for c in task)


def task_curves(method, tasks, n_trials=1, **options):
    return (so_far.curves for so_far in compare_on_tasks([method], tasks, n_trials, **options))


@pytest.mark.parametrize("family", PAPER_FAMILIES.values())
def test_error_on_the_unseen_task_falls(family):
    *_, curves = task_curves(FLIP(PAPER_BEAM_WIDTH), GeneratedTasks(family), n_trials=4)
    unseen = curves.means()["unseen"]
    assert unseen[8:].mean() < 0.8 * unseen[0]
    assert curves.spearman().loc["unseen", "r_s"] < -0.5


def test_the_method_sees_neither_test_rows_nor_the_unseen_task():
    X, Y = RelatedCNFs().draw(4, 200, np.random.default_rng(0))
    tasks, calls = TableTasks(X, Y), []

    class Watched(FLIP):
        def last_snapshot(self, X, y):
            calls.append((X.index.tolist(), y.columns.tolist()))
            return super().last_snapshot(X, y)

    list(task_curves(Watched(), tasks, n_trials=1, seed=3))
    trial = tasks.trial(np.random.default_rng(3).spawn(1)[0])
    assert sorted([*trial.training, *trial.test]) == list(range(200))
    assert calls == [(trial.training.tolist(), list(trial.Y)[:n]) for n in (3, 1, 2, 3)]


def test_results_do_not_depend_on_the_number_of_workers():
    tasks = GeneratedTasks(RelatedCNFs(), max_shown=2, n_training=80, n_test=100)
    serial, parallel = (list(task_curves(FLIP(), tasks, n_trials=3, n_jobs=n)) for n in (1, 2))
    assert [curves.n_trials for curves in serial] == [1, 2, 3]
    assert (serial[-1].errors == parallel[-1].errors).all()


def test_statistics():
    falling = np.array([[0.5, 0.4], [0.5, 0.2], [0.5, 0.3], [0.5, 0.1]])
    curves = TaskCurves(np.array([falling - 0.05, falling + 0.05]))
    assert curves.means().to_numpy() == pytest.approx(falling)
    assert curves.standard_errors().to_numpy() == pytest.approx(0.05)
    assert curves.spearman()["r_s"].tolist() == pytest.approx([np.nan, -0.8], nan_ok=True)


def test_refusals():
    X, Y = RelatedCNFs().draw(2, 20, np.random.default_rng(0))
    with pytest.raises(DataError, match="one target"):
        next(task_curves(MFE2GA(), TableTasks(X, Y)))
    with pytest.raises(DataError, match="two targets"):
        TableTasks(X, Y.iloc[:, :1])
    with pytest.raises(DataError, match="also an attribute"):
        TableTasks(pd.concat([X, Y], axis="columns"), Y)
    with pytest.raises(DataError, match="only 8 such clauses"):
        RelatedCNFs(n_attributes=3)
