"""The small tree that codes the class labels, given the original attributes and some features."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cifeatures.caching import cached
from cifeatures.compiling import kernel, popcount, subroutine
from cifeatures.interactions.bits import Floats, Integers, Words, size
from cifeatures.interactions.tables import CellCode

MAX_NODES = 511
NODE_BITS = 1.0  # saying whether a node is a leaf
LEAF = -1

Counts = NDArray[np.int32]


@dataclass(eq=False)
class LabelTree:
    """Node 0 is the root. A node's rows go to child[node] if its test holds, else to the next."""

    test: list[int]  # LEAF, or a column
    child: list[int]
    class_counts: Integers  # (n_nodes, n_classes), pruned nodes included
    tree_bits: float
    label_bits: float

    @cached
    def nodes(self) -> list[int]:
        """The nodes that pruning left, parents first."""
        nodes = [0]
        for node in nodes:
            if self.test[node] != LEAF:
                nodes += [self.child[node], self.child[node] + 1]
        return nodes

    @cached
    def sizes(self) -> dict[int, list[int]]:
        """Each node's rows by class."""
        return dict(zip(self.nodes, self.class_counts[self.nodes].tolist(), strict=True))


class TreeGrower:
    def __init__(self, edges: Integers, everyone: Words, code: CellCode) -> None:
        self.edges, self.code = edges, code
        self._masks = np.empty((MAX_NODES, len(everyone)), np.uint64)
        self._masks[0] = everyone
        self._busy_words = np.empty(len(everyone), np.int64)
        self._counts = np.empty(0, np.int32)

    def grow(self, columns: Words, prices: Floats, n_features: int) -> LabelTree:
        """The cheapest tree that greedy growth finds, when testing column j costs prices[j].

        The first `n_features` columns are features.
        """
        n_classes = len(self.edges) - 1
        if len(self._counts) < (n_counts := MAX_NODES * n_classes * len(prices)):
            self._counts = np.empty(2 * n_counts, np.int32)
        counts = self._counts[:n_counts].reshape(MAX_NODES, n_classes, len(prices))
        links, bits = np.empty((3, MAX_NODES), np.int64), np.empty((2, MAX_NODES))
        sizes = np.empty((MAX_NODES, n_classes), np.int64)
        whole, part = self.code
        room = self._masks, self._busy_words, counts, links, sizes, bits
        n_nodes = _grow(columns, prices, n_features, self.edges, whole, part, *room)
        test, child, _ = links[:, :n_nodes].tolist()
        return LabelTree(test, child, sizes[:n_nodes].copy(), *bits[:, 0].tolist())


@kernel
def _grow(
    columns: Words,
    prices: Floats,
    n_features: int,
    edges: Integers,
    whole: Floats,
    part: Floats,
    masks: Words,
    busy_words: Integers,
    counts: Counts,
    links: Integers,
    sizes: Integers,
    bits: Floats,
) -> int:
    """Split greedily, going up to two splits past the last that paid; then prune.

    A split that does not pay must be on a feature, or at least shorten the labels. Otherwise
    the tree would stumble by luck on interactions that C4.5 cannot find.
    """
    test, child, n_losses = links[0], links[1], links[2]
    tree_bits, label_bits = bits[0], bits[1]
    n_classes, n_columns = len(edges) - 1, len(prices)
    node, n_nodes, n_losses[0] = 0, 1, 0
    _tally(masks[0], columns, edges, busy_words, counts[0])
    while node < n_nodes:
        n_rows, parts, largest = 0, 0.0, 0
        for c in range(n_classes):
            sizes[node, c] = size(masks[node], edges[c], edges[c + 1])
            n_rows, parts = n_rows + sizes[node, c], parts + part[sizes[node, c]]
            largest = max(largest, sizes[node, c])
        test[node], tree_bits[node], label_bits[node] = LEAF, NODE_BITS, whole[n_rows] - parts

        best, best_bits = LEAF, np.inf
        if largest < n_rows and n_losses[node] < 2 and n_nodes + 2 <= len(masks):
            for j in range(n_columns):
                n_true, split_bits = 0, prices[j]
                for c in range(n_classes):
                    holding = np.uint64(counts[node, c, j])
                    n_true += counts[node, c, j]
                    split_bits -= part[holding] + part[np.uint64(sizes[node, c]) - holding]
                split_bits += whole[n_true] + whole[n_rows - n_true]
                if split_bits < best_bits and 0 < n_true < n_rows:
                    best, best_bits = j, split_bits
        paid = best_bits + 2 * NODE_BITS < label_bits[node]
        if best != LEAF and (best < n_features or best_bits - prices[best] < label_bits[node]):
            test[node], child[node] = best, n_nodes
            n_losses[n_nodes] = n_losses[n_nodes + 1] = 0 if paid else n_losses[node] + 1
            for w in range(len(columns)):
                masks[n_nodes, w] = masks[node, w] & columns[w, best]
                masks[n_nodes + 1, w] = masks[node, w] & ~columns[w, best]
            if n_losses[n_nodes] < 2 and n_nodes + 4 <= len(masks):
                # Only the smaller child is counted. The other has the rest.
                few = n_nodes + (2 * size(masks[n_nodes], edges[0], edges[-1]) > n_rows)
                many = 2 * n_nodes + 1 - few
                _tally(masks[few], columns, edges, busy_words, counts[few])
                for c in range(n_classes):
                    for j in range(n_columns):
                        counts[many, c, j] = counts[node, c, j] - counts[few, c, j]
            n_nodes += 2
        node += 1

    for node in range(n_nodes - 1, -1, -1):
        if test[node] != LEAF:
            yes, no = child[node], child[node] + 1
            structure = NODE_BITS + prices[test[node]] + tree_bits[yes] + tree_bits[no]
            labels = label_bits[yes] + label_bits[no]
            if structure + labels < NODE_BITS + label_bits[node]:
                tree_bits[node], label_bits[node] = structure, labels
            else:
                test[node] = LEAF
    return n_nodes


@subroutine
def _tally(mask: Words, columns: Words, edges: Integers, busy: Integers, counts: Counts) -> None:
    """Set counts[c, j] to the rows of class c in both `mask` and column j.

    Most words of a deep node's mask are empty, so the others are listed first.
    """
    for c in range(len(counts)):
        n_busy = 0
        for w in range(edges[c], edges[c + 1]):
            busy[n_busy] = w
            n_busy += mask[w] != 0
        for j in range(counts.shape[1]):
            counts[c, j] = 0
        for i in range(0, n_busy - 3, 4):  # four words at a time: a quarter of the writes
            w0, w1, w2, w3 = busy[i], busy[i + 1], busy[i + 2], busy[i + 3]
            m0, m1, m2, m3 = mask[w0], mask[w1], mask[w2], mask[w3]
            for j in range(counts.shape[1]):
                counts[c, j] += (
                    popcount(m0 & columns[w0, j])
                    + popcount(m1 & columns[w1, j])
                    + popcount(m2 & columns[w2, j])
                    + popcount(m3 & columns[w3, j])
                )
        for i in range(n_busy - n_busy % 4, n_busy):
            w0, m0 = busy[i], mask[busy[i]]
            for j in range(counts.shape[1]):
                counts[c, j] += popcount(m0 & columns[w0, j])
