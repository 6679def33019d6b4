"""Orange's headers: rows of names, types and flags; or prefixes, as in cD#name."""

import re
from dataclasses import replace

from cifeatures.data.reading.cells import Cells, Declared, Grid, Row, rows_of, without_rows

_MISSING = ("~", ".", "NA")  # besides the usual marks
_TYPES = {
    **dict.fromkeys(("d", "discrete", "categorical"), Declared("nominal", missing=_MISSING)),
    **dict.fromkeys(("c", "continuous", "n", "numeric"), Declared("numeric", missing=_MISSING)),
    **dict.fromkeys(("s", "string", "text"), Declared(reason="free text")),
    **dict.fromkeys(("t", "time"), Declared(reason="date")),
    "": Declared(missing=_MISSING),
}
_NOT_ATTRIBUTES = {
    **dict.fromkeys(("i", "ignore"), "the file says to ignore it"),
    **dict.fromkeys(("m", "meta"), "the file marks it as a label"),
    **dict.fromkeys(("w", "weight"), "row weights, which are not used"),
}
_CLASS = {"c", "class"}
_PREFIXED = re.compile(r"(?=[^#])([cimw]*)([CDNST]?)([cimw]*)#(\S.*)")


def read_orange(format: str, grid: Grid) -> Cells | None:
    """None unless the grid has one of Orange's headers."""
    top = rows_of(grid, 0, 2)
    if len(grid[0]) > 2 and all(kind in _TYPES or " " in kind for kind in top[1]):
        top = rows_of(grid, 0, 30)
    if len(top) > 2 and _has_three_rows(top[1], top[2], top[3:]):
        (names, types, roles), start = top[:3], 3
    elif top and any(matches := [_PREFIXED.fullmatch(name) for name in top[0]]):
        names = [match[4] if match else name for match, name in zip(matches, top[0], strict=True)]
        types, start = [match[2].lower() if match else "" for match in matches], 1
        roles = [" ".join(match[1] + match[3]) if match else "" for match in matches]
    else:
        return None
    declared = dict(enumerate(map(_declare, types, roles)))
    classes = [
        i for i, role in enumerate(roles) if _CLASS & {*role.split()} and not declared[i].reason
    ]
    if len(classes) > 1:  # whichever is chosen, the others are no attributes
        declared |= {i: replace(declared[i], reason="another class") for i in classes}
    body, _ = without_rows([column[start:] for column in grid], [""] * len(grid))
    format = "orange" if format == "csv" else format
    return Cells(format, list(names), body, declared, min(classes, default=None))


def _has_three_rows(types: Row, roles: Row, body: list[Row]) -> bool:
    flags = [word for role in roles for word in _split(role)]
    if not all(word in _CLASS or word in _NOT_ATTRIBUTES or "=" in word[1:] for word in flags):
        return False
    # Such rows could be data, so a type must not recur below, and a list of values must.
    columns = zip(types, *body, strict=True)
    fits = [
        kind not in below if kind in _TYPES else bool(set(below) & set(_split(kind)))
        for kind, *below in columns
        if kind
    ]
    is_spelled = {"discrete", "continuous", "class", "meta"}.intersection([*types, *flags])
    return bool(is_spelled) or 2 * sum(fits) > len(fits)


def _declare(kind: str, role: str) -> Declared:
    declared = _TYPES.get(kind) or Declared("nominal", tuple(_split(kind)), missing=("~",))
    reasons = (reason for flag, reason in _NOT_ATTRIBUTES.items() if flag in role.split())
    return replace(declared, reason=next(reasons, declared.reason))


def _split(text: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", text) if word]
