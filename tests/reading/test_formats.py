"""ARFF, C4.5, Orange, xlsx and Parquet."""

import io
from datetime import date
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from scipy.io import arff

from cifeatures import DataError, read_dataset
from cifeatures.data.reading import make_dataset, read_table
from tests.reading.files import assert_holds, clinic, read, told

WEKA_EXAMPLES = Path("/usr/share/doc/weka/examples")
ARFF = r"""% A comment, with 'a quote
@RELATION 'small one'
@attribute 'sky colour' {red, 'dark, blue', "it's", 'a\'b', None}  % another
@ATTRIBUTE size	REAL
@attribute legs{4,2,
   0}
@attribute seen date "yyyy-MM-dd"
@attribute play {yes,no}
@data
"""
NAMES = """| The classes come first
good, bad.
doors: 4, 2,
   5more.   | over two lines
price: continuous.
serial: ignore.
"""
DATA = "| a remark\n2, 1.5, a, bad.\n5more, ?, b, good.\n4, 3, c, good.\n"


def test_dense_arff():
    rows = "'dark, blue',1.5,2,2024-01-01,no\n% skip\n'a\\'b', ?, 0, ?, yes\nNone 2 4 ? no, {3}\n"
    data = read((ARFF + rows).replace("\n", "\r\n"))
    assert data.X["sky colour"].tolist() == ["dark, blue", "a'b", "None"]
    assert data.X["sky colour"].cat.categories.tolist() == [
        "red",
        "dark, blue",
        "it's",
        "a'b",
        "None",
    ]
    assert data.X["legs"].cat.categories.tolist() == [4, 2, 0]
    np.testing.assert_array_equal(data.X["size"], [1.5, np.nan, 2])
    assert data.y.cat.categories.tolist() == ["yes", "no"]
    assert data.set_aside == {"seen": "date"}
    assert told(data, "weights")


def test_sparse_arff_leaves_out_zeros_and_first_values():
    data = read(ARFF + "{}\n{0 'dark, blue', 1 2.5, 2 0, 4 no}\n")
    assert data.X.to_numpy().tolist() == [["red", 0, 4], ["dark, blue", 2.5, 0]]
    assert data.y.tolist() == ["yes", "no"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF + "red,1\n", "Line 10 has 2 values"),
        (ARFF + "{9 1}\n", "positions 0 to 4"),
        (ARFF, "no rows"),
        (ARFF.replace("@data", ""), "no @data"),
        (ARFF.replace("REAL", "relational"), "'relational'"),
    ],
)
def test_bad_arff(text, message):
    with pytest.raises(DataError, match=message):
        read(text)


@pytest.mark.skipif(not WEKA_EXAMPLES.exists(), reason="Debian's weka package is not installed")
@pytest.mark.parametrize("name", ["labor", "vote", "credit-g", "iris", "cpu.with.vendor"])
def test_weka_examples_match_scipy(name):
    records, meta = arff.loadarff(WEKA_EXAMPLES / f"{name}.arff")
    data = read_dataset(WEKA_EXAMPLES / f"{name}.arff")
    for column, ours in zip(meta.names(), [*map(data.X.get, data.X), data.y], strict=True):
        if meta[column][0] == "numeric":
            np.testing.assert_array_equal(ours, records[column])
        else:
            theirs = [value.decode().strip("'") for value in records[column]]
            assert ours.astype(object).fillna("?").tolist() == theirs


def test_c45_pair(tmp_path):
    (tmp_path / "cars.names").write_text(NAMES)
    (tmp_path / "cars.data").write_text(DATA)
    uploaded = read_dataset(DATA.encode(), names=NAMES.encode())
    for data in (read_dataset(tmp_path / "cars.data"), uploaded):
        assert data.X["doors"].cat.categories.tolist() == ["4", "2", "5more"]
        np.testing.assert_array_equal(data.X["price"], [1.5, np.nan, 3])
        assert data.y.tolist() == ["bad", "good", "good"]
        assert list(data.set_aside) == ["serial"]
    with pytest.raises(DataError, match="declares 4 columns"):
        read_dataset(b"2,bad\n4,good\n", names=NAMES.encode())
    with pytest.raises(DataError, match=r"Open the \.data file"):
        read_dataset(tmp_path / "cars.names")


def test_c50_names_the_target():
    data = read_dataset(b"p,1\nq,2\n", names=b"kind.\nkind: p, q.\nsize: continuous.\n")
    assert (data.target, list(data.X)) == ("kind", ["size"])


