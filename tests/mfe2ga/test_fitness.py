"""The tables and formula 1, against a literal reading of the paper."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

from cifeatures import MFE2GA
from cifeatures.data.concepts import PAPER_CONCEPTS
from cifeatures.data.validation import check_examples
from cifeatures.features.feature import output_codes
from cifeatures.methods.mfe2ga import fitness
from cifeatures.methods.mfe2ga.operators import first_population
from cifeatures.methods.mfe2ga.tables import HELD_OUT, UNKNOWN, Tables, individuals
from cifeatures.methods.problem import Problem


def make_tables(X, y, seed=0, redraw_rows=True):
    problem = Problem.of(check_examples(MFE2GA(), X, y))
    return Tables(problem, problem.y == 1, 0.9, np.random.default_rng(seed), redraw_rows)


def random_case(seed, n_attributes=5):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        rng.choice(["a", "b", "c", None], (80, n_attributes), p=[0.45, 0.4, 0.13, 0.02])
    )
    tables = make_tables(X, rng.random(80) < rng.uniform(0.2, 0.8), seed)
    subsets = first_population((20, 5, n_attributes), 0.5, rng)
    subsets[::4, 1] = subsets[::4, 0]
    return tables, individuals(subsets, rng.integers(2**64, size=20, dtype=np.uint64))


def features_of(population, tables):
    """Each subset with its individual's seed, and its outputs."""
    for (subsets, seed), outputs in zip(population, tables.outputs(population), strict=True):
        yield from (
            (individual, seed, outputs[i])
            for i, individual in enumerate(subsets)
            if individual.any()
        )


@pytest.mark.parametrize("seed", range(8))
def test_cells_are_labelled_by_the_three_cases(seed):
    tables, population = random_case(seed)
    for subset, own_seed, outputs in features_of(population, tables):
        cells = list(map(tuple, tables.problem.codes[subset].T))
        (votes,) = tables.votes(np.array([own_seed]))
        classes_in = defaultdict(set)
        for cell, label, vote in zip(cells, tables.problem.y, votes, strict=True):
            if vote != HELD_OUT and -1 not in cell:
                classes_in[cell].add(label)
        p2, n2 = (list(classes_in.values()).count({label}) for label in (1, 0))
        for cell, output in zip(cells, outputs, strict=True):
            if -1 in cell:
                assert output == UNKNOWN
            elif len(classes_in[cell]) == 2:
                assert output == (0 if p2 > n2 else 1)
            elif classes_in[cell]:
                assert {output} == classes_in[cell]
            else:
                assert output == outputs[cells.index(cell)] != UNKNOWN


def test_each_seed_holds_out_its_own_random_tenth_unless_rows_are_not_redrawn():
    X, y = np.zeros((80, 1)), np.arange(80) % 2
    seeds = np.random.default_rng(0).integers(2**64, size=20_000, dtype=np.uint64)
    redrawn, fixed = (
        make_tables(X, y, redraw_rows=redraw).votes(seeds) == HELD_OUT for redraw in (True, False)
    )
    assert {*redrawn.sum(axis=1), *fixed.sum(axis=1)} == {8}
    assert (fixed == fixed[0]).all()
    together = redrawn.T.astype(float) @ redrawn / len(seeds)
    assert together.diagonal() == pytest.approx(8 / 80, abs=0.02)
    assert together[np.triu_indices(80, 1)] == pytest.approx(8 * 7 / (80 * 79), abs=0.004)


def test_each_unseen_cell_has_its_own_coin_for_each_seed():
    X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(40, 12)))
    tables = make_tables(X, np.arange(40) < 10)
    table, other = (tables.table(np.ones(12, dtype=bool), seed) for seed in (0, 1))
    assert (table.outputs & other.outputs).mean() == pytest.approx(0.25**2, abs=0.02)
    assert table.outputs.mean() == pytest.approx(0.25, abs=0.03)
    neighbours = table.outputs.reshape(-1, 2)
    assert neighbours.all(axis=1).mean() == pytest.approx(0.25**2, abs=0.02)


@pytest.mark.parametrize("n_attributes", [5, 40])
def test_the_reported_table_is_the_one_that_was_scored(n_attributes):
    tables, population = random_case(0, n_attributes)
    for subset, seed, scored in features_of(population, tables):
        table, known = tables.table(subset, seed), scored != UNKNOWN
        if table.inputs:
            reported = output_codes(table, tables.problem.rows_over(table.inputs))
            assert (reported[known] == scored[known]).all()
        else:
            assert len(set(scored[known])) == 1


def naive_fitness(individual, tables):
    subsets, _, outputs = map(np.array, zip(*features_of(individual, tables), strict=True))
    tuples, y = list(map(tuple, outputs.T)), tables.problem.y
    positive, negative = (
        {t for t, label in zip(tuples, y, strict=True) if label == c} for c in (1, 0)
    )
    (k, n), r = subsets.shape, len(y)
    m = sum(t in positive & negative for t in tuples)
    fewer = min(len(positive - negative), len(negative - positive))
    return (fewer * k + m * (k + 1)) / (r * (k + 1)) + subsets.sum() / (k * n)


@pytest.mark.parametrize("cached", [0, 40, 1000])
@pytest.mark.parametrize("seed", range(4))
def test_fitness_is_formula_1_however_little_is_cached(seed, cached, monkeypatch):
    monkeypatch.setattr(fitness, "CACHED_SUBSETS", cached)
    tables, population = random_case(seed)
    score = fitness.TupleFitness(tables, 5)
    for half in (population[:10], population[10:], population[:10]):
        expected = [naive_fitness(half[i : i + 1], tables) for i in range(10)]
        assert score(half).sum(axis=1) == pytest.approx(expected)


def test_the_true_subsets_of_cp_4_9_score_as_worked_by_hand():
    rows = PAPER_CONCEPTS["cp(4,9)"].all_rows()
    tables = make_tables(rows.drop(columns="class"), rows["class"])
    individual = np.zeros((1, 5, 12), dtype=bool)
    individual[0, 0, 3:6] = individual[0, 1, 6:9] = True
    terms = fitness.TupleFitness(tables, 5)(individuals(individual, 0))
    # One positive tuple, no mixed ones, and three of twelve attributes a subset.
    assert terms[0] == pytest.approx([2 * 1 / (4096 * 3), 0, 3 / 12])
