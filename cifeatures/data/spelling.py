"""Which texts mean "missing", and which are spellings of one value."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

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

_TRUTH = dict.fromkeys(("yes", "y", "true", "t", "1", "1.0"), True)
_TRUTH |= dict.fromkeys(("no", "n", "false", "f", "0", "0.0"), False)
_GENOTYPE = re.compile(r"[ACGT][/|]?[ACGT]|A[/|]?B|BB|((\w)[/|]?\2)+", re.IGNORECASE)
_PLACE = re.compile(r"region|continent|country|market|territory", re.IGNORECASE)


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


def truth(text: str) -> bool | None:
    return _TRUTH.get(fold(text))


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


def tidy(text: str) -> str:
    """Without what never matters: how accents are encoded, width, extra spaces, a full stop."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return text[:-1] if text.endswith(".") and text[-3:-1].isalpha() else text


def fold(text: str) -> str:
    return tidy(text).casefold()


def is_word(text: str) -> bool:
    """Whether case is mere style here: true of Red and RED, but not of Aa, M or AbC."""
    if text.lower() == "no":
        return True
    plain = all(part.islower() or part.isupper() or part.istitle() for part in _words(text))
    letters = [letter for letter in text.lower() if letter.isalpha()]
    return plain and len(letters) >= 3 and len(set(letters)) > 1 and not _GENOTYPE.fullmatch(text)


def merge_spellings(
    texts: Collection[str], count: Callable[[], Mapping[str, int]]
) -> dict[str, str]:
    """Each rarer spelling of a value -> its commonest. `count` gives the texts' frequencies."""
    if is_yes_no(texts):
        groups = [[text for text in texts if truth(text) is answer] for answer in (True, False)]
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


def other_spellings(known: Collection[str]) -> dict[str, str]:
    """Folded text -> the known value that it spells, unless such spellings tell values apart."""
    if is_yes_no(known) or set(known) == {"0", "1"}:
        answers = {truth(text): text for text in known}
        if len(answers) == len(known):
            return {text: answers[answer] for text, answer in _TRUTH.items() if answer in answers}
    if case_groups(known):
        return {}
    return {fold(text): text for text in known if is_word(fold(text))}


def matcher(known: Collection[str]) -> Callable[[str], str | None]:
    """A function that finds the known value which a text spells, if there is one."""
    tidied = {tidy(text): text for text in known} | {text: text for text in known}
    folded = other_spellings(known)
    return lambda text: tidied.get(text, tidied.get(tidy(text), folded.get(fold(text))))


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+", text) if word.lower() != word.upper()]
