import io
import json
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from cifeatures.data.concepts import MONKS_1
from tests.browser import button, go_to
from tests.dashboard.test_in_chromium import choose, download, load

ODD_NAME = "![x](x.png) <b>a/b"


def run(page):
    go_to(page, "Evolve")
    page.get_by_role("radio", name="Instant").click()
    button(page, "Run").click()
    expect(button(page, "Read the features")).to_be_visible()


def mark_missing(page, mark):
    page.get_by_text("How the file was read").click()
    box = page.get_by_role("textbox", name="Marks for missing")
    box.fill(mark)
    box.press("Enter")


def rename(page, name):
    box = page.get_by_role("textbox", name="Name")
    box.fill(name)
    box.press("Enter")


def test_sets_become_features_that_can_be_edited_and_own_up_to_it(page):
    go_to(page, "Interactions")
    expect(page.get_by_text("a2, a3, a4").first).to_be_visible()
    choose(page, "p-values", "19 shuffles")
    button(page, "Scan").click()
    expect(page.get_by_text(re.compile("p = 0.05$"))).to_have_count(2)
    for name in ("F1", "F2"):
        button(page, "Make a feature").click()
        expect(button(page, f"Is {name}")).to_be_visible()
    button(page, "Read 2 features").click()
    expect(page.get_by_text("F1: odd(a2, a3, a4)")).to_be_visible()
    go_to(page, "Compare")
    expect(page.get_by_text("the test rows were really unseen")).to_be_visible()
    expect(page.get_by_text("cannot redo what you did by hand")).to_be_visible()

    go_to(page, "Features")
    button(page, "Edit").click()
    dialog = page.get_by_role("dialog")
    rename(page, "A5")
    expect(dialog.get_by_text("Choose another name")).to_be_visible()
    rename(page, ODD_NAME)
    expect(button(page, "Save")).to_be_enabled()
    cells = dialog.locator(".dvn-scroller")
    cells.click(position={"x": 20, "y": 50})
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key, delay=100)
    expect(dialog.get_by_text("not (exactly 2 of (a2, a3, a4))")).to_be_visible()
    button(page, "Save").click()
    expect(page.get_by_text(f"{ODD_NAME} was made by hand")).to_be_visible()
    go_to(page, "Compare")
    expect(page.get_by_text("These test rows are no longer unseen.")).to_be_visible()

    go_to(page, "Export")
    saved = json.loads(download(page, "JSON"))
    assert (saved["method"]["name"], saved["features"][0]["name"]) == ("NoSearch", ODD_NAME)
    assert b"were not unseen" in download(page, "HTML")
    expect(page.get_by_text("A link repeats a search, and none was run.")).to_be_visible()
    expect(button(page, "Script")).to_have_count(0)
    go_to(page, "Features")
    button(page, "Undo").click()
    expect(page.get_by_text("F1: odd(a2, a3, a4)")).to_be_visible()


def test_a_wide_table_is_scanned_in_pairs_can_be_stopped_and_is_refused_when_hopeless(page):
    bits = pd.DataFrame(np.random.default_rng(0).integers(2, size=(400, 1000))).add_prefix("g")
    load(page, "wide.csv", bits.assign(**{"class": bits.g17 ^ bits.g903}))
    go_to(page, "Interactions")
    expect(page.get_by_text("g17, g903").first).to_be_visible()
    page.get_by_role("radio", name="5").click()
    expect(page.get_by_text("That scan would take about")).to_be_visible()
    expect(button(page, "Scan")).to_be_disabled()
    page.get_by_role("radio", name="3").click()
    expect(page.get_by_text("166,666,500 sets")).to_be_visible()
    button(page, "Scan").click()
    expect(page.get_by_text("Scanning sets of 3")).to_be_visible()
    button(page, "Stop").click()
    expect(page.get_by_text("Stopped among the sets of 3")).to_be_visible()
    expect(page.get_by_text("g17, g903").first).to_be_visible()


def test_a_past_run_comes_back_with_its_data_controls_and_edits(page):
    load(page, "robots.csv", MONKS_1.all_rows())
    mark_missing(page, "red")
    page.get_by_role("slider", name="Training share").press("End")
    expect(page.get_by_text("389 rows to train")).to_be_visible()
    run(page)
    button(page, "Read the features").click()
    button(page, "Edit").click()
    button(page, "Switch off").click()
    expect(page.get_by_text("F1 was switched off.")).to_be_visible()

    go_to(page, "Data")
    mark_missing(page, "blue")
    page.get_by_role("slider", name="Training share").press("Home")
    expect(page.get_by_text("22 rows to train")).to_be_visible()
    button(page, "Two parities").click()
    expect(page.get_by_role("heading", name="Two parities")).to_be_visible()
    go_to(page, "Evolve")
    page.get_by_role("spinbutton", name="Seed").fill("7")
    run(page)

    go_to(page, "Past runs")
    expect(page.locator(".scatterlayer").first.locator(".trace")).to_have_count(2)
    expect(page.get_by_text("MFE2/GA · default settings · seed 7")).to_be_visible()
    page.locator(".st-key-restore-1 button:visible").click()
    button(page, "Read the features of run 1").click()
    expect(page.get_by_text("F1 was switched off.")).to_be_visible()
    go_to(page, "Data")
    expect(page.get_by_role("heading", name="robots.csv")).to_be_visible()
    go_to(page, "Evolve")
    expect(page.get_by_text(re.compile(r"seed 0 · robots.csv.*389 of 432 rows"))).to_be_visible()
    expect(page.get_by_text("Finished at generation")).to_be_visible()  # so the data is the run's
    expect(page.get_by_role("spinbutton", name="Seed")).to_have_value("0")


def test_a_sweep_gives_a_row_for_each_search(page):
    go_to(page, "Sweep")
    choose(page, "Setting", "Label noise")
    page.get_by_role("slider", name="Seeds").press("Home")
    expect(page.get_by_text("40%", exact=True)).to_be_visible()
    button(page, "Start").click()
    expect(page.get_by_text("Finished: 8 of 8 searches")).to_be_visible()
    trials = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert trials["label_noise"].tolist() == [0, 0.05, 0.2, 0.4] * 2
    assert trials["validation_accuracy"][0] > trials["validation_accuracy"][3]
