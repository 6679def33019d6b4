"""Seeded random tables with every kind of column, gaps, and awkward names and values.

For a longer run than the suite's: PROPERTY_SEEDS=1:50 pytest tests/properties
"""

import os
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

SEEDS = range(*map(int, os.environ.get("PROPERTY_SEEDS", "1").split(":")))
NAMES = [
    *("a", "A", "dose (mg)", "not", "x`y", "größe", "1st", 'q"\\', "line\nbreak", " ", "True"),
    *("F1", "F2_", "output", "kind", "class", "n(yes)", "0", "x1", "<b>", "{0}", "=1+1"),
]
VALUES = [
    *[(0, 1)] * 2,
    ("no", "yes"),
    (1, 2, 3),
    (3, 1, 2),
    (-1, 0.5, 2),
    ("a", 'say "or"', "1"),
    ("yes", "a", "`", ""),
    ("01", "1", "NA"),
    ("Red", "red", "x\ny"),
]
CLASSES = [("no", "yes", "zero"), (0, 1, 2), (-5, 3, 10), ("<b>", 'a "b"', "größe"), (False, True)]


class Table(NamedTuple):
    X: pd.DataFrame
    y: pd.Series
    new: pd.DataFrame  # other rows, with values that X lacks


def random_table(name, seed, n_classes=3):
    """Each `name` has tables of its own, so that one seed covers many between them."""
    rng = np.random.default_rng([crc32(name.encode()), seed])
    n_rows, n_new = int(rng.integers(80, 160)), 40
    names = rng.permutation(NAMES)[: rng.integers(4, 8)].tolist()
    causes = rng.random((len(names), n_rows + n_new))
    columns = {name: _column(rng, cause) for name, cause in zip(names, causes, strict=True)}
    rows = pd.DataFrame(columns).set_axis(rng.permutation(n_rows + n_new) // 2)

    a, b, c, d = rng.permutation(causes > 0.5)[:4, :n_rows]
    labels = CLASSES[rng.integers(len(CLASSES))][: rng.integers(2, n_classes + 1)]
    codes = [a ^ b, a & b, (a & b) | (c & d), (a ^ b) & c, a * 1 + b + c > 1][rng.integers(5)] * 1
    codes = np.where(c & ~d, len(labels) - 1, codes) if len(labels) > 2 else codes
    y = pd.Series([labels[code] for code in codes], index=rows.index[:n_rows], name="y")
    if rng.random() < 0.5:
        y = y.astype(pd.CategoricalDtype(rng.permutation(np.array(labels, object)).tolist()))
    new = rows.iloc[n_rows:].apply(lambda column: _with_new_values(rng, column))
    return Table(rows.iloc[:n_rows], y, new)


def _column(rng, cause):
    kind = rng.choice(["float", "integer", "boolean", "category", "category", "object"])
    if kind == "float":
        column = pd.Series(((cause - 0.4) * 10.0 ** rng.integers(-3, 9)).round(rng.integers(4, 9)))
    elif kind == "integer":
        column = pd.Series((cause * rng.choice([2, 4, 100])).astype(int))
    elif kind == "boolean":
        column = pd.Series(cause > 0.5, dtype=rng.choice(["bool", "boolean"]))
    else:
        values = VALUES[rng.integers(len(VALUES))]
        column = pd.Series([values[int(share * len(values))] for share in cause])
        if kind == "category":
            column = column.astype(pd.CategoricalDtype(values))
    return column.mask(rng.random(len(cause)) < 0.05) if rng.random() < 0.5 else column


def _with_new_values(rng, column):
    is_numeric = column.dtype.kind in "iuf"
    column = column.astype(float if is_numeric else object)
    column.iloc[rng.permutation(len(column))[:4]] = (
        [0, np.inf, -1e300, 1e-300] if is_numeric else ["never seen", 7, None, 2.5]
    )
    return column


def brief(method):
    """A search that breeds needs only a few generations to make features of every shape."""
    limit = {method.step_limit: 4} if method.step_name == "generation" else {}
    return method(random_state=0, **limit)
