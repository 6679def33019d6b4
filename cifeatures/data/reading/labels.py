"""A column's texts as named values: which are missing, which are codes, and which are one."""

from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from cifeatures.data import spelling
from cifeatures.data.attributes import MAX_CODES, Value
from cifeatures.wording import listed, quoted

if TYPE_CHECKING:
    from cifeatures.data.reading.column import Column


class Labels(NamedTuple):
    values: pd.Categorical
    marks: tuple[str, ...]  # the marks for missing that occur
    notes: tuple[str, ...]


def read_labels(column: "Column") -> Labels:
    positions, texts = column.distinct
    label_of, notes = _name_values(column)
    declared = [label_of[text] for text in column.declared.values if text in label_of]
    order = tuple(dict.fromkeys(declared + sorted(set(label_of.values()))))
    code_of = {label: code for code, label in enumerate(order)}
    codes = [code_of[label_of[text]] if text in label_of else -1 for text in texts]
    marks = tuple(sorted(set(texts).difference(label_of)))
    return Labels(categorical(codes, positions, order), marks, tuple(notes))


def _name_values(column: "Column") -> tuple[dict[str, Value], list[str]]:
    """Each text that is not missing -> its label; and what a person should be told."""
    found, given, all_declared = set(column.distinct.texts), column.missing, column.declared.values
    if given is None and all_declared:
        given = spelling.MISSING_AMONG_CODES.difference(all_declared)
    marks = spelling.MISSING_AMONG_CODES if given is None else given
    texts = [text for text in found if text not in marks]
    declared = [text for text in all_declared if text not in marks]
    notes = []
    if all_declared and (new := sorted(set(texts).difference(all_declared))):
        notes.append(f"Kept {quoted(new)}, which the file does not declare,")
    if (codes := column.as_codes(texts + declared)) is not None:
        return codes, notes
    if all_declared:
        return {text: text for text in texts + declared}, notes

    marks = spelling.missing_marks(found, column.name) if given is None else given
    values = found - marks
    merged = spelling.merge_spellings(values, lambda: _counts(column))
    if merged:
        pairs = (f"{text!r} as {label!r}" for text, label in sorted(merged.items()))
        notes.append(f"Merged spellings, reading {listed(pairs, 20)}")
    if groups := spelling.case_groups(values.difference(merged)):
        notes.append(f"Kept {quoted(min(map(sorted, groups)))} apart, as case may carry meaning,")
    if column.twins:
        notes.append(f"Kept {quoted(column.twins)} apart, as they may be different codes,")
    if given is None and (kept := sorted(values & {"NA", "None", "-", "."})):
        notes.append(f"Kept {quoted(kept)} as a value, not as missing,")
    return {text: merged.get(text, text) for text in values}, notes


def _counts(column: "Column") -> Counter[str]:
    positions, texts = column.distinct
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(positions).tolist(), strict=True):
        counts[text] += count
    return counts


def categorical(
    codes: list[int], positions: NDArray[np.integer], labels: tuple[Value, ...]
) -> pd.Categorical:
    """Row i has the label numbered `codes[positions[i]]`, or is missing if that is -1."""
    rows = pa.array(np.array(codes, np.min_scalar_type(-len(labels) - 2))).take(positions)
    dtype = (_shared_dtype if len(labels) <= MAX_CODES else _dtype)(*labels)
    return pd.Categorical.from_codes(np.array(rows), dtype=dtype, validate=False)


def _dtype(*labels: Value) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(list(labels))


# Thousands of columns may have the same few labels, and a dtype is slow to make.
_shared_dtype = lru_cache(maxsize=64, typed=True)(_dtype)
