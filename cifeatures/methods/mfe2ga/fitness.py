"""Formula 1 of the paper, in its three terms. Lower is better.

    k * min(|P - N|, |N - P|)     m     sum of subset sizes
    -------------------------  +  -  +  -------------------
           r * (k + 1)            r            k * n

Each of the r training rows becomes a tuple of its k features' outputs. P and N are the tuples
of the positive and of the negative rows, m counts the rows whose tuple is in both, and n is the
number of attributes.
"""

import numpy as np
from numpy.typing import NDArray

from cifeatures.compiling import allocating_kernel
from cifeatures.methods.evolution import Scores
from cifeatures.methods.mfe2ga.operators import Bits
from cifeatures.methods.mfe2ga.tables import Outputs, Tables

TERMS = ("pure tuples", "rows in mixed tuples", "subset size")
CACHE_BYTES = 64_000_000
MAX_CACHED = 20_000


class Fitness:
    """Scores populations. Most subsets recur, so their features' outputs are remembered."""

    def __init__(self, tables: Tables, positive: Bits, subsets_in_population: int) -> None:
        self.tables, self.positive = tables, positive
        capacity = subsets_in_population + min(CACHE_BYTES // len(positive), MAX_CACHED)
        self.outputs = np.empty((capacity, len(positive)), dtype=np.uint8)
        self.place_of: dict[bytes, int] = {}

    def __call__(self, population: Bits) -> Scores:
        size, max_subsets, n_attributes = population.shape
        places = self._extract(population.reshape(-1, n_attributes)).reshape(size, max_subsets)
        terms = np.empty((size, len(TERMS)))
        formula_1(population, places, self.outputs, self.positive, terms)
        return terms

    def _extract(self, subsets: Bits) -> NDArray[np.int64]:
        """Where in `self.outputs` each subset's feature is, extracting those not there yet."""
        if len(self.place_of) + len(subsets) > len(self.outputs):
            self.place_of.clear()
        packed = np.packbits(subsets, axis=1)
        keys = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        place_of, n_known = self.place_of, len(self.place_of)
        places = np.array([place_of.setdefault(key, len(place_of)) for key in keys])
        if len(place_of) > n_known:
            new = np.empty((len(place_of) - n_known, subsets.shape[1]), dtype=bool)
            is_new = places >= n_known
            new[places[is_new] - n_known] = subsets[is_new]
            self.outputs[n_known : len(place_of)] = self.tables.outputs(new)
        return places


@allocating_kernel
def formula_1(
    population: Bits, places: NDArray[np.int64], outputs: Outputs, positive: Bits, terms: Scores
) -> None:
    size, max_subsets, n = population.shape
    r = len(positive)
    rows_with = np.zeros(2 * 3**max_subsets, np.int64)  # by tuple and class; zero between uses
    for individual in range(size):
        k = total_size = 0
        tuples = np.zeros(r, np.uint64)  # each row's outputs, as the digits of a base-3 number
        for subset in range(max_subsets):
            subset_size = 0
            for bit in population[individual, subset]:
                subset_size += bit
            if subset_size > 0:
                k, total_size = k + 1, total_size + subset_size
                output = outputs[places[individual, subset]]
                for row in range(r):
                    tuples[row] = np.uint64(3) * tuples[row] + output[row]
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
