"""What each format hands on: columns of text, and whatever the file declares about them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

import pyarrow as pa

from cifeatures.data.reading import limits

Grid = list[pa.ChunkedArray]  # columns of text


@dataclass(frozen=True)
class Declared:
    """What a file says about a column. By default, nothing."""

    type: str | None = None  # "nominal", "numeric" or "ignore"
    values: tuple[str, ...] = ()  # of a nominal column, in order
    reason: str = ""  # why it is ignored


@dataclass
class Cells:
    format: str
    names: list[str]  # may be empty or repeated
    columns: list[pa.ChunkedArray]  # text as written; an empty cell is ""
    declared: dict[int, Declared] = field(default_factory=dict)  # by position
    target: int | None = None
    target_reason: str = "the file declares it"
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = "."  # None if people wrote the numbers, so that it must be guessed
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    missing: tuple[str, ...] | None = None  # the format's own marks, if it has any
    empty_columns: tuple[int, ...] = ()  # where in the file those were that are left out
    notes: list[str] = field(default_factory=list)


def to_columns(rows: Iterable[Sequence[str]]) -> Grid:
    """Rows as columns, with short rows padded. Batches keep few Python strings alive."""
    rows = iter(rows)
    chunks: list[list[pa.Array]] = []
    n_rows = n_letters = 0
    while batch := list(islice(rows, max(200, 200_000 // max(len(chunks), 200)))):
        width = max(len(chunks), *map(len, batch))
        limits.check_shape(n_rows + len(batch), width)
        n_letters += sum(map(len, chain.from_iterable(batch)))  # many cells may share a long text
        limits.check_bytes(n_letters, "Unpacked, the file")
        chunks += [[pa.repeat("", n_rows)] for _ in range(width - len(chunks))]
        for column, cells in zip_longest(chunks, zip_longest(*batch, fillvalue="")):
            column.append(pa.array(cells or [""] * len(batch), pa.string()))
        n_rows += len(batch)
    return [pa.chunked_array(column) for column in chunks]


def are_numbered(names: Collection[str]) -> bool:
    """Whether these are the names that columns get in a file without a header."""
    return bool(names) and all(re.fullmatch(r"col\d+", name) for name in names)
