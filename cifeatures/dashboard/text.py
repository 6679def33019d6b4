"""Showing users' names and values as plain text, and at a length that a page can hold."""

import re
from collections.abc import Iterable

from cifeatures import wording

MAX_NAME, MAX_MESSAGE = 80, 2000  # characters
_WORD_JOINER = "\u2060"
# Streamlit makes links, icons and arrows of these even when they are escaped.
_SPECIAL = re.compile(r":(?=[\w/+-])|@(?=\w)|(?<=www)(?=\.)|[<>~=-](?=[>=-])", re.IGNORECASE)


def markdown_text(text: object) -> str:
    """For labels, captions and alerts, which Streamlit reads as Markdown."""
    line = " ".join(clipped(text, MAX_MESSAGE).split())
    inert = _SPECIAL.sub(lambda match: match[0] + _WORD_JOINER, line)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", inert)


def clipped(text: object, length: int = MAX_NAME) -> str:
    """Without its middle, if it is too long: names often differ only at one end or the other."""
    whole, half = str(text), length // 2
    return whole if len(whole) <= length else f"{whole[:half]}…{whole[-half:]}"


def listed(items: Iterable[object], limit: int = 12) -> str:
    return wording.listed(items, limit, clipped)
