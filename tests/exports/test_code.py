"""The exported function and script are tested by running them."""

import io
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cifeatures import MFE2GA
from cifeatures.data.attributes import Binned, Nominal
from cifeatures.data.reading import make_dataset, read_table
from cifeatures.data.samples import SAMPLES
from cifeatures.evaluation.comparison import compare_trees
from cifeatures.evaluation.splitting import split_rows
from cifeatures.exports.columns import with_features
from cifeatures.exports.function import pandas_function
from cifeatures.exports.script import run_script
from cifeatures.features.expressions import Is
from cifeatures.features.feature import DiscreteFeature
from cifeatures.features.tabulating import filled_table

HOSTILE = '\'"""\\\n\rraise SystemExit  # {0} \x00\u2028\n    # BODY\n'


def load_function(features):
    namespace = {}
    exec(pandas_function(features), namespace)
    return namespace["add_features"]


def has_first_level(attribute, name="F1"):
    nothing = np.zeros((0, 1), dtype=np.int32)
    return DiscreteFeature(name, Is(attribute, frozenset({0})), ("class",), nothing, nothing)


def test_the_function_runs_without_our_package_and_names_stay_text(tmp_path):
    feature = has_first_level(Nominal(HOSTILE, (HOSTILE, "b")), name=HOSTILE + "!")
    (tmp_path / "features.py").write_text(pandas_function([feature]), encoding="utf-8")
    program = (
        "import sys; sys.modules['cifeatures'] = None; import features, pandas;"
        f"table = pandas.DataFrame({{{HOSTILE!r}: [{HOSTILE!r}, 'b']}});"
        f"print(features.add_features(table)[{feature.name!r}].tolist())"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"[1, 0]", done.stderr


def test_the_function_on_a_file_read_by_pandas_agrees_with_our_reader():
    text = "smokes,colour,gene,code,dose,F1\nYES,Red,Aa,1,1,x\n n,BLUE ,aa,?,?,x\nTRUE,?,AA,2,3,x\n"
    attributes = [
        Nominal("smokes", ("no", "yes")),
        Nominal("colour", ("blue", "red")),
        Nominal("gene", ("AA", "Aa")),
        Nominal("code", (1, 2)),
        Binned("dose", (2.0,)),
    ]
    features = [replace(has_first_level(one), name=f"F{i}") for i, one in enumerate(attributes)]
    result = load_function(features)(pd.read_csv(io.StringIO(text)))
    expected = with_features(read_table(text.encode(), header=True), features)
    pd.testing.assert_frame_equal(result.iloc[:, 5:], expected.iloc[:, 5:])
    assert result.iloc[:, 6:].isna().sum().tolist() == [0, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("values", "cells", "codes"),
    [
        (("FALSE", "TRUE"), [False, True], [0, 1]),
        ((False, True), ["no", "Y"], [0, 1]),
        (("No", "Yes"), ["no", "yes ", "maybe"], [0, 1, -1]),
        (("No", "Yes"), [0.0, 1.0, np.nan], [0, 1, -1]),
        (("Dark red", "M"), ["DARK  RED", "m", "M"], [0, -1, 1]),
        (("Red", "red"), ["RED", "red", "Red"], [-1, 1, 0]),
        (("AA", "Aa"), ["aa", "AA"], [-1, 0]),
        (("01", "02"), [1, 2], [0, 1]),
        (("01", "001", "02"), [1, 2], [-1, 2]),
        (("250.10", "3"), ["250.1", "3"], [-1, 1]),
        ((1, 2), ["1.0", "2", "?"], [0, 1, -1]),
    ],
)
def test_the_function_and_the_library_match_the_same_spellings(values, cells, codes):
    attribute, table = Nominal("0", values), pd.DataFrame({0: cells})
    assert attribute.encode(table[0]).tolist() == codes
    result = load_function([has_first_level(attribute)])(table)
    assert result["F1"].cat.codes.tolist() == [-1 if c < 0 else int(c == 0) for c in codes]
    assert list(result) == [0, "F1"]


def test_a_column_with_no_known_value_gives_a_warning():
    feature, table = has_first_level(Nominal("v", ("a", "b"))), pd.DataFrame({"v": ["c", None]})
    for apply in (feature.evaluate, load_function([feature])):
        with pytest.warns(UserWarning, match="'v' has none of its values"):
            apply(table)


def test_the_function_says_how_to_keep_values_that_pandas_drops():
    add_features = load_function([has_first_level(Nominal("pain", ("None", "Mild")))])
    text = "pain\nNone\nMild\n"
    with pytest.warns(UserWarning, match="keep_default_na"):
        add_features(pd.read_csv(io.StringIO(text)))
    table = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    assert add_features(table)["F1"].tolist() == [1, 0]


def test_the_function_does_not_guess_what_a_comma_marks():
    add_features = load_function([has_first_level(Binned("dose", (2.0,)))])
    with pytest.raises(ValueError, match="'dose' may mark decimals or thousands"):
        add_features(pd.DataFrame({"dose": ["1,500"]}))


def test_the_function_for_no_features_changes_nothing():
    table = pd.DataFrame({"a": [1]})
    pd.testing.assert_frame_equal(load_function([])(table), table)


@pytest.mark.parametrize("from_file", [False, True])
def test_the_script_repeats_the_run(from_file, tmp_path, capsys):
    table, source, choices = SAMPLES["monks_2"].read(), {"sample": "monks_2"}, {}
    if from_file:
        path, odd_name = tmp_path / 'it\'s "{here}".csv', '\'"""); raise SystemExit #'
        frame = table.to_frame().rename(columns={table.target: odd_name})
        frame.to_csv(path, sep="|", index=False)
        table = read_table(path, separator="|")
        source = {"file": str(path), "reading": {"separator": "|", "sheet": None}}
        choices = {"target": odd_name, "types": {table.columns[0]: "ignore"}, "positive": 0}
    data = make_dataset(table, **choices)
    split = split_rows(data.y, 0.4, seed=3)
    method = MFE2GA(max_generations=np.int64(12), mutation_rate=np.float64(0.05), random_state=5)
    method.fit(data.X.iloc[split.training], data.y.iloc[split.training])
    expected = compare_trees(method.representation_, data.X, data.y, split.training, split.test)

    script = run_script(method, **source, choices=choices, training_share=0.4, split_seed=3)
    (tmp_path / "run.py").write_text(script, encoding="utf-8")
    repeated = runpy.run_path(str(tmp_path / "run.py"))
    pd.testing.assert_frame_equal(repeated["method"].transform(data.X), method.transform(data.X))
    np.testing.assert_array_equal(
        repeated["comparison"].after.predictions.predicted, expected.after.predictions.predicted
    )
    printed = capsys.readouterr().out
    assert str(expected.verdict) in printed
    assert f"F1: {method.features_[0].formula}" in printed


def test_the_function_holds_only_what_its_features_need():
    data = make_dataset(SAMPLES["xor"].read())
    source = pandas_function([filled_table("F1", ["a4", "a5"], data.X, data.y)], data.reading)
    assert "(x1 == 1) ^ (x2 == 1)" in source
    assert len(source.splitlines()) <= 35


@pytest.mark.parametrize(
    "column",
    [
        pd.date_range("2020-01-01", periods=40, freq="20D"),
        pd.date_range("2020-01-01", periods=40, freq="20D", tz="Asia/Tokyo"),
        pd.date_range("2020-01-01", periods=40, freq="20D").date,
        pd.to_timedelta(np.arange(40) * 7, "h"),
        pd.to_timedelta(np.arange(40) // 20, "D"),
    ],
    ids=["times", "zoned", "dates", "durations", "whole days"],
)
def test_the_function_takes_dates_and_durations(column):
    X, y = (
        pd.DataFrame({"when": column}).mask(np.arange(40)[:, None] == 3),
        pd.Series(range(40)) > 19,
    )
    feature = filled_table("F1", ["when"], X, y)
    assert feature.evaluate(X).nunique() == 2
    pd.testing.assert_series_equal(load_function([feature])(X)["F1"], feature.evaluate(X))
