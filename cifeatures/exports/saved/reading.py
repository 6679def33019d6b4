"""A model from JSON. The schema checks each field's type; this checks that the fields agree."""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from math import inf
from typing import Any

import msgspec
import numpy as np

from cifeatures.data.attributes import Binned, Codes, Discrete, Nominal, Numeric, Value
from cifeatures.errors import DataError
from cifeatures.exports.model import Model, Settings
from cifeatures.exports.saved import schema
from cifeatures.features.cells import all_cells, distinct_cells
from cifeatures.features.expressions import (
    And,
    Compare,
    Count,
    Expression,
    Is,
    Not,
    Or,
    Table,
    XOfN,
)
from cifeatures.features.feature import Feature
from cifeatures.features.representation import Representation
from cifeatures.trees.tree import Tree

_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class _DamageError(Exception):
    pass


def model_from_json(content: bytes) -> Model:
    content = content.removeprefix(BOM_UTF8)
    if len(content) > schema.MAX_BYTES:
        raise DataError(f"A saved model has at most {schema.MAX_BYTES // 10**6} MB; this has more.")
    if schema.FORMAT.encode() not in content:
        raise DataError(
            "This is not a model saved by cifeatures. Choose the JSON file that was written by "
            "`cifeatures construct --save`, by save_model or by the dashboard."
        )
    try:
        header = msgspec.json.decode(content, type=schema.Header)
        _require(header.format == schema.FORMAT, f'its format is not "{schema.FORMAT}"')
        if header.version > schema.VERSION:
            raise DataError(
                f"This model was saved in version {header.version} of the format, and this release "
                f"reads up to version {schema.VERSION}. Upgrade cifeatures to open it."
            )
        return _model(msgspec.json.decode(content, type=schema.Model))
    except (*_UNREADABLE, _DamageError) as error:
        raise DataError(
            f"This saved model is damaged ({error!s:.300}). Use another copy, or save it again."
        ) from error


def _model(saved: schema.Model) -> Model:
    representation = Representation(tuple(saved.kept), tuple(map(_feature, saved.features)))
    _require_distinct(representation.names, "column names")
    tree = _tree(saved.tree)
    tested = {attribute.name for attribute in tree.attributes}
    _require(tested <= set(representation.names), "the tree tests a column that is not kept")
    settings = _settings(saved.method.settings), _settings(saved.tree.settings)
    data = saved.data
    return Model(representation, tree, saved.method.name, *settings, data.name, data.target)


def _feature(saved: schema.Feature) -> Feature:
    _require_distinct([one.name for one in saved.attributes], f"attributes of {saved.name}")
    attributes = {one.name: _attribute(one) for one in saved.attributes}
    outputs, classes = _values(saved.outputs), _values(saved.training.classes)
    may_have_more = isinstance(saved.expression, schema.Table | schema.XOfN)
    _require(may_have_more or len(outputs) == 2, f"{saved.name} should have two outputs")
    expression = _expression(saved.expression, attributes, n_outputs=len(outputs))
    _require(len(expression.inputs) == len(attributes), f"{saved.name} ignores an attribute")

    cells, counts = _cells(saved.training.cells, attributes.values()), saved.training.counts
    _require(len(counts) == len(cells) * len(classes), f"the counts of {saved.name} do not fit")
    position = {name: place for place, name in enumerate(attributes)}
    cells = cells[:, [position[attribute.name] for attribute in expression.inputs]]
    by_class = np.array(counts, dtype=np.int64).reshape(-1, len(classes))
    return Feature(saved.name, expression, classes, cells, by_class, outputs, saved.evidence)


