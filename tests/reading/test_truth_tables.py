"""Truth tables as text books, Logisim, Markdown and Espresso write them."""

import random
from itertools import product

import pandas as pd
import pytest

from cifeatures import DataError, read_dataset, read_rows
from cifeatures.data.attributes import Nominal
from cifeatures.exports.spreadsheets import xlsx_bytes
from tests.reading.files import csv_of, read, told

BITS = list(product((0, 1), repeat=3))
MAJORITY = [[*bits, int(sum(bits) > 1)] for bits in BITS]


def table(header, line, end="", words="01"):
    rows = (line.format(*(words[bit] for bit in row)) for row in MAJORITY)
    return "\n".join([header, *rows, end])


def rows_of(data):
    return pd.concat([data.X, data.y], axis=1).to_numpy().tolist()


SHORT = "0,0,x,0\n0,1,0,0\n0,1,1,1\n1,0,0,0\n1,0,1,1\n1,1,x,1\n"
BORDER = "+---+---+---+---+"
FORMS = {
    "spaces": table("A B C F", "{} {} {} {}"),
    "ruled spaces": table("A  B  C  F\n-  -  -  ---", "{}  {}  {}  {}"),
    "a bar": table("A B C | F\n------+--", "{} {} {} | {}"),
    "a bar without spaces": table("A B C|F", "{} {} {}|{}"),
    "joined bits": table("ABC | F\n====|==", "{}{}{} | {}"),
    "joined bits and no bar": table("ABC F", "{}{}{} {}"),
    "joined bits under a name each": table("A B C F", "{}{}{} {}"),
    "joined bits in csv": table("A B C,F", "{}{}{},{}"),
    "joined bits with don't cares": "ABC F\n00x 0\n010 0\n011 1\n100 0\n101 1\n11- 1\n",
    "a column of remarks": "A,B,C,F,remark\n" + SHORT.replace("\n", ",idle\n", 1),
    "a legend": ("A,B,C,F\n" + SHORT + "x,means,don't,care\n").replace(",", " "),
    "restructured text": table("= = = =\nA B C F\n= = = =", "{} {} {} {}", "= = = ="),
    "tabs and a bar": table("A\tB\tC\t|\tF", "{}\t{}\t{}\t|\t{}"),
    "a double bar": table("A | B | C || F\n--|---|---||--", "{} | {} | {} || {}"),
    "a title": table("Table 2.1: the majority gate\n\nA B C | F", "{} {} {} | {}"),
    "markdown": table("| A | B | C | F |\n|:-:|:-:|:-:|:-:|", "| {} | {} | {} | {} |"),
    "short markdown": table("A|B|C|F\n-|-|-|-", "{}|{}|{}|{}"),
    "spaced markdown": table("| A | B | C | F |\n| - | - | - | - |", "| {} | {} | {} | {} |"),
    "markdown in prose": table(
        "# Votes\n\nA gate, so:\n\n| **A** | `B` | $C$ | F |\n|-|-|-|-|",
        "| {} | {} | {} | **{}** |",
        "\nThat is all.",
    ),
    "latex": table(
        "\\begin{tabular}{ccc|c}\n$A$ & $B$ & $C$ & $F$ \\\\\n\\hline",
        "{} & {} & {} & {} \\\\",
        "\\end{tabular}",
    ),
    "a dash under each name": table("A B C F\n- - - -", "{} {} {} {}"),
    "a drawn rule": table("A B C F\n───────", "{} {} {} {}"),
    "headings": table("Inputs | Output\nA B C | F", "{} {} {} | {}"),
    "pla in another order": ".ilb A B C\n.ob F\n.p 3\n.i 3\n.o 1\n11- 1\n1-1 1\n-11 1\n",
    "a grid": table(
        f"{BORDER}\n| A | B | C | F |\n{BORDER}", f"| {{}} | {{}} | {{}} | {{}} |\n{BORDER}"
    ),
    "box drawing": table("│ A │ B │ C ║ F │\n├───┼───┼───╫───┤", "│ {} │ {} │ {} ║ {} │"),
    "windows": table("A B C | F\n~~~~~~~~~", "{} {} {} | {}").replace("\n", "\r\n"),
    "logisim": "# Truth table\n# * 'x' or '-' | don't care\n\nA B C | F\n~~~~~~~~~\n"
    "0 0 - | 0\n0 1 0 | 0\n0 1 1 | 1\n1 0 0 | 0\n1 0 1 | 1\n1 1 x | 1  # either\n",
    "logisim's csv": '"A","B","C","|","F"\n0,0,-,"|",0\n0,1,0,"|",0\n0,1,1,"|",1\n1,0,0,"|",0\n'
    '1,0,1,"|",1\n1,1,-,"|",1\n',
    "csv with don't cares": "A,B,C,F\n0,0,X,0\n0,1,0,0\n0,1,1,1\n1,0,0,0\n1,0,1,1\n1,1,X,1\n",
    "lines that overlap": "A,B,C,F\n1,1,x,1\n1,x,1,1\nx,1,1,1\n0,0,x,0\n0,x,0,0\nx,0,0,0\n",
    "pla": "# majority\n.i 3\n.o 1\n.ilb A B C\n.ob F\n.p 3\n11- 1\n1-1 1\n-11 1\n.e\n",
    "pla with synonyms": ".i 3\n.o 1\n.ilb A B C\n.ob F\n1 1 2|4\n121|4\n211|4\n000|3\n.end\n",
    "pla of the off-set": ".type r\n.i 3\n.o 1\n.ilb A B C\n.ob F\n00- 0\n0-0 0\n-00 0\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    data = read(FORMS[form])
    assert ([*data.X, data.target], rows_of(data)) == (list("ABCF"), MAJORITY)
    assert data.is_exhaustive
    assert not told(data, "rough")


def test_joined_bits_in_a_new_file_and_as_recurring_codes():
    like = [Nominal(name, (0, 1)) for name in "ABC"]
    assert read_rows(b"ABC\n011\n011\n", like).to_numpy().tolist() == [[0, 1, 1]] * 2
    assert list(read("ward,ill\n" + "00,1\n01,0\n10,1\n" * 4).X) == ["ward"]


def test_small_tables_of_numbers_are_no_truth_tables():
    assert read("pay,ill\n100,0\n110,1\n101,1\n").X["pay"].tolist() == [100, 110, 101]
    assert list(read("a,b,age,ill\n0,0,31,0\n0,1,45,1\n1,-,52,1\n").X) == ["a", "b", "age"]
    wide = csv_of(
        a=["00", "01"], b=["01"] * 20 + ["10"] * 20 + ["12"], c=[0, 1], d=[1, 0], e=[0, 1]
    )
    assert list(read(wide).X) == list("abcde")
    assert read("age|ill\n10|0\n25|1\n|1\n").X.shape == (3, 1)


def test_dont_cares_in_a_table_that_lacks_some_lines():
    assert rows_of(read("A,B,C,F\n" + SHORT.replace("0,1,0,0\n", ""))) == [
        row for row in MAJORITY if row != [0, 1, 0, 0]
    ]
    data = read("A,B,C,F\n0,0,x,0\n0,1,x,1\n1,0,x,1\n1,1,1,0\n")
    assert data.X.shape == (7, 3)


@pytest.mark.parametrize(
    "lines", ["1,1,x,1\n0,0,0,0\n", SHORT + "1,1,1,0\n", SHORT[:-8].replace("x", "-")]
)
def test_marks_that_may_not_be_dont_cares_are_kept_and_told(lines):
    data = read("A,B,C,F\n" + lines)
    assert len(data.y) == lines.count("\n")
    assert told(data, "as don't care", "|")


@pytest.mark.parametrize("line", ["{},{},{}", "{} {} | {}"])
def test_an_output_of_words(line):
    rows = ["A", "B", "action"], [0, "x", "stop"], [1, 0, "go"], [1, 1, "wait"]
    data = read("\n".join(line.format(*row) for row in rows))
    assert rows_of(data) == [[0, 0, "stop"], [0, 1, "stop"], [1, 0, "go"], [1, 1, "wait"]]


def test_letters_and_names_with_spaces():
    data = read(table("p q r | at least two", "{} {} {} | {}", words="FT"))
    assert data.target == "at least two"
    assert rows_of(data) == [["FT"[bit] for bit in row] for row in MAJORITY]


def test_a_column_that_numbers_the_rows_is_no_input():
    lines = (f"{i} | {a} {b} {c} | {f}\n" for i, (a, b, c, f) in enumerate(MAJORITY))
    assert rows_of(read("Row | A B C | F\n" + "".join(lines))) == MAJORITY


@pytest.mark.parametrize("line", ["{0},{1},{2},{3},{4}", "{1} {2} {3} | {4} | {0}"])
def test_numbered_lines_may_have_a_dont_care(line):
    rows = [["minterm", *"ABCF"], *([f"m{i}", *row] for i, row in enumerate(MAJORITY))]
    rows[1][-1] = "X"
    assert rows_of(read("\n".join(line.format(*row) for row in rows))) == MAJORITY[1:]


def test_no_header_and_words_for_bits():
    data = read(table("", "{} {} {} | {}"))
    assert (data.target, rows_of(data)) == ("col4", MAJORITY)
    assert read(table("p q r | s", "{} {} {} | {}", words=["no", "yes"])).is_exhaustive


def test_only_a_documents_first_table_is_read_and_a_quoted_one_is_a_value():
    data = read(FORMS["markdown in prose"] + "\n\n" + FORMS["markdown"])
    assert rows_of(data) == MAJORITY and told(data, "first table")
    assert len(read('text,class\n"a|b\n-|-\n1|2",p\nc,q\n').y) == 2


@pytest.mark.parametrize(
    "line", ["{} {} {} | {} {}", "| {} | {} | {} | {} | {} |", "{},{},{},{},{}"]
)
def test_one_output_is_never_an_attribute_of_another(line):
    rows = [["A", "B", "Cin", "Sum", "Cout"], *([*b, sum(b) % 2, sum(b) // 2] for b in BITS)]
    text = "\n".join(line.format(*row) for row in rows)
    for target, other in ("Sum", "Cout"), ("Cout", "Sum"):
        data = read(text, target)
        assert (list(data.X), data.set_aside) == (["A", "B", "Cin"], {other: "another output"})
    assert read(text).target == "Cout"


@pytest.mark.parametrize("text", ["A B | F\n0 0 | 0\n0 1 | x\n1 - | 1", ".i 2\n.o 1\n01 -\n1- 1"])
def test_a_dont_care_output_is_no_class(text):
    data = read(text)
    assert rows_of(data) == [[0, 0, 0], [1, 0, 1], [1, 1, 1]]
    assert data.is_exhaustive


def test_a_sheet_with_dont_cares():
    sheet = pd.DataFrame({"A": [0, 1, 1], "B": ["x", 0, 1], "F": [0, 0, 1]})
    assert rows_of(read_dataset(xlsx_bytes(sheet))) == [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "S B[1..0] | D[1..0]\n~~~~~~~\n0 00 | 00\n0 01 | 01\n0 10 | 10\n0 11 | 11\n1 -- | 00\n",
        "S B[1..0] | D[1..0]\n0 0 | 0\n0 1 | 1\n0 2 | 2\n0 3 | 3\n1 x | 0\n",
        '"S","B[1..0]",,"|","D[1..0]",\n0,0,0,"|",0,0\n0,0,1,"|",0,1\n0,1,0,"|",1,0\n0,1,1,"|",1,1\n'
        '1,-,-,"|",0,0\n',
    ],
    ids=["binary", "hex", "csv"],
)
def test_logisims_buses_are_split_into_bits(text):
    data = read(text, "D1")
    assert list(data.X) == ["S", "B1", "B0"]
    assert data.y.tolist() == [0, 0, 1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize("kind", ["f", "fd", "fr", "fdr"])
def test_random_pla_files_against_their_definition(kind):
    rng = random.Random(kind)
    for _ in range(20):
        cubes = [("".join(rng.choices("01-", k=4)), rng.choice("01-~")) for _ in range(3)]
        cubes = [("1" + c, o) if o == "1" else ("0" + c, o) for c, o in cubes]
        cubes += [("11111", "1"), ("00000", "0"), ("01010", "0")]
        expected = []
        for bits in product("01", repeat=5):
            found = {
                o for c, o in cubes if all(a in (b, "-") for a, b in zip(c, bits, strict=True))
            }
            if not ("d" in kind and "-" in found) and ("r" not in kind or found & {"0", "1"}):
                expected.append([*map(int, bits), int("1" in found)])
        text = f".i 5\n.o 1\n.type {kind}\n" + "\n".join(map(" ".join, cubes))
        if len({row[-1] for row in expected}) == 2:
            types = {f"x{i}": "nominal" for i in range(5)}
            assert rows_of(read(text, types=types)) == expected


def test_a_wide_pla_of_examples_is_not_filled_in():
    rng = random.Random(0)
    lines = (f"{rng.getrandbits(100):0100b} {i % 2}\n" for i in range(50))
    data = read(".i 100\n.o 1\n.type fr\n" + "".join(lines))
    assert (data.X.shape, data.is_exhaustive) == ((50, 100), False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A B | F\n0 x | 0\n0 1 | 1\n", "'F' two values for the inputs 0 1"),
        ("A B | F\n0 0 | 0\n0 1 1 | 1\n", "does not fit the header"),
        (table("ABC F", "{}{}{} {}").replace("010", "01"), "'01' in column 'ABC' should have 3"),
        (table("ABC F", "{}{}{} {}").replace("010", "01O"), "'01O' in column 'ABC'"),
        (".i 40\n.o 1\n" + "1" * 40 + " 1\n", "limit"),
        (".i 2\n.o 1\n101 1\n", "2 inputs and 1 outputs"),
        (".mv 3 1 4 2\n", r"not \.mv"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(DataError, match=message):
        read(text)


def test_gaps_in_observed_bits_are_not_dont_cares():
    rng = random.Random(0)
    lines = (",".join([*rng.choices("01-", [9, 9, 1], k=3), rng.choice("01")]) for _ in range(60))
    data = read("a,b,c,y\n" + "\n".join(lines))
    assert (len(data.y), data.is_exhaustive) == (60, False)
    assert data.X.isna().any(axis=None)


def test_only_the_whole_table_is_exhaustive():
    data = read(FORMS["spaces"])
    assert not data.only([0, 1, 2, 7]).is_exhaustive
    assert not read(FORMS["spaces"].replace("0 0 0 0", "0 0 1 0")).is_exhaustive
