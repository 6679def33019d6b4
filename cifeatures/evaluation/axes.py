"""The axes of a map: ways to sort rows into a few levels that a person can read."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, pairwise

import numpy as np
import pandas as pd

from cifeatures.caching import cached
from cifeatures.data.attributes import (
    MISSING,
    Binned,
    Codes,
    Discrete,
    Nominal,
    Numeric,
    is_numeric,
    plain_value,
)
from cifeatures.data.binning import round_between
from cifeatures.features.cells import MAX_FULL_TABLE, count_cells
from cifeatures.features.expressions import Expression, Is, Table
from cifeatures.features.feature import DiscreteFeature, Feature, level_labels
from cifeatures.features.gaps import encoded, settled_codes
from cifeatures.features.layers import PIECE_SIZE, Layer
from cifeatures.features.numeric import NumericFeature

MAX_VALUES = 24  # of a nominal column; the rarer ones start in pools
MAX_NAMED = 4  # values in one level's label
N_BANDS = 16  # that a numeric column starts with


@dataclass(frozen=True)
class Axis:
    """A column, or something worked out from columns, with its codes gathered into `levels`."""

    attribute: Discrete
    levels: tuple[tuple[int, ...], ...]  # MISSING is among the codes if gaps have a level
    derive: Callable[[pd.DataFrame], Codes] | None = None  # None for a column
    span: tuple[float, float] | None = None  # of its numbers, if all are whole: "0 to 5", "6 to 9"

    @property
    def name(self) -> str:
        return self.attribute.name

    @cached
    def is_ordered(self) -> bool:
        labels = self.attribute.labels
        are_rising = {*map(type, labels)} <= {int, float} and sorted(labels) == list(labels)
        return are_rising or isinstance(self.attribute, Binned)

    @cached
    def labels(self) -> list[str]:
        return list(map(self.describe, self.levels))

    def levels_of(self, X: pd.DataFrame) -> Codes:
        """Each row's position in `levels`, or MISSING."""
        positions = np.full(self.attribute.n_levels + 1, MISSING, np.int32)
        for position, codes in enumerate(self.levels):
            positions[list(codes)] = position
        return positions[self.derive(X) if self.derive else self.attribute.encode(X[self.name])]

    def describe(self, codes: Collection[int]) -> str:
        """Words that can follow "is", such as "red or blue", "not green" or "over 30"."""
        attribute, labels = self.attribute, level_labels(self.attribute)
        if MISSING in codes:
            return str(labels[MISSING])
        if len(codes) == attribute.n_levels:
            return "known"
        steps = groupby(enumerate(sorted(codes)), lambda pair: pair[1] - pair[0])
        runs = [[code for _, code in run] for _, run in steps]
        if isinstance(attribute, Binned):
            return " or ".join(self._band(attribute, run[0], run[-1]) for run in runs)
        if self.is_ordered and len(runs) == 1 and len(codes) > 2:
            return f"{labels[min(codes)]} to {labels[max(codes)]}"
        others = sorted({*range(attribute.n_levels)} - {*codes})
        is_denial = len(codes) > max(len(others), 2)
        named = [str(labels[code]) for code in (others if is_denial else sorted(codes))]
        if len(named) > MAX_NAMED:
            named[MAX_NAMED - 1 :] = [f"{len(named) - MAX_NAMED + 1:,} more"]
        if len(named) == 1:
            return "not " * is_denial + named[0]
        return f"{'other than ' * is_denial}{', '.join(named[:-1])} or {named[-1]}"

    def _band(self, attribute: Binned, first: int, last: int) -> str:
        cuts = [-np.inf, *attribute.thresholds, np.inf]
        low, high = cuts[first], cuts[last + 1]
        if self.span:
            first_in, last_in = (
                max(np.floor(low) + 1, self.span[0]),
                min(np.floor(high), self.span[1]),
            )
            if first_in == last_in:
                return str(plain_value(first_in))
            if first_in < last_in and high < np.inf:
                return f"{plain_value(first_in)} to {plain_value(last_in)}"
            low = np.floor(low) if high == np.inf else low
        if high == np.inf:
            return f"over {plain_value(low)}"
        return f"{plain_value(low) if first else 'up'} to {plain_value(high)}"


