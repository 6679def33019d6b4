"""A constructed feature, whichever method made it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from html import escape
from math import inf
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.caching import cached
from cifeatures.data.attributes import MISSING, Codes, Discrete, Nominal, Numeric, Value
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
from cifeatures.features.gaps import encoded, settled_codes, tested_for_gaps
from cifeatures.features.gaps import output_codes as output_codes
from cifeatures.features.layers import MAX_TESTS, PIECE_SIZE, Layer, layers
from cifeatures.features.notation import unused_name as unused_name
from cifeatures.features.simplify import simplify

BOOLEAN: tuple[Value, ...] = (0, 1)
MAX_PIECES_SHOWN = 16  # with their truth tables


class Piece(NamedTuple):
    """A named part of a long feature.

    Attributes
    ----------
    name : str
    formula : str
        In terms of tests and of later pieces.
    as_feature : callable
        Gives the piece as a feature of its parts, with the training rows that settle them all.
    """

    name: str
    formula: str
    as_feature: Callable[[], "DiscreteFeature"]  # deferred, since there may be hundreds

    def truth_table(self) -> pd.DataFrame:
        """A column for each part or, past four parts, one for how many of them hold."""
        return self.as_feature().truth_table()


class Feature(ABC):
    """A new column, computed from a few attributes.

    It has a value on every row where the known ones settle it. An attribute is unknown where it
    is missing, or has a value that training never saw.
    """

    name: str
    classes: tuple[Value, ...]
    outputs: tuple[Value, ...] = ()  # the values that it can take; empty if it gives any number
    evidence: float | None  # bits saved on the training labels, if the method measures it
    is_interaction: bool | None  # whether it tells more than its columns' separate effects
    needs_every_attribute: bool  # any gap makes it missing, as in models saved in version 1

    @property
    @abstractmethod
    def inputs(self) -> tuple[Discrete | Numeric, ...]:
        """The attributes that it reads, each once."""

    @property
    @abstractmethod
    def formula(self) -> str:
        """docs/formulas.md has the grammar."""

    @property
    @abstractmethod
    def n_tests(self) -> int:
        """The number of tests in its formula or, in arithmetic, of columns mentioned."""

    def pieces(self, even_if_short: bool = False) -> list[Piece]:
        """Its formula in layers: the feature itself, and then each piece that it names.

        Parameters
        ----------
        even_if_short : bool
            By default, a formula of up to eight tests has no pieces.

        Returns
        -------
        list of Piece
            Always empty for one test, one table, or arithmetic.
        """
        return []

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
    def kind(self) -> str:
        """`is_interaction` in words. It is empty for a feature that was never tested."""
        return {True: "interaction", False: "effects add up", None: ""}[self.is_interaction]

    @property
    def facts(self) -> str:
        """Its kind and its evidence, as far as they are known."""
        saved = "" if self.evidence is None else f"{self.evidence:.1f} bits"
        return ", ".join(filter(None, [self.kind, saved]))

    @property
    def n_cells(self) -> float:
        """How many combinations of values it can be given: infinity, if it reads numbers."""
        discrete = [attribute for attribute in self.inputs if not isinstance(attribute, Numeric)]
        return count_cells(discrete) if len(discrete) == len(self.inputs) else inf

    def evaluate(self, X: pd.DataFrame) -> pd.Series:
        """The feature's column for the rows of `X`: categories from `outputs`, or else floats."""
        X = as_frame(X)
        require_columns(X, self.attributes)
        return pd.Series(self._column(X), index=X.index, name=self.name)

    def truth_table(self) -> pd.DataFrame:
        """A row a cell: its values, its output, its training rows by class, and its kind.

        The kind is "pure", "mixed" or "unseen". Past 4,096 cells, unseen ones are left out. Cells
        with a "missing" value come last: those that the formula tests for, and those of training
        rows that the other values settle. A feature with a numeric output lists only seen cells,
        and at most 256 of them.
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
        saved = f" ({self.facts})" if self.facts else ""
        whole = _html(self.name, self.formula, self.truth_table(), saved)
        if pieces := self.pieces():
            shown = (_html(*piece[:2], piece.truth_table()) for piece in pieces[:MAX_PIECES_SHOWN])
            others = (_html(*piece[:2]) for piece in pieces[MAX_PIECES_SHOWN:])
            whole = f"<details><summary>As one formula{saved}</summary>{whole}</details>"
            whole = "".join([*shown, *others, whole])
        return f'<div class="tex2jax_ignore mathjax_ignore">{whole}</div>'


@dataclass(frozen=True, eq=False, repr=False)
class DiscreteFeature(Feature):
    """A feature whose output is one of a few values: 0 or 1, a class, or a count."""

    name: str
    expression: Expression
    classes: tuple[Value, ...]
    seen_cells: Codes  # (n_seen, n_inputs): the combinations that training rows had, gaps and all
    seen_counts: NDArray[np.int64]  # (n_seen, n_classes): how many rows of each class had them
    outputs: tuple[Value, ...] = BOOLEAN
    evidence: float | None = None
    needs_every_attribute: bool = False
    is_interaction: bool | None = None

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

    @property
    def n_tests(self) -> int:
        return self.simplified.n_tests

    def pieces(self, even_if_short: bool = False) -> list[Piece]:
        if self.n_tests <= MAX_TESTS and not even_if_short:
            return []
        found = layers(self.name, self.simplified, self.attributes)
        return [
            Piece(layer.name, str(layer.formula), partial(self._over_parts, layer))
            for layer in found
        ]

    def levels(self, attribute: Discrete) -> list[int]:
        """The codes that its cells have for an input, ending in MISSING if it tests for that."""
        is_tested = attribute.name in self._tested_for_gaps
        return [*range(attribute.n_levels), *[MISSING] * is_tested]

    def output_codes(self, rows: Codes) -> Codes:
        """Positions in `outputs`, or MISSING. `rows` has codes, with a column for each input."""
        evaluate = output_codes if self.needs_every_attribute else settled_codes
        return evaluate(self.expression, rows)

    def cell_counts(self) -> tuple[Codes, Codes, NDArray[np.int64]]:
        """The truth table as arrays: cells, their output codes, and training rows by class."""
        cells, counts = self.seen_cells, self.seen_counts
        if self.n_cells <= MAX_FULL_TABLE:
            cells = np.concatenate([self._own_cells(), cells])
            counts = np.pad(counts, [(len(cells) - len(counts), 0), (0, 0)])
        if len(cells) > len(self.seen_cells) or (cells == MISSING).any():
            cells, places = group_cells(cells)
            counts = _sums(places, counts, len(cells))
        order = np.argsort((cells == MISSING).sum(axis=1), kind="stable")
        outputs = self.output_codes(cells)
        order = order[outputs[order] != MISSING]
        return cells[order], outputs[order], counts[order]

    @cached
    def _tested_for_gaps(self) -> set[str]:
        return tested_for_gaps(self.expression)

    def _own_cells(self) -> Codes:
        """Every combination of its `levels`. Only the first few tested for gaps get that level."""
        cells = all_cells(self.inputs)
        for place, attribute in enumerate(self.inputs):
            if attribute.name in self._tested_for_gaps and len(cells) <= MAX_FULL_TABLE:
                with_gap = cells[cells[:, place] == 0]
                with_gap[:, place] = MISSING
                cells = np.concatenate([cells, with_gap])
        return cells

    def _over_parts(self, layer: Layer) -> "DiscreteFeature":
        """A piece as a feature, of whether each of its parts holds or else of how many do."""
        place = {name: position for position, name in enumerate(self.attributes)}
        rows = np.array(
            [
                settled_codes(
                    part, self.seen_cells[:, [place[attribute.name] for attribute in part.inputs]]
                )
                for part in layer.parts.values()
            ]
        ).T
        is_known = (rows != MISSING).all(axis=1)
        rows, n_parts = rows[is_known], len(layer.parts)
        inputs = tuple(Nominal(text, BOOLEAN) for text in layer.parts)
        if n_parts > PIECE_SIZE:
            inputs = (Nominal("parts that hold", tuple(range(n_parts + 1))),)
            rows = rows.sum(axis=1, keepdims=True, dtype=np.int32)
        cells = all_cells(inputs)
        counts = _sums(find_cells(cells, rows), self.seen_counts[is_known], len(cells))
        table = Table(inputs, cells, layer.by_count[cells.sum(axis=1)])
        outputs = self.outputs if layer.name == self.name else BOOLEAN
        return DiscreteFeature(layer.name, table, self.classes, cells, counts, outputs)

    def _column(self, X: pd.DataFrame) -> Any:
        codes = self.output_codes(encoded(self.expression, X))
        return pd.Categorical.from_codes(codes, dtype=pd.CategoricalDtype(pd.Index(self.outputs)))

    def _cells(self) -> tuple[list[Any], Any, NDArray[np.int64]]:
        cells, outputs, counts = self.cell_counts()
        values = [
            labelled(attribute, codes)
            for attribute, codes in zip(self.inputs, cells.T, strict=True)
        ]
        return values, pd.Index(self.outputs)[outputs], counts


def level_labels(attribute: Discrete) -> tuple[Value, ...]:
    """A label for each code. The last, which MISSING picks, differs from any of the user's own."""
    return (*attribute.labels, unused_name("missing", attribute.labels))


