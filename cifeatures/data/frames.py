"""Tables of other libraries, and arrays of text, on their way to pandas and back."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd
import pyarrow as pa

from cifeatures.errors import DataError


def has_column_names(X: Any) -> bool:
    """Whether `X` is a pandas, Polars or Arrow table, rather than an array or a list."""
    return isinstance(X, pd.DataFrame) or isinstance(_wrapped(X), nw.DataFrame)


def to_pandas(data: Any) -> Any:
    """A Polars or Arrow table or series as a pandas one. Anything else stays as it is."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data
    wrapped = _wrapped(data)
    if isinstance(wrapped, nw.LazyFrame):
        raise DataError("The table is lazy, so it has no rows yet. Collect them first.")
    return wrapped.to_pandas() if isinstance(wrapped, nw.DataFrame | nw.Series) else data


def in_library_of(X: Any, table: pd.DataFrame, unchanged: Collection[str]) -> Any:
    """`table` as Polars or Arrow, if `X` is. The `unchanged` columns keep their types in `X`."""
    if isinstance(X, pd.DataFrame) or not has_column_names(X):
        return table
    given = _wrapped(X)
    own = {name: given[name] for name in given.columns if name in unchanged}
    new = pa.Table.from_pandas(table.drop(columns=list(own)), preserve_index=False)
    columns = own | nw.from_arrow(new, backend=given.implementation).to_dict()
    return nw.from_dict({name: columns[name] for name in table.columns}).to_native()


def restore_numbers(column: pd.Series) -> pd.Series:
    """Undo what `np.column_stack` does to numbers and NaN when they stand beside text."""
    column = column.mask(column.isin(["nan", ""]))
    if not column.str.match("0[0-9]").any():  # 007 is a code
        with suppress(ValueError):
            return column.astype(float)
    return column


def _wrapped(data: Any) -> Any:
    if isinstance(data, pa.RecordBatch):  # narwhals knows Arrow's data only in chunks
        data = pa.table(data)
    elif isinstance(data, pa.Array):
        data = pa.chunked_array([data])
    return nw.from_native(data, allow_series=True, pass_through=True)
