"""Guessing each column's type, and which column is the target."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow.compute as pc

from cifeatures.data.attributes import MAX_CODES
from cifeatures.data.reading import limits
from cifeatures.data.reading.column import PADDED, Column, ColumnType
from cifeatures.wording import quoted

TARGET_NAMES = ("class", "target", "label", "outcome", "diagnosis", "survived")
MIN_RECURRING = 0.02  # the share of rows that repeat an id, for it to group them
MANY_ROWS = 20  # with fewer, values may all differ by chance

_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|unnamed: \d+)|.*[a-z](Id|ID)")
_SUBJECT_NAME = re.compile(
    r"(subject|subj|patient|participant|respondent|person|individual|customer|client|user|student"
    r"|speaker|animal|name)[\W_]?(id|no\.?|nr\.?|num|number|code|key|name|#)?",
    re.IGNORECASE,
)
_SERIAL_NAME = re.compile(r"(.*[\W_])?(no\.?|nr\.?|number|code|key)|index|row|#", re.IGNORECASE)
_ROW_NAMES = re.compile(r"Unnamed: 0(\.\d+)?|\.\.\.1|row[._]?names?|level_0|__index_level_\d+__")
_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.\d+|level_\d")
_CODE_NAME = re.compile(r"zip|post|plz|fips|phone|code|account|(\b|_)(id|no|nr|sku)(\b|_)", re.I)
_AMOUNT_NAME = re.compile(
    r"amount|balance|price|cost|income|salary|pay|total|count\b|\bage\b", re.I
)
_DATE_NAME = re.compile(r"(.*[\W_])?(date|timestamp)([\W_].*)?", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    rf"|\d\d?(st|nd|rd|th|\.)?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}}"
    r"|\d{4}年\d\d?月\d\d?日"
)
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(z|utc|[-+]\d\d:?\d\d|gmt[-+\d:]*|[a-z]{1,3}t))?"
_DATE = re.compile(rf"([a-z]{{3,9}},? )?({_DAY})([T, ]+{_TIME})?|\d\d?:\d\d:\d\d", re.IGNORECASE)


def row_names(names: Sequence[str]) -> list[int]:
    """The columns that are an index, by what pandas and R write above one."""
    is_index = [bool(_ROW_NAMES.fullmatch(name)) for name in names]
    for place, name in enumerate(names):  # these count only before every other column
        is_second = place and (name == "index" or (name == "X" and "Y" not in names))
        if not (is_index[place] or is_second or _UNNAMED.fullmatch(name)):
            break
        is_index[place] = True
    return [] if all(is_index) else np.flatnonzero(is_index).tolist()


def guess_type(column: Column) -> tuple[ColumnType, str]:
    """A column's type and, if that is "ignore", why."""
    if column.declared.reason:
        return "ignore", column.declared.reason
    named_id = any(pattern.fullmatch(column.name) for pattern in (_ID_NAME, _SUBJECT_NAME))
    if column.declared.type == "numeric" or (not column.declared.type and _is_measured(column)):
        reason = _why_not_numeric(column, named_id)
        return ("ignore" if reason else "numeric"), reason
    reason = _why_not_nominal(column, named_id)
    return ("ignore" if reason else "nominal"), reason


def looks_numeric(column: Column) -> bool:
    """Whether most values are numbers, and none would lose its meaning as one."""
    sample, unit = column.sample, column.unit
    if unit:
        return len(sample) > MAX_CODES and not all(text[: -len(unit)].isdigit() for text in sample)
    if not column.mostly_numbers or len(column.signs) > 1:
        return False
    if len(sample) <= min(MAX_CODES, len(column) / 2):
        return not column.twins and not any(map(PADDED.fullmatch, sample))
    return not _is_identifier(column)


def _is_identifier(column: Column) -> bool:
    """A zip code or a telephone number starts with one zero; an amount is padded with several."""
    if any(len(text) > 15 and text.isdigit() for text in column.sample):
        return True
    if not len(padded := column.padded):
        return False
    if _CODE_NAME.search(column.name) or _AMOUNT_NAME.search(column.name):
        return bool(_CODE_NAME.search(column.name))
    is_long = pc.max(pc.utf8_length(padded)).as_py() >= 4
    return is_long and pc.sum(pc.starts_with(padded, "00")).as_py() <= 0.05 * len(column)


def _is_measured(column: Column) -> bool:
    """Numbers, but neither a few whole codes nor mixed with much text."""
    codes = column.as_codes(column.sample) if len(column.sample) <= MAX_CODES else None
    if codes is not None:
        return len(set(codes.values())) > max(3, len(column) / 2)  # codes recur
    if not looks_numeric(column):
        return False
    values, _, strays = column.numbers
    many = len(set(column.sample).difference(strays)) > min(MAX_CODES, len(column) / 2)
    return not strays or (many and 9 * sum(strays.values()) <= np.isfinite(values).sum())


def _why_not_numeric(column: Column, named_id: bool) -> str:
    values = column.numbers.values
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if np.isnan(low):
        return "empty"
    if low == high and not np.isnan(values).any():
        return "constant"
    if low > 10_000 and _DATE_NAME.fullmatch(column.name):
        return "date"  # a spreadsheet's day number, 20240131, or seconds since 1970
    counts_rows = high - low + 1 == len(values) and len(values) >= (8 if low <= 1 else MANY_ROWS)
    if named_id or counts_rows or _SERIAL_NAME.fullmatch(column.name):
        known = values[np.isfinite(values)]
        n_values = len(np.unique(known))
        enough = _enough_for_id(len(known)) if named_id else len(values) - 1
        if (known % 1 == 0).all() and n_values > enough:
            return "id"
    return ""


