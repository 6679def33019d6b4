"""Every form of a code length, against coding the labels one by one."""

from collections import Counter
from math import log2

import numpy as np
import pytest

from cifeatures.information import (
    CellCode,
    adaptive_bits,
    adaptive_steps,
    entropy,
    label_bits,
    two_class_bits,
)


@pytest.mark.parametrize("labels", [[0, 1, 1, 1, 0, 1], [1, 1, 1], [2, 0, 3, 3, 3, 0, 3]])
def test_the_adaptive_code_is_the_cost_of_guessing_labels_one_by_one(labels):
    counts, seen, bits = np.bincount(labels), Counter(), 0.0
    prior, steps = 1 / len(counts), adaptive_steps(len(labels), len(counts))
    for n, label in enumerate(labels):
        step = -log2((seen[label] + prior) / (n + 1))
        assert steps[1, n] - steps[0, seen[label]] == pytest.approx(step)
        bits += step
        seen[label] += 1
    assert adaptive_bits(counts, prior) == pytest.approx(bits)
    assert CellCode.adaptive(len(labels), len(counts)).bits(counts) == pytest.approx(bits)


@pytest.mark.parametrize("labels", [[0, 1, 1, 1, 0, 1], [1, 1, 1]])
def test_with_known_shares_a_label_takes_the_log_of_its_share(labels):
    counts, n = np.bincount(labels), len(labels)
    bits = pytest.approx(-sum(log2(counts[label] / n) for label in labels))
    assert n * entropy(np.array(labels)) == bits
    assert label_bits(counts) == bits
    assert two_class_bits(*counts) == bits
    assert CellCode.entropy(n, penalty=0).bits(counts) == bits
