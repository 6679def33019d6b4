"""Weka's ARFF, dense and sparse.

SciPy's reader refuses sparse rows and strings, and liac-arff is no longer released.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from cifeatures.data.reading import limits
from cifeatures.data.reading.cells import Cells, Declared, to_columns
from cifeatures.data.reading.source import lines_of
from cifeatures.errors import DataError

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+""")
_SPECIAL = re.compile(r"""['"%{]""")
_START = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)
_QUOTED_MARK = re.compile(rb"""(?m)^[^%\n]*?(['"])\?\1""")  # Weka takes it for a value
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_TYPES = {
    **dict.fromkeys(("numeric", "real", "integer"), Declared("numeric")),
    "string": Declared(),
    "date": Declared(reason="date"),
}


def read_arff(text: bytes) -> Cells | None:
    if not _START.match(text):
        return None
    lines = enumerate(lines_of(text), start=1)
    names, declared = _read_header(lines)
    limits.check_shape(text.count(b"\n{") - len(names), len(names))  # sparse rows are short
    notes: list[str] = []
    missing = () if b"?" in text and _QUOTED_MARK.search(text) else ("?",)
    columns = to_columns(_read_rows(lines, declared, "".join(missing), notes))
    return Cells("arff", names, columns, dict(enumerate(declared)), missing=missing, notes=notes)


def _read_header(lines: Iterable[tuple[int, str]]) -> tuple[list[str], list[Declared]]:
    names: list[str] = []
    declared: list[Declared] = []
    tokens: list[str] = []
    for number, line in lines:
        found = _tokens(line)
        is_open = bool(tokens) or "{" in found
        tokens += found
        if not tokens or (is_open and "}" not in found):
            continue  # a list of values may run over several lines
        keyword, name, kind, *values = tokens + [""] * (3 - len(tokens))
        tokens = []
        if keyword.lower() == "@data" and names:
            return names, declared
        if keyword.lower() == "@relation":
            continue
        if keyword.lower() != "@attribute":
            raise DataError(f"Line {number} of the ARFF header should begin with @attribute.")
        names.append(_unquote(name))
        if kind == "{":
            listed = takewhile("}".__ne__, values)
            declared.append(Declared("nominal", tuple(_unquote(value).strip() for value in listed)))
        elif known := _TYPES.get(kind.lower().partition("[")[0]):
            declared.append(known)
        else:
            raise DataError(
                f"Line {number}: attribute {names[-1]!r} has type {kind!r}. Only numeric, "
                "nominal, string and date can be read; a name with spaces needs quotes."
            )
    raise DataError("The ARFF file has no @data line, or a { that is not closed. Check its header.")


def _read_rows(
    lines: Iterable[tuple[int, str]], declared: list[Declared], gap: str, notes: list[str]
) -> Iterator[list[str]]:
    # What a sparse row leaves out is zero, which for a nominal attribute is its first value.
    zeros = [d.values[0] if d.values else "0" if d.type == "numeric" else "" for d in declared]
    for number, line in lines:
        plain = not _SPECIAL.search(line)
        tokens = line.replace(",", " ").split() if plain else _tokens(line)
        if not tokens:
            continue
        tokens = tokens if gap else ["''" if token == "?" else token for token in tokens]
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens = tokens[:-3]
            notes[:] = ["The file gives its rows weights, which are not used: each counts once."]
        if tokens[0] == "{":
            yield _fill_sparse(tokens, zeros, number)
        elif len(tokens) == len(declared):
            yield tokens if plain and gap else [_unquote(token) for token in tokens]
        else:
            raise DataError(
                f"Line {number} has {len(tokens)} values, but {len(declared)} attributes are "
                "declared. Write ? for a missing value, and quote a value that holds spaces."
            )


def _fill_sparse(tokens: list[str], zeros: list[str], number: int) -> list[str]:
    row, positions, values = zeros.copy(), tokens[1:-1:2], tokens[2:-1:2]
    valid = all(
        position.isdecimal() and len(position) < 10 and int(position) < len(row)
        for position in positions
    )
    if not valid or tokens[-1] != "}" or len(positions) != len(values):
        raise DataError(
            f"Line {number} should be {{position value, ...}}, with positions 0 to {len(row) - 1}."
        )
    for position, value in zip(positions, values, strict=True):
        row[int(position)] = _unquote(value)
    return row


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _unquote(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    if "\\" not in token:
        return token[1:-1]
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])
