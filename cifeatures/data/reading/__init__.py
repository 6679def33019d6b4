"""The one reader behind the page, the command line and `read_dataset`.

bytes (source) -> cells of text (one module a format) -> typed columns (column) -> `RawTable`
(table) -> `Dataset` (classes). docs/files.md states each rule by which something is guessed.
"""

from cifeatures.data.reading.classes import make_dataset, target_column
from cifeatures.data.reading.column import ColumnType
from cifeatures.data.reading.read import read_dataset, read_rows, read_table
from cifeatures.data.reading.source import Source
from cifeatures.data.reading.table import RawTable

__all__ = [
    "ColumnType",
    "RawTable",
    "Source",
    "make_dataset",
    "read_dataset",
    "read_rows",
    "read_table",
    "target_column",
]
