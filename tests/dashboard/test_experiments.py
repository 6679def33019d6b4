import io
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser import button, go_to, upload

NASTY = "<b>![x](http://outside.invalid/x.png)"


def open_experiment(page, title):
    go_to(page, title)
    expect(page.get_by_role("heading", name=title)).to_be_visible()


def results(page):
    with page.expect_download() as started:
        button(page, "Results as CSV").click()
    return pd.read_csv(io.BytesIO(started.value.path().read_bytes()))


def test_a_race_goes_on_without_a_method_that_refuses(page):
    rows = pd.DataFrame(np.random.default_rng(0).integers(3, size=(150, 3)), columns=list("abc"))
    rows["class"] = (rows["a"] + rows["b"]) % 3
    upload(page, "sums.csv", rows.to_csv(index=False).encode())
    expect(page.get_by_role("heading", name="sums.csv")).to_be_visible()
    open_experiment(page, "Race")
    page.get_by_text("Learning curves").click()
    button(page, "Start").click()
    expect(page.get_by_text("MFE2/GA dropped out")).to_be_visible()
    expect(page.get_by_text("Construction clearly helps")).to_be_visible()
    expect(page.get_by_text("Finished: 20 of 20 heats")).to_be_visible()
    table = results(page).query("learner == 'Naive Bayes'").set_index("method")
    assert table["accuracy"]["Default search"] > 0.9 > table["accuracy"]["No construction"]


def test_multi_task_on_an_upload_with_several_targets(page):
    rows = pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, 5)), columns=list("abcde"))
    rows[NASTY] = rows["a"] & rows["b"] | rows["c"] & rows["d"]
    rows["class"] = rows["a"] & rows["b"]
    upload(page, "tasks.csv", rows.to_csv(index=False).encode())
    expect(page.get_by_role("heading", name="tasks.csv")).to_be_visible()
    open_experiment(page, "Multi-task")
    page.get_by_text("The table on the Data page").click()
    expect(page.get_by_text("Choose at least two targets")).to_be_visible()
    page.get_by_role("combobox", name="Targets").click()
    page.get_by_role("option", name=NASTY).click()
    page.keyboard.press("Escape")
    page.get_by_role("spinbutton", name="Trials").fill("2")
    button(page, "Start").click()
    expect(page.get_by_role("columnheader", name=NASTY).first).to_be_visible()
    expect(page.get_by_text("a and b", exact=True).first).to_be_visible()
    assert set(results(page)["tasks shown"]) == {0, 1}


def test_a_papers_experiment_can_be_stopped_and_outlives_a_page_switch(page):
    open_experiment(page, "Papers")
    expect(page.get_by_role("cell", name="71.7")).to_be_visible()
    button(page, "Start").click()
    expect(page.get_by_text(re.compile(r"Running: [1-9]"))).to_be_visible()
    button(page, "Stop").click()
    status = page.get_by_text(re.compile(r"Stopped: \d+ of 720 runs")).inner_text()
    open_experiment(page, "Race")
    open_experiment(page, "Papers")
    expect(page.get_by_text(status)).to_be_visible()
    assert set(results(page)["source"]) == {"published", "fresh"}

    page.get_by_text("the worked example").click()
    expect(page.get_by_text("All 64 rows")).to_be_visible()
    button(page, "Start").click()
    expect(page.get_by_text("10 of its 10 features are in our beam")).to_be_visible()
