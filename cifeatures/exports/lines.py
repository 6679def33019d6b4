"""A table's rows as lines of bytes, built a column at a time, which is far quicker than by cell."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Progress = Callable[[float], object]  # is told the share done, often; it may raise to stop the work
Pieces = Callable[[int, int], pa.Array]  # a column's cells from one row up to another

BLOCK_CELLS, BLOCK_ROWS = 500_000, 2000  # a block has at least this many of each
MAX_PLAIN = 10**15  # a spreadsheet keeps 15 digits
_BYTES = pa.large_binary()


@dataclass(frozen=True)
class Notation:
    """How a format writes a row."""

    cell: Callable[[Any], str]  # of any value that is not missing
    gap: str
    around_number: tuple[str, str]  # `cell` would put these round a finite number below MAX_PLAIN
    separator: str
    around_row: tuple[str, str]

    def header(self, table: pd.DataFrame) -> bytes:
        cells = self.separator.join(self.cell(str(name)) for name in table.columns)
        return _encoded(cells.join(self.around_row))


def blocks_of_lines(
    table: pd.DataFrame, notation: Notation, progress: Progress | None = None
) -> Iterator[pa.Buffer]:
    n_rows, width = table.shape
    notation = replace(notation, cell=lru_cache(1 << 16, typed=True)(notation.cell))
    step = max(BLOCK_ROWS, BLOCK_CELLS // max(width, 1))
    columns = [_pieces(column, notation) for _, column in table.items()]
    for start in range(0, n_rows if width else 0, step):
        stop, cells = min(start + step, n_rows), []
        for place, pieces in enumerate(columns):
            cells.append(pieces(start, stop))
            if progress:
                progress((start + (stop - start) * place / width) / n_rows)
        lines = pc.binary_join_element_wise(*cells, _scalar(notation.separator))
        lines = _between(notation.around_row, lines)
        one_list = pa.LargeListArray.from_arrays([0, len(lines)], lines)
        yield pc.binary_join(one_list, _scalar(""))[0].as_buffer()


def _pieces(column: pd.Series, notation: Notation) -> Pieces:
    if column.dtype in (np.float64, np.int64):
        numbers = column.to_numpy()
        return lambda start, stop: _numbers(numbers[start:stop], notation)
    if column.dtype == object:  # 1, 1.0 and True would be one value to `factorize`
        cells = column.to_numpy()
        return lambda start, stop: _each(cells[start:stop], notation)
    array = column.array
    if isinstance(array, pd.Categorical):
        written = _array([notation.gap, *map(notation.cell, array.categories.tolist())])
        return lambda start, stop: written.take(array.codes[start:stop].astype(np.int32) + 1)

    def pieces(start: int, stop: int) -> pa.Array:
        positions, values = array[start:stop].factorize()
        return _array([notation.gap, *map(notation.cell, values.tolist())]).take(positions + 1)

    return pieces


def _numbers(numbers: np.ndarray, notation: Notation) -> pa.Array:
    plain = (numbers > -MAX_PLAIN) & (numbers < MAX_PLAIN)
    if numbers.dtype.kind == "f":
        whole = plain & (numbers == np.trunc(numbers))
        texts = pa.array(numbers).cast(pa.large_string()).cast(_BYTES)
        if whole.any():  # Arrow would write a long one, such as a phone number, with an exponent
            digits = pa.array(numbers[whole].astype(np.int64)).cast(pa.large_string()).cast(_BYTES)
            texts = pc.replace_with_mask(texts, whole, _between(("", ".0"), digits))
    else:
        texts = pa.array(numbers).cast(pa.large_string()).cast(_BYTES)
    texts = _between(notation.around_number, texts)
    if plain.all():
        return texts
    return pc.replace_with_mask(texts, ~plain, _each(numbers[~plain], notation))


def _each(cells: np.ndarray, notation: Notation) -> pa.Array:
    pairs = zip(cells.tolist(), pd.isna(cells).tolist(), strict=True)
    return _array([notation.gap if is_gap else notation.cell(cell) for cell, is_gap in pairs])


def _between(ends: tuple[str, str], texts: pa.Array) -> pa.Array:
    if not any(ends):
        return texts
    return pc.binary_join_element_wise(_scalar(ends[0]), texts, _scalar(ends[1]), _scalar(""))


def _array(texts: list[str]) -> pa.Array:
    return pa.array(list(map(_encoded, texts)), _BYTES)


@cache
def _scalar(text: str) -> pa.Scalar:
    return pa.scalar(text.encode(), _BYTES)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
