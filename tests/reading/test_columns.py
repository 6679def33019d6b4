"""Types, missing values and spellings."""

import numpy as np
import pytest

from cifeatures import DataError
from tests.reading.files import csv_of, read, told


def categories(data, name="v"):
    return data.X[name].cat.categories.tolist()


@pytest.mark.parametrize(
    "values",
    [
        ["yes", "yes", "Yes", "YES", " yes", "no", "no", "NO"],
        ["TRUE", "TRUE", "1", "true", "FALSE", "FALSE", "0"],
        ["Y", "Y", "y", "yes", "N", "N", "n"],
        ["Red", "Red", "red", "RED", "Red.", "\uff32ed", "dark blue", "dark blue", "Dark  Blue"],
    ],
)
def test_spellings_merge_into_the_commonest(values):
    data = read(csv_of(v=values))
    assert set(categories(data)) == {value for value in values if values.count(value) > 1}
    assert data.X["v"].notna().all()
    assert told(data, "Merged spellings", "'v'")


@pytest.mark.parametrize(
    "values",
    [
        ["AA", "Aa", "aa"],
        ["AABB", "aabb", "AaBb"],
        ["AABB", "aabb"],
        ["AAA", "Aaa", "aaa"],
        ["ABC", "abc", "AbC"],
        ["T", "t"],
        ["a", "A", "b", "B"],
        ["y", "n", "t", "f"],
        ["n", "f"],
        ["NA", "EU", "APAC"],
        ["None", "Mild", "Severe"],
        ["None", "1", "2"],
        ["+", "-"],
        ["2", "3", "5more"],
        ["007", "7", "07"],
        ["Na", "K", "Cl"],
        ["250.1", "250.10", "401.9", "401.90"],
        ["$5", "€5", "£5"],
    ],
)
def test_no_category_is_merged_or_lost(values):
    assert categories(read(csv_of(v=values))) == sorted(values)


def test_na_is_judged_column_by_column():
    text = csv_of(
        region=["NA", "Europe"],
        snp=[0, 1, 2, "NA"],
        gene=["AA", "AG", "GG", "NA"],
        vote=["y", "n", "NA"],
        colour=["red", "blue", "NA"],
    )
    data = read(text)
    assert data.X.isna().sum().tolist() == [0, 15, 15, 20, 20]
    assert categories(data, "snp") == [0, 1, 2]
    assert told(data, "Kept 'NA'", "region")
    assert told(data, "'NA' as missing", "snp", "gene", "vote", "colour")
    assert read(text, missing=[]).X.notna().all(axis=None)


def test_own_marks_for_missing():
    data = read(csv_of(v=[*np.arange(19) + 0.5, -999], w=[1, 2, -999]), missing=["-999"])
    assert data.X.isna().sum().tolist() == [3, 20]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1 234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567.5", 1234567.5),
        ("$1,200.25", 1200.25),
        ("3,5 €", 3.5),
        ("45.5%", 45.5),
        ("−2.5", -2.5),
        ("(2.5)", -2.5),
        ("2.5-", -2.5),
        ("\uff12.\uff15", 2.5),
        ("+1.5E-3", 0.0015),
        ("1,234", 1234),
    ],
)
def test_numbers_as_people_write_them(written, value):
    assert read(csv_of(v=[written, "7"])).X["v"].tolist()[:2] == [value, 7]


def test_an_unclear_comma_is_reported_and_can_be_set():
    text = "v;class\n1,250;p\n3,500;q\n"
    assert read(text).X["v"].tolist() == [1.25, 3.5]
    assert told(read(text), "'1,250'", "decimal comma")
    assert read(text, decimal=".").X["v"].tolist() == [1250, 3500]
    assert read("v;w;class\n1.250;0,5;p\n3.500;1,5;q\n").X["v"].tolist() == [1250, 3500]


def test_one_unit_is_dropped_but_two_are_not_confused():
    doses = np.arange(60) + 0.5
    assert read(csv_of(v=[f"{dose} mg" for dose in doses])).X["v"].tolist() == doses.tolist()
    assert (
        "v" in read(csv_of(v=[f"{dose} {'mg' if dose > 9 else 'g'}" for dose in doses])).set_aside
    )


def test_stray_text_among_numbers_is_named():
    data = read(csv_of(v=[*np.arange(59) + 0.5, "<0.1"]))
    assert data.X["v"].isna().sum() == 1
    assert told(data, "'<0.1'", "'v'")


def test_columns_that_are_set_aside():
    rows = np.random.default_rng(0).permutation(60)
    data = read(
        csv_of(
            counter=range(1, 61),
            ticket=[f"{i:03d}" for i in rows],
            patient_id=rows // 2 * 7 + rows % 3,
            site=["Leeds"],
            version=[2.5],
            nothing=[""],
            seen=[f"2024-01-{i % 28 + 1:02d}" for i in rows],
            born=[f"{i % 28 + 1}/3/1990" for i in rows],
            comment=[f"came back on day {i} feeling well" for i in rows],
            price=rows * 37 + 5,
            store_id=[1, 2, 3],
            ticked=["x", ""],
        )
    )
    assert list(data.X) == ["price", "store_id", "ticked"]
    assert data.set_aside == {
        **dict.fromkeys(["counter", "ticket", "patient_id"], "id"),
        **dict.fromkeys(["site", "version"], "constant"),
        **dict.fromkeys(["seen", "born"], "date"),
        "nothing": "empty",
        "comment": "free text",
    }


