"""How large a table may be."""

from cifeatures.errors import DataError

MAX_BYTES = 1_000_000_000  # before and after decompression
MAX_ROWS = 5_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 100_000_000
MAX_VALUES = 1_000  # of a nominal column that does not declare its values


def check_bytes(n_bytes: int, what: str = "The file") -> None:
    if n_bytes > MAX_BYTES:
        raise DataError(
            f"{what} is larger than the limit of {MAX_BYTES / 1e6:,g} MB. "
            "Keep a sample of the rows, or fewer columns."
        )


def check_shape(n_rows: int, n_columns: int) -> None:
    """Refuse a table that is known to have at least this many rows and columns."""
    for count, limit, unit, advice in (
        (n_columns, MAX_COLUMNS, "columns", "fewer columns"),
        (n_rows, MAX_ROWS, "rows", "a sample of the rows"),
        (n_rows * n_columns, MAX_CELLS, "cells", "a sample of the rows, or fewer columns"),
    ):
        if count > limit:
            raise DataError(
                f"The table has more than the limit of {limit:,} {unit}. Keep {advice}."
            )
