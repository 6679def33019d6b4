"""A second file is read as the training file was, or refused."""

import json
from pathlib import Path

import pytest
from sklearn.pipeline import make_pipeline

from cifeatures import MFE2GA, C45Classifier, load_model, read_dataset, read_rows, save_model
from cifeatures.cli import main

QUICK = ("--method", "mfe2ga", "--max-generations", "2")
DOSES = [100.5 + 70 * i for i in range(60)]  # "hi" above 2000


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*argv):
        """The JSON result, or None after a refusal; and the messages."""
        code, (out, err) = main([*argv, "--json"]), capsys.readouterr()
        return json.loads(out) if code == 0 else None, err

    return run


@pytest.fixture
def apply(run):
    def apply(training, new, *options):
        Path("train.csv").write_text(training)
        Path("new.csv").write_text(new, encoding="utf-8")
        assert run("construct", "train.csv", "--save", "m.json", "--force", *QUICK, *options)[0]
        rows, told = run("apply", "m.json", "new.csv")
        return rows and [row["prediction"] for row in rows], told

    return apply


def doses(write=str, line="{dose},{site},{label}", header="dose,site,class\n"):
    return header + "".join(
        line.format(dose=write(dose), site="ab"[i % 2], label="hi" if dose > 2000 else "lo") + "\n"
        for i, dose in enumerate(DOSES)
    )


def test_given_missing_marks_are_remembered(apply):
    predicted, told = apply(doses(), "dose\n-999\n-998\n", "--missing=-999")
    assert predicted == ["hi", "lo"]  # a missing dose gets the commoner class
    assert "Read '-999' as missing in 'dose'" in told


def test_the_library_remembers_too():
    data = read_dataset(doses().encode(), missing=["-999"])
    pipeline = make_pipeline(MFE2GA(max_generations=2), C45Classifier()).fit(data.X, data.y)
    save_model(pipeline, "m.json", data=data)
    assert read_rows(b"dose\n-999\n5\n", load_model("m.json"))["dose"].isna().tolist() == [1, 0]


@pytest.mark.parametrize(("new", "classes"), [("2.500", ["hi"]), ("2.500\n2.5", ["lo", "lo"])])
def test_trainings_decimal_mark_settles_only_unclear_numbers(apply, new, classes):
    german = doses(
        lambda dose: f"{dose:,.2f}".translate(str.maketrans(",.", ".,")),
        "{dose};{site};{label}",
        "dose;site;class\n",
    )
    assert apply(german, f"dose\n{new}\n")[0] == classes


def test_only_trainings_unit_is_taken(apply):
    training = doses("{} mg".format)
    assert apply(training, "dose\n2500 mg\n2500\n3 mg\n")[0] == ["hi", "hi", "lo"]
    for trained, new in (training, ""), (training, "5 mg\n" * 30), (doses(), ""):
        predicted, told = apply(trained, f"dose\n{new}2.5 g\n")
        assert predicted is None
        assert "is in 'g' here" in told
    assert "is in '€' here" in apply(doses("${}".format), "dose\n€5\n")[1]


@pytest.mark.parametrize(
    ("line", "new", "classes"),
    [
        ("{label},{dose},{site}", "3000,a\n5,b\n", ["hi", "lo"]),
        ("{label},{dose},{site}", "lo,3000,a\nlo,5,b\n", ["hi", "lo"]),
        ("{label},{site},{dose}", ",,5\n", ["lo"]),
        ("{label},,{dose},{site}", ",5,a\n", ["lo"]),
        ("{label},{dose},{site},", "lo,5,a\n", ["lo"]),
        ("{label},{dose},{site},", "5,a,\n", ["lo"]),
        ("{label},{dose},{site}", "5\n", None),
        ("{label},{dose},{site}", "1,2,5,a\n", None),
    ],
)
def test_columns_without_a_header_line_up_or_are_refused(apply, line, new, classes):
    predicted, told = apply(doses(line=line, header=""), new, "--target", "col1")
    assert predicted == classes
    assert classes or "cannot be matched" in told


