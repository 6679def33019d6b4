"""The engine's parts, each against something independent."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from cifeatures import C45Classifier
from cifeatures.data.validation import Examples
from cifeatures.methods.evolutionary import breeding
from cifeatures.methods.evolutionary.engine import every_original
from cifeatures.methods.evolutionary.fitness import Accuracy, GainRatio
from cifeatures.methods.evolutionary.languages import Algebra, Logic
from cifeatures.methods.evolutionary.parse_trees import size
from cifeatures.methods.problem import Problem
from tests.mixed_table import mixed_table

X, Y = mixed_table(150)
PROBLEM = Problem.of(Examples(X, Y.cat.codes.to_numpy(np.int32), Y.cat.categories.to_numpy()))
LOGIC = Logic(PROBLEM, ("and", "or", "xor", "not"), np.arange(len(X)))
ALGEBRA = Algebra(PROBLEM, ("+", "-", "*", "/", "%", "<=", "reciprocal"), np.arange(len(X)))
each_language = pytest.mark.parametrize("language", [LOGIC, ALGEBRA], ids=["logic", "algebra"])


def random_trees(language, n):
    random = Random(0)
    trees = [language.random_tree(random, random.randint(1, 4)) for _ in range(n)]
    if language is LOGIC:
        trees += [breeding.XOfNBreeding(language, random, 6).first()[0] for _ in range(n // 4)]
    return trees


@each_language
def test_the_feature_reported_gives_what_the_search_scored(language):
    n_compared = 0
    for tree in random_trees(language, 100):
        candidate, scored = language.candidate(tree), language.output(tree)
        known = ~np.isnan(scored)
        found = PROBLEM.represent([candidate], kept=[]).features if candidate[0].inputs else ()
        if found:
            reported = found[0].evaluate(X).astype(float).to_numpy()
            if tree[0] == "count":  # parts that always hold between them are no longer counted
                reported = reported + (scored - reported)[known][0]
            np.testing.assert_array_equal(reported[known], scored[known], found[0].formula)
            n_compared += 1
        else:
            assert len(set(scored[known])) <= 1
    assert n_compared > 50


def test_double_negations_and_repeats_are_not_printed():
    smoker = (list(X).index("smoker"), 1)
    tree = ("not", ("not", ("and", smoker, smoker)))
    assert PROBLEM.represent([LOGIC.candidate(tree)], kept=[]).features[0].formula == "smoker"


def gain_and_ratio(branches, y, min_branch):
    """From Quinlan's definitions. A branch of -1 is a missing value."""
    known = branches >= 0
    groups = [y[branches == branch] for branch in set(branches[known])]
    if sum(len(group) >= min_branch for group in groups) < 2:
        return -1, 0
    before = known.sum() * entropy(np.bincount(y[known]), base=2)
    gain = (
        before - sum(len(group) * entropy(np.bincount(group), base=2) for group in groups)
    ) / len(y)
    return round(gain, 12), gain / entropy(np.bincount(branches + 1), base=2)


@each_language
def test_gain_ratio_agrees_with_trying_each_split_in_turn(language):
    rows = np.arange(0, len(X), 4)
    fitness, trees = GainRatio(language, rows), random_trees(language, 16)
    for tree, ratio in zip(trees, fitness.of_trees(trees), strict=True):
        outputs = language.output(tree)[rows]
        values = np.unique(outputs[~np.isnan(outputs)])
        splits = [outputs > cut for cut in values[:-1][np.diff(values) > 1e-5]]
        scores = [
            gain_and_ratio(np.where(np.isnan(outputs), -1, split).astype(int), language.y[rows], 2)
            for split in (splits if language.is_numeric else [outputs])
        ]
        best_gain = max(scores, default=(-1, 0))[0]
        assert any(
            ratio == pytest.approx(r, abs=1e-7) for g, r in [*scores, (-1, 0)] if g == best_gain
        )


def test_accuracy_agrees_with_the_classifier_on_the_same_folds():
    fitness = Accuracy(ALGEBRA, 3, beside=every_original(ALGEBRA))
    product = ("*", (list(X).index("width"), 0), (list(X).index("depth"), 0))
    table = X.assign(product=X["width"] * X["depth"])
    right = [
        C45Classifier().fit(table[~rows], Y[~rows]).predict(table[rows]) == Y[rows]
        for rows in fitness.held_out
    ]
    assert sum(fitness.held_out).tolist() == [1] * len(X)
    assert fitness([(product,)])[0, 0] == pytest.approx(pd.concat(right).mean())


@pytest.mark.parametrize(
    "make",
    [
        lambda random: breeding.TreeBreeding(LOGIC, random, 7),
        lambda random: breeding.InvertingTreeBreeding(ALGEBRA, random, 7, n_trees=4),
        lambda random: breeding.XOfNBreeding(LOGIC, random, 7),
        lambda random: breeding.GrowingSubsetBreeding(ALGEBRA, random, 7, every_original(ALGEBRA)),
    ],
)
def test_breeding_reaches_the_size_limit_and_never_passes_it(make):
    shape = make(Random(0))
    pair, sizes = (shape.first(), shape.first()), set()
    for _ in range(500):
        pair = [shape.finish(shape.mutate(child)) for child in shape.cross(*pair)]
        sizes |= {size(tree) for child in pair for tree in child}
        assert all(len(child) == getattr(shape, "n_trees", len(child)) for child in pair)
    assert max(sizes) == 7
