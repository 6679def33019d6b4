"""Finding interactions in a scorecard's residuals: what adding up leaves unexplained.

Each round scores every pair of tests on the residuals, as GA2M's FAST does (Lou and others, 2013).
The best proposals that pass the test of an interaction join the model, and the next round builds on
them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import isqrt, log
from operator import xor
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cifeatures.caching import cached
from cifeatures.data.attributes import MISSING, Binned, Nominal, Numeric
from cifeatures.features.expressions import And, Compound, Count, Expression, Is
from cifeatures.information import Floats
from cifeatures.interactions.additive import WEAK_PENALTY, AdditiveModel, indicators
from cifeatures.interactions.search_cost import THRESHOLD, search_cost
from cifeatures.methods.constructor import tuning
from cifeatures.methods.problem import Problem
from cifeatures.scorecard.candidates import score_test
from cifeatures.scorecard.columns import BinnedColumn, best_cut
from cifeatures.scorecard.logistic import Regression

Singles = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Proposal:
    expression: Expression
    values: Singles  # (n_rows,): 1 or 0, or in between where a gap leaves it open

    def __invert__(self) -> "Proposal":
        return Proposal(self.expression.negated(), 1 - self.values)

    def __and__(self, other: "Proposal") -> "Proposal":
        parts = self.expression.parts if isinstance(self.expression, And) else (self.expression,)
        return Proposal(And((*parts, other.expression)), self.values * other.values)

    def __xor__(self, other: "Proposal") -> "Proposal":
        parts = self.expression.parts if isinstance(self.expression, Count) else (self.expression,)
        odd = Count((*parts, other.expression), frozenset(range(1, len(parts) + 2, 2)))
        return Proposal(odd, self.values + other.values - 2 * self.values * other.values)

    @cached
    def columns(self) -> set[str]:
        return {attribute.name for attribute in self.expression.inputs}


class Interaction(NamedTuple):
    proposal: Proposal
    bits: float  # saved in describing the classes, once the feature itself is described


def find_interactions(problem: Problem) -> Iterator[list[Interaction]]:
    """After each round, the interactions so far."""
    model = problem.additive_model
    tests, central = _tests(model)
    found: list[Interaction] = []
    fit, test_costs = model.fit, _costs(tests, model)
    while len(tests) > 1 and len(found) < tuning.MAX_INTERACTIONS:
        parents = [*tests, *(interaction.proposal for interaction in found)]
        costs = np.append(test_costs, _costs(parents[len(tests) :], model))[:, None] + test_costs
        proposals = [
            *_extensions(parents, tests, _contrasts(_values(parents), _values(tests), fit) - costs),
            *_triples(central, tests, fit, model),
            *_value_sets(central, tests, fit, model),
        ]
        n_before = len(found)
        found, fit = choose_interactions(proposals, fit, model, found, refine=True)
        yield found
        if len(found) == n_before:
            return


def choose_interactions(
    proposals: Sequence[Proposal],
    fit: Regression,
    model: AdditiveModel,
    earlier: Sequence[Interaction] = (),
    refine: bool = False,
) -> tuple[list[Interaction], Regression]:
    """Forward selection: the score test says which to try, and the likelihood ratio decides."""
    chosen, costs, n_failures = list(earlier), _costs(proposals, model), 0
    waiting = np.arange(len(proposals))
    while len(waiting) and n_failures < tuning.MAX_FAILED_TESTS:
        net_gains = _gains([proposals[i] for i in waiting.tolist()], fit) - costs[waiting]
        if net_gains.max() < 0 or len(chosen) == tuning.MAX_INTERACTIONS:
            break
        place = int(waiting[net_gains.argmax()])
        waiting = waiting[(waiting != place) & (net_gains > -tuning.MAX_DEFICIT)]
        best, test = proposals[place], model.test(proposals[place].expression, fit)
        if test.passes(costs[place]):
            best, fit = _refined(best, fit, model) if refine else (best, _with(best, fit, model))
            chosen.append(Interaction(best, max(test.gain - costs[place], 1) / log(2)))
        else:
            n_failures += 1
            waiting = waiting[[proposals[i].columns != best.columns for i in waiting]]
    return chosen, fit


def _with(proposal: Proposal, fit: Regression, model: AdditiveModel) -> Regression:
    """Add the proposal and its tests, so that no later feature merely stands in for those."""
    own = map(model.codes_of, (proposal.expression, *proposal.expression.tests[:4]))
    return fit.with_variables(np.vstack([*map(indicators, own)]), WEAK_PENALTY).fitted()


def _refined(
    proposal: Proposal, fit: Regression, model: AdditiveModel
) -> tuple[Proposal, Regression]:
    """In its best join, with each threshold of an "and" moved to wherever it fits best."""
    best = as_proposal(_best_join(proposal.expression, model), model)
    best_fit = _with(best, fit, model)
    parts = list(best.expression.parts) if isinstance(best.expression, And) else []
    for place, part in enumerate(parts):
        if isinstance(part, Is) and isinstance(part.attribute, Binned):
            name = part.attribute.name
            rows = model.codes_of(And((*parts[:place], *parts[place + 1 :]))) == 1
            numbers = Numeric(name).encode(model.X[name])[rows]
            for guide in (model.empty, fit):
                cut = best_cut(numbers, guide.residuals[rows], guide.variances[rows])
                if cut is not None:
                    moved = Is(Binned(name, (cut,)), part.codes)
                    trial = as_proposal(And((*parts[:place], moved, *parts[place + 1 :])), model)
                    # Trying a threshold may fit noise, so it must save a threshold's cost.
                    if (trial_fit := _with(trial, fit, model)).loss < best_fit.loss - THRESHOLD:
                        best, best_fit, parts[place] = trial, trial_fit, moved
    return best, best_fit


def _best_join(expression: Expression, model: AdditiveModel) -> Expression:
    """Join two tests in the way that gains most alone, which also suits a tree best.

    Beside the tests' own effects, every way of joining them is the same interaction.
    """
    assert isinstance(expression, Compound)
    parts = sorted(expression.parts, key=lambda part: list(model.X).index(part.inputs[0].name))
    if len(parts) > 2:
        return replace(expression, parts=tuple(parts))
    shapes = _shapes(*(as_proposal(part, model) for part in parts))
    return shapes[_gains(shapes, model.empty).argmax()].expression


def _shapes(a: Proposal, b: Proposal) -> list[Proposal]:
    return [a & b, a & ~b, ~a & b, ~a & ~b, a ^ b]


def _gains(proposals: Sequence[Proposal], fit: Regression) -> Floats:
    values = _values(proposals).astype(float)
    return score_test(fit, values.__matmul__, (values**2).__matmul__, WEAK_PENALTY)


def _costs(proposals: Sequence[Proposal], model: AdditiveModel) -> Floats:
    return np.array(
        [search_cost(proposal.expression, model.n_columns, len(model.y)) for proposal in proposals]
    )


def as_proposal(expression: Expression, model: AdditiveModel) -> Proposal:
    codes = model.codes_of(expression)
    known = codes != MISSING
    mean = codes[known].sum() / max(known.sum(), 1)
    return Proposal(expression, np.where(known, codes, mean).astype(np.float32))


def _extensions(
    parents: Sequence[Proposal], tests: Sequence[Proposal], net_gains: Floats
) -> Iterator[Proposal]:
    """The parents and tests that interact most, joined in each way."""
    for i, j in _best_pairs(parents, tests, net_gains):
        is_conjunction = isinstance(parents[i].expression, And)
        yield from _shapes(parents[i], tests[j])[: 2 if is_conjunction else None]


def _triples(
    central: Sequence[Proposal], tests: Sequence[Proposal], fit: Regression, model: AdditiveModel
) -> Iterator[Proposal]:
    """The best parity of three tests, since none of its pairs would show any effect."""
    if len(central) < 3:
        return
    first, second = np.triu_indices(len(central), 1)
    values, costs = _values(central), _costs(central, model)
    parities = values[first] + values[second] - 2 * values[first] * values[second]
    net_gains = _contrasts(parities, values, fit) - (costs[first] + costs[second])[:, None] - costs
    net_gains[second[:, None] >= np.arange(len(central))] = -np.inf  # each triple once
    i, j = np.unravel_index(net_gains.argmax(), net_gains.shape)
    triple = [central[first[i]], central[second[i]], central[int(j)]]
    columns = set().union(*(part.columns for part in triple))
    if net_gains[i, j] > -tuning.MAX_DEFICIT and len(columns) == 3:
        yield reduce(xor, _refitted(triple, tests, fit, model))


def _value_sets(
    central: Sequence[Proposal], tests: Sequence[Proposal], fit: Regression, model: AdditiveModel
) -> Iterator[Proposal]:
    """Joins of a test with those values of a column for which the test's effect is positive."""
    found = []
    for column in model.selection.candidates.columns:
        partners = [test for test in central if column.attribute.name not in test.columns]
        if _has_many_values(column) and partners:
            found.append(_best_value_set(column, partners, fit))
    for _, values, partner in sorted(found, key=lambda entry: -entry[0])[:2]:
        yield from _shapes(*_refitted([partner, values], tests, fit, model))


