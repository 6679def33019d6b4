"""A new file for a fitted model, and the whole table for an export."""

import numpy as np
import pytest

from cifeatures import DataError
from cifeatures.data.attributes import MISSING, Binned, Nominal, Numeric
from cifeatures.data.reading import read_rows, read_table
from tests.reading.files import clinic, read


@pytest.mark.parametrize(
    ("values", "written", "codes"),
    [
        (("no", "yes"), ["YES", "Y", "n", " no", "true", "NA"], [1, 1, 0, 0, 1, MISSING]),
        ((False, True), ["TRUE", "false", "1"], [1, 0, 1]),
        ((0, 1), ["1.0", "0", "yes"], [1, 0, 1]),
        (("EU", "NA"), ["NA", "?"], [1, MISSING]),
        (("2", "3", "5more"), ["2", "3.0"], [0, 1]),
        (("007", "7"), ["7", "007"], [1, 0]),
        (("AA", "Aa"), ["Aa", "aa"], [1, MISSING]),
        (("n", "t"), ["N", "y", "t"], [MISSING, MISSING, 1]),
        (("dark red", "blue"), ["Dark Red", "green"], [0, MISSING]),
        ((0.5, 1.5), ["1,5", "0,50"], [1, 0]),
    ],
)
def test_values_match_training(values, written, codes):
    attribute = Nominal("v", values)
    rows = read_rows("\n".join(["v", *written]).encode(), [attribute])
    assert attribute.encode(rows["v"]).tolist() == codes


def test_one_row_keeps_every_column_and_new_values():
    like = [Binned("dose", (2.0,)), Nominal("site", ("Leeds", "York"))]
    rows = read_rows(b"id;site;dose;note\n007;Hull;2,5;see me\n", like)
    assert rows.to_numpy().tolist() == [["007", "Hull", 2.5, "see me"]]


def test_a_last_row_with_only_a_name_is_a_row():
    text = b"name,a,b\nAnn Lee,1,2\nBo Chan,2,1\nCy Diaz,1,1\nDi Eng,,\n"
    assert len(read_rows(text, [Numeric("a")])) == 4


def test_each_training_row_alone_reads_as_in_training():
    header, *lines = clinic().to_csv(index=False).splitlines()
    X = read("\n".join([header, *lines])).X
    like = [Nominal.of(X[name]) if X[name].dtype == "category" else Numeric(name) for name in X]
    for i, line in enumerate(lines[:12]):
        row = read_rows(f"{header}\n{line}".encode(), like)
        for a in like:
            np.testing.assert_array_equal(a.encode(row[a.name]), a.encode(X[a.name])[[i]])


def test_a_file_without_header_or_target():
    like = [Nominal("col2", ("n", "y")), Nominal("col3", ("n", "y"))]
    for text in (b"y,n\n", b"dem,y,n\n"):
        assert read_rows(text, like)[["col2", "col3"]].to_numpy().tolist() == [["y", "n"]]


def test_wrong_columns_are_named():
    with pytest.raises(DataError, match=r"lacks.*'dose'"):
        read_rows(b"a,b\n1,2\n", [Numeric("a"), Numeric("dose")])
    with pytest.raises(DataError, match=r"'a' held numbers.*'high'"):
        read_rows(b"a,b\nhigh,2\n", [Numeric("a")])


def test_the_whole_table_keeps_text_as_written():
    body = "".join(
        f"{i:03d},{10**18 + i},{i + 0.5},{['yes', 'YES', 'no'][i % 3]}\n" for i in range(30)
    )
    text = "id,serial,dose,class\n" + body + "030,1,<0.1,\n"
    assert read_table(text.encode()).to_frame().to_csv(index=False, lineterminator="\n") == text


@pytest.mark.parametrize(
    "cells",
    [
        ["250.10", "401.9", "3.25"],
        ["+49171549419", "+4930123456"],
        ["96%", "4.5%"],
        ["$5", "$7.25"],
        ["1.5", "unknown", "7", "?"],
        [*map(str, range(5, 900, 7)), "007"],
    ],
)
def test_the_whole_table_loses_nothing(cells):
    text = "v,class\n" + "".join(f"{cell},p\n{cell},q\n" for cell in cells)
    assert read_table(text.encode()).to_frame().to_csv(index=False, lineterminator="\n") == text


def test_plain_numbers_stay_numbers_in_the_whole_table():
    frame = read_table(b"a;b;class\n2,50;1,5;p\n3,25;?;q\n").to_frame()
    assert frame[["a", "b"]].to_numpy().tolist() == [[2.5, 1.5], [3.25, "?"]]
