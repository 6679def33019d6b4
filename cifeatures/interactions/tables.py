"""Counting the contingency tables of attribute subsets on bits, as BOOST does.

The result for a subset is the bits that the class labels take, given each row's cell.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations, islice, pairwise
from typing import NamedTuple

import numpy as np

from cifeatures.bitsets import (
    STRIDE,
    ClassLayout,
    Integers,
    RowColumns,
    RowSet,
    aligned_zeros,
    count,
    count_by_class,
    count_in_words,
)
from cifeatures.data.attributes import Codes
from cifeatures.information import CellCode, Floats
from cifeatures.jit import kernel, subroutine


class PackedTable(NamedTuple):
    """A set of rows for each value of each attribute but the last, which has the other rows."""

    columns: RowColumns  # (n_words, n_columns), from `aligned_zeros`
    starts: Integers  # attribute a has the columns from starts[a] up to starts[a + 1]
    edges: Integers
    all_rows: RowSet

    @classmethod
    def of(cls, codes: Iterable[Codes], layout: ClassLayout) -> "PackedTable":
        """Pack each attribute's codes. Only values that occur count, and missing is one of them."""
        blocks = []
        for column in map(layout.arrange, codes):
            values = np.flatnonzero(np.bincount(column + 1))[:-1] - 1
            blocks.append(layout.pack(column == values[:, None]))
        starts = np.cumsum([0, *map(len, blocks)], dtype=np.int64)
        columns = aligned_zeros(len(layout.all_rows), starts[-1])
        columns[:, : starts[-1]] = np.vstack(blocks).T
        return cls(columns, starts, layout.edges, layout.all_rows)

    @property
    def n_attributes(self) -> int:
        return len(self.starts) - 1

    @property
    def class_sizes(self) -> list[int]:
        return [int(count(self.all_rows[a:b])) for a, b in pairwise(self.edges)]

    @property
    def mean_levels(self) -> float:
        return 1 + int(self.starts[-1]) / self.n_attributes

    def work(self, order: int) -> float:
        """Roughly the word operations that one subset of this order takes."""
        n_words, n_levels = len(self.columns), self.mean_levels
        n_prefix_cells = min(n_levels ** (order - 1), 64 * n_words)
        return n_prefix_cells * n_levels * (n_words + 8 * len(self.edges))

    def extension_bits(self, prefixes: Integers, code: CellCode, onward: bool) -> Floats:
        """[i, a]: the labels' bits given the attributes prefixes[i] and a.

        A prefix's own attributes get infinity, and with `onward` so do all before its last.
        """
        n_prefixes, length = prefixes.shape
        firsts = prefixes[:, -1] + 1 if onward and length else np.zeros(n_prefixes, np.int64)
        bits = np.full((n_prefixes, self.n_attributes), np.inf)
        self._fill(prefixes, firsts, self.n_attributes, code, bits)
        if not onward:
            np.put_along_axis(bits, prefixes, np.inf, axis=1)
        return bits

    def subset_bits(self, subsets: Integers, code: CellCode) -> Floats:
        """The labels' bits given each row of `subsets` (n_subsets, order)."""
        bits = np.empty((len(subsets), 1))
        self._fill(subsets[:, :-1].copy(), subsets[:, -1].copy(), 1, code, bits)
        return bits[:, 0]

    def _fill(
        self, prefixes: Integers, firsts: Integers, span: int, code: CellCode, bits: Floats
    ) -> None:
        counts = aligned_zeros(len(self.edges), self.columns.shape[1]).view(np.int64)
        _table_bits(prefixes, firsts, span, *self, *code, counts, bits)


def prefix_blocks(n_items: int, order: int, block_size: int) -> Iterator[Integers]:
    """Every subset of `order` items, less its last item, in blocks of up to `block_size`."""
    prefixes = combinations(range(n_items - 1), order - 1)
    while block := list(islice(prefixes, block_size)):
        items = np.fromiter(chain.from_iterable(block), np.int64, len(block) * (order - 1))
        yield items.reshape(len(block), order - 1)


