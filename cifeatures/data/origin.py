"""Where a table came from. It travels with the table, so that a fitted method can record it."""

from dataclasses import dataclass, replace
from typing import Any

import msgspec
import pandas as pd

from cifeatures.data.dataset import Reading

_KEY = "cifeatures"


@dataclass(frozen=True)
class Origin:
    name: str = ""
    target: str = ""
    reading: Reading | None = None


def mark_origin(X: pd.DataFrame, origin: Origin) -> None:
    """pandas hands `attrs` on to each part of a table. As text, it is free to copy and to save."""
    X.attrs[_KEY] = msgspec.json.encode(origin).decode()


def origin_of(X: Any, y: Any) -> Origin:
    """As much as `X` and `y` tell."""
    try:
        origin = msgspec.json.decode(X.attrs[_KEY], type=Origin)
    except (AttributeError, KeyError, TypeError, msgspec.DecodeError):
        origin = Origin()
    target = getattr(y, "name", None)
    return replace(origin, target=target) if isinstance(target, str) else origin
