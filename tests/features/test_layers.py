import numpy as np
import pandas as pd
import pytest

from cifeatures import C45Classifier
from cifeatures.cli.results import feature_lines
from cifeatures.data.validation import check_examples
from cifeatures.features.parsing import parse_feature
from cifeatures.methods.problem import Candidate, Problem
from tests.features.formula_reader import holds, number_from
from tests.features.test_minimal import multiplexer

NAMES = [*(f"x{i}" for i in range(20)), "B"]
X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, len(NAMES))), columns=NAMES)
PROBLEM = Problem.of(check_examples(C45Classifier(), X, X["x0"]))
NESTED = "(odd(x0, x1, x2) and B) or (x3 and x4) or not (exactly 2 of (x5, x6, x7, x8 or x9, x10))"


def feature_of(text):
    return PROBLEM.represent([Candidate(parse_feature(text, PROBLEM.attributes))]).features[0]


def test_a_long_formula_is_cut_into_named_pieces_and_a_short_one_is_not():
    feature = feature_of(NESTED)
    assert (feature.formula, feature.n_tests) == (NESTED, 12)
    assert [piece[:2] for piece in feature.pieces()] == [
        ("F1", "A or C or D"),
        ("A", "E and B"),
        ("C", "x3 and x4"),
        ("D", "not (exactly 2 of (x5, x6, x7, F, x10))"),
        ("E", "odd(x0, x1, x2)"),
        ("F", "x8 or x9"),
    ]
    assert feature_of("(x0 and x1) or (x2 and x3)").pieces() == []
    assert len(feature_of("(x0 and x1) or (x2 and x3)").pieces(even_if_short=True)) == 3


@pytest.mark.parametrize(
    "text",
    [
        NESTED,
        f"even({', '.join(NAMES)})",
        str(multiplexer(4)),
        "count(x0 and x1 and x2, odd(x3, x4, x5), x6 or x7 or x8)",
    ],
)
def test_the_pieces_and_their_tables_work_out_the_feature(text):
    feature, rows = feature_of(text), X.to_dict("records")
    for piece in reversed(feature.pieces()):
        read = number_from if piece.formula.startswith("count") else holds
        outputs = [int(read(piece.formula, row)) for row in rows]
        rows = [row | {piece.name: output} for row, output in zip(rows, outputs, strict=True)]
        table = piece.truth_table()
        assert len(table) <= 16
        counted = table.groupby("output")[["n(0)", "n(1)"]].sum()
        for (output, label), n in pd.crosstab(np.array(outputs), X["x0"]).stack().items():
            assert counted.loc[output, f"n({label})"] == n
    assert [row["F1"] for row in rows] == feature.evaluate(X).tolist()


def test_a_notebook_and_the_command_line_show_the_pieces():
    feature = feature_of(NESTED)
    html = feature._repr_html_()
    assert "<code>A or C or D</code>" in html and NESTED in html and html.count("<table") == 7
    lines = feature_lines([feature])
    start = lines.index("    C: x3 and x4")
    assert lines[0] == "F1: A or C or D"
    assert [line.strip() for line in lines[start + 1 : start + 4]] == [
        "0 0 1 1  x3",
        "0 1 0 1  x4",
        "0 0 0 1  = C",
    ]
