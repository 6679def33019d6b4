"""The small tree that codes the class labels, given the original attributes and some features."""

from typing import NamedTuple

import numpy as np

from cifeatures.compiling import kernel
from cifeatures.interactions.bits import Floats, Integers, Words, size, tally
from cifeatures.interactions.tables import CellCode

MAX_NODES = 511
NODE_BITS = 1.0  # saying whether a node is a leaf
LEAF = -1


class LabelTree(NamedTuple):
    """Node 0 is the root. A node's rows go to child[node] if its test holds, else to the next."""

    test: list[int]  # LEAF, or a column
    child: list[int]
    sizes: list[list[int]]  # rows by class
    tree_bits: float
    label_bits: float

    def nodes(self) -> list[int]:
        """The nodes that pruning left, parents first."""
        nodes = [0]
        for node in nodes:
            if self.test[node] != LEAF:
                nodes += [self.child[node], self.child[node] + 1]
        return nodes


class TreeGrower:
    def __init__(self, edges: Integers, everyone: Words, code: CellCode) -> None:
        self.edges, self.everyone, self.code = edges, everyone, code

    def grow(self, columns: Words, prices: Floats, n_features: int) -> LabelTree:
        """The cheapest tree that greedy growth finds, when testing column j costs prices[j].

        The first `n_features` columns are features.
        """
        n_classes = len(self.edges) - 1
        masks = np.empty((MAX_NODES, len(self.everyone)), np.uint64)
        masks[0] = self.everyone
        counts = np.empty((n_classes, len(prices)), np.int64)
        links, bits = np.empty((3, MAX_NODES), np.int64), np.empty((2, MAX_NODES))
        sizes = np.empty((MAX_NODES, n_classes), np.int64)
        whole, part = self.code
        n_nodes = _grow(
            columns, prices, n_features, self.edges, whole, part, masks, counts, links, sizes, bits
        )
        test, child, _ = links[:, :n_nodes].tolist()
        return LabelTree(test, child, sizes[:n_nodes].tolist(), *bits[:, 0].tolist())


@kernel
def _grow(
    columns: Words,
    prices: Floats,
    n_features: int,
    edges: Integers,
    whole: Floats,
    part: Floats,
    masks: Words,
    counts: Integers,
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
    while node < n_nodes:
        n_rows, parts, largest = 0, 0.0, 0
        for c in range(n_classes):
            sizes[node, c] = size(masks[node], edges[c], edges[c + 1])
            n_rows, parts = n_rows + sizes[node, c], parts + part[sizes[node, c]]
            largest = max(largest, sizes[node, c])
        test[node], tree_bits[node], label_bits[node] = LEAF, NODE_BITS, whole[n_rows] - parts

        best, best_bits = LEAF, np.inf
        if largest < n_rows and n_losses[node] < 2 and n_nodes + 2 <= len(masks):
            tally(masks[node], columns, edges, edges[0], n_columns, counts)
            for j in range(n_columns):
                n_true, split_bits = 0, prices[j]
                for c in range(n_classes):
                    n_true += counts[c, j]
                    split_bits -= part[counts[c, j]] + part[sizes[node, c] - counts[c, j]]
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
