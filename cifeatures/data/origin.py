"""Where a table came from. It travels with the table, so that a fitted method can record it.

pandas hands `attrs` on to a table however it was changed, so each claim is checked before use.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.data.dataset import Reading

_KEY = "cifeatures"
MOST_NEW = 1 / 3  # the share of a column's cells that cleaning may change; converting changes more


@dataclass(frozen=True)
class Origin:
    name: str = ""
    target: str = ""
    reading: Reading | None = None


@dataclass(frozen=True)
class _Mark:
    name: str
    target: str
    reading: Reading
    numeric: frozenset[str]  # the file's numeric attributes
    fingerprints: Mapping[str, bytes]  # of those with a unit
    mark_numbers: Mapping[str, float]  # of the marks for missing that are numbers


def mark_origin(
    X: pd.DataFrame, name: str, target: str, reading: Reading, mark_numbers: Mapping[str, float]
) -> None:
    """As text, the mark is free to copy and to save."""
    fingerprints = {column: _fingerprint(X[column]) for column in reading.units}
    numeric = frozenset(str(label) for label, dtype in X.dtypes.items() if _is_numeric(dtype))
    mark = _Mark(name, target, reading, numeric, fingerprints, mark_numbers)
    X.attrs[_KEY] = msgspec.json.encode(mark, order="deterministic").decode()


def origin_of(X: Any, y: Any) -> Origin:
    """As much as `X` and `y` tell, and is still true of them."""
    target = y.name if isinstance(getattr(y, "name", None), str) else ""
    try:
        mark = msgspec.json.decode(X.attrs[_KEY], type=_Mark)
    except (AttributeError, KeyError, TypeError, msgspec.DecodeError):
        return Origin(target=target)
    layout = mark.reading.columns
    if not set(X.columns) <= set(layout):
        layout = ()
    if not target or (layout and target not in layout):  # a layout knows only the file's names
        target = mark.target
    reading = replace(mark.reading, missing=_marks(X, mark), units=_units(X, mark), columns=layout)
    return Origin(mark.name, target, reading)


def _is_numeric(dtype: Any) -> bool:
    return dtype.kind in "iuf"


def _units(X: pd.DataFrame, mark: _Mark) -> dict[str, str | None]:
    """The unit of a new or converted column is unknown."""
    units: dict[str, str | None] = {}
    for label, dtype in X.dtypes.items():
        name = str(label)
        if fingerprint := mark.fingerprints.get(name):
            is_same = _is_numeric(dtype) and _is_from(X[label], fingerprint)
            units[name] = mark.reading.units[name] if is_same else None
        elif _is_numeric(dtype) and name not in mark.numeric:
            units[name] = None
    return units


def _marks(X: pd.DataFrame, mark: _Mark) -> tuple[str, ...] | None:
    """Less any that `X` holds as a real value."""
    if not mark.reading.missing:
        return mark.reading.missing
    values: set[Any] = set()
    numbers = list(mark.mark_numbers.values())
    for _, column in X.items():
        is_numeric = _is_numeric(column.dtype)
        values.update(column[column.isin(numbers)].unique() if is_numeric else column.unique())
    values = {value for value in values if not isinstance(value, bool | np.bool_)}
    marks = mark.reading.missing
    return tuple(m for m in marks if values.isdisjoint({m, mark.mark_numbers.get(m, m)})) or None


def _fingerprint(column: pd.Series) -> bytes:
    """A Bloom filter. It passes any of the column's numbers, and at most 1 in 8 others."""
    bits = np.zeros(8 * max(len(column), 128), dtype=bool)
    bits[_places(column.dropna(), len(bits))] = True
    return np.packbits(bits).tobytes()


def _is_from(column: pd.Series, fingerprint: bytes) -> bool:
    counts = column.value_counts()
    if len(counts) > 1:  # the commonest may only fill gaps, or be 0, which is 0 in any unit
        counts = counts.iloc[1:]
    bits = np.unpackbits(np.frombuffer(fingerprint, dtype=np.uint8))
    is_new = bits[_places(counts.index, len(bits))] == 0
    return bool(counts[is_new].sum() <= MOST_NEW * counts.sum())


def _places(numbers: "pd.Series | pd.Index", n_bits: int) -> NDArray[np.uint64]:
    with np.errstate(over="ignore"):  # single precision, since a table is often cast to it
        return pd.util.hash_array(numbers.to_numpy(dtype=np.float32)) % np.uint64(n_bits)
