"""Beam search for the conditions of one family that best fit a target.

A family is a kind of condition, such as the parities or the tables. It is searched one size at a
time: exhaustively while the budget allows, and then by extending the best of the size before.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from math import comb, factorial, log2
from typing import NamedTuple

import numpy as np

from cifeatures.bitsets import (
    ClassLayout,
    Integers,
    aligned_zeros,
    gather,
)
from cifeatures.information import Floats
from cifeatures.interactions.tables import PackedTable, prefix_blocks
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.cells import cells_of
from cifeatures.methods.constructor.conditions import Condition, Literal, join, size_bits
from cifeatures.methods.constructor.proposers import beam
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.constructor.targets import Target, fit_count, fit_lookup
from cifeatures.parallel.stopping import checkpoint


class Family(NamedTuple):
    shape: int | None  # for `beam.gate_bits`; None for tables
    always_tried: int  # larger sizes are tried only while they keep paying
    max_size: int
    bits_per_item: float = 0.0


FAMILIES = {
    "and": Family(beam.AND, 4, 16, 1.0),
    "term": Family(beam.TERM, 4, 16, 1.0),  # an "and" that holds on hardly any `no` row
    "clause": Family(beam.TERM, 4, 16, 1.0),  # an "or" that fails on hardly any `yes` row
    "parity": Family(beam.PARITY, 7, 16),
    "count": Family(beam.COUNT, 6, 24, 1.5),
    "table": Family(None, 5, 7),
}

BLOCK = 1 << 19  # scores held at once
MAX_CACHED_PREFIXES = 50_000

# A table's attributes, or a gate's items. An item is 2 * a question's index, plus 1 if negated.
State = tuple[int, ...]


class Scorer(NamedTuple):
    """How one family's states are scored for one target."""

    score: Callable[..., Floats]  # (states, onward) -> [state, item]: bits with that item added
    work: Callable[[int], float]  # word operations to score one state of this size
    item_bits: Floats  # by item
    n_choices: int  # attributes or questions


class LazyConditions:
    """Conditions for one target, best first, each built when first asked for."""

    def __init__(self, states: list[State], build: Callable[[State], Condition | None]) -> None:
        self._states, self._build = states[::-1], build
        self._built: list[Condition] = []

    def __iter__(self) -> Iterator[Condition]:
        position = 0
        while position < len(self._built) or self._states:
            if position < len(self._built):
                yield self._built[position]
                position += 1
            elif condition := self._build(self._states.pop()):
                self._built.append(condition)


class Request(NamedTuple):
    """What a proposer is given."""

    families: "Families"
    targets: list[Target]
    rng: np.random.Generator
    near: frozenset[int] = frozenset()  # attributes that are known to matter


