"""Bad input gets a message that names the cause."""

import gzip
import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cifeatures import DataError, read_dataset
from cifeatures.data.reading import limits, make_dataset, read_table
from tests.reading.files import clinic

ROWS = b"x,u,p\ny,v,q\n" * 3


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b"a,b,class\n", "no rows"),
        (b"a,class\nx,p\ny,p\n", "only one class"),
        (b"x,u,p\ny,v,p\n" * 4, "only one class"),
        (b"a,class\nx,\ny,?\n", "'class' is empty"),
        (b"a\nx\ny\n", "only one column"),
        (b"Dear Ann\nThis is not a table at all\nBye for now\nBo\n", "only one column"),
        (b"a,b,class\n" + ROWS + b"x,u,v,p\n" + ROWS, "Row 8 .* 4 fields"),
        (b"a,b,class\n" + ROWS + b'x,u,"p\n' + ROWS, "Line 8 has a quote"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
        (b'[{"a": 1, "b": 2}]', "not a table"),
        (b"<!DOCTYPE html><p>a,b</p>", "not a table"),
        pytest.param(gzip.compress(ROWS)[:-9], "damaged", id="cut gzip"),  # gzip holds the time
        (b"PK\x03\x04 and no more", "cannot be read: it is damaged"),
        (b"PAR1 and no more PAR1", "Parquet file cannot be read"),
        ("no/such/file.csv", "Cannot open"),
        ("file:///no/such/file.csv", "not fetched"),
        ("a,b\n1,2\n", "StringIO"),
        (42, "Expected a path"),
    ],
)
def test_message(source, message):
    with pytest.raises(DataError, match=message):
        read_dataset(source)


@pytest.mark.parametrize("option", [{"separator": "::"}, {"decimal": ";"}, {"encoding": "none"}])
def test_bad_options(option):
    with pytest.raises(DataError, match=next(iter(option))):
        read_table(ROWS, **option)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_BYTES"])
def test_limits_hold_in_each_format(monkeypatch, limit):
    table, sheet = clinic(), io.BytesIO()
    table.to_excel(sheet, engine="xlsxwriter")
    header = "".join(f"@attribute a{i} real\n" for i in range(7))
    arff = header + "@data\n" + "{0 1}\n" * 40
    monkeypatch.setattr(limits, limit, 5)
    texts = (table.to_csv(), "Title\n" + table.to_csv(), arff)
    for source in (*map(str.encode, texts), table.to_parquet(), sheet):
        with pytest.raises(DataError, match="limit"):
            read_table(source)


def test_the_size_limit_holds_after_unpacking(monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/workbook.xml", ROWS * 1000)
    monkeypatch.setattr(limits, "MAX_BYTES", 2000)
    for source in (gzip.compress(ROWS * 1000), archive):
        with pytest.raises(DataError, match="Unpacked"):
            read_table(source)


def test_too_many_values():
    text = "v,class\n" + "".join(f"w{i % 1100},{i % 2}\n" for i in range(3300))
    table = read_table(text.encode())
    assert table.reasons == {"v": "more than 1,000 values"}
    with pytest.raises(DataError, match="1,100 values"):
        make_dataset(table, types={"v": "nominal"})


PIECES = [*',,,;\t "\n\n\n\r?-.01a', "NA", "1.5", "yes", "class", "inf", "é", "@data", "1e999"]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_a_dataset_or_a_message(text):
    with suppress(DataError):
        table = read_table(text.encode())
        assert table.to_frame().shape == (table.n_rows, len(table.columns))
        data = make_dataset(table)
        assert len(data.X) == len(data.y)
        assert {*data.X, *data.set_aside, data.target} == set(table.columns)
