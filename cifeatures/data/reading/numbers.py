"""Numbers as people write them: 1,5 and 1.234,5 and $1,200 and 45%."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_UNITS = "[$€£¥₹%]"
_SPACES = " \u00a0\u202f'’"  # each of these groups thousands somewhere


def _pattern(decimal: str) -> str:
    grouping = _SPACES + ("," if decimal == "." else ".")
    whole = (
        rf"([0-9]+|[1-9][0-9]{{0,2}}([{grouping}][0-9]{{3}})+|[1-9][0-9]?(,[0-9]{{2}})+,[0-9]{{3}})"
    )
    return rf"^[-+]?(({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?|[iI]nf)$"


_NUMBER = {decimal: re.compile(_pattern(decimal)) for decimal in ".,"}
_DECORATION = re.compile(rf"[ \xa0]*{_UNITS}[ \xa0]*")


def decimals_of(text: str) -> str:
    """The decimal marks under which `text` is a number: "", ".", "," or both."""
    bare = _DECORATION.sub("", text.strip()).replace("−", "-")
    return "".join(decimal for decimal in ".," if _NUMBER[decimal].match(bare))


def is_number(text: str) -> bool:
    return bool(decimals_of(text))


def guess_decimal(texts: Iterable[str]) -> str | None:
    """The decimal mark that most of `texts` need, or None if they do not tell."""
    needs = [decimals_of(text) for text in texts if "," in text or "." in text]
    points, commas = needs.count("."), needs.count(",")
    return None if points == commas else "." if points > commas else ","


def parse_numbers(texts: pa.Array, decimal: str, marks: pa.Array) -> Floats:
    """Each text's number, or NaN. `marks` are texts that are known not to be numbers."""
    marked = pc.is_in(texts, marks)
    if pc.any(marked).as_py():
        texts = pc.if_else(marked, None, texts)
    if decimal == ".":
        with suppress(pa.ArrowInvalid):  # most columns need nothing more
            return _cast(texts)
    texts = pc.utf8_trim_whitespace(texts)
    texts = pc.replace_substring(
        pc.replace_substring_regex(texts, _DECORATION.pattern, ""), "−", "-"
    )
    texts = pc.if_else(pc.match_substring_regex(texts, _NUMBER[decimal].pattern), texts, None)
    texts = pc.replace_substring_regex(texts, f"[{_SPACES}{',' if decimal == '.' else '.'}]", "")
    texts = pc.replace_substring(texts, ",", ".")
    return _cast(pc.if_else(pc.less(pc.count_substring(texts, "."), 2), texts, None))


def _cast(texts: pa.Array) -> Floats:
    return texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
