import io
import re
import socket
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect

from cifeatures.data.concepts import MONKS_1
from tests.browser import ROOT, button, go_to, open_page, serve, upload, wait_until_drawn

ROBOTS = MONKS_1.all_rows().sample(200, random_state=0)


def choose(page, label, option):
    """A list closes if the page is redrawn or moves under it, so open it until it stays open."""
    box = page.get_by_role("combobox", name=label)
    for _ in range(10):
        wait_until_drawn(page)
        with suppress(BrowserError):
            box.scroll_into_view_if_needed(timeout=5000)
            page.wait_for_timeout(300)
            box.clear(timeout=5000)
            box.fill(option, timeout=5000)
            page.get_by_role("option", name=option, exact=True).click(timeout=5000)
            return
    pytest.fail(f"{label} does not offer {option}")


def load(page, name, table, **options):
    upload(page, name, table.to_csv(index=False, **options).encode())
    expect(page.get_by_role("heading", name=name)).to_be_visible()


def search(page):
    button(page, "Find features").click()
    expect(page.get_by_text("Finished at generation")).to_be_visible()


def download(page, label):
    with page.expect_download() as started:
        button(page, label).click()
    return started.value.path().read_bytes()


def paused_at(page):
    status = page.get_by_text(re.compile(r"Paused at generation \d+"))
    expect(status).to_be_visible()
    return int(status.inner_text().split()[-1])


def test_upload_run_pause_step_features_and_compare(page):
    load(page, "robots.csv", ROBOTS)
    go_to(page, "Evolve")
    expect(
        button(page, "Reset to the defaults")
    ).to_be_visible()  # uploads open on the default search
    page.get_by_role("radio", name="MFE2/GA").click()
    expect(button(page, "Reset to the paper's values")).to_be_visible()
    page.get_by_role("radio", name="Slow").click()
    button(page, "Run").click()
    expect(page.get_by_text(re.compile(r"^Generation [1-9]"))).to_be_visible()

    button(page, "Pause").click()
    generation = paused_at(page)
    page.wait_for_timeout(700)
    assert paused_at(page) == generation
    button(page, "Step").click()
    expect(page.get_by_text(f"Paused at generation {generation + 1}", exact=True)).to_be_visible()
    go_to(page, "Data")
    expect(page.get_by_role("heading", name="robots.csv")).to_be_visible()
    go_to(page, "Evolve")
    assert paused_at(page) == generation + 1

    page.get_by_role("radio", name="Instant").click()
    button(page, "Run").click()
    expect(page.get_by_text("Finished at generation")).to_be_visible()
    page.get_by_role("slider", name="Replay any generation").press("Home")
    expect(page.get_by_text("The best individual of generation 0.")).to_be_visible()

    button(page, "Read the features").click()
    expect(page.get_by_text(re.compile(r"F\d: head = body"))).to_be_visible()
    expect(
        page.get_by_text(re.compile("MFE2/GA · default settings · seed 0.*robots.csv"))
    ).to_be_visible()
    expect(page.locator(".ci-map").nth(1).locator("td")).to_have_count(9)

    button(page, "Compare the trees").click()
    nodes = page.locator("svg[aria-label^='A decision tree']")
    expect(nodes).to_have_count(2)
    assert nodes.nth(0).locator(".node").count() > 15
    assert nodes.nth(1).locator(".node").count() == 5
    page.get_by_role("radio", name="Rules").click()
    expect(page.locator("code").filter(has_text="otherwise")).to_have_count(2)
    button(page, "Cross-validate").click()
    expect(page.get_by_text(re.compile("Over 10 folds: .* 100.0% with them"))).to_be_visible()


def test_stop_keeps_the_best_so_far(page):
    go_to(page, "Evolve")
    page.get_by_role("radio", name="Slow").click()
    button(page, "Run").click()
    expect(page.get_by_text(re.compile(r"^Generation [1-9]"))).to_be_visible()
    button(page, "Stop").click()
    expect(page.get_by_text("The best so far is kept")).to_be_visible()
    go_to(page, "Features")
    expect(page.get_by_text("halted by hand")).to_be_visible()
    expect(page.get_by_text("true subsets found exactly")).to_be_visible()


