"""How the subsets that a search found match those that a concept was built from."""

from collections.abc import Sequence
from typing import NamedTuple

from cifeatures.data.concepts import Concept, Subset
from cifeatures.data.samples import Sample
from cifeatures.features.feature import Feature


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
    """`match_subsets`, for the sample's own subsets, unless the features fit another right way."""
    ways = decompositions(sample.concept) if sample.concept else [sample.subsets or ()]
    matched = (match_subsets(subsets, features) for subsets in ways)
    return max(matched, key=lambda matches: all(match.exact for match in matches))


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
    mixed = [one for one in concept.subsets if rows.groupby([*one])["class"].nunique().min() > 1]
    if len(mixed) < 2:
        return [concept.subsets]
    joined = tuple(name for name in concept.space if any(name in one for one in mixed))
    return [concept.subsets, (*(one for one in concept.subsets if one not in mixed), joined)]


def _closest(subset: Subset, features: Sequence[Feature]) -> Match:
    def overlap(feature: Feature) -> float:
        return len({*subset} & {*feature.attributes}) / len({*subset, *feature.attributes})

    feature = max(filter(overlap, features), key=overlap, default=None)
    found = feature.attributes if feature else ()
    missed = tuple(name for name in subset if name not in found)
    return Match(subset, feature, missed, tuple(name for name in found if name not in subset))
