"""Work on a cluster of two worker processes. The last test ends them."""

import json
import os
import signal
import socket
import sys
import threading
from functools import partial
from itertools import count

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from joblib import parallel_config

from cifeatures import FLIP, MFE2GA, DataError, scan_interactions
from cifeatures.cli import main, workers
from cifeatures.data.related_tasks import RelatedCNFs
from cifeatures.data.samples import SAMPLES
from cifeatures.evaluation.multitask import GeneratedTasks, compare_on_tasks
from cifeatures.evaluation.papers import EXPERIMENTS
from cifeatures.evaluation.papers.experiment import carry_out
from cifeatures.evaluation.race import NO_CONSTRUCTION, Race
from cifeatures.evaluation.standings import standings
from cifeatures.evaluation.sweep import Sweep, trial_table
from cifeatures.interactions import scan, screen
from cifeatures.parallel import fingerprint
from cifeatures.parallel.mapping import parallel_map
from cifeatures.parallel.stopping import checkpoint, until
from tests.evaluation.folds import cross_validate
from tests.parallel.local_cluster import ROOT, Cluster, only_loopback, wait_until

MONKS = str(ROOT / "sample_data" / "monks_1.csv")
X = SAMPLES["monks_1"].read().to_frame().sample(200, random_state=0)
y = X.pop("class")
QUICK = MFE2GA(max_generations=5, random_state=0)


def folds():
    return cross_validate(QUICK, X, y, 6).measures()


def race():
    methods = {NO_CONSTRUCTION: None, "ga": QUICK}
    return standings(Race(methods, ["c45", "bayes"], 2).run(X, y)).iloc[:, :-2]


def sweep():
    trials = Sweep(QUICK, "label_noise", [0.0, 0.2], 2).run(
        X, y, *np.split(np.arange(len(y)), [99])
    )
    return trial_table(list(trials), "noise").drop(columns="seconds")


def multitask():
    tasks = GeneratedTasks(RelatedCNFs(), max_shown=1, n_training=80, n_test=100)
    steps = compare_on_tasks([FLIP(3)], tasks, n_trials=4)
    return pd.concat([step.curves.means() for step in steps])


def papers():
    runs = EXPERIMENTS["table3"].plan(2, with_default=False).runs[:5]
    return pd.DataFrame(one for _, (one,) in carry_out(runs)).drop(columns="seconds")


def shuffles():
    return scan_interactions(X, y, 2, n_permutations=9, random_state=0)


def blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(screen, "BLOCK_WORK", 1e4)
        patch.setattr(scan, "MAX_REDRAW_WORK", 0)
        patch.setattr(scan, "SHORTLIST", 3)
        return scan_interactions(X, y, 3, 3, n_permutations=1, random_state=0)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    fingerprint.fingerprint()
    folder = tmp_path_factory.mktemp("cluster")
    with only_loopback(folder):
        cluster = Cluster(folder)
        try:
            with Client(cluster.address, set_as_default=False) as cluster.client:
                cluster.client.wait_for_workers(2, timeout=120)
                yield cluster
        finally:
            cluster.close()


def on(cluster):
    return parallel_config(backend="dask", client=cluster.client)


def before_each_task(cluster, action):
    def install():
        from cifeatures.parallel import mapping

        run_task = vars(mapping).setdefault("plain_run_task", mapping.run_task)
        mapping.run_task = lambda *task: (action(), run_task(*task))[1]

    cluster.client.run(install)


def meeting_in(folder):
    """No task goes on until both workers have one."""

    def meet():
        (folder / str(os.getpid())).touch()
        wait_until(lambda: len(list(folder.glob("[0-9]*"))) == 2)

    return meet


def worker_ids(cluster):
    return {str(member.pid) for member in cluster.members[1:3]}


@pytest.mark.parametrize("work", [folds, race, sweep, multitask, papers, shuffles, blocks])
def test_both_workers_give_what_one_process_does(cluster, work, tmp_path):
    expected = work()
    before_each_task(cluster, meeting_in(tmp_path))
    with on(cluster):
        pd.testing.assert_frame_equal(work(), expected, check_exact=True)
    assert {path.name for path in tmp_path.iterdir()} == worker_ids(cluster)


