"""Guided mutation's source of ideas: the conditions of one family that best fit a target.

Each family is searched one size at a time: exhaustively while the budget allows, then by beam.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from math import comb, factorial, log2

import numpy as np

from cifeatures.interactions.bits import Floats, Integers, Layout, Words, gather
from cifeatures.interactions.tables import PackedTable, prefix_blocks
from cifeatures.methods.constructor import beam
from cifeatures.methods.constructor.conditions import (
    Condition,
    Literal,
    cells_of,
    join,
    naming_bits,
    size_bits,
)
from cifeatures.methods.constructor.sample import Sample
from cifeatures.methods.constructor.targets import Target, fit_count, fit_lookup

FAMILIES = ("and", "parity", "count", "table")
SHAPES = {"and": beam.AND, "parity": beam.PARITY, "count": beam.COUNT}
MAX_SIZE = {"and": 16, "parity": 16, "count": 24, "table": 7}
MIN_SIZE_TRIED = {"and": 4, "parity": 7, "count": 6, "table": 5}

BUDGET = 4e6  # word operations for one size of one family
MAX_BEAM_WIDTH = 32
MAX_ROWS_A_SIDE = 2048
N_PROPOSALS = 12
BLOCK = 1 << 19  # scores held at once

State = tuple[int, ...]


class Proposals:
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


class Proposer:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        keys = np.random.default_rng(0).integers(1 << 56, size=2 * len(sample.questions))
        mirrored = np.repeat(keys[::2], 2) * np.resize([1, -1], len(keys))
        # Counting the literals that fail is the same as counting those that hold.
        self._keys = {"and": keys, "parity": keys, "count": mirrored, "table": keys}
        self._prices = np.repeat(sample.detail_bits, 2)
        self._prices[2 * sample.n_plain_questions :] += naming_bits(sample, 1) - 1
        self.propose = lru_cache(maxsize=2048)(self._propose)
        self._cells = lru_cache(maxsize=256)(partial(cells_of, sample))

    def _propose(
        self, family: str, target: Target, near: State = (), budget: float = BUDGET
    ) -> Proposals:
        """With `near`, the search starts from that state and from each one item short of it."""
        states = []
        if target.is_mixed:
            scored = sorted(self._search(family, target, near, budget))
            states = [state for _, state in scored[:N_PROPOSALS]]
        return Proposals(states, partial(self.build, family, target))

    def build(self, family: str, target: Target, state: State) -> Condition | None:
        if family == "table":
            subset = tuple(sorted(state))
            return fit_lookup(self.sample, subset, self._cells(subset), target)
        literals = [Literal(self.sample, item >> 1, not item & 1) for item in sorted(state)]
        if family == "count":
            return fit_count(literals, target)
        return target.oriented(join(family, literals))

    def table_for(self, target: Target, max_rows: int = MAX_ROWS_A_SIDE) -> PackedTable:
        """The attributes' values on the target's rows alone, with `yes` as class 0."""
        columns, layout = self._gathered(self.sample.table.columns, target, max_rows)
        return PackedTable(columns, self.sample.table.starts, layout.edges, layout.everyone)

    def _search(
        self, family: str, target: Target, near: State, budget: float
    ) -> Iterator[tuple[float, State]]:
        """The best few states of each size, with an estimate of their cost in bits."""
        sample = self.sample
        if family == "table":
            table = self.table_for(target)
            n_items, prices = table.n_attributes, np.zeros(table.n_attributes)
            score = partial(table.extension_bits, code=sample.proposal_code)
        else:
            columns, layout = self._gathered(sample.question_columns, target, MAX_ROWS_A_SIDE)
            n_items, prices = len(sample.questions), self._prices
            score = partial(self._gate_bits, SHAPES[family], columns, layout)

        start = max(len(near) - 1, 0)
        shortened = [near[:k] + near[k + 1 :] for k in range(len(near))] or [()]
        states = np.array(shortened, dtype=np.int64).reshape(len(shortened), start)
        best, best_size = np.inf, start
        for size in range(start + 1, min(MAX_SIZE[family], n_items) + 1):
            if size > max(0 if near else MIN_SIZE_TRIED[family], best_size + 2):
                return
            if family == "table":
                work = table.work(size)
            else:
                work = (len(columns) + 16) * (2 * size if family == "count" else 1)
            exhaustive = family in ("parity", "table") and not near and size > 1
            exhaustive = exhaustive and comb(n_items, size) * work <= budget
            width = int(min(max(budget / (n_items * work), 2), 8 if near else MAX_BEAM_WIDTH))
            if family == "table" and not exhaustive and size > 2 and n_items * work > 20 * budget:
                return
            blocks = _every_prefix(n_items, size, family == "parity") if exhaustive else [states]

            states, bits = np.zeros((width, size), np.int64), np.full(width, np.inf)
            keys = np.zeros(width, np.int64)
            for block in blocks:
                scores = score(block, onward=exhaustive)
                beam.keep_best(block, scores, prices, self._keys[family], states, bits, keys)
            states = states[bits < np.inf]
            if not len(states):
                return
            overhead = self._overhead(family, size)
            if bits[0] + overhead < best:
                best, best_size = bits[0] + overhead, size
            if size > 1 or family in ("and", "table"):
                top = zip(bits[:6].tolist(), states[:6].tolist(), strict=False)
                yield from ((cost + overhead, tuple(state)) for cost, state in top)

    def _overhead(self, family: str, size: int) -> float:
        """Roughly the part of a condition's price that depends only on its family and size."""
        n_attributes = len(self.sample.attributes)
        naming = size * log2(n_attributes) - log2(factorial(size))
        if 2 * size <= n_attributes + 2 or family in ("parity", "table"):
            naming = naming_bits(self.sample, min(size, n_attributes))
        return naming + size_bits(size) + size * {"and": 1, "count": 1.5}.get(family, 0)

    def _gate_bits(
        self, shape: int, columns: Words, layout: Layout, states: Integers, onward: bool
    ) -> Floats:
        (n_words, n_questions), n_cells = columns.shape, states.shape[1] + 2
        bits = np.full((len(states), 2 * n_questions), np.inf)
        beam.gate_bits(
            shape,
            states,
            onward,
            columns,
            layout.edges,
            layout.everyone,
            self.sample.proposal_code.part,
            np.empty((n_cells, n_words), np.uint64),
            np.empty((n_cells, 2), np.int64),
            np.empty((n_cells, 2, n_questions), np.int64),
            bits,
        )
        return bits

    def _gathered(self, columns: Words, target: Target, max_rows: int) -> tuple[Words, Layout]:
        layout = Layout.of([self.sample.places(rows, max_rows) for rows in target])
        gathered = np.zeros((len(layout.everyone), columns.shape[1]), np.uint64)
        gather(columns, layout.slots, gathered)
        return gathered, layout


def _every_prefix(n_items: int, size: int, signed: bool) -> Iterator[Integers] | list[Integers]:
    if comb(n_items - 1, size - 1) <= 2048:
        return _few_prefixes(n_items, size, signed)
    return (block << signed for block in prefix_blocks(n_items, size, BLOCK // n_items + 1))


@lru_cache(maxsize=64)
def _few_prefixes(n_items: int, size: int, signed: bool) -> list[Integers]:
    return [block << signed for block in prefix_blocks(n_items, size, BLOCK // n_items + 1)]
