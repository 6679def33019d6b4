"""Sorting a node's cases by a small whole number: a value's rank, or a branch."""

import numpy as np
from numpy.typing import NDArray

from cifeatures.jit import subroutine
from cifeatures.trees.kernels.table import Records

MAX_DIGIT_BITS = 11


@subroutine
def sort_by_key(cases: Records, spare: Records, buckets: NDArray[np.int64]) -> None:
    """A stable radix sort, with digits no wider than the number of cases repays."""
    all_keys, bits = 0, 1
    for case in cases:
        all_keys |= case.key
    while bits < MAX_DIGIT_BITS and 1 << bits < len(cases) and 1 << bits <= all_keys:
        bits += 1
    source, target, mask, shift = cases, spare[: len(cases)], (1 << bits) - 1, 0
    while all_keys >> shift:
        for digit in range(mask + 1):
            buckets[digit] = 0
        for case in source:
            buckets[case.key >> shift & mask] += 1
        place = 0
        for digit in range(mask + 1):
            buckets[digit], place = place, place + buckets[digit]
        for case in source:
            digit = case.key >> shift & mask
            target[np.uint32(buckets[digit])] = case  # unsigned spares a check for negatives
            buckets[digit] += 1
        source, target, shift = target, source, shift + bits
    if shift // bits % 2:  # an odd number of passes ends in the spare room
        for i in range(len(cases)):
            cases[i] = spare[i]
