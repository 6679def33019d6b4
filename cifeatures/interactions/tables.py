"""What the class labels cost, in bits, once the rows are sorted into the cells of a subset."""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlogy

from cifeatures.compiling import kernel
from cifeatures.data.attributes import Codes
from cifeatures.interactions.bits import Floats, Integers, Layout, Words, side_by_side, tally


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
    """A yes/no column for each value of each attribute."""

    columns: Words  # (n_words, n_columns)
    starts: Integers  # attribute a has the columns from starts[a] up to starts[a + 1]
    edges: Integers
    everyone: Words

    @classmethod
    def of(cls, codes: Iterable[Codes], layout: Layout) -> "PackedTable":
        """Pack each attribute's codes. Only values that occur get a column; missing is one."""
        blocks = []
        for column in map(layout.arrange, codes):
            values = np.flatnonzero(np.bincount(column + 1)) - 1
            blocks.append(layout.pack(column == values[:, None]))
        starts = np.cumsum([0, *map(len, blocks)], dtype=np.int64)
        return cls(side_by_side(blocks, len(layout.everyone)), starts, *layout[1:])

    @property
    def n_attributes(self) -> int:
        return len(self.starts) - 1

    def work(self, order: int) -> float:
        """Roughly the word operations that one subset of this order takes."""
        n_words, n_columns = self.columns.shape
        n_levels = n_columns / self.n_attributes
        n_cells = min(n_levels ** (order - 1), 64 * n_words) * n_levels
        return n_cells * (n_words + 8 * len(self.edges))

    def extension_bits(self, prefixes: Integers, code: CellCode, onward: bool) -> Floats:
        """[i, a]: the labels' bits given the attributes prefixes[i] and a.

        With `onward`, only attributes after a prefix's last are tried; the rest are infinite.
        """
        n_prefixes, length = prefixes.shape
        firsts = prefixes[:, -1] + 1 if onward and length else np.zeros(n_prefixes, np.int64)
        bits = np.full((n_prefixes, self.n_attributes), np.inf)
        self._fill(prefixes, firsts, self.n_attributes, code, bits)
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
        masks[0] = self.everyone
        counts = np.empty((len(self.edges), n_columns), np.int64)
        scratch = masks, np.empty(len(masks), np.int64), counts, np.empty(n_columns)
        _table_bits(prefixes, firsts, span, *self[:3], *code, *scratch, bits)


def prefix_blocks(n_items: int, order: int, block_size: int) -> Iterator[Integers]:
    """Every subset of `order` items, less its last item, in blocks of up to `block_size`."""
    prefixes = combinations(range(n_items - 1), order - 1)
    while block := list(islice(prefixes, block_size)):
        items = np.fromiter(chain.from_iterable(block), np.int64, len(block) * (order - 1))
        yield items.reshape(len(block), order - 1)


def lowest(scores: NDArray[np.floating], n: int) -> Integers:
    """The flat positions of the `n` lowest finite scores, lowest first."""
    flat = scores.ravel()
    cutoff = np.partition(flat, n - 1)[n - 1] if n < len(flat) else np.inf
    places = np.flatnonzero(flat <= cutoff if cutoff < np.inf else flat < cutoff)
    return places[flat[places].argsort(kind="stable")[:n]]


@kernel
def _table_bits(
    prefixes: Integers,
    firsts: Integers,
    span: int,
    columns: Words,
    starts: Integers,
    edges: Integers,
    whole: Floats,
    part: Floats,
    masks: Words,
    cursor: Integers,
    counts: Integers,
    column_bits: Floats,
    bits: Floats,
) -> None:
    """Walk each prefix's non-empty cells depth first, splitting each by `span` last attributes."""
    length, n_classes = prefixes.shape[1], len(edges) - 1
    for i in range(len(prefixes)):
        first, last = firsts[i], min(firsts[i] + span, len(starts) - 1)
        start, stop = np.uint64(starts[first]), np.uint64(starts[last])
        for j in range(start, stop):
            column_bits[j] = 0.0
        depth, cursor[0] = 0, 0
        while depth >= 0:
            if depth == length:  # masks[depth] is one cell of the prefix
                tally(masks[depth], columns, edges, starts[first], starts[last], counts)
                if n_classes == 2:
                    for j in range(start, stop):
                        n0, n1 = np.uint64(counts[0, j]), np.uint64(counts[1, j])
                        column_bits[j] += whole[n0 + n1] - part[n0] - part[n1]
                else:
                    for j in range(start, stop):
                        n_rows, parts = 0, 0.0
                        for c in range(n_classes):
                            n_rows += counts[c, j]
                            parts += part[counts[c, j]]
                        column_bits[j] += whole[n_rows] - parts
                depth -= 1
                continue
            column = starts[prefixes[i, depth]] + cursor[depth]
            if column == starts[prefixes[i, depth] + 1]:
                depth -= 1
                continue
            cursor[depth] += 1
            any_row = np.uint64(0)
            for w in range(len(columns)):
                word = masks[depth, w] & columns[w, column]
                masks[depth + 1, w] = word
                any_row |= word
            if any_row:
                depth += 1
                cursor[depth] = 0
        for attribute in range(first, last):
            total = 0.0
            for j in range(np.uint64(starts[attribute]), np.uint64(starts[attribute + 1])):
                total += column_bits[j]
            bits[i, attribute if span > 1 else 0] = total
