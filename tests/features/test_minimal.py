"""Every attribute of a feature can change its output, and no term is absorbed by another."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from cifeatures import C45Classifier, FeatureConstructor
from cifeatures.builder import Recipe
from cifeatures.data.attributes import Binned, Nominal
from cifeatures.data.validation import check_examples
from cifeatures.features import diagrams
from cifeatures.features.expressions import And, Count, Is, Or, Table, XOfN
from cifeatures.features.parsing import parse_feature
from cifeatures.features.simplify import essential, simplify
from cifeatures.methods.problem import Candidate, Problem
from tests.features.naive import Space, assert_minimal
from tests.features.random_features import random_attributes, tangled_expression

WIDE = [Nominal(f"x{i}", (0, 1)) for i in range(135)]
COLUMNS = [
    *(Nominal(name, (0, 1)) for name in "abcd"),
    Nominal("marital", ("A", "B", "C", "D", "E")),
    Nominal("rooms", (1, 2, 3, 4, 5, 6)),
    Nominal("city", tuple(f"c{i}" for i in range(3000))),
    Binned("age", (20.0, 40.0, 60.0)),
    *WIDE,
]


def parsed(text):
    return parse_feature(text, COLUMNS)


def multiplexer(n_address):
    terms = []
    for number, address in enumerate(product((0, 1), repeat=n_address)):
        tests = [Is(WIDE[i], frozenset({bit})) for i, bit in enumerate(address)]
        terms.append(And((*tests, Is(WIDE[n_address + number], frozenset({1})))))
    return Or(tuple(terms))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(a and b) or (a and b and not x4) or (c and d)", "(a and b) or (c and d)"),
        ("(a and b) or (not a and c) or (b and c)", "(a and b) or (not a and c)"),
        ("(a or c) and (not a or b)", "(not a and c) or (a and b)"),
        ("odd(a and b, a and not b, c)", "odd(a, c)"),
        ("not (not a or not (b and a))", "a and b"),
        ('even(marital = "A", marital = "B", marital = "C")', 'marital in {"D", "E"}'),
        ('odd(marital = "A", a, marital = "B")', 'odd(marital in {"A", "B"}, a)'),
        ('at least 2 of (marital = "A", marital = "B", a)', 'marital in {"A", "B"} and a'),
        ('count(marital = "A", a, marital = "B")', 'count(marital in {"A", "B"}, a)'),
        ("count(a and b, a and not b, c)", "count(a, c)"),
        ('city != "c1" and a and city != "c2"', 'city not in {"c1", "c2"} and a'),
        ('city = "c1" or (a and city = "c1")', 'city = "c1"'),
        ("at least 1 of (a, b, c)", "a or b or c"),
        ("exactly 0 of (a, b)", "not a and not b"),
        ("at most 1 of (not a, not b, not c)", "at least 2 of (a, b, c)"),
        ("odd(not a, odd(b, c), b)", "even(a, c)"),
        ("odd(age > 20, age > 60)", "20 < age <= 60"),
        ("rooms = 2 or rooms = 3 or rooms = 4", "2 <= rooms <= 4"),
        ("rooms in {3, 4, 5, 6}", "rooms >= 3"),
        ("not rooms >= 3", "rooms <= 2"),
        ("rooms >= 2", "rooms != 1"),
        ("rooms in {2, 5}", "rooms in {2, 5}"),
        ("age is missing or (age is missing and a)", "age is missing"),
        ("age is missing or (age is not missing and a)", "age is missing or a"),
        ("age is not missing and age > 40", "age is not missing and age > 40"),
    ],
)
def test_what_a_formula_becomes(text, expected):
    assert str(simplify(parsed(text))) == expected


def test_random_expressions_become_equal_minimal_ones_that_parse_back():
    rng, n_shorter = np.random.default_rng(0), 0
    for number in range(400):
        attributes = random_attributes(rng, rng.integers(2, 6))
        expression = tangled_expression(rng, attributes, depth=3)
        if number % 5 == 0:
            expression = XOfN(tuple(tangled_expression(rng, attributes, 1) for _ in range(3)))
        short, space = simplify(expression), Space(expression)
        shifts = set(space.outputs(expression) - space.outputs(short))
        assert shifts == {0} or (isinstance(expression, XOfN) and len(shifts) == 1), str(expression)
        if str(short) not in ("true", "false"):
            assert_minimal(short)
        if "table over" not in str(short):
            again = parse_feature(str(short), expression.inputs)
            assert (space.outputs(again) == space.outputs(short)).all(), str(short)
        n_shorter += short.n_tests < expression.n_tests
    assert n_shorter > 200


def test_expressions_too_wide_for_a_truth_table_become_minimal_too():
    rng, n_wide = np.random.default_rng(1), 0
    for _ in range(15):
        expression = Or(tuple(tangled_expression(rng, WIDE[:14], 1, And) for _ in range(12)))
        short, space = simplify(expression), Space(expression)
        assert (space.outputs(short) == space.outputs(expression)).all()
        if len(short.inputs) > 12:
            assert_minimal(short)
            n_wide += 1
    assert n_wide > 2


def test_the_135_bit_multiplexer_loses_only_what_was_added_and_parses_back():
    terms = multiplexer(7).parts
    absorbed, consensus = (
        And((*terms[5].parts, parsed("a"))),
        terms[0].parts[:6] + terms[0].parts[7:],
    )
    padded = Or((*terms, absorbed, And((*consensus, terms[1].parts[-1]))))
    assert simplify(padded) == multiplexer(7) == parsed(str(multiplexer(7)))
    assert multiplexer(7).n_tests == 1024


def test_a_parity_of_20_loses_a_column_that_cancels():
    names = ", ".join(f"x{i}" for i in range(19))
    assert str(simplify(parsed(f"odd({names}, x19 and a, x19 and not a)"))) == f"odd({names}, x19)"


def test_an_expression_with_no_small_diagram_still_loses_absorbed_terms(monkeypatch):
    monkeypatch.setattr(diagrams, "MAX_STEPS", 100)
    terms = multiplexer(4).parts
    padded = Or((And((*terms[5].parts, parsed("a"))), *terms, And(terms[2].parts[::-1])))
    assert {frozenset(term.parts) for term in simplify(padded).parts} == {
        frozenset(term.parts) for term in terms
    }
    assert simplify(padded).n_tests == 80


def test_a_large_table_loses_a_column_that_never_matters():
    cells = np.array([(city, bit, city % 5) for city in range(0, 3000, 7) for bit in (0, 1)])
    table = Table((COLUMNS[6], COLUMNS[0], COLUMNS[4]), cells, np.ones(len(cells), bool))
    assert [one.name for one in essential(table).inputs] == ["city", "marital"]
    assert essential(short := Table(table.inputs, cells[1:], table.outputs[1:])) is short


def test_a_parity_becomes_an_or_only_if_no_training_row_tells_them_apart():
    def formula(gain, loss):
        X = pd.DataFrame({"gain": gain, "loss": loss})
        problem = Problem.of(check_examples(C45Classifier(), X, np.arange(len(X)) % 2))
        odd = Count(tuple(Is(one, frozenset({1})) for one in problem.attributes), frozenset({1}))
        return problem.represent([Candidate(odd)]).features[0].formula

    assert formula([0, 1, 0, 1], [0, 0, 1, None]) == "gain or loss"
    assert formula([0, 1, 0, 1], [0, 0, 1, 1]) == "odd(gain, loss)"


def test_the_terms_example_reads_only_its_own_columns():
    rows = Recipe("(a and b) or (c and d) or (e and f)").rows(np.random.default_rng(0))
    method = FeatureConstructor(random_state=0).fit(rows.drop(columns="class"), rows["class"])
    assert {name for feature in method.features_ for name in feature.attributes} == set("abcdef")
