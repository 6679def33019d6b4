"""From the best individual to features that people can read, each with its evidence."""

import numpy as np
import pandas as pd

from cifeatures.features.expressions import And, Count, Expression, Or, Table
from cifeatures.features.feature import output_codes
from cifeatures.features.representation import Representation
from cifeatures.features.simplify import simplify
from cifeatures.methods.constructor.conditions import Choice, Condition, Gate, Literal, Lookup
from cifeatures.methods.constructor.fitness import Features, Individual
from cifeatures.methods.constructor.sample import MAX_LEVELS, Sample
from cifeatures.methods.constructor.structure import pieces, replaced
from cifeatures.methods.problem import Candidate, Problem

# A column is useful if a tree would test it at this share of the usual price.
USEFUL_DISCOUNT = 0.5
# Features that explain less than this share of what is explained are no reason to drop columns.
MIN_SHARE_TO_DROP = 0.15


def represent(problem: Problem, bests: list[Individual], keep: str) -> Representation:
    """The features of each target's best individual. Evidence adds up over the targets."""
    shared = len(problem.tasks) > 1
    found: dict[bytes, Candidate] = {}
    for best in bests:
        for condition, bits in _evidence(best, shared).items():
            expression = express(condition)
            outputs = output_codes(expression, problem.rows_over(expression.inputs))
            split = pd.factorize(outputs)[0].tobytes()  # the same for a feature and its negation
            earlier = found.get(split, Candidate(expression, 0.0))
            found[split] = earlier._replace(evidence=(earlier.evidence or 0) + bits)
    if not found:
        return problem.represent([])
    ranked = sorted(found.values(), key=lambda candidate: -(candidate.evidence or 0))
    if keep == "useful" and not shared:
        return problem.represent(ranked, [problem.names[i] for i in sorted(_useful(bests[0]))])
    # Shared features are meant for further targets too, which may need any column.
    return problem.represent(ranked, [] if keep == "none" else None)


def _evidence(best: Individual, every_part: bool) -> dict[Condition, float]:
    """How much longer the description would be without each feature, and without each piece.

    Pieces become features too, so that each has a truth table small enough to read.
    """
    evidence = {feature: _saving(best, best.without(feature)) for feature in best.features}
    for feature in best.features:
        for path, piece in pieces(feature, every_part):
            fixed = (replaced(feature, path, constant) for constant in _constants(best.sample))
            savings = [_saving(best, (*best.without(feature), one)) for one in fixed]
            if min(savings) > 0:
                evidence[piece] = min(*savings, evidence[feature])
        is_list = isinstance(feature, Gate) and feature.shape in ("and", "or")
        if every_part and is_list and any(part in evidence for _, part in pieces(feature, True)):
            del evidence[feature]  # a tree can rebuild it, and for other targets it only misleads
    return evidence


def express(condition: Condition, is_part: bool = False) -> Expression:
    sample = condition.sample
    if isinstance(condition, Literal):
        expression = sample.expression(condition.question)
        return expression if condition.positive else expression.negated()
    if isinstance(condition, Lookup):
        outputs = np.array([cell in condition.true_cells for cell in condition.cells])
        table = Table(
            tuple(sample.attributes[attribute] for attribute in condition.subset),
            np.array(list(condition.cells), dtype=np.int32),
            outputs,
            default=int(outputs.mean() > 0.5),
        )
        return simplify(table) if is_part else table
    if isinstance(condition, Choice):
        selector, first, second = (express(part, is_part=True) for part in condition.parts)
        return Or((And((selector, first)), And((selector.negated(), second))))

    assert isinstance(condition, Gate)
    parts, counts = sorted(condition.parts, key=_reading_order), condition.counts
    negative = [isinstance(part, Literal) and not part.positive for part in parts]
    if condition.shape == "parity":  # negating a part only swaps odd and even
        parts = [
            part.negated() if flip else part for part, flip in zip(parts, negative, strict=True)
        ]
        counts = frozenset(range((min(counts) + sum(negative)) % 2, len(parts) + 1, 2))
    elif condition.shape == "count" and 2 * sum(negative) > len(parts):
        parts = [part.negated() for part in parts]
        counts = frozenset(len(parts) - count for count in counts)
    expressions = tuple(express(part, is_part=True) for part in parts)
    if condition.shape in ("and", "or"):
        return (And if condition.shape == "and" else Or)(expressions)
    return Count(expressions, counts)


def _saving(best: Individual, instead: Features) -> float:
    return best.fitness.exactly(instead).bits - best.bits


def _constants(sample: Sample) -> tuple[Condition, Condition]:
    true = Lookup(sample, (), {(): sample.everyone}, frozenset([()]))
    return true, true.negated()


def _reading_order(condition: Condition) -> list[int]:
    return sorted(condition.attributes)


def _useful(best: Individual) -> set[int]:
    sample, every = best.sample, range(len(best.sample.problem.names))
    if sample.is_pooled:  # pooled classes may need any column
        return set(every)
    without_features = best.fitness.exactly(()).bits
    explained = sample.label_bits(sample.everyone) - best.bits
    if without_features - best.bits < MIN_SHARE_TO_DROP * explained:
        return set(every)
    lenient = best.fitness.exactly(best.features, USEFUL_DISCOUNT)
    useful = best.original_columns | lenient.original_columns
    if best.is_exact:
        return useful
    return useful | {i for i in every if sample.problem.attributes[i].n_levels > MAX_LEVELS}