def lowest(scores: Floats, n: int) -> Integers:
    """The flat positions of a matrix's `n` lowest finite scores, lowest first."""
    line_bests = scores.min(axis=1)
    if n < len(line_bests):  # n lines have a score this low, so no higher one is needed
        cutoff = np.partition(line_bests, n - 1)[n - 1]
    else:
        cutoff = np.partition(scores, min(n, scores.size) - 1, axis=None)[min(n, scores.size) - 1]
    places = np.flatnonzero(scores <= cutoff if cutoff < np.inf else scores < cutoff)
    return places[scores.ravel()[places].argsort(kind="stable")[:n]]


@kernel
def _table_bits(
    prefixes: Integers,
    firsts: Integers,
    span: int,
    columns: RowColumns,
    starts: Integers,
    edges: Integers,
    all_rows: RowSet,
    whole: Floats,
    part: Floats,
    counts: Integers,
    bits: Floats,
) -> None:
    """Walk each prefix's non-empty cells depth first, splitting each by `span` last attributes.

    masks[d] has the rows of the current cell at depth d whose value is still to be visited.
    """
    length, n_classes = prefixes.shape[1], len(edges) - 1
    masks = np.empty((length + 1, len(all_rows)), np.uint64)
    cursor = np.empty(length + 1, np.int64)  # by depth: the next value to try
    for i in range(len(prefixes)):
        first, last = firsts[i], min(firsts[i] + span, len(starts) - 1)
        low, high = starts[first] // STRIDE * STRIDE, -(-starts[last] // STRIDE) * STRIDE
        offset = first if span == 1 else 0
        for attribute in range(first, last):
            bits[i, attribute - offset] = 0.0
        for w in range(len(all_rows)):
            masks[0, w] = all_rows[w]
        depth, cursor[0] = 0, 0
        while depth >= 0:
            if depth < length:
                column = starts[prefixes[i, depth]] + cursor[depth]
                n_left = starts[prefixes[i, depth] + 1] - column
                cursor[depth] += 1
                any_row = np.uint64(0)
                for w in range(len(all_rows)):
                    word = masks[depth, w] & columns[w, column] if n_left > 0 else masks[depth, w]
                    masks[depth, w] ^= word
                    masks[depth + 1, w] = word
                    any_row |= word
                if any_row:
                    depth += 1
                    cursor[depth] = 0
                elif n_left <= 0:
                    depth -= 1
                continue

            count_by_class(masks[depth], columns, edges, low, high, counts)
            n_rows = 0
            totals = counts[n_classes]
            line = bits[i][first - offset : last - offset]
            for j in range(np.uint64(low), np.uint64(high)):
                totals[j] = 0
            for c in range(n_classes):
                in_class = count_in_words(masks[depth], edges[c], edges[c + 1])
                if in_class:
                    n_rows += in_class
                    for j in range(np.uint64(low), np.uint64(high)):
                        totals[j] += counts[c, j]
                    _add_costs(starts[first:], counts[c], in_class, part, -1.0, line)
            _add_costs(starts[first:], totals, n_rows, whole, 1.0, line)
            depth -= 1


@subroutine
def _add_costs(
    starts: Integers, counts: Integers, n_rows: int, costs: Floats, sign: float, bits: Floats
) -> None:
    """Each attribute cuts `n_rows` into `counts`, and what is left. Add the costs of those sizes.

    Indices are unsigned, for speed.
    """
    for attribute in range(len(bits)):
        total, n_left = 0.0, n_rows
        for j in range(np.uint64(starts[attribute]), np.uint64(starts[attribute + 1])):
            total += costs[np.uint64(counts[j])]
            n_left -= counts[j]
        bits[attribute] += sign * (total + costs[np.uint64(n_left)])
