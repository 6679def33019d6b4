"""The scorecard as a scikit-learn classifier."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cifeatures.blas import one_blas_thread
from cifeatures.data.attributes import Codes, Value, plain_value
from cifeatures.data.binning import rows_by_turns
from cifeatures.data.groups import find_copies
from cifeatures.data.validation import check_examples, check_row_weights, check_rows
from cifeatures.errors import DataError
from cifeatures.information import Floats
from cifeatures.scorecard.card import Scorecard, Slope, Term, Variable, as_points, values_of
from cifeatures.scorecard.logistic import Regression
from cifeatures.scorecard.selection import MAX_TERMS, select_terms

MAX_ROWS, MAX_ROWS_TIMES_CLASSES = 20_000, 200_000  # that the choice of terms looks at


class ScorecardClassifier(ClassifierMixin, BaseEstimator):
    """A short additive model: points for a few tests and slopes add up to a row's log-odds.

    It is a logistic regression whose terms are chosen stepwise, each from one column, and whose
    weights are shrunk as far as the data warrant. It cannot express an interaction unless a
    feature does that for it.

    Parameters
    ----------
    max_terms : int, default 40
        The most lines that the card may have. It usually stops well short of this.

    Attributes
    ----------
    terms_ : list of Term
        The card's lines, each with a `formula` and its `points`.
    intercept_ : float, or a tuple with a float for each class if there are more than two
        The points that every row starts with.
    card_ : Scorecard
        The whole card. It prints as a table.
    classes_ : ndarray of shape (n_classes,)
        Sorted. With two classes, points favour the second.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"smoker": ["yes", "no"] * 50, "age": range(100)})
    >>> model = ScorecardClassifier().fit(X, X["smoker"] == "yes")
    >>> [term.formula for term in model.terms_]
    ['smoker = "yes"']
    """

    card_: Scorecard
    classes_: NDArray[Any]
    _columns: list[str]

    def __init__(self, max_terms: int = MAX_TERMS) -> None:
        self.max_terms = max_terms

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose the terms and their points. A row of weight 2 counts as that row twice."""
        if not isinstance(self.max_terms, Integral) or self.max_terms < 0:
            raise DataError(f"max_terms must be a whole number from 0 up, not {self.max_terms!r}.")
        frame, codes, self.classes_ = check_examples(self, X, y)
        self._columns = frame.columns.tolist()
        weights = np.ones(len(codes))
        if sample_weight is not None:
            weights = check_row_weights(sample_weight, y)
        if not weights.all():
            frame, codes, weights = frame[weights > 0], codes[weights > 0], weights[weights > 0]
        copies = find_copies(frame, codes, weights)
        evidence = max(weights.sum(), len(codes)) if copies is None else copies.max() + 1
        classes = tuple(map(plain_value, self.classes_))
        weights = weights * (evidence / weights.sum())
        self.card_ = fit_card(frame, codes, classes, weights, self.max_terms)
        self.terms_, self.intercept_ = list(self.card_.terms), self.card_.base
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row, shape (n_rows,)."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def predict_proba(self, X: Any) -> Floats:
        """Class probabilities, shape (n_rows, n_classes), in the order of `classes_`."""
        rows = self._checked(X)
        return self.card_.predict_proba(rows)

    def decision_function(self, X: Any) -> Floats:
        """Each row's total of points: shape (n_rows,), or (n_rows, n_classes) for more than two."""
        rows = self._checked(X)
        totals = self.card_.totals(rows)
        return totals[:, 0] if totals.shape[1] == 1 else totals

    def _checked(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "card_")
        return check_rows(self, X, self._columns)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags


def stratified_rows(y: Codes) -> NDArray[np.intp]:
    """All the rows or, of a long table, a sample in which the largest classes give up rows first.

    That shifts every row's log-odds alike, so it changes no term but the constant.
    """
    n_rows = max(min(MAX_ROWS, MAX_ROWS_TIMES_CLASSES // (int(y.max()) + 1)), 2000)
    return np.arange(len(y)) if len(y) <= n_rows else np.sort(rows_by_turns(y)[:n_rows])


@one_blas_thread()
def fit_card(
    X: pd.DataFrame,
    y: Codes,
    classes: tuple[Value, ...],
    weights: Floats,
    max_terms: int = MAX_TERMS,
) -> Scorecard:
    if len(classes) == 1:
        return Scorecard(classes, 0.0, ())
    rows = stratified_rows(y)
    empty = Regression.on_constant(y[rows], len(classes), weights[rows])
    selection = select_terms(X.iloc[rows], empty, max_terms)
    variables = [selection.candidates.variable(candidate) for candidate in selection.chosen]
    design, means = _design(variables, X, weights)
    fit = Regression.on_constant(y, len(classes), weights)
    fit = fit.with_variables(design, selection.fit.penalties[1:])
    fit = replace(fit, weights=selection.fit.weights).fitted()

    terms = [
        Term(variable, as_points(weight / _span(variable)), mean * _span(variable))
        for variable, weight, mean in zip(variables, fit.weights[1:], means, strict=True)
    ]
    importance = {}  # by column: how much its points vary between rows
    for column in dict.fromkeys(term.column for term in terms):
        own = 1 + np.flatnonzero([term.column == column for term in terms])
        importance[column] = (fit.design[own][:, rows].T @ fit.weights[own]).var(axis=0).sum()
    terms.sort(key=lambda term: (-importance[term.column], term.column))
    return Scorecard(classes, as_points(fit.weights[0]), tuple(terms))


def _design(
    variables: list[Variable], X: pd.DataFrame, weights: Floats
) -> tuple[Floats, list[float]]:
    """The variables' values from 0 to 1, with their means in the gaps; and those means."""
    design, means = np.empty((len(variables), len(X))), []
    for line, variable in zip(design, variables, strict=True):
        line[:] = values_of(variable, X) / _span(variable)
        known = ~np.isnan(line)
        means.append(float(np.average(line[known], weights=weights[known])))
        line[~known] = means[-1]
    return design, means


def _span(variable: Variable) -> float:
    return variable.high - variable.low if isinstance(variable, Slope) else 1.0
