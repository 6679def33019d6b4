"""The correction for multiple testing: the log of how many features are no more complex.

It is the length, in nats, of a code for the formula. It does not depend on which method searched.
"""

from math import lgamma, log

from cifeatures.data.attributes import Binned
from cifeatures.features.expressions import Compare, Expression, Is, Table

THRESHOLD = log(16)  # nearby thresholds give much the same test, so they count as a few
FURTHER_TEST = 1.0  # its sign and its place in the formula. Any two tests interact in only one way.


def search_cost(expression: Expression, n_columns: int, n_rows: int) -> float:
    n_named, tests = len(expression.inputs), expression.tests
    n_repeats = sum(expression.mentions.values()) - n_named
    return (
        naming_cost(n_columns, n_named)
        + n_repeats * log(n_named)
        + FURTHER_TEST * max(len(tests) - 2, 0)
        + sum(_cost_of_test(test, n_rows) for test in tests)
    )


def naming_cost(n_choices: int, n_chosen: int) -> float:
    return lgamma(n_choices + 1) - lgamma(n_chosen + 1) - lgamma(n_choices - n_chosen + 1)


def _cost_of_test(test: Expression, n_rows: int) -> float:
    match test:
        case Is(Binned()):
            return THRESHOLD * test.n_tests
        case Is(attribute, codes) if attribute.n_levels > 2 and codes:
            n, n_named = attribute.n_levels, min(len(codes), attribute.n_levels - len(codes))
            is_range = max(codes) - min(codes) < len(codes) and (0 in codes or n - 1 in codes)
            return log(2 * n) if is_range else naming_cost(n, n_named) + log(max(n_named, 1))
        case Compare():
            return log(3)
        case Table(attributes, cells, outputs):
            binned = [attribute for attribute in attributes if isinstance(attribute, Binned)]
            n_thresholds = sum(attribute.n_levels - 1 for attribute in binned)
            n_outputs = max(int(outputs.max()) + 1, 2)
            return (min(len(cells), n_rows) - 1) * log(n_outputs) + THRESHOLD * n_thresholds
    return 0.0
