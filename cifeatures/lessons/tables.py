"""A subset of attributes becomes a table, filled in by MFE2/GA's rules."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cifeatures.features.cells import all_cells
from cifeatures.features.expressions import Table
from cifeatures.features.feature import DiscreteFeature, cell_kinds, tally_cells
from cifeatures.lessons.puzzle import SEED, Puzzle
from cifeatures.methods.mfe2ga.tables import Tables

KINDS = ("pure", "mixed", "unseen")


class Filled(NamedTuple):
    feature: DiscreteFeature  # over the whole subset, even attributes that change no output
    n_cells: dict[str, int]  # by kind
    n_pure: list[int]  # by class
    mixed_output: int | None  # what every mixed cell gives, if there are any


@cache
def fill_table(puzzle: Puzzle, subset: frozenset[str]) -> Filled:
    problem = puzzle.problem
    ticked = np.isin(problem.names, list(subset))
    attributes = tuple(one for one in problem.attributes if one.name in subset)
    tables = Tables(problem, problem.y == 1, 1.0, np.random.default_rng(SEED))
    cells = all_cells(attributes)
    columns = {one.name: codes for one, codes in zip(attributes, cells.T, strict=True)}
    table = Table(attributes, cells, tables.table(ticked, SEED).evaluate(columns))
    seen = tally_cells(problem.rows_over(attributes), problem.y, len(problem.classes))
    feature = DiscreteFeature("F", table, problem.classes, *seen)
    _, outputs, counts = feature.cell_counts()
    kinds = cell_kinds(counts)
    return Filled(
        feature,
        {kind: int((kinds == kind).sum()) for kind in KINDS},
        (counts[kinds == "pure"] > 0).sum(axis=0).tolist(),
        next(map(int, outputs[kinds == "mixed"]), None),
    )
