"""One column of text, read as numbers or as named values."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cifeatures.data import spelling
from cifeatures.data.attributes import MAX_CODES, Value
from cifeatures.data.reading.cells import Declared
from cifeatures.data.reading.numbers import (
    SIGNS,
    NumberArray,
    guess_decimal,
    has_uneven_zeros,
    is_number,
    marked_texts,
    parse_integers,
    parse_numbers,
    shared_unit,
)
from cifeatures.wording import quoted

T = TypeVar("T")
ColumnType = Literal["nominal", "numeric", "ignore"]
SAMPLE = 100
_PADDED = re.compile(r"0\d+|\d{16,}")  # as a number, 007 or a long serial would lose digits

_WHOLE = {
    decimal: re.compile(rf"([-+]?(?:0|[1-9][0-9]{{0,14}}))(?:[{decimal}]0*)?(?:[eE]\+?0+)?")
    for decimal in ".,"
}


@dataclass(frozen=True)
class Style:
    """How one file writes its numbers and missing values."""

    decimal: str = "."
    decimal_is_given: bool = False
    missing: frozenset[str] | None = None  # None: guess in each column

    @property
    def not_numbers(self) -> frozenset[str]:
        return spelling.MISSING_AMONG_NUMBERS if self.missing is None else self.missing


class cached(cached_property[T]):
    """Before Python 3.12, all instances of a `cached_property` wait for one lock."""

    lock = property(lambda self: nullcontext(), lambda self, lock: None)


class Distinct(NamedTuple):
    positions: NDArray[np.integer]  # of each row in `texts`
    texts: list[str]  # stripped, so one may repeat


class Numbers(NamedTuple):
    values: NumberArray
    marks: tuple[str, ...]  # the marks for missing that occur
    strays: dict[str, int]  # other texts that are not numbers, and how often they occur


class Labels(NamedTuple):
    values: pd.Categorical
    marks: tuple[str, ...]
    notes: tuple[str, ...]


class Column:
    """Each reading is worked out on first use and kept."""

    def __init__(self, name: str, cells: pa.ChunkedArray, declared: Declared, style: Style):
        self.name, self.cells, self.declared, self.style = name, cells, declared, style

    def __len__(self) -> int:
        return len(self.cells)

    @cached
    def sample(self) -> list[str]:
        """The distinct texts among the first cells that are not missing."""
        texts = {text.strip() for text in self.cells[:SAMPLE].unique().to_pylist()}
        texts -= self.style.not_numbers
        if len(texts) <= MAX_CODES:
            texts = set(self.distinct.texts) - self.style.not_numbers
        return sorted(texts)[:: max(1, len(texts) // 20)]

    @cached
    def distinct(self) -> Distinct:
        encoded = self.cells.dictionary_encode().combine_chunks()
        texts = [text.strip() for text in encoded.dictionary.to_pylist()]
        return Distinct(encoded.indices.to_numpy().astype(np.min_scalar_type(len(texts))), texts)

    @cached
    def unit(self) -> str:
        return shared_unit(self.sample)

    @cached
    def mostly_numbers(self) -> bool:
        return 2 * sum(map(is_number, self.sample)) > len(self.sample)

    @cached
    def _integers(self) -> NumberArray | None:
        return parse_integers(self.cells)

    @cached
    def marked(self) -> list[str]:
        """Texts with a point or comma. Later rows are searched if the first do not tell."""

        def bare(texts: list[str]) -> list[str]:
            return [text.removesuffix(self.unit) for text in texts if "." in text or "," in text]

        found = bare(self.sample)
        if len(self.sample) <= MAX_CODES or guess_decimal(found):
            return found
        could_hold_more = (self.unit or self.mostly_numbers) and self._integers is None
        return bare(marked_texts(self.cells)) if could_hold_more else found

    @cached
    def decimal(self) -> str:
        own = None if self.style.decimal_is_given else guess_decimal(self.marked)
        return own or self.style.decimal

    @cached
    def missing(self) -> frozenset[str] | None:
        """The marks that were given, and the other ways this column writes them: -999.0."""
        given = self.style.missing
        if not given or not (numbers := [mark for mark in given if is_number(mark)]):
            return given
        wanted = [parse_numbers(pa.array([n]), guess_decimal([n]) or self.decimal) for n in numbers]
        texts = pa.array(self.distinct.texts, pa.string())
        same = texts.filter(np.isin(parse_numbers(texts, self.decimal), wanted)).to_pylist()
        return given.union(text for text in same if not _PADDED.fullmatch(text))

    @cached
    def signs(self) -> list[str]:
        """The currency and percent signs on the numbers."""
        if set(SIGNS).isdisjoint("".join(self.sample)) or not self.mostly_numbers:
            return []
        return [sign for sign in SIGNS if pc.any(pc.match_substring(self.cells, sign)).as_py()]

    @cached
    def twins(self) -> list[str]:
        """Two texts such as 250.1 and 250.10, which are one number but may be two codes."""
        first = self.sample if len(self.sample) <= MAX_CODES else self.cells[:SAMPLE].to_pylist()
        if self.marked and has_uneven_zeros(first, self.decimal):
            seen: dict[str, str] = {}
            for text in self.distinct.texts:
                has_fraction = text.partition(self.decimal)[2].isdigit()
                if has_fraction and (other := seen.setdefault(text.rstrip("0"), text)) != text:
                    return sorted([other, text])
        return []

    @cached
    def numbers(self) -> Numbers:
        not_numbers = self.missing or self.style.not_numbers
        if not any(mark[-1:].isdigit() for mark in not_numbers) and self._integers is not None:
            return Numbers(self._integers, (), {})
        values = parse_numbers(self.cells, self.decimal, not_numbers, self.unit)
        others: Counter[str] = Counter()
        if (absent := np.isnan(values)).any():
            texts, counts = (
                pc.utf8_trim_whitespace(self.cells.filter(absent)).value_counts().flatten()
            )
            others.update(dict(zip(texts.to_pylist(), counts.to_pylist(), strict=True)))
        marks = tuple(sorted(not_numbers.intersection(others)))
        return Numbers(values, marks, {t: n for t, n in others.items() if t not in marks})

    @cached
    def looks_numeric(self) -> bool:
        """Whether most values are numbers, and none would lose its meaning as one."""
        sample = self.sample
        if self.unit:
            return len(sample) > MAX_CODES and not all(
                text[: -len(self.unit)].isdigit() for text in sample
            )
        if not self.mostly_numbers or len(self.signs) > 1:
            return False
        are_few = len(sample) <= min(MAX_CODES, len(self) / 2)
        return not (are_few and self.twins) and not self._is_padded()

    def _is_padded(self) -> bool:
        """Among codes of one width, such as zip codes, a padded one shows as a smaller number."""
        texts, widths = self.sample, set(map(len, self.sample))
        if len(texts) > MAX_CODES and len(widths) == 1 and all(map(str.isdigit, texts)):
            smaller = self.numbers.values < 10.0 ** (min(widths.pop(), 16) - 1)
            if smaller.any():
                texts = texts + [
                    text.strip() for text in self.cells.filter(smaller).unique().to_pylist()
                ]
        return any(map(_PADDED.fullmatch, texts))

    @cached
    def labels(self) -> Labels:
        positions, texts = self.distinct
        label_of, notes = self._name_values(set(texts))
        order = self._order(set(label_of.values()), label_of)
        code_of = {label: code for code, label in enumerate(order)}
        codes = [code_of[label_of[text]] if text in label_of else -1 for text in texts]
        values = categorical(codes, positions, tuple(order))
        return Labels(values, tuple(sorted(set(texts).difference(label_of))), tuple(notes))

    def _name_values(self, found: set[str]) -> tuple[dict[str, Value], list[str]]:
        """Each text that is not missing -> its label; and what a person should be told."""
        given = self.missing
        if given is None and self.declared.values:
            given = spelling.MISSING_AMONG_CODES.difference(self.declared.values)
        marks = spelling.MISSING_AMONG_CODES if given is None else given
        texts = [text for text in found if text not in marks]
        declared = [text for text in self.declared.values if text not in marks]
        notes = []
        if self.declared.values and (new := sorted(set(texts).difference(self.declared.values))):
            notes.append(f"Kept {quoted(new)}, which the file does not declare,")
        if (codes := self.as_codes(texts + declared)) is not None:
            return codes, notes
        if self.declared.values:
            return {text: text for text in texts + declared}, notes

        marks = spelling.missing_marks(found, self.name) if given is None else given
        values = found - marks
        merged = spelling.merge_spellings(values, lambda text: self._counts[text])
        if merged:
            pairs = [f"{text!r} as {label!r}" for text, label in sorted(merged.items())]
            more = f" and {len(pairs) - 20} more" if len(pairs) > 20 else ""
            notes.append(f"Merged spellings, reading {', '.join(pairs[:20])}{more}")
        if groups := spelling.case_groups(values.difference(merged)):
            notes.append(
                f"Kept {quoted(min(map(sorted, groups)))} apart, as case may carry meaning,"
            )
        if self.twins:
            notes.append(f"Kept {quoted(self.twins)} apart, as they may be different codes,")
        if given is None and (kept := sorted(values & {"NA", "None", "-", "."})):
            notes.append(f"Kept {quoted(kept)} as a value, not as missing,")
        return {text: merged.get(text, text) for text in values}, notes

    @cached
    def _counts(self) -> Counter[str]:
        positions, texts = self.distinct
        counts: Counter[str] = Counter()
        for text, count in zip(texts, np.bincount(positions).tolist(), strict=True):
            counts[text] += count
        return counts

    def as_codes(self, texts: list[str]) -> dict[str, Value] | None:
        """The whole number that each text is, if they all are."""
        whole = _WHOLE[self.decimal]
        codes: dict[str, Value] = {}
        for text in texts:
            if not (match := whole.fullmatch(text)):
                return None
            codes[text] = int(match[1])
        distinct_by_declaration = self.declared.values and len(set(codes.values())) < len(codes)
        return None if distinct_by_declaration else codes

    def _order(self, labels: set[Value], label_of: dict[str, Value]) -> list[Value]:
        declared = [label_of[text] for text in self.declared.values if text in label_of]
        return list(dict.fromkeys(declared + sorted(labels)))

    @cached
    def number_series(self) -> pd.Series:
        """Integers if every cell is one. Frames share this Series; pandas copies it on a write."""
        values = self.numbers.values
        is_whole = values.dtype.kind == "f" and all(value.is_integer() for value in values[:20])
        if is_whole and np.abs(values).max() < 2**53 and (values == values.round()).all():
            values = values.astype(np.int64)
        return pd.Series(values if values.flags.writeable else values.copy(), copy=False)

    def as_text(self) -> pd.Series:
        """The cells as written, with empty ones missing."""
        cells = pc.if_else(pc.equal(self.cells, ""), None, self.cells)
        return pd.Series(pd.array(cells, dtype="str"))


def for_each(work: Callable[[Column], T], columns: Sequence[Column]) -> list[T]:
    """Arrow and NumPy release the GIL, so long columns gain from threads."""
    if not columns or len(columns[0]) < 20_000:
        return [work(column) for column in columns]
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        return list(pool.map(work, columns))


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