@pytest.mark.parametrize("prose", ["1. Title: Cars\n2. Source: a garage.\n", "Cars, by Al\nA: b\n"])
def test_a_names_file_of_prose_is_passed_over(tmp_path, prose):
    (tmp_path / "cars.names").write_text(prose)
    (tmp_path / "cars.data").write_text("a,x,p\nb,y,q\n" * 3)
    data = read_dataset(tmp_path / "cars.data")
    assert data.X.shape == (6, 2)
    assert told(data, ".names", "not used")


@pytest.mark.parametrize(
    "header",
    [
        "name\tkind\tlegs\tmass\nstring\td\t4 2\tc\nmeta\tclass\t\t\n",
        "name\tkind\tlegs\tmass\ns\td\td\tc\nm\tc\n",
        "mS#name\tcD#kind\tD#legs\tC#mass\n",
    ],
)
def test_orange(header):
    data = read(header + "cat\tmammal\t4\t3\nhen\tbird\t2\t2\n", name="zoo.tab")
    assert data.X.dtypes.astype(str).to_dict() == {"legs": "category", "mass": "int64"}
    assert (data.y.tolist(), list(data.set_aside)) == (["mammal", "bird"], ["name"])


def test_letters_in_a_plain_tab_file_are_not_orange_types():
    assert read_table(b"u\tv\nd\tc\nc\tc\nd\td\n", name="x.tab").n_rows == 3


def workbook(fill):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        fill(book)
    return out.getvalue()


def test_xlsx_sheets():
    out = io.BytesIO()
    with pd.ExcelWriter(out, engine="xlsxwriter") as writer:
        pd.DataFrame({"About": ["Our study"]}).to_excel(writer, sheet_name="Cover", index=False)
        clinic().to_excel(writer, sheet_name="Visits", index=False, startrow=3, startcol=2)
        writer.sheets["Visits"].merge_range("A1:E1", "Clinic visits")
        clinic(30).to_excel(writer, sheet_name="Pilot", index=False)
    table = read_table(out)
    assert (table.sheet, table.sheets) == ("Visits", ("Cover", "Visits", "Pilot"))
    assert_holds(make_dataset(table), clinic())
    assert_holds(read_dataset(out, sheet="Pilot"), clinic(30))
    with pytest.raises(DataError, match=r"no sheet 'X'.*Pilot"):
        read_table(out, sheet="X")


def test_xlsx_cell_kinds():
    def fill(book):
        sheet, day = book.add_worksheet(), book.add_format({"num_format": "d mmm yy"})
        sheet.write_row(0, 0, ["site", "flag", "seen", "ratio", "class"])
        sheet.merge_range("A2:A3", "Leeds")
        sheet.write("A4", "York")
        for row in (1, 2, 3):
            sheet.write_row(row, 1, [row > 1, None, row / 2, "pq"[row % 2]])
            sheet.write_datetime(row, 2, date(2024, 1, row), day)
        sheet.write_formula("D4", "=1/0", None, "#DIV/0!")

    data = read_dataset(workbook(fill))
    assert data.X["site"].tolist() == ["Leeds", "Leeds", "York"]
    assert data.X["flag"].tolist() == ["FALSE", "TRUE", "TRUE"]
    np.testing.assert_array_equal(data.X["ratio"], [0.5, 1, np.nan])
    assert data.set_aside == {"seen": "date"}


def test_a_cell_in_the_far_corner_of_a_sheet_is_refused():
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD20000", "y")

    with pytest.raises(DataError, match="limit"):
        read_table(workbook(fill))


def test_parquet():
    assert_holds(read_dataset(clinic().to_parquet()), clinic())
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["small", "big", None], ["small", "big"]),
            "flag": [True, False, True],
            "seen": pd.date_range("2024-01-01", periods=3),
            "pair": [(1, 2), (3, 4), None],
            "class": ["p", "q", "p"],
        },
        index=[7, 3, 5],
    )
    table = read_table(frame.to_parquet())
    data = make_dataset(table)
    assert data.X["size"].cat.categories.tolist() == ["small", "big"]
    assert data.X["flag"].tolist() == ["True", "False", "True"]
    assert list(data.set_aside) == ["seen", "pair", "__index_level_0__"]
    assert table.to_frame()["pair"][0] == "[1, 2]"


