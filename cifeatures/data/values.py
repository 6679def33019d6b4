"""What a cell's text means: a gap, a spelling of a value, or a number with perhaps a unit.

The reader, fitted models and exported functions all take these rules from here. An exported
function carries a copy of those that it calls, so this module needs only pandas and NumPy.
"""

import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

ALWAYS_MISSING = frozenset(
    {"", "?", "N/A", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NULL", "null", "<NA>", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#NULL!", "#NUM!", "#REF!", "#NAME?", "NaT"}
)
# These are also real values: North America, a negative test, no pain.
MISSING_AMONG_CODES = ALWAYS_MISSING | {"NA", "na", ".", "-", "--", "–", "—"}
MISSING_AMONG_NUMBERS = MISSING_AMONG_CODES | {
    spelling
    for word in ("none", "unknown", "missing", "nil", "null", "nan", "na")
    for spelling in (word, word.title(), word.upper())
}

YES, NO = ["yes", "y", "true", "t"], ["no", "n", "false", "f"]
TICKS = ("not ticked", "ticked")  # the values of a tick box, whose empty cell is an answer
SIGNS = "$€£¥₹%"
# What a spreadsheet would run. The full-width signs do so in East Asian versions of Excel.
FORMULA_START = "[\t\r]|\\s*[-=+@\uff1d\uff0b\uff0d\uff20]"

_TRUTH = dict.fromkeys([*YES, "1", "1.0"], True) | dict.fromkeys([*NO, "0", "0.0"], False)
_GENOTYPE = re.compile(r"[ACGT][/|]?[ACGT]|A[/|]?B|BB|((\w)[/|]?\2)+", re.IGNORECASE)
_PLACE = re.compile(r"region|continent|country|market|territory", re.IGNORECASE)
_WITH_UNIT = re.compile(r"([-+(]?[0-9.,'’ ]*[0-9]\.?(?:[eE][-+]?[0-9]+)?[-)]?) ?([^\W\d_]\S*|°\S*)")
_EXPONENT = r"([eE][-+]?[0-9]+)?"  # digits before one are never grouped, so 7.670E+03 is 7670
_NUMBER = {  # by decimal mark
    decimal: re.compile(
        rf"[-+]?(([0-9]+([{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}|(?ai:inf|infinity)"
        rf"|[1-9]([0-9]{{0,2}}([ '’{group}][0-9]{{3}})+{others})([{decimal}][0-9]*)?)"
    )  # the other way is India's: 12,34,567
    for decimal, group, others in ((".", ",", "|[0-9]?(,[0-9]{2})+,[0-9]{3}"), (",", ".", ""))
}
_TO_PLAIN = {".": str.maketrans("", "", " '’,"), ",": str.maketrans(",", ".", " '’.")}


def cell_text(cell: Any) -> str:
    """A cell without outer spaces, or the apostrophe that keeps +ve from running as a formula."""
    text = str(cell).strip()
    return text[1:].strip() if text[:1] == "'" and re.match(FORMULA_START, text[1:]) else text


def missing_marks(texts: Collection[str], column_name: str) -> frozenset[str]:
    """The marks that mean "missing" in a text column with these distinct values."""
    if MISSING_AMONG_CODES.isdisjoint(texts):
        return ALWAYS_MISSING
    others = [text for text in texts if text not in MISSING_AMONG_CODES]
    if len(others) > 1 and (is_yes_no(others) or all(map(_GENOTYPE.fullmatch, others))):
        return MISSING_AMONG_CODES
    among_capitals = any(len(text) > 1 and text.isalpha() and text.isupper() for text in others)
    marked_otherwise = not ALWAYS_MISSING.isdisjoint(texts)
    if among_capitals or marked_otherwise or _PLACE.search(column_name):
        return ALWAYS_MISSING
    return ALWAYS_MISSING | {"NA"}


def is_yes_no(texts: Collection[str]) -> bool:
    """Whether these are answers, as opposed to letter codes such as T and t, or y, n and f."""
    folded = set(map(fold, texts))
    if not folded <= _TRUTH.keys():
        return False
    letters = folded & set("yntf")
    if letters & set("yn") and letters & set("tf"):
        return False
    return len(letters) == 2 or bool(folded & {"yes", "no", "true", "false"})


