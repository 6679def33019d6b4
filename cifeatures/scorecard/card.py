"""A fitted scorecard: terms that each give a row some points, which add up to its log-odds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.data.attributes import (
    MISSING,
    Binned,
    Nominal,
    Numeric,
    Value,
    plain_value,
)
from cifeatures.data.validation import require_columns
from cifeatures.features.expressions import Is, IsMissing
from cifeatures.features.gaps import encoded
from cifeatures.features.notation import column_text, value_text
from cifeatures.information import Floats
from cifeatures.scorecard.logistic import by_class, probabilities

Points = float | tuple[float, ...]  # a number for each class, if there are more than two


@dataclass(frozen=True)
class Slope:
    """How far a number lies above `low`, counting no further than `high`."""

    attribute: Nominal | Numeric  # a nominal one's values are numbers
    low: float
    high: float

    def text(self, step: int = 1) -> str:
        low, high = (value_text(plain_value(end)) for end in (self.low, self.high))
        per = "unit" if step == 1 else f"{step:,}"
        return f"{column_text(self.attribute.name)}, per {per} from {low} to {high}"

    def __str__(self) -> str:
        return self.text()


Variable = Is | IsMissing | Slope


def values_of(variable: Variable, X: pd.DataFrame) -> Floats:
    """1 or 0 for a test, or a slope's units. NaN where the column is missing."""
    attribute = variable.attribute
    if isinstance(variable, IsMissing):
        return 1.0 * (encoded(variable, X)[:, 0] == MISSING)
    cells: NDArray[Any] = attribute.encode(X[attribute.name])
    if isinstance(variable, Is):
        return np.where(cells == MISSING, np.nan, variable.evaluate({attribute.name: cells}))
    if isinstance(attribute, Nominal):
        cells = np.array([*attribute.values, np.nan], dtype=float)[cells]
    return cells.clip(variable.low, variable.high) - variable.low


@dataclass(frozen=True)
class Term:
    """One line of a scorecard: a test or a slope of one column, and its points.

    Attributes
    ----------
    formula : str
        Such as ``sex = "female"`` or ``age, per unit from 20 to 60``.
    points : float, or a tuple with a float for each class if there are more than two
        What a row gains in log-odds if the test holds, or for each unit of the slope.
    mean : float
        The test's or the slope's mean in training. It stands in for a missing value.
    """

    variable: Variable
    points: Points
    mean: float

    @property
    def formula(self) -> str:
        return str(self.variable)

    @property
    def column(self) -> str:
        return self.variable.attribute.name

    @property
    def step(self) -> int:
        """The units that its line on the card is for: +0.05 per 1,000 is easier than +0.00005."""
        step, largest = 1, np.abs(self.points).max()
        span = self.variable.high - self.variable.low if isinstance(self.variable, Slope) else 1
        while largest * step < 0.01 and 10 * step <= span:
            step *= 10
        return step

    @property
    def line(self) -> str:
        return self.variable.text(self.step) if isinstance(self.variable, Slope) else self.formula

    def points_for(self, X: pd.DataFrame) -> Floats:
        """(n_rows, n_outputs)"""
        return np.outer(np.nan_to_num(values_of(self.variable, X), nan=self.mean), self.points)

    def __repr__(self) -> str:
        return f"<Term {self.formula}: {points_text(self.points)}>"


@dataclass(frozen=True, repr=False)
class Scorecard:
    """With two classes, the points favour the second."""

    classes: tuple[Value, ...]
    base: Points  # what every row starts with
    terms: tuple[Term, ...]  # those of one column together, the column that matters most first

    @property
    def tested_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(term.column for term in self.terms))

    @property
    def attributes(self) -> tuple[Nominal | Numeric | Binned, ...]:
        return tuple({term.column: term.variable.attribute for term in self.terms}.values())

    @property
    def favoured(self) -> tuple[Value, ...]:
        """The class that each of a term's points is for."""
        return self.classes[1:] if len(self.classes) == 2 else self.classes

    def totals(self, X: pd.DataFrame) -> Floats:
        """(n_rows, n_outputs): each row's points, added up."""
        require_columns(X, self.tested_columns)
        totals = np.outer(np.ones(len(X)), self.base)
        for term in self.terms:
            totals += term.points_for(X)
        return totals

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        """(n_rows, n_classes), in the order of `classes`."""
        if len(self.classes) == 1:
            return np.ones((len(X), 1))
        return by_class(probabilities(self.totals(X)))

    def predict(self, X: pd.DataFrame) -> NDArray[Any]:
        return pd.Index(self.classes).to_numpy()[self.predict_proba(X).argmax(axis=1)]

    def renamed(self, names: Mapping[str, str]) -> "Scorecard":
        """With each column under its new name."""
        terms = []
        for term in self.terms:
            attribute: Any = replace(term.variable.attribute, name=names[term.column])
            terms.append(replace(term, variable=replace(term.variable, attribute=attribute)))
        return replace(self, terms=tuple(terms))

    def table(self, row: pd.DataFrame | None = None) -> pd.DataFrame:
        """A row a line, and a column of points for each favoured class.

        Given one `row` of data, they are the points that it gets.
        """
        points = [
            np.multiply(term.points, float(term.step)) if row is None else term.points_for(row)[0]
            for term in self.terms
        ]
        lines = ["Start with", *(term.line for term in self.terms)]
        numbers = [np.atleast_1d(line) for line in (self.base, *points)]
        return pd.DataFrame(numbers, index=lines, columns=list(self.favoured))

    def __str__(self) -> str:
        table = self.table().map(points_text).add_prefix("points for ")
        return table.to_string()

    def __repr__(self) -> str:
        return f"<Scorecard of {len(self.terms)} terms>"

    def _repr_svg_(self) -> str:
        """In a notebook."""
        from cifeatures.pictures.scorecard import card_svg  # which imports this module

        return card_svg(self, "class")


def as_points(weights: Iterable[float]) -> Points:
    points = tuple(map(float, weights))
    return points[0] if len(points) == 1 else points


def points_text(points: Points) -> str:
    """Two decimals, or three figures for a slope's small points."""
    if isinstance(points, tuple):
        return ", ".join(map(points_text, points))
    return f"{points:+.2f}" if points == 0 or abs(points) >= 0.1 else f"{points:+.3g}"
