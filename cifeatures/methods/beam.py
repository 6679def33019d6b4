"""One step of a beam search over conjunctions, for FLIP, LFC and GALA.

A beam search extends each of its `width` best candidates in every way, and keeps the `width` best
results.
"""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cifeatures.bitsets import RowSet
from cifeatures.methods.conditions import SplitCondition, SplitConditions

TRIES_PER_SLOT = 20  # how many conjunctions are built, at most, for each slot of the beam


class Scored(NamedTuple):
    condition: SplitCondition
    score: float


def scored(conditions: SplitConditions, scores: NDArray[np.float64]) -> list[Scored]:
    return list(map(Scored, conditions, scores.tolist()))


def best_of(pool: Iterable[Scored], width: int, rows: RowSet) -> list[Scored]:
    """The `width` best that differ on `rows`. Ties go to the shorter, then to later columns."""
    distinct: dict[bytes, Scored] = {}
    for member in sorted(pool, key=_rank):
        distinct.setdefault(member.condition.answers(rows), member)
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
    for position in np.argsort(-scores, axis=None, kind="stable")[: TRIES_PER_SLOT * width]:
        i, j = divmod(int(position), len(seconds))
        if scores[i, j] == -np.inf or (len(seen) >= width and scores[i, j] < pool[-1].score):
            break
        pool.append(Scored(firsts[i] & seconds[j], float(scores[i, j])))
        seen.add(pool[-1].condition.answers(rows))
    return best_of(pool, width, rows)


def _rank(member: Scored) -> tuple[float, int, list[int]]:
    return -member.score, member.condition.size, [-column for column in member.condition.subset]
