import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from cifeatures import MFE2GA, load_model, read_dataset, scan_interactions
from cifeatures.cli import main
from cifeatures.data.samples import SAMPLES
from cifeatures.evaluation.comparison import compare_trees
from cifeatures.evaluation.splitting import split_rows
from cifeatures.methods.registry import METHODS
from tests.dashboard.tables import shipwreck
from tests.evaluation.folds import cross_validate

ROOT = Path(__file__).parents[2]
QUICK = ("--method", "mfe2ga", "--max-generations", "40")
ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b"


@pytest.fixture(autouse=True)
def robots(tmp_path, monkeypatch):
    """MONK's 1: every third row in train.csv, the others in test.csv."""
    monkeypatch.chdir(tmp_path)
    table = SAMPLES["monks_1"].read().to_frame().sample(frac=1, random_state=0)
    table.insert(0, "id", [f"r{number}" for number in range(len(table))])
    table[:144].to_csv("train.csv", index=False)
    table[144:].to_csv("test.csv", index=False)
    return table


@pytest.fixture
def run(capsys):
    def run(*argv):
        try:
            code = main(argv)
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


def in_a_process(*argv, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, *argv], env=environment, **options)


def test_construct_prints_results_on_stdout_and_guesses_on_stderr(run):
    data, done = read_dataset("train.csv"), run("construct", "train.csv", *QUICK)
    features = MFE2GA(max_generations=40, random_state=0).fit(data.X, data.y).features_
    assert done.code == 0
    assert (
        done.out.splitlines()
        == [f"{one.name}: {one.formula}   [{one.kind}]" for one in features]
        != []
    )
    assert "The target is 'class'" in done.err
    assert "Set aside 'id'" in done.err
    assert "Searching" not in done.err


@pytest.mark.parametrize("name", METHODS)
def test_every_method_takes_its_settings_as_options(run, name):
    limit = METHODS[name].step_limit
    options = ["--" + limit.replace("_", "-"), "3", "--seed", "4", "--json"]
    result = json.loads(run("construct", *options, "train.csv", "--method", name).out)
    assert result["method"]["settings"].items() >= {(limit, 3), ("random_state", 4)}
    for listing in (run("methods").out, run("compare", "--method", name, "--help").out):
        assert all(one.name.replace("_", "-") in listing for one in METHODS[name].settings)


def test_a_saved_model_applies_to_a_file_in_another_form(run, robots):
    files = ["--save", "m.json", "-o", "out.xlsx", "--function", "f.py", "--tree", "t.dot"]
    assert run("construct", "train.csv", *QUICK, *files).code == 0
    assert list(pd.read_excel("out.xlsx", engine="openpyxl"))[:9] == [*robots.columns, "F1"]
    assert Path("t.dot").read_text().startswith("digraph")
    assert "def add_features" in Path("f.py").read_text()

    new = robots.drop(columns="class").iloc[144:, ::-1].replace("round", " ROUND")
    new.to_csv("new.tsv.gz", sep="\t", index=False)
    expected = load_model("m.json").predict(robots[144:]).tolist()
    rows = list(csv.DictReader(io.StringIO(run("apply", "m.json", "new.tsv.gz").out)))
    assert [int(row["prediction"]) for row in rows] == expected
    assert [row["id"] for row in rows] == new["id"].tolist()
    records = json.loads(run("apply", "m.json", "new.tsv.gz", "--json").out)
    assert [record["prediction"] for record in records] == expected
    assert run("apply", "m.json", "new.tsv.gz", "-o", "new.csv").out == ""
    assert pd.read_csv("new.csv")["prediction"].tolist() == expected


def test_apply_names_absent_columns_and_new_values(run, robots):
    run("construct", "train.csv", *QUICK, "--save", "m.json")
    name = load_model("m.json").features[0].attributes[0]
    robots.drop(columns=name).to_csv("less.csv", index=False)
    done = run("apply", "m.json", "less.csv")
    assert (done.code, done.out) == (1, "")
    assert f"lacks columns that training had: {name!r}" in done.err
    robots[:1].assign(**{name: "oval"}).to_csv("new.csv", index=False)
    done = run("apply", "m.json", "new.csv", "--json")
    assert json.loads(done.out)[0]["F1"] is None
    assert "never saw 'oval'" in done.err


