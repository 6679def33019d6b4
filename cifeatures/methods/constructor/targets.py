"""Fitting one condition while the rest of the individual is held fixed.

A target gives the rows where the condition should hold (`yes`) and where it should not (`no`). On
the other rows, its output makes no difference.
"""

from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from cifeatures.bitsets import RowInt
from cifeatures.information import two_class_bits
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.cells import Cell, Cells, cell_sizes
from cifeatures.methods.constructor.conditions import (
    Composite,
    Condition,
    Lookup,
    counts_bits,
    gate,
    rows_by_count,
)
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.constructor.structure import Path, has_lookup


class Target(NamedTuple):
    yes: RowInt
    no: RowInt

    @property
    def is_mixed(self) -> bool:
        return bool(self.yes and self.no)

    def within(self, rows: RowInt) -> "Target":
        return Target(self.yes & rows, self.no & rows)

    def through(self, if_true: RowInt, if_false: RowInt) -> "Target":
        """The target for a part, given where the whole holds if that part is true, and if false."""
        same, opposite = if_true & ~if_false, if_false & ~if_true
        return Target(self.yes & same | self.no & opposite, self.no & same | self.yes & opposite)

    def for_part(self, whole: Composite, position: int) -> "Target":
        holding = [part.holds for part in whole.parts]
        holding[position] = whole.sample.all_rows
        if_true = whole.combine(holding)
        holding[position] = 0
        return self.through(if_true, whole.combine(holding))

    def cost(self, condition: Condition) -> float:
        """The condition's cost, plus the bits that the target takes once it is split by it."""
        yes, no = self.sizes(condition.holds_imputed)
        other_yes, other_no = self.yes.bit_count() - yes, self.no.bit_count() - no
        return condition.cost_bits + two_class_bits(yes, no) + two_class_bits(other_yes, other_no)

    def sizes(self, rows: RowInt) -> tuple[int, int]:
        return (self.yes & rows).bit_count(), (self.no & rows).bit_count()

    def oriented(self, condition: Condition) -> Condition:
        """The condition or its negation: whichever holds more often on `yes` than on `no`."""
        yes, no = self.sizes(condition.holds)
        agrees = yes * self.no.bit_count() >= no * self.yes.bit_count()
        return condition if agrees else condition.negated()


def class_targets(sample: StratifiedSample) -> list[Target]:
    """The second of two classes, or else each of the largest, against the rest."""
    largest = sorted(sample.classes, key=int.bit_count, reverse=True)[: tuning.MAX_CLASSES_SEEDED]
    classes = sample.classes[1:] if len(sample.classes) == 2 else largest
    return [Target(rows, sample.all_rows ^ rows) for rows in classes]


def fit_lookup(sample: StratifiedSample, subset: Cell, cells: Cells, target: Target) -> Lookup:
    """Each cell takes the output that its rows favour; an undecided one takes the commoner."""
    gains = _gains(list(zip(*[cell_sizes(cells, rows) for rows in target], strict=True)))
    default = sum([1 if gain > 0 else -1 for gain in gains if gain]) > 0
    outputs = zip(cells, gains, strict=True)
    true_cells = [cell for cell, gain in outputs if gain > 0 or (default and gain == 0)]
    return Lookup(sample, subset, cells, frozenset(true_cells))


def fit_count(parts: Sequence[Condition], target: Target) -> Condition | None:
    """The best set of counts: a run of them, all but a run, or any set, each at its cost."""
    n = len(parts)
    exactly = rows_by_count([part.holds for part in parts], parts[0].sample.all_rows)
    gains = _gains([target.sizes(rows) for rows in exactly])
    favoured = frozenset(k for k, gain in enumerate(gains) if gain > 0)
    if not 0 < len(favoured) <= n:
        return None
    every, options = frozenset(range(n + 1)), {favoured}
    for sign in (1, -1):
        first, last = _best_run([sign * gain for gain in gains])
        for low, high in {(first, last), (0, last), (first, n)} - {(0, n)}:
            run = frozenset(range(low, high + 1))
            options.add(run if sign > 0 else every - run)
    ranked = sorted(options, key=sorted)
    return gate(parts, min(ranked, key=lambda ks: counts_bits(n, ks) - sum(gains[k] for k in ks)))


def refit_lookups(condition: Condition, target: Target) -> Condition:
    """Relabel each table inside `condition` in turn, given the rest of it."""
    if isinstance(condition, Lookup) and target.is_mixed:
        refitted = fit_lookup(condition.sample, condition.subset, condition.cells, target)
        return refitted if refitted.true_cells != condition.true_cells else condition
    if isinstance(condition, Composite):
        for position, part in enumerate(condition.parts):
            if has_lookup(part):
                refitted_part = refit_lookups(part, target.for_part(condition, position))
                if refitted_part is not part:
                    condition = condition.with_part(position, refitted_part)
    return condition


def target_at(condition: Condition, path: Path, target: Target) -> Target:
    for position in path:
        assert isinstance(condition, Composite)
        target, condition = target.for_part(condition, position), condition.parts[position]
    return target


def _gains(cells: list[tuple[int, int]]) -> list[float]:
    """For each cell of (yes, no) rows, the bits saved by calling it true rather than false."""
    n_yes, n_no = sum([yes for yes, _ in cells]), sum([no for _, no in cells])
    yes_weight, no_weight = float(n_no), -float(n_yes)
    for _ in range(2):  # the weights depend on how pure the two sides are, and the sides on them
        true_yes = true_no = 0
        for yes, no in cells:
            if yes * yes_weight + no * no_weight > 0:
                true_yes, true_no = true_yes + yes, true_no + no
        if_true = (true_yes + 0.5) / (true_yes + true_no + 1)
        if_false = (n_yes - true_yes + 0.5) / (n_yes + n_no - true_yes - true_no + 1)
        yes_weight, no_weight = log2(if_true / if_false), log2((1 - if_true) / (1 - if_false))
    return [yes * yes_weight + no * no_weight for yes, no in cells]


def _best_run(gains: list[float]) -> tuple[int, int]:
    """The first and last position of the stretch with the largest sum (Kadane's algorithm)."""
    best, run, first, total = -float("inf"), (0, 0), 0, 0.0
    for last, gain in enumerate(gains):
        if total <= 0:
            first, total = last, 0.0
        total += gain
        if total > best:
            best, run = total, (first, last)
    return run