def case_groups(texts: Collection[str]) -> list[list[str]]:
    """The groups of texts that differ only in letter case, or in what `tidy` removes."""
    groups = defaultdict(list)
    for text in texts:
        groups[fold(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]


def tidy(cell: Any) -> str:
    """Without what never matters: how accents are encoded, width, extra spaces, a full stop."""
    text = " ".join(unicodedata.normalize("NFKC", cell_text(cell)).split())
    return text[:-1] if text.endswith(".") and text[-3:-1].isalpha() else text


def fold(text: str) -> str:
    return tidy(text).casefold()


def is_word(text: str) -> bool:
    """Whether case is mere style here: true of Red and RED, but not of Aa, M or AbC."""
    if text.lower() == "no":
        return True
    words = [word for word in re.findall(r"[^\W\d_]+", text) if word.lower() != word.upper()]
    plain = all(word.islower() or word.isupper() or word.istitle() for word in words)
    letters = [letter for letter in text.lower() if letter.isalpha()]
    return plain and len(letters) >= 3 and len(set(letters)) > 1 and not _GENOTYPE.fullmatch(text)


def merge_spellings(
    texts: Collection[str], count: Callable[[], Mapping[str, int]]
) -> dict[str, str]:
    """Each rarer spelling of a value -> its commonest. `count` gives the texts' frequencies."""
    if is_yes_no(texts):
        groups = [[t for t in texts if _TRUTH[fold(t)] is answer] for answer in (True, False)]
    else:
        groups = case_groups(texts)
        by_case = [group for group in groups if len(set(map(tidy, group))) > 1]
        if not all(is_word(tidy(text)) for group in by_case for text in group):
            # Case carries meaning somewhere in this column, so it may do so throughout.
            groups = [group for group in groups if len(set(map(tidy, group))) == 1]
    merged: dict[str, str] = {}
    groups = [group for group in groups if len(group) > 1]
    counts = count() if groups else {}
    for group in groups:
        commonest = max(group, key=lambda text: (counts[text], text))
        merged |= {text: commonest for text in group if text != commonest}
    return merged


def other_spellings(values: Iterable[Any]) -> dict[str, str]:
    """Folded text -> the value that it spells, unless such spellings tell values apart."""
    known = dict.fromkeys(map(str, values))
    if is_yes_no(known) or set(known) == {"0", "1"}:
        answers = {_TRUTH.get(fold(text)): text for text in known}
        if len(answers) == len(known):
            return {text: answers[answer] for text, answer in _TRUTH.items() if answer in answers}
    if case_groups(known):
        return {}
    return {fold(text): text for text in known if is_word(fold(text))}


def parse_number(text: str) -> tuple[float, float, str]:
    """The number that `text` is with a decimal point, and with a decimal comma; and its unit.

    Either number may be NaN. The unit of $1,200 is $, and that of $1.5M is M.
    """
    unit, written = "", text
    if len(text) > 200:  # matching could take quadratic time
        return np.nan, np.nan, unit
    if text.isascii() and text.isdigit():
        return float(text), float(text), unit
    if not _NUMBER["."].fullmatch(text):
        text = re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", cell_text(text)))
        if unit := "".join(sign for sign in SIGNS if sign in text):
            text = re.sub(f" *[{SIGNS}] *", "", text)
        if (match := _WITH_UNIT.fullmatch(text)) and not re.fullmatch(_EXPONENT, match[2]):
            text, unit = match.groups()
        text = re.sub(r"^\(([0-9].*)\)$|^([0-9].*)-$", r"-\1\2", text)  # accountants' negatives
    point, comma = (
        float(text.translate(_TO_PLAIN[mark])) if _NUMBER[mark].fullmatch(text) else np.nan
        for mark in ".,"
    )
    if point == point and unit and re.match(r"[-(']*[$£¥₹].*,", written):
        comma = np.nan  # nobody means $1.25 by $1,250
    return point, comma, "" if point != point and comma != comma else unit


def is_number(text: str, unit: str = "") -> bool:
    """Whether `text` is a number that has this unit, a currency or percent sign, or neither."""
    point, comma, own = parse_number(text)
    return (point == point or comma == comma) and (own == unit or own in SIGNS)


class Numerals:
    """The distinct texts of a column, each read under both decimal marks.

    Attributes
    ----------
    units : set of str
        Those that occur. A number in any but `unit` or a sign counts as text.
    shown : str or None
        The decimal mark that some text needs in order to be a number, if none needs the other.
    doubtful : str
        A text such as 7.670, which is a different number under each; or "".
    """

    def __init__(self, texts: Sequence[str], unit: str = "") -> None:
        parsed = [parse_number(text) for text in texts]
        unit = unicodedata.normalize("NFKC", unit)
        self.units = {own for _, _, own in parsed if own}
        pairs = [(p, c) if own == unit or own in SIGNS else (np.nan,) * 2 for p, c, own in parsed]
        self.point, self.comma = np.array(pairs, dtype=float).reshape(-1, 2).T
        has_point, has_comma = ~np.isnan(self.point), ~np.isnan(self.comma)
        needs_point, needs_comma = (has_point > has_comma).any(), (has_comma > has_point).any()
        self.shown = None if needs_point == needs_comma else "." if needs_point else ","
        differing = np.flatnonzero(has_point & has_comma & (self.point != self.comma))
        self.doubtful = texts[differing[0]] if len(differing) else ""

    def decimal(self, name: Any, given: str | None, usual: str | None) -> str:
        """The mark that was given, else the column's own evidence, else the usual one."""
        if given not in (None, ".", ","):
            raise ValueError(f"The decimal mark must be '.' or ',', not {given!r}.")
        if self.doubtful and not (given or self.shown or usual):
            raise ValueError(
                f"The {'comma' if ',' in self.doubtful else 'point'} of {self.doubtful!r} in "
                f"column {name!r} may mark decimals or thousands. Set the decimal mark."
            )
        return given or self.shown or usual or "."

    def numbers(self, decimal: str, is_given: bool = False) -> np.ndarray:
        """Unless the mark was given, a text that is a number only under the other is read so."""
        first, other = (self.point, self.comma) if decimal == "." else (self.comma, self.point)
        return np.asarray(first if is_given else np.where(np.isnan(first), other, first))


def check_numbers(
    name: Any, numbers: np.ndarray, strays: Mapping[str, int], units: set[str], unit: str | None
) -> None:
    """Refuse a new column whose `numbers` may not mean what training's did.

    `strays` counts its texts that are no numbers, and `units` holds those that its numbers have.
    `unit` is training's, or None if that is unknown.
    """
    strays = {text: n for text, n in strays.items() if text not in MISSING_AMONG_NUMBERS}
    is_text = 9 * sum(strays.values()) > np.isfinite(numbers).sum()
    allowed = unicodedata.normalize("NFKC", unit or "")
    others = {own for own in units if own != allowed and not (own in SIGNS and own in allowed)}
    if unit == "":  # a currency does not change a number's size, and a few units are stray text
        others = {own for own in others if own == "%" or (is_text and own not in SIGNS)}
    if others and unit is None:
        raise ValueError(
            f"Column {name!r} is in {min(others)!r} here, but training's unit is not recorded. "
            "Write bare numbers on training's scale, or save the model again with data=."
        )
    if others:
        raise ValueError(
            f"Column {name!r} is in {min(others)!r} here, but in training it "
            f"{f'was in {unit!r}' if unit else 'had no unit'}. Write its numbers as in training."
        )
    if is_text:
        raise ValueError(
            f"Column {name!r} held numbers in training, but here it holds {min(strays)[:60]!r}. "
            "Correct such cells, or leave them empty."
        )
    sizes = np.abs(numbers[np.abs(numbers) > 0])
    if unit == "%" and "%" not in units and 2 * (sizes <= 1).sum() > len(sizes):
        raise ValueError(  # a spreadsheet stores the 45% that it shows as 0.45
            f"Column {name!r} was in '%' in training, and its numbers here may be fractions, "
            "such as 0.45 for 45%. Write them with a % sign."
        )


def are_marks(numbers: np.ndarray, marks: Iterable[str], decimal: str) -> np.ndarray:
    """Which numbers are marks for missing, however they were written: -999.0 for -999."""
    return np.isin(numbers, Numerals(list(marks)).numbers(decimal))


def are_digits(values: Collection[Any]) -> bool:
    """Whether these codes are so small that no thousands or minus sign can come into them."""
    return all(type(value) is int and 0 <= value < 1000 for value in values)


def match_digits(column: Any, values: list[int]) -> Any:
    """The cells as the small codes of training, however written: 1, 01, 1.0 or, of 0 and 1, yes."""
    rows, cells = pd.factorize(column / pd.Timedelta("1D") if column.dtype.kind == "m" else column)
    texts = pd.Series(cells).astype(str).str.normalize("NFKC").str.strip().str.lower()
    texts = texts.replace(YES, "1").replace(NO, "0") if sorted(values) == [0, 1] else texts
    numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce")
    if column.name is not None and len(cells) and not numbers.isin(values).any():
        warnings.warn(f"Column {column.name!r} has none of its values in training.", stacklevel=2)
    return numbers.where(numbers.isin(values)).astype("Int64").array.take(rows, allow_fill=True)


def match_ticks(cells: Iterable[Any]) -> list[int]:
    """1 for each cell of a tick box that is ticked, whatever stands in it, and otherwise 0."""
    unticked = {*MISSING_AMONG_CODES, *NO, "0", "0.0", "-99", "unchecked", TICKS[0]}
    return [int(cell_text(cell).lower() not in unticked) for cell in cells]


def match_words(
    cells: Iterable[Any], values: Sequence[Any], spellings: Mapping[str, str], marks: Iterable[str]
) -> list[int]:
    """Each cell's position among training's `values`, or -1. `marks` were given for missing."""
    known: dict[Any, int] = {tidy(str(value)): code for code, value in enumerate(values)}
    known |= {str(value): code for code, value in enumerate(values)}
    known |= {value: code for code, value in enumerate(values)}
    gaps = set(marks) or ALWAYS_MISSING

    def match(cell: Any) -> int:
        text = tidy(cell)
        spelled = -1 if text in gaps else known.get(spellings.get(text.casefold()), -1)
        return known.get(cell, known.get(text, spelled))

    return [match(cell) for cell in cells]


def match_numerals(
    name: Any, cells: Any, values: Any, codes: list[int], given: str | None, usual: str | None
) -> list[int]:
    """The `codes` of `match_words`, and those of cells such as 1,000 or 1e3 for the value 1000."""
    own = Numerals([str(value) for value in values]).point.tolist()
    counts, plain_of = Counter(own), [str(number).removesuffix(".0") for number in own]
    code_of = {n: i for i, n in enumerate(own) if counts[n] == 1 or str(values[i]) == plain_of[i]}
    numerals = Numerals([cell if isinstance(cell, str) else "" for cell in cells])

    def code(cell: Any, number: float) -> int:
        found = code_of.get(number, -1)
        if found < 0 or not isinstance(cell, str) or not isinstance(values[found], str):
            return found
        if values[found] == plain_of[found]:
            return -1 if cell.startswith("00") else found  # 01 may be 1, but 001 is another code
        return found if cell == plain_of[found] and cell.isdigit() else -1  # 01 lost its zero

    def match(cell: Any, spelled: int, point: float, comma: float) -> int:
        if spelled >= 0 or not isinstance(cell, str):
            return spelled if spelled >= 0 or isinstance(cell, bool) else code(cell, cell)
        by_mark = {".": code(cell, point), ",": code(cell, comma)}
        if given or len(set(by_mark.values()) - {-1}) > 1:  # else 1.000 is whichever training had
            return by_mark[numerals.decimal(name, given, usual)]
        return max(by_mark.values())

    return list(map(match, cells, codes, numerals.point.tolist(), numerals.comma.tolist()))


def match_values(
    name: Any,
    cells: Sequence[Any],
    values: Sequence[Any],
    marks: Iterable[str] = (),
    given: str | None = None,
    usual: str | None = ".",
) -> list[int]:
    """Each cell's position among training's `values`, or -1, by whichever rules suit those."""
    if tuple(values) == TICKS:
        return match_ticks(cells)
    if are_digits(values):
        found = match_digits(pd.Series(cells, dtype=object).map(cell_text), list(values))
        return pd.Index(values).get_indexer(pd.Index(found)).tolist()
    codes = match_words(cells, values, other_spellings(values), marks)
    if -1 in codes and any(is_number(str(value)) for value in values):
        return match_numerals(name, cells, values, codes, given, usual)
    return codes
