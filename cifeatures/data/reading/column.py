"""One column of text, read as numbers or as named values."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cifeatures.caching import cached
from cifeatures.data import values as rules
from cifeatures.data.attributes import MAX_CODES, Value
from cifeatures.data.reading.cells import Declared, texts_of
from cifeatures.data.values import SIGNS, TICKS, Numerals, cell_text, is_number, parse_number
from cifeatures.errors import DataError
from cifeatures.wording import listed, quoted

ColumnType = Literal["nominal", "numeric", "ignore"]
SAMPLE = 100
PADDED = re.compile(r"0\d+|\d{16,}")  # as a number, 007 or a long serial would lose digits
_TICK_MARKS = {"x", "✓", "✔", "checked", "selected", "on", "1", *rules.YES}


@dataclass(frozen=True)
class Style:
    """What is known about a column's numbers and gaps from outside it."""

    decimal: str | None = None  # the option
    # For the mark in a number such as 7.670, the decimal mark to assume. It is shared by a file.
    usual: Mapping[str, str] = field(default_factory=dict)
    missing: frozenset[str] | None = None  # None: guess in each column
    unit: str | None = None  # training's


class Numbers(NamedTuple):
    values: NDArray[Any]  # float64, or int64 if every text is an integer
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
        usual = rules.MISSING_AMONG_NUMBERS if style.missing is None else style.missing
        self.not_numbers = usual.union(declared.missing) if declared.missing else usual

    def __len__(self) -> int:
        return len(self.cells)

    @cached
    def sample(self) -> list[str]:
        """Some distinct texts that are not missing: all of them, if there are only a few."""
        texts = texts_of(self.cells[:SAMPLE]) - self.not_numbers
        if len(texts) <= MAX_CODES:
            texts = set(self.distinct[1]) - self.not_numbers
        return sorted(texts)[:: max(1, len(texts) // 20)]

    @cached
    def distinct(self) -> tuple[NDArray[np.integer], list[str]]:
        """Each row's position in a list of texts. They are stripped, so one may repeat."""
        encoded = self.cells.dictionary_encode().combine_chunks()
        texts = list(map(cell_text, encoded.dictionary.to_pylist()))
        return encoded.indices.to_numpy().astype(np.min_scalar_type(len(texts))), texts

    @cached
    def unit(self) -> str:
        """The unit that follows every number, as in 5 mg and 7.5 mg."""
        if self.style.unit is not None:
            return self.style.unit
        first = parse_number(self.sample[0])[2] if self.sample else ""
        is_shared = first not in SIGNS and all(parse_number(t)[2] == first for t in self.sample)
        return first if is_shared else ""

    @cached
    def mostly_numbers(self) -> bool:
        return 2 * sum(is_number(text, self.unit) for text in self.sample) > len(self.sample)

    @cached
    def _cast(self) -> NDArray[Any] | None:
        """A shortcut for most long columns: numbers that Arrow can read, and leave no doubt."""
        if len(self.sample) <= MAX_CODES:
            return None
        cells, first = self.cells, self.cells[:SAMPLE].to_pylist()
        are_whole = all(text.removeprefix("-").isdigit() for text in self.sample)
        decimal = "." if are_whole else Numerals(self.sample).shown
        if not decimal or (not are_whole and self.style.decimal not in (None, decimal)):
            return None
        if any(text != text.strip() for text in first):
            cells = pc.utf8_trim_whitespace(cells)
        if (is_gap := pc.is_in(cells, pa.array(self.not_numbers))).to_numpy().any():
            cells = with_gaps(cells, is_gap)
        if decimal == ",":
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        with suppress(pa.ArrowInvalid):
            for part in cells[:SAMPLE], cells:  # failing is slow, so first try a few
                numbers = part.cast("int64" if are_whole else "float64")
            return numbers.to_numpy().copy()  # Arrow's memory is read-only
        return None

    @property
    def is_plain(self) -> bool:
        """Whether it is known to hold numbers as any program writes them, and gaps."""
        if self._cast is None:
            return len(self.sample) <= MAX_CODES and all(map(str.isdigit, self.sample))
        return self.numerals.shown != ","

    @cached
    def numerals(self) -> Numerals:
        return Numerals(self.distinct[1] if self._cast is None else self.sample, self.unit)

    @property
    def doubtful(self) -> str:
        """A number such as 7.670, if neither the option nor this column says what it is."""
        return "" if self.style.decimal or self.numerals.shown else self.numerals.doubtful

    @property
    def usual_decimal(self) -> str | None:
        return self.style.usual.get("," if "," in self.doubtful else ".")

    @property
    def decimal(self) -> str:
        """Good enough to guess a type by. Before the numbers are used, `check_decimal`."""
        return self.numerals.decimal(self.name, self.style.decimal, self.usual_decimal or ".")

    def check_decimal(self) -> None:
        with as_data_error():
            self.numerals.decimal(self.name, self.style.decimal, self.usual_decimal)

    @cached
    def _parsed(self) -> NDArray[Any]:
        if self._cast is not None:
            return self._cast
        return self.numerals.numbers(self.decimal, bool(self.style.decimal))[self.distinct[0]]

    @cached
    def respelled_marks(self) -> set[str]:
        """The ways in which this column writes a number that stands for missing: -999.0."""
        marks = [*(self.style.missing or ()), *self.declared.missing]
        if not any(map(is_number, marks)):
            return set()
        same = self.cells.filter(rules.are_marks(self._parsed, marks, self.decimal))
        return {text for text in texts_of(same) if not PADDED.fullmatch(text)}

    @cached
    def numbers(self) -> Numbers:
        values, gaps = self._parsed, self.not_numbers | self.respelled_marks
        if self.respelled_marks:
            values = np.where(rules.are_marks(values, gaps, self.decimal), np.nan, values)
        others: Counter[str] = Counter()
        if (absent := np.isnan(values)).any():
            for found in self.cells.filter(absent).value_counts().to_pylist():
                others[cell_text(found["values"])] += found["counts"]
        marks = tuple(sorted(gaps.intersection(others)))
        return Numbers(values, marks, {t: n for t, n in others.items() if t not in marks})

    @cached
    def number_series(self) -> pd.Series:
        """Integers if every cell is one. Frames share this Series; pandas copies it on a write."""
        values = self.numbers.values
        is_whole = values.dtype.kind == "f" and all(value.is_integer() for value in values[:20])
        if is_whole and np.abs(values).max() < 2**53 and (values == values.round()).all():
            values = values.astype(np.int64)
        return pd.Series(values, copy=False)

    @cached
    def signs(self) -> list[str]:
        """The currency and percent signs on the numbers."""
        return [sign for sign in SIGNS if self.mostly_numbers and sign in self.numerals.units]

    def has_uneven_zeros(self, cells: pa.ChunkedArray) -> bool:
        """True of 250.10 beside 401.9: a program would drop such zeros, or pad every number."""
        ending_in_zero = cells.filter(pc.ends_with(cells, "0"))
        if not pc.any(pc.match_substring_regex(ending_in_zero, r"[.,][0-9]+0$")).as_py():
            return False
        cells = cells.filter(pc.match_substring_regex(cells, f"[{self.decimal}][0-9]+$"))
        n_places = pc.subtract(pc.binary_length(cells), pc.find_substring(cells, self.decimal))
        return len(n_places.unique()) > 1

    @cached
    def twins(self) -> list[str]:
        """Two texts such as 250.1 and 250.10, which are one number but may be two codes."""
        seen: dict[str, str] = {}
        could_have = "." in (texts := "".join(self.sample)) or "," in texts
        first = self.cells if len(self.sample) <= MAX_CODES else self.cells[:SAMPLE]
        decimal = self.decimal if could_have and self.has_uneven_zeros(first) else ""
        for text in self.distinct[1] if decimal else ():
            has_fraction = text.partition(decimal)[2].isdigit()
            if has_fraction and (other := seen.setdefault(text.rstrip("0"), text)) != text:
                return sorted([other, text])
        return []

    @cached
    def padded(self) -> pa.ChunkedArray:
        """The cells such as 007 in a column of whole numbers."""
        if not all(text.isdigit() for text in self.sample if is_number(text)):
            return self.cells[:0]
        cells = self.cells.filter(pc.starts_with(self.cells, "0"))
        return cells.filter(pc.match_substring_regex(cells, r"^0\d+\s*$"))

    def as_codes(self, texts: list[str]) -> dict[str, Value] | None:
        """The whole number that each text is, if they all are and none has a unit or padding."""
        codes: dict[str, Value] = {}
        for text in texts:
            point, comma, unit = parse_number(text)
            is_doubtful = point != comma and point == point and comma == comma
            number = comma if point != point or (is_doubtful and self.decimal == ",") else point
            if unit or not number.is_integer() or abs(number) >= 1e15 or PADDED.fullmatch(text):
                return None
            codes[text] = int(number)
        distinct_by_declaration = self.declared.values and len(set(codes.values())) < len(codes)
        return None if distinct_by_declaration else codes

    @cached
    def is_tick(self) -> bool:
        """Whether it is a tick box: one answer or nothing, where nothing is the other answer."""
        if self.declared.type is not None or len(self.sample) > 2:
            return self.declared.type == "tick"
        texts = {text.casefold() for text in self.distinct[1]}
        if len(texts) != 2 or "" not in texts:
            return texts - {""} == set(TICKS)
        # Its name ends in the answer, or numbers it as one of a question's boxes, like Q2_1.
        name = rf"(^|[-:[(/=] ?){re.escape(max(texts))}[])]?$|^q\d+([_.]\d+|[a-z])$"
        return max(texts) in _TICK_MARKS or bool(re.search(name, self.name.casefold()))

    @cached
    def labels(self) -> Labels:
        positions, texts = self.distinct
        if self.is_tick:
            note = "Read empty cells as 'not ticked', and others as 'ticked',"
            return Labels(categorical(rules.match_ticks(texts), positions, TICKS), (), (note,))
        label_of, notes = self._name_values()
        declared = [label_of[text] for text in self.declared.values if text in label_of]
        order = tuple(dict.fromkeys(declared + sorted(set(label_of.values()))))
        code_of = {label: code for code, label in enumerate(order)}
        codes = [code_of[label_of[text]] if text in label_of else -1 for text in texts]
        marks = tuple(sorted(set(texts).difference(label_of)))
        return Labels(categorical(codes, positions, order), marks, tuple(notes))

    def _name_values(self) -> tuple[dict[str, Value], list[str]]:
        """Each text that is not missing -> its label; and what a person should be told."""
        given, declared, notes = self.style.missing, self.declared.values, []
        found = set(self.distinct[1]) - self.respelled_marks - set(self.declared.missing)
        marks = rules.MISSING_AMONG_CODES.difference(declared) if given is None else given
        texts = [*(found - marks), *(text for text in declared if text not in marks)]
        if declared and (new := sorted(set(texts).difference(declared))):
            notes.append(f"Kept {quoted(new)}, which the file does not declare,")
        if (codes := self.as_codes(texts)) is not None or declared:
            return codes or {text: text for text in texts}, notes

        values = found - (rules.missing_marks(found, self.name) if given is None else given)
        if merged := rules.merge_spellings(values, self._counts):
            pairs = (f"{text!r} as {label!r}" for text, label in sorted(merged.items()))
            notes.append(f"Merged spellings, reading {listed(pairs, 20)}")
        if groups := rules.case_groups(values.difference(merged)):
            notes.append(
                f"Kept {quoted(min(map(sorted, groups)))} apart, as case may carry meaning,"
            )
        if self.twins:
            notes.append(f"Kept {quoted(self.twins)} apart, as they may be different codes,")
        if given is None and (kept := sorted(values & {"NA", "None", "-", "."})):
            notes.append(f"Kept {quoted(kept)} as a value, not as missing,")
        if len(values) > MAX_CODES and self.mostly_numbers and len(self.padded):
            notes.append(f"Took the zero of {self.padded[0].as_py()!r} to mark codes, not amounts,")
        return {text: merged.get(text, text) for text in values}, notes

    def holds_numbers(self, kind: ColumnType) -> bool:
        """Whether, as this type, its values are measurements or whole codes."""
        are_codes = kind == "nominal" and self.labels.values.categories.dtype.kind == "i"
        return are_codes or kind == "numeric"

    def _counts(self) -> Counter[str]:
        positions, texts = self.distinct
        counts: Counter[str] = Counter()
        for text, count in zip(texts, np.bincount(positions).tolist(), strict=True):
            counts[text] += count
        return counts


@contextmanager
def as_data_error(advice: str = "") -> Iterator[None]:
    """The rules that exported functions share can raise only Python's own `ValueError`."""
    try:
        yield
    except ValueError as error:
        raise DataError(f"{error}{advice}") from error


def categorical(
    codes: list[int], positions: NDArray[np.integer], labels: tuple[Value, ...]
) -> pd.Categorical:
    """Row i has the label numbered `codes[positions[i]]`, or is missing if that is -1."""
    rows = np.array(codes, np.min_scalar_type(-len(labels) - 2)).take(positions)
    dtype = _shared_dtype(*labels) if len(labels) <= MAX_CODES else pd.CategoricalDtype([*labels])
    return pd.Categorical.from_codes(rows, dtype=dtype, validate=False)


@lru_cache(maxsize=64, typed=True)  # thousands of columns may have the same few labels
def _shared_dtype(*labels: Value) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(list(labels))


def with_gaps(cells: pa.ChunkedArray, is_gap: pa.ChunkedArray) -> pa.ChunkedArray:
    """Given one null in place of an array of them, pyarrow before 24 garbles sliced text."""
    return pc.if_else(is_gap, pa.nulls(len(cells), cells.type), cells)
