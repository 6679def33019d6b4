"""How the subsets that a search found match those that a concept was built from."""

from collections.abc import Sequence
from typing import NamedTuple

from cifeatures.data.concepts import Subset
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


def _closest(subset: Subset, features: Sequence[Feature]) -> Match:
    def overlap(feature: Feature) -> float:
        return len({*subset} & {*feature.attributes}) / len({*subset, *feature.attributes})

    feature = max(filter(overlap, features), key=overlap, default=None)
    found = feature.attributes if feature else ()
    missed = tuple(name for name in subset if name not in found)
    return Match(subset, feature, missed, tuple(name for name in found if name not in subset))
