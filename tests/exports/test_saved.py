import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from cifeatures import FRINGE, MFE2GA, C45Classifier, DataError, Model, load_model, save_model
from cifeatures.data.reading import make_dataset, read_rows
from cifeatures.data.samples import SAMPLES
from cifeatures.exports.saved import model_from_json, model_to_json, schema
from cifeatures.features.representation import Representation
from tests.properties.agreement import check_function, check_reloading

# Users have files like these. Never edit or regenerate them: add one for each new version.
FROZEN = Path(__file__).parent / "frozen"


def frozen_rows():
    table = pd.read_csv(FROZEN / "version_1.csv", dtype=str)
    return table.loc[:, :"age"], table.loc[:, "F1":]


def test_a_version_1_file_still_gives_the_same_columns_and_predictions():
    model, (X, expected) = load_model(FROZEN / "version_1.json"), frozen_rows()
    columns = model.transform(X)
    assert list(columns) == ["head", "age", "F1", "F2", "F3", "F4", "F5"]
    for name in columns.columns[2:]:
        texts = columns[name].cat.rename_categories(str).astype(object).fillna("")
        assert texts.tolist() == expected[name].fillna("").tolist()
    assert model.predict(X).tolist() == expected["prediction"].tolist()
    shares = expected[["p(maybe)", "p(no)", "p(yes)"]].astype(float)
    np.testing.assert_allclose(model.predict_proba(X), shares, atol=1e-8)


def test_a_version_1_file_still_gives_the_same_counts_and_numbers():
    model = load_model(FROZEN / "version_1_numbers.json")
    table = pd.read_csv(FROZEN / "version_1_numbers.csv")
    X, expected = table.loc[:, :"age"], table[["F1", "F2", "F3"]]
    pd.testing.assert_frame_equal(model.transform(X)[["F1", "F2", "F3"]].astype(float), expected)
    assert model.predict(X).tolist() == table["prediction"].tolist()
    assert model.formulas == {
        "F1": 'count(colour = "red", smoker, age > 40)',
        "F2": "`mass (kg)` / (height * height) - [smoker] * (-2.5)",
        "F3": 'age % height + [age <= `mass (kg)`] + [colour != "blue"]',
    }


@pytest.mark.parametrize("name", ["version_1", "version_1_numbers"])
def test_a_version_1_file_keeps_its_gaps_when_saved_again_or_exported(name):
    model = load_model(FROZEN / f"{name}.json")
    X = pd.read_csv(FROZEN / f"{name}.csv").loc[:, :"age"]
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.2).assign(age=[0, 50, 30] * 20)
    expected = model.transform(X)
    for feature in model.features:
        has_gap = X[list(feature.attributes)].isna().any(axis=1)
        assert expected[feature.name][has_gap].isna().all()
    check_reloading(model, X, expected)
    check_function(model, X, expected)
    assert json.loads(model_to_json(model))["version"] == 3

    as_new = model_from_json(edited(["version"], 2, name)).transform(X)
    assert as_new.isna().sum().sum() < expected.isna().sum().sum()


@pytest.mark.parametrize("name", ["version_2_tree", "version_2_scorecard", "version_3"])
def test_a_later_file_still_reads_units_and_gaps_and_predicts_as_it_did(name):
    first = load_model(FROZEN / f"{name}.json")
    expected = pd.read_csv(FROZEN / f"{name}.csv", dtype=str, keep_default_na=False)
    assert (first.data_name, first.target) == ("clinic.csv", "fit")
    assert first.reading.classes_as_written
    assert list(first.formulas) == list(expected.filter(regex="^F")) != []
    for model in first, model_from_json(model_to_json(first)):
        X = read_rows(FROZEN / f"{name}.csv", model).loc[:, :"age"]
        assert X.isna().any().all()
        for feature in model.features:
            outputs = feature.evaluate(X).astype(object).map(str, na_action="ignore").fillna("")
            assert outputs.tolist() == expected[feature.name].tolist()
        assert model.predict(X).tolist() == expected["prediction"].tolist()
        shares = expected[["p(no)", "p(yes)"]].astype(float)
        np.testing.assert_allclose(model.predict_proba(X), shares, atol=1e-8)


def test_a_tree_on_tiny_numbers_predicts_alike_once_saved():
    X = pd.DataFrame({"x": np.arange(100) * 1e-30})
    y, method = X.x > 4.05e-29, FRINGE()
    model = Model.from_parts(Representation(("x",), ()), C45Classifier().fit(X, y), method)
    assert (model_from_json(model_to_json(model)).predict(X) == y).all()


def test_a_version_1_tree_keeps_its_margin():
    tree = load_model(FROZEN / "version_1_numbers.json").tree
    assert (tree.limits == tree.thresholds + 1e-6).all()


def test_a_version_1_file_opens_whole():
    model = load_model(FROZEN / "version_1.json")
    assert (model.data_name, model.target, model.method) == ("robots.csv", "fit", "MFE2GA")
    assert (model.settings["random_state"], model.tree_settings["min_leaf"]) == (7, 8)
    assert model.features[0].formula == "head = body or (a and 1.5 < `dose (mg)` <= 4)"
    assert model.features[0].evidence == 12.5
    saved = json.loads((FROZEN / "version_1.json").read_bytes())
    by_class = model.features[2].truth_table().filter(like="n(")
    assert by_class.to_numpy().ravel().tolist() == saved["features"][2]["training"]["counts"]


