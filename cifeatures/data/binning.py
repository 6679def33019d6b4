"""Making every column discrete, from training rows alone."""

import numpy as np
import pandas as pd

from cifeatures.data.attributes import Binned, Codes, Discrete, Nominal, is_numeric

MAX_CODES = 10  # a numeric column with at most this many whole numbers is taken as codes


def discretise(X: pd.DataFrame, y: Codes) -> tuple[Discrete, ...]:
    """A discrete attribute for each column, holding only values that these rows have."""
    attributes: list[Discrete] = []
    for name, column in X.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.remove_unused_categories()
        if not is_numeric(column) or (
            column.nunique() <= MAX_CODES and (column.dropna() % 1 == 0).all()
        ):
            attributes.append(Nominal.of(column))
        else:
            attributes.append(Binned(str(name), (float(np.nanmedian(column)),)))
    return tuple(attributes)
