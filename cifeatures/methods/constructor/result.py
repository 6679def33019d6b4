"""From the best individual to features that people can read, each with its evidence."""

import numpy as np

from cifeatures.features.expressions import And, Count, Expression, Or, Table
from cifeatures.features.representation import Representation
from cifeatures.features.simplify import simplify
from cifeatures.methods.constructor.conditions import Choice, Condition, Gate, Literal, Lookup
from cifeatures.methods.constructor.fitness import Individual
from cifeatures.methods.problem import Candidate

USEFUL_DISCOUNT = 0.5


def represent(best: Individual, keep: str) -> Representation:
    fitness, problem = best.fitness, best.sample.problem
    if not best.features:
        return problem.represent([])
    candidates = []
    for position, feature in enumerate(best.features):
        others = best.features[:position] + best.features[position + 1 :]
        without = Individual(others, fitness.tree(others), fitness)
        candidates.append(Candidate(express(feature), without.bits - best.bits))
    candidates.sort(key=lambda candidate: -(candidate.evidence or 0))

    kept = set(range(len(problem.names))) if keep == "all" else set()
    if keep == "useful":
        lenient = Individual(best.features, fitness.tree(best.features, USEFUL_DISCOUNT), fitness)
        kept = best.original_columns | lenient.original_columns
    return problem.represent(candidates, [problem.names[column] for column in sorted(kept)])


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
    ordered = sorted(condition.parts, key=lambda part: sorted(part.attributes))
    parts = tuple(express(part, is_part=True) for part in ordered)
    if condition.shape in ("and", "or"):
        return And(parts) if condition.shape == "and" else Or(parts)
    return Count(parts, condition.counts)
