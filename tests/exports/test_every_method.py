"""Whichever method made the features, every export gives what `transform` does."""

from html import unescape

import numpy as np
import pandas as pd
import pytest

from cifeatures import C45Classifier, Dataset, Model
from cifeatures.exports.function import pandas_function
from cifeatures.exports.report import report_html
from cifeatures.exports.saved import model_from_json, model_to_json
from cifeatures.methods.registry import METHODS
from tests.mixed_table import mixed_table


@pytest.mark.parametrize("name", METHODS)
def test_the_saved_model_the_function_and_the_report_agree_with_transform(name):
    method, (X, y) = METHODS[name](random_state=0), mixed_table(200)
    if method.two_classes_only:
        y = (y == "high").astype("category")
    if method.step_name == "generation":
        method.set_params(**{method.step_limit: 8})
    classifier = C45Classifier().fit(method.fit_transform(X, y), y)
    model = Model.from_parts(method.representation_, classifier, method)
    assert model.features

    new, _ = mixed_table(60, seed=1)
    new.loc[:3, "colour"], new.loc[4:7, "width"] = "never seen", [0, np.inf, -1e300, 1e-300]
    rows = pd.concat([X, new])
    expected, names = method.transform(rows), [feature.name for feature in model.features]

    reloaded = model_from_json(model_to_json(model))
    pd.testing.assert_frame_equal(reloaded.transform(rows), expected, check_exact=True)
    assert reloaded.predict(rows).tolist() == classifier.predict(expected).tolist()

    exported = {}
    exec(pandas_function(model.features), exported)
    added = exported["add_features"](rows)
    pd.testing.assert_frame_equal(added[names], expected[names], check_exact=True)

    report = unescape(report_html(reloaded, Dataset(X, y, "mixed.csv")))
    assert all(formula in report for formula in model.formulas.values())
