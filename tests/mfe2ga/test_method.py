from itertools import islice

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from cifeatures import MFE2GA, C45Classifier, DataError
from cifeatures.data.concepts import MONKS_1, PAPER_CONCEPTS
from cifeatures.data.validation import check_examples
from cifeatures.methods.problem import Problem


def training_rows(concept=PAPER_CONCEPTS["cp(4,9)"], n_rows=205, seed=0):
    rows = concept.all_rows().sample(n_rows, random_state=seed)
    return rows.drop(columns="class"), rows["class"]


def formulas(method):
    return sorted(feature.formula for feature in method.features_)


@pytest.mark.parametrize("redraw", ["everything", "coins", "nothing"])
def test_each_generations_features_are_those_that_earned_its_fitness(redraw):
    X, y = training_rows(PAPER_CONCEPTS["P(3,6) or (2 or 3)"])
    method = MFE2GA(redraw=redraw, patience=20, random_state=0)
    snapshots = list(method.search(X, y))
    for snapshot in snapshots:
        outputs = [feature.evaluate(X) for feature in snapshot.representation.features]
        in_mixed_tuples = y.groupby(outputs, observed=True).transform("nunique") == 2
        assert in_mixed_tuples.mean() == snapshot.terms["rows in mixed tuples"]
    best = [snapshot.best_fitness for snapshot in snapshots]
    assert best == sorted(best, reverse=True) and best.count(best[-1]) == 21


@pytest.mark.parametrize(
    ("redraw", "varies"),
    [("everything", [True, True]), ("coins", [False, True]), ("nothing", [False, False])],
)
def test_redraw_says_whether_rows_and_coins_differ_between_individuals(redraw, varies):
    method, rng = MFE2GA(redraw=redraw), np.random.default_rng(0)
    problem = Problem.of(check_examples(method, *training_rows()))
    tables, generations = method.generations(problem, rng)
    *_, last = islice(generations, 3)
    seeds = last.population["seed"].copy()
    coins = [tables.table(np.ones(12, dtype=bool), seed).outputs for seed in seeds[:5]]
    assert [len(np.unique(drawn, axis=0)) > 1 for drawn in (tables.votes(seeds), coins)] == varies


def test_padding_and_repeats_are_dropped_from_the_result():
    method = MFE2GA(random_state=1)
    *_, last = method.search(*training_rows())
    assert len(last.subsets) == 5
    assert formulas(method) == ["odd(a4, a5, a6)", "odd(a7, a8, a9)"]


def test_nominal_attributes():
    X, y = training_rows(MONKS_1, 130)
    model = make_pipeline(MFE2GA(random_state=0), C45Classifier()).fit(X, y)
    assert "head = body" in formulas(model[0])
    assert model.score(*training_rows(MONKS_1, 432)) == 1


def test_missing_and_new_values_give_a_missing_feature_and_a_real_class():
    X, y = training_rows(MONKS_1, 300)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.02)
    model = make_pipeline(MFE2GA(random_state=0), C45Classifier()).fit(X, y)
    feature = next(
        feature for feature in model[0].features_ if {"head", "body"} <= set(feature.attributes)
    )
    new = X.dropna()[:3].assign(head=[None, "triangle", "round"])
    assert model[0].transform(new)[feature.name].isna().tolist() == [True, True, False]
    assert set(model.predict(new)) <= {0, 1}


def test_one_seed_one_result():
    def course(seed):
        return [
            (s.subsets, s.mean_fitness) for s in MFE2GA(random_state=seed).search(*training_rows())
        ]

    assert course(3) == course(3) != course(4)


@pytest.mark.parametrize("labels", [(0, 2), (-1, 1), (0.0, 1.0), ("no", "yes"), (False, True)])
def test_the_spelling_of_classes_changes_only_their_names(labels):
    X, y = training_rows()
    renamed = MFE2GA(random_state=0).fit(X, y.map(dict(enumerate(labels))))
    assert formulas(renamed) == formulas(MFE2GA(random_state=0).fit(X, y))
    assert renamed.features_[0].classes == labels


def test_a_feature_is_true_for_the_positive_class():
    X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(100, 4)), columns=list("abcd"))
    y = np.where(X.a ^ X.b, "ill", "well")
    for positive in ("ill", "well"):
        new = MFE2GA(positive_class=positive, random_state=0).fit_transform(X, y)
        assert ((new["F1"] == 1) == (y == positive)).all()


def test_stopping_early_keeps_the_best_so_far():
    X, y = training_rows()
    stopped = MFE2GA(random_state=0)
    search = stopped.search(X, y)
    assert len(list(islice(search, 6))) == 6
    search.close()
    limited = MFE2GA(max_generations=5, random_state=0).fit(X, y)
    pd.testing.assert_frame_equal(stopped.transform(X), limited.transform(X))


def test_a_second_fit_keeps_nothing_of_the_first():
    X, y = training_rows(MONKS_1, 130)
    used = MFE2GA(random_state=0).fit(*training_rows())
    pd.testing.assert_frame_equal(
        used.fit_transform(X, y), MFE2GA(random_state=0).fit_transform(X, y)
    )


def test_a_column_named_like_a_feature_is_kept_apart():
    X, y = training_rows()
    X = X.rename(columns={"a1": "F1"})
    new = MFE2GA(random_state=0).fit_transform(X, y)
    assert list(new.columns) == [*X.columns, "F1_", "F2"]
    pd.testing.assert_frame_equal(new[X.columns], X)


def test_columns_that_are_empty_or_constant_do_no_harm():
    X, y = training_rows()
    method = MFE2GA(random_state=0).fit(X.assign(empty=None, nan=np.nan, same="x"), y)
    assert formulas(method) == ["odd(a4, a5, a6)", "odd(a7, a8, a9)"]


@pytest.mark.parametrize(
    ("settings", "classes", "message"),
    [
        ({}, [0], "one class"),
        ({}, [0, 1, 2], "3 classes"),
        ({"positive_class": "yes"}, [0, 1], "positive_class must be one of"),
        ({"mutation_rate": 2}, [0, 1], "mutation_rate must be a number from 0 to 1"),
        ({"population_size": 2.5}, [0, 1], "population_size must be a whole number"),
        ({"crossover": "none"}, [0, 1], "crossover must be one of"),
    ],
)
def test_bad_input_names_its_cause(settings, classes, message):
    X, _ = training_rows()
    with pytest.raises(DataError, match=message):
        MFE2GA(**settings).fit(X, np.resize(classes, len(X)))
