"""Rows that are not independent of each other: copies of one row, and rows of one subject.

Such rows form a group. A group stays on one side of every split, and is less evidence than as
many separate rows.

Repeats are copies if shuffling each column would give clearly more distinct rows, and most rows do
not share their attributes with another class; or if the classes are noisy, and every row occurs a
multiple of some number of times. Among few combinations, a few copies cannot be told from chance.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.data.attributes import Codes, Nominal, is_numeric
from cifeatures.errors import DataError

Rows = NDArray[np.intp]

NEGLIGIBLE = 0.01  # a smaller share of copies changes no score
CROWDED = 10  # rows for each distinct one
MIN_STACKED = 12  # with fewer distinct rows, their counts may share a factor by chance


def row_groups(X: pd.DataFrame, y: Any, subjects: Any = None) -> Codes | None:
    """A number for each row's subject, or else for its set of copies. None if there are neither."""
    if subjects is None:
        return find_copies(X, y)
    names = np.asarray(subjects)
    if names.shape != (len(X),):
        raise DataError(f"X has {len(X)} rows but groups has shape {names.shape}; they must match.")
    codes = pd.factorize(names)[0]
    return _numbered(np.where(codes < 0, len(X) + np.arange(len(X)), codes))  # no name: alone


def independent_rows(X: pd.DataFrame, y: Codes, subjects: Any = None) -> Rows:
    """Rows that can each count as one piece of evidence. Every class keeps at least one."""
    rows = np.arange(len(y))
    if (copies := find_copies(X, y)) is not None:
        rows = _some_of_each(copies, 1)
    if subjects is not None and (groups := row_groups(X, y, subjects)) is not None:
        groups = _numbered(groups[rows])
        rows = rows[_some_of_each(groups, _worth_of_a_subject(groups, y[rows]))]
    for lost in np.flatnonzero(np.bincount(y[rows], minlength=y.max() + 1) == 0):
        rows = np.append(rows, np.flatnonzero(y == lost)[:1])
    return rows


def find_copies(X: pd.DataFrame, y: Any, weights: NDArray[Any] | None = None) -> Codes | None:
    """A number for each row that only its copies share, or None if no repeats are copies.

    Rows also repeat naturally, where the attributes have few combinations. Those are separate
    observations, so repeats are taken for copies only if chance cannot explain them. A row's
    weight is how often it stands in the table.
    """
    cells = _equal_rows(map(_codes, (X[name] for name in X.columns)), len(X))
    weights = np.ones(len(X)) if weights is None else weights
    n_rows, n_distinct = weights.sum(), cells.max() + 1
    if n_rows <= n_distinct * (1 + NEGLIGIBLE):
        return None
    labelled = _numbered(cells * np.int64(len(X)) + pd.factorize(np.asarray(y))[0])
    is_mixed = np.bincount(cells[np.unique(labelled, return_index=True)[1]]) > 1
    # A copy has its original's class, so where equal rows mostly disagree they are not copies.
    if np.average(is_mixed[cells], weights=weights) <= 0.5 and _are_too_few(n_distinct, X, weights):
        return cells
    return _stacked_copies(labelled, weights) if is_mixed.any() else None


def _are_too_few(n_distinct: int, X: pd.DataFrame, weights: NDArray[Any]) -> bool:
    """Whether the table would have clearly more distinct rows if each column were shuffled."""
    n_rows = int(min(weights.sum(), 5 * CROWDED * len(X)))
    rows = np.searchsorted(weights.cumsum(), (np.arange(n_rows) + 0.5) * weights.sum() / n_rows)
    rng = np.random.default_rng(0)
    shuffled = (_codes(X[name])[rng.permutation(rows)] for name in X.columns)
    sizes = np.bincount(_equal_rows(shuffled, n_rows))
    # Only combinations that come up once or twice could as well have been missed.
    standard_error = np.sqrt(1 + 2 * min(n_rows - len(sizes), (sizes <= 2).sum()))
    if n_rows >= CROWDED * n_distinct and len(sizes) < 0.9 * n_rows:
        return False  # a small table in any case, though its columns depend on each other
    return len(sizes) - n_distinct > max(2.5 * standard_error, NEGLIGIBLE * n_distinct)


def _stacked_copies(labelled: Codes, weights: NDArray[Any]) -> Codes | None:
    """A noisy table that was pasted several times over has every row that many times over."""
    counts = np.bincount(labelled, weights)
    n_times = np.gcd.reduce(counts.astype(np.int64)) if (counts % 1 == 0).all() else 1
    if n_times == 1 or len(counts) < MIN_STACKED:
        return None
    before = pd.Series(weights).groupby(labelled).cumsum().to_numpy() - weights
    return _numbered((before // n_times).astype(np.int64) * len(counts) + labelled)


def _worth_of_a_subject(groups: Codes, y: Codes) -> int:
    """How many separate rows a typical subject's rows are worth, by Kish's design effect.

    That is one if a subject always has the same class, and all of them if its classes vary freely.
    """
    sizes = np.bincount(groups)
    by_class = pd.Series(groups * np.int64(y.max() + 1) + y).value_counts().to_numpy()
    n_pairs, by_chance = sizes @ (sizes - 1), ((np.bincount(y) / len(y)) ** 2).sum()
    if n_pairs == 0 or by_chance == 1:
        return len(y)
    correlation = (by_class @ (by_class - 1) / n_pairs - by_chance) / (1 - by_chance)
    design_effect = 1 + max(correlation, 0) * n_pairs / len(y)
    if design_effect < 1.2:  # no more than chance gives
        return len(y)
    return max(round((1 + n_pairs / len(y)) / design_effect), 1)


def _some_of_each(groups: Codes, n_each: int) -> Rows:
    """Rows drawn blindly, since files are often sorted by class. They are in the groups' order."""
    shuffled = np.random.default_rng(0).permutation(len(groups))
    turns = pd.Series(shuffled).groupby(groups[shuffled]).cumcount().to_numpy()
    chosen = shuffled[turns < n_each]
    return chosen[np.lexsort((chosen, groups[chosen]))]


def _equal_rows(columns: Iterable[NDArray[np.integer]], n_rows: int) -> Codes:
    """Numbers that are equal where all the columns' codes are, in order of first appearance."""
    cells, n_cells = np.zeros(n_rows, np.int64), 1
    for codes in columns:
        n_codes = int(codes.max()) + 2  # missing is -1
        if n_cells * n_codes > min(n_rows**3, 2**62):
            cells = _numbered(cells).astype(np.int64)
            if (n_cells := int(cells.max()) + 1) == n_rows:
                break  # further columns can only tell more rows apart
        cells, n_cells = cells * n_codes + codes + 1, n_cells * n_codes
    return _numbered(cells)


def _codes(column: pd.Series) -> NDArray[np.integer]:
    return column.factorize()[0] if is_numeric(column) else Nominal.with_codes(column)[1]


def _numbered(keys: NDArray[np.integer]) -> Codes:
    return pd.factorize(keys)[0].astype(np.int32)
