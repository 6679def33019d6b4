"""A short run of the fuzzer, and each kind of fault that longer runs have found."""

import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest.mock import Mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cifeatures import DataError
from cifeatures.data import values
from cifeatures.data.reading import limits, read_table
from tests.fuzz.examples import PARQUET, WORKBOOK
from tests.fuzz.targets import TARGETS, use_file, use_recipe


def test_each_input_gives_a_result_or_our_own_error():
    command = [sys.executable, "-m", "tests.fuzz", "--first", "20", "--count", "20"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    reached = re.findall(r"(\w+) result=[1-9]\d* refused=[1-9]\d* fault=0", done.stdout)
    assert reached == list(TARGETS), done.stdout


def workbook(*changes):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(WORKBOOK)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            for before, after in changes:
                part = part.replace(before, after)
            new.writestr(name.replace("sheet2", "other"), part.replace(b"sheet2.", b"other."))
    return out.getvalue()


def last_row(row):
    return b"</sheetData>", row + b"</sheetData>"


def with_bad_offset(archive):
    return archive[:-6] + b"\xff\xff\xff\x7f" + archive[-2:]


ARFF = b"@relation r\n@attribute a real\n@attribute c {p,q}\n@data\n"
MERGE = b'<mergeCell ref="B3:B5"/>'
REFUSALS = {
    "a cell beyond the stated size": (
        workbook(last_row(b'<row r="9999"><c r="XFD9999"><v>1</v></c></row>')),
        "row 9,999 and column 16,384|limit",
    ),
    "a far cell written another way": (
        workbook(last_row(b"<row r='900000'>" + b"<c/>" * 50 + b"<c><v>1</v></c></row>")),
        "row 900,000 and column 51",
    ),
    "merged cells that overlap": (workbook((MERGE, MERGE * 99)), "overlap"),
    "a zip offset before the start": (with_bad_offset(WORKBOOK), "cannot be read"),
    "a Parquet name that is not text": (PARQUET[0].replace(b"size", b"\xffize"), "cannot be read"),
    "a Parquet value that is not text": (PARQUET[0].replace(b"\0\0p", b"\0\0\xff"), "cannot be"),
    "a last letter cut short": (b"a,class\n" + "é,1\n".encode() * 50 + b"b,\xc3", "not utf-8"),
    "a huge sparse position": (ARFF + b"{" + b"9" * 5000 + b" 1}\n", "positions 0 to 1"),
    "an endless list of values": (b"@relation r\n@attribute a {" + b"v,\n" * 50_000, "not closed"),
    "a path with a NUL": ("a\0b", "taken as a path"),
    "a path like an Excel lock file": ("~$book.xlsx", "Cannot open"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusals(case):
    source, message = REFUSALS[case]
    with pytest.raises(DataError, match=message):
        read_table(source)


def test_a_formatted_empty_cell_far_away_does_no_harm():
    far = workbook(last_row(b'<row r="900000"><c r="XFD900000" s="1"/></row>'))
    assert read_table(far).to_frame().equals(read_table(WORKBOOK).to_frame())


def test_a_long_text_counts_once_for_each_cell_that_shares_it(monkeypatch):
    long, parquet = b"v" * 5000, io.BytesIO()
    pq.write_table(pa.table({"a": [long.decode()] * 100}), parquet)
    cells = b'<row r="20">' + b'<c t="s"><v>0</v></c>' * 100 + b"</row>"
    sheet = workbook((b"Visits", long), last_row(cells))
    sparse = ARFF.replace(b"{p", b"{" + long) + b"{}\n" * 100
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    for source in parquet, sheet, sparse:
        with pytest.raises(DataError, match=r"limit of 0\.1 MB"):
            read_table(source)


def test_long_cells_are_read_whole_and_never_matched_as_numbers(monkeypatch):
    """The pattern for a unit backtracks, so its work grows with the square of a cell's length."""
    spy = Mock(wraps=values._WITH_UNIT)
    monkeypatch.setattr(values, "_WITH_UNIT", spy)
    cells = ["1" + " " * 5000 + "2x", "1a" * 2500 + " x", "3 kg"]
    content = "".join(f"{cell},{label}\n" for cell, label in zip(cells, "pqp", strict=True))
    use_file(f"a,class\n{content}".encode(), {})
    assert list(read_table(f"a,class\n{content}".encode()).to_frame()["a"]) == cells
    assert max(len(call.args[0]) for call in spy.fullmatch.call_args_list) <= 200


def test_a_concept_cannot_hide_a_value_that_is_not_text():
    with pytest.raises(DataError, match="cannot be shown"):
        use_recipe('a or hat in {"red", "\\udcf7"}')
