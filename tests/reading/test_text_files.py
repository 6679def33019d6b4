"""A file as people save it gives the same result as a clean one."""

import csv
import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cifeatures import DataError, read_dataset
from cifeatures.data.reading import read_table
from cifeatures.data.reading.formats.delimited import read_grid
from tests.reading.files import assert_holds, clinic, read, told

TABLE = clinic()
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = CLEAN.splitlines()


def saved(**options):
    return TABLE.to_csv(index=False, **options)


def lines(*parts):
    return "\n".join(parts) + "\n"


FORMS = {
    "clean": CLEAN,
    "semicolons": saved(sep=";"),
    "decimal commas": saved(sep=";", decimal=","),
    "quoted decimal commas": saved(decimal=","),
    "tabs with decimal commas": saved(sep="\t", decimal=","),
    "pipes": saved(sep="|"),
    "spaces": saved(sep=" ", na_rep="?"),
    "aligned spaces": saved(sep=" ", na_rep="NA").replace(" 1 ", "    1  "),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "space before quotes": saved(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "stray spaces": CLEAN.replace(",", " , "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "sep line": "sep=;\n" + saved(sep=";"),
    "title": lines("Clinic visits", "Exported by Ann, 3 May", "", HEADER, *ROWS),
    "padded title": lines("Clinic visits,,,,,,", "Year,2024,,,,,", ",,,,,,", HEADER, *ROWS),
    "wide title": lines("# a, b, c, d, e, f, g, h, i", HEADER, *ROWS),
    "group headings": lines("Person,,,Habits,,,End", HEADER, *ROWS),
    "units row": lines(HEADER, ",mg,EUR,,,kg,", *ROWS),
    "empty rows": lines("", HEADER, "", *ROWS[:5], ",,,,,,", "  ", *ROWS[5:], ",,,,,,"),
    "empty columns": lines(*(f",{line},," for line in [HEADER, *ROWS])),
    "trailing separator": lines(HEADER, *(row + "," for row in ROWS)),
    "total and source": lines(HEADER, *ROWS, "Total,800.5,12345,,,,", "", "Source: our files"),
    "repeated header": lines(HEADER, *ROWS[:20], HEADER, *ROWS[20:]),
    "full preamble": lines("Study,Heart,Site,Leeds,Wave,two,final", "", HEADER, *ROWS),
    "markdown": lines(*(f"|{r}|".replace(",", " | ") for r in [HEADER, "---," * 6 + "---", *ROWS])),
    "numpy header": "# " + saved(sep=" ", na_rep="?"),
    "code fence": lines("```csv", HEADER, *ROWS, "```"),
    "row names from R": lines(HEADER, *(f'"{i + 1}",{row}' for i, row in enumerate(ROWS))),
    "pandas index": TABLE.to_csv(),
    "decomposed accent": CLEAN.replace("ö", "o\u0308", 1),
    **{f"missing as {mark}": saved(na_rep=mark) for mark in ("?", "NA", "#N/A", "-", "None", ".")},
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms(form):
    assert_holds(read(FORMS[form]), TABLE)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(encoding):
    assert_holds(read_dataset(CLEAN.encode(encoding)), TABLE)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ["болен", "здоров"]),
        ("cp932", ["健康", "病気です"]),
        ("gb18030", ["没有发现", "结果阳性"]),
        ("cp949", ["건강", "환자입니다"]),
        ("cp1252", ["größer", "déjà"]),
    ],
)
def test_other_code_pages(encoding, words):
    text = "x,class\n" + f"1,{words[0]}\n2,{words[1]}\n" * 5
    assert set(read_dataset(text.encode(encoding)).y) == set(words)
    assert told(read_dataset(text.encode(encoding)), "Guessed", encoding)
    assert not told(read_dataset(text.encode(encoding), encoding=encoding), "Guessed")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_late_in_a_long_file(encoding):
    text = "drink,class\n" + "tea,p\nmilk,q\n" * 30_000 + "café,p\n"
    assert read_dataset(text.encode(encoding)).X["drink"].iloc[-1] == "café"