def column_axis(column: pd.Series, tests: Sequence[Expression], is_alone: bool) -> Axis:
    """A column in fine levels, which keep apart whatever `tests` of it do.

    Numbers are also cut near their quantiles, if the column `is_alone` or has no threshold.
    """
    name = str(column.name)
    if not is_numeric(column):
        attribute, codes = Nominal.with_codes(column)
        by_size = pd.Series(codes[codes != MISSING]).value_counts().index.tolist()
        sets = [
            {test.attribute.labels[code] for code in test.codes}
            for test in tests
            if isinstance(test, Is) and test.attribute.name == name
        ]
        pools: dict[tuple[bool, ...], list[int]] = {}
        for code in by_size[MAX_VALUES:]:
            pools.setdefault(tuple(attribute.values[code] in values for values in sets), []).append(
                code
            )
        common = [(code,) for code in sorted(by_size[:MAX_VALUES])]
        return Axis(attribute, (*common, *map(tuple, pools.values())))
    read = (source for test in tests for source in test.inputs if source.name == name)
    cuts = {cut for source in read if isinstance(source, Binned) for cut in source.thresholds}
    if (is_alone or not cuts) and len(numbers := _finite(column)):
        ends = np.quantile(numbers, (np.arange(N_BANDS) + 0.5) / N_BANDS, method="lower")
        cuts |= {round_between(*pair) for pair in pairwise(np.unique(ends).tolist())}
    return _each_level(Binned(name, tuple(sorted(cuts))), span=_whole_span(column))


def input_axes(feature: DiscreteFeature, X: pd.DataFrame) -> list[Axis]:
    """An axis for each of its columns, in which values that all its tests treat alike are one."""
    tests, axes = feature.simplified.tests, []
    for attribute in feature.inputs:
        reading = [
            test for test in tests if attribute.name in (source.name for source in test.inputs)
        ]
        kinds = _kinds(attribute, reading)
        if is_cut := isinstance(attribute, Binned):  # bands merge only with their neighbours
            kinds = np.cumsum(np.diff(kinds, prepend=kinds[0]) != 0)
        levels = [
            tuple(map(int, codes)) for codes in pd.Series(kinds).groupby(kinds).indices.values()
        ]
        gaps = [(MISSING,)] * (MISSING in feature.levels(attribute))
        span = _whole_span(X[attribute.name]) if is_cut else None
        axes.append(Axis(attribute, (*sorted(levels), *gaps), span=span))
    return axes


def part_axes(layer: Layer) -> list[Axis]:
    """Whether each of a gate's parts holds or, if there are many, how many of them do."""
    if len(layer.parts) <= PIECE_SIZE:
        return [
            _each_level(Nominal(text, ("no", "yes")), partial(_n_holding, [part]))
            for text, part in layer.parts.items()
        ]
    counts = Nominal("parts that hold", tuple(range(len(layer.parts) + 1)))
    return [_each_level(counts, partial(_n_holding, list(layer.parts.values())))]


def output_axis(feature: Feature) -> Axis:
    if isinstance(feature, NumericFeature):
        bands = replace(feature.bands, name=feature.name)
        return _each_level(bands, lambda X: bands.encode(feature.evaluate(X)))
    outputs = Nominal(feature.name, feature.outputs)
    return _each_level(outputs, lambda X: outputs.encode(feature.evaluate(X)))


def _each_level(
    attribute: Discrete,
    derive: Callable[[pd.DataFrame], Codes] | None = None,
    span: tuple[float, float] | None = None,
) -> Axis:
    return Axis(attribute, tuple((code,) for code in range(attribute.n_levels)), derive, span)


def _kinds(attribute: Discrete, tests: Sequence[Expression]) -> Codes:
    """A number for each code, equal for two codes if swapping them never changes a test."""
    slices = [np.zeros((attribute.n_levels, 1))]
    for test in tests:
        others = [source for source in test.inputs if source.name != attribute.name]
        if others and count_cells(test.inputs) > MAX_FULL_TABLE:
            return np.arange(attribute.n_levels, dtype=np.int32)
        slices.append(Table.of(test, [attribute, *others]).outputs.reshape(attribute.n_levels, -1))
    return np.unique(np.hstack(slices), axis=0, return_inverse=True)[1].astype(np.int32)


def _n_holding(parts: Sequence[Expression], X: pd.DataFrame) -> Codes:
    holds = np.array([settled_codes(part, encoded(part, X)) for part in parts])
    return np.where((holds == MISSING).any(axis=0), MISSING, holds.sum(axis=0))


def _finite(column: pd.Series) -> np.ndarray:
    numbers = Numeric(str(column.name)).encode(column)
    return numbers[np.isfinite(numbers)]


def _whole_span(column: pd.Series) -> tuple[float, float] | None:
    numbers = _finite(column)
    return (numbers.min(), numbers.max()) if len(numbers) and (numbers % 1 == 0).all() else None
