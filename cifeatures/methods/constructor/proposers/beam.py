"""Kernels for beam search over gates: score every way to add one literal, and keep the best.

A state is a row of items. Item 2j stands for question j, and 2j + 1 for its opposite. Class 0
is the target's `yes` and class 1 its `no`.
"""

from collections.abc import Iterable

import numpy as np

from cifeatures.bitsets import (
    Integers,
    RowColumns,
    RowSet,
    count_by_class,
    count_in_words,
)
from cifeatures.information import Floats
from cifeatures.jit import kernel, subroutine
from cifeatures.methods.constructor import tuning

AND, TERM, PARITY, COUNT = range(4)


def best_extensions(
    scored: Iterable[tuple[Integers, Floats]],
    size: int,
    width: int,
    item_bits: Floats,
    keys: Integers,
) -> tuple[Integers, Floats]:
    """From blocks of states and their extensions' bits, the `width` cheapest and their costs."""
    best, costs = np.zeros((width, size), np.int64), np.full(width, np.inf)
    best_keys = np.zeros(width, np.int64)
    for states, bits in scored:
        _keep_best(states, bits, item_bits, keys, best, costs, best_keys)
    found = costs < np.inf
    return best[found], costs[found]


@kernel
def gate_bits(
    shape: int,
    columns: RowColumns,
    edges: Integers,
    all_rows: RowSet,
    n_log_n: Floats,
    states: Integers,
    onward: bool,
) -> Floats:
    """[i, item]: the bits that the target takes once split by states[i] with that item added.

    With `onward`, only questions after a state's last are tried; the rest are infinite.
    """
    length, n_words, n_questions = states.shape[1], len(all_rows), columns.shape[1]
    bits = np.full((len(states), 2 * n_questions), np.inf)
    cells, sizes = np.empty((length + 2, n_words), np.uint64), np.empty((length + 2, 2), np.int64)
    counts = np.empty((length + 2, 2, n_questions), np.int64)
    # Line 0 of `cells`, `sizes` and `counts` is for all rows; the state's own cells follow.
    n_cells = length + 1 if shape == COUNT else 1
    count_by_class(all_rows, columns, edges, 0, n_questions, counts[0])
    all_yes = count_in_words(all_rows, edges[0], edges[1])
    all_no = count_in_words(all_rows, edges[1], edges[2])
    # A term is scored against fixed class shares, with few `no` rows, so that purity counts most.
    no_share = all_no / (all_yes + all_no)
    yes_bits = np.log2((1 - no_share) / (1 - tuning.TERM_ERRORS * no_share))
    no_bits = -np.log2(tuning.TERM_ERRORS)

    for i in range(len(states)):
        _fill_cells(shape, states[i], columns, all_rows, cells)
        first = (states[i, length - 1] >> 1) + 1 if onward and length else 0
        for n in range(1, n_cells + 1):
            count_by_class(cells[n], columns, edges, first, n_questions, counts[n])
            for c in range(2):
                sizes[n, c] = count_in_words(cells[n], edges[c], edges[c + 1])

        for j in range(first, n_questions):
            for opposite in range(1 if shape == PARITY else 2):
                total, moved_yes, moved_no = 0.0, 0, 0
                for n in range(1, n_cells + 1):
                    yes, no = counts[n, 0, j], counts[n, 1, j]
                    if opposite:
                        yes, no = sizes[n, 0] - yes, sizes[n, 1] - no
                    if shape == COUNT:  # rows where the item holds move up by one cell
                        rest_yes = sizes[n, 0] - yes + moved_yes
                        rest_no = sizes[n, 1] - no + moved_no
                    else:
                        if shape == PARITY:  # |A xor B| = |A| + |B| - 2 |A and B|
                            yes = sizes[n, 0] + counts[0, 0, j] - 2 * yes
                            no = sizes[n, 1] + counts[0, 1, j] - 2 * no
                        rest_yes, rest_no = all_yes - yes, all_no - no
                    total += _label_bits(rest_yes, rest_no, n_log_n)
                    moved_yes, moved_no = yes, no
                total += _label_bits(moved_yes, moved_no, n_log_n)
                if shape == TERM:
                    total = moved_yes * yes_bits + moved_no * no_bits if moved_yes else np.inf
                bits[i, 2 * j + opposite] = total
        for k in range(length):
            bits[i, states[i, k]] = bits[i, states[i, k] ^ 1] = np.inf
    return bits


@subroutine
def _fill_cells(
    shape: int, state: Integers, columns: RowColumns, all_rows: RowSet, cells: RowSet
) -> None:
    """Set cells[1] to the rows where the gate holds, or cells[1 + n] to those with a count of n."""
    for w in range(len(all_rows)):
        cells[1, w] = np.uint64(0) if shape == PARITY else all_rows[w]
    for k in range(len(state)):
        question, flip = state[k] >> 1, np.uint64(0) - np.uint64(state[k] & 1)
        for w in range(len(all_rows)):
            holds = columns[w, question] ^ flip
            if shape in (AND, TERM):
                cells[1, w] &= holds
            elif shape == PARITY:
                cells[1, w] ^= holds
            else:
                cells[k + 2, w] = cells[k + 1, w] & holds
                for n in range(k + 1, 1, -1):
                    cells[n, w] = cells[n, w] & ~holds | cells[n - 1, w] & holds
                cells[1, w] &= ~holds


@subroutine
def _label_bits(yes: int, no: int, n_log_n: Floats) -> float:
    """`information.two_class_bits`, from a table."""
    return n_log_n[np.uint64(yes + no)] - n_log_n[np.uint64(yes)] - n_log_n[np.uint64(no)]


@kernel
def _keep_best(
    states: Integers,
    bits: Floats,
    item_bits: Floats,
    keys: Integers,
    best_states: Integers,
    best_bits: Floats,
    best_keys: Integers,
) -> None:
    """Merge the extended states into the sorted `best_*`, each set of items only once.

    A set is recognised by the absolute sum of its items' random `keys`.
    """
    length, width = states.shape[1], len(best_bits)
    for i in range(len(states)):
        cost_bits, key_sum = 0.0, 0
        for k in range(length):
            cost_bits += item_bits[states[i, k]]
            key_sum += keys[states[i, k]]
        for item in range(bits.shape[1]):
            cost = bits[i, item] + cost_bits + item_bits[item]
            if cost >= best_bits[width - 1]:
                continue
            key, is_new = abs(key_sum + keys[item]), True
            for place in range(width):
                is_new &= best_keys[place] != key
            if not is_new:
                continue
            place = width - 1
            while place > 0 and best_bits[place - 1] > cost:
                best_bits[place], best_keys[place] = best_bits[place - 1], best_keys[place - 1]
                for k in range(length + 1):
                    best_states[place, k] = best_states[place - 1, k]
                place -= 1
            best_bits[place], best_keys[place], best_states[place, length] = cost, key, item
            for k in range(length):
                best_states[place, k] = states[i, k]
