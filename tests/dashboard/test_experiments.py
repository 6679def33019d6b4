import io
import re

import pandas as pd
import pytest

from cifeatures.dashboard.jobs import runtime
from cifeatures.dashboard.jobs.runtime import RuntimeEstimator
from cifeatures.evaluation.papers import EXPERIMENTS
from cifeatures.parallel.stopping import checkpoint
from tests.dashboard.tables import ROBOTS, coin_flips


def results(visit):
    return pd.read_csv(io.BytesIO(visit.download("Results as CSV")))


@pytest.fixture
def never_asked(monkeypatch):
    monkeypatch.setattr(RuntimeEstimator, "estimate", lambda *_: runtime.RuntimeEstimate(0))


def test_a_race_goes_on_without_a_method_that_refuses(visit):
    rows = coin_flips(150, 3, n_sides=3)
    visit.upload("sums.csv", rows.assign(**{"class": (rows.c0 + rows.c1) % 3}))
    visit.go_to("Race")
    visit.set("Learning curves", False)
    visit.press("Start")
    if visit.see(re.compile("Finished|would take"))[0] == "would take":  # it had to compile
        visit.press("Go ahead")
    visit.see("Finished: 20 of 20 runs")
    visit.see("MFE2/GA dropped out")
    visit.see("The features help in")
    table = results(visit).query("learner == 'Naive Bayes'").set_index("method")
    assert table["accuracy"]["Default search"] > 0.9 > table["accuracy"]["No construction"]


def test_multi_task_on_an_upload_with_several_targets(visit):
    rows = coin_flips(200, 5)
    rows["other"], rows["class"] = rows.c0 & rows.c1 | rows.c2 & rows.c3, rows.c0 & rows.c1
    visit.upload("tasks.csv", rows)
    visit.go_to("Multi-task")
    visit.set("Tasks", "The table on the Data page")
    visit.see("Choose at least two targets")
    visit.set("Targets", ["class", "other"])
    visit.set("Trials", 2)
    visit.press("Start")
    visit.see("Finished: 2 of 2 trials")
    assert visit.count("<span>other") and visit.count(">c0 and c1<")
    assert set(results(visit)["tasks shown"]) == {0, 1}


def test_a_papers_experiment_asks_first_can_be_stopped_and_outlives_a_page_switch(
    visit, monkeypatch
):
    visit.go_to("Papers")
    visit.see("71.7")
    with monkeypatch.context() as patch:
        patch.setattr(runtime, "LONG_SECONDS", 0.01)
        patch.setattr(runtime, "SECONDS_SIGNIFICANT", 0)
        visit.press("Start")
        visit.see("These 720 runs would take about")
    assert not visit.is_working()
    visit.press("Go ahead")
    visit.see(re.compile(r"Running: [1-9]"))
    visit.press("Stop")
    status = visit.see(re.compile(r"Stopped: \d+ of 720 runs"))[0]
    visit.go_to("Race")
    visit.go_to("Papers")
    visit.see(status)
    assert set(results(visit)["source"]) == {"published", "fresh"}

    example = next(
        name for name, experiment in EXPERIMENTS.items() if "worked example" in experiment.title
    )
    visit.set("Experiment", example)
    visit.see("All 64 rows")
    visit.press("Start")
    visit.see("10 of its 10 features are in our beam")


def test_a_second_upload_stops_all_work_on_the_first_and_disowns_its_results(visit, never_asked):
    bits = coin_flips(200, 60).set_axis(ROBOTS.index)
    visit.upload("first.csv", pd.concat([bits, ROBOTS], axis="columns"))
    visit.search()
    visit.go_to("Multi-task")
    visit.set("Tasks", "The table on the Data page")
    visit.set("Targets", ["class", "tie"])
    for title, label, most, start in [
        ("Multi-task", "Trials", 200, "Start"),
        ("Compare", "Folds", 20, "Cross-validate"),
        ("Sweep", "Seeds", 20, "Start"),
        ("Race", "Folds", 20, "Start"),
    ]:
        visit.go_to(title)
        visit.set(label, most)
        visit.press(start)
        visit.see(re.compile("Running: [1-9]|Finished: "))
    visit.go_to("Data")
    jobs = visit.jobs()
    assert sum(job.is_running for job in jobs) >= 3
    visit.upload("second.csv", ROBOTS)
    assert not any(job.is_running for job in jobs)
    for title in ("Multi-task", "Compare", "Sweep", "Race", "Features", "Export", "Apply"):
        visit.go_to(title)
        visit.see("This result is from first.csv")
    visit.go_to("Evolve")
    assert "Finished" not in visit.text


@pytest.fixture
def clock(monkeypatch):
    """Work that adds to `clock[0]` seems to take that many seconds."""
    now = [0.0]
    monkeypatch.setattr(runtime, "thread_time", lambda: now[0])
    return now


@pytest.mark.parametrize(("fixed", "a_row"), [(0.5, 1e-4), (0, 1e-3), (0.9, 0), (0.01, 1e-6)])
def test_an_estimate_tells_long_work_from_short_and_ignores_compiling(clock, fixed, a_row):
    sizes, compiling = [100_000, 50_000] * 40, [30]

    def one_round(n_rows):
        clock[0] += fixed + a_row * n_rows + (compiling.pop() if compiling else 0)
        return []

    estimate, truth = RuntimeEstimator(one_round, sizes).estimate(), 80 * fixed + a_row * sum(sizes)
    assert estimate.is_long == (truth > 60)
    assert not estimate.is_long or estimate.seconds == pytest.approx(truth)
    assert clock[0] - 30 < 12


def test_a_try_that_would_never_end_is_cut_short(clock):
    def endless(_):
        while True:
            clock[0] += 1
            yield checkpoint()

    estimate = RuntimeEstimator(endless, [300, 300]).estimate()
    assert estimate.is_long
    assert str(estimate).endswith("perhaps much more")
