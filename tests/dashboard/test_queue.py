import threading
from functools import partial

import pytest

from cifeatures.dashboard.jobs import job as job_module
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.jobs.queue import Queue
from cifeatures.parallel.stopping import (
    cancel_scope,
    checkpoint,
    current_signal,
    never,
    taking_turns,
)
from tests.dashboard.test_run import no_thread_is_left, started, wait_until


@pytest.fixture(autouse=True)
def queue(monkeypatch):
    monkeypatch.setattr(job_module, "QUEUE", Queue(places=1))
    yield job_module.QUEUE
    wait_until(no_thread_is_left)


def long_step(begun, may_end):
    begun.set()
    wait_until(lambda: checkpoint() or may_end.is_set())
    yield "at last"


def test_excess_jobs_know_their_place_and_go_in_order(queue):
    begun, release, order, others = threading.Event(), threading.Event(), [], []

    def blocking():
        begun.set()
        yield release.wait()

    def places():
        return [queue.place_of(job.ticket) for job in others]

    first = started(Job(blocking))
    begun.wait()
    others += [started(Job(partial(map, order.append, [name]))) for name in "abc"]
    wait_until(lambda: places() == [1, 2, 3])
    assert (queue.place_of(first.ticket), order) == (None, [])
    others[1].stop()
    wait_until(lambda: places() == [1, None, 2])
    release.set()
    wait_until(lambda: all(job.is_over for job in others))
    assert order == ["a", "c"]


def test_a_short_job_passes_one_that_is_in_a_long_step():
    begun = threading.Event()
    long = started(Job(partial(long_step, begun, threading.Event())))
    begun.wait()
    short = started(Job(lambda: "ab"))
    assert short.wait(120)
    assert (short.results, long.is_running) == (["a", "b"], True)
    long.stop()


def test_a_long_step_waits_for_its_visitor_without_holding_a_place():
    begun, may_end, here = (threading.Event() for _ in range(3))
    here.set()
    job = started(Job(partial(long_step, begun, may_end)), is_connected=here.is_set)
    begun.wait()
    here.clear()
    assert started(Job(lambda: "a")).wait(120)
    may_end.set()
    assert not job.wait(0.1)
    here.set()
    assert job.wait(120)
    assert job.results == ["at last"]


def test_a_job_that_fails_frees_its_place():
    failed, later = started(Job(lambda: [1 / 0])), started(Job(lambda: "a"))
    wait_until(lambda: failed.is_over and later.is_over)
    assert later.results == ["a"]
    assert "failed unexpectedly" in failed.error


def test_only_a_checkpoint_waits_and_not_in_work_that_cannot_be_cancelled():
    waits = []
    with cancel_scope(lambda: False), taking_turns(lambda: waits.append("turn")):
        current_signal.get()()
        with cancel_scope(never):
            checkpoint()
        assert waits == []
        checkpoint()
    assert waits == ["turn"]
