"""A model as JSON."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from math import inf
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import astuple

from cifeatures.data.attributes import MISSING, Binned, Nominal, Numeric, plain_value
from cifeatures.errors import DataError
from cifeatures.exports.model import Model, Settings
from cifeatures.exports.saved import schema
from cifeatures.exports.saved.reading import model_from_json
from cifeatures.exports.saved.shrinking import count_numbers, shrunk
from cifeatures.features.arithmetic import Arithmetic, Constant, Indicator, Number, Operation
from cifeatures.features.cells import all_cells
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
from cifeatures.scorecard.card import Scorecard, Slope
from cifeatures.trees.tree import Tree

MAX_NAMED_NODES = 1000  # a larger tree's nodes are lists, which take a third of the room


def model_to_json(model: Model) -> bytes:
    """What this gives has been opened once, so it will open again."""
    features = shrunk(model.features)
    fits = 2 * count_numbers(features) <= schema.MAX_BYTES  # a digit and a comma each, at best
    content = _written(model, features) if fits else b""
    if not 0 < len(content) <= schema.MAX_BYTES:
        raise DataError(
            f"This model would take more than the {schema.MAX_BYTES // 10**6} MB that a saved "
            "model may. Fit it on fewer rows or columns."
        )
    try:
        model_from_json(content)
    except DataError as error:
        raise DataError(f"This model cannot be saved: {error.__cause__!s:.300}.") from error
    return content


def _written(model: Model, features: Sequence[Feature]) -> bytes:
    reading = schema.Reading(**asdict(model.reading)) if model.reading else msgspec.UNSET
    saved = schema.Model(
        format=schema.FORMAT,
        version=schema.VERSION,
        data=schema.Data(model.data_name, model.target, reading),
        method=schema.Method(model.method, _settings(model.settings)),
        kept=list(model.representation.kept),
        features=[_feature(feature) for feature in features],
        tree=_tree(model.tree, model.tree_settings) if model.tree else None,
        scorecard=_scorecard(model.card) if model.card else msgspec.UNSET,
        edits=list(model.representation.edits) or msgspec.UNSET,
    )
    return (_laid_out(msgspec.to_builtins(saved)) + "\n").encode(errors="replace")


def _feature(feature: Feature) -> schema.Feature:
    if not isinstance(feature, DiscreteFeature | NumericFeature):
        raise TypeError(f"The saved format has no form for {type(feature).__name__}.")
    flat = feature.seen_cells.ravel()
    is_gap = np.isnan(flat) if isinstance(feature, NumericFeature) else flat == MISSING
    cells: list[Any] = (np.where(is_gap, np.array(None), flat) if is_gap.any() else flat).tolist()
    training = schema.Training(
        _values(feature.classes), cells, feature.seen_counts.ravel().tolist()
    )
    expression: schema.Expression | schema.Arithmetic
    if isinstance(feature, NumericFeature):
        expression, by_band = _arithmetic(feature.expression), feature.band_counts.ravel().tolist()
        training.bands = schema.Bands(_values(feature.bands.thresholds), by_band)
    else:
        expression = _expression(feature.expression)
    has_evidence = feature.evidence is not None and np.isfinite(feature.evidence)
    return schema.Feature(
        name=feature.name,
        formula=feature.formula,
        attributes=[_attribute(attribute) for attribute in feature.inputs],
        outputs=_values(feature.outputs) or None,
        expression=expression,
        evidence=_value(feature.evidence) if has_evidence else None,
        training=training,
        needs_every_attribute=feature.needs_every_attribute,
        is_interaction=feature.is_interaction,
    )


def _arithmetic(expression: Arithmetic) -> schema.Arithmetic:
    match expression:
        case Number(attribute):
            return schema.Number(attribute.name)
        case Constant(value):
            return schema.Constant(float(value))
        case Indicator(attribute, codes):
            return schema.Indicator(attribute.name, sorted(map(int, codes)))
        case Operation(left, operator, right):
            return schema.Operation(_arithmetic(left), operator, _arithmetic(right))  # type: ignore[arg-type]
    raise TypeError(f"The saved format has no form for {type(expression).__name__}.")


def _expression(expression: Expression) -> schema.Expression:
    match expression:
        case Is(attribute, codes):
            return schema.Is(attribute.name, sorted(map(int, codes)))
        case IsMissing(attribute):
            return schema.IsMissing(attribute.name)
        case Compare(left, operator, right):
            return schema.Compare(left.name, operator, right.name)  # type: ignore[arg-type]
        case Not(part):
            return schema.Not(_expression(part))
        case And(parts):
            return schema.And([_expression(part) for part in parts])
        case Or(parts):
            return schema.Or([_expression(part) for part in parts])
        case Count(parts, counts):
            return schema.Count(sorted(map(int, counts)), [_expression(part) for part in parts])
        case XOfN(parts):
            return schema.XOfN([_expression(part) for part in parts])
        case Table(attributes, cells, outputs, default):
            is_small = schema.may_imply_cells([attribute.n_levels for attribute in attributes])
            is_implied = is_small and np.array_equal(cells, all_cells(attributes))
            return schema.Table(
                attributes=[attribute.name for attribute in attributes],
                cells=None if is_implied else cells.ravel().tolist(),
                outputs=outputs.astype(int).tolist(),
                default=int(default),
            )
    raise TypeError(f"The saved format has no form for {type(expression).__name__}.")


def _tree(tree: Tree, settings: Settings) -> schema.Tree:
    nodes: list[Any] = []
    arrays = tree.parents, tree.branches, tree.tests, tree.thresholds, tree.counts, tree.margins
    rows = zip(*(array.tolist() for array in arrays), strict=True)
    for parent, branch, test, threshold, weights, margin in rows:
        attribute = tree.attributes[test] if test >= 0 else None
        nodes.append(
            schema.Node(
                parent=parent if parent >= 0 else None,
                branch=branch if parent >= 0 else None,
                test=attribute.name if attribute else None,
                threshold=threshold if isinstance(attribute, Numeric) else None,
                weights=_values(map(plain_value, weights)),
                margin=margin if isinstance(attribute, Numeric) else msgspec.UNSET,
            )
        )
    if len(nodes) > MAX_NAMED_NODES:
        nodes = [[field for field in astuple(node) if field is not msgspec.UNSET] for node in nodes]
    tested = set(tree.tested_columns)  # the values of the other columns need not be given away
    attributes = [
        _attribute(attribute) for attribute in tree.attributes if attribute.name in tested
    ]
    return schema.Tree(_settings(settings), _values(tree.classes), attributes, nodes)


def _scorecard(card: Scorecard) -> schema.Scorecard:
    terms = []
    for term in card.terms:
        tested: Any = term.variable
        variable: Any = (
            schema.Slope(term.column, tested.low, tested.high)
            if isinstance(tested, Slope)
            else _expression(tested)
        )
        points = np.atleast_1d(term.points).tolist()
        terms.append(schema.Term(_attribute(tested.attribute), variable, points, term.mean))
    return schema.Scorecard(_values(card.classes), np.atleast_1d(card.base).tolist(), terms)


def _attribute(attribute: Nominal | Binned | Numeric) -> Any:
    if isinstance(attribute, Nominal):
        return schema.Nominal(attribute.name, _values(attribute.values))
    if isinstance(attribute, Binned):
        return schema.Binned(attribute.name, _values(attribute.thresholds))
    return schema.Numeric(attribute.name)


def _settings(settings: Settings) -> schema.Settings:
    return {name: _value(value) for name, value in settings.items()}


def _values(values: Iterable[Any]) -> list[Any]:
    return [_value(value) for value in values]


def _value(value: Any) -> Any:
    if value in (inf, -inf):
        return schema.Infinity(1 if value > 0 else -1)
    return value.item() if isinstance(value, np.generic) else value


def _laid_out(item: Any, indent: str = "") -> str:
    """Indented JSON, except that a list of plain values, or a small object, takes one line."""
    inner = indent + "  "
    if isinstance(item, dict):
        parts = [f"{json.dumps(key)}: {_laid_out(value, inner)}" for key, value in item.items()]
        opening, closing = "{", "}"
    elif isinstance(item, list) and item and isinstance(item[0], dict):
        parts, opening, closing = [_laid_out(element, inner) for element in item], "[", "]"
    elif isinstance(item, list) and len(item) > MAX_NAMED_NODES and not isinstance(item[0], str):
        return msgspec.json.encode(item).decode()  # with no spaces
    else:
        return json.dumps(item, ensure_ascii=False, allow_nan=False)
    if len(indent) + sum(len(part) + 2 for part in parts) <= 100:
        return opening + ", ".join(parts) + closing
    return f"{opening}\n" + ",\n".join(inner + part for part in parts) + f"\n{indent}{closing}"
