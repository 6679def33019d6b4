"""Seeded tables of any size, for `benchmarks.scale`."""

import numpy as np
import pandas as pd

COLUMNS = {  # name: (column types in rotation, share of missing cells)
    "nominal": (["category"], 0),
    "numeric": (["float"], 0),
    "mixed": (["float", "category", "text", "integer"], 0.05),
    "bits": (["bit"], 0),
    "40 values": (["town"], 0),
    "many values": (["code", "category", "float", "region"], 0),
}
N_VALUES = {
    "bit": 2,
    "category": 3,
    "text": 4,
    "town": 40,
    "region": 60,
    "integer": 100,
    "code": 5000,
}
LABEL_NOISE = 0.1


def table(columns, target, n_rows, n_columns=50, n_classes=2):
    """`target` is "additive" in six columns, "interacting" in three, or "noise"."""
    types, missing = COLUMNS[columns]
    rng = np.random.default_rng(0)
    relevant = rng.choice(n_columns, 6, replace=False).tolist()
    X, causes = {}, []
    for position in range(n_columns):
        cause, column = _column(types[position % len(types)], n_rows, rng)
        X[f"a{position}"] = column.mask(rng.random(n_rows) < missing) if missing else column
        if position in relevant:
            causes.append(cause)
    if target == "additive":
        y = np.argsort(np.argsort(sum(causes), kind="stable")) * n_classes // n_rows
    else:
        y = sum(cause > 0.5 for cause in causes[:3]) % n_classes
    is_random = rng.random(n_rows) < (1 if target == "noise" else 2 * LABEL_NOISE)
    y = np.where(is_random, rng.integers(n_classes, size=n_rows), y)
    return pd.DataFrame(X, copy=False), pd.Series(y)


def planted_pair(n_rows=2000, n_columns=10_000):
    """Three-valued columns, the class, and the only two columns that it depends on.

    Each value of either column has the same share of each class.
    """
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=(n_columns, n_rows), dtype=np.int8)
    first, second = np.sort(rng.choice(n_columns, 2, replace=False))
    y = ((codes[first] + codes[second]) % 3 == 0) ^ (rng.random(n_rows) < LABEL_NOISE)
    values = pd.CategoricalDtype(["AA", "Aa", "aa"])
    X = {f"a{i}": pd.Categorical.from_codes(one, dtype=values) for i, one in enumerate(codes)}
    return pd.DataFrame(X), pd.Series(y), (f"a{first}", f"a{second}")


def staircase(n_steps=1500):
    """The class changes every 60 rows of one column, so the tree has a level for each step."""
    x = np.arange(60 * n_steps)
    return pd.DataFrame({"x": x}), pd.Series(x // 60 % 2)


def _column(column_type, n_rows, rng):
    """Numbers from 0 to 1, and a column that shows them."""
    numbers = rng.random(n_rows)
    if column_type == "float":
        return numbers, pd.Series(numbers, copy=False)
    n_values = N_VALUES[column_type]
    codes = (numbers * n_values).astype(np.int16)
    column = pd.Series(pd.Categorical.from_codes(codes, [f"v{i}" for i in range(n_values)]))
    if column_type in ("text", "integer"):
        column = column.astype(str) if column_type == "text" else pd.Series(codes, dtype=int)
    return (codes + 0.5) / n_values, column