@pytest.fixture(scope="module")
def monks():
    return make_dataset(SAMPLES["monks_1"].read(), positive=0)


def fitted(X, y):
    return make_pipeline(MFE2GA(max_generations=30, random_state=1), C45Classifier()).fit(X, y)


@pytest.mark.parametrize("as_array", [False, True])
def test_a_saved_pipeline_predicts_as_the_pipeline_does(monks, as_array, tmp_path):
    X = monks.X.apply(lambda column: column.cat.codes).to_numpy() if as_array else monks.X
    pipeline = fitted(X[::3], monks.y[::3])
    save_model(pipeline, tmp_path / "model.json")
    model = pickle.loads(pickle.dumps(load_model(tmp_path / "model.json")))
    assert model.features
    assert model.classes == tuple(pipeline.classes_)
    np.testing.assert_array_equal(model.predict(X), pipeline.predict(X))
    np.testing.assert_array_equal(model.predict_proba(X), pipeline.predict_proba(X))


def test_columns_match_by_name_and_absent_ones_are_named():
    model, (X, expected) = load_model(FROZEN / "version_1.json"), frozen_rows()
    shuffled = X[X.columns[::-1]].assign(F1="the user's own")
    assert model.predict(shuffled).tolist() == expected["prediction"].tolist()
    with pytest.raises(DataError, match="'tie', 'age'"):
        model.predict(X.drop(columns=["age", "tie"]))


def test_a_pipeline_with_other_steps_is_refused(monks):
    pipeline = make_pipeline(FunctionTransformer(), C45Classifier()).fit(monks.X, monks.y)
    with pytest.raises(DataError, match="two steps"):
        Model.from_pipeline(pipeline)


def test_saving_does_not_overwrite_unasked(tmp_path):
    model, path = load_model(FROZEN / "version_1.json"), tmp_path / "model.json"
    path.write_text("precious")
    path.chmod(0o600)
    with pytest.raises(DataError, match="already exists"):
        save_model(model, path)
    assert path.read_text() == "precious"
    save_model(model, path, overwrite=True)
    assert load_model(path).target == "fit"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model.json"
    path.write_text("precious")
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(DataError, match="No space left"):
        save_model(load_model(FROZEN / "version_1.json"), path, overwrite=True)
    assert [one.read_text() for one in tmp_path.iterdir()] == ["precious"]


def edited(path, value, name="version_1"):
    document = place = json.loads((FROZEN / f"{name}.json").read_bytes())
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return json.dumps(document).encode()


def nested(depth):
    opening, core = '{"type": "not", "part": ', '{"type": "is", "attribute": "a", "levels": [0]}'
    deep = opening * depth + core + "}" * depth
    return edited(["features", 0, "expression"], "HERE").replace(b'"HERE"', deep.encode())


def astronomical_table():
    names = [f"a{number}" for number in range(5000)]
    feature = json.loads((FROZEN / "version_1.json").read_bytes())["features"][2]
    feature["attributes"] = [{"type": "nominal", "name": name, "values": [0, 1]} for name in names]
    feature["expression"]["attributes"] = names
    return edited(["features", 2], feature)


BAD_FILES = {
    "not a model": [b"", b"a,b\n1,2\n", b'{"features": []}', pickle.dumps({"a": 1})],
    "Upgrade cifeatures": [b'{"format": "cifeatures-model", "version": 999, "shape": "new"}'],
    "truncated": [(FROZEN / "version_1.json").read_bytes()[:900]],
    "damaged": [nested(100_000), edited(["data", "name"], "?").replace(b"?", b"\xff")],
    "nested too deeply": [nested(100)],
    "must list its cells": [astronomical_table()],
    "an output for each cell": [edited(["features", 2, "expression", "outputs"], [1])],
    r"features\[0\].expression.type": [edited(["features", 0, "expression", "type"], "eval")],
    "unknown output": [edited(["features", 2, "expression", "default"], 2)],
    "listed twice": [edited(["features", 3, "expression", "cells"], [0, 0, 0, 0])],
    "do not rise": [edited(["features", 2, "attributes", 1, "thresholds"], [4, 1])],
    "only numbers": [edited(["features", 0, "expression", "parts", 0, "operator"], "<")],
    "column names": [edited(["features", 1, "name"], "F1")],
    "than can be counted": [edited(["tree", "nodes", 0, "weights"], [1e308] * 3)],
    "do not form a tree": [edited(["tree", "nodes", 1, "parent"], 1)],
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_damaged_foreign_or_newer_file_is_refused_with_the_cause(message):
    for content in BAD_FILES[message]:
        with pytest.raises(DataError, match=message):
            model_from_json(content)


def test_the_size_limit_holds_for_saving_as_for_loading(monkeypatch):
    model = load_model(FROZEN / "version_1.json")
    monkeypatch.setattr(schema, "MAX_BYTES", 1000)
    with pytest.raises(DataError, match="at most"):
        load_model(FROZEN / "version_1.json")
    with pytest.raises(DataError, match="more than"):
        model_to_json(model)
