"""Working through a long table some rows at a time, so that its copies stay small."""

from collections.abc import Iterator

import pandas as pd


def row_blocks(table: pd.DataFrame, n_cells: int, min_rows: int = 1) -> Iterator[pd.DataFrame]:
    """Blocks of about `n_cells`. An empty table is one block, since it still has a header."""
    n_rows = max(n_cells // max(table.shape[1], 1), min_rows)
    for first in range(0, max(len(table), 1), n_rows):
        yield table.iloc[first : first + n_rows]