class Families:
    """`propose` is the search. Its results are cached until the `with` block ends."""

    def __init__(self, sample: StratifiedSample, n_jobs: int = 1, is_puzzle: bool = True) -> None:
        self.sample, self.n_jobs = sample, n_jobs
        self._share_of_work = 1 if is_puzzle else tuning.LIGHT_WORK
        self._keys = np.random.default_rng(0).integers(1 << 56, size=2 * len(sample.questions))
        # Counting the literals that fail is the same as counting those that hold.
        self._count_keys = np.outer(self._keys[::2], [1, -1]).ravel()
        self._item_bits = np.repeat([question.detail_bits for question in sample.questions], 2)
        self._item_bits[2 * sample.n_plain_questions :] += sample.naming_bits(1) - 1
        self.propose = lru_cache(maxsize=512)(self._propose)
        self._cells = lru_cache(maxsize=128)(partial(cells_of, sample))

    def __enter__(self) -> "Families":
        return self

    def __exit__(self, *_: object) -> None:
        del self.propose  # break the cache's reference cycle

    def _propose(
        self, family: str, target: Target, start: State = (), budget: float = tuning.FAMILY_WORK
    ) -> LazyConditions:
        """With `start`, the search begins at the states that are one item short of it."""
        scored = sorted(self._search(family, target, start, budget)) if target.is_mixed else []
        states = [state for _, state in scored[: tuning.N_PROPOSALS]]
        return LazyConditions(states, partial(self.build, family, target))

    def allowed(self, work: float) -> float:
        """This table's share of the `work` that a puzzle would get."""
        return max(work * self._share_of_work, tuning.MIN_FAMILY_WORK)

    def build(self, family: str, target: Target, state: State) -> Condition | None:
        if family == "table":
            subset = tuple(sorted(state))
            return fit_lookup(self.sample, subset, self._cells(subset), target)
        literals = [Literal(self.sample, item >> 1, not item & 1) for item in sorted(state)]
        if family == "count":
            return fit_count(literals, target)
        return target.oriented(join("parity" if family == "parity" else "and", literals))

    def table_for(self, target: Target, max_rows: int = tuning.MAX_ROWS_PER_SIDE) -> PackedTable:
        """The attributes' values on the target's rows alone."""
        whole, layout = self.sample.table, self._layout(target, max_rows)
        columns = aligned_zeros(len(layout.all_rows), whole.columns.shape[1])
        gather(whole.columns, layout.slots, columns)
        return PackedTable(columns, whole.starts, layout.edges, layout.all_rows)

    def scorer(self, family: str, target: Target) -> Scorer:
        shape, code = FAMILIES[family].shape, self.sample.proposal_code
        if shape is None:
            table = self.table_for(target)
            n = table.n_attributes
            return Scorer(partial(table.extension_bits, code=code), table.work, np.zeros(n), n)
        if family == "clause":
            target = Target(target.no, target.yes)
        layout = self._layout(target, tuning.MAX_ROWS_PER_SIDE)
        columns = np.zeros((len(layout.all_rows), len(self.sample.questions)), np.uint64)
        gather(self.sample.question_columns, layout.slots, columns)
        return Scorer(
            partial(beam.gate_bits, shape, columns, layout.edges, layout.all_rows, code.part),
            lambda size: (len(columns) + 16) * (2 * size if family == "count" else 1),
            self._item_bits,
            columns.shape[1],
        )

    def _search(
        self, family: str, target: Target, start: State, budget: float
    ) -> Iterator[tuple[float, State]]:
        """The best few states of each size, with an estimate of their cost in bits."""
        score, work, item_bits, n_choices = self.scorer(family, target)
        keys = self._count_keys if family == "count" else self._keys
        states = np.array([start[:k] + start[k + 1 :] for k in range(len(start))] or [()], np.int64)
        best, best_size = np.inf, states.shape[1]
        always_tried = 0 if start else FAMILIES[family].always_tried

        for size in range(best_size + 1, min(FAMILIES[family].max_size, n_choices) + 1):
            checkpoint()
            n_affordable = self.allowed(budget) / work(size)
            if size > max(always_tried, best_size + 2) or (
                size > 2 and 20 * n_affordable < n_choices
            ):
                return
            exhaustive = family in ("parity", "table") and not start and size > 1
            exhaustive = exhaustive and comb(n_choices, size) <= n_affordable
            blocks = _every_prefix(n_choices, size, family == "parity") if exhaustive else [states]
            widest = tuning.NEAR_BEAM_WIDTH if start else tuning.MAX_BEAM_WIDTH
            width = int(min(max(n_affordable / n_choices, 1), widest))
            scored = ((block, score(block, onward=exhaustive)) for block in blocks)
            states, bits = beam.best_extensions(scored, size, width, item_bits, keys)
            if not len(states):
                return
            costs = (bits[:6] + self._overhead(family, size)).tolist()
            if costs[0] < best:
                best, best_size = costs[0], size
            if size > 1 or family not in ("parity", "count"):
                yield from zip(costs, map(tuple, states[:6].tolist()), strict=True)

    def _overhead(self, family: str, size: int) -> float:
        """Roughly the part of a condition's cost that depends only on its family and size."""
        n_attributes = len(self.sample.attributes)
        naming = size * log2(n_attributes) - log2(factorial(size))
        if 2 * size <= n_attributes + 2 or family in ("parity", "table"):
            naming = self.sample.naming_bits(min(size, n_attributes))
        return naming + size_bits(size) + size * FAMILIES[family].bits_per_item

    def _layout(self, target: Target, max_rows: int) -> ClassLayout:
        """Where the target's rows go when they are repacked, with `yes` as class 0."""
        return ClassLayout.of([self.sample.places(rows, max_rows) for rows in target])


def _every_prefix(n_choices: int, size: int, as_items: bool) -> Iterable[Integers]:
    if comb(n_choices - 1, size - 1) <= MAX_CACHED_PREFIXES:
        return _cached_prefixes(n_choices, size, as_items)
    return (block << as_items for block in prefix_blocks(n_choices, size, BLOCK // n_choices + 1))


@lru_cache(maxsize=32)
def _cached_prefixes(n_choices: int, size: int, as_items: bool) -> list[Integers]:
    """On a small table, listing them anew for each mutation would add a tenth to the search."""
    return [block << as_items for block in prefix_blocks(n_choices, size, BLOCK // n_choices + 1)]
