import re

import pytest

from cifeatures.dashboard.navigation import LESSONS
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.lessons.recorded_run import recorded_run
from cifeatures.lessons.transfer import transfer

SORT = "Sort the rows by one attribute, or by two"


@pytest.fixture
def lesson(new_visit):
    def open_lesson(number):
        visit = new_visit()
        visit.go_to(LESSONS[number - 1])
        return visit

    return open_lesson


def guess(visit, option):
    """Returns the verdict, which must not have been there before."""
    verdict = re.compile(r"(Right\.|The answer:).*")
    assert not verdict.search(visit.text)
    visit.app.radio[0].set_value(option)
    visit.redraw()
    return visit.see(verdict)[0]


def add(visit, label, name):
    visit.set(label, [*visit.control(label).value, name])


def test_start_runs_the_search_that_it_shows_and_leads_on(new_visit):
    visit = new_visit()
    visit.press("Find features")
    visit.set("Speed", "Instant")
    visit.see(re.compile(r"(?s)Finished at generation.*F\d: head = body"))
    visit.go_to("Start")
    visit.press("Bring your own data")
    assert visit.app.subheader[0].value.startswith("MONK")
    visit.go_to("Start")
    visit.press("Learn by playing")
    visit.see("Lesson 1 of 7")


def test_lesson_1_xor_and_repeats(lesson):
    visit = lesson(1)
    assert "The answer: one of the coin flips" in guess(visit, "a4 or a5")
    assert visit.count('class="pile"') == 2
    add(visit, SORT, "a4")
    assert visit.count('class="pile"') == 4
    add(visit, SORT, "a5")
    visit.see(re.compile(r"1\.00\s+both"))
    visit.press("Next")
    assert "Right." in guess(visit, "More than five times")
    assert visit.count('class="copy"') == 9
    visit.press("Next lesson")
    visit.see("Lesson 2 of 7")


def test_lesson_2_cells_fill_and_survive_a_page_switch(lesson):
    visit = lesson(2)  # each count includes the key's example of that kind
    assert visit.count('<td class="mixed"') == 6 + 1
    add(visit, "Attributes in the subset", "jacket")
    assert visit.count('<td class="pure"') == 36 + 1
    assert "Right." in guess(visit, "More cells hold no robot")
    visit.go_to("Start")
    visit.go_to("A subset becomes a table")
    assert visit.count("<td ") == 72 + 3
    visit.see("Right.")


def test_lesson_3_scores_a_hand_built_individual_and_links_to_the_same_run(lesson):
    visit, run = lesson(3), recorded_run(load_puzzle("two_parities"))
    assert "Right." in guess(visit, "A subset for each group")
    add(visit, "Subset 3", "a6")
    mine = run.score([["a2", "a3", "a4"], ["a7", "a8", "a9", "a10"], ["a6"]]).sum()
    best = run.generations[-1].fitness[0]
    assert visit.count(f"<b>{mine:.3f}</b>.*<b>{best:.3f}</b>")
    visit.press("Open in the full tool")
    visit.set("Speed", "Instant")
    visit.see(f"Finished at generation {run.generations[-1].number}")
    visit.see(f"Best {best:.3f}")


def test_lesson_4_operators_and_ancestry(lesson):
    visit = lesson(4)
    assert visit.count('class="bits"') == 2
    visit.set("Show", "attribute crossover")
    assert visit.count('class="bits"') == 3
    assert "The answer: under a quarter" in guess(visit, "About half")
    visit.set("Ancestor", int(visit.control("Ancestor").max))
    best = recorded_run(load_puzzle("two_parities")).generations[-1].fitness[0]
    visit.see(f"Child fitness {best:.3f}")


def test_lesson_5_links_to_the_greedy_method(lesson):
    visit = lesson(5)
    assert "Right." in guess(visit, "The global search")
    assert visit.count(r"Global<.*F\d: odd\(a2, a3, a4\)")
    visit.press("Open in the full tool")
    visit.see(re.compile("FRINGE-style · default.*Two parities"))


def test_lesson_6_hides_its_checks_until_a_guess_and_links_with_its_share(lesson):
    visit = lesson(6)
    assert visit.count(r"<b>\?</b>") == 3
    assert "Right." in guess(visit, "About 50%")
    visit.see("so drop them")
    visit.set("The classes come from", "xor")
    visit.see("so keep them")
    visit.set("The classes come from", "pure_noise")
    visit.press("Open in the full tool")
    assert visit.app.title[0].value == "Evolve"
    visit.go_to("Data")
    assert visit.app.subheader[0].value == "Pure noise"
    visit.see("100 rows to train")


def test_lesson_7_gives_the_full_experiments_numbers(lesson):
    visit, errors = lesson(7), transfer().errors
    assert not visit.count('class="[^"]*found')
    assert "Right." in guess(visit, "Fewer mistakes")
    assert visit.count('class="[^"]*found')
    visit.press("Open in the full tool")
    visit.press("Start")
    visit.see("Finished: 5 of 5 trials")
    visit.see(f"from {errors[0]:.1%} to {errors[-1]:.1%}")
