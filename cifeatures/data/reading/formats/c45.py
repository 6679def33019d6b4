"""C4.5's pair of files: .names declares the classes and attributes, and .data holds the rows."""

import re

import pyarrow.compute as pc

from cifeatures.data.reading.cells import Cells, Declared
from cifeatures.data.reading.formats.delimited import read_grid
from cifeatures.data.reading.layout import find_table
from cifeatures.errors import DataError

# While a file is parsed, each escaped mark is a letter from Unicode's private area.
_HIDDEN = {mark: chr(0xF0000 + ord(mark)) for mark in ',:.|?"\\'}
_SHOWN = str.maketrans({hidden: mark for mark, hidden in _HIDDEN.items()})
# An entry ends at a full stop before the next name or, in careless files, just at its line's end.
_NEXT_ENTRY = re.compile(r"\.\s+(?=(?:[^:,.\n]|\.\S)++:)|\n(?=[^:\n]++:)")
_TYPES = {
    "continuous": Declared("numeric"),
    "discrete": Declared("nominal"),
    **dict.fromkeys(("ignore", "label"), Declared(reason="the file says to ignore it")),
    **dict.fromkeys(("date", "time", "timestamp"), Declared(reason="date")),
}


def read_c45(text: bytes, described: bytes, separator: str | None, header: bool) -> Cells | None:
    """None if `described` is not in C4.5's form: many published .names files are prose."""
    first, *rest = _NEXT_ENTRY.split(_plain(described).strip())
    # A name such as "No. of doors" was split at its own full stop.
    rest = re.sub("(?<![^\0])([^:\0]*)\0", r"\1. ", "\0".join(rest)).split("\0")
    attributes = [entry.split(":", 1) for entry in rest]
    if ":" in first or any(len(parts) != 2 for parts in attributes):
        return None
    names = [name.strip().translate(_SHOWN) for name, _ in attributes]
    declared, classes = [_declare(_values(values)) for _, values in attributes], _values(first)
    if len(classes) > 1:
        names, declared = [*names, "class"], [*declared, Declared("nominal", classes)]
    elif classes[0] not in names:  # C5.0 names the target instead of listing the classes
        return None
    target = len(names) - 1 if len(classes) > 1 else names.index(classes[0])

    rows = re.sub(r"(?m)\.[ \t]*$", "", _plain(text))  # a row may end with a full stop
    grid, lengths, separator = read_grid(rows.encode(), separator)
    cells = find_table("c4.5", grid, header, lengths=lengths)
    if len(cells.columns) != len(names):
        raise DataError(
            f"The .names file declares {len(names)} columns with the class, but the data has "
            f"{len(cells.columns)}. Check that the two files belong together."
        )
    cells.missing = () if _HIDDEN["?"] in rows else ("?",)
    if not cells.missing:  # an escaped ? is a value
        cells.columns = [pc.replace_substring_regex(c, r"^\s*\?\s*$", "") for c in cells.columns]
    for mark in (mark for mark, hidden in _HIDDEN.items() if hidden in rows):
        cells.columns = [
            pc.replace_substring(column, _HIDDEN[mark], mark) for column in cells.columns
        ]
    cells.names, cells.declared = names, dict(enumerate(declared))
    cells.target, cells.separator, cells.has_points = target, separator, True
    return cells


def _plain(text: bytes) -> str:
    """Without comments, and with escaped marks hidden."""
    hidden = re.sub(r"\\(.)", lambda match: _HIDDEN.get(match[1], match[0]), text.decode())
    return re.sub(r"\|.*|\r", "", hidden)


def _values(text: str) -> tuple[str, ...]:
    listed = text.strip().removesuffix(".").split(",")
    return tuple(value.replace("\n", " ").strip().translate(_SHOWN) for value in listed)


def _declare(values: tuple[str, ...]) -> Declared:
    keyword = values[0].lower().rstrip("0123456789 ")  # "discrete 20" gives the number of values
    if len(values) == 1 and keyword in _TYPES:
        return _TYPES[keyword]
    return Declared("nominal", (values[0].removeprefix("[ordered]").strip(), *values[1:]))
