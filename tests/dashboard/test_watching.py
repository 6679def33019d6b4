"""The Evolve page's population, story, pacing and the previous run's curves."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from cifeatures import MFE2GA
from cifeatures.dashboard.charts import live_charts
from cifeatures.dashboard.jobs import run as runs
from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.state.workspace import Workspace
from cifeatures.methods.story import birth_of
from tests.browser import button, go_to, wait_until_drawn
from tests.dashboard.tables import ROBOTS
from tests.dashboard.test_run import INSTANT, started

# Whether the population's picture has paint in each of the twelve columns of its top row.
TOP_ROW = """canvas => [...canvas.closest("table").rows[0].cells].slice(1).map(heading => {
  const x = heading.getBoundingClientRect().left + 3 - canvas.getBoundingClientRect().left
  return canvas.getContext("2d").getImageData(x, 1, 1, 1).data[3] > 200
})"""


def finished(method, speed=INSTANT):
    run = SearchRun(Workspace().study, method, speed, paused=False)
    assert started(run.job).wait(120)
    return run


def test_for_most_seeds_the_opening_sample_climbs_for_a_while():
    climbs = []
    for seed in range(5):
        run = finished(MFE2GA(patience=30, random_state=seed))
        accuracy = [run.validation(frame) for frame in run.frames[:10]]
        climbs.append(accuracy[0] < 0.85 and max(accuracy) < 1 == run.frames[-1].validation)
    assert climbs[0] and sum(climbs) >= 3


def test_time_on_screen_goes_to_the_climb(monkeypatch):
    rests = []
    monkeypatch.setattr(runs.Job, "yield_turn", lambda job, seconds=None: rests.append(seconds))
    run = finished(MFE2GA(random_state=0), speed=1)
    seconds = [pause for pause in rests if pause is not None]
    last = max(at for at, frame in enumerate(run.frames) if frame.improvements)
    assert last < len(seconds) / 2 and sum(seconds[:last]) > 5 * sum(seconds[last + 1 :])


def test_old_populations_go_when_memory_is_short_but_the_story_stays(monkeypatch):
    monkeypatch.setattr(runs, "MAX_POPULATION_BYTES", 600_000)
    frames = finished(MFE2GA(random_state=0)).frames
    kept = [frame.snapshot.population for frame in frames if not frame.is_thinned]
    assert len(kept) < len(frames) / 2 and sum(population.n_bytes for population in kept) <= 600_000
    assert all(frame.snapshot.population for frame in frames if frame.improvements)
    assert birth_of([frame.snapshot for frame in frames], 0).operator == "survival"


def test_an_accuracy_that_is_measured_late_counts_from_when_its_features_came():
    run = finished(MFE2GA(random_state=0))
    for frame in run.frames:
        frame.validation = None
    run.validation(run.frames[-1])
    last_gain = max(at for at, frame in enumerate(run.frames) if frame.improvements)
    assert [frame.validation for frame in run.frames].index(1) == last_gain


def test_one_click_repeats_a_run_with_the_last_one_behind_it(visit):
    visit.search()
    first = visit.workspace.history.run()
    visit.set("Population", 30)
    visit.press("Repeat with population 30")
    visit.see("The orange curves are run 1, with population 100")
    visit.see(re.compile("Finished at(.|\n)*among 30"))
    second = visit.workspace.history.run()
    rows = live_charts.history(second.frames, second.frames[-1], first.frames).to_pandas()
    assert set(rows["best"][rows["previous"]]) == {
        frame.snapshot.best_fitness for frame in first.frames
    }
    assert all(
        "datum.previous &&" in element.proto.spec for element in visit.app.get("vega_lite_chart")
    )
    assert len(visit.app.get("vega_lite_chart")) == 2


def test_the_story_says_when_evolution_added_nothing(visit):
    visit.upload("robots.csv", ROBOTS)
    visit.search()
    visit.see("Evolution added nothing")


def test_a_search_halted_within_its_first_step_says_that_it_cannot_be_repeated(visit):
    visit.go_to("Evolve")
    visit.set("Method", "constructor")
    visit.press("Step")
    visit.see("Paused while seeding the first population")
    visit.see("a link can only repeat whole generations")
    assert "?link=" not in visit.text
    assert "its features may differ" in visit.workspace.history.shown().result().script()
    while "Paused at generation 0" not in visit.text:
        visit.press("Step")
        visit.see("Paused")
    visit.see("?link=")


def test_a_wide_table_shows_its_busiest_columns(visit):
    bits = pd.DataFrame(np.random.default_rng(0).integers(2, size=(300, 60))).add_prefix("x")
    visit.upload("wide.csv", bits.assign(target=bits["x41"] ^ bits["x57"]))
    visit.search()
    picture = next(element.proto.json for element in visit.app.get("bidi_component"))
    assert "x57" in picture and "The 24 most used of 60 attributes" in picture


def test_a_click_shows_an_individual_or_replays_a_moment_even_in_mid_run(page):
    go_to(page, "Evolve")
    page.get_by_role("radio", name="Slow").click()
    wait_until_drawn(page)
    button(page, "Run").click()
    crowd, lines = page.locator(".ci-grid canvas"), page.locator(".ci-story button")
    expect(lines.nth(1)).to_be_attached()
    crowd.click(position={"x": 150, "y": 4 * 60 + 2})
    expect(page.get_by_text("Paused at generation")).to_be_visible()
    expect(page.get_by_text("Individual 61", exact=True)).to_be_visible()
    expect(page.get_by_text("Parent 1")).to_be_visible()
    crowd.press("ArrowUp")
    expect(page.get_by_text("Individual 60", exact=True)).to_be_visible()

    page.get_by_role("radio", name="Instant").click()
    wait_until_drawn(page)
    button(page, "Run").click()
    expect(page.get_by_text("Evolution gained")).to_be_visible()
    painted = {column for column, has_paint in enumerate(crowd.evaluate(TOP_ROW), 1) if has_paint}
    best = page.locator(".ci-grid .on").evaluate_all(
        "cells => cells.map(element => element.cellIndex)"
    )
    assert painted == set(best) >= {2, 3, 4, 7, 8, 9, 10}
    generation = lines.nth(4).locator(".when").inner_text()
    lines.nth(4).click()
    expect(page.get_by_text(f"The population at generation {generation}:")).to_be_visible()
    expect(lines.nth(4)).to_have_attribute("aria-current", "step")
