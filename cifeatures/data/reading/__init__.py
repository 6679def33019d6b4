"""The one reader behind the page, the command line and `read_dataset`.

bytes (source) -> cells of text (formats, layout) -> typed columns (column, guess) -> `RawTable`
(table) -> `Dataset` (classes). A `Schema` matches a new file to a model. See docs/files.md.
"""

from cifeatures.data.reading.classes import make_dataset as make_dataset
from cifeatures.data.reading.classes import target_column as target_column
from cifeatures.data.reading.read import read_dataset as read_dataset
from cifeatures.data.reading.read import read_rows as read_rows
from cifeatures.data.reading.read import read_table as read_table
from cifeatures.data.reading.table import RawTable as RawTable
