"""One column of text, read as numbers or as named values."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from cifeatures.caching import cached
from cifeatures.data import spelling
from cifeatures.data.attributes import MAX_CODES, Value
from cifeatures.data.reading.cells import Declared
from cifeatures.data.reading.labels import Labels, read_labels
from cifeatures.data.reading.numbers import (
    SIGNS,
    NumberArray,
    guess_decimal,
    has_uneven_zeros,
    is_number,
    lone_number,
    marked_texts,
    parse_integers,
    parse_numbers,
    shared_unit,
)

T = TypeVar("T")
ColumnType = Literal["nominal", "numeric", "ignore"]
SAMPLE = 100
_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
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
    decimal_is_assumed: bool = False  # no number in the file shows it

    @property
    def not_numbers(self) -> frozenset[str]:
        return spelling.MISSING_AMONG_NUMBERS if self.missing is None else self.missing


class Distinct(NamedTuple):
    positions: NDArray[np.integer]  # of each row in `texts`
    texts: list[str]  # stripped, so one may repeat


class Numbers(NamedTuple):
    values: NumberArray
    marks: tuple[str, ...]  # the marks for missing that occur
    strays: dict[str, int]  # other texts that are not numbers, and how often they occur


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
        wanted = [lone_number(mark, self.decimal) for mark in numbers]
        texts = pa.array(self.distinct.texts, pa.string())
        same = texts.filter(np.isin(parse_numbers(texts, self.decimal), wanted)).to_pylist()
        return given.union(text for text in same if not _PADDED.fullmatch(text))

    @cached
    def signs(self) -> list[str]:
        """The currency and percent signs on the numbers."""
        if set(SIGNS).isdisjoint("".join(self.sample)) or not self.mostly_numbers:
            return []
        return [sign for sign in SIGNS if self.holds(sign)]

    def holds(self, text: str) -> bool:
        return bool(pc.any(pc.match_substring(self.cells, text)).as_py())

    @cached
    def twins(self) -> list[str]:
        """Two texts such as 250.1 and 250.10, which are one number but may be two codes."""
        if not self.marked:
            return []
        is_whole_column = len(self.sample) <= MAX_CODES
        first = pa.array(self.sample, pa.string()) if is_whole_column else self.cells[:SAMPLE]
        if has_uneven_zeros(first, self.decimal):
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
        return read_labels(self)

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

    @cached
    def number_series(self) -> pd.Series:
        """Integers if every cell is one. Frames share this Series; pandas copies it on a write."""
        values = self.numbers.values
        is_whole = values.dtype.kind == "f" and all(value.is_integer() for value in values[:20])
        if is_whole and np.abs(values).max() < 2**53 and (values == values.round()).all():
            values = values.astype(np.int64)
        return pd.Series(values, copy=False)

    def as_text(self) -> ExtensionArray:
        """The cells as written, with empty ones missing."""
        cells = self.cells
        if pc.min(pc.binary_length(cells)).as_py() == 0:
            cells = pc.if_else(pc.equal(cells, ""), None, cells)
        return pd.arrays.ArrowStringArray(cells, dtype=_TEXT)  # type: ignore[call-arg]


def for_each(work: Callable[[Column], T], columns: Sequence[Column]) -> list[T]:
    """Arrow and NumPy release the GIL, so long columns gain from threads."""
    if not columns or len(columns[0]) < 20_000:
        return [work(column) for column in columns]
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        return list(pool.map(work, columns))
