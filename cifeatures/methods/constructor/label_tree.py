"""The decision tree that encodes the class labels, given some features and the original tests.

It is grown greedily and then pruned, both by minimum description length (Quinlan and Rivest, 1989).
A node costs a bit and the naming of its test, and a leaf's labels take the adaptive code.
"""

from dataclasses import dataclass
from threading import local

import numpy as np

from cifeatures.bitsets import (
    ClassLayout,
    Counts,
    Integers,
    RowColumns,
    RowSet,
    count_by_class,
    count_in_words,
)
from cifeatures.caching import cached
from cifeatures.information import CellCode, Floats
from cifeatures.jit import kernel, subroutine
from cifeatures.methods.constructor import tuning

MAX_NODES = 511
MAX_UNPAID = 2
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
    """Keeps the large buffers between trees.

    They are thread-local, since a snapshot may be built while the search goes on.
    """

    def __init__(self, layout: ClassLayout, code: CellCode) -> None:
        self.edges, self.code = layout.edges, code
        self._rows = np.empty((MAX_NODES, len(layout.all_rows)), np.uint64)
        self._rows[0] = layout.all_rows
        self._counts = np.empty(0, np.int32)

    def grow(self, columns: RowColumns, test_bits: Floats, n_features: int) -> LabelTree:
        """The cheapest tree that greedy growth finds, when testing column j costs test_bits[j].

        The first `n_features` columns are features.
        """
        n_classes, n_columns = len(self.edges) - 1, len(test_bits)
        if len(self._counts) < (n_counts := MAX_NODES * n_classes * n_columns):
            self._counts = np.empty(2 * n_counts, np.int32)
        counts = self._counts[:n_counts].reshape(MAX_NODES, n_classes, n_columns)
        test, child, sizes, tree_bits, label_bits = _grow_and_prune(
            columns, test_bits, n_features, self.edges, *self.code, self._rows, counts
        )
        return LabelTree(test.tolist(), child.tolist(), sizes.copy(), tree_bits, label_bits)


@kernel
def _grow_and_prune(
    columns: RowColumns,
    test_bits: Floats,
    n_features: int,
    edges: Integers,
    whole: Floats,
    part: Floats,
    rows: RowSet,  # by node
    counts: Counts,  # [node, class, column]: rows where the column holds; stale if there are none
) -> tuple[Integers, Integers, Integers, float, float]:
    """Split breadth first, going up to `MAX_UNPAID` splits past the last that paid; then prune.

    A split pays if its test and two leaves take fewer bits than one leaf. One that does not must be
    on a feature, or at least shorten the labels. Otherwise the tree would stumble by luck on
    interactions that C4.5 cannot find.

    A leaf of n rows, n_c of them in class c, takes whole[n] - sum(part[n_c]) bits. The rows of
    class c lie in the words from edges[c] to edges[c + 1].
    """
    n_classes, n_columns = len(edges) - 1, len(test_bits)
    test, child = np.empty(MAX_NODES, np.int64), np.empty(MAX_NODES, np.int64)
    n_unpaid = np.empty(MAX_NODES, np.int64)  # splits in a row above the node that did not pay
    sizes, label_bits = np.empty((MAX_NODES, n_classes), np.int64), np.empty(MAX_NODES)
    for c in range(n_classes):
        sizes[0, c] = count_in_words(rows[0], edges[c], edges[c + 1])
    count_by_class(rows[0], columns, edges, 0, n_columns, counts[0])

    node, n_nodes, n_unpaid[0] = 0, 1, 0
    while node < n_nodes:
        n_rows, parts, largest = 0, 0.0, 0
        for size in sizes[node]:
            n_rows, parts, largest = n_rows + size, parts + part[size], max(largest, size)
        test[node], label_bits[node] = LEAF, whole[n_rows] - parts

        best, bits, n_true = LEAF, np.inf, 0
        if largest < n_rows and n_unpaid[node] < MAX_UNPAID and n_nodes + 2 <= MAX_NODES:
            best, bits, n_true = _best_split(counts[node], sizes[node], test_bits, whole, part)
        if best != LEAF and (best < n_features or bits - test_bits[best] < label_bits[node]):
            yes, no, n_nodes = n_nodes, n_nodes + 1, n_nodes + 2
            test[node], child[node] = best, yes
            paid = bits + 2 * tuning.NODE_BITS < label_bits[node]
            n_unpaid[yes] = n_unpaid[no] = 0 if paid else n_unpaid[node] + 1
            for w in range(len(columns)):
                rows[yes, w] = rows[node, w] & columns[w, best]
                rows[no, w] = rows[node, w] ^ rows[yes, w]
            # Only the smaller child is counted. The other has the rest.
            few, many = (no, yes) if 2 * n_true > n_rows else (yes, no)
            for c in range(n_classes):
                sizes[yes, c] = counts[node, c, best] if sizes[node, c] else 0
                sizes[no, c] = sizes[node, c] - sizes[yes, c]
                if sizes[node, c] and n_unpaid[yes] < MAX_UNPAID and n_nodes + 2 <= MAX_NODES:
                    count_by_class(
                        rows[few], columns, edges[c : c + 2], 0, n_columns, counts[few, c:]
                    )
                    for j in range(n_columns):
                        counts[many, c, j] = counts[node, c, j] - counts[few, c, j]
        node += 1

    tree_bits = _prune(test[:n_nodes], child, test_bits, label_bits)
    return test[:n_nodes], child[:n_nodes], sizes[:n_nodes], tree_bits, label_bits[0]


@subroutine
def _best_split(
    counts: Counts, sizes: Integers, test_bits: Floats, whole: Floats, part: Floats
) -> tuple[int, float, int]:
    """The column whose test and two leaves take fewest bits, those bits, and its true rows."""
    n_columns, n_rows = len(test_bits), 0
    bits, n_true = np.empty(n_columns), np.empty(n_columns, np.int32)
    for j in range(n_columns):
        bits[j], n_true[j] = test_bits[j], 0
    for c in range(len(sizes)):
        n_rows, in_class = n_rows + sizes[c], np.uint64(sizes[c])
        if in_class:
            for j in range(n_columns):
                holding = np.uint64(counts[c, j])
                n_true[j] += counts[c, j]
                bits[j] -= part[holding] + part[in_class - holding]
    best, best_bits = LEAF, np.inf
    for j in range(n_columns):
        bits[j] += whole[np.uint64(n_true[j])] + whole[np.uint64(n_rows - n_true[j])]
        if bits[j] < best_bits and 0 < n_true[j] < n_rows:
            best, best_bits = j, bits[j]
    return best, best_bits, n_true[best]


@subroutine
def _prune(test: Integers, child: Integers, test_bits: Floats, label_bits: Floats) -> float:
    """From the leaves up, a leaf replaces a subtree that is no shorter. Return the tree's bits.

    `label_bits` comes in for each node as a leaf, and goes out for its subtree.
    """
    tree_bits = np.empty(len(test))
    for node in range(len(test) - 1, -1, -1):
        tree_bits[node] = tuning.NODE_BITS
        if test[node] != LEAF:
            yes, no = child[node], child[node] + 1
            structure = tuning.NODE_BITS + test_bits[test[node]] + tree_bits[yes] + tree_bits[no]
            labels = label_bits[yes] + label_bits[no]
            if structure + labels < tuning.NODE_BITS + label_bits[node]:
                tree_bits[node], label_bits[node] = structure, labels
            else:
                test[node] = LEAF
    return tree_bits[0]
