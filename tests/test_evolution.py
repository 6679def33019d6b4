"""The shared loop, on a toy problem: an individual is a number, and its fitness is that number."""

from itertools import pairwise

import numpy as np
import pytest

from cifeatures.methods.evolution import Offspring, evolve, tournament


def run(change, **settings):
    def vary(parents):
        return Offspring(
            parents + change, np.full(len(parents), "shift"), np.arange(len(parents)) ^ 1
        )

    settings = {"n_replaced": 7, "max_generations": 30, "patience": 10} | settings
    rng = np.random.default_rng(0)
    return list(
        evolve(rng.random(10), evaluate=lambda p: p[:, None], vary=vary, rng=rng, **settings)
    )


def test_the_best_survive_unchanged_and_the_rest_are_replaced():
    for old, new in pairwise(run(change=5)):
        assert new.population[:3].tolist() == old.population[:3].tolist()
        assert len(new.population) == 10
        assert (new.population[3:] > 5).all()


def test_it_stops_when_the_best_stands_still():
    *earlier, last = run(change=5)
    assert last.number == 10
    assert "did not change" in last.stop_reason
    assert not any(generation.stop_reason for generation in earlier)


def test_it_stops_at_the_generation_limit():
    last = run(change=-1)[-1]
    assert (last.number, last.stop_reason) == (30, "it reached the limit of 30 generations")


def test_lineage_points_at_each_individuals_parents():
    for old, new in pairwise(run(change=-0.1)):
        changes = [-0.1 if operator else 0 for operator in new.lineage.operators]
        assert new.population == pytest.approx(old.population[new.lineage.parents[:, 0]] + changes)
        assert changes.count(0) == 3


def test_a_tournament_of_two_picks_each_rank_as_theory_says():
    winners = tournament(np.arange(5.0), 100_000, np.random.default_rng(0))
    assert np.bincount(winners) / 100_000 == pytest.approx(np.array([9, 7, 5, 3, 1]) / 25, abs=0.01)
