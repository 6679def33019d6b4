import threading
import time

import pytest

from cifeatures import MFE2GA
from cifeatures.dashboard.job import Job, State
from cifeatures.dashboard.run import Run
from cifeatures.dashboard.study import Choices, Source, Study
from cifeatures.data.samples import FIRST_SAMPLE
from cifeatures.parallel.stopping import current_signal

INSTANT = float("inf")


@pytest.fixture(scope="module")
def study():
    return Study.of(Choices(Source.of(FIRST_SAMPLE), training_share=0.1), FIRST_SAMPLE.read())


def wait_until(condition, run=None):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        if run:
            run.tend()
        time.sleep(0.005)


def no_thread_is_left():
    return all(thread.name != "cifeatures-job" for thread in threading.enumerate())


def formulas(features):
    return [feature.formula for feature in features]


def test_pausing_and_stepping_do_not_change_the_result(study):
    run = Run(study, MFE2GA(random_state=0), INSTANT, paused=True)
    for _ in range(3):
        run.step()
    wait_until(lambda: not run.is_moving, run)
    assert [frame.snapshot.step for frame in run.frames] == [0, 1, 2, 3]
    wait_until(no_thread_is_left)
    run.resume()
    wait_until(lambda: run.is_over, run)
    fitted = MFE2GA(random_state=0).fit(*study.training_rows())
    assert formulas(run.result().features) == formulas(fitted.features_)
    assert len(run.frames) == fitted.n_steps_ + 1
    assert run.frames[-1].validation == 1 > run.frames[0].validation


def test_a_stopped_run_can_be_reproduced(study):
    run = Run(study, MFE2GA(random_state=0), speed=1, paused=False)
    wait_until(lambda: len(run.frames) > 1, run)
    run.stop()
    result = run.result()
    wait_until(no_thread_is_left)
    assert run.result() is result
    assert result.snapshot.stop_reason is None
    again = result.reproducing_method.fit(*study.training_rows())
    assert again.transform(study.dataset.X).equals(result.model.transform(study.dataset.X))


def test_a_run_whose_visitor_has_gone_gives_up_its_thread_until_they_return(study):
    here = threading.Event()
    here.set()
    run = Run(study, MFE2GA(random_state=0), 0.2, paused=False, visitor_is_here=here.is_set)
    wait_until(lambda: run.frames, run)
    here.clear()
    wait_until(no_thread_is_left)
    assert run.state is State.RUNNING
    run.speed = INSTANT
    here.set()
    wait_until(lambda: run.state is State.FINISHED, run)


def test_the_time_left_follows_the_steps_left(study):
    run = Run(study, MFE2GA(max_generations=12, random_state=0), INSTANT, paused=True)
    run.step(), run.step()
    wait_until(lambda: not run.is_moving, run)
    wait_until(no_thread_is_left)
    ten_left = run.seconds_left
    run.method.max_generations = 22
    assert run.seconds_left == pytest.approx(2 * ten_left) != 0


def test_a_refused_setting_fails_with_its_message(study):
    run = Run(study, MFE2GA(patience=0), INSTANT, paused=False)
    wait_until(lambda: run.is_over, run)
    assert (run.state, run.result()) == (State.FAILED, None)
    assert "patience must be" in run.error


def test_stopping_a_job_keeps_what_arrived_and_frees_a_long_step():
    def numbers():
        yield from (1, 2)
        wait_until(current_signal.get())
        yield 3

    job = Job(numbers())
    wait_until(lambda: len(job.results) == 2, job)
    job.stop()
    wait_until(no_thread_is_left)
    assert (job.state, job.results) == (State.FINISHED, [1, 2])


def test_a_job_finishes_with_its_source():
    job = Job(iter("abc"))
    wait_until(lambda: job.is_over, job)
    assert (job.state, job.results) == (State.FINISHED, ["a", "b", "c"])
