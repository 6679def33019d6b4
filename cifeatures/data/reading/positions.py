"""Telling which column is which in a new file that has no header.

The file may lack the target, and an empty last column may be a real one or the trace of a separator
that ends each line. So several layouts may have the right width, and the cells must choose.
"""

from collections.abc import Sequence
from itertools import pairwise

import pyarrow as pa

from cifeatures.data.attributes import MISSING, Nominal
from cifeatures.data.reading.cells import Cells
from cifeatures.data.reading.classes import are_as_written
from cifeatures.data.reading.guess import MANY_ROWS
from cifeatures.data.reading.new_rows import Training
from cifeatures.data.reading.numbers import is_number, shared_unit
from cifeatures.data.reading.table import Attribute
from cifeatures.data.spelling import MISSING_AMONG_NUMBERS
from cifeatures.errors import DataError
from cifeatures.wording import counted

Layout = list[str]  # the name of each of the file's columns; "" for one to leave out
SAMPLE_ROWS = 200


def name_by_position(cells: Cells, training: Training, file_name: str) -> None:
    columns = list(cells.columns)
    empty = pa.chunked_array([pa.repeat("", len(columns[0]))])
    for position in cells.empty_columns:
        columns.insert(position, empty)
    if training.reading.columns:
        layouts = _recorded_layouts(cells, training, len(columns), file_name)
        columns.append(empty)
    else:
        layouts = _numbered_layouts(training, len(columns))
    if len(layouts) > 1:
        layouts = _choose(layouts, columns, training, file_name)
    named = [(name, column) for name, column in zip(layouts[0], columns, strict=False) if name]
    cells.names, cells.columns = [name for name, _ in named], [column for _, column in named]


def without_spare(columns: Sequence[str]) -> Layout:
    """Less the empty columns that separators make at the end of each line."""
    names = list(columns)
    while names and not names[-1]:
        names.pop()
    return names


def _recorded_layouts(cells: Cells, training: Training, width: int, file_name: str) -> list[Layout]:
    """Training's columns with the target and without it, if they fill the file's width."""
    whole = without_spare(training.reading.columns)
    filled = max(set(range(width)).difference(cells.empty_columns), default=-1) + 1
    options = [whole]
    if training.target in whole and training.target not in training.needed:
        options.append([name for name in whole if name != training.target])
    layouts = [layout for layout in options if filled <= len(layout) <= width]
    if not layouts:
        found = filled if filled > len(whole) else width
        raise DataError(
            f"{file_name} has no header and {counted(found, 'column')}, so they cannot be matched "
            f"with training's {len(whole)}. Give all of those in the same order, with or without "
            f"the target {training.target!r}."
        )
    if cells.format == "xlsx" and len(whole) > width and len(cells.columns[0]) < MANY_ROWS:
        return [*layouts, whole]  # a sheet ends at its last filled column
    return layouts


def _numbered_layouts(training: Training, width: int) -> list[Layout]:
    """With no record of the training file, only the names col1, col2, ... tell of its layout."""
    names = [f"col{number}" for number in range(1, width + 2)]
    known = set(training.columns)
    targets = [training.target]
    if training.target not in names:  # of several unknown columns in a row, one stands for all
        pairs = pairwise(names)
        targets = [name for name, following in pairs if name not in known and following in known]
    options = [names[:-1], *([name for name in names if name != one] for one in targets)]
    return [layout for layout in options if known.issubset(layout)] or (
        [layout for layout in options if training.needed.issubset(layout)] or options[:1]
    )


def _choose(
    layouts: list[Layout], columns: Sequence[pa.ChunkedArray], training: Training, file_name: str
) -> list[Layout]:
    """The layouts that the cells allow, if those agree on the columns that matter."""
    known, width = set(training.columns), len(columns) - 1
    fitting = [one for one in layouts if _fits(one, columns, training)] or layouts
    recorded = training.reading.columns
    if n_spare := len(recorded) - len(without_spare(recorded)):  # so these lines end as those did
        fitting = [one for one in fitting if len(one) + n_spare == width] or fitting
    if training.is_recorded and not recorded:  # columns were added, so training had the last one
        whole = [one for one in fitting if known | {training.target} <= set(one)]
        fitting = [one for one in whole if one[-1] in known] or fitting
    places = {tuple((i, name) for i, name in enumerate(one) if name in known) for one in fitting}
    if len(places) == 1:
        return fitting
    if recorded:
        raise DataError(
            f"{file_name} has no header and its rows end empty, so it is unclear whether it lacks "
            f"the target {training.target!r} or has no values in its last column. Remove any "
            "separator that ends a line, or give the target and write ? for each missing value."
        )
    raise DataError(
        f"{file_name} has no header, and the model has no record of its training file's columns, "
        "so it is unclear whether this one lacks the target. Add a header with training's names "
        "(col1, col2, ... by position), or save the model again with data=."
    )


def _fits(layout: Layout, columns: Sequence[pa.ChunkedArray], training: Training) -> bool:
    attributes = {attribute.name: attribute for attribute in training.attributes}
    if are_as_written(training.classes):
        attributes[training.target] = Nominal(training.target, training.classes)
    marks = MISSING_AMONG_NUMBERS.union(training.reading.missing or ())
    for name, column in zip(layout, columns, strict=False):
        if name in attributes:
            texts = [text.strip() for text in column[:SAMPLE_ROWS].to_pylist()]
            if not _could_hold(attributes[name], [text for text in texts if text not in marks]):
                return False
    return True


def _could_hold(attribute: Attribute, texts: list[str]) -> bool:
    if isinstance(attribute, Nominal):
        n_strange = attribute.codes_of(texts).count(MISSING)
    else:
        n_strange = sum(not (is_number(text) or shared_unit([text])) for text in texts)
    return 2 * n_strange <= len(texts)
