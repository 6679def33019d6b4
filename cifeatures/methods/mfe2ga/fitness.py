"""Formula 1 of the paper, in its three terms. Lower is better.

    k * min(|P - N|, |N - P|)     m     sum of subset sizes
    -------------------------  +  -  +  -------------------
           r * (k + 1)            r            k * n

Each of the r training rows becomes a tuple of its k features' outputs. P and N are the sets of
distinct tuples among the positive and the negative rows, so |P - N| counts those in P but not in N.
m counts the rows whose tuple is in both, and n is the number of attributes.
"""

import numpy as np

from cifeatures.jit import kernel
from cifeatures.methods.evolution import Scores
from cifeatures.methods.mfe2ga.operators import Bits
from cifeatures.methods.mfe2ga.tables import Individuals, Outputs, Tables
from cifeatures.parallel.stopping import stoppable

TERMS = ("pure tuples", "rows in mixed tuples", "subset size")
CACHED_ROWS, CACHED_SUBSETS = 16_000_000, 20_000  # at most; a row of a subset takes 12 bytes
WORK_BETWEEN_STOPS = 2_000_000_000  # values of the table, times subsets


class TupleFitness:
    """Scores individuals that have up to `max_subsets` subsets, a batch at a time."""

    def __init__(self, tables: Tables, max_subsets: int) -> None:
        codes = tables.problem.codes
        capacity = max(min(CACHED_ROWS // codes.shape[1], CACHED_SUBSETS), max_subsets)
        self.tables, self.cells = tables, tables.cell_cache(capacity)
        # A batch that filled the cache would push out the subsets that the next one needs.
        n_subsets = min(capacity // 4, WORK_BETWEEN_STOPS // codes.size)
        self.batch_size = max(n_subsets // max_subsets, 1)

    def __call__(self, population: Individuals) -> Scores:
        terms = np.empty((len(population), len(TERMS)))
        for start in stoppable(range(0, len(population), self.batch_size)):
            batch = slice(start, start + self.batch_size)
            subsets = population["subsets"][batch].copy()
            outputs = self.tables.outputs(population[batch], self.cells)
            formula_1(subsets, outputs, self.tables.positive, terms[batch])
        return terms


@kernel
def formula_1(population: Bits, outputs: Outputs, positive: Bits, terms: Scores) -> None:
    size, max_subsets, n = population.shape
    r = len(positive)
    rows_with = np.zeros(2 * 3**max_subsets, np.int64)  # by tuple and class; zero between uses
    for individual in range(size):
        k = total_size = 0
        tuples = np.zeros(r, np.uint16)  # each row's outputs, as the digits of a base-3 number
        for subset in range(max_subsets):
            subset_size = 0
            for bit in population[individual, subset]:
                subset_size += bit
            if subset_size > 0:
                k, total_size = k + 1, total_size + subset_size
                output = outputs[individual, subset]
                for row in range(r):
                    tuples[row] = np.uint16(3) * tuples[row] + output[row]
        for row in range(r):
            rows_with[np.uint64(2) * tuples[row] + np.uint64(positive[row])] += 1

        only_positive = only_negative = m = 0
        for slot in range(0, 2 * 3**k, 2):
            negatives, positives = rows_with[slot], rows_with[slot + 1]
            rows_with[slot] = rows_with[slot + 1] = 0
            if positives and negatives:
                m += positives + negatives
            elif positives:
                only_positive += 1
            elif negatives:
                only_negative += 1
        terms[individual, 0] = k * min(only_positive, only_negative) / (r * (k + 1))
        terms[individual, 1] = m / r
        terms[individual, 2] = total_size / (k * n)
