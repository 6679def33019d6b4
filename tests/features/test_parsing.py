import numpy as np
import pytest

from cifeatures.data.attributes import Binned, Nominal
from cifeatures.features.cells import all_cells
from cifeatures.features.expressions import XOfN
from cifeatures.features.notation import KEYWORDS
from cifeatures.features.parsing import (
    MAX_DEPTH,
    MAX_LENGTH,
    FormulaError,
    parse_condition,
    parse_feature,
)
from cifeatures.features.simplify import simplify
from tests.features.formula_reader import holds
from tests.features.random_features import (
    random_arithmetic,
    random_attributes,
    random_expression,
    random_table,
    rows_of,
)

PIECES = [*sorted(KEYWORDS), *'( ) { } [ ] , = != < <= > - + * / % ` " \\ a b dose'.split()]  # noqa: SIM905
PIECES += ["0", "1", "2.5", "007", "1e999", "9" * 400, '"red"', '"\\ud800"', "²", "\0", "\n", "``"]
KNOWN = [Nominal("a", (0, 1)), Nominal("b", ("red", "blue")), Binned("dose", (1.0, 2.5))]


def outputs(expression, attributes):
    columns = zip(attributes, all_cells(attributes).T, strict=True)
    return expression.evaluate({one.name: codes for one, codes in columns}).tolist()


def test_a_printed_condition_or_count_parses_to_an_equivalent_one():
    rng = np.random.default_rng(0)
    n_simplified = 0
    for _ in range(300):
        attributes = random_attributes(rng, rng.integers(1, 6))
        first, second = (random_expression(rng, attributes) for _ in range(2))
        printed = [first, first.negated(), XOfN((first, second))]
        if "table over" not in str(short := simplify(random_table(rng, attributes[:3]))):
            printed.append(short)
            n_simplified += 1
        for expression in printed:
            parsed = parse_feature(str(expression), attributes)
            assert outputs(parsed, attributes) == outputs(expression, attributes), expression
    assert n_simplified > 200


def test_a_printed_sum_parses_to_the_same_sum():
    rng = np.random.default_rng(1)
    for _ in range(500):
        attributes = random_attributes(rng, 4)
        expression = random_arithmetic(rng, attributes, rng.integers(1, 6))
        assert parse_feature(str(expression), attributes) == expression


@pytest.mark.parametrize(
    "text",
    [
        "a or b and not c",
        "odd(a > b, b >= c, grade < 3, grade >= 1)",
        "odd(grade >= 3, 2 <= rooms <= 4, rooms = 3, grade <= 1)",
        'head = body or head = "round" and x != 3',
        "at most 1 of (a < b, -2 < x <= 0.5, x > 4) or not not c",
        'exactly 0 or 2 of (c not in {"r", "g"}, even(a, b), `a b` = true)',
    ],
)
def test_with_inferred_columns_it_agrees_with_the_naive_reader(text):
    expression = parse_condition(text)
    attributes = expression.inputs
    assert outputs(expression, attributes) == [holds(text, row) for row in rows_of(attributes)]


@pytest.mark.parametrize(
    "text",
    [
        "x >= 40",
        "x < 40",
        "x < 0",
        "not (x >= 40)",
        "18 <= x < 40",
        "18 < x < 40 or x >= 40.5",
        "x >= 40 and x <= 40",
        "-0.5 <= x <= 18",
    ],
)
def test_a_number_on_a_threshold_falls_where_the_sign_says(text):
    expression = parse_condition(text)
    limits = np.array([-0.5, 0, 18, 40, 40.5])
    numbers = np.concatenate([np.nextafter(limits, -99), limits, np.nextafter(limits, 99)])
    found = expression.evaluate({"x": expression.inputs[0].codes_of(numbers)})
    assert found.tolist() == [holds(text, {"x": number}) for number in numbers]
    assert str(expression) == text


