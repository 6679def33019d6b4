"""Multidimensional relational projection, MRP (Pérez and Rendell, 1995).

At each node of a tree, it projects one class's rows onto a subset of the attributes. The feature
asks whether a row's combination of values occurs in that projection. Subsets come from dropping
attributes one by one, and the best is chosen by minimum description length.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import comb, log2
from typing import NamedTuple

import numpy as np
import pandas as pd

from cifeatures.bitsets import pack, unpack
from cifeatures.data.attributes import MISSING, Codes
from cifeatures.features.expressions import Table
from cifeatures.features.feature import output_codes, tally_cells
from cifeatures.information import adaptive_bits
from cifeatures.methods.conditions import PackedLabels, RandomSample, SplitCondition
from cifeatures.methods.docstrings import documented
from cifeatures.methods.greedy.method import NodeByNode
from cifeatures.methods.greedy.settings import MAX_ATTRIBUTES, SPLITS

MAX_NODE_ROWS = 2000  # that guide the dropping of attributes
PURITY_PRIOR = 0.25  # below 1, it expects rows that share a cell to share a class


class Relation(NamedTuple):
    subset: list[int]
    cells: Codes  # the combinations of values that one class's rows have
    bits_saved: float


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class MRP(NodeByNode):
    """Relational projection. Its features are sets of tuples, like MFE2/GA's tables.

    References
    ----------
    E. Pérez and L. A. Rendell, "Using multidimensional projection to find relations", ICML 1995.
    """

    title = "MRP-style"
    summary = "Drops attributes one by one, and lists the combinations that one class has."
    settings = (MAX_ATTRIBUTES, SPLITS)

    max_attributes: int = 20
    max_steps: int = 30
    random_state: int | None = None

    def _chooser(self, sample: RandomSample) -> Callable[[PackedLabels], SplitCondition | None]:
        return partial(self._best_relation, sample)

    def _best_relation(self, sample: RandomSample, labels: PackedLabels) -> SplitCondition | None:
        rows = np.flatnonzero(unpack(labels.rows, sample.y.shape[1]))
        codes, y = sample.codes[:, rows], pd.factorize(sample.y[0, rows])[0].astype(np.int32)
        by_gain = np.argsort(-labels.splits(sample.literals).gain(), kind="stable")
        columns = dict.fromkeys(sample.literals[i].subset[0] for i in by_gain)
        start = list(columns)[: self.max_attributes]
        some = slice(None, None, -(-len(rows) // MAX_NODE_ROWS))
        subsets = _backward_elimination(start, codes[:, some], y[some])
        relations = (_projection(sorted(subset), codes, y) for subset in subsets)
        best = max(relations, key=lambda relation: relation.bits_saved)
        return _as_condition(best, sample) if best.bits_saved > 0 else None


def _backward_elimination(start: list[int], codes: Codes, y: Codes) -> Iterator[list[int]]:
    """Drop whichever attribute leaves the cells purest, down to the last one."""
    # A cell's number is a sum of random multiples of its codes, so a drop is one subtraction.
    weights = np.random.default_rng(0).integers(2**63, size=len(start))
    terms = {column: codes[column] * weight for column, weight in zip(start, weights, strict=True)}
    n_classes = int(y.max()) + 1

    def bits(cell_numbers: np.ndarray) -> float:
        cells, found = pd.factorize(cell_numbers)
        counts = np.bincount(cells * n_classes + y, minlength=len(found) * n_classes)
        return float(adaptive_bits(counts.reshape(-1, n_classes), PURITY_PRIOR).sum().round(6))

    subset = list(start)
    while subset:
        yield list(subset)
        numbers = np.sum([terms[column] for column in subset], axis=0)
        subset.remove(min(reversed(subset), key=lambda column: bits(numbers - terms[column])))


def _projection(subset: list[int], codes: Codes, y: Codes) -> Relation:
    """The class whose cells shorten the labels most, after paying to say which cells they are."""
    cells, counts = tally_cells(codes[subset].T, y, int(y.max()) + 1)
    has_class = (counts > 0).T
    total, inside, sizes = counts.sum(axis=0), has_class @ counts, has_class.sum(axis=1)
    listing = adaptive_bits(np.column_stack([sizes, len(cells) - sizes]))
    naming = log2(comb(len(codes), len(subset)))
    by_split = adaptive_bits(total) - adaptive_bits(inside) - adaptive_bits(total - inside)
    saved = by_split - listing - naming
    return Relation(subset, cells[has_class[saved.argmax()]], float(saved.max()))


def _as_condition(relation: Relation, sample: RandomSample) -> SplitCondition:
    attributes = tuple(sample.problem.attributes[column] for column in relation.subset)
    table = Table(attributes, relation.cells, np.ones(len(relation.cells), dtype=bool))
    outputs = output_codes(table, sample.codes[relation.subset].T)
    columns = {sample.problem.names[column]: column for column in relation.subset}
    return SplitCondition(table, columns, pack(outputs == 1), pack(outputs != MISSING))
