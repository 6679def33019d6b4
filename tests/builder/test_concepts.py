import io
import itertools
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from cifeatures import MFE2GA
from cifeatures.builder import Recipe, make_puzzle
from cifeatures.builder.structure import formula_of_cells, true_subsets
from cifeatures.dashboard.forms.concept_form import EXAMPLES
from cifeatures.data.reading import make_dataset, read_dataset
from cifeatures.data.samples import SAMPLES
from cifeatures.errors import DataError
from cifeatures.exports.script import run_script
from cifeatures.exports.spreadsheets import csv_bytes
from cifeatures.features.parsing import parse_condition
from tests.features.formula_reader import holds

FORMULAS = [
    *EXAMPLES.values(),
    'odd(a < b, x1, `dose, "mg"` > -0.001, label in {"NA", "?", "=1"}, n = 3, k != -0.5)',
    "2 <= rooms <= 4 and grade >= 3",
    "odd(age >= 40, 18 <= `b m i` < 25, not x < 0) or age > 40",
    "not (1000 < pay <= 1001 and ok = true)",
]


def wrong_rows(formula, X, y):
    return sum(
        holds(formula, row) != bool(c) for row, c in zip(X.to_dict("records"), y, strict=True)
    )


@pytest.mark.parametrize("formula", FORMULAS)
def test_the_rows_follow_the_formula_but_for_the_noise(formula):
    recipe = Recipe(formula, n_irrelevant=5, n_rows=300, noise=0.1)
    data = make_dataset(recipe.sample().read())
    assert data.X.shape == (300, len(recipe.expression.inputs) + 5)
    assert wrong_rows(formula, data.X, data.y) == 30


def test_a_column_that_is_tested_for_gaps_has_them_and_so_do_its_look_alikes():
    recipe = Recipe('odd(age is missing, hat is missing or hat = "red", a)', 3, 300)
    data = make_dataset(recipe.sample().read())
    X = data.X
    expected = X.age.isna() ^ (X.hat.isna() | (X.hat == "red")) ^ (X.a == 1)
    assert expected.tolist() == (data.y == 1).tolist()
    assert [name for name in X if not X[name].hasnans] == ["a"]
    assert "is missing" in make_puzzle(recipe).key


def test_a_list_stays_as_it_was_typed():
    assert Recipe("n in {2, 3} and n != 5").sample().answer == "n in {2, 3} and n != 5"


def test_true_subsets_are_those_of_the_samples():
    worded = ("tic_tac_toe", "multiplexer_6", "multiplexer_11")
    samples = [one for one in SAMPLES.values() if one.subsets and one.key not in worded]
    assert len(samples) > 20
    for sample in samples:
        found = true_subsets(parse_condition(sample.answer))
        assert set(map(frozenset, found)) == set(map(frozenset, sample.subsets)), sample.key
    assert true_subsets(parse_condition("odd(a, b, c, c)")) == (("a", "b"),)


def test_a_clicked_table_becomes_an_equal_formula():
    rng, cells = np.random.default_rng(0), list(itertools.product((0, 1), repeat=4))
    for _ in range(150):
        chosen = [cells[i] for i in rng.permutation(16)[: rng.integers(1, 16)]]
        formula = formula_of_cells("abcd", chosen)
        for cell in cells:
            assert holds(formula, dict(zip("abcd", cell, strict=True))) == (cell in chosen)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (("a or not a",), "true on all 1,000 rows"),
        (("a and Class",), "column to predict"),
        ((f"odd({', '.join(f'a{i}' for i in range(25))})",), "limit is 24"),
        (("odd(a, ` b`)",), "would not read back"),
        (('a = "\\ud800"',), "cannot be shown"),
        (("a", 41), "n_irrelevant"),
        (("a", 1, 10**9), "n_rows"),
        (("a", 1, 100, float("nan")), "noise"),
    ],
)
def test_refusals(recipe, message):
    with pytest.raises(DataError, match=message):
        Recipe(*recipe).sample().read()


def test_the_script_makes_the_same_table():
    recipe = Recipe('odd(`a "b`, c = "x\'")', 3, 200, 0.05)
    method = MFE2GA(max_generations=2, random_state=0)
    names = {}
    exec(run_script(method, sample=recipe, training_share=0.3, split_seed=0), names)
    pd.testing.assert_frame_equal(names["table"].to_frame(), recipe.sample().read().to_frame())


@pytest.mark.parametrize("formula", FORMULAS)
def test_the_key_solves_the_puzzle_and_the_file_gives_nothing_away(formula):
    puzzle = make_puzzle(Recipe(formula, n_irrelevant=1, n_rows=400, noise=0.05))
    content = csv_bytes(puzzle.table)
    data = read_dataset(io.BytesIO(content), name="puzzle.csv")
    answer = re.search("The class is 1 where: (.*)", puzzle.key)[1]
    assert wrong_rows(answer, data.X, data.y) == 20

    assert list(data.X) == [f"a{i + 1}" for i in range(data.X.shape[1])]
    assert re.fullmatch(rb"[\d.,\r\n]+", content.split(b"\n", 1)[1])
    assert not any(puzzle.table[name].is_monotonic_increasing for name in puzzle.table)
    looks = {name: frozenset(c) if c.nunique() <= 10 else "0 to 100" for name, c in data.X.items()}
    relevant = set(re.findall(r"a\d+", answer))
    assert {looks[name] for name in relevant} == {looks[name] for name in looks.keys() - relevant}


def test_a_puzzles_relevant_columns_and_values_land_anywhere():
    answers = [make_puzzle(Recipe('c = "red"', 3, 100 + n)).answer for n in range(120)]
    places = Counter(str(answer) for answer in answers)
    assert len(places) == 8 and max(places.values()) < 30  # a1 to a4, each as 0 or as 1
