"""A constructed feature, whichever method made it."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from html import escape
from math import inf
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.caching import cached
from cifeatures.data.attributes import MISSING, Codes, Discrete, Numeric, Value
from cifeatures.data.validation import as_frame, require_columns
from cifeatures.features.cells import (
    MAX_FULL_TABLE,
    all_cells,
    count_cells,
    find_cells,
    fullest_cells,
    group_cells,
)
from cifeatures.features.expressions import Expression, Table
from cifeatures.features.simplify import simplify

BOOLEAN: tuple[Value, ...] = (0, 1)


class Feature(ABC):
    """A new column, computed from a few attributes.

    It is missing on a row where one of them is missing or has a value that training never saw.
    """

    name: str
    classes: tuple[Value, ...]
    outputs: tuple[Value, ...] = ()  # the values that it can take; empty if it gives any number
    evidence: float | None  # bits saved on the training labels, if the method measures it

    @property
    @abstractmethod
    def inputs(self) -> tuple[Discrete | Numeric, ...]:
        """The attributes that it reads, each once."""

    @property
    @abstractmethod
    def formula(self) -> str:
        """docs/formulas.md has the grammar."""

    @abstractmethod
    def _column(self, X: pd.DataFrame) -> Any:
        """Its output on each row of `X`."""

    @abstractmethod
    def _cells(self) -> tuple[list[Any], Any, NDArray[np.int64]]:
        """For the listed cells: each input's values, the outputs, and training rows by class."""

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.inputs)

    @property
    def n_cells(self) -> float:
        """How many combinations of values it can be given: infinity, if it reads numbers."""
        discrete = [one for one in self.inputs if not isinstance(one, Numeric)]
        return count_cells(discrete) if len(discrete) == len(self.inputs) else inf

    def evaluate(self, X: pd.DataFrame) -> pd.Series:
        """The feature's column for the rows of `X`: categories from `outputs`, or else floats."""
        X = as_frame(X)
        require_columns(X, self.attributes)
        return pd.Series(self._column(X), index=X.index, name=self.name)

    def truth_table(self) -> pd.DataFrame:
        """A row a cell: its values, its output, its training rows by class, and its kind.

        The kind is "pure", "mixed" or "unseen". Past 4,096 cells, unseen ones are left out. A
        feature with a numeric output lists only seen cells, and at most 256 of them.
        """
        values, outputs, counts = self._cells()
        table = dict(zip(self.attributes, values, strict=True))
        table[unused_name("output", table)] = outputs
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


@dataclass(frozen=True, eq=False, repr=False)
class DiscreteFeature(Feature):
    """A feature whose output is one of a few values: 0 or 1, a class, or a count."""

    name: str
    expression: Expression
    classes: tuple[Value, ...]
    seen_cells: Codes  # (n_seen, n_inputs): the combinations that training rows had
    seen_counts: NDArray[np.int64]  # (n_seen, n_classes): how many rows of each class had them
    outputs: tuple[Value, ...] = BOOLEAN
    evidence: float | None = None

    @property
    def inputs(self) -> tuple[Discrete, ...]:
        return self.expression.inputs

    @cached
    def simplified(self) -> Expression:
        """The shortest equivalent expression that we can find."""
        if isinstance(self.expression, Table) and self.outputs == BOOLEAN:
            return simplify(self.expression)
        return self.expression

    @property
    def formula(self) -> str:
        return str(self.simplified)

    def cell_counts(self) -> tuple[Codes, Codes, NDArray[np.int64]]:
        """The truth table as arrays: cells, their output codes, and training rows by class."""
        cells = all_cells(self.inputs) if self.n_cells <= MAX_FULL_TABLE else self.seen_cells
        counts = np.zeros((len(cells), len(self.classes)), dtype=np.int64)
        counts[find_cells(cells, self.seen_cells)] = self.seen_counts
        return cells, output_codes(self.expression, cells), counts

    def _column(self, X: pd.DataFrame) -> Any:
        rows = np.array([one.encode(X[one.name]) for one in self.inputs]).T
        codes = output_codes(self.expression, rows)
        return pd.Categorical.from_codes(codes, dtype=pd.CategoricalDtype(pd.Index(self.outputs)))

    def _cells(self) -> tuple[list[Any], Any, NDArray[np.int64]]:
        cells, outputs, counts = self.cell_counts()
        by_input = zip(self.inputs, cells.T, strict=True)
        values = [pd.Index(attribute.labels)[codes] for attribute, codes in by_input]
        return values, pd.Index(self.outputs)[outputs], counts


def output_codes(expression: Expression, rows: Codes) -> Codes:
    """Evaluate on `rows`, which has a column for each input; incomplete rows give MISSING."""
    complete, lines = _complete(rows)
    names = (attribute.name for attribute in expression.inputs)
    codes = np.full(len(rows), MISSING, dtype=np.int32)
    codes[complete] = expression.evaluate(dict(zip(names, lines, strict=True)))
    return codes


def tally_cells(
    rows: Codes, y: Codes, n_classes: int, max_cells: int | None = None
) -> tuple[Codes, NDArray[np.int64]]:
    """The cells that the complete `rows` fall in, and how many of each class fall in each.

    Past `max_cells`, those with fewest rows are left out.
    """
    complete, lines = _complete(rows)
    (cells, places), y = group_cells(lines.T), y[complete]
    if max_cells is not None and len(cells) > max_cells:
        is_kept = fullest_cells(np.bincount(places), max_cells)
        counted = is_kept[places]
        cells, places, y = cells[is_kept], (is_kept.cumsum() - 1)[places[counted]], y[counted]
    counts = np.bincount(places * n_classes + y, minlength=len(cells) * n_classes)
    return cells, counts.reshape(-1, n_classes)


def _complete(rows: Codes) -> tuple[NDArray[np.bool_], Codes]:
    """Which rows have no missing value, and their codes with a line for each column."""
    complete = (rows != MISSING).all(axis=1)
    return complete, rows.T if complete.all() else rows.T.compress(complete, axis=1)


def cell_kinds(counts: NDArray[np.int64]) -> NDArray[np.str_]:
    n_classes_seen = np.count_nonzero(counts, axis=1)
    return np.array(["unseen", "pure", "mixed"])[n_classes_seen.clip(max=2)]


def unused_name(name: str, taken: Collection[str]) -> str:
    """`name`, with underscores added until it is none of the user's own."""
    while name in taken:
        name += "_"
    return name
