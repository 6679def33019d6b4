"""Evening out rows of unequal length, so that Arrow can split them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

BLOCK_BYTES = 1 << 18  # measured at a time: small enough to stay in the processor's cache
PADDED_BYTES = 1 << 24  # handed on at a time
_QUOTE, _LINE_FEED, _RETURN = b'"\n\r'


class Records(NamedTuple):
    ends: NDArray[np.integer]  # where each one's line feed is, or else the end of the text
    lengths: NDArray[np.integer]  # how many fields it has


def measure(text: bytes, separator: str) -> Records | None:
    """None unless each quote opens a field, closes one or is doubled, so that counting is sure."""
    letters, mark = np.frombuffer(text, np.uint8), ord(separator)
    may_touch_a_quote = np.isin(np.arange(256), [mark, _QUOTE, _LINE_FEED, _RETURN])
    ends: list[NDArray[Any]] = []
    totals: list[NDArray[Any]] = []  # how many separators come before each end
    n_separators = n_quotes = 0
    for start in range(0, len(text), BLOCK_BYTES):
        block = letters[start : start + BLOCK_BYTES]
        breaks, separators = block == _LINE_FEED, block == mark
        quotes = np.flatnonzero(block == _QUOTE)
        if len(quotes) or n_quotes % 2:
            opens = (np.arange(len(quotes)) + n_quotes) % 2 == 0
            beside = (start + quotes + np.where(opens, -1, 1)).clip(0, len(text) - 1)
            if not may_touch_a_quote[letters[beside]].all():
                return None
            outside = np.logical_xor.accumulate(block == _QUOTE) == n_quotes % 2
            breaks, separators = breaks & outside, separators & outside
        found, places = np.flatnonzero(breaks), np.flatnonzero(separators)
        ends.append(start + found)
        totals.append(n_separators + places.searchsorted(found))
        n_separators, n_quotes = n_separators + len(places), n_quotes + len(quotes)
    if n_quotes % 2:
        return None
    if not text.endswith(b"\n"):
        ends.append(np.array([len(text)]))
        totals.append(np.array([n_separators]))
    return Records(np.concatenate(ends), np.diff(np.concatenate(totals), prepend=0) + 1)


def padded(text: bytes, separator: str, records: Records) -> Iterator[bytes | memoryview]:
    """Runs of whole records, with separators added to those that have too few."""
    view, mark = memoryview(text), separator.encode()
    ends, lacking = records.ends, records.lengths.max() - records.lengths
    runs = np.flatnonzero(np.diff((ends + lacking.cumsum()) // PADDED_BYTES)) + 1
    start = 0
    for run_ends, run_lacking in zip(np.split(ends, runs), np.split(lacking, runs), strict=True):
        short = np.flatnonzero(run_lacking)
        pieces: list[bytes | memoryview] = []
        for end, n_fields in zip(
            run_ends[short].tolist(), run_lacking[short].tolist(), strict=True
        ):
            cut = end - (end > start and text[end - 1] == _RETURN)
            pieces += view[start:cut], mark * n_fields
            start = cut
        stop = int(run_ends[-1]) + 1
        yield b"".join([*pieces, view[start:stop]]) if pieces else view[start:stop]
        start = stop