def test_bad_input_names_its_cause_and_earlier_work_stays(page):
    load(page, "robots.csv", ROBOTS)
    search(page)
    go_to(page, "Data")
    expect(page.get_by_role("heading", name="robots.csv")).to_be_visible()
    for name, content, cause in [
        ("empty.csv", b"", "empty"),
        ("one.csv", ROBOTS.assign(**{"class": 1}).to_csv(index=False).encode(), "only one class"),
        ("picture.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
    ]:
        upload(page, name, content)
        expect(page.get_by_role("heading", name=name)).to_be_visible()
        expect(page.get_by_role("alert").filter(has_text=cause)).to_be_visible()
    load(page, "three.csv", ROBOTS.assign(**{"class": ROBOTS["head"]}))
    go_to(page, "Evolve")
    page.get_by_role("radio", name="MFE2/GA").click()
    expect(button(page, "Reset to the paper's values")).to_be_visible()
    button(page, "Run").click()
    expect(page.get_by_role("alert").filter(has_text="3 classes")).to_be_visible()
    go_to(page, "Features")
    expect(page.get_by_text("This result is from robots.csv")).to_be_visible()
    expect(page.get_by_text(re.compile(r"F\d: head = body"))).to_be_visible()


def test_no_interaction_is_a_result_on_every_page(page):
    rng = np.random.default_rng(0)
    load(page, "noise.csv", pd.DataFrame(rng.integers(2, size=(200, 12))).add_prefix("c"))
    search(page)
    for title, heading in [
        ("Evolve", "Evolve"),
        ("Features", "Read the"),
        ("Compare", "Compare the"),
        ("Export", "Export"),
    ]:
        go_to(page, title)
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
        expect(page.get_by_text("No interaction found")).to_be_visible()


def test_guesses_can_be_changed(page):
    load(page, "robots.txt", ROBOTS.assign(id=range(1, 201)), sep=";")
    expect(page.get_by_text("200 rows, 6 attributes")).to_be_visible()
    page.get_by_text("How the file was read").click()
    choose(page, "Separator", "comma")
    expect(page.get_by_role("alert")).to_be_visible()
    choose(page, "Separator", "semicolon")
    expect(page.get_by_text("200 rows, 6 attributes")).to_be_visible()
    choose(page, "Target", "jacket")
    expect(page.get_by_text(re.compile(r"^yellow: \d+ rows"))).to_be_visible()
    choose(page, "Positive class", "red")
    expect(page.get_by_text(re.compile(r"^not red: \d+ rows"))).to_be_visible()
    choose(page, "Set aside", "tie")
    expect(page.get_by_text("200 rows, 5 attributes")).to_be_visible()

    page.keyboard.press("Escape")
    page.get_by_label("Marks for missing", exact=True).fill("flag")
    page.keyboard.press("Enter")
    expect(page.get_by_text("as missing in")).to_be_visible()
    expect(page.get_by_text(re.compile(r"^not red: \d+ rows"))).to_be_visible()
    choose(page, "Target", "smiling")
    expect(page.get_by_text(re.compile(r"^yes: \d+ rows"))).to_be_visible()
    expect(page.get_by_text("200 rows, 5 attributes")).to_be_visible()  # the tie is still aside


def test_a_numeric_target_is_cut_or_kept(page):
    load(page, "grades.csv", ROBOTS.assign(**{"class": np.arange(200) * 7 % 12}))
    expect(page.get_by_text(re.compile(r"^<= 5: \d+ rows"))).to_be_visible()
    choose(page, "Classes", "one for each number")
    expect(page.get_by_text(re.compile(r"^11: \d+ rows"))).to_be_visible()


def test_export_and_apply_in_another_session(page, browser, server, tmp_path):
    load(page, "robots.csv", ROBOTS)
    search(page)
    go_to(page, "Export")
    saved, script = download(page, "JSON"), download(page, "Script")
    exported = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert exported[ROBOTS.columns].equals(ROBOTS.reset_index(drop=True))
    assert b"head = body" in download(page, "HTML")
    ROBOTS.to_csv(tmp_path / "robots.csv", index=False)
    repeated = subprocess.run(
        [sys.executable, "-"],
        input=script,
        cwd=tmp_path,
        env={"PYTHONPATH": ROOT},
        capture_output=True,
        check=True,
    )
    assert b"head = body" in repeated.stdout

    other = open_page(browser, f"{server}/apply")
    upload(other, "model.json", saved, box="Open a saved model")
    expect(other.get_by_text("Saved model:")).to_be_visible()
    rows = MONKS_1.all_rows()
    upload(
        other,
        "lacking.csv",
        rows.drop(columns="body").to_csv(index=False).encode(),
        box="Upload the new rows",
    )
    expect(other.get_by_role("alert").filter(has_text="'body'")).to_be_visible()
    upload(
        other,
        "new.csv",
        rows[rows.columns[::-1]].to_csv(index=False).encode(),
        box="Upload the new rows",
    )
    assert pd.read_csv(io.BytesIO(download(other, "CSV")))["prediction"].equals(rows["class"])
    other.close()


def test_users_text_stays_text(page, server):
    image, tag = f"![x]({server}/fetched.png)", '<img src="/fetched.png">'
    table = ROBOTS.rename(columns={"head": image, "body": tag, "class": "**R&D** :smile:"})
    table[table.columns[-1]] = table.iloc[:, -1].map({0: "<b>no</b>", 1: "$x$ www.a.test"})
    fetched = []
    page.on("request", lambda request: "fetched" in request.url and fetched.append(request.url))
    load(page, "_my_ *file*.csv", table)
    page.get_by_test_id("stDataFrame").first.hover()
    unsafe_download = page.locator("button[aria-label^='Download as CSV']").first
    expect(unsafe_download).to_be_attached()
    expect(unsafe_download).to_be_hidden()
    search(page)
    expect(page.locator(".ci-grid").get_by_text(tag, exact=True)).to_be_visible()
    go_to(page, "Features")
    expect(page.locator(".ci-map").get_by_text(image)).to_be_visible()
    go_to(page, "Compare")
    expect(page.locator("svg .node text").get_by_text("<b>no</b>").first).to_be_attached()
    expect(page.locator(".xtick").get_by_text("<b>no</b>").first).to_be_visible()
    source = page.get_by_text("default settings")
    assert "**R&D** :smile: (positive: " in source.inner_text().replace("\u2060", "")
    assert page.get_by_test_id("stMain").locator("a[href*='a.test'], img, .katex").count() == 0
    assert fetched == []


def test_a_cold_server_is_private_and_opens_deep_links(browser):
    with serve() as url:
        page = open_page(browser, f"{url}/compare")
        expect(page.get_by_text("There is nothing to show until a search has run.")).to_be_visible()
        page.close()
        with pytest.raises(OSError):  # a server on every interface would answer here too
            socket.create_connection(("127.0.0.2", int(url.rpartition(":")[2])), timeout=2)
