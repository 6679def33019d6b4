"""Numbers as people write them: 1,5 and 1.234,5 and $1,200 and 45%."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

NumberArray = NDArray[Any]  # float64, or int64 if every text is an integer

_SPACES = " \u00a0\u202f'’"  # each of these groups thousands somewhere
_LONGEST = 200  # of a number with signs or a unit; matching more would take quadratic time
SIGNS = "$€£¥₹%"
# Applied in order before a text is parsed: (pattern, replacement).
_REWRITES = (
    (rf"[ \xa0]*[{SIGNS}][ \xa0]*", ""),
    ("−", "-"),
    (r"^\(([0-9][0-9.,' ]*)\)$", r"-\1"),  # accountants' negatives
    (r"^([0-9][0-9.,' ]*)-$", r"-\1"),
)


def _number_pattern(decimal: str) -> re.Pattern[str]:
    grouping = _SPACES + ("," if decimal == "." else ".")
    grouped = rf"[1-9][0-9]{{0,2}}([{grouping}][0-9]{{3}})+"
    if decimal == ".":
        grouped += r"|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"  # as in India: 12,34,567
    fraction = rf"([{decimal}][0-9]*)?"
    plain = rf"([0-9]+{fraction}|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?"  # 7.670E+03 is never grouped
    return re.compile(rf"^[-+]?({plain}|({grouped}){fraction}|[iI]nf)$")


NUMBER = {decimal: _number_pattern(decimal) for decimal in ".,"}
_INFINITY = "^[-+]?(?i:inf|infinity)$"  # as Arrow reads it; only among numbers, for INF is a word
_WITH_UNIT = re.compile(r"(.*[0-9]) ?((?:[^\W\d_]|°)[^\s]*)")


def decimals_of(text: str) -> str:
    """The decimal marks under which `text` is a number: "", ".", "," or both."""
    point, comma = NUMBER["."].match(text), NUMBER[","].match(text)
    if point or comma or len(text) > _LONGEST or not any(map(str.isdigit, text)):
        return "." * bool(point) + "," * bool(comma)
    text = unicodedata.normalize("NFKC", text).strip()
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return "".join(decimal for decimal in ".," if NUMBER[decimal].match(text))


def is_number(text: str) -> bool:
    return bool(decimals_of(text))


def guess_decimal(texts: Iterable[str]) -> str | None:
    """The decimal mark that most of `texts` need, or None if they do not tell."""
    needs = [decimals_of(text) for text in texts if "," in text or "." in text]
    points, commas = needs.count("."), needs.count(",")
    return None if points == commas else "." if points > commas else ","


def lone_number(text: str, decimal: str) -> float:
    """One text as a number, or NaN. `decimal` counts only if the text does not show its own."""
    return float(parse_numbers(pa.array([text]), guess_decimal([text]) or decimal)[0])


def marked_texts(texts: pa.Array) -> list[str]:
    """A few texts with a point or comma; if possible, not ones like 1,250 that read both ways."""
    marked = texts.filter(pc.match_substring_regex(texts, "[0-9][.,]|[.,][0-9]"))
    unclear = pc.match_substring_regex(marked, r"^[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*$")
    found = marked.filter(pc.invert(unclear))[:100].to_pylist() + marked[:20].to_pylist()
    return [text.strip() for text in found]


def has_uneven_zeros(texts: pa.Array, decimal: str) -> bool:
    """True of 250.10 beside 401.9: a program would drop such zeros, or pad every number."""
    texts = pc.ascii_trim_whitespace(texts)
    ending_in_zero = texts.filter(pc.ends_with(texts, "0"))
    if not pc.any(pc.match_substring_regex(ending_in_zero, f"[{decimal}][0-9]+0$")).as_py():
        return False
    texts = texts.filter(pc.match_substring_regex(texts, f"[{decimal}][0-9]+$"))
    n_places = pc.subtract(pc.binary_length(texts), pc.find_substring(texts, decimal))
    return len(n_places.unique()) > 1


def are_plain(texts: pa.Array) -> bool:
    """Whether each text's number says it all: not so for +49, 007 or 96%."""
    pattern = rf"^\s*(\+|-?0[0-9])|[{SIGNS}]|^\s*-?[0-9]{{16}}"
    return not pc.any(pc.match_substring_regex(texts, pattern)).as_py()


def shared_unit(texts: Iterable[str]) -> str:
    """The unit that follows every number, as in 5 mg and 7.5 mg; "" if there is no such unit."""
    units = set()
    for text in texts:
        match = _WITH_UNIT.fullmatch(text) if len(text) <= _LONGEST else None
        if not match or not is_number(match[1]) or is_number(text):
            return ""
        units.add(match[2])
    return units.pop() if len(units) == 1 else ""


def parse_integers(texts: pa.Array) -> NumberArray | None:
    """The numbers, if every text is a bare integer."""
    with suppress(pa.ArrowInvalid):
        if all(text.removeprefix("-").isdigit() for text in texts[:20].to_pylist()):
            return _cast(texts, "int64")
    return None


def parse_numbers(
    texts: pa.Array, decimal: str, marks: Collection[str] = (), unit: str = ""
) -> NumberArray:
    """Each text's number, or NaN. `marks` are texts that mean "missing"."""
    first = texts[:20].to_pylist()
    if not any(mark[-1:].isdigit() or mark in first for mark in marks):
        if (integers := parse_integers(texts)) is not None:
            return integers
        with suppress(pa.ArrowInvalid):  # most columns need nothing more
            if decimal == ".":
                return _cast(texts)
    if any(text != text.strip() for text in first):
        texts = pc.utf8_trim_whitespace(texts)
    texts = _without(texts, marks)
    with suppress(pa.ArrowInvalid):  # and most others only this
        if decimal == ".":
            return _cast(texts)
        if not pc.any(pc.match_substring(texts, ".")).as_py():
            return _cast(pc.replace_substring(texts, ",", "."))

    if unit:
        texts = pc.replace_substring(texts, unit, "")
    texts = _without(pc.utf8_trim_whitespace(pc.utf8_normalize(texts, "NFKC")), marks)
    for pattern, replacement in _REWRITES:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    readable = pc.match_substring_regex(texts, f"{NUMBER[decimal].pattern}|{_INFINITY}")
    texts = pc.if_else(readable, texts, None)
    texts = pc.replace_substring_regex(texts, f"[{_SPACES}{',' if decimal == '.' else '.'}]", "")
    return _cast(pc.replace_substring(texts, ",", "."))


def _without(texts: pa.Array, marks: Collection[str]) -> pa.Array:
    return pc.if_else(pc.is_in(texts, pa.array(marks, pa.string())), None, texts)


def _cast(texts: pa.Array, kind: str = "float64") -> NumberArray:
    """Copied out of Arrow's read-only memory, so that a DataFrame can share it."""
    return texts.cast(kind).to_numpy(zero_copy_only=False).copy()
