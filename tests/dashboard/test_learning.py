import re
from collections import Counter
from itertools import combinations, product

import pytest

from cifeatures.dashboard.navigation import LESSONS
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.lessons.recorded_run import recorded_run
from cifeatures.lessons.transfer import transfer
from cifeatures.methods.mfe2ga.operators import OPERATORS

SORT = "Sort the rows by one attribute, or by two"
VERDICT = re.compile(r"(Right\.|The answer is).*")


@pytest.fixture
def lesson(new_visit):
    def open_lesson(number):
        visit = new_visit()
        visit.go_to(LESSONS[number - 1])
        return visit

    return open_lesson


def guess(visit, option):
    """Returns the verdict, which must not have been there before."""
    assert not VERDICT.search(visit.text)
    visit.app.radio[0].set_value(option)
    visit.redraw()
    return visit.see(VERDICT)[0]


def html(visit, css_class):
    bodies = (
        element.proto.body for element in visit.elements() if element.type in ("html", "markdown")
    )
    return next(body for body in bodies if re.match(f'<div class="{css_class}[" ]', body))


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
    visit.see("Lesson 1 of 9")


def test_lesson_1_xor_and_repeats(lesson):
    visit = lesson(1)
    assert "The answer is “One of the coin flips”" in guess(visit, "a4 or a5")
    assert visit.count('class="pile"') == 2
    add(visit, SORT, "a4")
    assert visit.count('class="pile"') == 4
    add(visit, SORT, "a5")
    visit.see(re.compile(r"1\.00\s+both"))
    visit.press("Next")
    assert "Right." in guess(visit, "More than five times")
    for n_tests in (3, 2, 1):
        visit.set("Tests", n_tests)
        assert visit.count('class="copy"') == 2 * 3 ** (n_tests - 1)  # upright and sideways
        assert ("It does so 9 times" in visit.text) == (n_tests == 3)
    visit.press("Show the answer's picture")
    visit.see("It does so 9 times")
    visit.press("Next lesson")
    visit.see("Lesson 2 of 9")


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


def test_lesson_2_says_of_every_subset_what_its_map_shows(lesson):
    visit, names = lesson(2), ["head", "body", "jacket", "tie"]
    guess(visit, "More cells hold no robot")
    for subset in (list(picked) for n in (1, 2, 3, 4) for picked in combinations(names, n)):
        visit.set("Attributes in the subset", subset)
        cells = Counter(re.findall(r'<td class="(\w+)".*?>(\d)</b>', html(visit, "ls-map"), re.S))
        for kind in ("pure", "mixed", "unseen"):
            visit.see(f" {cells[kind, '0'] + cells[kind, '1']} {kind}")
        rule = re.search(r"gives (\d), (the class with fewer|as neither has more)", visit.text)
        assert {bit for kind, bit in cells if kind == "mixed"} == ({rule[1]} if rule else set())
        if rule:
            own, other = cells["pure", rule[1]], cells["pure", str(1 - int(rule[1]))]
            assert own < other if "fewer" in rule[2] else own == other
        assert ("spread over 72 cells" in visit.text) == (cells.total() == 72)


def test_lesson_3_scores_a_hand_built_individual_and_links_to_the_same_run(lesson):
    visit, run = lesson(3), recorded_run(load_puzzle("two_parities"))
    add(visit, "Subset 3", "a6")
    verdict = guess(visit, "A subset for each group")
    assert "Right." in verdict
    assert [visit.count(f"<b>{score}</b>") for score in re.findall(r"\d\.\d+", verdict)] == [1, 1]
    mine = run.score([["a1", "a2", "a3", "a4"], ["a6"]]).sum()  # the guess has left them alone
    best = run.generations[-1].fitness[0]
    assert visit.count(f"<b>{mine:.3f}</b>.*<b>{best:.3f}</b>")
    visit.press("Open in the full tool")
    visit.set("Speed", "Instant")
    visit.see(f"Finished at generation {run.generations[-1].number}")
    visit.see(f"Best fitness {best:.3f}")