def test_sources_and_names(tmp_path):
    (tmp_path / "DATA.CSV").write_bytes(CLEAN.encode())
    (tmp_path / "x.0.4H.tsv.gz").write_bytes(gzip.compress(saved(sep="\t").encode()))
    with (tmp_path / "DATA.CSV").open("rb") as stream:
        for one in (str(tmp_path / "DATA.CSV"), tmp_path / "x.0.4H.tsv.gz", stream):
            assert_holds(read_dataset(one), TABLE)
    assert read_dataset(CLEAN.encode(), name="up.csv").name == "up.csv"


def test_an_upload_can_be_read_again_with_another_separator():
    upload = io.BytesIO(saved(sep=";").encode())
    wrong, right = read_table(upload, separator=","), read_table(upload, separator=";")
    assert (len(wrong.columns), len(right.columns)) == (1, 7)
    assert wrong.n_rows == right.n_rows == 40


def test_the_table_says_how_it_was_read():
    table = read_table(("Visits\n" + saved(sep=";", decimal=",")).encode("utf-16"))
    assert (table.format, table.separator, table.decimal, table.header) == ("csv", ";", ",", True)
    assert (table.encoding, table.target, table.sheets) == ("utf-16", "result", ())
    assert told(table, "Skipped 1 row", "Visits")


@pytest.mark.parametrize(
    ("text", "header", "n_rows"),
    [
        (lines(*ROWS), False, 40),
        ("a,yes\nb,no\n" * 6, False, 12),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", False, 4),
        ("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", True, 4),
        ("1,5;2,5;a\n3,5;4,25;b\n0,5;1,75;a\n", False, 3),
        ("x,y,class\n" + "x,y,p\ny,x,q\n" * 4, True, 8),
        ("0,1,2,3\n" + "0,1,1,0\n1,0,0,1\n" * 4, True, 8),
        ("2019,2020,kind\n" + "0,1,p\n1,0,q\n" * 4, True, 8),
        ("5more,low,p\n" + "2,low,p\n3,high,q\n" * 9 + "5more,high,q\n", False, 20),
        ("a,,,\n" + "a,x,u,p\nb,y,v,q\n" * 4, False, 9),
        ("sunny,hot,no\nrainy,mild,yes\nsunny,cool,yes\nrainy,hot,no\n", False, 4),
        ("sky,heat,play\nrainy,mild,yes\nsunny,cool,no\n", True, 2),
    ],
)
def test_header_guess(text, header, n_rows):
    table = read_table(text.encode())
    assert (table.header, table.n_rows) == (header, n_rows)
    assert read_table(text.encode(), header=not header).header is not header


PLANTS = pd.DataFrame(
    {"leaf (cm)": [1.5, 12.5, 3.5] * 3, "w": [2.5, 1.5, 0.5] * 3, "plant kind": list("pqq") * 3}
)
SPACED = PLANTS.to_csv(sep=" ", index=False, header=False)


@pytest.mark.parametrize(
    "text",
    [
        "leaf (cm)  w  plant kind\n" + SPACED,
        "leaf (cm)\tw\tplant kind\n" + SPACED,
        "leaf (cm) w   plant kind\n" + "".join(f"{a:<10}{b} {c}\n" for a, b, c in PLANTS.values),
        PLANTS.to_string(),
        PLANTS.to_string(index=False),
    ],
)
def test_names_with_spaces_between_spaces(text):
    data = read(text)
    assert pd.concat([data.X, data.y.astype(str)], axis=1).equals(PLANTS)


def test_spaces_that_do_not_show_where_a_name_ends():
    with pytest.raises(DataError, match="header has 5 words"):
        read("leaf length w plant kind\n" + SPACED)
    assert list(read("My own  plants  from 2020\nleaf w kind\n" + SPACED).X) == ["leaf", "w"]
    assert read("# plants as we measured them\n" + SPACED).X.shape == (9, 2)


