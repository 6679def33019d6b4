"""From what the search found to the features and columns that C4.5 and the scorecard get."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from cifeatures.blas import one_blas_thread
from cifeatures.features.expressions import Expression
from cifeatures.features.gaps import settled_codes
from cifeatures.features.representation import Representation
from cifeatures.features.simplify import simplify
from cifeatures.interactions.additive import AdditiveModel
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.conditions import Condition, Gate, Lookup
from cifeatures.methods.constructor.effort import is_solved
from cifeatures.methods.constructor.expressing import express
from cifeatures.methods.constructor.fitness import Features, Individual
from cifeatures.methods.constructor.residuals import (
    Interaction,
    Proposal,
    as_proposal,
    choose_interactions,
)
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.constructor.structure import pieces, replaced
from cifeatures.methods.problem import Candidate, Problem
from cifeatures.scorecard.logistic import Regression
from cifeatures.scorecard.selection import informative_columns

Found = tuple[Expression, float]  # with its evidence


class SearchOutcome(NamedTuple):
    """For one target: the features that suit a tree, and those that the residuals showed."""

    best: Individual
    interactions: Sequence[Interaction] = ()

    @property
    def model(self) -> AdditiveModel:
        return self.best.sample.problem.additive_model

    @property
    def subsets(self) -> list[tuple[int, ...]]:
        position = self.best.sample.problem.names.index
        found = (sorted(map(position, proposal.columns)) for proposal, _ in self.interactions)
        return [*self.best.subsets, *map(tuple, found)]

    @property
    def tree_is_best(self) -> bool:
        """Whether the tree with features is exact, or clearly shorter than the scorecard."""
        best = self.best
        scorecard_loss = self.model.fit.loss / self.model.empty.loss  # without its terms' own cost
        if best.is_exact or best.share_unexplained < scorecard_loss:
            return True
        return best.beats_the_scorecard and best.bits < best.evaluator.baseline_bits / 2


@one_blas_thread()
def represent(problem: Problem, outcomes: list[SearchOutcome], keep: str) -> Representation:
    """The features, ranked by their evidence summed over the targets, and the columns to keep."""
    shared = len(problem.tasks) > 1
    found: dict[bytes, Found] = {}
    for outcome in outcomes:
        evidence = _evidence(outcome.best, every_part=shared)
        for_tree = [(express(condition), bits) for condition, bits in evidence.items()]
        for expression, bits in _merged_with_interactions(for_tree, outcome):
            outputs = settled_codes(expression, problem.rows_over(expression.inputs))
            split = pd.factorize(outputs)[0].tobytes()  # the same for a feature and its negation
            first, earlier_bits = found.get(split, (expression, 0.0))
            found[split] = first, earlier_bits + bits
    ranked = sorted(found.values(), key=lambda pair: -pair[1])
    kept = None  # every column. With several targets, a later target may need any of them.
    if ranked and keep == "none":
        kept = []
    elif ranked and keep == "useful" and not shared:
        useful = _useful_columns(outcomes[0], [expression for expression, _ in ranked])
        kept = [name for name in problem.names if name in useful]
    return problem.represent([Candidate(*pair) for pair in ranked], kept)


def _merged_with_interactions(for_tree: list[Found], outcome: SearchOutcome) -> list[Found]:
    """The tree's features, followed by the interactions that the scorecard still wants.

    The scorecard picks from both kinds. A tree's feature that it passes over is dropped if it
    covers the columns of a picked interaction or would mislead, unless the tree is the best model.
    """
    if is_solved(outcome.best) or (outcome.tree_is_best and not outcome.interactions):
        return for_tree  # the scorecard has nothing to add
    model, tree_is_best = outcome.model, outcome.tree_is_best
    if not outcome.best.beats_the_scorecard:
        for_tree = [pair for pair in for_tree if simplify(pair[0]).n_tests <= tuning.READABLE_TESTS]
    if not for_tree:
        return [(proposal.expression, bits) for proposal, bits in outcome.interactions]
    from_tree = [as_proposal(expression, model) for expression, _ in for_tree]
    pool = [*from_tree, *(proposal for proposal, _ in outcome.interactions)]
    chosen, fit = choose_interactions(pool, model.fit, model)
    interactions = [(proposal, bits) for proposal, bits in chosen if proposal not in from_tree]

    def stays(feature: Proposal) -> bool:
        if tree_is_best or any(feature is proposal for proposal, _ in chosen):
            return True
        repeats = any(proposal.columns <= feature.columns for proposal, _ in interactions)
        return not repeats and not _misleads(feature.values, fit)

    kept = list(compress(for_tree, map(stays, from_tree)))
    return kept + [(proposal.expression, bits) for proposal, bits in interactions]


def _misleads(values: np.ndarray, fit: Regression) -> bool:
    """Whether a scorecard would give much weight to a feature that is no interaction.

    Such a feature repeats what its columns say. If it still lowers the loss, that is because it was
    fitted to these same rows, and the scorecard would trust it too much on new ones.
    """
    gain = fit.loss - fit.with_variables(values[None], 0.5).fitted().loss
    limit = max(tuning.MISLEADING_NATS, tuning.MISLEADING_NATS_PER_ROW * len(values))
    return gain > fit.degrees_of_freedom * limit


def _useful_columns(outcome: SearchOutcome, features: list[Expression]) -> set[str]:
    """Those that the tree or the scorecard still needs beside the features."""
    best, problem = outcome.best, outcome.best.sample.problem
    saved = best.evaluator.baseline_bits - best.bits
    explained = best.sample.label_bits(best.sample.all_rows) - best.bits
    if best.sample.has_pooled_classes or saved < tuning.MIN_SHARE_TO_DROP * explained:
        return set(problem.names)
    lenient = best.evaluator.evaluate(best.features, tuning.USEFUL_DISCOUNT)
    useful = {problem.names[i] for i in best.original_columns | lenient.original_columns}
    if best.is_exact:
        return useful
    model = outcome.model
    values = np.array([as_proposal(feature, model).values for feature in features], dtype=float)
    with_features = model.empty.with_variables(values, 0.5).fitted()
    offered, chosen, _ = model.selection
    is_informative = informative_columns(offered, with_features)
    useful |= {column.attribute.name for column in compress(offered.columns, is_informative)}
    if not outcome.tree_is_best:
        useful |= {offered.variable(term).attribute.name for term in chosen}
        useful |= {attribute.name for feature in features for attribute in feature.inputs}
    return useful | set(problem.left_out)


def _evidence(best: Individual, every_part: bool) -> dict[Condition, float]:
    """How much longer the description would be without each feature, and without each piece.

    Pieces become features too, so that each has a truth table small enough to read.
    """
    evidence = {feature: _saving(best, best.without(feature)) for feature in best.features}
    for feature in best.features:
        for path, piece in pieces(feature, every_part):
            fixed = (replaced(feature, path, constant) for constant in _constants(best.sample))
            savings = [_saving(best, (*best.without(feature), variant)) for variant in fixed]
            if min(savings) > 0:
                evidence[piece] = min(*savings, evidence[feature])
        is_list = isinstance(feature, Gate) and feature.shape in ("and", "or")
        if every_part and is_list and any(part in evidence for _, part in pieces(feature, True)):
            del evidence[feature]  # a tree can rebuild it, and for other targets it only misleads
    return evidence


def _saving(best: Individual, instead: Features) -> float:
    return best.evaluator.evaluate(instead).bits - best.bits


def _constants(sample: StratifiedSample) -> tuple[Condition, Condition]:
    true = Lookup(sample, (), {(): sample.all_rows}, frozenset([()]))
    return true, true.negated()
