"""Tables made by hand: one filled from training rows, and one with some cells changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from cifeatures.data.attributes import Discrete, Value, plain_value
from cifeatures.data.binning import discretise
from cifeatures.data.validation import check_examples, require_columns
from cifeatures.errors import DataError
from cifeatures.features.cells import MAX_FULL_TABLE, all_cells
from cifeatures.features.expressions import Table
from cifeatures.features.feature import BOOLEAN, DiscreteFeature, Feature, tally_cells
from cifeatures.features.gaps import tested_for_gaps


def filled_table(
    name: str, columns: Sequence[str], X: pd.DataFrame, y: pd.Series, known: Sequence[Discrete] = ()
) -> DiscreteFeature:
    """A table over `columns`. Each cell gives the class that is most over-represented in it.

    The majority would not do: a feature that is only half of a concept may leave the rarer class
    in the minority everywhere. Of two classes, the one that sorts last gives 1. Ties and unseen
    cells go to the commonest class. A column among `known` keeps its bins.
    """
    if not columns:
        raise DataError("A feature needs at least one attribute. Choose some, or switch it off.")
    require_columns(X, columns)
    rows, labels, sorted_classes = check_examples(BaseEstimator(), X[list(columns)], y)
    classes = tuple(map(plain_value, sorted_classes))
    by_name = {attribute.name: attribute for attribute in (*discretise(rows, labels), *known)}
    inputs = tuple(by_name[column] for column in columns)
    codes = np.column_stack([attribute.encode(rows[attribute.name]) for attribute in inputs])
    cells, counts = tally_cells(codes, labels, len(classes))
    seen = (
        tally_cells(codes, labels, len(classes), gaps=True) if codes.min() < 0 else (cells, counts)
    )
    if len(cells) == 0:
        raise DataError(
            "No training row has a value for every one of these attributes. Leave out the emptiest."
        )
    sizes = counts.sum(axis=0)
    by_size = np.argsort(-sizes, kind="stable")
    winners = by_size[(counts / sizes.clip(min=1))[:, by_size].argmax(axis=1)]
    commonest = int(by_size[0])
    if len(classes) > 2:
        table = Table(inputs, cells, winners, commonest)
        return DiscreteFeature(name, table, classes, *seen, classes)
    positive = classes.index(plain_value(y.dropna().sort_values().iloc[-1]))
    table = Table(inputs, cells, winners == positive, commonest == positive)
    return DiscreteFeature(name, table, classes, *seen)


def has_editable_cells(feature: Feature) -> bool:
    """A table has a cell for each value, and so cannot stand for a test of `is missing`."""
    return (
        isinstance(feature, DiscreteFeature)
        and feature.n_cells <= MAX_FULL_TABLE
        and not tested_for_gaps(feature.expression)
    )


def with_outputs(feature: Feature, outputs: Mapping[int, Value]) -> DiscreteFeature:
    """`feature` with new `outputs` for some cells, given by their rows in its truth table.

    The rows with a gap, which come last, follow from the others.
    """
    if not (isinstance(feature, DiscreteFeature) and has_editable_cells(feature)):
        raise DataError(
            f"Only a table of at most {MAX_FULL_TABLE:,} cells, with no test of 'is missing', "
            f"can be edited cell by cell. Give {feature.name!r} other attributes first."
        )
    cells = all_cells(feature.inputs)
    before = feature.output_codes(cells)
    after = before.copy()
    for row, output in outputs.items():
        if row not in range(len(cells)) or output not in feature.outputs:
            raise DataError(
                f"Cell {row} of {feature.name!r} cannot give {output!r}. Its cells run from 0 to "
                f"{len(cells) - 1}, and its outputs are {list(feature.outputs)}."
            )
        after[row] = feature.outputs.index(output)
    if np.array_equal(before, after):
        return feature
    table = Table(feature.inputs, cells, after == 1 if feature.outputs == BOOLEAN else after)
    return replace(feature, expression=table, evidence=None, is_interaction=None)
