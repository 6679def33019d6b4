import threading
import time

import pytest

from cifeatures import MFE2GA
from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.study import Choices, Source, Study
from cifeatures.data.samples import FIRST_SAMPLE
from cifeatures.parallel.stopping import current_signal

INSTANT = float("inf")


@pytest.fixture(scope="module")
def study():
    return Study.of(Choices(Source.of(FIRST_SAMPLE), training_share=0.1), FIRST_SAMPLE.read())


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def started(job, **options):
    job.start(**options)
    return job


def no_thread_is_left():
    return all(thread.name != "cifeatures-job" for thread in threading.enumerate())


def formulas(features):
    return [feature.formula for feature in features]


def test_pausing_and_stepping_do_not_change_the_result(study):
    run = SearchRun(study, MFE2GA(random_state=0), INSTANT, paused=True)
    for _ in range(3):
        run.step()
    job = started(run.job)
    wait_until(lambda: job.is_paused)
    assert [frame.snapshot.step for frame in run.frames] == [0, 1, 2, 3]
    run.play()
    wait_until(lambda: job.is_over)
    fitted = MFE2GA(random_state=0).fit(*study.training_rows())
    assert formulas(run.result().features) == formulas(fitted.features_)
    assert len(run.frames) == fitted.n_steps_ + 1
    assert run.frames[-1].validation == 1 > run.frames[0].validation


def test_a_stopped_run_can_be_reproduced(study):
    run = SearchRun(study, MFE2GA(random_state=0), speed=1, paused=False)
    started(run.job)
    wait_until(lambda: len(run.frames) > 1)
    run.job.stop()
    result = run.result()
    wait_until(no_thread_is_left)
    assert run.result() is result
    assert result.snapshot.stop_reason is None
    again = result.reproducing_method.fit(*study.training_rows())
    assert again.transform(study.dataset.X).equals(result.model.transform(study.dataset.X))


def test_the_time_left_follows_the_steps_left(study):
    run = SearchRun(study, MFE2GA(max_generations=12, random_state=0), INSTANT, paused=True)
    run.step(), run.step()
    job = started(run.job)
    wait_until(lambda: job.is_paused and not job.ticket.admitted.is_set())
    ten_left = run.seconds_left
    run.method.max_generations = 22
    assert run.seconds_left == pytest.approx(2 * ten_left) != 0
    job.stop()


def test_a_refused_setting_fails_with_its_message(study):
    run = SearchRun(study, MFE2GA(patience=0), INSTANT, paused=False)
    assert started(run.job).wait(120)
    assert run.result() is None
    assert "patience must be" in run.job.error


def test_stopping_a_job_keeps_what_arrived_and_frees_a_long_step():
    def numbers():
        yield from (1, 2)
        wait_until(current_signal.get())
        yield 3

    job = started(Job(numbers))
    wait_until(lambda: len(job.results) == 2)
    job.stop()
    wait_until(no_thread_is_left)
    assert (job.error, job.results) == ("", [1, 2])


def test_a_job_finishes_with_its_steps():
    job = started(Job(lambda: "abc"))
    assert job.wait(120)
    assert (job.error, job.results) == ("", ["a", "b", "c"])
