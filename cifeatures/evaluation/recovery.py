"""How the features that a search found match the rule and the subsets of a known concept."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cifeatures.data.attributes import MISSING, Binned, Discrete, Nominal, is_numeric
from cifeatures.data.concepts import Concept, Subset
from cifeatures.data.reading import make_dataset
from cifeatures.data.samples import Sample
from cifeatures.features.feature import Feature
from cifeatures.features.gaps import encoded, settled_codes, tested_for_gaps
from cifeatures.features.parsing import FormulaError, parse_condition

MAX_CASES = 2**16  # on which features are compared with a rule; past that, they are drawn at random
SLIVER = 0.05  # the share of rows that may lie between a true threshold and its estimate


class Match(NamedTuple):
    true_subset: Subset
    feature: Feature | None  # the closest one, if any shares an attribute
    missed: Subset
    extra: Subset

    @property
    def exact(self) -> bool:
        return not self.missed and not self.extra


def match_subsets(true_subsets: Sequence[Subset], features: Sequence[Feature]) -> list[Match]:
    """Pair each true subset with the feature whose attributes overlap it most (Jaccard)."""
    return [_closest(subset, features) for subset in true_subsets]


def match_sample(sample: Sample, features: Sequence[Feature]) -> list[Match]:
    """`match_subsets`, for the sample's own subsets, unless the features are right another way.

    Logic comes first: features that amount to the true rule are right, however they group it.
    """
    if equivalent := equivalent_features(sample, features):
        return match_subsets([feature.attributes for feature in equivalent], equivalent)
    ways = decompositions(sample.concept) if sample.concept else [sample.subsets or ()]
    matched = (match_subsets(subsets, features) for subsets in ways)
    return max(matched, key=lambda matches: all(match.exact for match in matches))


def equivalent_features(sample: Sample, features: Sequence[Feature]) -> list[Feature]:
    """Features whose outputs settle the sample's rule on every combination of its columns' values.

    One feature does so if it is the rule, or its opposite. Each must span whole true subsets,
    since any rule is settled by its columns taken one by one.

    Returns
    -------
    list of Feature
        With none to spare. It is empty if there are none such, or the rule is known only in words.
    """
    subsets = [set(subset) for subset in sample.subsets or ()]
    columns = set().union(*subsets)

    def spans_subsets(feature: Feature) -> bool:
        read = set(feature.attributes)
        return read == set().union(*(subset for subset in subsets if subset <= read))

    def cover(some: Sequence[Feature]) -> bool:
        return {name for feature in some for name in feature.attributes} == columns

    kept = [feature for feature in features if feature.outputs and spans_subsets(feature)]
    if not kept or not cover(kept) or (cases := _cases(sample, kept)) is None:
        return []
    outputs = {feature: pd.factorize(feature.evaluate(cases))[0] for feature in kept}

    def settle(some: Sequence[Feature]) -> bool:
        return (
            cover(some) and cases.groupby([outputs[f] for f in some])["class"].nunique().max() == 1
        )

    if not settle(kept):
        return []
    for feature in sorted(kept, key=lambda feature: len(feature.attributes)):
        if settle(others := [other for other in kept if other is not feature]):
            kept = others
    return kept


def _cases(sample: Sample, features: Sequence[Feature]) -> pd.DataFrame | None:
    """Rows that differ in every way that the rule or the features can tell, and their class."""
    names = {name for feature in features for name in feature.attributes}
    if concept := sample.concept:
        space = {name: own if name in names else own[:1] for name, own in concept.space.items()}
        concept = replace(concept, space=space)
    else:
        try:
            concept = _concept_of_formula(sample, features)
        except FormulaError:
            return None
    is_small = prod(map(len, concept.space.values())) <= MAX_CASES
    cases = concept.all_rows() if is_small else concept.draw(MAX_CASES, np.random.default_rng(0))
    return cases[cases["class"] != MISSING]


def _concept_of_formula(sample: Sample, features: Sequence[Feature]) -> Concept:
    inferred, X = parse_condition(sample.answer).inputs, make_dataset(sample.read()).X
    attributes = [
        attribute if is_numeric(X[attribute.name]) else Nominal.of(X[attribute.name])
        for attribute in inferred
    ]
    rule = parse_condition(sample.answer, attributes)
    cuts = [
        attribute
        for feature in features
        for attribute in feature.inputs
        if isinstance(attribute, Binned)
    ]
    space = {
        attribute.name: _telling_values(
            X[attribute.name], attribute, [cut for cut in cuts if cut.name == attribute.name]
        )
        + [None] * (attribute.name in tested_for_gaps(rule))
        for attribute in attributes
    }
    return Concept(space, lambda rows: pd.Series(settled_codes(rule, encoded(rule, rows))), "", ())


def _telling_values(column: pd.Series, true: Discrete, found: Sequence[Binned]) -> list[Any]:
    """A value from each range that the thresholds leave, but for slivers of a true range."""
    column = column.dropna()
    ranges = column.groupby([attribute.encode(column) for attribute in (true, *found)]).agg(
        ["first", "size"]
    )
    widest = ranges["size"].groupby(level=0).transform("max")
    return ranges["first"][ranges["size"] >= widest.clip(upper=SLIVER * len(column))].tolist()


def decompositions(concept: Concept) -> list[tuple[Subset, ...]]:
    """The ways in which tables over subsets can rightly express a concept.

    In `A and (B or C)`, every cell of B's table holds both classes, and so does every cell of
    C's. MFE2/GA's rule for mixed cells makes such tables constant. Its right answer is A's
    subset, and one subset for `B or C`.

    Returns
    -------
    list of tuple of subsets
        The concept's own subsets; and if several have no pure cell, the same with those joined.
    """
    rows = concept.all_rows()
    mixed = [
        subset for subset in concept.subsets if rows.groupby([*subset])["class"].nunique().min() > 1
    ]
    if len(mixed) < 2:
        return [concept.subsets]
    joined = tuple(name for name in concept.space if any(name in subset for subset in mixed))
    return [
        concept.subsets,
        (*(subset for subset in concept.subsets if subset not in mixed), joined),
    ]


def _closest(subset: Subset, features: Sequence[Feature]) -> Match:
    def overlap(feature: Feature) -> float:
        return len({*subset} & {*feature.attributes}) / len({*subset, *feature.attributes})

    feature = max(filter(overlap, features), key=overlap, default=None)
    found = feature.attributes if feature else ()
    missed = tuple(name for name in subset if name not in found)
    return Match(subset, feature, missed, tuple(name for name in found if name not in subset))