def _has_many_values(column: BinnedColumn) -> bool:
    """More than three, but not so many that most have a single row."""
    return isinstance(column.attribute, Nominal) and 3 < column.n_bins <= len(column.bins) / 2


def _best_value_set(
    column: BinnedColumn, partners: Sequence[Proposal], fit: Regression
) -> tuple[float, Proposal, Proposal]:
    """The best partner's gain beyond chance, the values where its effect is positive, and it."""
    n_rows, partner_values = len(column.bins), _values(partners).T
    in_value = sparse.csc_array((np.ones(n_rows), column.bins, np.arange(n_rows + 1)))
    found = []
    for residuals, variances in zip(fit.unexplained.T, fit.variances.T, strict=True):
        holding = in_value @ (partner_values * variances[:, None])
        shares = holding / (in_value @ variances + 1e-9)[:, None]
        effects = in_value @ (partner_values * residuals[:, None])
        effects -= shares * (in_value @ residuals)[:, None]
        information = holding * (1 - shares)
        beyond_chance = (effects**2 - information) / (information + 0.5)
        gains = beyond_chance.sum(axis=0) / np.sqrt(len(shares))
        found.append((gains.max(), gains.argmax(), effects[: column.n_bins, gains.argmax()] > 0))
    gain, best, is_positive = max(found, key=lambda entry: entry[0])
    assert isinstance(column.attribute, Nominal)
    test = Is(column.attribute, frozenset(np.flatnonzero(is_positive).tolist()))
    values = np.append(is_positive, is_positive.mean()).astype(np.float32)[column.bins]
    return gain, Proposal(test, values), partners[best]


