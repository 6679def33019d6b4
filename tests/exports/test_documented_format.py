"""docs/saved-format.md is enough to apply a saved model without any of our code."""

import csv
import json
import operator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cifeatures.exports.saved import model_to_json
from tests.features.formula_reader import ARITHMETIC, held
from tests.properties.random_models import random_model

FROZEN = Path(__file__).parent / "frozen"
COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}


def values_of(attribute):
    values = attribute["values"]
    return [one["infinity"] * np.inf if isinstance(one, dict) else one for one in values]


def level_of(attribute, text):
    if attribute["type"] == "numeric":
        return float(text) if text else None
    if attribute["type"] == "binned":
        return sum(float(text) > cut for cut in attribute["thresholds"]) if text else None
    spellings = [str(value) for value in values_of(attribute)]
    return spellings.index(text) if text in spellings else None


def evaluate(expression, attributes, levels):
    parts = [evaluate(part, attributes, levels) for part in expression.get("parts", [])]
    match expression:
        case {"type": "number", "attribute": name}:
            return held(levels[name])
        case {"type": "constant", "value": value}:
            return held(value)
        case {"type": "operation", "left": left, "right": right}:
            sides = (float(evaluate(side, attributes, levels)) for side in (left, right))
            return held(ARITHMETIC[expression["operator"]](*sides))
        case {"type": "is_missing", "attribute": name}:
            return name in levels[None]
        case {"type": "x_of_n"}:
            return sum(parts)
        case {"type": "is" | "indicator", "attribute": name}:
            return levels[name] in expression["levels"]
        case {"type": "compare", "left": left, "right": right}:
            sides = (values_of(attributes[name])[levels[name]] for name in (left, right))
            return COMPARISONS[expression["operator"]](*sides)
        case {"type": "not", "part": part}:
            return not evaluate(part, attributes, levels)
        case {"type": "table", "attributes": names, "cells": cells}:
            if cells is None:
                described = (attributes[name] for name in names)
                sizes = (len(one.get("values") or [0, *one["thresholds"]]) for one in described)
                cells = list(product(*map(range, sizes)))
            cells = map(tuple, np.reshape(cells, (-1, len(names))))
            outputs = dict(zip(cells, expression["outputs"], strict=True))
            return outputs.get(tuple(levels[name] for name in names), expression["default"])
    counts = {"and": [len(parts)], "or": range(1, len(parts) + 1)}
    return sum(parts) in counts.get(expression["type"], expression.get("counts"))


def settled_output(feature, row):
    """Of a feature that is not arithmetic, and does not need every attribute."""
    attributes = {one["name"]: one for one in feature["attributes"]}
    options = []
    for name, one in attributes.items():
        level, n_levels = (
            level_of(one, row[name]),
            len(one.get("values") or [0, *one["thresholds"]]),
        )
        options.append(range(n_levels) if level is None else [level])
    empty = {None: [name for name in attributes if not row[name]]}
    cells = (dict(zip(attributes, cell, strict=True)) | empty for cell in product(*options))
    found = {evaluate(feature["expression"], attributes, cell) for cell in cells}
    return str(feature["outputs"][found.pop()]) if len(found) == 1 else ""


def output_of(feature, row):
    attributes = {one["name"]: one for one in feature["attributes"]}
    levels = {name: level_of(one, row[name]) for name, one in attributes.items()}
    if None in levels.values():
        return ""
    result = evaluate(feature["expression"], attributes, levels)
    return str(feature["outputs"][result] if feature["outputs"] else result + 0.0)


def probabilities(tree, row, position=0):
    nodes, node = tree["nodes"], tree["nodes"][position]
    children = {one["branch"]: i for i, one in enumerate(nodes) if one["parent"] == position}
    if node["test"] is not None:
        text = row[node["test"]]
        if node["threshold"] is None:
            attribute = next(one for one in tree["attributes"] if one["name"] == node["test"])
            outcome = level_of(attribute, text)
        else:
            outcome = int(float(text) > node["threshold"] + 0.000001) if text else None
        if outcome is None:
            results = [probabilities(tree, row, child) for child in children.values()]
            weights = [sum(nodes[child]["weights"]) for child in children.values()]
            return np.average(results, axis=0, weights=weights)
        if outcome in children:
            return probabilities(tree, row, children[outcome])
    return np.array(node["weights"]) / sum(node["weights"])


def test_the_documented_rules_settle_gaps_as_the_library_does():
    model, X = random_model(0)
    texts = X[:40].map(str, na_action="ignore").astype(object).fillna("").to_dict("records")
    for feature, saved in zip(
        model.features, json.loads(model_to_json(model))["features"], strict=True
    ):
        if feature.outputs:
            expected = [
                "" if pd.isna(one) else str(one) for one in feature.evaluate(X[:40]).astype(object)
            ]
            assert [settled_output(saved, row) for row in texts] == expected


@pytest.mark.parametrize("name", ["version_1", "version_1_numbers"])
def test_the_documented_rules_give_the_frozen_results(name):
    model = json.loads((FROZEN / f"{name}.json").read_bytes())
    rows = list(csv.DictReader((FROZEN / f"{name}.csv").read_text("utf-8").splitlines()))
    assert len(rows) == 60
    for row in rows:
        for feature in model["features"]:
            assert output_of(feature, row) == row[feature["name"]]
        shares, classes = probabilities(model["tree"], row), model["tree"]["classes"]
        assert shares == pytest.approx([float(row[f"p({one})"]) for one in classes], abs=1e-8)
        assert classes[shares.argmax()] == row["prediction"]