def test_a_number_may_start_or_end_with_its_point():
    assert str(parse_condition("x > .5 or y <= -.25 or n = 3.")) == "x > 0.5 or y <= -0.25 or n = 3"


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("a AND b = 0", [(0, 1), (0, 1)]),
        ('c = "red" or tie = "yes"', [("red", "other"), ("yes", "no")]),
        ('x = y and y = z and z != "other"', [("other", "other1")] * 3),
        ("n = 3 or m in {0, 1, 2} or k = -5", [(0, 1, 2, 3), (0, 1, 2, 3), (-5, -4)]),
        ("g >= 3 and 1 <= r <= 2 and r > 1", [(0, 1, 2, 3, 4), (0, 1, 2, 3)]),
        ("age is missing", [("any",)]),
        ("a < b", [(0, 1, 2, 3)] * 2),
        ("x > 4 or x <= 1.5", [("<= 1.5", "(1.5, 4]", "> 4")]),
        ("age >= 40 or age < 18", [("< 18", "[18, 40)", ">= 40")]),
        ("x >= .5 and x <= 2.", [("< 0.5", "[0.5, 2]", "> 2")]),
        ("a > b", [(0, 1, 2, 3)] * 2),
    ],
)
def test_inferred_values(text, labels):
    assert [one.labels for one in parse_condition(text).inputs] == labels


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("§", "expected a column"),
        ("odd(a, b§ ", r"expected .*'\)', but the formula ends"),
        ("a and §or b", "expected a column.* found 'or'"),
        ("a §xor b", r"odd\(a, b\)"),
        ("a §& b", "the words and, or"),
        ("a =§= 1", "One ="),
        ("40 §> x", "the column first"),
        ('c = §"red', "double quotes"),
        ("a or §count", "backticks"),
        ("exactly §3 of (a, b)", "from 0 to 2"),
        ('§c and c = "red"', 'as in c = "red"'),
        ("§x > 1.5 and x = 2", "every test"),
        ("4 < x <= §1", "above"),
        ("§count(a, b)", "gives a number"),
        ("a or (§table over b, c)", "which cells"),
        ("§true", "at least one column"),
    ],
)
def test_errors_point_at_the_place(marked, message):
    text = marked.replace("§", "")
    with pytest.raises(FormulaError, match=message) as caught:
        parse_condition(text)
    assert caught.value.position == marked.index("§")
    assert caught.value.pointer(text).splitlines()[1] == " " * marked.index("§") + "^"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z", '"a", "b", "dose"'),
        ('b = "x"', '"red", "blue"'),
        ("dose > 2", "2.5"),
        ("dose >= 2.5", "<= or >"),
        ("b + 1", "nom"),
    ],
)
def test_known_columns_limit_what_may_be_said(text, message):
    with pytest.raises(FormulaError, match=message):
        parse_feature(text, KNOWN)


def test_limits():
    with pytest.raises(FormulaError, match="limit is 2,000"):
        parse_condition("a" * (MAX_LENGTH + 1))
    for text in ("not " * 490 + "a", "odd(" * 390 + "a" + ")" * 390, "1+" * 990 + "dose"):
        with pytest.raises(FormulaError, match="nested"):
            parse_feature(text, KNOWN)
    deepest = "(a or " * (MAX_DEPTH - 1) + "a" + ")" * (MAX_DEPTH - 1)
    assert str(parse_condition(deepest)) == deepest[1:-1]
    assert str(parse_condition("(" * 900 + "a" + ")" * 900)) == "a"


def test_any_input_gives_a_result_or_our_own_error():
    rng = np.random.default_rng(2)
    seeds = [
        'exactly 1 or 2 of ( a , b in { "red" } , 1 < dose <= 2.5 ) or not a = 1',
        "[ not a ] - ( - 1 ) * [ dose <= 2.5 ]",
        "dose > 1 and a != 0 or a < b",
    ]
    n_read = n_refused = 0
    for _ in range(2000):
        words = seeds[rng.integers(len(seeds))].split()
        for place in rng.integers(len(words), size=rng.integers(1, 3)):
            words[place] = PIECES[rng.integers(len(PIECES))]
        text = " ".join(words) if rng.random() < 0.8 else "".join(words)
        for parse in (parse_condition, lambda text: parse_feature(text, KNOWN)):
            try:
                n_read += bool(str(parse(text)))
            except FormulaError as error:
                assert 0 <= error.position <= len(text)
                n_refused += 1
    assert n_read > 50 and n_refused > 1000
