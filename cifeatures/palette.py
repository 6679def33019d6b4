"""The colours of every chart and report, after Okabe and Ito's set for colour-blind readers."""

from collections.abc import Hashable, Sequence
from itertools import cycle
from typing import TypeVar

POSITIVE, NEGATIVE = "#E69F00", "#2B8CCB"  # orange and a lightened blue, for either theme
FEATURE = "#9468D2"  # constructed features, and the search that finds them
NEUTRAL = "#8A8F98"
GREEN = "#009E73"
_OTHER_CLASSES = (NEGATIVE, GREEN, "#CC79A7", "#D55E00", "#56B4E9", "#C9BD1F", NEUTRAL)

Label = TypeVar("Label", bound=Hashable)


def class_colours(classes: Sequence[Label], positive: Label | None = None) -> dict[Label, str]:
    """A colour for each class. The positive one, by default the last, is orange."""
    positive = classes[-1] if positive is None else positive
    others = cycle(_OTHER_CLASSES)
    return {label: POSITIVE if label == positive else next(others) for label in classes}
