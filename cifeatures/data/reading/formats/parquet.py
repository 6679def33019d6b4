"""Parquet. Its columns become text, so that they follow the same rules as any other file's."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cifeatures.data.reading import limits
from cifeatures.data.reading.cells import Cells, Declared
from cifeatures.data.times import times_as_numbers
from cifeatures.errors import DataError


def read_parquet(content: bytes) -> Cells:
    try:
        table = _read_within_limits(content)
        pandas = table.schema.pandas_metadata or {}
        index = pandas.get("index_columns", [])
        categories = [
            c["field_name"] for c in pandas.get("columns", []) if c["pandas_type"] == "categorical"
        ]
        declared = {
            place: Declared(reason="id") if name in index else _declare(column, name in categories)
            for place, (name, column) in enumerate(
                zip(table.column_names, table.columns, strict=True)
            )
        }
        columns = [_as_text(column).fill_null("") for column in table.columns]
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, LookupError, TypeError) as error:
        raise DataError(
            f"The Parquet file cannot be read ({error!s:.200}). Write it again."
        ) from error
    durations = (field.name for field in table.schema if pa.types.is_duration(field.type))
    notes = [f"Read the durations in {name!r} as numbers of days." for name in durations]
    return Cells("parquet", table.column_names, columns, declared, notes=notes)


def _read_within_limits(content: bytes) -> pa.Table:
    """Texts are read as dictionaries first, since a million rows may share one long text."""
    file = pq.ParquetFile(pa.BufferReader(content))
    schema, metadata = file.schema_arrow, file.metadata
    limits.check_shape(metadata.num_rows, len(schema))
    texts = [field.name for field in schema if str(field.type).endswith(("string", "binary"))]
    file = pq.ParquetFile(pa.BufferReader(content), metadata=metadata, read_dictionary=texts)
    batches, n_rows, n_bytes = [], 0, 0
    for batch in file.iter_batches(batch_size=65_536):
        batch.validate(full=True)
        n_rows, n_bytes = n_rows + len(batch), n_bytes + sum(map(_unpacked_bytes, batch.columns))
        limits.check_shape(n_rows, len(schema))
        limits.check_bytes(n_bytes, "Unpacked, the file")
        columns = [
            array.cast(kind) for array, kind in zip(batch.columns, schema.types, strict=True)
        ]
        batches.append(pa.record_batch(columns, schema=schema))
    return pa.Table.from_batches(batches, schema)


def _unpacked_bytes(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return column.nbytes
    return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0


def _declare(column: pa.ChunkedArray, is_category: bool) -> Declared:
    if pa.types.is_temporal(column.type) and not pa.types.is_duration(column.type):
        return Declared(reason="date")
    if _is_opaque(column.type):
        return Declared(reason="lists, records or bytes")
    if pa.types.is_dictionary(column.type) and len(column):
        values = _as_text(column.combine_chunks().dictionary).drop_null().to_pylist()
        if len(values) <= limits.MAX_VALUES:
            return Declared("nominal", tuple(value.strip() for value in values))
        return Declared()
    return Declared("nominal" if is_category else None)  # Arrow restores only categories of text


def _is_opaque(kind: pa.DataType) -> bool:
    return (
        pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind)
    )


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if _is_opaque(column.type):
        texts = [None if cell is None else str(cell) for cell in column.to_pylist()]
        return pa.chunked_array([texts], pa.string())
    if pa.types.is_duration(column.type):
        column = pa.chunked_array(
            [pa.array(times_as_numbers(column.to_pandas()), from_pandas=True)]
        )
    text = column.cast(pa.string())
    return pc.ascii_capitalize(text) if pa.types.is_boolean(column.type) else text
