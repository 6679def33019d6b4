"""C4.5's pair of files: .names declares the classes and attributes, and .data holds the rows."""

import re
from pathlib import Path
from typing import NamedTuple

import pyarrow.compute as pc

from cifeatures.data.reading.cells import Cells, Declared
from cifeatures.data.reading.source import lines_of
from cifeatures.errors import DataError

_COMMENT = re.compile(rb"(?<!\\)\|[^\r\n]*")
_COLON = re.compile(r"(?<!\\):")
_COMMA = re.compile(r"(?<!\\),")
_TYPES = {
    "continuous": Declared("numeric"),
    "discrete": Declared("nominal"),
    **dict.fromkeys(("ignore", "label"), Declared("ignore", reason="the file says to ignore it")),
    **dict.fromkeys(("date", "time", "timestamp"), Declared("ignore", reason="date")),
}


class Names(NamedTuple):
    names: list[str]
    declared: list[Declared]
    target: int


def names_beside(path: Path | None) -> Path | None:
    """The .names file that belongs to a .data, .train or .test file, if there is one."""
    if path is not None and path.suffix.lower() == ".gz":
        path = path.with_suffix("")
    if path is None or path.suffix.lower() not in (".data", ".train", ".test"):
        return None
    return next(filter(Path.is_file, map(path.with_suffix, (".names", ".NAMES"))), None)


def parse_names(text: bytes) -> Names | None:
    """None if `text` is not in C4.5's form: many published .names files are prose."""
    groups: list[list[str]] = []  # the lines of each entry
    for line in filter(None, map(str.strip, lines_of(without_comments(text)))):
        if groups and not _COLON.search(line) and not groups[-1][-1].endswith("."):
            groups[-1].append(line)
        else:
            groups.append([line])
    entries = list(map(" ".join, groups))
    attributes = [_COLON.split(entry, maxsplit=1) for entry in entries[1:]]
    if not attributes or any(len(parts) != 2 for parts in attributes) or _COLON.search(entries[0]):
        return None
    names = [_unescape(name) for name, _ in attributes]
    declared = [_declare(_values(values)) for _, values in attributes]
    classes = _values(entries[0])
    if len(classes) > 1:
        return Names([*names, "class"], [*declared, Declared("nominal", classes)], len(names))
    # C5.0 names the target instead of listing the classes.
    return Names(names, declared, names.index(classes[0])) if classes[0] in names else None


def without_comments(text: bytes) -> bytes:
    return _COMMENT.sub(b"", text) if b"|" in text else text


def fits(names: Names, data: bytes) -> bool:
    """Whether the first row of `data` has a value for each declared column."""
    row = next(filter(str.strip, lines_of(without_comments(data))), "")
    return len(names.names) in (len(row.split(",")), len(row.split()))


def apply_names(cells: Cells, names: Names) -> None:
    if len(cells.columns) != len(names.names):
        raise DataError(
            f"The .names file declares {len(names.names)} columns with the class, but the data has "
            f"{len(cells.columns)}. Check that the two files belong together."
        )
    # A row may end with a full stop.
    cells.columns[-1] = pc.replace_substring_regex(cells.columns[-1], r"\.\s*$", "")
    cells.format, cells.names, cells.target = "c4.5", names.names, names.target
    cells.declared, cells.missing, cells.decimal = dict(enumerate(names.declared)), ("?",), "."


def _values(text: str) -> tuple[str, ...]:
    return tuple(map(_unescape, _COMMA.split(text.strip().removesuffix("."))))


def _declare(values: tuple[str, ...]) -> Declared:
    keyword = values[0].lower().rstrip("0123456789 ")  # "discrete 20" gives the number of values
    if len(values) == 1 and keyword in _TYPES:
        return _TYPES[keyword]
    return Declared("nominal", (values[0].removeprefix("[ordered]").strip(), *values[1:]))


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text.strip())
