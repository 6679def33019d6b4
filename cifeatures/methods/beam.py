"""One step of a beam search over conjunctions, for FLIP and the greedy methods."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cifeatures.bitsets import RowSet
from cifeatures.methods.conditions import SplitCondition, SplitConditions

LOOKS_PER_PLACE = 20  # how many conjunctions are built, at most, to fill a place in the beam


class Scored(NamedTuple):
    condition: SplitCondition
    score: float


def scored(conditions: SplitConditions, scores: NDArray[np.float64]) -> list[Scored]:
    return list(map(Scored, conditions, scores.tolist()))


def best_of(pool: Iterable[Scored], width: int, rows: RowSet) -> list[Scored]:
    """The `width` best that differ on `rows`. Ties go to the shorter, then to later columns."""
    distinct: dict[bytes, Scored] = {}
    for one in sorted(pool, key=_rank):
        distinct.setdefault(one.condition.answers(rows), one)
    return list(islice(distinct.values(), width))


def best_conjunctions(
    firsts: SplitConditions,
    seconds: SplitConditions,
    scores: NDArray[np.float64],
    width: int,
    rows: RowSet,
) -> list[Scored]:
    """The best of every `first and second`, given their `scores` (n_firsts, n_seconds)."""
    pool: list[Scored] = []
    seen: set[bytes] = set()
    for position in np.argsort(-scores, axis=None, kind="stable")[: LOOKS_PER_PLACE * width]:
        i, j = divmod(int(position), len(seconds))
        if scores[i, j] == -np.inf or (len(seen) >= width and scores[i, j] < pool[-1].score):
            break
        pool.append(Scored(firsts[i] & seconds[j], float(scores[i, j])))
        seen.add(pool[-1].condition.answers(rows))
    return best_of(pool, width, rows)


def _rank(one: Scored) -> tuple[float, int, list[int]]:
    return -one.score, one.condition.size, [-column for column in one.condition.subset]