def labelled(attribute: Discrete, codes: Codes) -> pd.Index:
    """The codes' labels. Numbers stay numbers, unless there is a gap among them."""
    has_gap = (codes == MISSING).any()
    return pd.Index(level_labels(attribute) if has_gap else attribute.labels)[codes]


def tally_cells(
    rows: Codes, y: Codes, n_classes: int, max_cells: int | None = None, gaps: bool = False
) -> tuple[Codes, NDArray[np.int64]]:
    """The cells that `rows` fall in, and how many of each class fall in each.

    Rows with a missing value count only if `gaps`. Past `max_cells`, the emptiest are left out.
    """
    if not gaps and not (complete := (rows != MISSING).all(axis=1)).all():
        rows, y = rows.T.compress(complete, axis=1).T, y[complete]
    cells, places = group_cells(rows)
    if max_cells is not None and len(cells) > max_cells:
        is_kept = fullest_cells(np.bincount(places), max_cells)
        counted = is_kept[places]
        cells, places, y = cells[is_kept], (is_kept.cumsum() - 1)[places[counted]], y[counted]
    counts = np.bincount(places * n_classes + y, minlength=len(cells) * n_classes)
    return cells, counts.reshape(-1, n_classes)


def _sums(places: NDArray[np.integer], counts: NDArray[np.int64], n: int) -> NDArray[np.int64]:
    sums = np.zeros((n, counts.shape[1]), dtype=np.int64)
    np.add.at(sums, places, counts)
    return sums


def _html(name: str, formula: str, table: pd.DataFrame | None = None, note: str = "") -> str:
    cells = "" if table is None else table.to_html(index=False, max_rows=32)
    return f"<p><b>{escape(name)}</b>: <code>{escape(formula)}</code>{note}</p>{cells}"


def cell_kinds(counts: NDArray[np.int64]) -> NDArray[np.str_]:
    n_classes_seen = np.count_nonzero(counts, axis=1)
    return np.array(["unseen", "pure", "mixed"])[n_classes_seen.clip(max=2)]
