"""What is kept for a browser has limits, and nothing that a person does by mistake costs work."""

import time
from itertools import count

import pytest

from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.state import workspace
from cifeatures.dashboard.state.workspace import WORKSPACES, sweep, workspace_of
from cifeatures.dashboard.study import Source
from tests.dashboard.tables import ROBOTS
from tests.dashboard.test_run import no_thread_is_left, wait_until


@pytest.fixture
def arrive(new_visit):
    def arrive(browser, hours_away, n_bytes=1, is_open=False):
        kept = workspace_of(browser)
        kept.seen_at, kept.tabs["tab"] = time.time() - 3600 * hours_away, lambda: is_open
        kept.recent = [Source("mine.csv", content=bytes(n_bytes))]
        return kept

    return arrive


def test_work_goes_after_a_day_away_and_its_jobs_end(arrive):
    arrive("open", 99, is_open=True), arrive("yesterday", 23)
    arrive("long ago", 25).start_job("endless", Job(count))
    sweep()
    assert set(WORKSPACES) == {"open", "yesterday"}
    wait_until(no_thread_is_left)


def test_idle_callers_go_first_and_then_those_away_longest(arrive, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_BROWSERS", 2)
    arrive("idle", 0, n_bytes=0), arrive("open", 9, is_open=True)
    for hours in (3, 1, 2):
        arrive(hours, hours)
    sweep()
    assert set(WORKSPACES) == {"open", 1, 2}


def test_memory_is_bounded_but_the_last_to_leave_is_kept(arrive, monkeypatch):
    for hours in (1, 2, 3):
        arrive(hours, hours, n_bytes=10**7)
    monkeypatch.setattr(workspace, "MAX_BYTES", 2.5 * workspace.COPIES_OF_A_FILE * 10**7)
    sweep()
    assert set(WORKSPACES) == {1, 2}
    monkeypatch.setattr(workspace, "MAX_BYTES", 1)
    sweep()
    assert set(WORKSPACES) == {1}


def test_refused_files_and_an_empty_paste_change_nothing(visit):
    for name in ("a.csv", "b.csv", "c.csv"):
        visit.upload(name, ROBOTS)
    visit.set("Training share", 50)
    visit.go_to("Evolve")
    visit.set("Method", "mfe2ga")
    visit.press("Step")
    visit.see("Paused at generation 0")
    visit.go_to("Data")
    visit.press("Use this text")
    visit.see("There is no text in the box")
    visit.see("200 rows, 6 attributes")
    for content in (b"", ROBOTS.assign(**{"class": 1}), b"\x89PNG\r\n\x1a\n" + bytes(range(256))):
        visit.upload("bad.csv", content)
        assert visit.app.error
    offered = [control.label[0] for control in visit.app.button if control.label.endswith("csv")]
    assert offered == ["a", "b", "c"]
    visit.press("c.csv")
    assert visit.control("Training share").value == 50
    visit.go_to("Evolve")
    visit.press("Step")
    visit.see("Paused at generation 1")


def test_step_never_replaces_a_finished_run_and_a_new_run_says_where_the_edits_are(visit):
    visit.upload("robots.csv", ROBOTS)
    visit.search()
    visit.go_to("Features")
    visit.press("Edit")
    visit.press("Switch off")
    visit.go_to("Evolve")
    assert visit.control("Step").disabled
    visit.press("Restart")
    visit.see("Run 1 and your edits are kept")
    visit.see("Paused while seeding")


def test_three_classes_under_mfe2ga_lead_on_to_the_default_search(visit):
    visit.upload("three.csv", ROBOTS.assign(**{"class": ROBOTS["head"]}))
    visit.go_to("Evolve")
    visit.set("Speed", "Instant")
    visit.set("Method", "mfe2ga")
    visit.see("MFE2/GA needs two classes, and this target has 3")
    visit.press("Use the default search")
    visit.see("Finished at")
    assert not visit.app.error
