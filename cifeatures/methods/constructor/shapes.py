"""A gate's shape is the set of counts of true parts at which it holds, and has a cost in bits."""

from collections.abc import Iterable
from functools import cache
from math import comb, log2

from cifeatures.bitsets import RowInt


@cache
def counts_of(shape: str, n_parts: int, odd: bool = True) -> frozenset[int]:
    if shape == "parity":
        return frozenset(range(odd, n_parts + 1, 2))
    return frozenset([n_parts] if shape == "and" else range(1, n_parts + 1))


@cache
def shape_of(n_parts: int, counts: frozenset[int]) -> str:
    if counts == {n_parts}:
        return "and"
    if counts == set(range(1, n_parts + 1)):
        return "or"
    if counts in (set(range(0, n_parts + 1, 2)), set(range(1, n_parts + 1, 2))):
        return "parity"
    return "count"


@cache
def counts_bits(n_parts: int, counts: frozenset[int]) -> float:
    """Naming the places where the output changes as the count rises, or else every output."""
    if shape_of(n_parts, counts) != "count":
        return 0.0
    n_changes = sum((k in counts) != (k + 1 in counts) for k in range(n_parts))
    if len(counts) in (1, n_parts):  # exactly one count, or all but one
        return log2(n_parts) + 1
    return min(log2(comb(n_parts, n_changes)) + n_changes / 2, n_parts + 1)


def size_bits(n_parts: int) -> float:
    """Saying how many parts there are; fewer is cheaper."""
    return 1.5 * log2(max(n_parts - 1, 1))


def rows_by_count(holding: Iterable[RowInt], all_rows: RowInt) -> list[RowInt]:
    """[k]: the rows on which exactly k of the conditions hold."""
    exactly = [all_rows]
    for holds in holding:
        exactly.append(0)
        for k in range(len(exactly) - 1, 0, -1):
            moving = exactly[k - 1] & holds
            exactly[k] |= moving
            exactly[k - 1] ^= moving
    return exactly
