"""Files as Qualtrics, SurveyMonkey, Google Forms, PLINK, R and pandas write them."""

import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from cifeatures import DataError, read_dataset
from cifeatures.data.reading import read_table
from cifeatures.exports.spreadsheets import xlsx_bytes
from tests.reading.files import assert_holds, clinic, read, told

ANSWERS = np.random.default_rng(0).integers(2, size=(40, 3)).tolist()  # tea, coffee, sleeps well


def written(*rows, **options):
    csv.writer(out := io.StringIO(), **options).writerows(rows)
    return out.getvalue()


def qualtrics(tea="Tea", coffee="Coffee", unticked="", n_headers=3):
    names = ["StartDate", "Status", "Progress", "Duration (in seconds)", "ResponseId"]
    texts = ["Start Date", "Response Type", "Progress", "Duration (in seconds)", "Response ID"]
    names += ["Q1_1", "Q1_2", "Q2", "Q3"]
    texts += ["Which do\nyou drink? - Tea", "Which? - Coffee", "Do you sleep well?", "Any remarks?"]
    imports = [f'{{"ImportId":"{name}","timeZone":"Z"}}' for name in names]
    own = (
        [f"2024-01-02 10:{i:02}:00", i % 2, 100 - i % 3, 50 + 7 * i, f"R_{i}"] for i in range(40)
    )
    answers = (
        [tea if a else unticked, coffee if b else unticked, ["No", "Yes"][c], ""]
        for a, b, c in ANSWERS
    )
    return [*[names, texts, imports][:n_headers], *map(list.__add__, own, answers)]


def survey_monkey():
    top = ["Respondent ID", "Collector ID", "Start Date", "Which do you drink?", "", "", "Sleep?"]
    parts = ["", "", "", "Tea", "Coffee", "Other (please specify)", "Response"]
    rows = (
        [114 + 9 * i, 40 + i % 2, "01/02/2024 10:00:00 AM", "Tea" * a, "Coffee" * b, "", "NY"[c]]
        for i, (a, b, c) in enumerate(ANSWERS)
    )
    return [top, parts, *rows]


def as_sheet(rows):
    return xlsx_bytes(pd.DataFrame(rows[1:], columns=rows[0]))


def assert_has_answers(data):
    found = pd.concat([data.X == "ticked", data.y.cat.codes], axis=1).astype(int)
    assert found.to_numpy().tolist() == ANSWERS
    assert data.X.notna().all(axis=None)


SURVEYS = {
    "qualtrics": written(*qualtrics()).encode(),
    "qualtrics with numbers": written(*qualtrics(1, 1)).encode(),
    "qualtrics with -99": written(*qualtrics(1, 1, -99)).encode(),
    "qualtrics tsv": written(*qualtrics(), delimiter="\t").encode("utf-16"),
    "qualtrics' answers alone": written(*(row[5:] for row in qualtrics(n_headers=2))).encode(),
    "qualtrics' names alone": written(*(row[5:] for row in qualtrics(n_headers=1))).encode(),
    "surveymonkey's answers alone": written(*(row[3:] for row in survey_monkey())).encode(),
    "typeform": written(
        ["#", "Tea", "Coffee", "Sleep?"],
        *([f"x{i}", "Tea" * a, "Coffee" * b, "NY"[c]] for i, (a, b, c) in enumerate(ANSWERS)),
    ).encode(),
    "qualtrics xlsx": as_sheet(qualtrics(n_headers=2)),
    "surveymonkey": written(*survey_monkey()).encode(),
    "surveymonkey under a title": written(["Our survey"], [], *survey_monkey()).encode(),
    "surveymonkey with spare commas": written(*([*row, ""] for row in survey_monkey())).encode(),
    "surveymonkey xlsx": as_sheet(survey_monkey()),
}


@pytest.mark.parametrize("form", SURVEYS)
def test_surveys(form):
    assert_has_answers(read_dataset(SURVEYS[form]))


def test_survey_columns_are_named():
    names = ["Which do you drink? - Tea", "Which do you drink? - Coffee"]
    assert list(read_dataset(SURVEYS["surveymonkey"]).X) == names
    data = read_dataset(SURVEYS["qualtrics"])
    assert told(data, "Q2 is 'Do you sleep well?'")
    assert data.set_aside["Progress"] == "not an answer"


def test_a_second_header_of_questions_from_any_tool():
    rows = (["no", "yes"][bit] for row in ANSWERS for bit in row)
    text = written(
        ["q1", "q2", "q3"], ["Tea?", "Coffee?", "Sleep?"], *zip(rows, rows, rows, strict=True)
    )
    assert (len(read(text).y), read(text).y.nunique()) == (40, 2)


def test_questions_that_are_data_are_no_header():
    lines = (f"Is it {i}?,{'rare' if i == 0 else 'pq'[i % 2]}\n" for i in range(30))
    assert read_table(("text,class\n" + "".join(lines)).encode()).n_rows == 30


def test_an_answer_called_response_is_no_header():
    assert len(read("arm,result\n" + "drug,Response\nnone,Relapse\n" * 9).y) == 18


