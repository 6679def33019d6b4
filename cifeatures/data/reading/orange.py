"""Orange's .tab: a row of names, a row of types and a row of roles; or prefixes, as in cD#name."""

import re
from collections.abc import Sequence

from cifeatures.data.reading.cells import Cells, Declared, Grid
from cifeatures.data.reading.layout import drop_empty_rows, rows_of

_TYPES = {
    **dict.fromkeys(("d", "discrete"), Declared("nominal")),
    **dict.fromkeys(("c", "continuous"), Declared("numeric")),
    **dict.fromkeys(("s", "string", "text"), Declared("ignore", reason="free text")),
    **dict.fromkeys(("t", "time"), Declared("ignore", reason="date")),
    "": Declared(),
}
_NOT_ATTRIBUTES = {
    **dict.fromkeys(("m", "meta"), "the file marks it as a label"),
    **dict.fromkeys(("i", "ignore"), "the file says to ignore it"),
    **dict.fromkeys(("w", "weight"), "row weights, which are not used"),
}
_CLASS = ("c", "class")
_PREFIXED = re.compile(r"(?=[^#])([cmi]?)([CDST]?)#(.+)")


def read_orange(grid: Grid, suffix: str) -> Cells | None:
    """None unless the grid has one of Orange's headers."""
    top = rows_of(grid, 0, 4) if grid else []
    if len(top) > 2 and _has_three_rows(top, suffix):
        (names, types, roles), start = top[:3], 3
    elif top and suffix == ".tab" and any(map(_PREFIXED.fullmatch, top[0])):
        matches = ((name, _PREFIXED.fullmatch(name)) for name in top[0])
        parts = [match.groups() if match else ("", "", name) for name, match in matches]
        (roles, types, names), start = zip(*parts, strict=True), 1
        types = [kind.lower() for kind in types]
    else:
        return None
    body, _ = drop_empty_rows([column[start:] for column in grid])
    declared = dict(enumerate(map(_declare, types, roles)))
    targets = (i for i, role in enumerate(roles) if any(word in _CLASS for word in role.split()))
    return Cells("orange", list(names), body, declared, next(targets, None))


def _has_three_rows(top: Sequence[Sequence[str]], suffix: str) -> bool:
    _, types, roles = top[:3]
    words = [word for role in roles for word in _split(role)]
    if not all(word in _CLASS or word in _NOT_ATTRIBUTES or "=" in word for word in words):
        return False
    if not all(kind in _TYPES or " " in kind for kind in types) or not any(types):
        return False
    # Letters such as d and c could be data, so elsewhere it takes a whole word to be sure.
    spelled = {"discrete", "continuous", "class", "meta"}.intersection([*types, *words])
    return bool(spelled) or (suffix == ".tab" and not all(roles))


def _declare(kind: str, role: str) -> Declared:
    for word in role.split():
        if word in _NOT_ATTRIBUTES:
            return Declared("ignore", reason=_NOT_ATTRIBUTES[word])
    return _TYPES.get(kind) or Declared("nominal", tuple(_split(kind)))


def _split(text: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", text) if word]
