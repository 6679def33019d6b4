"""Whatever is exported reads back: a model gives its own CSV and xlsx the same predictions."""

import io

import numpy as np
import pandas as pd
import pytest

from cifeatures import DataError, Model
from cifeatures.data.reading import make_dataset, read_rows, read_table
from cifeatures.exports.columns import with_predictions
from cifeatures.exports.function import pandas_function
from cifeatures.exports.saved import model_from_json, model_to_json
from cifeatures.exports.spreadsheets import csv_bytes, xlsx_bytes
from cifeatures.features.representation import Representation
from cifeatures.features.tabulating import filled_table
from cifeatures.methods.no_search import NoSearch
from tests.reading.test_exports_of_others import SURVEYS

AMOUNTS = [1003 + 137 * i for i in range(60)]
COLUMNS = {  # the first half of each is one class
    "signs": ["+ve"] * 30 + ["-ve"] * 30,
    "formulas": ["=a"] * 30 + ["@b", "'-c"] * 15,
    "debts": [f"-${n:,}" for n in AMOUNTS],
    "dollars": [f"${n:,}" for n in AMOUNTS],
    "units": [f"-{n}.5 mg" for n in AMOUNTS],
    "decimal commas": [f"{n:,}" for n in AMOUNTS],
    "euros": [f"{n:,} €".replace(",", ".") for n in AMOUNTS[:59]] + ["9.999,5 €"],
    "padded": [f"{n:07}" for n in AMOUNTS],
    "plain": [str(n / 8 - 400).removesuffix(".0") for n in AMOUNTS],
    "commas": [str(n / 8 - 400).replace(".", ",") for n in AMOUNTS],
    "ticks": ["x"] * 30 + [""] * 30,
    "dashes": ["--"] + ["-1"] * 29 + ["1"] * 30,
}


def trained(table):
    data = make_dataset(table)
    method = NoSearch().fit(data.X, data.y)
    feature = filled_table("F1", list(data.X), data.X, data.y)
    method.representation_ = Representation((), (feature,))
    return model_from_json(model_to_json(Model.fitted_on(data, method)))


def file_of(cells, name="-v"):
    rows = (f"{cell};{'hi' if i >= 30 else 'lo'}\n" for i, cell in enumerate(cells))
    return f"{name};class\n{''.join(rows)}".encode()


FILES = {name: file_of(cells) for name, cells in COLUMNS.items()} | {
    name: SURVEYS[name] for name in ("qualtrics", "surveymonkey")
}


@pytest.mark.parametrize("name", FILES)
def test_an_export_reads_back(name):
    model = trained(read_table(FILES[name]))
    first = with_predictions(read_table(FILES[name], like=model), model)
    assert first["prediction"].nunique() == 2
    for write in csv_bytes, xlsx_bytes:
        again = with_predictions(read_table(write(first), like=model), model)
        assert again["prediction_"].equals(first["prediction"])
        assert again["F1_"].equals(first["F1"])
    quick = with_predictions(read_table(FILES[name], like=model), model, for_csv=True)
    assert csv_bytes(quick) == csv_bytes(first)
    exec(pandas_function(model.features, model.reading, model.target), module := {})
    table = pd.read_csv(io.BytesIO(csv_bytes(first)), dtype=str, keep_default_na=False)
    assert module["add_features"](table)["F1_"].equals(first["F1"])


def test_the_function_keeps_a_wide_table_and_its_index_without_a_warning():
    model = trained(read_table(FILES["signs"]))
    exec(pandas_function(model.features, model.reading), module := {})
    names = ["-v", *(f"c{i}" for i in range(150))]
    table = pd.DataFrame({name: ["+ve", "-ve"] for name in names}, index=[7, 7], dtype=str)
    found = module["add_features"](table)
    assert found[names].equals(table) and found["F1"].nunique() == 2


def test_one_new_row_with_a_box_unticked_is_no_gap():
    model = trained(read_table(FILES["ticks"]))
    assert model.predict(read_rows(b"-v;n\n;1\n", model)).tolist() == ["hi"]


@pytest.mark.parametrize(
    ("training", "cells", "message"),
    [
        ("signs", ["pos", "neg"], "none of training's values"),
        ("signs", ["", "?"], "no value in any row"),
        ("padded", ["", "NA"], "no value in any row"),
    ],
)
def test_a_needed_column_with_no_known_value_is_an_error(training, cells, message):
    model = trained(read_table(FILES[training]))
    with pytest.raises(DataError, match=message):
        with_predictions(read_table(file_of(cells), like=model), model)
    assert len(with_predictions(read_table(file_of(["?"]), like=model), model)) == 1


def test_a_column_that_was_mostly_empty_may_be_empty():
    model = trained(read_table(file_of(np.where(np.arange(60) % 3, "", COLUMNS["signs"]))))
    assert len(with_predictions(read_table(file_of(["", ""]), like=model), model)) == 2
