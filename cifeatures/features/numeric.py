"""A feature whose output is a number, and the bounded record that it keeps of its training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.data.attributes import MISSING, Binned, Codes, Nominal, Value, plain_value
from cifeatures.data.binning import round_between
from cifeatures.features.arithmetic import Arithmetic, Inputs, Numbers, held
from cifeatures.features.cells import find_cells
from cifeatures.features.feature import Feature, labelled, tally_cells

MAX_CELLS, MAX_BANDS = 256, 12


@dataclass(frozen=True, eq=False, repr=False)
class NumericFeature(Feature):
    """Its cells are endless, so its truth table lists some of those that training rows had."""

    name: str
    expression: Arithmetic
    reads: Inputs  # the expression's inputs, in the order of the table's columns
    classes: tuple[Value, ...]
    seen_cells: Numbers  # (n_listed, n_inputs): numbers, and codes for nominal attributes
    seen_counts: NDArray[np.int64]  # (n_listed, n_classes)
    bands: Binned  # ranges of the output, with about as many training rows in each
    band_counts: NDArray[np.int64]  # (n_bands, n_classes)
    evidence: float | None = None
    needs_every_attribute: bool = False
    is_interaction: bool | None = None

    @classmethod
    def of(
        cls,
        name: str,
        expression: Arithmetic,
        X: pd.DataFrame,
        y: Codes,
        classes: tuple[Value, ...],
        evidence: float | None = None,
    ) -> "NumericFeature":
        """`y` holds the training rows' positions in `classes`."""
        reads = tuple(
            sorted(expression.inputs, key=lambda attribute: list(X.columns).index(attribute.name))
        )
        rows = numbers_over(reads, X)
        outputs = output_numbers(expression, reads, rows)
        settled = np.flatnonzero(~np.isnan(outputs))
        rising = settled[outputs[settled].argsort(kind="stable")]
        rows, outputs, y = rows[rising], outputs[rising], y[rising]
        bands = Binned(name, _band_thresholds(outputs))
        slots = np.searchsorted(bands.thresholds, outputs) * len(classes) + y
        by_band = np.bincount(slots, minlength=bands.n_levels * len(classes))
        listed = _listed_cells(rows, y, len(classes))
        by_band = by_band.reshape(-1, len(classes))
        return cls(name, expression, reads, classes, *listed, bands, by_band, evidence)

    @property
    def inputs(self) -> Inputs:
        return self.reads

    @property
    def formula(self) -> str:
        return str(self.expression)

    @property
    def n_tests(self) -> int:
        return self.expression.n_tests

    def band_table(self) -> pd.DataFrame:
        """Training rows by class, with a row for each range of the output."""
        names = [f"n({label})" for label in self.classes]
        labels = self.bands.labels
        outputs = np.unique(output_numbers(self.expression, self.reads, self.seen_cells))
        if len(outputs) == len(labels) and self.seen_counts.sum() == self.band_counts.sum():
            labels = tuple(map(plain_value, outputs))  # each range holds just one number
        return pd.DataFrame(self.band_counts, index=list(labels), columns=names)

    def _column(self, X: pd.DataFrame) -> Numbers:
        rows = numbers_over(self.inputs, X)
        outputs = output_numbers(self.expression, self.reads, rows)
        if self.needs_every_attribute:
            outputs[np.isnan(rows).any(axis=1)] = np.nan
        return outputs

    def _cells(self) -> tuple[list[Any], Any, NDArray[np.int64]]:
        codes = np.nan_to_num(self.seen_cells, nan=MISSING)
        columns = [
            labelled(attribute, codes[:, place].astype(np.int32))
            if isinstance(attribute, Nominal)
            else self.seen_cells[:, place]
            for place, attribute in enumerate(self.inputs)
        ]
        outputs = output_numbers(self.expression, self.reads, self.seen_cells)
        return columns, outputs, self.seen_counts


def numbers_over(inputs: Inputs, X: pd.DataFrame) -> Numbers:
    """A column for each input: its numbers or its codes, with NaN where it is missing."""
    rows = np.empty((len(X), len(inputs)), order="F")
    for attribute, column in zip(inputs, rows.T, strict=True):
        column[:] = attribute.encode(X[attribute.name])
        if isinstance(attribute, Nominal):
            column[column == MISSING] = np.nan
    return held(rows)


def output_numbers(expression: Arithmetic, inputs: Inputs, rows: Numbers) -> Numbers:
    """Evaluate on `rows`, which has a column for each input. NaN is an unknown number."""
    names = (attribute.name for attribute in inputs)
    return expression.evaluate(dict(zip(names, rows.T, strict=True))) + np.zeros(len(rows))  # no -0


def _band_thresholds(rising: Numbers) -> tuple[float, ...]:
    gaps = np.flatnonzero(rising[:-1] < rising[1:])  # gap i follows rising[i]
    if len(gaps) >= MAX_BANDS:
        wanted = np.arange(1, MAX_BANDS) * len(rising) // MAX_BANDS - 1
        gaps = np.unique(gaps[gaps.searchsorted(wanted).clip(max=len(gaps) - 1)])
    return tuple(round_between(float(rising[gap]), float(rising[gap + 1])) for gap in gaps)


def _listed_cells(rows: Numbers, y: Codes, n_classes: int) -> tuple[Numbers, NDArray[np.int64]]:
    """The cells of `rows` or, if there are too many, of rows spread evenly through them."""
    codes = np.column_stack([pd.factorize(column)[0] for column in rows.T]).astype(np.int32)
    cells, counts = tally_cells(codes, y, n_classes, gaps=True)
    shown = np.arange(len(rows))
    if len(cells) > MAX_CELLS:
        shown = np.linspace(0, len(rows) - 1, MAX_CELLS).round().astype(int)
    places = find_cells(cells, codes[shown])
    firsts = np.sort(np.unique(places, return_index=True)[1])
    return rows[shown[firsts]], counts[places[firsts]]
