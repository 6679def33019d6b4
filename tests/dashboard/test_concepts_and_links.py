import io
import re
from urllib.parse import urlsplit

import pandas as pd
from playwright.sync_api import expect

from cifeatures.data.concepts import MONKS_1
from tests.browser import button, go_to, open_page, serve, upload
from tests.dashboard.test_in_chromium import choose, download, paused_at, search
from tests.features.formula_reader import holds


def type_into(page, role, label, text):
    page.get_by_role(role, name=label, exact=True).fill(text)
    page.keyboard.press("Enter")


def metric(page, label):
    return page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue")


def shown_link(page):
    button(page, "Link").click()
    text = page.locator("code", has_text="?link=").inner_text()
    page.keyboard.press("Escape")
    return urlsplit(text)


def test_build_a_concept_set_it_as_a_puzzle_and_study_it(page, server):
    page.goto(f"{server}/concept")
    page.get_by_role("radio", name="Click a truth table").click()
    expect(page.locator("code", has_text="exactly 1 of (a, b, c)")).to_be_visible()
    page.locator(".st-key-cell-111 button").click()
    expect(page.locator("code", has_text="odd(a, b, c)").first).to_be_visible()
    expect(page.locator(".ci-map b.one")).to_have_count(4)

    page.get_by_role("radio", name="Type a formula").click()
    type_into(page, "textbox", "Formula", "a xor b")
    expect(page.get_by_text("At character 3 of the formula")).to_be_visible()
    type_into(page, "textbox", "Formula", 'odd(`<b>p</b>`, hat = "red")')
    expect(page.locator(".ci-map").get_by_text("<b>p</b>")).to_be_visible()

    button(page, "Set as a puzzle").click()
    puzzle = pd.read_csv(io.BytesIO(download(page, "Puzzle")))
    answer = re.search("is 1 where: (.*)", download(page, "Answer key").decode())[1]
    assert all(holds(answer, row) == row["class"] for row in puzzle.to_dict("records"))
    page.keyboard.press("Escape")

    button(page, "Find its features").click()
    page.get_by_role("radio", name="Instant").click()
    button(page, "Read the features").click()
    expect(page.get_by_text("1 of 1 true subset found exactly")).to_be_visible()


def test_a_link_gives_the_same_halted_run_on_a_cold_server(page, browser):
    page.get_by_role("radio", name="Real data").click()
    button(page, "Iris").click()
    expect(page.get_by_text("150 rows, 4 attributes")).to_be_visible()
    choose(page, "Positive class", "versicolor")
    expect(page.get_by_text("not versicolor: 100 rows")).to_be_visible()
    choose(page, "Set aside", "sepal width (cm)")
    page.keyboard.press("Escape")
    expect(page.get_by_text("150 rows, 3 attributes")).to_be_visible()
    type_into(page, "spinbutton", "Shuffle", "4")
    go_to(page, "Evolve")
    expect(page.get_by_text("(shuffle 4)")).to_be_visible()
    type_into(page, "spinbutton", "Seed", "7")
    page.get_by_role("slider", name="Population").press("ArrowLeft")
    page.wait_for_timeout(500)  # a slider reports a moment after the key
    button(page, "Step").click()
    paused_at(page)
    button(page, "Step").click()
    expect(page.get_by_text("Paused at generation 1", exact=True)).to_be_visible()
    button(page, "Stop").click()
    expect(page.get_by_text("Stopped at generation 1.")).to_be_visible()
    formulas = page.locator("code", has_text="F1:").inner_text()
    made_by = page.get_by_text("population 90 · seed 7").inner_text()
    link = shown_link(page)

    with serve() as cold:
        other = open_page(browser, f"{cold}{link.path}?{link.query}")
        expect(other.get_by_text("The features are the same as its sender's")).to_be_visible()
        expect(other.get_by_text("Stopped at generation 1.")).to_be_visible()
        expect(other.locator("code", has_text="F1:")).to_have_text(formulas)
        expect(other.get_by_text(made_by)).to_be_visible()
        # The controls were set too: a visit to Data, which reads them, changes nothing.
        go_to(other, "Data")
        expect(other.get_by_text("150 rows, 3 attributes")).to_be_visible()
        go_to(other, "Evolve")
        expect(other.get_by_text(made_by)).to_be_visible()
        assert shown_link(other).query == link.query
        expect(other.get_by_text("The settings have changed")).to_have_count(0)

        other.goto(f"{cold}{link.path}?{link.query[:-20]}")
        expect(other.get_by_text("This link cannot be opened. It is cut short")).to_be_visible()
        other.close()


def test_follow_a_row_of_an_upload_which_gets_no_link(page):
    upload(page, "robots.csv", MONKS_1.all_rows().to_csv(index=False).encode())
    expect(page.get_by_role("heading", name="robots.csv")).to_be_visible()
    search(page)
    button(page, "Link").click()
    expect(page.get_by_text("Your own data never goes into a link")).to_be_visible()
    assert page.get_by_text("?link=").count() == 0
    page.keyboard.press("Escape")

    go_to(page, "Follow a row")
    type_into(page, "spinbutton", "Row", "1")  # a round head, a round body and a red jacket
    expect(page.get_by_role("combobox", name="body")).to_have_value("round")
    expect(metric(page, "True class")).to_have_text("1")
    expect(metric(page, "With features")).to_have_text("1 ✓ right")
    expect(page.locator(".ci-map td.lit").first).to_be_visible()

    choose(page, "body", "square")
    expect(metric(page, "True class")).to_have_text("unknown")
    choose(page, "jacket", "blue")
    expect(metric(page, "With features")).to_have_text("0")
    choose(page, "head", "missing")
    expect(page.get_by_text("the row is shared among").last).to_be_visible()
    expect(page.locator("svg path[stroke-dasharray='4 2']").first).to_be_attached()
    button(page, "Undo my changes").click()
    expect(metric(page, "True class")).to_have_text("1")