def _refitted(
    parts: list[Proposal], tests: Sequence[Proposal], fit: Regression, model: AdditiveModel
) -> list[Proposal]:
    """Each part of a parity in turn becomes its column's best test, given the other parts."""
    columns = {column.attribute.name: column for column in model.selection.candidates.columns}
    for _ in range(2 * len(parts)):
        part, *others = parts
        rest, column = reduce(xor, others), columns[min(part.columns)]
        options = [part, *(test for test in tests if test.columns == part.columns)]
        if _has_many_values(column):
            options.append(_best_value_set(column, [rest], fit)[1])
        parts = [*others, options[_contrasts(rest.values[None], _values(options), fit).argmax()]]
    return parts


def _best_pairs(
    parents: Sequence[Proposal], tests: Sequence[Proposal], net_gains: Floats
) -> list[tuple[int, int]]:
    """Positions of a parent and a test of another column; the best few for each set of columns."""
    n_kept = min(net_gains.size, 100 * tuning.N_PAIRS)
    places = np.argpartition(-net_gains, n_kept - 1, axis=None)[:n_kept]
    best: dict[frozenset[str], list[tuple[int, int]]] = {}
    n = 0
    for place in places[np.argsort(-net_gains.ravel()[places], kind="stable")].tolist():
        i, j = divmod(place, len(tests))
        if n == tuning.N_PAIRS or net_gains[i, j] < -tuning.MAX_DEFICIT:
            break
        if parents[i].columns.isdisjoint(tests[j].columns):
            alike = best.setdefault(frozenset(parents[i].columns | tests[j].columns), [])
            if len(alike) < tuning.N_ALIKE and (j, i) not in alike:
                alike.append((i, j))
                n += 1
    return [pair for alike in best.values() for pair in alike]


