"""Maps of how often a class occurs: over a feature's own tests, or over any few columns.

Every row counts, copies too, so that people can check a rate against their own table.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, product
from math import prod

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from cifeatures.caching import cached
from cifeatures.data.attributes import MISSING, Value, plain_value
from cifeatures.data.dataset import Dataset
from cifeatures.evaluation.axes import Axis, column_axis, input_axes, output_axis, part_axes
from cifeatures.features.expressions import Expression
from cifeatures.features.feature import BOOLEAN, DiscreteFeature, Feature
from cifeatures.features.layers import Layer, layers
from cifeatures.information import label_bits
from cifeatures.scorecard.card import Scorecard

MAX_AXES, MAX_ACROSS, MAX_DOWN, MAX_BARS = 4, 5, 9, 14  # what fits on any screen
FEW_CELLS = {1: 6, 2: 16, 3: 12}  # by the number of axes, where we are free to choose the levels
FEW_LEVELS = 4  # on each axis of such a grid
MANY_GAPS = 0.02  # the share of a lone column from which its gaps get a bar
MAX_FINE_CELLS = 50_000  # to start merging from
CHANCE_BITS = 4  # neighbouring levels that differ by less could be alike


@dataclass(frozen=True, eq=False)
class RateMap:
    """Rows counted by class, in a cell for each combination of the axes' levels.

    Attributes
    ----------
    axes : tuple of Axis
    counts : ndarray of shape (*shape, n_classes)
    totals : ndarray of shape (n_classes,)
        Of all the rows, including those that a gap keeps off the map.
    target, classes
    shown : int
        The position of the class whose rate is shown: the last of two, or the one that varies most.
    added : ndarray like `counts`, or None
        The rows of each class that adding up the columns' effects predicts.
    outputs : ndarray of shape `shape`, or None
        What the feature gives in each cell, if the map is of one.
    marked : ndarray of bool, or None
        Cells to point out. `mark` says what they are.
    notes : tuple of str
        What the names on the axes stand for.
    """

    axes: tuple[Axis, ...]
    counts: NDArray[np.int64]
    totals: NDArray[np.int64]
    target: str
    classes: tuple[Value, ...]
    shown: int
    added: NDArray[np.float64] | None = None
    outputs: NDArray[np.object_] | None = None
    marked: NDArray[np.bool_] | None = None
    mark: str = ""
    notes: tuple[str, ...] = ()

    @property
    def sizes(self) -> NDArray[np.int64]:
        return self.counts.sum(axis=-1)

    @property
    def overall(self) -> float:
        return float(self.totals[self.shown] / self.totals.sum())

    @property
    def n_left_out(self) -> int:
        return int(self.totals.sum() - self.counts.sum())

    @property
    def outcome(self) -> str:
        return f"{self.target} is {self.classes[self.shown]}"

    @property
    def against_rest(self) -> NDArray[np.int64]:
        """`counts` of just two classes: the one shown, and the others together."""
        hits = self.counts[..., self.shown]
        return np.stack([hits, self.sizes - hits], axis=-1)

    def rate(self, cells: NDArray[np.bool_] | tuple[int, ...], added: bool = False) -> float:
        """Among the rows of these cells: observed, or as adding up predicts."""
        counts = self.added if added and self.added is not None else self.counts
        return float(counts[..., self.shown][cells].sum() / max(self.sizes[cells].sum(), 1))

    def cells_of(self, row: pd.DataFrame) -> NDArray[np.bool_]:
        """Where a one-row table lies: in one cell or, if it has a gap, in any of several."""
        levels = (int(axis.levels_of(row)[0]) for axis in self.axes)
        cells = np.zeros(self.sizes.shape, bool)
        cells[tuple(slice(None) if level == MISSING else level for level in levels)] = True
        return cells


@dataclass(frozen=True, eq=False)
class Rates:
    """Makes maps of some `rows`. `card` is the scorecard without features, which adds up."""

    rows: Dataset
    card: Scorecard

    @cached
    def classes(self) -> tuple[Value, ...]:
        return tuple(map(plain_value, self.rows.y.drop_duplicates().sort_values()))

    @cached
    def y(self) -> NDArray[np.intp]:
        return pd.factorize(self.rows.y, sort=True)[0]

    @cached
    def probabilities(self) -> NDArray[np.float64]:
        """(n_rows, n_classes), by the scorecard."""
        order = [self.card.classes.index(label) for label in self.classes]
        return self.card.predict_proba(self.rows.X)[:, order]

    def of_feature(self, feature: Feature, adds: bool = False) -> Iterator[RateMap]:
        """A map over the feature's columns if that fits, or else over its parts, or its output.

        A map over parts is followed by one for each piece that it names, and so on. An
        interaction's own map always `adds`.
        """
        name, adds = feature.name, adds or bool(feature.is_interaction)
        if isinstance(feature, DiscreteFeature):
            if len(feature.simplified.inputs) <= MAX_AXES:
                every = input_axes(feature, self.rows.X)
                if fits(axes := _varying(every)):
                    cells = product(*([codes[0] for codes in axis.levels] for axis in every))
                    codes = feature.output_codes(np.array(list(cells), np.int32))
                    yield _with_outputs(self.count(axes, adds), name, feature.outputs, codes)
                    return
            if gates := layers(name, feature.simplified, feature.attributes):
                formulas = {gate.name: str(gate.formula) for gate in gates}
                yield self._of_gate(gates[0], feature.outputs, formulas, adds)
                yield from (self._of_gate(gate, BOOLEAN, formulas, False) for gate in gates[1:])
                return
        rates = self.count([output_axis(feature)], adds)
        if feature.outputs == BOOLEAN:
            rates = _with_outputs(rates, name, BOOLEAN, np.arange(2))
        yield replace(rates, notes=(f"{name}: {feature.formula}",))

    def of_columns(
        self, names: Sequence[str], tests: Sequence[Expression], adds: bool = False
    ) -> RateMap:
        """A small map over these columns, which keeps as much of what they tell as it can.

        It starts with levels at least as fine as those of `tests`, and merges the two that are most
        alike again and again, as ChiMerge does (Kerber, 1992).
        """
        axes: list[Axis] = []
        for name in names:
            axis = column_axis(self.rows.X[name], tests, is_alone=len(names) == 1)
            if len(names) == 1 and (axis.levels_of(self.rows.X) == MISSING).mean() > MANY_GAPS:
                axis = replace(axis, levels=(*axis.levels, (MISSING,)))
            if 0 < prod(len(each_axis.levels) for each_axis in [*axes, axis]) <= MAX_FINE_CELLS:
                axes.append(axis)
        fine = self.count(axes)
        axes = _merged(axes, fine.against_rest)
        return replace(self.count(axes, adds), shown=fine.shown)

    def count(self, axes: Sequence[Axis], adds: bool = False) -> RateMap:
        """`adds` is whether to work out what adding up predicts."""
        shape, n_classes = [len(axis.levels) for axis in axes], len(self.classes)
        levels = np.array([axis.levels_of(self.rows.X) for axis in axes])
        is_known = (levels != MISSING).all(axis=0)
        cells = np.ravel_multi_index(tuple(levels[:, is_known]), shape)
        counts = np.zeros((prod(shape), n_classes), np.int64)
        np.add.at(counts, (cells, self.y[is_known]), 1)
        added = None
        if adds:
            sums = [np.bincount(cells, p[is_known], len(counts)) for p in self.probabilities.T]
            added = np.array(sums, float).T.reshape(*shape, n_classes)
        against_rest = np.stack([counts, counts.sum(axis=1, keepdims=True) - counts], axis=-1)
        gains = label_bits(against_rest.sum(axis=0)) - label_bits(against_rest).sum(axis=0)
        shown = 1 if n_classes == 2 else int(gains.argmax())
        counts, totals = counts.reshape(*shape, n_classes), np.bincount(self.y)
        return RateMap(tuple(axes), counts, totals, self.rows.target, self.classes, shown, added)

    def _of_gate(
        self, gate: Layer, outputs: tuple[Value, ...], formulas: Mapping[str, str], adds: bool
    ) -> RateMap:
        rates = self.count(part_axes(gate), adds)
        n_holding = np.indices(rates.sizes.shape).sum(axis=0)
        named = [gate.name, *(name for name in gate.parts if name in formulas)]
        notes = tuple(f"{name}: {formulas[name]}" for name in named)
        return _with_outputs(
            replace(rates, notes=notes), gate.name, outputs, gate.by_count[n_holding]
        )


def fits(axes: Sequence[Axis]) -> bool:
    if len(axes) == 1:
        return len(axes[0].levels) <= MAX_BARS
    return len(axes) <= MAX_AXES and bool(axes_across(axes))


def axes_across(axes: Sequence[Axis]) -> tuple[int, ...]:
    """Which of the axes run across a map, while the others run down. None do if it cannot fit.

    The widest choice is taken, but the limit only if need be, since it is tight on a phone.
    """
    sizes = [len(axis.levels) for axis in axes]
    choices = (choice for n in range(1, len(axes)) for choice in combinations(range(len(axes)), n))
    widths = {choice: prod(sizes[axis] for axis in choice) for choice in choices}
    fitting = [choice for choice, n in widths.items() if prod(sizes) / MAX_DOWN <= n <= MAX_ACROSS]
    return max(
        fitting,
        key=lambda choice: (widths[choice] < MAX_ACROSS, widths[choice], choice),
        default=(),
    )


def _varying(axes: list[Axis]) -> list[Axis]:
    return [axis for axis in axes if len(axis.levels) > 1] or axes[:1]


def _with_outputs(
    rates: RateMap, name: str, outputs: tuple[Value, ...], codes: ArrayLike
) -> RateMap:
    """`codes` has each cell's position in a feature's `outputs`, or MISSING if a gap hides it."""
    by_cell = np.array(codes, int).reshape(rates.sizes.shape)
    if outputs != BOOLEAN:
        return replace(rates, outputs=np.array([*outputs, "?"], dtype=object)[by_cell])
    return replace(rates, marked=by_cell == 1, mark=f"{name} holds")


def _merged(axes: list[Axis], counts: NDArray[np.int64]) -> list[Axis]:
    """`counts` are of one class and of the rest. An axis that is left with one level goes."""
    while merges := list(_merges(axes, counts)):
        left = _varying(axes)
        is_long = [len(left) > 1 and len(axis.levels) > FEW_LEVELS for axis in axes]
        is_small = fits(left) and counts[..., 0].size <= FEW_CELLS.get(len(left), 0)
        loss, place, first, second = min(
            merges, key=lambda merge: (is_small > is_long[merge[1]], merge)
        )
        if is_small and not any(is_long):
            is_noise = loss < CHANCE_BITS and (axes[place].is_ordered or len(left) > 1)
            if not is_noise or len(axes[place].levels) == 2:
                break
        levels, lines = list(axes[place].levels), list(np.moveaxis(counts, place, 0))
        levels[first] += levels.pop(second)
        lines[first] = lines[first] + lines.pop(second)
        axes[place], counts = replace(axes[place], levels=tuple(levels)), np.stack(lines, place)
    return _varying(axes)


def _merges(axes: list[Axis], counts: NDArray[np.int64]) -> Iterator[tuple[float, int, int, int]]:
    """For each two levels that may merge: the bits lost for each cell saved, and where they are."""
    for place, axis in enumerate(axes):
        lines = np.moveaxis(counts, place, 0).reshape(len(axis.levels), -1, 2)
        own = label_bits(lines).sum(axis=1)
        known = [level for level, codes in enumerate(axis.levels) if MISSING not in codes]
        for first, second in pairwise(known) if axis.is_ordered else combinations(known, 2):
            loss = label_bits(lines[first] + lines[second]).sum() - own[first] - own[second]
            yield loss / lines.shape[1], place, first, second
