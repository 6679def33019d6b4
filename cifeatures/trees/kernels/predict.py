"""Sending rows down a tree."""

import math

import numpy as np
from numpy.typing import NDArray

from cifeatures.information import Floats
from cifeatures.jit import kernel
from cifeatures.trees.kernels.table import TOLERANCE
from cifeatures.trees.kernels.walk import LEAF


def first_best(probabilities: Floats) -> NDArray[np.intp]:
    """The position of the likeliest class along the last axis; the first on a tie."""
    return (probabilities >= probabilities.max(axis=-1, keepdims=True) - TOLERANCE).argmax(axis=-1)


@kernel
def mix_leaves(
    values: Floats,  # (n_tested_columns, n_rows): numbers or codes, NaN if missing
    tests: NDArray[np.intp],
    thresholds: Floats,  # NaN where the test is nominal
    children: NDArray[np.intp],
    starts: NDArray[np.intp],
    branches: NDArray[np.int32],
    counts: Floats,
    weights: Floats,
) -> Floats:
    """Add up the class distributions of the leaves that each row reaches.

    A row without the tested value goes down every branch, in the shares that training rows did.
    """
    probabilities = np.zeros((values.shape[1], counts.shape[1]))
    waiting_nodes, waiting_shares = np.empty(len(tests), np.int64), np.empty(len(tests))
    for row in range(values.shape[1]):
        waiting_nodes[0], waiting_shares[0], n_waiting = 0, 1.0, 1
        while n_waiting:
            n_waiting -= 1
            node, share = waiting_nodes[n_waiting], waiting_shares[n_waiting]
            if tests[node] != LEAF:
                value, low, high = values[tests[node], row], starts[node], starts[node + 1]
                if not math.isnan(value):
                    if not math.isnan(thresholds[node]):
                        value = 1.0 if value > thresholds[node] else 0.0
                    while high - low > 1:
                        middle = (low + high) >> 1
                        if branches[children[middle]] <= value:
                            low = middle
                        else:
                            high = middle
                if math.isnan(value) or branches[children[low]] == value:
                    for i in range(low, high):
                        part = weights[children[i]] / weights[node] if high - low > 1 else 1.0
                        waiting_nodes[n_waiting] = children[i]
                        waiting_shares[n_waiting] = share * part
                        n_waiting += 1
                    continue
            # A leaf, or a node whose branch for this value is empty.
            for label in range(counts.shape[1]):
                probabilities[row, label] += share * counts[node, label] / weights[node]
    return probabilities
