"""What snapshots say of the population and its story, against what the searches really did."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from cifeatures import MFE2GA, FeatureConstructor
from cifeatures.data.concepts import MONKS_1
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.methods.constructor.genealogy import RESIDUALS
from cifeatures.methods.registry import METHODS
from cifeatures.methods.story import birth_of, drops_the_best, improvements

SMALL = {"population_size": 20, "max_generations": 6}
WITH_A_POPULATION = [name for name, kind in METHODS.items() if SMALL.keys() <= vars(kind()).keys()]


@pytest.fixture(scope="module")
def rows():
    return load_puzzle("two_parities", 0.05).training_rows


def story_of(snapshots, names):
    return [line for pair in pairwise([None, *snapshots]) for line in improvements(*pair, names)]


def members(snapshot):
    return [snapshot.population.member(rank) for rank in range(snapshot.population.size)]


@pytest.mark.parametrize("name", WITH_A_POPULATION)
def test_a_population_is_sorted_and_looking_at_it_changes_nothing(rows, name):
    watched, unwatched = (METHODS[name](**SMALL, random_state=1) for _ in range(2))
    for snapshot in (snapshot for snapshot in watched.search(*rows) if not snapshot.is_partial):
        population = members(snapshot)
        fitness = [member.fitness for member in population]
        assert len(fitness) == 20
        assert fitness == sorted(fitness, reverse=watched.higher_is_better)
        assert fitness[0] == pytest.approx(snapshot.best_fitness)
        assert np.mean(fitness) == pytest.approx(snapshot.mean_fitness)
        assert all(all(member.formulas) for member in (*population[:3], *population[-1].parents))
    assert repr(watched.features_) == repr(unwatched.fit(*rows).features_)


@pytest.mark.parametrize("name", METHODS)
def test_every_method_has_a_story(rows, name):
    method = METHODS[name](random_state=0, **(SMALL if name in WITH_A_POPULATION else {}))
    snapshots = list(method.search(*rows))
    story = story_of(snapshots, rows[0].columns)
    assert story[0].before is None
    assert all(line.gain or line.added or line.removed for line in story[1:] if line.before)
    if name not in WITH_A_POPULATION:
        total = snapshots[-1].best_fitness - snapshots[0].best_fitness
        assert sum(line.gain for line in story) == pytest.approx(total)


def test_each_individual_is_traced_to_the_parents_that_its_operator_needs(rows):
    snapshots = list(MFE2GA(max_generations=12, random_state=0).search(*rows))
    operators = set()
    for rank, shown in enumerate(members(snapshots[-1])):
        born = birth_of(snapshots, rank)
        operators.add(born.operator)
        assert (born.fitness, born.subsets) == (shown.fitness, shown.subsets)
        assert len(born.parents) == (born.step > 0) * (1 + ("crossover" in born.operator))
        elders = {(member.fitness, member.subsets) for member in members(snapshots[born.step - 1])}
        assert {(parent.fitness, parent.subsets) for parent in born.parents} <= elders
        inherited = {subset for parent in born.parents for subset in parent.subsets}
        if born.operator == "subset crossover":
            assert set(born.subsets) <= inherited
        if born.operator == "subset mutation":
            assert len(set(born.subsets) - inherited) <= 1
    assert {"subset crossover", "subset mutation"} <= operators and "survival" not in operators


@pytest.mark.parametrize("method", [MFE2GA, FeatureConstructor])
def test_the_changes_and_gains_add_up_to_the_winner(rows, method):
    snapshots = list(method(random_state=0).search(*rows))
    story = [
        line for line in story_of(snapshots, rows[0].columns) if line.after.operator != RESIDUALS
    ]
    formulas = []
    for line in story:
        formulas += line.added
        for formula in line.removed:
            formulas.remove(formula)
    assert sorted(formulas) == sorted(snapshots[-1].population.member(0).formulas)
    assert "(a2, a3, a4)" in " ".join(formulas)
    total = story[0].after.fitness - snapshots[-1].best_fitness
    assert sum(line.gain for line in story) == pytest.approx(total) != 0
    assert not drops_the_best(snapshots[-1], rows[0].columns)


def test_the_default_search_shows_each_find_before_its_first_generation():
    table = MONKS_1.all_rows()
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    snapshots = list(FeatureConstructor(random_state=0).search(X, y))
    first, *finds = story_of([snapshot for snapshot in snapshots if snapshot.step == 0], X.columns)
    assert first.after.formulas == () and finds[0].after.operator == "beam search"
    assert finds[-1].after.fitness == pytest.approx(snapshots[-1].best_fitness)
    whole = [snapshot.step for snapshot in snapshots if not snapshot.is_partial]
    assert snapshots[0].is_partial and whole[0] == 0


def test_an_interaction_found_in_the_residuals_has_its_line():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(3000, 6))).add_prefix("x")
    X["p"], X["q"] = rng.integers(2, size=(2, len(X)))
    y = rng.logistic(size=len(X)) < X.iloc[:, :6].sum(axis=1) + 2 * (X["p"] ^ X["q"]) - 1
    story = story_of(list(FeatureConstructor(random_state=0).search(X, y)), X.columns)
    line = next(line for line in story if line.after.operator == RESIDUALS)
    assert "(p, q)" in line.added[0] and line.gain > 10
