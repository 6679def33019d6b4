"""What must hold of every method on any table."""

import re

import numpy as np
import pandas as pd
import pytest

from cifeatures import C45Classifier, C45RulesClassifier, Model, scan_interactions
from cifeatures.features.notation import column_text
from cifeatures.features.parsing import parse_feature
from cifeatures.methods.registry import METHODS
from cifeatures.trees.text import tree_text
from cifeatures.wording import printable
from tests.features.naive import assert_minimal
from tests.properties.agreement import check_agreement, check_report
from tests.properties.random_models import random_model
from tests.properties.tables import SEEDS, brief, random_table

pytestmark = pytest.mark.filterwarnings("ignore:Column .* has (none of its values|gaps)")
several_seeds = pytest.mark.parametrize("seed", range(5 * SEEDS.start, 5 * SEEDS.stop))


class Renaming:
    """Plain names, in another alphabetical order for the columns and the same for the classes."""

    def __init__(self, X, y, seed):
        numbers = np.random.default_rng(seed).permutation(X.shape[1])
        self.columns = {name: f"q{number}q" for name, number in zip(X, numbers, strict=True)}
        labels = y.cat.categories if y.dtype == "category" else y.unique()
        self.classes = {label: f"k{place}k" for place, label in enumerate(sorted(labels))}
        self.X = X.rename(columns=self.columns)
        is_declared = y.dtype == "category"
        self.y = y.cat.rename_categories(self.classes) if is_declared else y.map(self.classes)

    def undone(self, text, write_column):
        old = {new: write_column(name) for name, new in self.columns.items()}
        old |= {new: str(label) for label, new in self.classes.items()}
        return re.sub(r"q\dq|k\dk", lambda match: old[match[0]], text)


def check_minimal(feature, X):
    """It reads just the columns of its formula, needs each, and counts the rows that it settles."""
    if "table over" not in feature.formula:
        written = parse_feature(feature.formula, feature.inputs)
        assert {one.name for one in written.inputs} == set(feature.attributes)
    if feature.outputs:
        assert_minimal(feature.simplified)
        assert set(feature.simplified.inputs) == set(feature.inputs)
        counts = feature.truth_table().iloc[:, len(feature.inputs) + 1 : -1]
        assert counts.to_numpy().sum() == feature.evaluate(X).notna().sum()


def assert_unchanged(table, copies):
    pd.testing.assert_frame_equal(table.X, copies[0], check_exact=True)
    pd.testing.assert_series_equal(table.y, copies[1], check_exact=True)
    pd.testing.assert_frame_equal(table.new, copies[2], check_exact=True)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", METHODS)
def test_every_form_agrees_and_names_are_only_names(name, seed):
    method = brief(METHODS[name])
    X, y, new = table = random_table(name, seed, 2 if method.two_classes_only else 3)
    copies = [part.copy() for part in table]
    classifier = C45Classifier().fit(method.fit_transform(X, y), y)
    model = Model.from_parts(method.representation_, classifier, method)
    rows = pd.concat([X.astype(new.dtypes), new])
    expected = method.transform(rows)
    check_agreement(model, rows, expected)
    check_report(model, X, y)
    for feature in model.features:
        check_minimal(feature, X)
    assert model.predict(rows).tolist() == classifier.predict(expected).tolist()
    assert_unchanged(table, copies)

    renaming = Renaming(X, y, seed)
    other = brief(METHODS[name]).fit(renaming.X, renaming.y)
    assert other.representation_.kept == tuple(map(renaming.columns.get, model.kept))
    for old, renamed in zip(method.features_, other.features_, strict=True):
        assert renaming.undone(renamed.formula, column_text) == old.formula
        assert renamed.evidence == old.evidence
        codes = (one.evaluate(table).array for one, table in [(old, X), (renamed, renaming.X)])
        np.testing.assert_array_equal(*(getattr(one, "codes", one) for one in codes))


@pytest.mark.parametrize("seed", range(10 * SEEDS.start, 10 * SEEDS.stop))
def test_every_kind_of_expression_agrees(seed):
    model, X = random_model(seed)
    before = X.copy()
    check_agreement(model, X, model.transform(X))
    pd.testing.assert_frame_equal(X, before)


@several_seeds
@pytest.mark.parametrize("learner", [C45Classifier, C45RulesClassifier])
def test_trees_and_rules_change_only_names(learner, seed):
    X, y, new = table = random_table("trees", seed)
    copies, renaming = [part.copy() for part in table], Renaming(X, y, seed)
    old, renamed = learner().fit(X, y), learner().fit(renaming.X, renaming.y)
    predicted = renamed.predict(new.rename(columns=renaming.columns))
    assert predicted.tolist() == [renaming.classes[label] for label in old.predict(new).tolist()]
    if learner is C45Classifier:
        assert renaming.undone(tree_text(renamed.tree_), printable) == tree_text(old.tree_)
    else:
        assert (renamed.n_rules_, renamed.n_conditions_) == (old.n_rules_, old.n_conditions_)
    assert_unchanged(table, copies)


@several_seeds
def test_the_scan_changes_only_names(seed):
    X, y, _ = table = random_table("scan", seed)
    copies, renaming = [part.copy() for part in table], Renaming(X, y, seed)
    options = {"order": 2 + seed % 2, "n_permutations": 3, "random_state": 0}
    old = scan_interactions(X, y, **options)
    old["attributes"] = [tuple(map(renaming.columns.get, names)) for names in old["attributes"]]
    pd.testing.assert_frame_equal(scan_interactions(renaming.X, renaming.y, **options), old)
    assert_unchanged(table, copies)
