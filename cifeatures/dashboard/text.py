"""Showing users' names and values as plain text in the places that would interpret them."""

import re
from collections.abc import Iterable

_WORD_JOINER = "\u2060"
# Streamlit makes links, icons and arrows of these even when they are escaped.
_SPECIAL = re.compile(r":(?=[\w/+-])|@(?=\w)|(?<=www)(?=\.)|[<>~=-](?=[>=-])", re.IGNORECASE)


def markdown_text(text: object) -> str:
    """For labels, captions and alerts, which Streamlit reads as Markdown."""
    inert = _SPECIAL.sub(lambda match: match[0] + _WORD_JOINER, " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", inert)


def listed(items: Iterable[object], limit: int = 12) -> str:
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + rest
