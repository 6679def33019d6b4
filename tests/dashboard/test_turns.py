import threading

import pytest

from cifeatures.dashboard import job as job_module
from cifeatures.dashboard.job import Job, State
from cifeatures.dashboard.turns import Turns
from cifeatures.parallel.stopping import current_signal
from tests.dashboard.test_run import no_thread_is_left, wait_until


@pytest.fixture(autouse=True)
def one_place(monkeypatch):
    monkeypatch.setattr(job_module, "_TURNS", Turns(places=1))
    monkeypatch.setattr(job_module, "SECONDS_UNNOTICED", 0)
    yield
    wait_until(no_thread_is_left)


def started(source, **options):
    job = Job(source, **options)
    job.tend()
    return job


def long_step(begun):
    begun.set()
    wait_until(current_signal.get())
    yield "too late"


def test_excess_jobs_know_their_place_and_go_in_order():
    begun, release, order = threading.Event(), threading.Event(), []

    def blocking():
        begun.set()
        yield release.wait()

    first = started(blocking())
    begun.wait()
    others = [started(map(order.append, [name])) for name in "abc"]
    wait_until(lambda: [job.place_in_queue for job in others] == [1, 2, 3])
    assert (first.place_in_queue, order) == (None, [])
    others[1].stop()
    wait_until(lambda: [job.place_in_queue for job in others] == [1, None, 2])
    release.set()
    wait_until(lambda: all(job.is_over for job in others))
    assert order == ["a", "c"]


def test_a_short_job_passes_one_that_is_in_a_long_step():
    begun = threading.Event()
    long = started(long_step(begun))
    begun.wait()
    short = started(iter("ab"))
    wait_until(lambda: short.is_over)
    assert (short.results, long.state) == (["a", "b"], State.RUNNING)
    long.stop()


def test_a_long_step_is_given_up_when_its_visitor_stays_away(monkeypatch):
    monkeypatch.setattr(job_module, "SECONDS_TO_RECONNECT", 0.05)
    begun = threading.Event()
    job = started(long_step(begun), visitor_is_here=lambda: not begun.is_set())
    wait_until(lambda: job.is_over)
    assert job.results == []


def test_a_job_that_fails_frees_its_place():
    failed, later = started(1 / number for number in [0]), started(iter("a"))
    wait_until(lambda: failed.is_over and later.is_over)
    assert (failed.state, later.results) == (State.FAILED, ["a"])
    assert "division" not in failed.error
