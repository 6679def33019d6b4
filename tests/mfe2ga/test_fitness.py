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
from cifeatures.methods.mfe2ga.tables import UNKNOWN, Tables
from cifeatures.methods.problem import Problem


def make_tables(X, y, seed=0, share=0.9):
    problem = Problem.of(check_examples(MFE2GA(), X, y))
    return Tables(problem, problem.y == 1, share, np.random.default_rng(seed))


def random_case(seed, n_attributes=5):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        rng.choice(["a", "b", "c", None], (80, n_attributes), p=[0.45, 0.4, 0.13, 0.02])
    )
    tables = make_tables(X, rng.random(80) < rng.uniform(0.2, 0.8), seed)
    return tables, first_population((20, 5, n_attributes), 0.5, rng)


@pytest.mark.parametrize("seed", range(8))
def test_cells_are_labelled_by_the_three_cases(seed):
    tables, population = random_case(seed)
    assert np.count_nonzero(tables.votes) == 72
    for subset, outputs in zip(
        population[:, 0], tables.outputs(population[:, 0].copy()), strict=True
    ):
        cells = list(map(tuple, tables.problem.codes[subset].T))
        classes_in = defaultdict(set)
        for cell, label, vote in zip(cells, tables.problem.y, tables.votes, strict=True):
            if vote and -1 not in cell:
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


def test_outputs_are_the_same_however_many_subsets_are_done_at_once(monkeypatch):
    tables, population = random_case(0)
    subsets = population[:, 0].copy()
    together = tables.outputs(subsets)
    monkeypatch.setattr("cifeatures.methods.mfe2ga.tables.MAX_KEYS", 3 * 80)
    assert (tables.outputs(subsets) == together).all()


def test_unseen_cells_follow_the_class_distribution():
    X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(40, 12)))
    table = make_tables(X, np.arange(40) < 10).table(np.ones(12, dtype=bool))
    assert table.outputs.mean() == pytest.approx(0.25, abs=0.03)
    neighbours = table.outputs.reshape(-1, 2)
    assert neighbours.all(axis=1).mean() == pytest.approx(0.25**2, abs=0.02)


@pytest.mark.parametrize("n_attributes", [5, 40])
def test_the_reported_table_is_the_one_that_was_scored(n_attributes):
    tables, population = random_case(0, n_attributes)
    for subset, scored in zip(
        population[:, 0], tables.outputs(population[:, 0].copy()), strict=True
    ):
        table, known = tables.table(subset), scored != UNKNOWN
        if table.inputs:
            reported = output_codes(table, tables.problem.rows_over(table.inputs))
            assert (reported[known] == scored[known]).all()
        else:
            assert len(set(scored[known])) == 1


def naive_fitness(individual, tables):
    subsets = individual[individual.any(axis=1)]
    tuples, y = list(map(tuple, tables.outputs(subsets).T)), tables.problem.y
    positive, negative = (
        {t for t, label in zip(tuples, y, strict=True) if label == c} for c in (1, 0)
    )
    (k, n), r = subsets.shape, len(y)
    m = sum(t in positive & negative for t in tuples)
    fewer = min(len(positive - negative), len(negative - positive))
    return (fewer * k + m * (k + 1)) / (r * (k + 1)) + subsets.sum() / (k * n)


@pytest.mark.parametrize("cached", [0, 1000])
@pytest.mark.parametrize("seed", range(4))
def test_fitness_is_formula_1_however_little_is_cached(seed, cached, monkeypatch):
    monkeypatch.setattr(fitness, "MAX_CACHED", cached)
    tables, population = random_case(seed)
    score = fitness.Fitness(tables, tables.problem.y == 1, 50)
    for half in (population[:10], population[10:], population[:10]):
        expected = [naive_fitness(individual, tables) for individual in half]
        assert score(half).sum(axis=1) == pytest.approx(expected)


def test_the_true_subsets_of_cp_4_9_score_as_worked_by_hand():
    rows = PAPER_CONCEPTS["cp(4,9)"].all_rows()
    tables = make_tables(rows.drop(columns="class"), rows["class"])
    individual = np.zeros((1, 5, 12), dtype=bool)
    individual[0, 0, 3:6] = individual[0, 1, 6:9] = True
    terms = fitness.Fitness(tables, tables.problem.y == 1, 5)(individual)
    # One positive tuple, no mixed ones, and three of twelve attributes a subset.
    assert terms[0] == pytest.approx([2 * 1 / (4096 * 3), 0, 3 / 12])
