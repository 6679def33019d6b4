"""What the training rows show, as sentences with rates and the maps that go with them.

An interaction's sentence is about the rows furthest from both the overall rate and what adding up
predicts, which is the plain scorecard's mean probability for them. A column's is about its highest
and lowest levels, and is skipped if those could be chance. Of several classes, the rate shown is
of the one that the map tells most about.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import rel_entr

from cifeatures.data.attributes import is_numeric
from cifeatures.evaluation.axes import Axis
from cifeatures.evaluation.rates import RateMap, Rates
from cifeatures.features.expressions import And, Count, Expression, Is, Or, Table
from cifeatures.features.feature import DiscreteFeature, Feature
from cifeatures.information import adaptive_bits
from cifeatures.wording import counted, listed

MAX_COLUMNS, MAX_TESTS = 6, 5  # that one sentence names
MAX_RIVALS = 4  # features of one group whose own maps are tried
MAX_CELLS, AWKWARD = 18, 0.5  # a map of more cells, or of a feature's bare output, counts half
PRIOR_ROWS = 20  # at the overall rate, so that a level of few rows is seldom the highest
TWINS = 0.995  # two columns with this rank correlation are one measure in two units

Cells = NDArray[np.bool_]


class Finding(NamedTuple):
    """Some columns, a sentence on how the class varies with them, and the map that shows it."""

    columns: tuple[str, ...]
    sentence: str
    rates: RateMap
    features: tuple[Feature, ...] = ()  # none, if it is one column's own effect

    @property
    def title(self) -> str:
        return joined(self.columns)


def group_features(features: Sequence[Feature], X: pd.DataFrame) -> list[list[Feature]]:
    """Features go together if one has all the columns of another. The widest leads its group."""
    twin = _twins(X[list({name: 0 for feature in features for name in feature.attributes})])
    columns = {
        feature: {twin.get(name, name) for name in feature.attributes} for feature in features
    }
    groups: list[list[Feature]] = []
    for feature in sorted(features, key=lambda feature: -len(columns[feature])):
        home = next((group for group in groups if columns[feature] <= columns[group[0]]), None)
        if home is None:
            groups.append(home := [])
        home.append(feature)
    return sorted(groups, key=lambda group: min(map(features.index, group)))


def joint_finding(group: Sequence[Feature], rates: Rates) -> Finding:
    """Of the features' own maps and one over all their thresholds, the one that tells most."""
    columns = group[0].attributes
    maps: dict[RateMap, Feature | None] = {
        next(rates.of_feature(member, adds=True)): member for member in group[:MAX_RIVALS]
    }
    names = {feature.name for feature in group}
    awkward = [
        candidate
        for candidate in maps
        if candidate.sizes.size > MAX_CELLS or candidate.axes[0].name in names
    ]
    if len(group) > 1 or awkward:
        discrete = (member for member in group if isinstance(member, DiscreteFeature))
        tests = [test for feature in discrete for test in feature.simplified.tests]
        maps[rates.of_columns(columns, tests, adds=True)] = None
    best = max(
        maps, key=lambda candidate: bits_saved(candidate) * (AWKWARD if candidate in awkward else 1)
    )
    places = _single_cells(best) if not best.axes[0].derive or best.marked is None else {}
    if (feature := maps[best]) and best.marked is not None:
        places.setdefault(_condition(feature), best.marked)

    def surprise(place: str) -> float:
        """Largest where the rate departs from the overall one, and further than adding up does."""
        cells = places[place]
        from_all, from_added = (
            _z(best, cells, to) for to in (best.overall, best.rate(cells, True))
        )
        return min(abs(from_all), abs(from_added)) * np.sign(from_all * from_added)

    place = max(places, key=surprise)
    shown = replace(best, marked=places[place], mark="")
    return Finding(columns, describe_rate(shown, place), shown, tuple(group))


def column_finding(name: str, rates: Rates) -> Finding:
    """The levels of one column in which the class is most clearly commoner, and rarer."""
    tests = [term.variable for term in rates.card.terms if isinstance(term.variable, Is)]
    found = rates.of_columns([name], tests)
    places = _single_cells(found)

    def excess(place: str) -> float:
        n_rows = found.sizes[places[place]].sum()
        return (found.rate(places[place]) - found.overall) * n_rows / (n_rows + PRIOR_ROWS)

    low, high = min(places, key=excess), max(places, key=excess)
    found = replace(found, marked=places[high])
    where = low.removeprefix(f"{name} ")
    contrast = f" Where it {where}, that falls to {percent(found.rate(places[low]))}."
    return Finding((name,), describe_rate(found, high) + contrast * (low != high), found)


