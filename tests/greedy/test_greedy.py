import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from cifeatures import C45Classifier, DataError
from cifeatures.bitsets import pack, unpack
from cifeatures.data.concepts import MONKS_2, PAPER_CONCEPTS, dnf, parities, span
from cifeatures.data.validation import check_examples
from cifeatures.features.feature import output_codes
from cifeatures.methods import greedy
from cifeatures.methods.conditions import RandomSample, SplitConditions
from cifeatures.methods.greedy.fringe import Fringe
from cifeatures.methods.greedy.tree import GreedyTree
from cifeatures.methods.greedy.x_of_n import CountQuestion
from cifeatures.methods.problem import Problem

DNF = dnf(span(1, 3), span(4, 6), span(7, 9), n_attributes=16)
TERMS = {"a1 and a2 and a3", "a4 and a5 and a6", "a7 and a8 and a9"}


def draw(concept, n_rows, seed=0):
    rows = concept.draw(n_rows, np.random.default_rng(seed))
    return rows.drop(columns="class"), rows["class"]


@pytest.fixture
def sample():
    rng = np.random.default_rng(0)
    X, y = draw(MONKS_2, 150)
    X = X.assign(weight=rng.random(150))
    problem = Problem.of(check_examples(greedy.LFC(), X.mask(rng.random(X.shape) < 0.1), y))
    return RandomSample.of(problem, 1000, rng)


@pytest.mark.parametrize(
    ("method", "concept", "n_rows", "negate"),
    [
        (greedy.FRINGE, DNF, 600, False),
        (greedy.SymFringe, DNF, 600, True),  # a CNF
        (greedy.DCFringe, DNF, 600, True),
        (greedy.Greedy3, DNF, 600, False),
        (greedy.Grove, DNF, 600, False),
        (greedy.LFC, parities(span(1, 3), n_attributes=10), 200, False),
        (greedy.GALA, DNF, 400, False),
        (greedy.MRP, PAPER_CONCEPTS["cp(4,9)"], 300, False),
        (greedy.ZhengXofN, MONKS_2, 300, False),
        (greedy.ZhengXofN, parities(span(1, 4), n_attributes=6), 60, False),
    ],
)
def test_a_concept_that_it_suits(method, concept, n_rows, negate):
    ours, plain = [], []
    for seed in range(3):
        (X, y), (new_X, new_y) = draw(concept, n_rows, seed), draw(concept, 2000, seed + 10)
        model = make_pipeline(method(random_state=seed), C45Classifier()).fit(X, y ^ negate)
        ours.append(model.score(new_X, new_y ^ negate))
        plain.append(C45Classifier().fit(X, y ^ negate).score(new_X, new_y ^ negate))
    assert np.median(ours) >= 0.99 > np.median(plain)


@pytest.mark.parametrize("method", [greedy.FRINGE, greedy.Greedy3])
def test_the_terms_of_the_positive_class_are_found(method):
    X, y = draw(DNF, 2000)
    labels = y.map({1: "ill", 0: "well"})
    fitted = method(positive_class="ill", random_state=0).fit(X, labels)
    assert {feature.formula for feature in fitted.features_} == TERMS
    with pytest.raises(DataError, match="positive_class must be one of"):
        method(positive_class="dead").fit(X, labels)


def test_the_three_fringe_patterns(sample):
    upper, lower = sample.literals[0], sample.literals[6]
    both, either = 'head = "octagon" and body = "octagon"', 'head != "octagon" or body = "octagon"'
    for shape, expected in {
        (True, True, False): [both, both, both],
        (True, False, True): [both, both, both],
        (True, True, True): [both, both, either],
        (False, True, True): [None, both, None],
    }.items():
        methods = (greedy.FRINGE(), greedy.SymFringe(), greedy.DCFringe())
        built = [method._pattern(Fringe(upper, lower, *shape)) for method in methods]
        assert [feature and str(feature.expression) for feature in built] == expected


def test_packed_rows_agree_with_the_formulas(sample):
    rng = np.random.default_rng(0)
    pool = list(sample.literals)
    for _ in range(60):
        a, b = (pool[i] for i in rng.integers(len(pool), size=2))
        pool += [a & b, ~a | b]
    counts = [CountQuestion(tuple(sample.literals[i] for i in range(j, 20, 3))) for j in range(3)]
    for question in [*pool, *counts]:
        expression = question.expression
        outputs = output_codes(expression, sample.problem.rows_over(expression.inputs))
        answers = expression.outputs if question in counts else (1, 0)
        for answer, rows in zip(answers, question.branches, strict=True):
            assert (unpack(rows, 150) == (outputs == answer)).all()


def test_joint_counts_are_those_of_the_conjunctions(sample):
    literals, labels = sample.literals, sample.labels
    pairs = SplitConditions(first & second for first in literals for second in literals)
    joint = labels.joint_splits(literals, literals)
    assert (joint.counts.ravel() == labels.splits(pairs).counts.ravel()).all()


def test_gain_ratio_on_quinlans_windy_days():
    X = pd.DataFrame({"windy": [True] * 6 + [False] * 8})
    y = [0, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1]
    sample = RandomSample.of(Problem.of(check_examples(greedy.LFC(), X, y)), 14, None)
    splits = sample.labels.splits(sample.literals)
    assert splits.gain() == pytest.approx(0.048, abs=5e-4)
    assert splits.gain_ratio() == pytest.approx(0.049, abs=5e-4)


@pytest.mark.parametrize(("held_out_classes", "n_kept"), [([0, 1], 1), ([1, 0], 0), ([0, 0], 0)])
def test_a_split_is_kept_only_if_it_helps_on_the_pruning_rows(held_out_classes, n_kept):
    X, y = pd.DataFrame({"a": [0, 0, 0, 1, 1, 0, 1]}), [0, 0, 0, 1, 1, *held_out_classes]
    sample = RandomSample.of(Problem.of(check_examples(greedy.LFC(), X, y)), 7, None)
    held_out = pack(np.arange(7) >= 5)
    tree = GreedyTree(sample.labels.within(~held_out), sample.labels.within(held_out))
    assert list(tree.grow(lambda labels: sample.literals[0])) == [True]
    assert (len(tree.pruned().questions), tree.pruned().accuracy) == (n_kept, [0.6, 1][n_kept])


@pytest.mark.parametrize("method", [greedy.MRP, greedy.ZhengXofN])
def test_description_length_finds_nothing_in_noise(method):
    X, _ = draw(DNF, 300)
    assert method().fit(X, np.random.default_rng(1).integers(2, size=300)).features_ == []


def test_only_as_many_features_as_can_be_saved_are_handed_on(monkeypatch):
    X, y = draw(DNF, 1000)
    all_three = [feature.formula for feature in greedy.Greedy3(random_state=0).fit(X, y).features_]
    monkeypatch.setattr(greedy.method, "MAX_TABLE_NUMBERS", 2 * 8 * (3 + 2))
    assert set(all_three) == TERMS
    assert [
        feature.formula for feature in greedy.Greedy3(random_state=0).fit(X, y).features_
    ] == all_three[:2]
