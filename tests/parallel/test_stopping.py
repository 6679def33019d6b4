import threading
import time
import warnings
from itertools import count

import numpy as np
import pytest

from cifeatures import FLIP, MFE2GA, read_dataset
from cifeatures.data.related_tasks import RelatedCNFs
from cifeatures.data.samples import SAMPLES
from cifeatures.evaluation.comparison import compare_by_fold
from cifeatures.evaluation.multitask import GeneratedTasks, compare_on_tasks
from cifeatures.evaluation.race import Race
from cifeatures.evaluation.sweep import Sweep
from cifeatures.locations import APP_ROOT
from cifeatures.parallel.mapping import parallel_map
from cifeatures.parallel.stopping import Cancelled, cancel_scope, checkpoint, until

X = SAMPLES["monks_1"].read().to_frame()[::4]
y = X.pop("class")
TASKS = GeneratedTasks(RelatedCNFs(), max_shown=2, n_training=80, n_test=50)
searching = threading.Event()


class Endless(FLIP):
    def _search(self, problem, rng):
        first = next(super()._search(problem, rng))
        while True:
            searching.set()
            yield first


def endless_but_for_the_first(number):
    while number:
        checkpoint()
        time.sleep(0.001)


@pytest.fixture(autouse=True)
def no_thread_or_warning_is_left():
    before = set(threading.enumerate())
    with warnings.catch_warnings(action="error", category=UserWarning):
        yield
    for thread in set(threading.enumerate()) - before:
        thread.join(5)  # a pool's idle threads have been told to end, but are not waited for
        assert not thread.is_alive()


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "start",
    [
        lambda **how: compare_by_fold(Endless(), X, y, **how),
        lambda **how: Race({"endless": Endless()}).run(X, y, **how),
        lambda **how: Sweep(Endless(), "label_noise", [0.0]).run(
            X, y, *[np.arange(len(y))] * 2, **how
        ),
        lambda **how: compare_on_tasks([Endless()], TASKS, 3, **how),
    ],
    ids=["folds", "race", "sweep", "methods on tasks"],
)
def test_work_is_cancelled_in_mid_search(start, n_jobs):
    searching.clear()
    assert list(until(searching.is_set, start(n_jobs=n_jobs))) == []
    assert searching.is_set()


def test_closing_early_ends_the_tasks_in_hand():
    results = parallel_map(endless_but_for_the_first, count(), n_jobs=2)
    assert next(results) is None
    results.close()


def test_an_error_in_one_task_ends_the_others():
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda n: endless_but_for_the_first(1 / n), [1, 0], n_jobs=2))


def test_a_task_never_goes_on_with_a_part_of_its_subtasks():
    done = []
    results = parallel_map(lambda _: list(parallel_map(done.append, range(9))), [0])
    assert list(until(lambda: done, results)) == []
    assert done == [0]


def test_an_outer_signal_ends_the_work_around_the_steps_too():
    done = []
    with cancel_scope(lambda: done), pytest.raises(Cancelled):
        list(until(lambda: False, map(done.append, range(9))))
    assert done == [0]


def test_closing_a_search_does_not_consult_the_signal_of_whoever_closes_it():
    data, method, looks = (
        read_dataset(APP_ROOT / "sample_data" / "monks_1.csv"),
        MFE2GA(random_state=0),
        [],
    )
    search = method.search(data.X, data.y)
    next(search)
    with cancel_scope(lambda: looks.append("look")):
        looks.clear()
        search.close()
    assert looks == []
    assert method.features_
