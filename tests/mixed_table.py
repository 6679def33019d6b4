"""A small table with every kind of column, gaps in most of them, and three classes."""

import numpy as np
import pandas as pd


def mixed_table(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "colour": rng.choice(["red", "<b>", 'say "or"'], n_rows),
            "smoker": pd.array(rng.random(n_rows) < 0.5, dtype="boolean"),
            "width": rng.normal(size=n_rows).round(2),
            "depth": rng.normal(size=n_rows).round(2),
            "dose (mg)": rng.integers(4, size=n_rows).astype(float),
            "grade": pd.Categorical(rng.integers(1, 4, size=n_rows)),
        }
    )
    y = np.where(X["width"] * X["depth"] > 0, "high", "low").astype(object)
    y[(X["colour"] == "red") & X["smoker"].astype(bool)] = "other"
    return X.mask(rng.random(X.shape) < 0.04), pd.Series(y, dtype="category", name="risk")