def test_xlsx_numbers_typed_as_text_share_a_decimal_mark():
    def sheet_of(*incomes):
        def fill(book):
            sheet = book.add_worksheet()
            sheet.write_column("A1", ["income", *incomes])
            sheet.write_column("B1", ["dose", "0,5", "1,5"])
            sheet.write_column("C1", ["class", "p", "q"])

        return workbook(fill)

    assert read_dataset(sheet_of("1.255", "3.505")).X["income"].tolist() == [1255, 3505]
    assert read_dataset(sheet_of(1.255, 3.505)).X["income"].tolist() == [1.255, 3.505]


def test_a_quoted_question_mark_is_a_value_in_arff():
    data = read("@attribute v {a,'?'}\n@attribute c {p,q}\n@data\na,p\n'?',q\n?,p\n{0 '?'}\n")
    assert data.X["v"].astype(object).fillna("gap").tolist() == ["a", "?", "gap", "?"]


def test_c45_escapes_and_several_entries_on_a_line():
    names = rb"""yes, no\..  size: 1\,5, a\:b, 2.5, x\|y, \?.  mass: continuous. | a remark
    No. of legs: continuous."""
    rows = rb"""1\,5, 1.5, 2, yes.
    a\:b, 2.5, 4, no\..
    x\|y, ?, 2, yes | a remark
    \?, 3.5, 6, no\.
    ?, 4, 8, yes"""
    data = read_dataset(rows, names=names)
    assert list(data.X) == ["size", "mass", "No. of legs"]
    assert data.X["size"].cat.categories.tolist() == ["1,5", "a:b", "2.5", "x|y", "?"]
    assert data.X["size"].cat.codes.tolist() == [0, 1, 3, 4, -1]
    assert data.y.tolist() == ["yes", "no.", "yes", "no.", "yes"]


@pytest.mark.parametrize(
    "header",
    [
        "w#share,iC#old,Cm#mass,T#seen,D#legs,cD#kind,Dc#size",
        "share,old,mass,seen,legs,kind,size\nc,c,c,t,d,d,d\nw,i,m,,,c,c",
        "share,old,mass,seen,legs,kind,size\n,,,time,4 2,,\nweight,ignore,meta class,,a=1,class,c",
    ],
)
def test_every_flag_of_orange_in_a_file_of_any_name(header):
    rows = "\n1,5,3.5,2020,4,mammal,big\n2,6,1.5,2021,2,bird,small\n1,7,2.5,2022,~,bird,big\n"
    data = read(header + rows, name="zoo.csv")
    assert (list(data.X), data.target) == (["legs"], "kind")
    assert data.X["legs"].isna().tolist() == [False, False, True]
    assert list(read(header + rows, "size").X) == ["legs"]


def test_oranges_header_in_a_workbook():
    sheet = pd.DataFrame({"cD#kind": list("pqpq"), "m#note": list("aabb"), "D#legs": [2, 4, 4, 2]})
    sheet.to_excel(book := io.BytesIO(), index=False)
    data = read_dataset(book)
    assert (list(data.X), data.target) == (["legs"], "kind")


def test_names_and_rows_that_only_look_like_oranges():
    assert read_table(b"C# skill,Case#1,y\n1,2,p\n").columns == ("C# skill", "Case#1", "y")
    assert read_table(b"name,town\nAnn Lee,New York\n,\nBo Chan,San Diego\n").n_rows == 2


def test_parquet_categories_of_many_integers():
    frame = pd.DataFrame({"ward": pd.Categorical(np.arange(90) % 30 * 7), "class": [0, 1] * 45})
    assert read_dataset(frame.to_parquet()).X["ward"].equals(frame["ward"])


def test_durations_are_days():
    frame = pd.DataFrame({"stay": pd.to_timedelta([3, 30, 60], "h"), "class": list("pqp")})
    book = openpyxl.Workbook()
    for row in [list(frame), *([t.to_pytimedelta(), c] for t, c in frame.to_numpy())]:
        book.active.append(row)
    book.save(sheet := io.BytesIO())
    for data in map(read_dataset, (sheet, frame.to_parquet())):
        assert data.X["stay"].tolist() == [0.125, 1.25, 2.5]
        assert told(data, "durations in 'stay'")


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_formulas_with_no_saved_value_are_named(engine):
    frame = pd.DataFrame({"a": [1, 2, 3], "twice": ["=A2*2"] * 3, "class": list("pqp")})
    frame.to_excel(out := io.BytesIO(), engine=engine, index=False)
    assert read_dataset(out).set_aside == {"twice": "formulas with no saved value"}
    with pytest.raises(DataError, match="no saved value"):
        read_dataset(out, "twice")
