"""The small tree that codes the class labels, given the original attributes and some features."""

from dataclasses import dataclass
from threading import local

import numpy as np

from cifeatures.bitsets import Counts, count_shared
from cifeatures.caching import cached
from cifeatures.interactions.bits import Floats, Integers, Words, size
from cifeatures.interactions.tables import CellCode
from cifeatures.jit import kernel
from cifeatures.methods.constructor import tuning

MAX_NODES = 511
LEAF = -1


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

    @cached
    def class_shares(self) -> Floats:
        return self.class_counts / self.class_counts.sum(axis=1, keepdims=True)


class TreeGrower(local):
    """Its working memory is a thread's own, as a snapshot may be built while the search goes on."""

    def __init__(self, edges: Integers, all_rows: Words, code: CellCode) -> None:
        self.edges, self.code = edges, code
        self._masks = np.empty((MAX_NODES, len(all_rows)), np.uint64)
        self._masks[0] = all_rows
        self._busy_words = np.empty(len(all_rows), np.int64)
        self._counts = np.empty(0, np.int32)

    def grow(self, columns: Words, test_bits: Floats, n_features: int) -> LabelTree:
        """The cheapest tree that greedy growth finds, when testing column j costs test_bits[j].

        The first `n_features` columns are features.
        """
        n_classes, n_columns = len(self.edges) - 1, len(test_bits)
        if len(self._counts) < (n_counts := MAX_NODES * n_classes * n_columns):
            self._counts = np.empty(2 * n_counts, np.int32)
        counts = self._counts[:n_counts].reshape(MAX_NODES, n_classes, n_columns)
        links, bits = np.empty((3, MAX_NODES), np.int64), np.empty((2, MAX_NODES))
        sizes = np.empty((MAX_NODES, n_classes), np.int64)
        scores = np.empty(n_columns), np.empty(n_columns, np.int32)
        whole, part = self.code
        room = self._masks, self._busy_words, counts, *scores, links, sizes, bits
        n_nodes = _grow(columns, test_bits, n_features, self.edges, whole, part, *room)
        test, child, _ = links[:, :n_nodes].tolist()
        return LabelTree(test, child, sizes[:n_nodes].copy(), *bits[:, 0].tolist())


@kernel
def _grow(
    columns: Words,
    test_bits: Floats,
    n_features: int,
    edges: Integers,
    whole: Floats,
    part: Floats,
    masks: Words,
    busy_words: Integers,
    counts: Counts,
    split_bits: Floats,
    n_true: Counts,
    links: Integers,
    sizes: Integers,
    bits: Floats,
) -> int:
    """Split greedily, going up to two splits past the last that paid; then prune.

    A split that does not pay must be on a feature, or at least shorten the labels. Otherwise
    the tree would stumble by luck on interactions that C4.5 cannot find.

    Deep nodes have few of the classes, so counts[node, c] is kept only where sizes[node, c] > 0.
    """
    test, child, n_losses = links[0], links[1], links[2]
    tree_bits, label_bits = bits[0], bits[1]
    n_classes, n_columns = len(edges) - 1, len(test_bits)
    node, n_nodes, n_losses[0] = 0, 1, 0
    for c in range(n_classes):
        sizes[0, c] = size(masks[0], edges[c], edges[c + 1])
        count_shared(masks[0], columns, edges[c], edges[c + 1], busy_words, counts[0, c])
    while node < n_nodes:
        n_rows, parts, largest = 0, 0.0, 0
        for c in range(n_classes):
            n_rows, parts = n_rows + sizes[node, c], parts + part[np.uint64(sizes[node, c])]
            largest = max(largest, sizes[node, c])
        test[node], tree_bits[node], label_bits[node] = (
            LEAF,
            tuning.NODE_BITS,
            whole[n_rows] - parts,
        )

        best, best_bits = LEAF, np.inf
        if largest < n_rows and n_losses[node] < 2 and n_nodes + 2 <= len(masks):
            for j in range(n_columns):
                split_bits[j], n_true[j] = test_bits[j], 0
            for c in range(n_classes):
                in_class = np.uint64(sizes[node, c])
                if in_class:
                    for j in range(n_columns):
                        holding = np.uint64(counts[node, c, j])
                        n_true[j] += counts[node, c, j]
                        split_bits[j] -= part[holding] + part[in_class - holding]
            for j in range(n_columns):
                split_bits[j] += whole[np.uint64(n_true[j])] + whole[np.uint64(n_rows - n_true[j])]
                if split_bits[j] < best_bits and 0 < n_true[j] < n_rows:
                    best, best_bits = j, split_bits[j]
        paid = best_bits + 2 * tuning.NODE_BITS < label_bits[node]
        if best != LEAF and (best < n_features or best_bits - test_bits[best] < label_bits[node]):
            yes, no = n_nodes, n_nodes + 1
            test[node], child[node] = best, yes
            n_losses[yes] = n_losses[no] = 0 if paid else n_losses[node] + 1
            for w in range(len(columns)):
                masks[yes, w] = masks[node, w] & columns[w, best]
                masks[no, w] = masks[node, w] ^ masks[yes, w]
            n_nodes += 2
            # Only the smaller child is counted. The other has the rest.
            few = no if 2 * n_true[best] > n_rows else yes
            many = yes + no - few
            for c in range(n_classes):
                sizes[yes, c] = counts[node, c, best] if sizes[node, c] else 0
                sizes[no, c] = sizes[node, c] - sizes[yes, c]
                if sizes[node, c] and n_losses[yes] < 2 and n_nodes + 2 <= len(masks):
                    count_shared(
                        masks[few], columns, edges[c], edges[c + 1], busy_words, counts[few, c]
                    )
                    for j in range(n_columns):
                        counts[many, c, j] = counts[node, c, j] - counts[few, c, j]
        node += 1

    for node in range(n_nodes - 1, -1, -1):
        if test[node] != LEAF:
            yes, no = child[node], child[node] + 1
            structure = tuning.NODE_BITS + test_bits[test[node]] + tree_bits[yes] + tree_bits[no]
            labels = label_bits[yes] + label_bits[no]
            if structure + labels < tuning.NODE_BITS + label_bits[node]:
                tree_bits[node], label_bits[node] = structure, labels
            else:
                test[node] = LEAF
    return n_nodes
