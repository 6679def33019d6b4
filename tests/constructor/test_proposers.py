"""Each proposer earns its place: a concept that is learned with it, and not without it."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from cifeatures import C45Classifier, FeatureConstructor
from cifeatures.methods.constructor import mutation, search
from cifeatures.methods.constructor.proposers import PROPOSERS


def odd(x, first, last):
    return x[:, first:last].sum(axis=1) % 2


def cnf(x, rng):
    return np.all([x[:, rng.choice(40, 4, replace=False)].any(axis=1) for _ in range(12)], axis=0)


def multiplexer(x, _):
    return x[np.arange(len(x)), 5 + x[:, :5] @ 2 ** np.arange(5)]


def xor_of_tables(x, rng):
    first, second = (rng.permutation(np.arange(16) % 2) for _ in "ab")
    return first[x[:, :4] @ [1, 2, 4, 8]] ^ second[x[:, 4:8] @ [1, 2, 4, 8]]


# Rows, columns, values a column, the share of labels flipped, a seed, and the concept.
CASES = {
    "best_of_each_family": (130, 30, 2, 0.12, 2, lambda x, _: odd(x, 3, 9)),
    "solved_parities": (300, 60, 2, 0, 0, lambda x, _: odd(x, 0, 9)),
    "joined_conditions": (250, 20, 2, 0.1, 0, lambda x, _: odd(x, 0, 5) & odd(x, 5, 10)),
    "nested_conditions": (
        300,
        20,
        2,
        0.05,
        0,
        lambda x, _: odd(x, 0, 4) & (odd(x, 4, 9) | odd(x, 9, 14)),
    ),
    "rule_lists": (800, 40, 2, 0, 2, cnf),
    "lookahead_terms": (5000, 37, 2, 0, 0, multiplexer),
    "scanned_tables": (
        1500,
        40,
        3,
        0.05,
        2,
        lambda x, _: x[:, [9, 31, 20, 2]].sum(axis=1) % 3 == 0,
    ),
    "annealed_tables": (205, 12, 2, 0, 0, xor_of_tables),
}


def accuracy(name, max_generations):
    n_rows, n_columns, n_values, flips, seed, concept = CASES[name]
    rng = np.random.default_rng(seed)
    x = rng.integers(n_values, size=(n_rows + 2000, n_columns))
    y = concept(x, rng).astype(int)
    method = FeatureConstructor(random_state=0, max_generations=max_generations)
    model = make_pipeline(method, C45Classifier())
    model.fit(x[:n_rows], y[:n_rows] ^ (rng.random(n_rows) < flips))
    return model.score(x[n_rows:], y[n_rows:])


@pytest.mark.parametrize("proposer", PROPOSERS, ids=lambda proposer: proposer.__name__)
def test_the_first_population_needs_each_proposer(proposer, monkeypatch):
    assert accuracy(proposer.__name__, 0) > 0.995
    monkeypatch.setattr(
        search,
        "PROPOSERS",
        {other: title for other, title in PROPOSERS.items() if other is not proposer},
    )
    assert accuracy(proposer.__name__, 0) < 0.98


def test_breeding_needs_annealing(monkeypatch):
    assert accuracy("annealed_tables", 3) > 0.995
    monkeypatch.setattr(mutation, "annealed_tables", lambda _: ())
    assert accuracy("annealed_tables", 3) < 0.98


def test_a_weak_interaction_among_main_effects_needs_the_residuals(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 12))
    y = x[:, :8].sum(axis=1) + 0.7 * np.sign(x[:, 0] * x[:, 9]) + rng.logistic(size=1500) > 0

    def found():
        features = FeatureConstructor(random_state=0, patience=3).fit(x, y).features_
        return ("x0", "x9") in [feature.attributes for feature in features]

    assert found()
    monkeypatch.setattr(search, "find_interactions", lambda _: iter(()))
    assert not found()
