import numpy as np
import pytest

from cifeatures.data.attributes import Binned, Nominal
from cifeatures.features.cells import all_cells
from cifeatures.features.expressions import Table
from cifeatures.features.simplify import essential, simplify
from tests.features.formula_reader import holds
from tests.features.random_features import (
    random_attributes,
    random_expression,
    random_table,
    rows_of,
    table_of,
)


def bits(names):
    return tuple(Nominal(name, (0, 1)) for name in names)


def table_from_text(formula, attributes):
    outputs = [holds(formula, row) for row in rows_of(attributes)]
    return Table(attributes, all_cells(attributes), np.array(outputs))


def assert_says_the_same(formula, table):
    assert [holds(formula, row) for row in rows_of(table.attributes)] == table.outputs.tolist()


SHAPES = ("octagon", "round", "square")
ROBOT = (Nominal("head", SHAPES), Nominal("body", SHAPES[::-1]))
JACKET = Nominal("jacket", ("blue", "green", "red", "yellow"))
MONK = tuple(Nominal(f"a{i + 1}", tuple(range(1, n + 1))) for i, n in enumerate([3, 3, 2, 3, 4, 2]))
VOTES = tuple(Nominal(name, ("n", "y")) for name in "abc")
DOSES = (Binned("dose (mg)", (1.5, 4.0)), Binned("age", (40.0,)))


@pytest.mark.parametrize(
    ("formula", "attributes"),
    [
        ("odd(a, c, d)", bits("abcd")),
        ("even(a, b)", bits("ab")),
        ("not b", bits("ab")),
        ("true", bits("ab")),
        ("false", bits("ab")),
        ("a and not b and c", bits("abc")),
        ("exactly 2 of (a, not b, c, d, e)", bits("abcde")),
        ("at least 3 of (not a, b, c, d, e)", bits("abcde")),
        ("at most 1 of (a, b, c, d)", bits("abcd")),
        ("not (exactly 2 of (a, b, c, d, e))", bits("abcde")),
        ("exactly 1 or 4 of (a, b, c, d, e, f)", bits("abcdef")),
        ("odd(a, b, c) and exactly 2 of (d, e, f, g)", bits("abcdefg")),
        ("odd(a, d, f) or (b and c) or even(e, g)", bits("abcdefg")),
        ("odd(a and b, at least 2 of (c, d, e))", bits("abcde")),
        ("(a and b) or (not a and c)", bits("abc")),
        ("(a or b) and (b or c) and (c or d) and (d or e) and (e or f)", bits("abcdef")),
        ("head = body", (*ROBOT, JACKET)),
        ('head = body or jacket = "red"', (*ROBOT, JACKET)),
        ('head != body and jacket in {"blue", "red"}', (*ROBOT, JACKET)),
        ("exactly 2 of (a1 = 1, a2 = 1, a3 = 1, a4 = 1, a5 = 1, a6 = 1)", MONK),
        ("(a4 = 1 and a5 = 3) or (a2 != 3 and a5 != 4)", MONK),
        ("a2 < a1", MONK),
        ("at least 2 of (a1 = a2, a3 = 2, a4 <= a5)", MONK),
        ("a = b", VOTES),
        ('odd(a = "y", b = "y", c = "y")', VOTES),
        ("odd(`dose (mg)` > 1.5, age > 40)", DOSES),
        ("1.5 < `dose (mg)` <= 4 and age <= 40", DOSES),
    ],
)
def test_a_table_gives_back_the_formula_that_made_it(formula, attributes):
    found = str(simplify(table_from_text(formula, attributes)))
    assert sorted(found.split(" or ")) == sorted(formula.split(" or "))


def test_the_11_bit_multiplexer_is_its_eight_terms():
    cells = all_cells(bits("abcdefghijk"))
    outputs = cells[np.arange(len(cells)), 3 + cells[:, :3] @ [4, 2, 1]] == 1
    formula = str(simplify(Table(bits("abcdefghijk"), cells, outputs)))
    assert (formula.count(" or "), formula.count(" and ")) == (7, 24)


def test_every_function_of_three_bits_has_an_exact_formula():
    for number in range(256):
        table = Table(bits("abc"), all_cells(bits("abc")), number >> np.arange(8) & 1 == 1)
        assert_says_the_same(str(simplify(table)), table)


def test_formulas_of_random_tables_are_exact():
    rng, n_short = np.random.default_rng(0), 0
    for _ in range(300):
        table = random_table(rng, random_attributes(rng, rng.integers(1, 5)))
        if (expression := simplify(table)) is not table:
            assert_says_the_same(str(expression), table)
            n_short += 1
    assert n_short > 200


def test_random_expressions_print_negate_and_simplify_exactly():
    rng, n_short = np.random.default_rng(1), 0
    for _ in range(150):
        attributes = random_attributes(rng, rng.integers(1, 6))
        expression = random_expression(rng, attributes)
        table = table_of(expression, attributes)
        assert_says_the_same(str(expression), table)
        assert (table_of(expression.negated(), attributes).outputs != table.outputs).all()
        if (simplified := simplify(table)) is not table:
            assert_says_the_same(str(simplified), table)
            n_short += 1
    assert n_short > 145


def test_cells_that_are_not_listed_count_as_the_default():
    table = Table(bits("ab"), np.array([[1, 0]], dtype=np.int32), np.array([False]), default=1)
    assert str(simplify(table)) == "not a or b"


@pytest.mark.parametrize("names", ["abcdefgh", "abcdefghijklm"])
def test_a_table_with_no_short_formula_says_so(names):
    cells = all_cells(bits(names))
    table = Table(bits(names), cells, np.random.default_rng(0).random(len(cells)) < 0.5)
    assert str(simplify(table)) == "table over " + ", ".join(names)


def test_essential_drops_only_what_never_matters():
    attributes = (*MONK, Nominal("same", ("x",)))
    table = table_from_text("a1 = a2 or a5 = 1", attributes)
    order = np.random.default_rng(0).permutation(len(table.cells))
    smaller = essential(Table(attributes, table.cells[order], table.outputs[order]))
    assert [one.name for one in smaller.attributes] == ["a1", "a2", "a5"]
    assert (table_of(smaller, attributes).outputs == table.outputs).all()


def test_essential_keeps_outputs_that_are_not_boolean():
    cells = all_cells(MONK[:2])
    assert essential(Table(MONK[:2], cells, cells[:, 1])).outputs.tolist() == [0, 1, 2]


def test_essential_leaves_a_constant_table():
    constant = Table(bits("ab"), all_cells(bits("ab")), np.ones(4, dtype=bool))
    assert essential(constant) is constant