def _expression(
    whole: schema.Expression, attributes: Mapping[str, Discrete], n_outputs: int
) -> Expression:
    have_text = {
        name
        for name, one in attributes.items()
        if isinstance(one, Nominal) and any(isinstance(value, str) for value in one.values)
    }

    def named(name: str) -> Any:
        _require(name in attributes, f"an expression reads {name!r}, which is not described")
        return attributes[name]

    def build(saved: schema.Expression, depth: int) -> Expression:
        _require(depth <= schema.MAX_DEPTH, "an expression is nested too deeply")
        match saved:
            case schema.Is(name, levels):
                _require(max(levels, default=0) < named(name).n_levels, "a level is out of range")
                return Is(named(name), frozenset(levels))
            case schema.Compare(left, operator, right):
                nominals = {name for name in (left, right) if isinstance(named(name), Nominal)}
                _require(len(nominals) == 2, "a comparison needs two nominal attributes")
                _require("<" not in operator or not nominals & have_text, "only numbers have order")
                return Compare(named(left), operator, named(right))
            case schema.Not(part):
                return Not(build(part, depth + 1))
            case schema.And(parts):
                return And(tuple(build(part, depth + 1) for part in parts))
            case schema.Or(parts):
                return Or(tuple(build(part, depth + 1) for part in parts))
            case schema.Count(counts, parts):
                _require(max(counts, default=0) <= len(parts), "a count is out of range")
                return Count(tuple(build(part, depth + 1) for part in parts), frozenset(counts))
            case schema.XOfN(parts):
                _require(depth == 1, "an x_of_n is part of another expression")
                _require(n_outputs == len(parts) + 1, "an x_of_n lacks an output for each count")
                return XOfN(tuple(build(part, depth + 1) for part in parts))
            case schema.Table(names):
                _require_distinct(names, "attributes of a table")
                return _table(saved, tuple(map(named, names)), n_outputs if depth == 1 else 2)

    return build(whole, depth=1)


def _table(saved: schema.Table, attributes: tuple[Discrete, ...], n_outputs: int) -> Table:
    if saved.cells is None:
        shape = [attribute.n_levels for attribute in attributes]
        _require(schema.may_imply_cells(shape), "so large a table must list its cells")
        cells = all_cells(attributes)
    else:
        cells = _cells(saved.cells, attributes)
    _require(len(cells) == len(saved.outputs), "a table does not have an output for each cell")
    _require(max([saved.default, *saved.outputs]) < n_outputs, "a table has an unknown output")
    outputs = np.array(saved.outputs, dtype=bool if n_outputs == 2 else np.int32)
    return Table(attributes, cells, outputs, saved.default)


def _cells(levels: list[int], attributes: Collection[Discrete]) -> Codes:
    _require(len(levels) % len(attributes) == 0, "a list of cells is cut short")
    cells = np.array(levels, dtype=np.int32).reshape(-1, len(attributes))
    in_range = cells < [attribute.n_levels for attribute in attributes]
    _require(bool(in_range.all()), "a cell has a level that its attribute lacks")
    _require(len(distinct_cells(cells)) == len(cells), "a cell is listed twice")
    return cells


def _tree(saved: schema.Tree) -> Tree:
    _require_distinct([one.name for one in saved.attributes], "attributes of the tree")
    attributes, classes = tuple(map(_attribute, saved.attributes)), _values(saved.classes)
    position = {attribute.name: place for place, attribute in enumerate(attributes)}
    rows = []
    for node in saved.nodes:
        _require(node.test is None or node.test in position, "a node tests an unknown attribute")
        test = -1 if node.test is None else position[node.test]
        is_cut = test >= 0 and isinstance(attributes[test], Numeric)
        _require(is_cut == (node.threshold is not None), "a node's threshold does not fit its test")
        _require(len(node.weights) == len(classes), "a node does not have a weight for each class")
        parent, branch = (-1 if link is None else link for link in (node.parent, node.branch))
        rows.append((parent, branch, test, node.threshold or 0.0, node.weights))
    try:
        return Tree(attributes, classes, *map(np.array, zip(*rows, strict=True)))
    except DataError as error:
        raise _DamageError("its nodes do not form a tree") from error


def _attribute(saved: schema.Nominal | schema.Binned | schema.Numeric) -> Any:
    if isinstance(saved, schema.Nominal):
        return Nominal(saved.name, _values(saved.values))
    if isinstance(saved, schema.Binned):
        cuts = tuple(map(_value, saved.thresholds))
        _require(all(low < high for low, high in pairwise(cuts)), "thresholds do not rise")
        return Binned(saved.name, cuts)
    return Numeric(saved.name)


def _settings(saved: schema.Settings) -> Settings:
    return {name: _value(value) for name, value in saved.items()}


def _values(saved: Iterable[schema.Value]) -> tuple[Value, ...]:
    values = tuple(map(_value, saved))
    _require_distinct(values, "values in a list")
    return values


def _value(saved: schema.Value | None) -> Any:
    return saved.infinity * inf if isinstance(saved, schema.Infinity) else saved


def _require_distinct(items: Sequence[Value], what: str) -> None:
    _require(len(set(items)) == len(items), f"two {what} are the same")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise _DamageError(otherwise)