def _values(proposals: Sequence[Proposal]) -> Singles:
    return np.array([proposal.values for proposal in proposals])


def _contrasts(a: Singles, b: Singles, fit: Regression) -> Singles:
    """[i, j]: the nats gained by letting the effect of the test b[j] differ with the test a[i].

    Two tests make four cells. Newton's step would move each cell's log-odds by its residuals over
    its variances. The interaction is the difference of differences of those moves.
    """

    def by_cell(by_row: Floats) -> tuple[Singles, ...]:
        row = by_row.astype(np.float32)
        both, first, second = (a * row) @ b.T, (a @ row)[:, None], b @ row
        return both, first - both, second - both, row.sum() - first - second + both

    total = np.zeros((len(a), len(b)), np.float32)
    for residuals, variances in zip(fit.unexplained.T, fit.variances.T, strict=True):
        spreads = [1 / (cell.clip(min=0) + 0.3) for cell in by_cell(variances)]
        moves = [cell * spread for cell, spread in zip(by_cell(residuals), spreads, strict=True)]
        total += (moves[0] - moves[1] - moves[2] + moves[3]) ** 2 / sum(spreads) / 2
    return total * (fit.degrees_of_freedom / fit.n_outputs)


def _tests(model: AdditiveModel) -> tuple[list[Proposal], list[Proposal]]:
    """As many of the scorecard's candidate tests as the work allows, and the most central of them.

    Each column's most even split comes first, then its quartiles, and so on. Among equals, the
    columns that tell most alone come first.
    """
    candidates, empty = model.selection.candidates, model.empty
    n_rows, every = len(model.y), np.flatnonzero(candidates.is_test)
    shares = candidates.sums(np.ones((n_rows, 1)))[every, 0] / n_rows
    is_usable = np.minimum(shares, 1 - shares) * n_rows >= 5
    every, shares = every[is_usable], shares[is_usable]
    columns = candidates.column_of[every]
    # Depth 1 is a median, 2 a quartile, and so on. Each column's most even split gets 0.
    sixteenths = (16 * shares).round().astype(int)
    depths = 4 - np.log2(np.gcd(sixteenths, 16)) + 5 * (sixteenths % 16 == 0)
    by_evenness = np.argsort(abs(shares - 0.5), kind="stable")
    depths[by_evenness[np.unique(columns[by_evenness], return_index=True)[1]]] = 0
    strengths = np.zeros(len(candidates.columns))
    gains = candidates.gains(empty, np.ones(len(candidates)))
    np.maximum.at(strengths, candidates.column_of, gains)
    work = tuning.RESIDUAL_WORK // (n_rows * empty.n_outputs)
    order = np.lexsort((-strengths[columns], depths))[: min(isqrt(work), tuning.MAX_TESTS)]
    tests = [
        Proposal(cast(Expression, candidates.variable(i)), candidates.values(i).astype(np.float32))
        for i in every[order]
    ]
    n_central = min(int((depths[order] == 0).sum()), round((2 * work) ** (1 / 3)), 60)
    return tests, tests[:n_central]