@pytest.mark.parametrize("marks", [("x", "X"), ("Tea", "Coffee"), ("1", "1")])
def test_google_forms_and_ticks_typed_by_hand(marks):
    rows = (
        [f"2024/01/15 9:{i:02}:45 AM GMT+1", marks[0] * a, marks[1] * b, ["No", "Yes"][c]]
        for i, (a, b, c) in enumerate(ANSWERS)
    )
    data = read(written(["Timestamp", "Drinks [Tea]", "Drinks [Coffee]", "Sleep?"], *rows))
    assert_has_answers(data)
    assert data.set_aside == {"Timestamp": "date"}


def raw(phenotypes, separator=" ", family="F{}"):
    header = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE", "rs1_A", "rs2_G"]
    rows = (
        [family.format(i // 2), f"P{i}", i % 2 * i, 0, i % 3, one, i % 3, [0, 1, 2, "NA"][i % 4]]
        for i, one in enumerate(phenotypes)
    )
    return written(header, *rows, delimiter=separator)


@pytest.mark.parametrize("separator", " \t")
def test_plink_raw(separator):
    data = read(raw([1, 2, 2, 1, -9, 0] * 10, separator))
    assert (data.target, data.y.tolist()) == ("PHENOTYPE", [1, 2, 2, 1] * 10)
    assert list(data.X) == ["SEX", "rs1_A", "rs2_G"]
    assert data.X["SEX"].cat.categories.tolist() == [1, 2]
    assert data.X["rs1_A"].cat.categories.tolist() == [0, 1, 2]
    assert data.groups.name == "FID"
    assert read(raw([1, 2] * 30, family="0")).groups.name is None  # copies, not one family


def test_a_measured_phenotype_may_be_zero():
    data = read(raw([*np.arange(30) / 4, -9]))
    assert data.y.tolist() == [*np.arange(30) / 4]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"F1 P1 0 0 1 2 A G 0 0\nF2 P2 0 0 2 -9 G G C T\n", "a.txt", "plink --recode A --file"),
        (b"F1 P1 0 0 1 2 1 2\nF2 P2 0 0 2 1 2 2\n", "a.ped", "plink --recode A --file"),
        (b"\x6c\x1b\x01\xdc\x0f", "a", "plink --recode A --bfile"),
        (gzip.compress(b"##fileformat=VCFv4.2\n#CHROM\tPOS\n", mtime=0), "a", "--recode A --vcf"),
        (b"+1 1:0.5 3:-2e-3 \n-1 2:1\n", "a", "LIBSVM"),
        (b"1 3:1\n-1 2:0.5\n" * 80, "a", "LIBSVM"),
        (b"# by scikit-learn\n0\n1 4:1\n3 qid:1 1:1 2:0 # a remark\n", "a", "LIBSVM"),
    ],
)
def test_formats_that_are_refused_by_name(content, name, message):
    with pytest.raises(DataError, match=message):
        read_table(content, name=name)


def zipped(**parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def test_a_zip_of_one_table():
    text = clinic().to_csv(index=False)
    others = {"a/": "", "__MACOSX/a/._b.csv": "x", "a/README.txt": "Hello"}
    for table in text, gzip.compress(text.encode()), xlsx_bytes(clinic()):
        assert_holds(read_dataset(zipped(**others, **{"a/b": table})), clinic())
    pair = zipped(**{"c.data": "1,p\n2,q\n", "c.names": "p, q.\nsize: continuous.\n"})
    assert list(read_dataset(pair).X) == ["size"]
    with pytest.raises(DataError, match="'one', 'two'"):
        read_table(zipped(one=text, two=text))


SMALL = pd.DataFrame({"a": [0, 1, 1, 0, 1, 0], "ill": list("pqqpqp")})
WARDS = pd.Index(list("xyzxyz"))


@pytest.mark.parametrize(
    "content",
    [
        SMALL.to_csv(),
        SMALL.set_axis([0, 1, 2, 0, 1, 2]).to_csv(),
        SMALL.set_axis(np.arange(6) / 7).to_csv(),
        SMALL.set_index([WARDS, WARDS[::-1]]).to_csv(),
        SMALL.set_axis(WARDS).reset_index(names="Unnamed: 0").to_csv(),
        SMALL.set_axis(list("uvwxyz")).to_csv(
            sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC
        ),
        SMALL.set_axis(range(9, 3, -1)).reset_index(names="X").to_csv(quoting=csv.QUOTE_NONNUMERIC),
        SMALL.set_axis(WARDS).to_csv(index_label="rownames"),
        SMALL.set_axis(WARDS.rename("class")).to_parquet(),
        SMALL.set_index([WARDS.rename("ward"), WARDS[::-1]]).to_parquet(),
    ],
    ids=range(10),
)
def test_row_names_are_neither_attributes_nor_the_target(content):
    data = read_dataset(content.encode() if isinstance(content, str) else content)
    assert (list(data.X), data.target, data.groups) == (["a"], "ill", None)