def test_types_can_be_overridden():
    text = csv_of(code=[1, 2, 3], size=[0.5, 1.5], site=["Leeds"], word=["a", "b"])
    types = {"code": "numeric", "size": "nominal", "site": "nominal", "word": "ignore"}
    data = read(text, types=types)
    assert data.X.dtypes.astype(str).tolist() == ["int64", "category", "category"]
    assert data.set_aside == {"word": "by choice"}
    with pytest.raises(DataError, match="holds no numbers"):
        read(text, types={"word": "numeric"})
    with pytest.raises(DataError, match="must be nominal"):
        read(text, types={"word": "text"})


def column_of(cells, separator=";"):
    rows = (f"{cell}{separator}{'pq'[i % 2]}\n" for i, cell in enumerate(cells))
    return f"v{separator}class\n" + "".join(rows)


WHOLE = [100 + i * 7 % 90 for i in range(280)]


@pytest.mark.parametrize(
    ("cells", "separator", "last", "note"),
    [
        ([705, '"2,426"', '"8,414"'], ",", 8414, "thousands separator"),
        ([705, "2.426", "8.414"], "\t", 8.414, None),
        (["$705", "$2,426", "$8,414"], "\t", 8414, None),
        ([705, "2.426", "8.414"], ",", 8.414, None),
        ([*WHOLE, "12,500"], ";", 12.5, "decimal comma"),
        ([*WHOLE[:120], *(f"{n},6" for n in WHOLE[:179]), "82,6"], ";", 82.6, None),
        ([*(f"1.{n}" for n in WHOLE), "0.5", "2.426"], ";", 2.426, None),
        ([*(f"1,{n}" for n in WHOLE), "1,234,567", "2,426"], ";", 2426, None),
    ],
)
def test_the_decimal_mark_is_found_in_any_row(cells, separator, last, note):
    data = read(column_of(cells, separator))
    assert data.X["v"].iloc[-1] == last
    assert told(data, note, "set the decimal mark") if note else not told(data, "decimal mark")


@pytest.mark.parametrize(("cell", "separator"), [("2.426", ";"), ("12,500", "\t")])
def test_thousands_are_never_assumed_without_a_reason(cell, separator):
    text = column_of([*WHOLE, cell], separator)
    with pytest.raises(DataError, match=f"'{cell}' in column 'v' may mark decimals or thousands"):
        read(text)
    assert read(text, decimal=cell[-4]).X["v"].iloc[-1] < 13
    assert read(text, types={"v": "ignore"}).X.empty


def test_codes_that_are_one_number_are_reported():
    assert told(read(csv_of(v=["250.1", "250.10", "401.9"])), "Kept '250.1', '250.10' apart")
    many = read(column_of([*(f"{n}.5" for n in WHOLE[:50]), "250.10", *WHOLE, "250.1"]))
    assert told(many, "'250.1', '250.10' as one number")


def test_two_currencies_are_not_one_scale():
    data = read(csv_of(v=[*(f"${n}" for n in WHOLE[:59]), "¥500"], w=[1, 2]))
    assert data.set_aside == {"v": "numbers in different units: '$', '¥'"}


def test_a_late_zip_code_keeps_its_zero():
    assert "02134" in categories(read(column_of([*(f"94{n}" for n in WHOLE), "02134"])))


@pytest.mark.parametrize("mark", ["-999", "-999.0"])
def test_a_number_as_a_mark_matches_however_it_is_written(mark):
    text = csv_of(v=[*np.arange(19) + 0.5, "-999.00"], w=["1.0", "2.0", "-999.0", "-999"])
    assert read(text, missing=[mark]).X.isna().sum().tolist() == [3, 30]


@pytest.mark.parametrize("minus", ["-{}", "−{}", "–{}", "\u2011{}", "—{}", "({})", "{}-"])
@pytest.mark.parametrize("numbers", [[-1, 0, 1], [n - 140 for n in WHOLE]])
def test_the_kind_of_minus_does_not_change_a_type(minus, numbers):
    cells = [minus.format(-n) if n < 0 else n for n in numbers]
    assert read(csv_of(v=cells)).X.equals(read(csv_of(v=numbers)).X)


@pytest.mark.parametrize(
    ("name", "numbers", "width"),
    [("v", [n * n % 700 for n in WHOLE], 5), ("v", [n - 100 for n in WHOLE], 2), ("pay", WHOLE, 4)],
)
def test_padding_does_not_change_a_type(name, numbers, width):
    padded = read(csv_of(**{name: [f"{n:0{width}}" for n in numbers]}))
    assert padded.X.equals(read(csv_of(**{name: numbers})).X)


@pytest.mark.parametrize(("name", "form"), [("v", "02{}"), ("zip", "00{}"), ("v", "0171555{}")])
def test_a_zero_that_marks_an_identifier_is_kept_and_told(name, form):
    data = read(csv_of(**{name: [form.format(n) for n in WHOLE[:20]]}))
    assert form.format(100) in categories(data, name)
    assert told(data, "zero", name)
