"""A model from JSON. The schema checks each field's type; this checks that the fields agree."""

from codecs import BOM_UTF8

import msgspec
import numpy as np

from cifeatures.data.attributes import Numeric
from cifeatures.data.dataset import Reading
from cifeatures.errors import DataError
from cifeatures.exports.model import Model, Settings
from cifeatures.exports.saved import schema
from cifeatures.exports.saved.checks import (
    DamageError,
    read_attribute,
    read_value,
    read_values,
    require,
    require_distinct,
)
from cifeatures.exports.saved.features import read_feature
from cifeatures.exports.saved.scorecard import read_scorecard
from cifeatures.features.representation import Representation
from cifeatures.trees.tree import J48_MARGIN, Tree

_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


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
        require(header.format == schema.FORMAT, f'its format is not "{schema.FORMAT}"')
        if header.version > schema.VERSION:
            raise DataError(
                f"This model was saved in version {header.version} of the format, and this release "
                f"reads up to version {schema.VERSION}. Upgrade cifeatures to open it."
            )
        return _model(_migrated(msgspec.json.decode(content, type=schema.Model)))
    except (*_UNREADABLE, DamageError) as error:
        raise DataError(
            f"This saved model is damaged ({error!s:.300}). Use another copy, or save it again."
        ) from error


def _migrated(saved: schema.Model) -> schema.Model:
    """What a file of an earlier version left unsaid."""
    for feature in saved.features:  # any gap made a feature missing, and the tree expects that
        feature.needs_every_attribute |= saved.version == 1
    if saved.version < 3 and saved.data.reading and (learner := saved.tree or saved.scorecard):
        # Only the labels can tell whether `cut` or `positive` made the classes.
        made = (str(label).startswith(("<= ", "> ", "not ")) for label in learner.classes)
        saved.data.reading.classes_as_written = not any(made)
    return saved


def _model(saved: schema.Model) -> Model:
    features = tuple(map(read_feature, saved.features))
    representation = Representation(tuple(saved.kept), features, tuple(saved.edits or ()))
    require_distinct(representation.names, "column names")
    tree = _tree(saved.tree) if saved.tree else None
    card = read_scorecard(saved.scorecard) if saved.scorecard else None
    require(bool(tree or card), "it has neither a tree nor a scorecard")
    tested = {
        attribute.name for learner in (tree, card) if learner for attribute in learner.attributes
    }
    require(tested <= set(representation.names), "it tests a column that is not kept")
    settings = (
        _settings(saved.method.settings),
        _settings(saved.tree.settings if saved.tree else {}),
    )
    data = saved.data
    reading = Reading(**msgspec.structs.asdict(data.reading)) if data.reading else None
    return Model(
        representation, tree, saved.method.name, *settings, data.name, data.target, reading, card
    )


def _tree(saved: schema.Tree) -> Tree:
    require_distinct([attribute.name for attribute in saved.attributes], "attributes of the tree")
    attributes, classes = tuple(map(read_attribute, saved.attributes)), read_values(saved.classes)
    position = {attribute.name: place for place, attribute in enumerate(attributes)}
    rows = []
    for entry in saved.nodes:
        node = msgspec.convert(entry, schema.NodeList) if isinstance(entry, list) else entry
        require(node.test is None or node.test in position, "a node tests an unknown attribute")
        test = -1 if node.test is None else position[node.test]
        is_cut = test >= 0 and isinstance(attributes[test], Numeric)
        require(is_cut == (node.threshold is not None), "a node's threshold does not fit its test")
        require(len(node.weights) == len(classes), "a node does not have a weight for each class")
        require(max(node.weights) < 2**53, "a node has more rows than can be counted")
        parent, branch = (-1 if link is None else link for link in (node.parent, node.branch))
        threshold = 0.0 if node.threshold is None else node.threshold
        margin = J48_MARGIN if node.margin is msgspec.UNSET else node.margin
        rows.append((parent, branch, test, threshold, node.weights, margin))
    try:
        return Tree(attributes, classes, *map(np.array, zip(*rows, strict=True)))
    except DataError as error:
        raise DamageError("its nodes do not form a tree") from error


def _settings(saved: schema.Settings) -> Settings:
    return {name: read_value(value) for name, value in saved.items()}
