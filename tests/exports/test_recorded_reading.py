"""A saved model and the exported function read a new file as the training file was read."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from cifeatures import FLIP, C45Classifier, DataError, Model, load_model, read_dataset, save_model
from cifeatures.data.reading import read_rows
from cifeatures.exports.function import pandas_function
from cifeatures.exports.spreadsheets import xlsx_bytes
from cifeatures.features.representation import Representation
from cifeatures.features.tabulating import filled_table

DOSES = [100.5 + 70 * i for i in range(60)]  # "hi" above 2000


def doses(write=str, line="{dose},{label}", header="dose,class\n"):
    rows = (line.format(dose=write(one), label="hi" if one > 2000 else "lo") for one in DOSES)
    return header + "\n".join(rows)


def bits(classes="01", end=""):
    """No header. The class comes first, and is the second of three bits."""
    rows = np.random.default_rng(0).integers(2, size=(80, 3))
    return "".join(f"{classes[b]},{a},{b},{c}{end}\n" for a, b, c in rows)


def trained(text, *target, **options):
    data = read_dataset(text.encode(), *target, **options)
    X, _, y, _ = train_test_split(data.X, data.y, train_size=0.9, random_state=0)
    model = Model.from_pipeline(make_pipeline(FLIP(1), C45Classifier()).fit(X, y))
    model = model.trained_on(data)
    feature = filled_table("F1", model.tree.tested_columns, X, y)
    return replace(model, representation=Representation(model.kept, (feature,)))


def by_model(model, text):
    return model.transform(read_rows(text.encode(), model))["F1"].tolist()


def by_function(model, text, **options):
    exec(pandas_function(model.features, model.reading, model.target), module := {})
    header = None if model.reading and model.reading.columns else 0
    table = pd.read_csv(
        io.StringIO(text), sep=";" if header == 0 else ",", header=header, **options
    )
    return module["add_features"](table)["F1"].tolist()


def test_a_pipeline_is_saved_with_the_reading_of_its_data(tmp_path):
    text = doses("{} mg".format, "{label},{dose}", header="")
    data = read_dataset(text.encode(), "col1", missing=["-999"], name="ward.csv")
    pipeline = make_pipeline(FLIP(1), C45Classifier()).fit(data.X[::2], data.y[::2])
    save_model(pipeline, tmp_path / "model.json", data=data)
    model = load_model(tmp_path / "model.json")
    assert (model.data_name, model.target, model.reading) == ("ward.csv", "col1", data.reading)
    np.testing.assert_array_equal(read_rows(b"5 mg\n-999\n", model)["col2"], [5, np.nan])


def german(dose):
    return f"{dose:,.2f}".translate(str.maketrans(",.", ".,"))


TRAININGS = {
    "plain": (doses(), {}),
    "marks": (doses(), {"missing": ["-999", "n.d."]}),
    "german": (doses(german, "{dose};{label}", "dose;class\n"), {}),
    "mg": (doses("{} mg".format), {}),
    "dollars": (doses("${}".format), {}),
}


@pytest.mark.parametrize(
    ("training", "cells", "numbers"),
    [
        ("marks", ["-999", "-998", "3000"], [None, -998, 3000]),
        ("marks", ["-999.0", "n.d.", "3000"], [None, None, 3000]),
        ("german", ["2.500", "3,5"], [2500, 3.5]),
        ("german", ["2.500", "2.5"], [2.5, 2.5]),
        ("german", ["2.500,5", "2,500"], [2500.5, 2.5]),
        ("plain", ["2,500", "(3000.5)", "$2 500", "unknown"], [2500, -3000.5, 2500, None]),
        ("plain", ["2500,5", "1,5"], [2500.5, 1.5]),
        ("mg", ["2500 mg", "2500", "3mg"], [2500, 2500, 3]),
        ("dollars", ["$2,500.00", "-$3000", "7"], [2500, -3000, 7]),
        ("mg", ["2.5 g"], None),
        ("plain", ["2.5 g"], None),
        ("dollars", ["€5"], None),
        ("plain", ["high", "5"], None),
    ],
)
def test_cells_are_read_as_in_training(training, cells, numbers):
    text, options = TRAININGS[training]
    model, new = trained(text, **options), "\n".join(["dose", *cells])
    for apply in by_model, lambda *given: by_function(*given, dtype=str):
        if numbers is None:
            with pytest.raises(ValueError, match="'dose'"):
                apply(model, new)
        else:
            expected = model.transform(pd.DataFrame({"dose": numbers}, dtype=float))["F1"]
            np.testing.assert_array_equal(apply(model, new), expected.tolist())


def test_the_function_knows_a_mark_that_pandas_made_a_number():
    assert np.isnan(by_function(trained(doses(), missing=["-999"]), "dose\n-999\n5\n")[0])


@pytest.mark.parametrize("apply", [by_model, by_function])
@pytest.mark.parametrize(
    ("training", "new", "cause"),
    [
        (bits(), "0,1,0\n1,0,1\n", None),
        (bits(), "0,0,1,0\n0,1,0,1\n", None),
        (bits(), "0,0,1,0,\n0,1,0,1,\n", None),
        (bits(), "0,0,1,?\n0,1,0,?\n", None),
        (bits("ab"), "0,1,0,\n1,0,1,\n", None),
        (bits(end=","), "0,1,0,\n1,0,1,\n", None),
        (bits(end=","), "0,0,1,,\n0,1,0,,\n", None),
        (bits(), "0,1,0,\n1,0,1,\n", "unclear whether"),
        (bits(), "0,1\n1,0\n", "with or without the target"),
    ],
    ids=lambda value: repr(value)[:22],
)
def test_columns_without_a_header_line_up_or_are_refused(apply, training, new, cause):
    model = trained(training, "col1")
    assert model.features[0].attributes == ("col3",)
    if cause:
        with pytest.raises(ValueError, match=cause):
            apply(model, new)
    else:
        assert apply(model, new) == by_model(model, "0,0,1,0\n0,1,0,1\n") in ([0, 1], [1, 0])


def test_an_empty_last_column_is_known_by_what_the_others_hold():
    model = trained(doses(line="{label},{dose},x", header=""), "col1")
    sheet = xlsx_bytes(pd.DataFrame([["lo", 5]], columns=["lo", "3000"]))
    for content in b"lo,3000,\nlo,5,\n", sheet:
        assert model.predict(read_rows(content, model)).tolist() == ["hi", "lo"]


def test_a_model_with_no_record_does_not_guess_where_the_target_is():
    def unrecorded(text, target):
        return replace(trained(text, target), reading=None, target="")

    model = unrecorded(bits("ab"), "col1")
    assert model.predict(read_rows(b"0,1,0\n1,0,1\n", model)).tolist() == ["b", "a"]
    with_id = "".join(f"{line},p{i}\n" for i, line in enumerate(bits().splitlines()))
    with pytest.raises(DataError, match="no record"):
        read_rows(b"0,1,0,p1\n1,0,1,p2\n", unrecorded(with_id, "col1"))
    model = unrecorded("".join(line[::-1] + "\n" for line in bits().splitlines()), "col4")
    for content in b"0,1,0\n1,0,1\n", b"0,1,0,0\n1,0,1,0\n":
        assert model.predict(read_rows(content, model)).tolist() == [1, 0]


@pytest.mark.parametrize("write", [str, german, "{} mg".format])
@pytest.mark.parametrize("odd", ["#DIV/0!", "see note 2", "<247", "Infinity", "-INF"])
def test_the_function_reads_its_own_training_file(write, odd):
    text = doses(write, "{dose};{label}", "dose;class\n")
    model = trained(text)
    text += f"\n{odd};hi" * (20 if odd.startswith("#") else 1)
    expected = by_model(model, text)
    assert pd.isna(expected[-1]) == ("inf" not in odd.lower())
    found = by_function(model, text, dtype=str, keep_default_na=False)
    np.testing.assert_array_equal(found, expected)


def test_digits_before_an_exponent_are_not_thousands():
    text = doses("{:.3E}".format, "{dose};{label}", "dose;class\n")
    assert read_dataset(text.encode()).X["dose"].tolist() == pytest.approx(DOSES, rel=1e-3)
    model = trained(TRAININGS["german"][0])
    expected = model.transform(pd.DataFrame({"dose": [7670, 0.31, 310]}))["F1"].tolist()
    new = "dose;x\n7.670E+03;a\n3.100E-01;a\n3.100E+02;a\n"
    assert by_model(model, new) == by_function(model, new, dtype=str) == expected


@pytest.fixture
def saved(tmp_path):
    def fit_and_reload(X, y, data=None):
        pipeline = make_pipeline(FLIP(1), C45Classifier()).fit(X, y)
        save_model(pipeline, tmp_path / "model.json", data=data, overwrite=True)
        return load_model(tmp_path / "model.json")

    return fit_and_reload


def test_a_table_carries_no_hidden_record(saved):
    data = read_dataset(doses("{} g".format).encode())
    assert not data.X.attrs
    assert saved(data.X, data.y).reading is None
    assert saved(data.X, data.y).target == "class"


@pytest.mark.parametrize("is_renamed", [False, True])
def test_without_a_record_of_its_unit_a_column_takes_only_bare_numbers(saved, is_renamed):
    data, name = read_dataset(doses("{} g".format).encode()), "mass" if is_renamed else "dose"
    X = (data.X / 1000).set_axis([name], axis="columns")
    model = saved(X, data.y, data if is_renamed else None)
    assert model.predict(read_rows(f"{name}\n0.35\n3.5\n".encode(), model)).tolist() == ["lo", "hi"]
    feature = filled_table("F1", [name], X, data.y)
    model = replace(model, representation=Representation(model.kept, (feature,)))
    for cells in "350 g", "0.35 kg", "$350", "45%", "1\n" * 20 + "350 g":
        for apply in by_model, by_function:
            with pytest.raises(ValueError, match="unit is not recorded"):
                apply(model, f"{name}\n{cells}\n")


@pytest.mark.parametrize("text", ["dose,x\n1.250,0.5\n", "dose;x\n1,250;0,5\n"])
def test_without_a_record_a_doubtful_number_is_refused(saved, text):
    data = read_dataset(doses().encode())
    with pytest.raises(DataError, match="decimals or thousands"):
        read_rows(text.encode(), saved(data.X, data.y))


def test_a_layout_outlasts_a_renamed_target_but_not_a_new_column(saved):
    data = read_dataset(doses(header="").encode())
    model = saved(data.X, data.y.rename("label"), data)
    assert model.predict(read_rows(b"5\n3000\n", model)).tolist() == ["lo", "hi"]
    model = saved(data.X.assign(col3=data.X["col1"] % 3), data.y, data)
    assert model.predict(read_rows(b"5,lo,2\n3000,hi,0\n", model)).tolist() == ["lo", "hi"]


def test_classes_are_not_judged_by_their_labels():
    model = trained(bits(["spam", "not spam"]), "col1")
    assert model.reading.classes_as_written
    for apply in by_model, by_function:
        assert apply(model, "0,1,0,\n1,0,1,\n") == by_model(model, "0,1,0\n1,0,1\n")
    assert not read_dataset(doses().encode(), "dose", cut=2).reading.classes_as_written


@pytest.mark.parametrize(
    "write",
    [
        lambda dose: f"{1 + dose / 1000:.3f} mg",
        "${:,.0f}".format,
        lambda dose: f"{dose / 1000:.3f}".replace(".", ","),
    ],
    ids=["point", "thousands", "comma"],
)
def test_a_workbook_of_numbers_as_text_is_read_as_in_training(saved, write):
    table = pd.DataFrame({"dose": map(write, DOSES), "class": ["lo"] * 30 + ["hi"] * 30})
    data = read_dataset(xlsx_bytes(table))
    model = saved(data.X, data.y, data)
    for rows in slice(None), slice(59, None):
        assert read_rows(xlsx_bytes(table[rows]), model)["dose"].tolist() == [*data.X["dose"][rows]]


def test_a_column_of_words_does_not_outvote_trainings_decimal_mark():
    rows = (
        f"{dose / 1000:.4f};{'abc'[i % 3]};{'hi' if dose > 2000 else 'lo'}\n"
        for i, dose in enumerate(DOSES)
    )
    model = trained("dose;answers;class\n" + "".join(rows))
    assert read_rows(b"dose;answers\n1.670;1,2\n", model)["dose"].tolist() == [1.67]


@pytest.mark.parametrize("write", [xlsx_bytes, pd.DataFrame.to_parquet])
def test_a_comma_in_a_typed_file_is_not_taken_for_thousands_against_training(write):
    model = trained(TRAININGS["german"][0])
    unclear = write(pd.DataFrame({"dose": ["3,567"], "other": [0.5]}))
    assert read_rows(unclear, model)["dose"].tolist() == [3.567]
    typed = write(pd.DataFrame({"dose": [3.567], "other": [0.5]}))
    assert read_rows(typed, model)["dose"].tolist() == [3.567]
