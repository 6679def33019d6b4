"""Entropy, gain and code lengths: how much a column tells about the class."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

DIGITS = 10  # gains are rounded, so that equal ones tie


def entropy(codes: NDArray[Any]) -> float:
    """In bits a row, for codes from 0 up."""
    counts = np.bincount(codes)
    shares = counts[counts > 0] / len(codes)
    return float(-(shares * np.log2(shares)).sum())


def information_gain(codes: NDArray[Any], y: NDArray[Any]) -> float:
    pairs = codes.astype(np.int64) * (y.max() + 1) + y
    return entropy(codes) + entropy(y) - entropy(pairs)


def label_bits(counts: NDArray[Any]) -> NDArray[np.float64]:
    """Rows times entropy, for rows counted along the last axis."""
    return n_log_n(counts.sum(axis=-1)) - n_log_n(counts).sum(axis=-1)


def coded_bits(counts: NDArray[Any], prior: float = 0.5) -> NDArray[np.float64]:
    """Like `label_bits`, but for a coder who has to learn the class shares along the way."""
    total = prior * counts.shape[-1]
    nats = gammaln(counts.sum(axis=-1) + total) - gammaln(total)
    return (nats - (gammaln(counts + prior) - gammaln(prior)).sum(axis=-1)) / np.log(2)


def n_log_n(n: NDArray[Any]) -> NDArray[np.float64]:
    """For whole numbers, in bits."""
    return n * np.log2(np.maximum(n, 1))


class Splits(NamedTuple):
    """Ways to divide the same rows, counted by class. Any number are scored at once."""

    counts: NDArray[np.int64]  # (n_branches, ..., n_tasks, n_classes)
    n_rows: int  # including those that take no branch because a value is missing

    def gain(self) -> NDArray[np.float64]:
        """Bits a row, averaged over the tasks. As in C4.5, a row without a branch gains none."""
        saved = label_bits(self.counts.sum(axis=0)) - label_bits(self.counts).sum(axis=0)
        return (saved.mean(axis=-1) / self.n_rows).round(DIGITS)

    def gain_ratio(self) -> NDArray[np.float64]:
        sizes = np.stack([*self.sizes, self.n_rows - self.sizes.sum(axis=0)], axis=-1)
        split_information = label_bits(sizes) / self.n_rows
        return self.gain() / np.maximum(split_information, 10.0**-DIGITS)

    @property
    def sizes(self) -> NDArray[np.int64]:
        """(n_branches, ...): the rows in each branch."""
        return self.counts[..., 0, :].sum(axis=-1)