@pytest.mark.parametrize(
    "command",
    [
        ["compare", MONKS, "--method", "mfe2ga", "--max-generations", "5", "--folds", "4"],
        ["scan", MONKS, "--order", "2", "--permutations", "9"],
    ],
    ids=lambda command: command[0],
)
def test_a_command_prints_the_same_with_a_scheduler(cluster, command, tmp_path, capsys):
    assert main([*command, "--json", "--jobs", "1"]) == 0
    expected = json.loads(capsys.readouterr().out)
    before_each_task(cluster, meeting_in(tmp_path))
    assert main([*command, "--json", "--scheduler", cluster.address]) == 0
    assert json.loads(capsys.readouterr().out) == expected
    assert {path.name for path in tmp_path.iterdir()} == worker_ids(cluster)


def test_what_tasks_share_is_sent_once_and_their_errors_come_back(cluster):
    before_each_task(cluster, lambda: None)
    n_pickled = count()

    class Table:
        def __reduce__(self):
            next(n_pickled)
            return np.arange, (9,)

    def refuse(_):
        raise DataError("A bad table.")

    with on(cluster):
        assert list(parallel_map(partial(np.take, Table()), range(9))) == list(range(9))
        assert next(n_pickled) == 1
        with pytest.raises(DataError, match="A bad table"):
            list(parallel_map(refuse, range(3)))


def test_calling_off_frees_the_workers(cluster, tmp_path):
    before_each_task(cluster, meeting_in(tmp_path))

    def endless(_):
        try:
            (tmp_path / f"began {os.getpid()}").touch()
            wait_until(checkpoint)
        finally:
            (tmp_path / f"ended {os.getpid()}").touch()

    def both(prefix):
        return len(list(tmp_path.glob(f"{prefix}*"))) == 2

    threads = set(threading.enumerate())
    with on(cluster):
        assert list(until(partial(both, "began"), parallel_map(endless, count()))) == []
    wait_until(partial(both, "ended"))
    assert set(threading.enumerate()) <= threads


def error_of(address, capsys):
    assert main(["scan", MONKS, "--scheduler", address]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize("fault", ["another version of", "cannot import"])
def test_a_worker_with_other_code_is_named(cluster, fault, capsys):
    def swap(module):
        sys.modules["cifeatures.parallel.fingerprint"] = module

    def break_it():
        from types import SimpleNamespace

        swap(SimpleNamespace(fingerprint=lambda: "older") if "version" in fault else None)

    def mend_it(theirs=fingerprint.fingerprint()):  # noqa: B008
        from types import SimpleNamespace

        swap(SimpleNamespace(fingerprint=lambda: theirs))

    worker = max(cluster.client.nthreads())
    cluster.client.run(break_it, workers=[worker])
    try:
        error = error_of(cluster.address, capsys)
    finally:
        cluster.client.run(mend_it, workers=[worker])
    assert worker in error
    assert f"{fault} cifeatures" in error


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_an_unreachable_scheduler_is_named(listening, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(workers, "SECONDS_FOR_SCHEDULER", 0.2)
    with only_loopback(tmp_path), socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert f"No Dask scheduler answers at '{address}'" in error_of(address, capsys)


def test_without_dask_the_command_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install" in error_of("never.used:1", capsys)


def test_workers_die_in_mid_run(cluster, tmp_path, monkeypatch, capsys):
    first, second, spare = cluster.members[1:]
    expected, meet, call_the_spare = folds(), meeting_in(tmp_path), cluster.folder / "spare"

    def dying(member, first_do):
        victim = member.pid

        def action():
            first_do()
            if os.getpid() == victim:
                os.kill(victim, signal.SIGKILL)

        return action

    before_each_task(cluster, dying(first, meet))
    with on(cluster):
        pd.testing.assert_frame_equal(folds(), expected, check_exact=True)
    assert first.wait(60) == -signal.SIGKILL

    # The other dies too, and with it the only copy of a table that joblib would have scattered.
    look_up = partial(parallel_map, partial(np.take, np.arange(100_000)), range(5))
    before_each_task(cluster, dying(second, call_the_spare.touch))
    with on(cluster):
        assert list(look_up()) == list(range(5))
    assert second.wait(60) == -signal.SIGKILL

    cluster.client.run_on_scheduler(
        lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", 0)
    )
    before_each_task(cluster, dying(spare, lambda: None))
    with on(cluster), pytest.raises(DataError, match="died"):
        list(look_up())

    monkeypatch.setattr(workers, "SECONDS_FOR_WORKER", 0.2)
    assert "has no workers" in error_of(cluster.address, capsys)
