"""Conditions, kernels and the label tree, each against a plainer way to get the same answer."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from cifeatures.data.validation import Examples
from cifeatures.features.feature import output_codes
from cifeatures.information import two_class_bits
from cifeatures.methods.constructor.cells import NumberedCells, cell_sizes, cells_of, rows_in
from cifeatures.methods.constructor.conditions import (
    IfThenElse,
    Literal,
    Lookup,
    gate,
    join,
    rows_by_count,
)
from cifeatures.methods.constructor.expressing import express
from cifeatures.methods.constructor.fitness import MDLFitness
from cifeatures.methods.constructor.label_tree import LEAF
from cifeatures.methods.constructor.proposers.families import Families
from cifeatures.methods.constructor.result import SearchOutcome, represent
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.constructor.structure import paths, replaced
from cifeatures.methods.constructor.targets import Target, target_at
from cifeatures.methods.problem import Problem


def sample_of(X, y):
    y = np.asarray(y, dtype=np.int32)
    problem = Problem.of(Examples(pd.DataFrame(X).add_prefix("a"), y, np.arange(y.max() + 1)))
    sample = StratifiedSample(problem, np.random.default_rng(0))
    list(sample.pack())
    return sample


@pytest.fixture(scope="module")
def sample():
    x = np.random.default_rng(0).integers([2, 2, 2, 4, 4, 3], size=(300, 6))
    return sample_of(x, (x[:, 0] ^ x[:, 1]) + (x[:, 3] < x[:, 4]))


def random_condition(sample, draw, depth=2):
    kind = draw.choice(["literal", "lookup", *["gate", "join", "choice"] * (depth > 0)])
    if kind == "literal":
        return Literal(sample, draw.randrange(len(sample.questions)), draw.random() < 0.5)
    if kind == "lookup":
        subset = tuple(sorted(draw.sample(range(6), 2)))
        cells = cells_of(sample, subset)
        return Lookup(sample, subset, cells, frozenset(draw.sample(list(cells), 2)))
    parts = tuple(random_condition(sample, draw, depth - 1) for _ in range(3))
    if kind == "choice":
        return IfThenElse(parts)
    if kind == "join":
        return join(draw.choice(["and", "or", "parity"]), parts)
    return gate(parts, draw.sample(range(4), draw.randint(1, 3)))


@pytest.mark.parametrize("seed", range(60))
def test_the_printed_expression_holds_on_the_rows_that_the_search_counted(sample, seed):
    condition = random_condition(sample, random.Random(seed))
    assert condition.negated().holds == sample.all_rows ^ condition.holds
    for signed in (condition, condition.negated()):
        expression = express(signed)
        outputs = output_codes(expression, sample.problem.rows_over(expression.inputs))
        rows = sample.layout.slots[sample.places(signed.holds, 300)]
        assert sorted(rows) == np.flatnonzero(outputs).tolist()


@pytest.mark.parametrize("seed", range(20))
def test_a_part_that_meets_its_target_makes_the_whole_meet_its_own(sample, seed):
    draw = random.Random(seed)
    whole, new = random_condition(sample, draw), random_condition(sample, draw, depth=0)
    target = Target(sample.classes[0], sample.classes[1])
    for path, _ in paths(whole):
        wanted = target_at(whole, path, target)
        met = wanted.yes & new.holds | wanted.no & ~new.holds
        holds = replaced(whole, path, new).holds
        assert (target.yes & holds | target.no & ~holds) & (wanted.yes | wanted.no) == met


@pytest.mark.parametrize("family", ["and", "parity", "count"])
def test_beam_scores_equal_the_entropy_of_the_split(sample, family):
    target = Target(sample.classes[0], sample.classes[2])
    score = Families(sample).scorer(family, target).score
    for state in [(), (0,), (2, 9, 12)] if family != "parity" else [(), (2, 8, 12)]:
        bits = score(np.array([state], dtype=np.int64).reshape(1, -1), onward=False)[0]
        assert np.isfinite(bits).sum() >= len(sample.questions) - len(state)
        for item in np.flatnonzero(np.isfinite(bits)).tolist():
            literals = [Literal(sample, member >> 1, not member & 1) for member in (*state, item)]
            cells = rows_by_count([literal.holds for literal in literals], sample.all_rows)
            if family != "count":
                cells = [join(family, literals).holds, ~join(family, literals).holds]
            assert bits[item] == pytest.approx(sum(two_class_bits(*target.sizes(c)) for c in cells))


def test_the_first_parity_proposed_is_the_cheapest_of_all():
    rng = np.random.default_rng(1)
    x = rng.integers(2, size=(150, 8))
    sample = sample_of(x, x[:, 2:7].sum(axis=1) % 2 ^ (rng.random(150) < 0.25))
    target = Target(*sample.classes)
    subsets = (subset for size in range(2, 8) for subset in combinations(range(8), size))
    every = [join("parity", [Literal(sample, i) for i in subset]) for subset in subsets]
    first = next(iter(Families(sample).propose("parity", target)))
    assert target.cost(first) == pytest.approx(min(map(target.cost, every)))


def test_no_proposed_table_names_an_attribute_twice(sample):
    families, target = Families(sample), Target(sample.classes[0], sample.classes[1])
    tables = [
        *families.propose("table", target, (0, 1)),
        *families.propose("table", target, (), 1e4),
    ]
    assert len(tables) > 12
    assert all(len(table.subset) == len(table.attributes) for table in tables)


def test_a_regular_shape_costs_less_than_the_same_table():
    sample = sample_of(list(product(range(2), repeat=6)), [0, 1] * 32)
    literals = [Literal(sample, i) for i in range(5)]
    table = Lookup(sample, (0, 1, 2, 3, 4), cells_of(sample, (0, 1, 2, 3, 4)), frozenset())
    assert join("parity", literals).cost_bits < gate(literals, {2}).cost_bits < table.cost_bits


def test_the_tree_reports_the_bits_of_its_own_leaves(sample):
    parity = join("parity", [Literal(sample, 0), Literal(sample, 1)])
    useless = join("and", [Literal(sample, 2), Literal(sample, sample.first_questions[5])])
    individual = MDLFitness(sample).individual([useless, parity])
    assert individual.features == (parity,)
    leaves = [
        rows for node, rows in individual.node_rows.items() if individual.tree.test[node] == LEAF
    ]
    assert sum(leaves) == sample.all_rows
    assert individual.tree.label_bits == pytest.approx(sum(map(sample.label_bits, leaves)))


@pytest.mark.parametrize("seed", range(6))
def test_with_many_classes_and_gaps_each_split_is_the_cheapest_of_all(seed):
    rng, draw = np.random.default_rng(seed), random.Random(seed)
    x = rng.integers(4, size=(600, 6))
    sample = sample_of(
        np.where(rng.random(x.shape) < 0.02, None, x), 4 * x[:, 0] + x[:, 1:3].max(1)
    )
    fitness = MDLFitness(sample)
    for n_features in (9, 2, 3):  # counts left over from one tree must not reach the next
        features = tuple(random_condition(sample, draw, depth=1) for _ in range(n_features))
        individual = fitness.evaluate(features)
        test_bits = [np.log2(n_features)] * n_features
        test_bits += [original.cost_bits for original in fitness.originals] + test_bits
        assert len(individual.node_rows) > 10
        for node, rows in individual.node_rows.items():
            assert individual.tree.sizes[node] == [(rows & c).bit_count() for c in sample.classes]
            if individual.tree.test[node] != LEAF:
                bits = {
                    test: cost_bits + sample.label_bits(holds) + sample.label_bits(rows ^ holds)
                    for test, cost_bits in enumerate(test_bits)
                    if (holds := rows & individual.holds(test)) not in (0, rows)
                }
                assert bits[individual.tree.test[node]] == pytest.approx(min(bits.values()))


def test_building_a_result_uses_none_of_the_work_allowed(sample):
    fitness = MDLFitness(sample)
    best = fitness.individual([join("parity", [Literal(sample, 0), Literal(sample, 1)])])
    before = fitness.n_nodes_grown
    assert represent(sample.problem, [SearchOutcome(best)], "useful").features
    assert fitness.n_nodes_grown == before > 0


def test_two_threads_may_grow_trees_at_once():
    rng = np.random.default_rng(0)
    x = rng.integers(4, size=(5000, 6))
    sample = sample_of(x, x.sum(axis=1))
    fitness, draw = MDLFitness(sample), random.Random(0)
    sets = [(random_condition(sample, draw),) for _ in range(200)]
    with ThreadPoolExecutor(2) as pool:
        together = [individual.terms for individual in pool.map(fitness.evaluate, sets)]
    assert together == [fitness.evaluate(features).terms for features in sets]


@pytest.mark.parametrize("subset", [(2,), (0, 3), (0, 1, 4)])
def test_one_pass_counts_cells_as_intersections_do(subset):
    rng = np.random.default_rng(0)
    x = np.where(rng.random((400, 5)) < 0.1, None, rng.choice(list("abcd"), (400, 5)))
    sample = sample_of(x, rng.integers(3, size=400))
    numbered, intersected = NumberedCells(sample, subset), cells_of(sample, subset)
    assert isinstance(intersected, dict) and list(numbered) == list(intersected)
    for rows in (0, *sample.classes):
        assert cell_sizes(numbered, rows) == cell_sizes(intersected, rows)
    chosen = frozenset(list(numbered)[::3])
    assert rows_in(numbered, chosen) == rows_in(intersected, chosen)