def strongest_columns(rates: Rates) -> list[str]:
    """The scorecard's columns, by the covariance of their points with the class (Pratt, 1987).

    Two columns that largely cancel each other have many points each, but come late here.
    """
    card, X = rates.card, rates.rows.X
    is_class = rates.y[:, None] == [rates.classes.index(label) for label in card.favoured]
    centred = is_class - is_class.mean(axis=0)
    shares = dict.fromkeys(card.tested_columns, 0.0)
    for term in card.terms:
        shares[term.column] += float((term.points_for(X) * centred).sum())
    return sorted((name for name in shares if shares[name] > 0), key=lambda name: -shares[name])


def describe_feature(feature: Feature, rates: RateMap) -> str:
    """The rate where a yes-or-no feature holds. `rates` is its own map."""
    if rates.marked is None or not rates.sizes[rates.marked].any():
        return ""
    return describe_rate(rates, _condition(feature))


def describe_rate(rates: RateMap, place: str) -> str:
    """`place` is the marked cells in words."""
    cells = rates.marked
    assert cells is not None
    sentence = (
        f"Where {place}, {rates.outcome} in {percent(rates.rate(cells))} of "
        f"{counted(rates.sizes[cells].sum(), 'row')}, against {percent(rates.overall)} overall."
    )
    if rates.added is not None:
        sentence += f" Adding up would predict {percent(rates.rate(cells, added=True))}."
    return sentence


def describe_gaps(rates: RateMap) -> str:
    return f"Gaps leave out {counted(rates.n_left_out, 'row')}." if rates.n_left_out else ""


def bits_saved(rates: RateMap) -> float:
    """In saying which rows have the shown class. Below 0, the map could be chance."""
    cells = rates.against_rest.reshape(-1, 2)
    return float(adaptive_bits(cells.sum(axis=0)) - adaptive_bits(cells).sum())


def crossed(names: Sequence[str]) -> str:
    """As statisticians write an interaction, which keeps several sets of columns apart."""
    return " × ".join(names) if len(names) <= MAX_COLUMNS else joined(names)


def joined(names: Sequence[str]) -> str:
    if 1 < len(names) <= MAX_COLUMNS:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    return listed(names, MAX_COLUMNS)


def percent(rate: float) -> str:
    """With a decimal near either end, where rounding would claim "never" or "always"."""
    if 0 < min(rate, 1 - rate) <= 0.005:
        return f"{np.clip(rate, 0.001, 0.999):.1%}"
    return f"{rate:.0%}"


def _single_cells(rates: RateMap) -> dict[str, Cells]:
    """Each cell in words -> that cell."""
    numbers = np.arange(rates.sizes.size).reshape(rates.sizes.shape)
    return {
        " and ".join(
            f"{axis.name} is {axis.describe(axis.levels[level])}"
            for axis, level in zip(rates.axes, cell, strict=True)
        ): numbers == number
        for cell, number in np.ndenumerate(numbers)
    }


def _condition(feature: Feature) -> str:
    if isinstance(feature, DiscreteFeature) and feature.n_tests <= MAX_TESTS:
        formula = feature.simplified
        if not any(isinstance(test, Table) for test in formula.tests):
            return _in_words(formula)
    return f"{feature.name} holds"


def _in_words(expression: Expression, is_inner: bool = False) -> str:
    if isinstance(expression, Is) and 0 < len(expression.codes) < expression.attribute.n_levels:
        attribute = expression.attribute
        return f"{attribute.name} is {Axis(attribute, ()).describe(expression.codes)}"
    if isinstance(expression, And | Or):
        word = " and " if isinstance(expression, And) else " or "
        text = word.join(_in_words(part, is_inner=True) for part in expression.parts)
        return f"({text})" if is_inner else text
    if isinstance(expression, Count):
        parts = "; ".join(map(_in_words, expression.parts))
        if expression.wording not in ("odd", "even"):
            return f"{str(expression).partition(' of (')[0]} of ({parts}) hold"
        if len(expression.parts) > 2:
            return f"an {expression.wording} number of ({parts}) hold"
        is_odd = expression.wording == "odd"
        return f"just one of ({parts}) holds" if is_odd else f"both or neither of ({parts}) hold"
    return str(expression)


def _z(rates: RateMap, cells: Cells, expected: float) -> float:
    """How far these cells' rate lies from `expected`: the signed root of the deviance."""
    rate, expected = rates.rate(cells), float(np.clip(expected, 1e-6, 1 - 1e-6))
    divergence = max(rel_entr(rate, expected) + rel_entr(1 - rate, 1 - expected), 0)
    return float(np.sign(rate - expected) * np.sqrt(2 * rates.sizes[cells].sum() * divergence))


def _twins(X: pd.DataFrame) -> dict[str, str]:
    """Each numeric column -> the first that it all but repeats, such as minutes and their price."""
    ranks = X[[name for name in X.columns if is_numeric(X[name])]].head(5000).rank()
    alike = ranks.corr().abs() > TWINS
    return {name: str(alike[name].idxmax()) for name in alike.columns if alike[name].any()}