def _enough_for_id(n_rows: int) -> float:
    """A column named as an id may repeat (a patient's visits), but a few values are categories."""
    return min(MAX_CODES, max(2, n_rows / 2))


def _why_not_nominal(column: Column, named_id: bool) -> str:
    sample, n_rows = column.sample, len(column)
    guessing = column.declared.type is None
    if guessing and sample and sum(bool(_DATE.fullmatch(t)) for t in sample) >= 0.8 * len(sample):
        return "date"
    # If the first rows hold too many values, they also tell why; a million need not be counted.
    n_known = min(n_rows, 10 * limits.MAX_VALUES)
    n_values = len(column.cells[:n_known].unique()) if len(sample) > MAX_CODES else 0
    if n_values <= 3 * limits.MAX_VALUES:
        n_known = n_rows
        labels = column.labels
        n_values = len(labels.values.categories)
        if column.declared.values:
            n_values = len(set(column.distinct[1]).difference(labels.marks))
        if labels.marks:
            n_known = int((labels.values.codes >= 0).sum())
    if n_known == 0:
        return "empty"
    if n_values == 1 and n_known == n_rows:
        return "constant"
    if named_id and n_values > _enough_for_id(n_known):
        return "id"
    if not guessing:
        return ""
    if n_values > MANY_ROWS and len(column.signs) > 1:
        return f"numbers in different units: {quoted(column.signs)}"
    if n_values > max(MANY_ROWS, n_known / 2) and looks_numeric(column) and column.numbers.strays:
        return f"numbers mixed with text: {quoted(column.numbers.strays, 3)}"
    wordy = sum(len(text.split()) for text in sample) >= 4 * len(sample) > 0
    if n_values == n_known >= 8 or (n_known >= MANY_ROWS and n_values > 0.9 * n_known):
        return "free text" if wordy else "id"
    if wordy and n_values > max(MANY_ROWS, n_known / 2):
        return "free text"
    return f"more than {limits.MAX_VALUES:,} values" if n_values > limits.MAX_VALUES else ""


def guess_group(
    columns: Mapping[str, Column], reasons: Mapping[str, str], taken: Collection[str] = ()
) -> str | None:
    """An id that recurs. Of several, a subject's, and then the one with most values."""
    ranks = {}
    for name in (name for name, why in reasons.items() if why == "id" and name not in taken):
        cells = columns[name].cells
        if len(cells.unique()) <= (1 - MIN_RECURRING) * len(cells):  # quick, but gaps recur too
            known = columns[name].labels.values.dropna()
            n_values, most = len(known.categories), len(known) - MIN_RECURRING * len(cells)
            if _enough_for_id(len(known)) < n_values <= most:
                ranks[name] = bool(_SUBJECT_NAME.fullmatch(name)), n_values
    return max(ranks, key=ranks.__getitem__, default=None)


def guess_target(
    columns: Mapping[str, Column],
    types: Mapping[str, ColumnType],
    reasons: Mapping[str, str],
    has_names: bool,
) -> tuple[str, str]:
    """The likeliest target, and a phrase that says why. That is empty if no column can be one."""
    order = list(columns)
    usable = [name for name in order if types[name] != "ignore"]
    # A target with one class or none must be reported, not passed over like such an attribute.
    meant = [n for n in order if reasons.get(n, "").startswith(("constant", "empty", "formulas"))]
    named = [name for name in (*meant, *usable) if name.lower() in TARGET_NAMES]
    if order[0].lower() == "y" and order[0] in usable and "x" not in map(str.lower, order):
        named.insert(0, order[0])
    if named:
        return named[-1], f"the column is named {named[-1]!r}"
    one_class = reasons.get(order[-1]) == "constant" and not has_names
    is_named = order[-1].lower() in ("y", "result", "response") and order[-1] in (*meant, *usable)
    if one_class or is_named:
        return order[-1], "it is the last column"
    while len(usable) > 1 and _lacks_classes(columns[usable[-1]], types[usable[-1]]):
        usable.pop()
    if not usable:
        return order[-1], ""
    first, last = usable[0], usable[-1]

    def values(name: str) -> frozenset[object] | None:
        nominal = types[name] == "nominal"
        return frozenset(columns[name].labels.values.categories) if nominal else None

    def is_like_another(name: str) -> bool:
        own = values(name)
        return any(values(other) == own for other in usable if other != name)

    def has_gaps(name: str) -> bool:
        return types[name] == "nominal" and bool(columns[name].labels.marks)

    after_ids = all(reasons.get(name) == "id" for name in order[: order.index(first)])
    could_be_first = after_ids and types[first] == "nominal" and not has_gaps(first)
    if could_be_first and (has_gaps(last) or not has_names):
        last_is_attribute = types[last] == "numeric" or is_like_another(last)
        if last_is_attribute and not is_like_another(first):
            return first, "it is the first column, and the last looks like an attribute"
    if passed := order[order.index(last) + 1 :]:
        return last, f"it is the last column but for {quoted(passed, 3)}, which cannot be classes"
    return last, "it is the last column"


def _lacks_classes(column: Column, kind: ColumnType) -> bool:
    """Whether it has one value, or holds remarks or identifiers: values that seldom recur."""
    if kind != "nominal":
        return False
    sizes = column.labels.values.value_counts()
    least = 2 if sizes.sum() < len(column) / 2 else 1  # rows in a class, if most cells are empty
    are_many = len(sizes) > MAX_CODES and (2 * len(sizes) > sizes.sum() or len(column.padded))
    return bool(are_many or (sizes >= least).sum() < 2)
