"""Each way of stating a model, checked against `transform` on every row."""

import json
from html import unescape

import numpy as np
import pandas as pd

from cifeatures import Dataset
from cifeatures.data.attributes import Binned, Nominal, Numeric
from cifeatures.exports.function import pandas_function
from cifeatures.exports.report import report_html
from cifeatures.exports.saved import model_from_json, model_to_json
from cifeatures.features.parsing import parse_feature
from cifeatures.trees.text import tree_text
from tests.features.formula_reader import held, holds, number_from
from tests.features.random_features import rows_of


def unknown_inputs(feature, row):
    return [
        one
        for one in feature.inputs
        if pd.isna(row[one.name]) or (isinstance(one, Nominal) and row[one.name] not in one.values)
    ]


def complete_rows(feature, X, outputs):
    """Each row that has a known value for every input, with its output."""
    for row, output in zip(X[list(feature.attributes)].to_dict("records"), outputs, strict=True):
        if not unknown_inputs(feature, row):
            yield row, output


def fillings(feature, row):
    """The row with each combination of values in place of its unknown ones."""
    unknown = unknown_inputs(feature, row)
    empty = {None: [name for name, value in row.items() if pd.isna(value)]}
    numbers = [
        Binned(one.name, (-2.5, 0, 3)) if isinstance(one, Numeric) else one for one in unknown
    ]
    return [row | empty | filling for filling in rows_of(numbers)]


def check_formula(feature, X, outputs):
    formula, is_count = feature.formula, feature.formula.startswith("count(")
    if "table over" in formula:
        return
    read = number_from if is_count or not feature.outputs else holds
    for row, output in zip(X[list(feature.attributes)].to_dict("records"), outputs, strict=True):
        possible = {read(formula, filled) for filled in fillings(feature, row)}
        if not pd.isna(output):
            assert possible == {output}, (formula, row)
        else:  # arithmetic is settled only by a zero
            assert len(possible) > 1 or (not feature.outputs and unknown_inputs(feature, row))
    assert {one.name for one in parse_feature(formula, feature.inputs).inputs} <= {
        *feature.attributes
    }


def check_truth_table(feature, X, outputs):
    table, width = feature.truth_table(), len(feature.inputs)
    by_cell = {tuple(line[:width]): line[width] for line in table.itertuples(index=False)}
    assert len(by_cell) == len(table)
    for row, output in complete_rows(feature, X, outputs):
        cell = tuple(_label(one, row[one.name]) for one in feature.inputs)
        if cell in by_cell or (feature.outputs and feature.n_cells <= 4096):  # others list a few
            assert by_cell[cell] == output, (feature, row)


def _label(attribute, value):
    if isinstance(attribute, Binned):
        (label,) = (label for label in attribute.labels if _is_within(value, label))
        return label
    return value if isinstance(attribute, Nominal) else held(value)


def _is_within(number, label):
    if label.startswith("("):
        low, high = json.loads("[" + label[1:])
        return low < number <= high
    return label == "any" or (number <= float(label.split()[1])) == label.startswith("<=")


def check_function(model, X, expected):
    exec(pandas_function(model.features), module := {})
    result = module["add_features"](X)
    pd.testing.assert_frame_equal(result.iloc[:, : X.shape[1]], X)
    for place, feature in enumerate(model.features, start=X.shape[1]):
        added = result.iloc[:, place].rename(feature.name)
        pd.testing.assert_series_equal(added, expected[feature.name], check_exact=True)


def check_reloading(model, X, expected):
    again = model_from_json(saved := model_to_json(model))
    pd.testing.assert_frame_equal(again.transform(X), expected, check_exact=True)
    np.testing.assert_array_equal(again.predict_proba(X), model.predict_proba(X))
    assert tree_text(again.tree, again.formulas) == tree_text(model.tree, model.formulas)
    for old, new in zip(model.features, again.features, strict=True):
        pd.testing.assert_frame_equal(new.truth_table(), old.truth_table())
    assert model_to_json(again) == saved


def check_report(model, X, y):
    report = unescape(report_html(model, Dataset(X, y, "table.csv")))
    assert all(formula in report for formula in model.formulas.values())


def check_agreement(model, X, expected):
    """`expected` is what `transform` gives for `X`."""
    for feature in model.features:
        check_formula(feature, X, expected[feature.name])
        check_truth_table(feature, X, expected[feature.name])
    check_function(model, X, expected)
    check_reloading(model, X, expected)
