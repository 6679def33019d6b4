"""Seeded random tables that mix everything C4.5 has a rule for."""

import numpy as np
import pandas as pd


def random_table(seed):
    """Training X and y, and further rows of X."""
    rng = np.random.default_rng(seed)
    n_rows = int(rng.choice([6, 15, 40, 100, 300, 800]))
    n_classes = int(rng.choice([2, 2, 3, 5, 20]))
    total = n_rows + 30
    missing_rate = rng.choice([0, 0, 0.05, 0.3])
    columns, signal = {}, np.zeros(total, int)
    for position in range(rng.integers(1, 9)):
        column, groups = _random_column(rng, total)
        if rng.random() < 0.6:
            signal += groups * (1 if rng.random() < 0.5 else signal % 2 + 1)
        columns[f"c{position}"] = column.mask(rng.random(total) < missing_rate * rng.integers(3))
    X = pd.DataFrame(columns)
    if rng.random() < 0.3:
        X["twin"] = X["c0"]
    is_noise = rng.random(total) < rng.choice([0, 0.1, 0.3, 1])
    codes = np.where(is_noise, rng.integers(n_classes, size=total), signal % n_classes)
    declared = [f"k{code}" for code in rng.permutation(n_classes + rng.integers(2))]
    y = pd.Series(pd.Categorical.from_codes(codes, declared))
    return X[:n_rows], y[:n_rows], X[n_rows:]


def faint_table(seed):
    """Numeric columns whose cuts only just pay for themselves, or only just fail to."""
    rng = np.random.default_rng(seed)
    n_rows, n_classes = int(rng.choice([300, 1000, 2500])), int(rng.choice([2, 2, 4]))
    causes = rng.normal(size=(4, n_rows))
    score = rng.normal(size=n_rows) + causes.sum(axis=0) * rng.uniform(3, 12) / n_rows**0.5
    columns = causes[0], causes[1].round(1), causes[2].round(), causes[3] * 1e-3
    X = pd.DataFrame(dict(zip(["distinct", "tied", "few", "crowded"], columns, strict=True)))
    y = pd.Series(pd.qcut(score, n_classes, [f"k{code}" for code in range(n_classes)]))
    return X.mask(rng.random(X.shape) < rng.choice([0, 0.4])), y


def _random_column(rng, n_rows):
    if rng.random() < 0.5:
        n_values = int(rng.choice([2, 2, 3, 5, 12, 40]))
        codes = rng.choice(n_values, n_rows, p=rng.dirichlet(np.full(n_values, 2)))
        declared = [f"v{code}" for code in rng.permutation(n_values + rng.integers(3))]
        return pd.Series(pd.Categorical.from_codes(codes, declared)), codes
    numbers = (rng.normal(size=n_rows) * rng.choice([1e-4, 1, 1, 50])).round(rng.choice([0, 1, 8]))
    return pd.Series(numbers), np.searchsorted(np.sort(rng.choice(numbers, 2)), numbers)