def test_scan_gives_the_librarys_ranking(run):
    data, command = read_dataset("train.csv"), "scan train.csv --order 2 --top 3 --permutations 9"
    found = scan_interactions(data.X, data.y, 2, 3, n_permutations=9, random_state=0)
    result = json.loads(run(*command.split(), "--json").out)
    assert result["subsets"] == json.loads(json.dumps(found.to_dict("records")))
    assert run(*command.split()).out.splitlines()[3].endswith("0.1  head, body")


def test_compare_gives_the_librarys_scores(run):
    data, method = read_dataset("train.csv"), MFE2GA(max_generations=40, random_state=2)
    command = ("compare", "train.csv", *QUICK, "--seed", "2")
    folds = cross_validate(method, data.X, data.y, n_folds=3, seed=2)
    result = json.loads(run(*command, "--folds", "3", "--json", "--report", "r.html").out)
    scores = result["without"]["accuracy"], result["with"]["accuracy"]
    assert scores == pytest.approx(tuple(folds.measures().iloc[0, :2]))
    assert str(folds.verdict) in Path("r.html").read_text(encoding="utf-8")

    training, _, test = split_rows(data.y, 0.6, seed=2)
    method.fit(data.X.iloc[training], data.y.iloc[training])
    held_out = compare_trees(method.representation_, data.X, data.y, training, test)
    assert str(held_out.verdict) in run(*command, "--training-share", "0.6").out


def test_compare_on_a_test_file_scores_what_apply_predicts(run, robots):
    options = ("train.csv", "--method", "mfe2ga", "--max-generations", "0")
    run("construct", *options, "--save", "m.json")
    hits = load_model("m.json").predict(robots[144:]) == robots["class"][144:]
    result = json.loads(run("compare", *options, "--test", "test.csv", "--json").out)
    assert (result["test_rows"], result["with"]["accuracy"]) == (288, pytest.approx(hits.mean()))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("construct absent.csv", "Cannot open absent.csv"),
        ("construct empty.csv", "is empty"),
        ("construct train.csv --target nope", "no column 'nope'"),
        ("construct train.csv --method nope", "no method 'nope'"),
        ("construct train.csv --population-size 1", "population_size must be"),
        ("construct train.csv --seed -1", "whole number"),
        ("construct train.csv --method mfe2ga --target holding", "--positive CLASS"),
        ("construct sizes.csv --target size", "--cut N"),
        ("construct train.csv -o out.pdf", ".csv or .xlsx"),
        ("construct train.csv --save no/m.json", "no folder"),
        ("construct train.csv --save a --tree ./a", "the same"),
        ("construct train.csv -o test.csv", "--force"),
        ("construct train.csv -o train.csv --force", "is an input"),
        ("construct train.csv -o link.csv --force", "is an input"),
        ("compare train.csv --test test.csv --report test.csv --force", "is an input"),
        ("compare train.csv --training-share 70", "between 0 and 1"),
        ("scan train.csv --order 6", "from 2 to 5"),
        ("scan train.csv --scheduler :8786", "tcp://HOST:8786"),
        ("apply train.csv test.csv", "not a model"),
    ],
)
def test_bad_input_names_the_cause_and_changes_no_file(run, command, message):
    Path("empty.csv").touch()
    Path("sizes.csv").write_text("a,size\n" + "".join(f"{n % 2},{n}.5\n" for n in range(30)))
    Path("link.csv").symlink_to("train.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = run(*command.split())
    assert done.code in (1, 2)
    assert done.out == ""
    assert message in done.err.splitlines()[-1]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_json_output_is_strict_json(run):
    done = run("construct", "train.csv", "--time-budget", "inf", "--json")
    result = json.loads(done.out, parse_constant=pytest.fail)
    assert result["method"]["settings"]["time_budget"] == "Infinity"


def test_force_replaces_an_output(run):
    assert run("construct", "train.csv", *QUICK, "-o", "test.csv", "--force").code == 0
    assert len(pd.read_csv("test.csv")) == 144


def test_an_interrupted_search_writes_nothing(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MFE2GA, "_search", interrupt)
    assert run("construct", "train.csv", *QUICK, "--save", "m.json").code == 130
    assert sorted(path.name for path in Path().iterdir()) == ["test.csv", "train.csv"]


def test_a_terminal_gets_a_progress_bar_but_no_control_character(run, robots, monkeypatch):
    odd = robots.add_suffix(ESCAPES).replace("round", "round" + ESCAPES)
    odd.to_csv("odd.csv", index=False, encoding="utf-8-sig")
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True)
    searched = run("construct", "odd.csv", *QUICK, "--save", "m.json")
    assert "Searching" in searched.err
    applied, as_json = run("apply", "m.json", "odd.csv"), run("construct", "odd.csv", "--json")
    scanned = run("scan", "odd.csv", "--order", "2")
    compared = run("compare", "odd.csv", *QUICK, "--training-share", "0.7")
    refused = run("construct", "odd.csv", "--target", "nope")
    assert "title" in refused.err
    assert not set("\x1b\x07\x9b") & set(refused.err)
    for done in (searched, applied, as_json, scanned, compared):
        assert done.code == 0
        assert "title" in done.out
        assert not set("\x1b\x07\x9b") & set(done.out + done.err)


