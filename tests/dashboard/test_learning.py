import re

import pytest
from playwright.sync_api import expect

from cifeatures.dashboard.navigation import LESSONS
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.lessons.recorded_run import recorded_run
from cifeatures.lessons.transfer import transfer
from tests.browser import button, go_to


@pytest.fixture
def lesson(page):
    def open_lesson(number):
        go_to(page, LESSONS[number - 1])
        expect(page.locator(".ls, .ls-map")).to_be_visible()
        return page

    return open_lesson


def guess(page, option):
    """Returns the verdict, which must not have been there before."""
    box = page.locator(".st-key-predict")
    expect(box.get_by_text(option, exact=True)).to_be_visible()
    expect(box.get_by_test_id("stAlert")).to_have_count(0)
    box.get_by_text(option, exact=True).click()
    return box.get_by_test_id("stAlert")


def pill(page, name, line=0):
    return page.get_by_role("button", name=name, exact=True).nth(line)


def test_start_shows_it_all_at_once_and_runs_the_same_search(page, server):
    page.goto(server)
    trees = page.locator(".story .sketch")
    expect(trees).to_have_count(2)
    assert trees.first.locator("circle").count() > 4 * trees.last.locator("circle").count()
    expect(trees.last).to_contain_text("head = body")
    for part in (page.locator(".story"), button(page, "Bring your own data")):
        expect(part).to_be_in_viewport(ratio=1)
    button(page, "Find features").click()
    expect(page.get_by_text("Finished at generation")).to_be_visible()
    expect(page.get_by_text(re.compile(r"F\d: head = body"))).to_be_visible()
    go_to(page, "Start")
    button(page, "Bring your own data").click()
    expect(page.get_by_role("heading", name="MONK's 1")).to_be_visible()
    go_to(page, "Start")
    button(page, "Learn by playing").click()
    expect(page.get_by_text("Lesson 1 of 7")).to_be_visible()


def test_lesson_1_xor_and_repeats(lesson):
    page = lesson(1)
    expect(guess(page, "a4 or a5")).to_contain_text("The answer: one of the coin flips")
    expect(page.locator(".pile")).to_have_count(2)
    pill(page, "a4").click()
    expect(page.locator(".pile")).to_have_count(4)
    pill(page, "a5").click()
    expect(page.locator(".columns .lit")).to_have_text("1.00both")
    button(page, "Next").click()
    expect(guess(page, "More than five times")).to_contain_text("Right.")
    expect(page.locator(".sketch .copy")).to_have_count(9)
    button(page, "Next lesson").click()
    expect(page.get_by_text("Lesson 2 of 7")).to_be_visible()


def test_lesson_2_cells_fill_and_survive_a_page_switch(lesson):
    page = lesson(2)
    expect(page.locator(".ls-map td.mixed")).to_have_count(6)
    pill(page, "jacket").click()
    expect(page.locator(".ls-map td.pure")).to_have_count(36)
    expect(guess(page, "More cells hold no robot")).to_contain_text("Right.")
    go_to(page, "Start")
    expect(page.locator(".story")).to_be_visible()
    go_to(page, "A subset becomes a table")
    expect(page.locator(".ls-map td")).to_have_count(72)
    expect(page.get_by_text("Right.")).to_be_visible()


def test_lesson_3_scores_a_hand_built_individual_and_links_to_the_same_run(lesson):
    page, run = lesson(3), recorded_run(load_puzzle("two_parities"))
    expect(guess(page, "A subset for each group")).to_contain_text("Right.")
    pill(page, "a6", line=2).click()
    mine = run.score([["a2", "a3", "a4"], ["a7", "a8", "a9", "a10"], ["a6"]]).sum()
    best = run.generations[-1].fitness[0]
    expect(page.locator(".bars b")).to_have_text([f"{mine:.3f}", f"{best:.3f}"])
    button(page, "Open in the full tool").click()
    page.get_by_role("radio", name="Instant").click()
    expect(page.get_by_text(f"Finished at generation {run.generations[-1].number}")).to_be_visible()
    expect(page.get_by_text(f"Best {best:.3f}")).to_be_visible()


def test_lesson_4_operators_and_ancestry(lesson):
    page = lesson(4)
    expect(page.locator(".bits")).to_have_count(2)
    page.get_by_role("radio", name="Swap a stretch").click()
    expect(page.locator(".bits")).to_have_count(3)
    expect(guess(page, "About half")).to_contain_text("The answer: under a quarter")
    page.get_by_role("slider", name="Ancestor").press("End")
    best = recorded_run(load_puzzle("two_parities")).generations[-1].fitness[0]
    expect(page.locator(".ls header").last).to_contain_text(f"Childfitness {best:.3f}")


def test_lesson_5_links_to_the_greedy_method(lesson):
    page = lesson(5)
    expect(guess(page, "The global search")).to_contain_text("Right.")
    expect(page.locator(".formulas").last).to_contain_text("odd(a2, a3, a4)")
    button(page, "Open in the full tool").click()
    expect(page.get_by_text(re.compile("FRINGE-style · default.*Two parities"))).to_be_visible()


def test_lesson_6_hides_its_checks_until_a_guess_and_links_with_its_share(lesson):
    page = lesson(6)
    expect(page.locator(".bars b").get_by_text("?")).to_have_count(3)
    expect(guess(page, "About 50%")).to_contain_text("Right.")
    expect(page.get_by_text("so drop them")).to_be_visible()
    page.get_by_role("radio", name="A real rule").click()
    expect(page.get_by_text("so keep them")).to_be_visible()
    page.get_by_role("radio", name="Coin flips").click()
    expect(page.get_by_text("so drop them")).to_be_visible()
    button(page, "Open in the full tool").click()
    expect(page.get_by_role("heading", name="Evolve")).to_be_visible()
    go_to(page, "Data")
    expect(page.get_by_role("heading", name="Pure noise")).to_be_visible()
    expect(page.get_by_text("100 rows to train")).to_be_visible()


def test_lesson_7_gives_the_full_experiments_numbers(lesson):
    page, errors = lesson(7), transfer().errors
    expect(page.locator(".pool .found")).to_have_count(0)
    expect(guess(page, "Fewer mistakes")).to_contain_text("Right.")
    expect(page.locator(".pool .found").first).to_be_visible()
    button(page, "Open in the full tool").click()
    button(page, "Start").click()
    expect(page.get_by_text("Finished: 5 of 5 trials")).to_be_visible()
    expect(page.get_by_text(f"from {errors[0]:.1%} to {errors[-1]:.1%}")).to_be_visible()
