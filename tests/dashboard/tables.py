"""Small tables that several tests upload."""

import numpy as np
import pandas as pd

from cifeatures.data.concepts import MONKS_1

ROBOTS = MONKS_1.all_rows().sample(200, random_state=0)


def coin_flips(n_rows, n_columns, n_sides=2):
    codes = np.random.default_rng(0).integers(n_sides, size=(n_rows, n_columns))
    return pd.DataFrame(codes).add_prefix("c")
