"""Small tables that several tests upload."""

import numpy as np
import pandas as pd

from cifeatures.data.concepts import MONKS_1

ROBOTS = MONKS_1.all_rows().sample(200, random_state=0)


def coin_flips(n_rows, n_columns, n_sides=2):
    codes = np.random.default_rng(0).integers(n_sides, size=(n_rows, n_columns))
    return pd.DataFrame(codes).add_prefix("c")


def shipwreck(n_rows):
    """Nearly everyone with a lifeboat's number lived, and nearly nobody else."""
    rng = np.random.default_rng(0)
    sex = rng.choice(["female", "male"], n_rows)
    lived = rng.random(n_rows) < np.where(sex == "female", 0.7, 0.2)
    boat = pd.Series(rng.choice(list("ABCDEFGHIJKL"), n_rows)).where(
        lived ^ (rng.random(n_rows) < 0.02)
    )
    age = rng.uniform(1, 80, n_rows).round(2)
    return pd.DataFrame({"sex": sex, "age": age, "boat": boat, "class": lived.astype(int)})
