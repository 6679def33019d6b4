"""Stepwise selection of a scorecard's terms: add the best, then drop any that no longer pays.

A term pays if it lowers the loss by more than its cost, which grows with the number of terms that
it was picked from, as in minimum description length. The costs are lower than a significance test
would ask, since a weak term predicts better shrunk than left out. They were tuned on the tables of
`benchmarks.everyday`.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc, chdtri

from cifeatures.information import Floats
from cifeatures.scorecard.candidates import CandidateTerms
from cifeatures.scorecard.logistic import Regression

MAX_TERMS = 40
COST_PER_WEIGHT = 0.3  # nats
SHARE_OF_NAMING_COST = 0.55  # a column's terms are alike, so they are fewer choices than they seem
ANY_DISCOVERY, FALSE_DISCOVERY_RATE = 0.02, 0.25  # in screening the columns one by one
ENTRY_RATE = 0.07  # the chance that one of the other columns gets in by luck
MAX_DROP_TRIALS = 3
TOLERATED_LOSS = 2.0  # nats that a new term may lose, in the hope that it replaces an older one
WINNERS_CURSE = 0.8  # how much of a term's cost is taken to have gone into inflating its weight
PRIOR_STRENGTH = 3  # the belief that a weight is about 1 counts as this many weights
POOLING = 10  # how much the other weights count, against a term's own, in how hard it is shrunk


class SelectedTerms(NamedTuple):
    """Variable i + 1 of the regression is candidate `chosen[i]`."""

    candidates: CandidateTerms
    chosen: tuple[int, ...]
    fit: Regression


def select_terms(X: pd.DataFrame, empty: Regression, max_terms: int = MAX_TERMS) -> SelectedTerms:
    """`empty` is the regression of the rows' classes on the constant alone."""
    candidates = CandidateTerms(X, empty)
    scales = _scales(candidates, empty)
    costs = _costs(candidates, empty)
    fit, chosen, precision = empty, list[int](), 1.0 if empty.n_outputs == 1 else 2.0
    visited = set()
    while len(chosen) < min(max_terms, len(candidates)) and frozenset(chosen) not in visited:
        visited.add(frozenset(chosen))
        net_gains = candidates.gains(fit, precision * scales) - costs
        net_gains[chosen] = -np.inf
        best = int(net_gains.round(6).argmax())  # rounded, so that equal terms tie
        if net_gains[best] < -TOLERATED_LOSS:
            break
        chosen.append(best)
        fit = fit.with_variables(candidates.values(best)[None], precision * scales[best]).fitted()
        fit = _drop_weak_terms(fit, chosen, costs)
        precision, own = _prior_precisions(fit, scales[chosen], costs[chosen])
        penalties = np.append(fit.penalties[0], own * scales[chosen])
        fit = replace(fit, penalties=penalties)
    return SelectedTerms(candidates, tuple(chosen), fit.fitted())


def _drop_weak_terms(fit: Regression, chosen: list[int], costs: Floats) -> Regression:
    """Wald's approximation says which terms to try. It understates large weights, so refit."""
    net_gains = fit.losses_if_dropped()[1:] - costs[chosen]
    for weak in np.argsort(net_gains)[: min(np.count_nonzero(net_gains <= 0), MAX_DROP_TRIALS)]:
        smaller = fit.without(weak + 1).fitted()
        if smaller.loss - fit.loss <= costs[chosen[weak]]:
            del chosen[weak]
            return _drop_weak_terms(smaller, chosen, costs)
    return fit


def _scales(candidates: CandidateTerms, empty: Regression) -> Floats:
    """Each penalty's factor. A slope's weight is judged per two standard deviations (Gelman, 2008).

    A rare test is penalised more than that, or one unusual row could give it a huge weight.
    """
    shares = empty.row_weights / empty.row_weights.sum()
    variances = (candidates.sums_of_squares(shares) - candidates.sums(shares) ** 2)[:, 0]
    scales = (4 * variances).clip(min=1e-6)
    return np.where(candidates.is_test, np.sqrt(scales).clip(min=0.25), scales)


def informative_columns(candidates: CandidateTerms, fit: Regression) -> NDArray[np.bool_]:
    """Which columns would improve `fit`, by the step-up rule of Benjamini and Hochberg (1995).

    The rule is lenient, so a stricter one must first show that any column does.
    """
    gains = candidates.gains(fit, _scales(candidates, fit) / 10)
    p_values = np.ones(len(candidates.columns))
    corrected = chdtrc(fit.degrees_of_freedom, 2 * gains) * np.exp(candidates.costs.clip(max=700))
    np.minimum.at(p_values, candidates.column_of, corrected)
    rising = np.sort(p_values)
    rates = rising * candidates.n_columns / np.arange(1, len(rising) + 1)
    if rates.min() > ANY_DISCOVERY:
        return np.zeros(len(rising), bool)
    return p_values <= rising[rates <= FALSE_DISCOVERY_RATE].max()


def _costs(candidates: CandidateTerms, empty: Regression) -> Floats:
    """In nats. A column that is not informative alone also pays for being one of many."""
    is_informative, freedom = informative_columns(candidates, empty), empty.degrees_of_freedom
    entry = chdtri(freedom, ENTRY_RATE / max(candidates.n_columns - is_informative.sum(), 1)) / 2
    entries = np.where(is_informative, 0, entry)[candidates.column_of]
    return entries + SHARE_OF_NAMING_COST * candidates.costs + COST_PER_WEIGHT * freedom


def _prior_precisions(fit: Regression, scales: Floats, costs: Floats) -> tuple[float, Floats]:
    """How hard to shrink a new weight, and each present one: MacKay's (1992) update.

    A term that was picked from many counts as several, since the picking inflated its weight. A
    large weight is shrunk less, or the card would split it among several terms that are alike.
    """
    well_determined = (1 - fit.penalties[1:, None] * fit.weight_variances[1:]).sum(axis=1)
    counts = well_determined * (1 + WINNERS_CURSE * 2 * costs / fit.degrees_of_freedom)
    squares = scales * (fit.weights[1:] ** 2).sum(axis=1)
    believed = PRIOR_STRENGTH * (1.0 if fit.n_outputs == 1 else 0.5)
    usual = float((counts.sum() + PRIOR_STRENGTH) / (squares.sum() + believed))
    pooling = POOLING * fit.degrees_of_freedom
    return usual, (counts + pooling) / (squares + pooling / usual)
