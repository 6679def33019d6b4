"""A scorecard from its saved form, checking that its fields agree."""

from typing import Any

from cifeatures.data.attributes import Binned, Numeric
from cifeatures.exports.saved import schema
from cifeatures.exports.saved.checks import read_attribute, read_values, require
from cifeatures.features.arithmetic import LARGEST
from cifeatures.features.expressions import Is, IsMissing
from cifeatures.scorecard.card import Points, Scorecard, Slope, Term, Variable, as_points


def read_scorecard(saved: schema.Scorecard) -> Scorecard:
    classes = read_values(saved.classes)

    def points(numbers: list[float]) -> Points:
        n_outputs = len(classes) if len(classes) > 2 else 1
        require(len(numbers) == n_outputs, "the scorecard's points do not fit its classes")
        require(max(map(abs, numbers)) < 1e250, "the scorecard's points are too large to add")
        return as_points(numbers)

    terms = tuple(Term(_variable(term), points(term.points), term.mean) for term in saved.terms)
    require(all(abs(term.mean) <= 2 * LARGEST for term in terms), "a term's mean is too large")
    return Scorecard(classes, points(saved.base), terms)


def _variable(term: schema.Term) -> Variable:
    attribute: Any = read_attribute(term.attribute)
    require(term.variable.attribute == attribute.name, "a term reads another attribute")
    match term.variable:
        case schema.Is(_, levels):
            require(not isinstance(attribute, Numeric), "a term tests a number with no thresholds")
            require(max(levels, default=0) < attribute.n_levels, "a level is out of range")
            return Is(attribute, frozenset(levels))
        case schema.Slope(_, low, high):
            has_text = str in map(type, getattr(attribute, "values", ()))
            require(not (has_text or isinstance(attribute, Binned)), "a slope needs numbers")
            require(-2 * LARGEST <= low < high <= 2 * LARGEST, "a slope's ends do not rise")
            return Slope(attribute, low, high)
    return IsMissing(attribute)
