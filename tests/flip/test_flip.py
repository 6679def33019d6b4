import numpy as np
import pandas as pd
import pytest

from cifeatures import FLIP, MFE2GA, DataError
from cifeatures.data.concepts import dnf
from cifeatures.data.validation import check_tasks
from cifeatures.information import information_gain
from cifeatures.methods.conditions import RandomSample
from cifeatures.methods.problem import Problem


@pytest.fixture
def example():
    rows = dnf(("a1", "a2", "a3"), ("a4", "a5", "a6"), n_attributes=6).all_rows()
    return rows.drop(columns="class").set_axis(list("ABCDEF"), axis="columns"), rows["class"]


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "dose": rng.integers(200, size=900) / 20,
            "colour": rng.choice(["red", "green", "blue"], 900),
            "old": rng.random(900) < 0.5,
            "noise": rng.random(900),
        }
    )
    Y = pd.DataFrame(
        {
            "cured": (X.dose > 3) & (X.dose <= 7) & (X.colour != "blue"),
            "harm": np.where(X.old & (X.dose > 5), "severe", np.where(X.old, "mild", "none")),
        }
    )
    return X, Y


def in_papers_notation(beam):
    return [(text.replace(" and ", "^").replace("not ", "~"), round(g, 2)) for text, g in beam]


def test_the_papers_worked_example(example):
    flip = FLIP(beam_width=10)
    beams = {s.step: in_papers_notation(s.beam) for s in flip.search(*example)}
    pairs = [(name, 0.13) for name in ("E^F", "D^F", "D^E", "B^C", "A^C", "A^B")]
    clauses = [(name, 0.11) for name in ("~C^~F", "~C^~E", "~C^~D", "~B^~F")]
    terms = [("D^E^F", 0.31), ("A^B^C", 0.31)]
    assert beams[1] == pairs + clauses
    assert beams[2] == terms + pairs + clauses[:2]
    assert beams[3][:2] == terms
    assert [(name.count("^"), gain) for name, gain in beams[3][2:]] == [(3, 0.14)] * 8
    assert beams[4] == beams[3]
    assert flip.n_steps_ == 4
    assert {f.formula for f in flip.features_[:2]} == {"A and B and C", "D and E and F"}


def test_scores_are_mean_gains_on_the_rows_with_known_values(mixed):
    X, Y = mixed
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.15)
    flip = FLIP()
    beam = dict(list(flip.search(X, Y))[-1].beam)
    assert len(flip.features_) > 3
    for feature in flip.features_:
        column = feature.evaluate(X).cat.codes.to_numpy()
        known = X[list(feature.attributes)].notna().all(axis=1).to_numpy()
        gains = [information_gain(column[known], pd.factorize(Y[t])[0][known]) for t in Y]
        assert beam[feature.formula] == pytest.approx(np.mean(gains) * known.mean())


def test_thresholds_and_nominal_values(mixed):
    X, Y = mixed
    assert FLIP().fit(X, Y.cured).features_[0].formula == '3 < dose <= 7 and colour != "blue"'


def test_every_task_gives_its_cuts_and_only_complete_rows_are_used(mixed):
    X, Y = mixed
    Y.loc[:9, "harm"] = None
    problem = Problem.of_tasks(check_tasks(FLIP(), X, Y))
    assert problem.attributes[0].thresholds == (3, 5, 7)
    assert [(t.name, t.classes, len(t.y)) for t in problem.tasks] == [
        ("cured", (False, True), 890),
        ("harm", ("mild", "none", "severe"), 890),
    ]


def test_the_shared_conjunction_wins_over_each_tasks_own():
    X = np.random.default_rng(0).integers(2, size=(2000, 12)).astype(bool)
    Y = np.column_stack([X[:, 0] & X[:, 1] & X[:, 2] | X[:, i] & X[:, i + 1] for i in (4, 6, 8)])
    assert FLIP().fit(X, Y[:, 0]).features_[0].attributes == ("x4", "x5")
    assert FLIP().fit(X, Y).features_[0].attributes == ("x0", "x1", "x2")


def test_a_large_table_is_sampled_with_its_labels(mixed):
    X, _ = mixed
    problem = Problem.of_tasks(check_tasks(FLIP(), X, X.colour))
    sample = RandomSample.of(problem, 100, np.random.default_rng(0))
    assert sample.labels.n_rows == 100
    assert (sample.codes[1] == sample.y[0]).all()


def test_bad_targets_are_named(mixed):
    X, Y = mixed
    with pytest.raises(DataError, match="MFE2/GA learns from one target, and y has 2 columns"):
        MFE2GA().fit(X, Y)
    with pytest.raises(DataError, match=r"Target 'weight'.*continuous"):
        FLIP().fit(X, Y.assign(weight=X.noise))
    with pytest.raises(DataError, match="No row has a class in every target"):
        FLIP().fit(X, Y.assign(blank=None))
