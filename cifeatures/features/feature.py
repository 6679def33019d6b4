"""A constructed feature, whichever method made it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from html import escape

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING, Codes, Discrete, Value
from cifeatures.data.validation import as_frame, require_columns
from cifeatures.features.cells import (
    MAX_FULL_TABLE,
    all_cells,
    count_cells,
    distinct_cells,
    find_cells,
)
from cifeatures.features.expressions import Expression, Table
from cifeatures.features.simplify import simplify

BOOLEAN: tuple[Value, ...] = (0, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Feature:
    """A new column, computed from a few attributes.

    It is missing on a row where one of them is missing or has a value that training never saw.
    """

    name: str
    expression: Expression
    classes: tuple[Value, ...]
    seen_cells: Codes  # (n_seen, n_inputs): the combinations that training rows had
    seen_counts: NDArray[np.int64]  # (n_seen, n_classes): how many rows of each class had them
    outputs: tuple[Value, ...] = BOOLEAN
    evidence: float | None = None  # bits saved on the training labels, if the method measures it

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        return self.expression.inputs

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.inputs)

    @property
    def n_cells(self) -> int:
        return count_cells(self.inputs)

    @cached_property
    def simplified(self) -> Expression:
        """The shortest equivalent expression that we can find."""
        if isinstance(self.expression, Table) and self.outputs == BOOLEAN:
            return simplify(self.expression)
        return self.expression

    @property
    def formula(self) -> str:
        return str(self.simplified)

    def evaluate(self, X: pd.DataFrame) -> pd.Series:
        """The feature's column for the rows of `X`, with `outputs` as its categories."""
        X = as_frame(X)
        require_columns(X, self.attributes)
        rows = np.column_stack([one.encode(X[one.name]) for one in self.inputs])
        codes = output_codes(self.expression, rows)
        values = pd.Categorical.from_codes(codes, dtype=pd.CategoricalDtype(pd.Index(self.outputs)))
        return pd.Series(values, index=X.index, name=self.name)

    def cell_counts(self) -> tuple[Codes, Codes, NDArray[np.int64]]:
        """The truth table as arrays: cells, their output codes, and training rows by class."""
        cells = all_cells(self.inputs) if self.n_cells <= MAX_FULL_TABLE else self.seen_cells
        counts = np.zeros((len(cells), len(self.classes)), dtype=np.int64)
        counts[find_cells(cells, self.seen_cells)] = self.seen_counts
        return cells, output_codes(self.expression, cells), counts

    def truth_table(self) -> pd.DataFrame:
        """A row a cell: its values, its output, its training rows by class, and its kind.

        The kind is "pure", "mixed" or "unseen". Past 4,096 cells, unseen ones are left out.
        """
        cells, outputs, counts = self.cell_counts()
        table = {
            attribute.name: pd.Index(attribute.labels)[codes]
            for attribute, codes in zip(self.inputs, cells.T, strict=True)
        }
        table[unused_name("output", table)] = pd.Index(self.outputs)[outputs]
        for label, n_rows in zip(self.classes, counts.T, strict=True):
            table[unused_name(f"n({label})", table)] = n_rows
        table[unused_name("kind", table)] = pd.Index(cell_kinds(counts))
        return pd.DataFrame(table)

    def __repr__(self) -> str:
        return f"<Feature {self.name}: {self.formula}>"

    def _repr_html_(self) -> str:
        """In a notebook: the formula above the truth table. The classes keep $ from being TeX."""
        saved = "" if self.evidence is None else f" (saves {self.evidence:.1f} bits)"
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><b>{escape(self.name)}</b>: <code>{escape(self.formula)}</code>{saved}</p>"
            f"{self.truth_table().to_html(index=False, max_rows=32)}"
            "</div>"
        )


def output_codes(expression: Expression, rows: Codes) -> Codes:
    """Evaluate on `rows`, which has a column for each input; incomplete rows give MISSING."""
    complete = (rows != MISSING).all(axis=1)
    names = (attribute.name for attribute in expression.inputs)
    codes = np.full(len(rows), MISSING, dtype=np.int32)
    codes[complete] = expression.evaluate(dict(zip(names, rows[complete].T, strict=True)))
    return codes


def tally_cells(rows: Codes, y: Codes, n_classes: int) -> tuple[Codes, NDArray[np.int64]]:
    """The cells that the complete `rows` fall in, and how many of each class fall in each."""
    complete = (rows != MISSING).all(axis=1)
    cells = distinct_cells(rows[complete])
    slots = find_cells(cells, rows[complete]) * n_classes + y[complete]
    return cells, np.bincount(slots, minlength=len(cells) * n_classes).reshape(-1, n_classes)


def cell_kinds(counts: NDArray[np.int64]) -> NDArray[np.str_]:
    n_classes_seen = np.count_nonzero(counts, axis=1)
    return np.array(["unseen", "pure", "mixed"])[n_classes_seen.clip(max=2)]


def unused_name(name: str, taken: Collection[str]) -> str:
    """`name`, with underscores added until it is none of the user's own."""
    while name in taken:
        name += "_"
    return name
