"""From the best individual to features that people can read, each with its evidence."""

import numpy as np

from cifeatures.features.expressions import And, Count, Expression, Or, Table
from cifeatures.features.representation import Representation
from cifeatures.features.simplify import simplify
from cifeatures.methods.constructor.conditions import Choice, Condition, Gate, Literal, Lookup
from cifeatures.methods.constructor.fitness import Individual
from cifeatures.methods.constructor.sample import MAX_LEVELS
from cifeatures.methods.problem import Candidate

# A column is useful if a tree would test it at this share of the usual price.
USEFUL_DISCOUNT = 0.5
# Features that explain less than this share of what is explained are no reason to drop columns.
MIN_SHARE_TO_DROP = 0.15


def represent(best: Individual, keep: str) -> Representation:
    problem = best.sample.problem
    if not best.features:
        return problem.represent([])
    evidence = {}
    for feature in best.features:
        without = best.fitness.exactly(tuple(one for one in best.features if one is not feature))
        evidence[feature] = without.bits - best.bits
    ranked = sorted(evidence, key=evidence.__getitem__, reverse=True)
    kept = [problem.names[column] for column in sorted(_kept(best, keep))]
    return problem.represent((Candidate(express(one), evidence[one]) for one in ranked), kept)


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


def _reading_order(condition: Condition) -> list[int]:
    return sorted(condition.attributes)


def _kept(best: Individual, keep: str) -> set[int]:
    sample, every = best.sample, range(len(best.sample.problem.names))
    if keep != "useful":
        return set(every if keep == "all" else ())
    without_features = best.fitness.exactly(()).bits
    explained = sample.label_bits(sample.everyone) - best.bits
    if without_features - best.bits < MIN_SHARE_TO_DROP * explained:
        return set(every)
    lenient = best.fitness.exactly(best.features, USEFUL_DISCOUNT)
    useful = best.original_columns | lenient.original_columns
    if best.is_exact:
        return useful
    return useful | {i for i in every if sample.problem.attributes[i].n_levels > MAX_LEVELS}
