"""Putting users' names and values into Python source, where they must stay data."""

from collections.abc import Mapping
from math import isfinite
from os import PathLike, fspath
from typing import Any

import numpy as np

from cifeatures.data.attributes import plain_value


def literal(value: Any) -> str:
    """Source that gives `value` back. Anything that is not a plain value becomes its text."""
    match value:
        case None | bytes():
            return repr(value)
        case Mapping():
            return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
        case list() | tuple() | set() | frozenset() | np.ndarray():
            return "[" + ", ".join(map(literal, value)) + "]"
        case PathLike():
            return literal(fspath(value))
        case float() | np.floating():
            return repr(float(value)) if isfinite(value) else f"float('{float(value)}')"
    return repr(plain_value(value))
