"""The search works hard where a rule may hide, and briefly where effects plainly add."""

import numpy as np
import pytest

from cifeatures import FeatureConstructor

PATIENCE = 8


def generations(x, y):
    return FeatureConstructor(random_state=0, patience=PATIENCE).fit(x, y).n_steps_


@pytest.mark.parametrize("seed", range(3))
def test_a_sum_of_measurements_is_soon_left(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(1000, 10))
    assert generations(x, x.sum(axis=1) + rng.logistic(size=1000) > 0) < PATIENCE / 2


def test_a_table_whose_columns_say_nothing_alone_gets_the_whole_patience():
    rng = np.random.default_rng(0)
    assert generations(rng.normal(size=(300, 8)), rng.integers(2, size=300)) >= PATIENCE


def test_a_strong_rule_beside_a_main_effect_earns_the_whole_patience():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 10))
    rule = (x[:, 0] > 0) & ((x[:, 1:6] > 0).sum(axis=1) % 2 == 1)
    assert generations(x, rule ^ (rng.random(1000) < 0.03)) >= PATIENCE
