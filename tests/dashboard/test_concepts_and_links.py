import io
import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import listens_on_every_interface, serve
from tests.features.formula_reader import holds


def shown_link(visit):
    return urlsplit(visit.see(re.compile(r"\S*\?link=\S+"))[0])


def test_build_a_concept_set_it_as_a_puzzle_and_study_it(visit):
    visit.go_to("Build a concept")
    visit.set("Say when the class is 1", "Click a truth table")
    visit.see("exactly 1 of (a, b, c)")
    visit.app.button("cell-111").click()
    visit.redraw()
    visit.see("odd(a, b, c)")
    assert visit.count('<b class="one">') == 4

    visit.set("Say when the class is 1", "Type a formula")
    visit.set("Formula", "a xor b")
    visit.see("At character 3 of the formula")
    visit.set("Formula", 'odd(`<b>p</b>`, hat = "red")')
    assert visit.count("&lt;b&gt;p&lt;/b&gt;")

    puzzle = pd.read_csv(io.BytesIO(visit.download("Puzzle")))
    answer = re.search("is 1 where: (.*)", visit.download("Answer key").decode())[1]
    assert all(holds(answer, row) == row["class"] for row in puzzle.to_dict("records"))

    visit.press("Find its features")
    visit.set("Speed", "Instant")
    visit.see("Finished at")
    visit.press("Read the features")
    visit.see("1 of 1 true subset found exactly")


def test_a_concept_is_searched_by_the_method_on_show_and_judged_by_its_logic(visit):
    visit.go_to("Greedy or global")
    visit.press("Open in the full tool")  # which leaves a greedy method on the Evolve page
    visit.set("Speed", "Instant")
    visit.go_to("Build a concept")
    visit.press("Terms")
    visit.set("Label noise", 5)
    assert visit.control("Method").value == "constructor"
    visit.press("Find its features")
    visit.see("Finished at")
    visit.press("Read the features")
    visit.see("F1: (a and b) or (c and d) or (e and f)")
    visit.see("1 of 1 true subset found exactly")

    visit.go_to("Build a concept")
    visit.set("Method", "flip")
    visit.press("Find its features")
    visit.see(re.compile("FLIP · default.*Built concept"))


@pytest.fixture
def halted(visit):
    """A visitor who has changed many controls, and stopped a search after two steps."""
    visit.set("Or try a sample", "Real data")
    visit.press("Iris")
    visit.set("Positive class", "versicolor")
    visit.see("not versicolor: 100 rows")
    visit.set("Set aside", ["sepal width (cm)"])
    visit.set("Shuffle", 4)
    visit.go_to("Evolve")
    visit.set("Method", "mfe2ga")
    visit.set("Seed", 7)
    visit.set("Population", 90)
    for generation in range(2):
        visit.press("Step")
        visit.see(f"Paused at generation {generation}")
    visit.press("Stop")
    visit.see("Stopped at generation 1.")
    return visit


def test_a_link_sets_every_control(halted, new_visit):
    made_by = halted.see(re.compile(r".*population 90 · seed 7.*\(shuffle 4\)"))[0]
    (text,) = parse_qs(shown_link(halted).query)["link"]
    other = new_visit(link=text)
    other.go_to("Data")  # which reads the controls, and so would undo any that were not set
    other.see("150 rows, 3 attributes")
    other.go_to("Evolve")
    other.see("Stopped at generation 1.")
    other.see(made_by)
    assert shown_link(other).query == shown_link(halted).query
    assert "The settings have changed" not in other.text
    new_visit(link=text[:-20]).see("This link cannot be opened. It is cut short")


def test_a_cold_server_is_private_and_opens_a_link_on_the_same_halted_run(halted, window):
    formulas = next(block.value for block in halted.app.code if block.value.startswith("F1:"))
    with serve() as url, window.new_page() as page:
        page.goto(f"{url}/evolve?{shown_link(halted).query}")
        expect(page.get_by_text("The features are the same as its sender's")).to_be_visible()
        expect(page.get_by_text("Stopped at generation 1.")).to_be_visible()
        expect(page.locator("code", has_text="F1:")).to_have_text(formulas)
        assert not listens_on_every_interface(url)
