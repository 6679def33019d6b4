import csv
import io
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from cifeatures import DataError, load_model
from cifeatures.data.reading import read_table
from cifeatures.exports import spreadsheets
from cifeatures.exports.columns import with_features, with_predictions
from cifeatures.exports.spreadsheets import csv_bytes, truth_table_csv, xlsx_bytes

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", "\r=1", "  =1", "\uff1d1+1", "-1e5-A1"]
HARMLESS = ["-1", "+5", "-1,5", "-.5e-3", "-", "+", "<=50K", 'a,"b"', "x\n=1", "größe", "007"]


def read_csv(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_csv_defuses_formulas_and_nothing_else(dtype):
    table = pd.DataFrame({"=head": pd.Series([*FORMULAS, *HARMLESS, None], dtype=dtype), "n": -1.5})
    before = table.copy()
    header, *rows = read_csv(csv_bytes(table))
    assert header == ["'=head", "n"]
    assert rows == [[text, "-1.5"] for text in [*("'" + one for one in FORMULAS), *HARMLESS, ""]]
    pd.testing.assert_frame_equal(table, before)


def test_csv_is_marked_as_utf8_only_where_excel_needs_that():
    assert csv_bytes(pd.DataFrame({"a": pd.Categorical([1, None, -2])}).assign(b=True)) == (
        b"a,b\r\n1,True\r\n,True\r\n-2,True\r\n"
    )
    assert csv_bytes(pd.DataFrame({"é": [1, 2]})) == "é\r\n1\r\n2\r\n".encode("utf-8-sig")


def test_xlsx_stores_text_as_text():
    texts = ["=1+1", "{=1+1}", "@A1", "#N/A", "http://localhost/", "<r><t>x</t></r>", "007"]
    content = xlsx_bytes(pd.DataFrame({"=head": texts}))
    cells = [cell for (cell,) in openpyxl.load_workbook(io.BytesIO(content)).active]
    assert [cell.value for cell in cells] == ["=head", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_xlsx_keeps_numbers_and_loses_no_digit():
    values = [-1.5, np.int64(3), True, None, np.inf, 12345678901234567]
    content = xlsx_bytes(pd.DataFrame({"a": pd.Series(values, dtype=object)}))
    cells = [cell.value for (cell,) in openpyxl.load_workbook(io.BytesIO(content)).active]
    assert cells[1:] == [-1.5, 3, True, None, "inf", "12345678901234567"]


@pytest.mark.parametrize("column", [["x" * 40_000], np.zeros(2**20)])
def test_xlsx_refuses_what_it_would_cut_short(column):
    with pytest.raises(DataError, match="as CSV"):
        xlsx_bytes(pd.DataFrame({"a": column}))


@pytest.fixture
def model():
    return load_model(Path(__file__).parent / "frozen" / "version_1.json")


def test_a_truth_table_as_csv(model):
    header, *rows = read_csv(truth_table_csv(model.features[2]))
    assert header == ["a", "dose (mg)", "output", "n(maybe)", "n(no)", "n(yes)", "kind"]
    assert [row[:3] for row in rows[:2]] == [["0", "<= 1.5", "0"], ["0", "(1.5, 4]", "1"]]


def test_new_columns_follow_the_files_own_which_stay_as_written(model):
    table = read_table(
        b"id;head;body;a;tie;low;high;dose (mg);age;F1;prediction\n"
        b"007;ROUND;round;1;TRUE;1;2;1,5;20;mine;mine\n"
        b"008;square;?;0;FALSE;1;1;3,5;30;mine;mine\n"
    )
    own = ["007", "ROUND", "round", "1", "TRUE", "1", "2", "1.5", "20", "mine", "mine"]
    header, first, second = read_csv(csv_bytes(with_features(table, model.features[:1])))
    assert (header[-3:], first, second[-1]) == (["F1", "prediction", "F1_"], [*own, "1"], "")
    names = list(with_predictions(table, model, probabilities=True))
    assert names[-4:] == ["prediction_", "p(maybe)", "p(no)", "p(yes)"]


def test_long_tables_read_back_whole_and_report_progress(monkeypatch):
    monkeypatch.setattr(spreadsheets, "BLOCK_CELLS", 0)
    monkeypatch.setattr(spreadsheets, "BLOCK_ROWS", 64)
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "float": rng.normal(size=200) * 10.0 ** rng.integers(-30, 30, 200),
            "whole": rng.integers(-(10**13), 10**13, 200).astype(float),
            "text": pd.array(rng.choice(["a", " b ", 'c,"d"', "e\nf"], 200), "str"),
            "code": pd.Categorical(rng.integers(127, size=200), range(127)),
        }
    )
    table = table.mask(rng.random(table.shape) < 0.1).assign(count=rng.integers(-9, 9, 200))
    by_openpyxl = partial(pd.read_excel, engine="openpyxl")
    exactly = partial(pd.read_csv, converters={"float": lambda text: float(text or "nan")})
    for write, read in (csv_bytes, exactly), (xlsx_bytes, by_openpyxl):
        shares = []
        found = read(io.BytesIO(write(table, shares.append)))
        tolerance = 1e-15 if write is xlsx_bytes else 0  # XlsxWriter writes 16 digits
        pd.testing.assert_frame_equal(found, table.astype({"code": float}), rtol=tolerance, atol=0)
        assert len(shares) > 3 and shares == sorted(shares) and shares[-1] > 0.9


def test_an_empty_cell_alone_in_its_row_is_still_a_row():
    assert read_csv(csv_bytes(pd.DataFrame({"a": [None, ""]}))) == [["a"], [""], [""]]
