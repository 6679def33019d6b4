"""The colours of every chart, page and report: Okabe and Ito's set for colour-blind readers."""

POSITIVE, NEGATIVE = "#E69F00", "#2B8CCB"  # orange and a lightened blue, for either theme
FEATURE = "#9B6BD6"  # constructed features, and the search that finds them
NEUTRAL = "#8A8F98"
_FURTHER_CLASSES = ("#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#C9BD1F", NEUTRAL)


def class_colours(n_classes: int, positive: int = 1) -> list[str]:
    """A colour for each class, in order. `positive` is the position of the one shown in orange."""
    others = (NEGATIVE, *_FURTHER_CLASSES)
    colours = [others[position % len(others)] for position in range(n_classes - 1)]
    colours.insert(positive, POSITIVE)
    return colours
