"""Parquet. Its columns become text, so that they follow the same rules as any other file's."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cifeatures.data.reading import limits
from cifeatures.data.reading.cells import Cells, Declared
from cifeatures.errors import DataError


def read_parquet(content: bytes) -> Cells:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        limits.check_shape(file.metadata.num_rows, len(file.schema_arrow))
        batches, n_bytes = [], 0
        for batch in file.iter_batches(batch_size=16_384):
            n_bytes += batch.nbytes
            limits.check_bytes(n_bytes, "Unpacked, the file")
            batches.append(batch)
        table = pa.Table.from_batches(batches, file.schema_arrow)
        declared = dict(enumerate(map(_declare, table.column_names, table.columns)))
        columns = [_as_text(column).fill_null("") for column in table.columns]
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"The Parquet file cannot be read ({error}). Write it again.") from error
    return Cells("parquet", table.column_names, columns, declared)


def _declare(name: str, column: pa.ChunkedArray) -> Declared:
    if name.startswith("__index_level_"):
        return Declared("ignore", reason="id")
    if pa.types.is_temporal(column.type):
        return Declared("ignore", reason="date")
    if _is_opaque(column.type):
        return Declared("ignore", reason="lists, records or bytes")
    if pa.types.is_dictionary(column.type) and len(column):
        values = _as_text(column.combine_chunks().dictionary).drop_null().to_pylist()
        if len(values) <= limits.MAX_VALUES:
            return Declared("nominal", tuple(value.strip() for value in values))
    return Declared()


def _is_opaque(kind: pa.DataType) -> bool:
    return (
        pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind)
    )


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if _is_opaque(column.type):
        texts = [None if cell is None else str(cell) for cell in column.to_pylist()]
        return pa.chunked_array([texts], pa.string())
    text = column.cast(pa.string())
    return pc.ascii_capitalize(text) if pa.types.is_boolean(column.type) else text
