"""Sound inputs for each parser, which the fuzzer then damages."""

import io
import json
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from tests.reading.files import clinic

FROZEN = Path(__file__).parents[1] / "exports" / "frozen"
LINKS = [one["link"] for one in json.loads((FROZEN / "links.json").read_bytes())]

CONDITIONS = [
    b'head = body or (a and not b) or jacket in {"red", "blue"}',
    b"odd(a, b, `dose (mg)` <= 1.5) and exactly 1 or 2 of (c, d != 3, not e)",
    b'at least 2 of (1.5 < `dose (mg)` <= 4, low < high, tie = true, jacket != "\\u0041")',
    b"a and (b or (c and (e or not (x > -2e3))))",
    b"low = 1 and high not in {1, 2} or false",
]
FORMULAS = [
    *CONDITIONS,
    b"count(a, not b, `dose (mg)` > 4)",
    b'mass / (mass * 2.5) - [jacket = "red"] % (-1) + [mass + 1 <= 3e8]',
    b"a or (table over a, b)",
]

_TABLE = clinic(14)
DELIMITED = [
    text.encode()
    for text in (
        _TABLE.to_csv(),
        _TABLE.to_csv(index=False, header=False, na_rep="?"),
        "sep=;\r\n" + _TABLE.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
        "# " + _TABLE.to_csv(index=False, sep=" ", na_rep="NA"),
        "Visits\n\n" + _TABLE.to_csv(index=False, quoting=1) + "Total,1,2,,,,\nSource: us\n",
        "id\tcost\tdose\tzip\tday\tclass\n\t$\tmg\t\t\t\n"
        + "".join(f"p{i}\t${i},200.5\t{i}.5 mg\t0{i}1\t1/{i}/2020\t{i % 2}\n" for i in range(14)),
        'a,b,y\n"x\ny",1,p\n"6""",2\n,,\nYES,3,q\nyes,4,p\n',
    )
]
ARFF = b"""% A comment
@relation 'small one'
@attribute 'sky colour' {red, 'dark, blue', "it's", 'a\\'b'}
@attribute size real
@attribute legs {4, 2,
  0}
@attribute seen date "yyyy-MM-dd"
@attribute note string
@attribute play {yes,no}
@data
'dark, blue',1.5,2,2024-01-01,'a b',no
red, ?, 0, ?, c, yes, {3}
{0 red, 1 2.5, 2 0, 5 no}
red 2 4 ? d yes
"""
NAMES = [
    b"| Classes\ngood, bad.\ndoors: 4, 2,\n  5more. | more\nprice: continuous.\nno: ignore.\n",
    b"kind.\ndoors: discrete 20.\nprice: continuous.\nn\\:o: label.\nkind: [ordered] good, bad.\n",
]
DATA = b"| a remark\n2, 1.5, a, bad.\n5more, ?, b, good.\n4, 3, c, good.\n"
ORANGE = [
    header + b"cat\tmammal\t4\t3\nhen\tbird\t2\t2.5\nelk\tmammal\t?\t\n"
    for header in (
        b"name\tkind\tlegs\tmass\nstring\td\t4 2\tc\nmeta\tclass\t\tunit=kg\n",
        b"mS#name\tcD#kind\tD#legs\tC#mass\n",
    )
]
TRUTH_TABLES = [
    b"# By hand\nA B[1..0] | F G\n~~~~~~~\n0 00 | 1 0\n0 -1 | x 1\n0 2 | 0 0\n1 -- | 0 1\n",
    b"| p | q | p or q |\n|:-:|:-:|:-:|\n| T | x | T |\n| F | T | T |\n| F | F | F |\n",
    b'"A","B[1..0]",,"|","F"\n0,0,-,"|",1\n0,1,-,"|",0\n1,-,-,"|",1\n',
    b"Text\n\n| **p** | `q` | p \\| q |\n|-|-|-|\n| 0 | 0 | 0 |\n| x | 1 | 1 |\n1|0|1\n\nEnd\n",
    b"\\begin{tabular}{c|c}\n$A$ & F \\\\ \\hline\n0 & 1 \\\\\n1 & 0\n\\end{tabular}\n",
    b"In | Out | \nA B | F | m\n- - + -\n0 0 | 0 | m0\n0 1 | d | m1\n1 0 | 1 | m2\n1 1 | 1 | m3\n",
    b".i 3\n.o 2\n.ilb a b c\n.ob m n\n.type fd\n11- 10\n1-1 1-\n-11 01\n.e\n",
]
SURVEYS = [
    b'ResponseId,Q1_1,Q1_2,Q2\nResponse ID,Tea,Milk,Well?\n"{""ImportId"":1}",,,\n'
    + b"R1,1,,Yes\nR2,,1,No\nR3,-99,1,No\n",
    b"Respondent ID,Drinks,,Well?\n,Tea,Milk,Response\n1,Tea,,Yes\n2,,Milk,No\n3,Tea,Milk,No\n",
    b"FID IID PAT MAT SEX PHENOTYPE a_A b_G\n1 1 0 0 1 2 0 NA\n1 2 0 0 0 -9 1 2\n2 3 1 2 2 1 2 0\n",
]


def _workbook():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True, "default_date_format": "d/m/yy"}) as book:
        book.set_properties({"created": datetime(2020, 1, 1)})
        book.add_worksheet("cover").write(0, 0, "Visits")
        sheet = book.add_worksheet("data")
        sheet.write_row(1, 1, ["ward", "day", "dose", "old", "class"])
        sheet.merge_range(2, 1, 4, 1, "east")
        for row in range(2, 8):
            sheet.write_row(row, 2, [date(2020, 1, row), row / 4, row > 4, "pq"[row % 2]])
        sheet.write_formula(8, 3, "=1/0", value="#DIV/0!")
    return out.getvalue()


def _parquet():
    columns = {
        "kind": pa.array(["a", "b", None, "a"]).dictionary_encode(),
        "size": [1.5, None, float("inf"), 2.0],
        "cost": [Decimal("1.10"), Decimal("2.25"), None, None],
        "old": [True, False, None, True],
        "when": pa.array([0, 1, 2, None], pa.timestamp("s")),
        "days": [[date(2020, 1, 1)], [], None, []],
        "raw": [b"\xff", b"", None, b"a"],
        "class": ["p", "q", "p", "q"],
    }
    out = io.BytesIO()
    pq.write_table(pa.table(columns), out, compression="none", store_schema=False)
    plain = out.getvalue()
    pq.write_table(pa.table(columns), out := io.BytesIO())
    return [plain, out.getvalue()]


WORKBOOK, PARQUET = _workbook(), _parquet()
