"""Features over many columns, whose tables list a cell for nearly every training row."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cifeatures import C45Classifier, DataError, Model
from cifeatures.exports.saved import model_from_json, model_to_json, shrinking
from cifeatures.features.expressions import Not
from cifeatures.features.parsing import MAX_DEPTH
from cifeatures.features.representation import Representation
from cifeatures.features.tabulating import filled_table
from cifeatures.methods.no_search import NoSearch
from tests.properties.agreement import check_function


@pytest.fixture(scope="module")
def wide():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(list("abc"), (10_000, 12)), dtype="category").add_prefix("a")
    y = pd.Series(rng.integers(2, size=len(X)))
    features = filled_table("F1", list(X), X, y), filled_table("F2", list(X)[:2], X, y)
    representation = Representation((), features)
    tree = C45Classifier().fit(representation.apply(X), y)
    return Model.from_parts(representation, tree, NoSearch()), X.mask(rng.random(X.shape) < 0.01)


def test_the_function_holds_a_long_table(wide):
    model, X = wide
    check_function(model, X, model.transform(X))


def test_a_wide_model_keeps_its_outputs_and_its_fullest_cells(wide, monkeypatch):
    model, X = wide
    monkeypatch.setattr(shrinking, "TRAINING_NUMBERS", 7000)
    again = model_from_json(model_to_json(model))
    pd.testing.assert_frame_equal(again.transform(X), model.transform(X))
    rows, kept = (np.sort(one.features[0].seen_counts.sum(axis=1)) for one in (model, again))
    assert kept.tolist() == rows[-500:].tolist()
    pd.testing.assert_frame_equal(again.features[1].truth_table(), model.features[1].truth_table())


def test_what_would_not_open_again_is_not_saved(wide):
    def nested(depth):
        model, feature = wide[0], wide[0].features[1]
        for _ in range(depth):
            feature = replace(feature, expression=Not(feature.expression))
        features = replace(feature, name="F1"), feature
        return replace(model, representation=Representation((), features))

    assert model_from_json(model_to_json(nested(MAX_DEPTH))).features
    with pytest.raises(DataError, match=r"cannot be saved.*too deeply"):
        model_to_json(nested(100))


def test_a_large_tree_is_saved_compactly_and_whole():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(9000, 6)).round(2)).add_prefix("x")
    y = (X @ np.ones(6) * 2).round().clip(-1, 1)
    tree = C45Classifier(prune=False).fit(X, y)
    model = Model.from_parts(Representation(tuple(X), ()), tree, NoSearch())
    saved = model_to_json(model)
    assert model.tree.n_nodes > max(1000, len(saved) / 60)
    np.testing.assert_array_equal(model_from_json(saved).predict_proba(X), model.predict_proba(X))