def test_lesson_4_operators_and_ancestry(lesson):
    visit = lesson(4)
    assert visit.count('class="bits"') == 2
    visit.set("Show", "attribute crossover")
    assert visit.count('class="bits"') == 3
    assert "The answer is “Under a quarter”" in guess(visit, "About half")
    visit.set("Ancestor", int(visit.control("Ancestor").max))
    best = recorded_run(load_puzzle("two_parities")).generations[-1].fitness[0]
    visit.see(f"Child fitness {best:.3f}")


def test_lesson_4_speaks_of_rings_and_strokes_just_where_it_draws_them(lesson):
    visit = lesson(4)
    for view in (*OPERATORS, "The winner's ancestry"):
        visit.set("Show", view)
        label = "Example" if view in OPERATORS else "Ancestor"
        for number in range(1, int(visit.control(label).max) + 1):
            visit.set(label, number)
            has_rings, has_strokes = (
                bool(visit.count(f' {style}">')) for style in ("marked", "lost")
            )
            assert has_rings or has_strokes
            assert ("ringed" in visit.text.lower()) == has_rings
            assert ("struck" in visit.text.lower()) == has_strokes


@pytest.mark.parametrize(
    ("number", "control", "states"),
    [
        (5, "Puzzle", product(["dnf", "parity_5", "two_parities"], range(0, 101, 25))),
        (6, "The classes come from", product(["pure_noise", "xor"], range(0, 101, 25))),
        (7, "Tasks that FLIP may study", product(range(6), [None])),
        (8, "The tree may ask about", product(["Attributes alone", "With features"], [None])),
        (9, "Yes votes that make class 1", product(["at least 4 of", "odd"], [None])),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_every_figure_in_the_words_is_in_the_picture(lesson, number, control, states):
    visit, n_checked = lesson(number), 0
    for value, progress in states:
        visit.set(control, value)
        if visit.app.radio[0].value is None:
            guess(visit, visit.app.radio[0].options[0])
            visit.set(control, value)
        if progress is not None:
            visit.set("Search progress", progress)
        words = re.sub("“.*?”", "", visit.see(VERDICT)[0] + visit.app.radio[0].label)
        for figure in re.findall(r"[\d.]+%|0\.\d+", words):
            assert f">{figure}<" in html(visit, "ls"), (value, progress)
            n_checked += 1
        assert ("nothing to find" in visit.text) == (value == "pure_noise")
    assert n_checked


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
    found = re.findall(r"<th>([^<]*)</th>(?:<td[^>]*>●?</td>)*<td class=.found", html(visit, "ls"))
    assert len(found) > 3
    visit.press("Open in the full tool")
    assert visit.control("Tasks").value.endswith(
        f"pool of {visit.control('Clauses in the pool').value}"
    )
    visit.press("Start")
    visit.see("Finished: 5 of 5 trials")
    visit.see(f"from {errors[0]:.1%} to {errors[-1]:.1%}")
    assert [block for block in found if not visit.count(f">{block}<")] == []


def test_lesson_8_hides_the_ratios_until_the_student_has_chosen_each_time(lesson):
    visit = lesson(8)
    assert visit.count(r">\?<") == 3 * 6
    assert "The answer is “jacket”" in guess(visit, "head")
    assert visit.count('"chosen"><span class="name">jacket') and not visit.count(r">\?<")
    visit.press("Next")
    assert visit.count(r">\?<") == 3 * 8
    assert "Right." in guess(visit, "F1")
    assert visit.count('"chosen"><span class="name">F1<small>head = body')
    visit.press("Next lesson")
    visit.see("Lesson 9 of 9")


def test_lesson_9_gives_the_verdict_that_the_full_tool_gives(lesson):
    visit = lesson(9)
    assert "add up." not in visit.text
    assert "Right." in guess(visit, "No, they only add up")
    visit.see("The effects add up.")
    visit.set("Yes votes that make class 1", "exactly 3 or 4 of")
    visit.see("An interaction.")
    visit.press("Open in the full tool")
    visit.set("Speed", "Instant")
    visit.see("Finished at")
    visit.press("Read the features")
    visit.see(re.compile(r"(?s)F1: exactly 3 or 4 of \(a, b, c, d, e, f, g\).*\[interaction"))
