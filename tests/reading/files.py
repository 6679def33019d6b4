"""Small tables for the reader's tests."""

import io

import numpy as np
import pandas as pd

from cifeatures import read_dataset


def clinic(n_rows=40):
    """One column of each kind, with the dtype that reading should give it."""
    rng = np.random.default_rng(0)
    weights = rng.normal(0, 1500, n_rows).round(1)
    return pd.DataFrame(
        {
            "city": pd.Categorical(rng.choice(["Köln", "São Paulo", "Zürich"], n_rows)),
            "dose (mg)": rng.normal(20, 5, n_rows).round(2),
            "income": rng.integers(900, 90_000, n_rows),
            "smoker": pd.Categorical(rng.choice(["yes", "no"], n_rows)),
            "grade": pd.Categorical(rng.integers(1, 4, n_rows)),
            "change": np.where(np.arange(n_rows) % 7 == 3, np.nan, weights),
            "result": pd.Categorical(rng.choice(["sick", "well"], n_rows)),
        }
    )


def read(text, *args, **options):
    return read_dataset(io.StringIO(text), *args, **options)


def csv_of(**columns):
    """The columns, each repeated to 60 rows, and then a class."""
    cells = {name: np.resize(np.array(values, object), 60) for name, values in columns.items()}
    return pd.DataFrame(cells | {"class": ["p"] * 30 + ["q"] * 30}).to_csv(index=False)


def assert_holds(data, expected):
    pd.testing.assert_frame_equal(pd.concat([data.X, data.y], axis=1), expected)


def told(data, *words):
    return any(all(word in note for word in words) for note in data.notes)
