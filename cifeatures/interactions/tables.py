"""What the class labels cost, in bits, once the rows are sorted into the cells of a subset."""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations, islice, pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlogy

from cifeatures.compiling import kernel, subroutine
from cifeatures.data.attributes import Codes
from cifeatures.data.row_sets import count
from cifeatures.interactions.bits import (
    STRIDE,
    Floats,
    Integers,
    Layout,
    Words,
    aligned_zeros,
    size,
    tally,
)


class CellCode(NamedTuple):
    """A cell of n rows, n_c of them in class c, costs whole[n] - sum(part[n_c]) bits."""

    whole: Floats
    part: Floats

    @classmethod
    def entropy(cls, n_rows: int, fee: float | Floats) -> "CellCode":
        """n times the cell's entropy, plus a `fee` if it has any rows."""
        n = np.arange(n_rows + 1)
        n_log_n = xlogy(n, n) / np.log(2)
        return cls(n_log_n + fee * (n > 0), n_log_n)

    @classmethod
    def adaptive(cls, n_rows: int, n_classes: int) -> "CellCode":
        """Each label is coded by the class shares of the labels before it in its cell.

        Learning the shares is thus paid for. With two classes this is Krichevsky-Trofimov's code.
        """
        n, prior = np.arange(n_rows + 1), 1 / n_classes
        return cls(gammaln(n + 1) / np.log(2), (gammaln(n + prior) - gammaln(prior)) / np.log(2))

    def bits(self, class_sizes: Iterable[int]) -> float:
        sizes = list(class_sizes)
        return float(self.whole[sum(sizes)] - sum(self.part[n] for n in sizes))


class PackedTable(NamedTuple):
    """A yes/no column for each value of each attribute but its last, which is what is left."""

    columns: Words  # (n_words, n_columns), from `aligned_zeros`
    starts: Integers  # attribute a has the columns from starts[a] up to starts[a + 1]
    edges: Integers
    everyone: Words

    @classmethod
    def of(cls, codes: Iterable[Codes], layout: Layout) -> "PackedTable":
        """Pack each attribute's codes. Only values that occur count, and missing is one of them."""
        blocks = []
        for column in map(layout.arrange, codes):
            values = np.flatnonzero(np.bincount(column + 1))[:-1] - 1
            blocks.append(layout.pack(column == values[:, None]))
        starts = np.cumsum([0, *map(len, blocks)], dtype=np.int64)
        columns = aligned_zeros(len(layout.everyone), starts[-1])
        columns[:, : starts[-1]] = np.vstack(blocks).T
        return cls(columns, starts, layout.edges, layout.everyone)

    @property
    def n_attributes(self) -> int:
        return len(self.starts) - 1

    @property
    def class_sizes(self) -> list[int]:
        return [int(count(self.everyone[a:b])) for a, b in pairwise(self.edges)]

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
        n_words, n_columns = self.columns.shape
        masks = np.empty((prefixes.shape[1] + 1, n_words), np.uint64)
        cursor, sizes = np.empty(len(masks), np.int64), np.empty((2, len(self.edges)), np.int64)
        counts = aligned_zeros(len(self.edges), n_columns).view(np.int64)
        _table_bits(prefixes, firsts, span, *self, *code, masks, cursor, sizes, counts, bits)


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
    columns: Words,
    starts: Integers,
    edges: Integers,
    everyone: Words,
    whole: Floats,
    part: Floats,
    masks: Words,
    cursor: Integers,
    sizes: Integers,
    counts: Integers,
    bits: Floats,
) -> None:
    """Walk each prefix's non-empty cells depth first, splitting each by `span` last attributes.

    masks[d] has the rows that the prefix's attribute d has yet to hand down, value by value.
    """
    length, n_classes = prefixes.shape[1], len(edges) - 1
    for i in range(len(prefixes)):
        first, last = firsts[i], min(firsts[i] + span, len(starts) - 1)
        low, high = starts[first] // STRIDE * STRIDE, -(-starts[last] // STRIDE) * STRIDE
        offset = first if span == 1 else 0
        for attribute in range(first, last):
            bits[i, attribute - offset] = 0.0
        for w in range(len(everyone)):
            masks[0, w] = everyone[w]
        depth, cursor[0] = 0, 0
        while depth >= 0:
            if depth < length:
                column = starts[prefixes[i, depth]] + cursor[depth]
                n_left = starts[prefixes[i, depth] + 1] - column
                cursor[depth] += 1
                any_row = np.uint64(0)
                for w in range(len(everyone)):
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

            tally(masks[depth], columns, edges, low, high, counts)
            for c in range(n_classes):
                sizes[0, c] = size(masks[depth], edges[c], edges[c + 1])
            if n_classes == 2:  # the compiler then unrolls the loops over classes
                _add_bits(2, first, last, offset, starts, whole, part, sizes, counts, bits[i])
            else:
                _add_bits(
                    n_classes, first, last, offset, starts, whole, part, sizes, counts, bits[i]
                )
            depth -= 1


@subroutine
def _add_bits(
    n_classes: int,
    first: int,
    last: int,
    offset: int,
    starts: Integers,
    whole: Floats,
    part: Floats,
    sizes: Integers,
    counts: Integers,
    bits: Floats,
) -> None:
    """For each attribute, add the bits of the cells that it cuts one cell of `sizes[0]` into.

    `sizes[1]` has what is left for the attribute's last value. Indices are unsigned, for speed.
    """
    one = np.uint64(1)
    for attribute in range(np.uint64(first), np.uint64(last)):
        low, high = np.uint64(starts[attribute]), np.uint64(starts[attribute + one])
        total, n_rest = 0.0, np.uint64(0)
        for c in range(n_classes):
            sizes[1, c] = sizes[0, c]
        for j in range(low, high):
            n_rows = np.uint64(0)
            for c in range(n_classes):
                n_rows += np.uint64(counts[c, j])
            cell = whole[n_rows]
            for c in range(n_classes):
                cell -= part[np.uint64(counts[c, j])]
                sizes[1, c] -= counts[c, j]
            total += cell
        for c in range(n_classes):
            n_rest += np.uint64(sizes[1, c])
        cell = whole[n_rest]
        for c in range(n_classes):
            cell -= part[np.uint64(sizes[1, c])]
        bits[attribute - np.uint64(offset)] += total + cell
