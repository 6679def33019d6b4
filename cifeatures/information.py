"""Entropy, information gain and code lengths, all in bits.

Given the class shares, n labels take n times their entropy (`label_bits`). A receiver who does not
know the shares has to learn them on the way, which costs a little more (`adaptive_bits`). That is
the code length which the minimum description length (MDL) principle compares (Rissanen, 1978).
"""

from collections.abc import Iterable
from math import log2
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

Floats = NDArray[np.float64]

DIGITS = 10  # gains are rounded, so that equal ones tie


def entropy_of_weights(weights: NDArray[Any]) -> float:
    """Of the distribution that is proportional to `weights`."""
    shares = weights[weights > 0] / weights.sum()
    return float(-(shares * np.log2(shares)).sum())


def entropy(codes: NDArray[Any]) -> float:
    """In bits a row, for codes from 0 up."""
    return entropy_of_weights(np.bincount(codes))


def information_gain(codes: NDArray[Any], y: NDArray[Any]) -> float:
    pairs = codes.astype(np.int64) * (y.max() + 1) + y
    return entropy(codes) + entropy(y) - entropy(pairs)


def n_log_n(n: NDArray[Any]) -> Floats:
    """For whole numbers."""
    return n * np.log2(np.maximum(n, 1))


def label_bits(counts: NDArray[Any]) -> Floats:
    """Rows times entropy, for rows counted by class along the last axis."""
    return n_log_n(counts.sum(axis=-1)) - n_log_n(counts).sum(axis=-1)


def two_class_bits(yes: int, no: int) -> float:
    """`label_bits` of one pair of counts, without numpy's overhead."""
    if not (yes and no):
        return 0.0
    return (yes + no) * log2(yes + no) - yes * log2(yes) - no * log2(no)


def adaptive_bits(counts: NDArray[Any], prior: float = 0.5) -> Floats:
    """The length of the adaptive code, for rows counted by class along the last axis.

    Each label gets the probability (earlier labels of its class + prior) / (earlier labels + all
    the priors). Their product does not depend on the order. With a prior of 1/2 this is the code
    of Krichevsky and Trofimov (1981).
    """
    denominators = _log_rising(prior * counts.shape[-1], counts.sum(axis=-1))
    return (denominators - _log_rising(prior, counts).sum(axis=-1)) / np.log(2)


def adaptive_steps(n_rows: int, n_classes: int) -> Floats:
    """The same code label by label, with a prior of 1 / n_classes.

    A label that follows n others, k of them of its class, takes steps[1, n] - steps[0, k] bits.
    """
    return np.log2(np.arange(n_rows) + np.array([[1 / n_classes], [1]]))


def _log_rising(start: float, n: NDArray[Any]) -> Floats:
    """The natural logarithm of start * (start + 1) * ... * (start + n - 1)."""
    return gammaln(n + start) - gammaln(start)


class CellCode(NamedTuple):
    """A code length as two lookup tables, for kernels.

    A cell of n rows, n_c of them in class c, takes whole[n] - sum(part[n_c]) bits.
    """

    whole: Floats
    part: Floats

    @classmethod
    def entropy(cls, n_rows: int, penalty: float | Floats) -> "CellCode":
        """`label_bits`, plus a `penalty` if the cell has any rows."""
        n = np.arange(n_rows + 1)
        return cls(n_log_n(n) + penalty * (n > 0), n_log_n(n))

    @classmethod
    def adaptive(cls, n_rows: int, n_classes: int) -> "CellCode":
        """`adaptive_bits`, with a prior of 1 / n_classes."""
        n = np.arange(n_rows + 1)
        return cls(_log_rising(1, n) / np.log(2), _log_rising(1 / n_classes, n) / np.log(2))

    def bits(self, class_sizes: Iterable[int]) -> float:
        sizes = list(class_sizes)
        return float(self.whole[sum(sizes)] - sum(self.part[n] for n in sizes))


class Splits(NamedTuple):
    """Ways to divide the same rows, counted by class. Any number are scored at once."""

    counts: NDArray[np.int64]  # (n_branches, ..., n_tasks, n_classes)
    n_rows: int  # including those that take no branch because a value is missing

    def gain(self) -> Floats:
        """Bits a row, averaged over the tasks. As in C4.5, a row without a branch gains none."""
        saved = label_bits(self.counts.sum(axis=0)) - label_bits(self.counts).sum(axis=0)
        return (saved.mean(axis=-1) / self.n_rows).round(DIGITS)

    def gain_ratio(self) -> Floats:
        """Gain over the entropy of the branches, the missing being one more (Quinlan, 1993)."""
        sizes = np.stack([*self.sizes, self.n_rows - self.sizes.sum(axis=0)], axis=-1)
        split_information = label_bits(sizes) / self.n_rows
        return self.gain() / np.maximum(split_information, 10.0**-DIGITS)

    @property
    def sizes(self) -> NDArray[np.int64]:
        """(n_branches, ...): the rows in each branch."""
        return self.counts[..., 0, :].sum(axis=-1)
