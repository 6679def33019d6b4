"""Features with very wide tables, made small enough to save. Their outputs never change."""

from collections.abc import Sequence
from dataclasses import replace

from cifeatures.features.cells import MAX_FULL_TABLE, fullest_cells
from cifeatures.features.expressions import Table
from cifeatures.features.feature import DiscreteFeature, Feature

TRAINING_NUMBERS = 100_000  # that the wide features of one model may list between them


def count_numbers(features: Sequence[Feature]) -> int:
    """About how many numbers it takes to list the features' cells."""
    discrete = [feature for feature in features if isinstance(feature, DiscreteFeature)]
    tables = [feature.expression for feature in discrete if isinstance(feature.expression, Table)]
    n_training = sum(feature.seen_cells.size + feature.seen_counts.size for feature in discrete)
    return n_training + sum(table.cells.size + table.outputs.size for table in tables)


def shrunk(features: Sequence[Feature]) -> list[Feature]:
    """A wide feature has a cell for nearly every training row, and saving needs none of them."""
    wide = [f for f in features if isinstance(f, DiscreteFeature) and f.n_cells > MAX_FULL_TABLE]
    if count_numbers(wide) <= TRAINING_NUMBERS:
        return list(features)
    smaller = {feature.name: _shrunk(feature, TRAINING_NUMBERS // len(wide)) for feature in wide}
    return [smaller.get(feature.name, feature) for feature in features]


def _shrunk(feature: DiscreteFeature, n_numbers: int) -> DiscreteFeature:
    """Its table lists no cell that gives the default, and it counts only its fullest cells."""
    if isinstance(table := feature.expression, Table):
        differs = table.outputs != table.default
        table = replace(table, cells=table.cells[differs], outputs=table.outputs[differs])
    n_cells = n_numbers // (len(feature.inputs) + len(feature.classes))
    fullest = fullest_cells(feature.seen_counts.sum(axis=1), n_cells)
    cells, counts = feature.seen_cells[fullest], feature.seen_counts[fullest]
    return replace(feature, expression=table, seen_cells=cells, seen_counts=counts)
