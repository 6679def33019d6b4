"""A subset of attributes becomes a table, filled in by MFE2/GA's rules."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cifeatures.features.cells import all_cells
from cifeatures.features.expressions import Table
from cifeatures.features.feature import DiscreteFeature, cell_kinds, tally_cells
from cifeatures.lessons.puzzle import SEED, PuzzleData
from cifeatures.methods.mfe2ga.tables import Tables

KINDS = ("pure", "mixed", "unseen")


class FilledTable(NamedTuple):
    feature: DiscreteFeature  # over the whole subset, even attributes that change no output
    n_cells: dict[str, int]  # by kind
    n_pure: list[int]  # by class
    mixed_output: int | None  # what every mixed cell gives, if there are any


@cache
def fill_table(puzzle: PuzzleData, subset: frozenset[str]) -> FilledTable:
    problem = puzzle.problem
    ticked = np.isin(problem.names, list(subset))
    attributes = tuple(attribute for attribute in problem.attributes if attribute.name in subset)
    tables = Tables(problem, problem.y == 1, 1.0, np.random.default_rng(SEED))
    cells = all_cells(attributes)
    columns = {attribute.name: codes for attribute, codes in zip(attributes, cells.T, strict=True)}
    table = Table(attributes, cells, tables.table(ticked, SEED).evaluate(columns))
    seen = tally_cells(problem.rows_over(attributes), problem.y, len(problem.classes))
    feature = DiscreteFeature("F", table, problem.classes, *seen)
    _, outputs, counts = feature.cell_counts()
    kinds = cell_kinds(counts)
    return FilledTable(
        feature,
        {kind: int((kinds == kind).sum()) for kind in KINDS},
        (counts[kinds == "pure"] > 0).sum(axis=0).tolist(),
        next(map(int, outputs[kinds == "mixed"]), None),
    )