def test_odd_first_and_last_rows_get_predictions(apply):
    body = "".join(f"a,{dose}\n" for dose in DOSES)
    predicted, told = apply(doses(), f"site,dose\nc,<0.5\n{body}new site,\n")
    assert len(predicted) == len(DOSES) + 2
    assert "('<0.5') counts as missing in 1 row" in told
    assert len(apply(doses(), f"site,dose\n{body}Total,99999\nSource: us\n")[0]) == len(DOSES)


def test_an_unusable_test_file_is_refused(run):
    Path("train.csv").write_text(doses())
    Path("copy.csv").write_text(doses())
    Path("other.csv").write_text("dose,site,class\n1,a,low\n3000,b,high\n")
    for name, cause in ("train", "just the"), ("copy", "just the"), ("other", "'low', 'high'"):
        result, told = run("compare", "train.csv", "--test", f"{name}.csv", *QUICK)
        assert result is None
        assert cause in told


def test_what_is_odd_in_a_test_file_is_told(run):
    Path("train.csv").write_text(doses())
    Path("test.csv").write_text(doses() + "7,z,lo\n8,a,mid\n")
    result, told = run("compare", "train.csv", "--test", "test.csv", *QUICK)
    assert (result["test_rows"], result["repeated_rows"]) == (62, 60)
    assert all(part in told for part in ("60 of 62", "'z' in 'site'", "class 'mid'"))


def test_an_ignored_column_is_not_the_target(run):
    Path("train.csv").write_text(doses())
    data = run("construct", "train.csv", "--ignore", "class", *QUICK)[0]["data"]
    assert (data["target"], list(data["set_aside"])) == ("site", ["class"])
    assert "both" in run("construct", "train.csv", "--ignore", "site", "--target", "site")[1]


def test_blocks_of_rows_do_not_show(apply, monkeypatch):
    monkeypatch.setattr("cifeatures.exports.columns.CELLS_AT_ONCE", 70)
    monkeypatch.setattr("cifeatures.cli.apply.CELLS_A_BLOCK", 7)
    new = "dose\n" + "5\n3000\ninf\n" * 150
    assert apply(doses(), new)[0] == ["lo", "hi", "hi"] * 150


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("A B | F\n0 0 | 0\n0 1 | 0\n1 0 | 0\n1 1 | 1\n", "A and B"),
        ("A B C | F\n0 0 - | 0\n0 1 0 | 1\n0 1 1 | x\n1 0 0 | 0\n1 0 1 | x\n1 1 - | 1\n", "B"),
    ],
)
def test_a_truth_table_is_learned_whole(run, text, formula):
    Path("gate.txt").write_text(text)
    result, told = run("construct", "gate.txt", "--save", "m.json")
    assert result["exact_formula"] == formula
    assert result["features"] and "nothing held out" in told
    rows, _ = run("apply", "m.json", "gate.txt")
    assert all(row["prediction"] == row["F"] for row in rows if row["F"] is not None)


def test_exact_saves_a_truth_table_that_has_no_short_formula(run):
    outputs = f"{0x9E3779B97F4A7C15:064b}"
    lines = (f"{' '.join(f'{row:06b}')} | {bit}\n" for row, bit in enumerate(outputs))
    Path("gate.txt").write_text("a b c d e f | out\n" + "".join(lines))
    result, told = run("construct", "gate.txt", "--exact", "--save", "m.json")
    assert (result["method"]["name"], result["exact_formula"]) == ("NoSearch", None)
    assert "nothing held out" in told
    assert (
        "".join(str(row["prediction"]) for row in run("apply", "m.json", "gate.txt")[0]) == outputs
    )
    Path("train.csv").write_text(doses())
    assert "no exact formula" in run("construct", "train.csv", "--exact")[1]


def test_a_guessed_code_page_is_told_when_applying(run):
    Path("train.csv").write_text(doses())
    Path("new.csv").write_bytes("dose,site,note\n5,a,très bien reçu à Genève\n".encode("cp1252"))
    run("construct", "train.csv", "--save", "m.json", *QUICK)
    assert "Western (cp1252)" in run("apply", "m.json", "new.csv")[1]