def test_no_command_opens_the_dashboard(run, monkeypatch):
    calls = []
    monkeypatch.setattr("cifeatures.cli.dashboard.launch", lambda *options: calls.append(options))
    assert run().code == run("--port", "8600", "--no-browser").code == 0
    assert calls == [(None, True, None, None), (8600, False, None, None)]


@pytest.mark.parametrize("command", [[], ["construct"], ["apply"], ["compare"], ["scan"]])
def test_help_imports_nothing_heavy(command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = in_a_process("-X", "importtime", "-m", "cifeatures", *command, "--help", **pipes)
    out, imports = process.communicate()
    assert out.startswith(b"usage: cifeatures")
    assert b"argparse" in imports
    assert b"numpy" not in imports


@pytest.mark.parametrize("closed", [">&-", "<&- >&- 2>&-"])
def test_files_are_written_with_streams_closed(closed):
    command = [sys.executable, "-m", "cifeatures", "construct", "train.csv", *QUICK, "--save", "m"]
    done = subprocess.run(
        ["sh", "-c", f'"$@" {closed}', "sh", *command],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
    )
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)
    assert load_model("m").features


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_a_pipe_that_nobody_reads_ends_it_quietly(option, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    with in_a_process("-m", "cifeatures", option, stdout=writer, stderr=subprocess.PIPE) as process:
        os.close(writer)
        assert (process.communicate()[1], process.returncode) == (b"", 141)


def test_it_works_in_a_pipe_whose_reader_leaves_early(run):
    run("construct", "train.csv", *QUICK, "--save", "m.json")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with in_a_process("-m", "cifeatures", "apply", "m.json", "-", **pipes) as process:
        header, rows = Path("test.csv").read_bytes().split(b"\n", 1)
        process.stdin.write(header + b"\n" + rows * 50)
        process.stdin.close()
        assert process.stdout.readline().endswith(b"prediction\r\n")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_scorecard_is_saved_written_and_applied(run):
    table = shipwreck(300)
    table.to_csv("ship.csv", index=False)
    done = run("construct", "ship.csv", "--save", "m.json", "--scorecard", "card.txt")
    assert "'boat' all but gives the class away" in done.err and "--ignore" in done.err
    assert "boat is missing" in Path("card.txt").read_text()
    rows = json.loads(
        run(
            "apply", "m.json", "ship.csv", "--learner", "scorecard", "--probabilities", "--json"
        ).out
    )
    expected = load_model("m.json").using("scorecard").predict_proba(table)[:, 1]
    assert [row["p(1)"] for row in rows] == pytest.approx(expected)


def test_compare_splits_by_a_recurring_id_unless_told_not_to(run):
    rng, person = np.random.default_rng(0), np.arange(30).repeat(6)
    voices = pd.DataFrame(rng.normal(size=(30, 4))[person] + rng.normal(0, 0.02, (180, 4)))
    voices.add_prefix("v").assign(who=person, target=person % 2).to_csv("v.csv", index=False)
    options = "compare", "v.csv", "--folds", "3", "--max-generations", "0", "--json"
    by_person, by_row = (
        json.loads(run(*options, *more).out)
        for more in (["--group", "who"], ["--no-group", "--ignore", "who"])
    )
    assert by_person["answer"]["finding"] == "nothing"
    assert by_person["without"]["accuracy"] < 0.65 < 0.8 < by_row["without"]["accuracy"]


def test_a_scan_covers_the_smaller_subsets_and_names_what_it_leaves_out(run, robots):
    table = robots.assign(zone=lambda rows: "z" + (rows.index % 368).astype(str))
    table.to_csv("zones.csv", index=False)
    done = run("scan", "zones.csv", "--target", "class", "--nominal", "zone")
    assert done.out.splitlines()[3].endswith("head, body")
    assert "Left out 'zone': it has 368 values" in done.err
