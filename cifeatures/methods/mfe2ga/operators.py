"""The four operators of the paper's section 4.3, and PGAPack's rule for applying them.

An individual is a Boolean array (max_subsets, n_attributes). Its k subsets are its first k
rows, and the other rows are empty. Operators write into children that come in empty.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cifeatures.jit import kernel, subroutine

Bits = NDArray[np.bool_]
OPERATORS = np.array(
    ["attribute mutation", "subset mutation", "attribute crossover", "subset crossover"]
)
MUTATE_ATTRIBUTES, MUTATE_SUBSETS, CROSS_ATTRIBUTES, CROSS_SUBSETS = range(4)  # positions in it


@kernel
def breed(
    parents: Bits,
    crossover_rate: float,
    attribute_crossover_share: float,
    mutation_rate: float,
    attribute_mutation_share: float,
    density: float,
    rng: Generator,
    children: Bits,
    operators: NDArray[np.int64],
) -> None:
    """Cross each pair of parents, or else mutate both, and note which operator did it."""
    for first in range(0, len(parents), 2):
        second = first + 1
        if rng.random() < crossover_rate:
            mother, father = parents[first], parents[second]
            if rng.random() < attribute_crossover_share:
                cross_attributes(mother, father, children[first], children[second], rng)
                operators[first] = operators[second] = CROSS_ATTRIBUTES
            else:
                cross_subsets(mother, father, children[first], children[second], rng)
                operators[first] = operators[second] = CROSS_SUBSETS
        else:
            for child in range(first, first + 2):
                if rng.random() < attribute_mutation_share:
                    mutate_attributes(parents[child], children[child], mutation_rate, rng)
                    operators[child] = MUTATE_ATTRIBUTES
                else:
                    mutate_subsets(parents[child], children[child], density, rng)
                    operators[child] = MUTATE_SUBSETS
        drop_empty_subsets(children[first], density, rng)
        drop_empty_subsets(children[second], density, rng)


@subroutine
def mutate_attributes(parent: Bits, child: Bits, rate: float, rng: Generator) -> None:
    """Mutation type 1: flip each bit with probability `rate`."""
    for subset in range(count_subsets(parent)):
        for attribute in range(parent.shape[1]):
            child[subset, attribute] = parent[subset, attribute] ^ (rng.random() < rate)


@subroutine
def mutate_subsets(parent: Bits, child: Bits, density: float, rng: Generator) -> None:
    """Mutation type 2: replace one subset by a new one."""
    k = count_subsets(parent)
    for subset in range(k):
        copy_subset(parent[subset], child[subset])
    draw_subset(child[draw_below(k, rng)], density, rng)


@subroutine
def cross_attributes(mother: Bits, father: Bits, daughter: Bits, son: Bits, rng: Generator) -> None:
    """Crossover type 1: the bit strings swap the parts between two cuts.

    The father is cut at the same distances from a subset boundary as the mother, so every bit
    keeps its attribute, though the children may have other lengths than their parents.
    """
    max_subsets, n = mother.shape
    mother_k, father_k = count_subsets(mother), count_subsets(father)
    while True:
        one_cut, other_cut = draw_below(mother_k * n, rng), draw_below(mother_k * n, rng)
        mother_start, mother_end = min(one_cut, other_cut), max(one_cut, other_cut)
        father_start = draw_below(father_k, rng) * n + mother_start % n
        father_end = draw_below(father_k, rng) * n + mother_end % n
        gained = ((father_end - father_start) - (mother_end - mother_start)) // n
        if father_start <= father_end and max(mother_k + gained, father_k - gained) <= max_subsets:
            break
    splice(mother, mother_start, mother_end, father, father_start, father_end, daughter)
    splice(father, father_start, father_end, mother, mother_start, mother_end, son)


@subroutine
def cross_subsets(mother: Bits, father: Bits, daughter: Bits, son: Bits, rng: Generator) -> None:
    """Crossover type 2: a random mask deals each of the parents' subsets to one child."""
    mother_k = count_subsets(mother)
    total = mother_k + count_subsets(father)
    while True:
        mask = daughter_k = 0
        for subset in range(total):
            bit = int(rng.random() < 0.5)
            mask, daughter_k = mask | bit << subset, daughter_k + bit
        if 0 < daughter_k < total and max(daughter_k, total - daughter_k) <= len(mother):
            break
    for subset in range(total):
        dealt = mother[subset] if subset < mother_k else father[subset - mother_k]
        child = daughter if mask >> subset & 1 else son
        copy_subset(dealt, child[count_subsets(child)])


@subroutine
def splice(
    host: Bits, start: int, end: int, donor: Bits, donor_start: int, donor_end: int, child: Bits
) -> None:
    """As bit strings, child = host[:start] + donor[donor_start:donor_end] + host[end:]."""
    graft_end = start + donor_end - donor_start
    for bit in range(child.size):
        if bit < start:
            child.flat[bit] = host.flat[bit]
        elif bit < graft_end:
            child.flat[bit] = donor.flat[donor_start + bit - start]
        elif end + bit - graft_end < host.size:
            child.flat[bit] = host.flat[end + bit - graft_end]


@subroutine
def drop_empty_subsets(individual: Bits, density: float, rng: Generator) -> None:
    """Close the gaps that emptied subsets leave. If none is left, draw a new one."""
    k = 0
    for subset in range(len(individual)):
        if not is_empty(individual[subset]):
            if subset > k:
                for attribute in range(individual.shape[1]):
                    individual[k, attribute] = individual[subset, attribute]
                    individual[subset, attribute] = False
            k += 1
    if k == 0:
        draw_subset(individual[0], density, rng)


@subroutine
def draw_subset(subset: Bits, density: float, rng: Generator) -> None:
    for attribute in range(len(subset)):
        subset[attribute] = rng.random() < density
    if is_empty(subset):
        subset[draw_below(len(subset), rng)] = True


@subroutine
def count_subsets(individual: Bits) -> int:
    k = 0
    while k < len(individual) and not is_empty(individual[k]):
        k += 1
    return k


@subroutine
def is_empty(subset: Bits) -> bool:
    for bit in subset:  # noqa: SIM110 (numba has no all())
        if bit:
            return False
    return True


@subroutine
def copy_subset(source: Bits, target: Bits) -> None:
    for attribute in range(len(source)):  # slice assignment takes numba a second to compile
        target[attribute] = source[attribute]


@subroutine
def draw_below(limit: int, rng: Generator) -> int:
    return int(rng.random() * limit)


def first_population(shape: tuple[int, int, int], density: float, rng: Generator) -> Bits:
    """Individuals with 1 to max_subsets random subsets each."""
    size, max_subsets, n_attributes = shape
    population = rng.random(shape) < density
    empty = ~population.any(axis=2)
    population[empty, rng.integers(n_attributes, size=empty.sum())] = True
    k = rng.integers(1, max_subsets + 1, size=(size, 1))
    population[np.arange(max_subsets) >= k] = False
    return population
