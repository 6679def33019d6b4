"""A feature from its saved form, checking that its fields agree."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING, Codes, Discrete, Nominal, Numeric
from cifeatures.exports.saved import schema
from cifeatures.exports.saved.checks import (
    DamageError,
    read_attribute,
    read_values,
    require,
    require_distinct,
)
from cifeatures.features.arithmetic import (
    Arithmetic,
    Constant,
    Indicator,
    Number,
    Numbers,
    Operation,
)
from cifeatures.features.cells import all_cells, distinct_cells
from cifeatures.features.expressions import (
    And,
    Compare,
    Count,
    Expression,
    Is,
    IsMissing,
    Not,
    Or,
    Table,
    XOfN,
)
from cifeatures.features.feature import DiscreteFeature, Feature
from cifeatures.features.numeric import NumericFeature


def read_feature(saved: schema.Feature) -> Feature:
    name, training = saved.name, saved.training
    require_distinct([attribute.name for attribute in saved.attributes], f"attributes of {name}")
    attributes = {attribute.name: read_attribute(attribute) for attribute in saved.attributes}
    classes = read_values(training.classes)
    rest = saved.evidence, saved.needs_every_attribute, saved.is_interaction

    if isinstance(saved.expression, schema.Arithmetic):
        if saved.outputs is not None or not isinstance(training.bands, schema.Bands):
            raise DamageError(f"{name} is numeric, so it should have bands and no outputs")
        arithmetic = _arithmetic(saved.expression, attributes, depth=1)
        require(len(arithmetic.inputs) == len(attributes), f"{name} ignores an attribute")
        reads = tuple(attributes.values())
        rows = _rows(training.cells, reads)
        counts = _counts(training.counts, len(rows), len(classes))
        bands = read_attribute(schema.Binned(name, training.bands.thresholds))
        by_band = _counts(training.bands.counts, bands.n_levels, len(classes))
        return NumericFeature(name, arithmetic, reads, classes, rows, counts, bands, by_band, *rest)

    reads_numbers = any(isinstance(attribute, Numeric) for attribute in attributes.values())
    require(not reads_numbers, f"{name} reads a number that has no thresholds")
    outputs = read_values(saved.outputs or [])
    may_have_more = isinstance(saved.expression, schema.Table | schema.XOfN)
    require(may_have_more or len(outputs) == 2, f"{name} should have two outputs")
    expression = _expression(saved.expression, attributes, n_outputs=len(outputs))
    require(len(expression.inputs) == len(attributes), f"{name} ignores an attribute")
    position = {column: place for place, column in enumerate(attributes)}
    cells = _cells(training.cells, attributes.values())
    cells = cells[:, [position[attribute.name] for attribute in expression.inputs]]
    counts = _counts(training.counts, len(cells), len(classes))
    return DiscreteFeature(name, expression, classes, cells, counts, outputs, *rest)


def _arithmetic(saved: schema.Arithmetic, attributes: Mapping[str, Any], depth: int) -> Arithmetic:
    require(depth <= schema.MAX_DEPTH, "an expression is nested too deeply")
    match saved:
        case schema.Number(name):
            require(isinstance(attributes.get(name), Numeric), f"{name!r} is not numeric")
            return Number(attributes[name])
        case schema.Constant(value):
            return Constant(value)
        case schema.Indicator(name, levels):
            require(isinstance(attributes.get(name), Nominal), f"{name!r} is not nominal")
            require(max(levels, default=0) < attributes[name].n_levels, "a level is out of range")
            return Indicator(attributes[name], frozenset(levels))
        case schema.Operation(left, operator, right):
            first, second = (_arithmetic(side, attributes, depth + 1) for side in (left, right))
            return Operation(first, operator, second)


def _expression(
    whole: schema.Expression, attributes: Mapping[str, Discrete], n_outputs: int
) -> Expression:
    have_text = {
        name
        for name, attribute in attributes.items()
        if isinstance(attribute, Nominal)
        and any(isinstance(value, str) for value in attribute.values)
    }

    def named(name: str) -> Any:
        require(name in attributes, f"an expression reads {name!r}, which is not described")
        return attributes[name]

    def build(saved: schema.Expression, depth: int) -> Expression:
        require(depth <= schema.MAX_DEPTH, "an expression is nested too deeply")
        match saved:
            case schema.Is(name, levels):
                require(max(levels, default=0) < named(name).n_levels, "a level is out of range")
                return Is(named(name), frozenset(levels))
            case schema.IsMissing(name):
                return IsMissing(named(name))
            case schema.Compare(left, operator, right):
                nominals = {name for name in (left, right) if isinstance(named(name), Nominal)}
                require(len(nominals) == 2, "a comparison needs two nominal attributes")
                require("<" not in operator or not nominals & have_text, "only numbers have order")
                return Compare(named(left), operator, named(right))
            case schema.Not(part):
                return Not(build(part, depth + 1))
            case schema.And(parts):
                return And(tuple(build(part, depth + 1) for part in parts))
            case schema.Or(parts):
                return Or(tuple(build(part, depth + 1) for part in parts))
            case schema.Count(counts, parts):
                require(max(counts, default=0) <= len(parts), "a count is out of range")
                return Count(tuple(build(part, depth + 1) for part in parts), frozenset(counts))
            case schema.XOfN(parts):
                require(depth == 1, "an x_of_n is part of another expression")
                require(n_outputs == len(parts) + 1, "an x_of_n lacks an output for each count")
                return XOfN(tuple(build(part, depth + 1) for part in parts))
            case schema.Table(names):
                require_distinct(names, "attributes of a table")
                return _table(saved, tuple(map(named, names)), n_outputs if depth == 1 else 2)

    return build(whole, depth=1)


def _table(saved: schema.Table, attributes: tuple[Discrete, ...], n_outputs: int) -> Table:
    if saved.cells is None:
        shape = [attribute.n_levels for attribute in attributes]
        require(schema.may_imply_cells(shape), "so large a table must list its cells")
        cells = all_cells(attributes)
    else:
        cells = _cells(saved.cells, attributes)
    require(len(cells) == len(saved.outputs), "a table does not have an output for each cell")
    require(max([saved.default, *saved.outputs]) < n_outputs, "a table has an unknown output")
    outputs = np.array(saved.outputs, dtype=bool if n_outputs == 2 else np.int32)
    return Table(attributes, cells, outputs, saved.default)


def _cells(levels: Sequence[float | None], attributes: Collection[Discrete]) -> Codes:
    cells = np.nan_to_num(_rows(levels, attributes), nan=MISSING).astype(np.int32)
    require(len(distinct_cells(cells)) == len(cells), "a cell is listed twice")
    return cells


def _rows(flat: Sequence[float | None], attributes: Collection[Discrete | Numeric]) -> Numbers:
    require(len(flat) % len(attributes) == 0, "a list of cells is cut short")
    rows = np.array(flat, dtype=float).reshape(-1, len(attributes))
    for attribute, column in zip(attributes, rows.T, strict=True):
        if not isinstance(attribute, Numeric):
            is_level = (column >= 0) & (column < attribute.n_levels) & (column % 1 == 0)
            require(
                bool((is_level | np.isnan(column)).all()),
                "a cell has a level that its attribute lacks",
            )
    return rows


def _counts(flat: list[int], n_rows: int, n_classes: int) -> NDArray[np.int64]:
    require(len(flat) == n_rows * n_classes, "a feature's counts do not fit")
    return np.array(flat, dtype=np.int64).reshape(n_rows, n_classes)