def test_headers_are_kept_apart():
    data = read("dose (mg),dose-mg,x,x,x (2),,R&D,class\n1,2,3,4,5,6,7,p\n2,3,4,5,6,7,8,q\n")
    assert list(data.X) == ["dose (mg)", "dose-mg", "x", "x (3)", "x (2)", "col6", "R&D"]
    assert data.X.iloc[0].tolist() == [1, 2, 3, 4, 5, 6, 7]


def test_awkward_values_stay_exact():
    data = read("v,class\n" + '"a,b",<=50K\n6",>50K\n"two\nlines",>50K\n=1+1,>50K\n' * 3)
    assert set(data.X["v"]) == {"a,b", '6"', "two\nlines", "=1+1"}
    assert set(data.y) == {"<=50K", ">50K"}


def test_short_rows_are_padded_and_reported():
    data = read("class,a,b\n" + "p,x,u\nq,y,v\n" * 3 + "p,x\n")
    assert data.X["b"].isna().tolist() == [False] * 6 + [True]
    assert told(data, "1 short row", "row 8")


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(st.text('xy ,;"\t|é', max_size=4), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t"),
)
def test_cells_match_what_the_csv_module_wrote(rows, separator):
    out = io.StringIO()
    rows = [[f"k{cell}z" for cell in row] for row in rows]
    csv.writer(out, delimiter=separator).writerows([["a", "b"], *rows])
    table = read_table(out, separator=separator, header=True)
    assert table.to_frame().to_numpy().tolist() == rows


def test_long_columns_match_pandas():
    table = clinic(30_000)  # long enough for threads
    data = read(table.to_csv(index=False))
    assert_holds(data, table)
    assert np.array_equal(data.X["income"], pd.read_csv(io.StringIO(table.to_csv()))["income"])


@pytest.mark.parametrize("odd_row", ["1.5\t\t2.5\t3.5\tp", "1.5   2.5   3.5\tp"])
def test_tabs_that_only_line_columns_up(odd_row):
    data = read(lines(*["1.5\t2.5\t3.5\tp", "0.5\t4.5\t1.5\tq"] * 5, odd_row))
    assert data.X.iloc[-1].tolist() == [1.5, 2.5, 3.5]


def test_a_last_example_called_total_is_kept():
    assert len(read("sight,class\n" + "Partial,1\nNone,0\n" * 6 + "Total,1\n").y) == 13


@pytest.mark.parametrize(
    ("last", "n_rows"),
    [
        ("Average,44.2,0.51,0.47", 20),
        ("Mean:,44.2,0.51,0.47\nSD,5.9,0.5,0.5", 20),
        ("Max,71,1,0", 21),
    ],
)
def test_summary_rows_are_not_examples(last, n_rows):
    body = "".join(f"Ann{i},{30 + i},{i % 2},{i // 10}\n" for i in range(20))
    assert read_table(f"name,age,smokes,class\n{body}{last}\n".encode()).n_rows == n_rows


def test_a_last_example_rated_average_is_kept():
    assert read_table(b"rating,age,pay\nGood,44,3\nPoor,51,2\nAverage,30,1\n").n_rows == 3


def test_rows_of_any_length_split_as_the_csv_module_splits_them():
    rng = random.Random(0)
    cells = ["", "x", "1", "é", '"a,b"', '"a\nb"', '"a""b"', '""'] * 6 + ['6"']
    for _ in range(300):
        rows = (rng.choices(cells, k=rng.randint(0, 4)) for _ in range(rng.randint(1, 6)))
        end = rng.choice(["\n", "\r\n"])
        text = end.join(["a,b", *map(",".join, rows)]) + rng.choice(["", end])
        grid, lengths, _ = read_grid(text.encode(), ",")
        expected = list(csv.reader(io.StringIO(text, newline="")))
        found = zip(*(column.to_pylist() for column in grid), strict=True)
        assert [*map(list, found)] == [row + [""] * (len(grid) - len(row)) for row in expected]
        assert all(n == len(row) for n, row in zip(lengths, expected, strict=True) if row)
