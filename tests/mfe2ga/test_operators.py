from collections import Counter

import numpy as np
import pytest

from cifeatures import MFE2GA
from cifeatures.methods.mfe2ga.operators import first_population
from cifeatures.methods.mfe2ga.tables import individuals


def breed(n=400, n_attributes=8, **settings):
    rng = np.random.default_rng(0)
    parents = first_population((n, 5, n_attributes), 0.5, rng)
    offspring = MFE2GA(**settings)._vary(individuals(parents, 0), rng)
    return parents, offspring._replace(children=offspring.children["subsets"])


def subsets(individual):
    return ["".join(map(str, bits.astype(int))) for bits in individual if bits.any()]


@pytest.mark.parametrize("n_attributes", [1, 2, 8])
@pytest.mark.parametrize("rate", [0.01, 1.0])
def test_children_have_one_to_five_subsets_and_no_gaps(n_attributes, rate):
    _, offspring = breed(n_attributes=n_attributes, mutation_rate=rate, crossover_rate=0.5)
    used = offspring.children.any(axis=2)
    assert used[:, 0].all()
    assert (used[:, :-1] >= used[:, 1:]).all()


def test_subset_crossover_only_deals_out_the_parents_subsets():
    parents, offspring = breed(crossover_rate=1.0, crossover="subsets")
    lengths_changed = 0
    for i in range(0, len(parents), 2):
        before, after = (
            Counter(subsets(pair[i]) + subsets(pair[i + 1]))
            for pair in (parents, offspring.children)
        )
        assert before == after
        lengths_changed += len(subsets(parents[i])) != len(subsets(offspring.children[i]))
    assert lengths_changed > 50


def two_point_crossings(mother, father, n):
    """Every pair of children that section 4.3 allows, by trying all the cuts."""
    for i in range(len(mother)):
        for j in range(i, len(mother)):
            for a in range(i % n, len(father), n):
                for b in range(j % n, len(father), n):
                    if a <= b:
                        pair = (
                            mother[:i] + father[a:b] + mother[j:],
                            father[:a] + mother[i:j] + father[b:],
                        )
                        if max(map(len, pair)) <= 5 * n:
                            yield pair


def test_the_papers_figure_2_is_such_a_crossing():
    crossings = two_point_crossings("100100100101010000010111", "001010111001000111101100", 8)
    assert ("10011011100100011111010000010111", "0010001001001100") in set(crossings)


def test_attribute_crossover_cuts_both_parents_at_the_same_offsets():
    # With 16 attributes no subset comes out empty, so none is dropped.
    parents, offspring = breed(n=60, n_attributes=16, crossover_rate=1.0, crossover="attributes")
    before = ["".join(subsets(parent)) for parent in parents]
    after = ["".join(subsets(child)) for child in offspring.children]
    for i in range(0, len(parents), 2):
        assert (after[i], after[i + 1]) in two_point_crossings(before[i], before[i + 1], 16)
    assert list(map(len, before)) != list(map(len, after))


def test_attribute_mutation_flips_bits_at_the_given_rate():
    parents, offspring = breed(
        2000, 20, crossover_rate=0.0, mutation="attributes", mutation_rate=0.1
    )
    flipped = (parents != offspring.children)[parents.any(axis=2)]
    assert flipped.mean() == pytest.approx(0.1, abs=0.005)


def test_subset_mutation_replaces_one_subset():
    parents, offspring = breed(2000, 30, crossover_rate=0.0, mutation="subsets")
    flipped = parents != offspring.children
    replaced = flipped.any(axis=2)
    assert (replaced.sum(axis=1) == 1).all()
    assert parents[replaced].any(axis=1).all()
    assert flipped[replaced].mean() == pytest.approx(0.5, abs=0.02)


def test_pairs_are_crossed_85_times_in_100_and_a_coin_picks_the_type():
    _, offspring = breed(n=20_000)
    shares = {name: count / 20_000 for name, count in Counter(offspring.operators.tolist()).items()}
    expected = {f"{level} crossover": 0.425 for level in ("attribute", "subset")}
    expected |= {f"{level} mutation": 0.075 for level in ("attribute", "subset")}
    assert shares == pytest.approx(expected, abs=0.015)
