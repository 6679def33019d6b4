"""The formula of a truth table. It needs no search, since the table defines its class."""

from dataclasses import replace
from itertools import product

import numpy as np

from cifeatures.data.dataset import Dataset
from cifeatures.errors import DataError
from cifeatures.features.cells import MAX_FULL_TABLE, all_cells, find_cells
from cifeatures.features.expressions import Table
from cifeatures.features.feature import BOOLEAN, DiscreteFeature, Feature
from cifeatures.features.notation import unused_name
from cifeatures.features.tabulating import filled_table

MAX_FILLINGS = 2**12  # don't-care fillings times cells, up to which every filling is tried


def exact_feature(data: Dataset) -> DiscreteFeature:
    """The feature that gives every row's class, from all rows: none is held out.

    Parameters
    ----------
    data : Dataset
        One that `is_exhaustive`. Combinations with no class are filled to keep the formula short.

    Returns
    -------
    DiscreteFeature
        Of two classes, it is 1 for the last. Otherwise it gives the class itself.

    Examples
    --------
    >>> exact_feature(read_dataset(b"a,b,y\\n0,0,0\\n0,1,1\\n1,0,1\\n1,1,0")).formula
    'odd(a, b)'
    """
    if not data.is_exhaustive or data.target_is_numeric:
        raise DataError(
            f"{data.name} has no exact formula. That needs a target of classes, and a row for "
            "each combination of the attributes' values, once."
        )
    feature = filled_table(unused_name("F1", data.X.columns), list(data.X.columns), data.X, data.y)
    table = feature.expression
    if (
        not isinstance(table, Table)
        or feature.outputs != BOOLEAN
        or feature.n_cells > MAX_FULL_TABLE
    ):
        return feature
    cells = all_cells(feature.inputs)
    is_free, outputs = find_cells(table.cells, cells) < 0, feature.output_codes(cells) == 1
    n_free = int(is_free.sum())
    can_try_all = 2**n_free * len(cells) <= MAX_FILLINGS
    candidates = []
    for filling in product((False, True), repeat=n_free if can_try_all else 1):
        outputs[is_free] = filling
        candidates.append(
            replace(feature, expression=Table(feature.inputs, cells, np.copy(outputs)))
        )
    return min(
        candidates,
        key=lambda candidate: (isinstance(candidate.simplified, Table), len(candidate.formula)),
    )


def has_short_formula(feature: Feature) -> bool:
    return isinstance(feature, DiscreteFeature) and not isinstance(feature.simplified, Table)


def describe_exact(data: Dataset, feature: Feature) -> str:
    """What `exact_feature(data)` says, as a sentence."""
    if not has_short_formula(feature):
        return f"No short formula gives {data.target} in every row, so it stays a table."
    return f"{data.target} is {data.y.sort_values().iloc[-1]} exactly when: {feature.formula}"
