"""Features from pure noise, and two checks that see through them."""

from collections import deque
from collections.abc import Sequence
from functools import cache, reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from cifeatures.features.feature import DiscreteFeature, Feature, output_codes
from cifeatures.lessons.puzzle import SEED, PuzzleData, Stage, stages
from cifeatures.methods.constructor.conditions import Lookup
from cifeatures.methods.constructor.fitness import TERMS, MDLFitness
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.registry import PAPER


class Audit(NamedTuple):
    stage: Stage
    training_accuracy: float
    bits_without: dict[str, float]  # the default search's description length, by term
    bits_with: dict[str, float]

    @property
    def test_accuracy(self) -> float:
        return self.stage.comparison.after.accuracy

    @property
    def bits_saved(self) -> int:
        """Between the two totals in whole bits, as they are shown."""
        return round(sum(self.bits_without.values())) - round(sum(self.bits_with.values()))


@cache
def audits(puzzle: PuzzleData, n_stages: int) -> tuple[Audit, ...]:
    """MFE2/GA's features at each stage of its search, put to both checks."""
    sample = StratifiedSample(puzzle.problem, np.random.default_rng(SEED))
    deque(sample.pack(), maxlen=0)
    fitness, (X, y) = MDLFitness(sample), puzzle.training_rows

    def bits(features: Sequence[Feature]) -> dict[str, float]:
        tables = tuple(_as_lookup(feature, sample) for feature in features)
        return dict(zip(TERMS, fitness.evaluate(tables).terms, strict=True))

    def audit(stage: Stage) -> Audit:
        accuracy = stage.comparison.after.classifier.score(stage.representation.apply(X), y)
        return Audit(stage, accuracy, bits(()), bits(stage.representation.features))

    return tuple(map(audit, stages(puzzle, PAPER, n_stages)))


def _as_lookup(feature: Feature, sample: StratifiedSample) -> Lookup:
    """The feature in the form that the default search can score."""
    assert isinstance(feature, DiscreteFeature)
    subset = tuple(sample.attributes.index(attribute) for attribute in feature.inputs)
    cells = list(map(tuple, feature.seen_cells.tolist()))
    rows = {
        cell: reduce(and_, (sample.values(a)[code] for a, code in zip(subset, cell, strict=True)))
        for cell in cells
    }
    outputs = output_codes(feature.expression, feature.seen_cells)
    return Lookup(sample, subset, rows, frozenset(cells[i] for i in np.flatnonzero(outputs)))
