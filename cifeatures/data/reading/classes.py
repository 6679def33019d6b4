"""From a table to a `Dataset`: choosing the target, its classes and the attributes."""

from collections.abc import Mapping, Sequence
from math import prod
from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from cifeatures.data.attributes import MAX_CODES, Binned, Nominal, Value
from cifeatures.data.dataset import Dataset, Reading
from cifeatures.data.groups import row_groups
from cifeatures.data.reading import limits
from cifeatures.data.reading.column import Column, ColumnType
from cifeatures.data.reading.guess import guess_group, guess_target, looks_numeric
from cifeatures.data.reading.table import RawTable
from cifeatures.errors import DataError
from cifeatures.wording import counted, quoted

Cut = int | Sequence[float]
Group = str | Literal[False] | None
FEW_ROWS = 5  # in a class


def make_dataset(
    table: RawTable,
    target: str | None = None,
    *,
    types: Mapping[str, str] | None = None,
    cut: Cut | None = None,
    positive: Value | None = None,
    group: Group = None,
) -> Dataset:
    """The rows of `table` that have a class, indexed by their position in it.

    Parameters
    ----------
    table : RawTable
    target, types, cut, positive, group : optional
        As for `read_dataset`.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> make_dataset(read_table(b"dose,age\\n1,20\\n2,70\\n"), "age", cut=[40]).y.tolist()
    ['<= 40', '> 40']
    """
    y, kinds, reason = _choose_target(table, target, types or {}, cut, positive)
    target = str(y.name)
    reasons = dict(table.reasons)
    if group := _choose_group(table, group, target, types or {}):
        kinds[group] = "ignore"
        reasons.setdefault(group, "it groups the rows")
    used = {name: kind for name, kind in kinds.items() if name != target and kind != "ignore"}
    values = {name: _values(table.cells[name], kind) for name, kind in used.items()}
    X = pd.DataFrame(values, copy=False).reindex(y.index)  # a copy, which pandas 3 defers
    is_exhaustive = set(used.values()) == {"nominal"} and _lists_every_combination(X)

    notes = list(table.notes_for(kinds))
    if unlabelled := int(y.isna().sum()):
        X, y = X[y.notna()], y.dropna()
        notes.append(f"Left out {counted(unlabelled, 'row')} with no value of {target!r}.")
    notes += _check_classes(y, table, is_exhaustive)
    if not used:
        notes.append("No attribute is left to learn from. Change the type of a column to use it.")
    groups, about_groups = _groups(X, y, table.cells[group] if group else None)
    ignored = (name for name, kind in kinds.items() if kind == "ignore")
    set_aside = {name: reasons.get(name, "by choice") for name in ignored}
    as_written = cut is None and (positive is None or len(table.cells[target].sample) == 2)
    reading, notes = _record(table, used, X, as_written), about_groups + notes
    return Dataset(
        X, y, table.name, set_aside, tuple(notes), reason, reading, groups, is_exhaustive
    )


def target_column(
    table: RawTable,
    target: str | None = None,
    *,
    types: Mapping[str, str] | None = None,
    cut: Cut | None = None,
    positive: Value | None = None,
) -> pd.Series:
    """The `y` that `make_dataset` would give, without the work of making X."""
    y = _choose_target(table, target, types or {}, cut, positive)[0].dropna()
    _check_classes(y, table)
    return y


def _choose_target(
    table: RawTable,
    target: str | None,
    types: Mapping[str, str],
    cut: Cut | None,
    positive: Value | None,
) -> tuple[pd.Series, dict[str, ColumnType], str]:
    """The target on every row, the type of each column, and why that is the target."""
    if len(table.columns) < 2:
        raise DataError(
            f"{table.name} has only one column, {quoted(table.columns)}. A table needs attributes "
            "and a target: check the separator."
        )
    kinds = _choose_types(table, types)
    if target is None:
        ignored = (name for name, kind in types.items() if kind == "ignore")
        target, reason = _guess_without(table, {_find_column(table, name) for name in ignored})
    else:
        target, reason = _find_column(table, target), "it was chosen"
    if not reason:
        why = (f"{name} ({reason})" for name, reason in table.reasons.items())
        raise DataError(f"No column looks like a target: {quoted(why)}. Choose one.")
    column = table.cells[target]
    if kinds[target] == "ignore":
        measured = len(column.sample) > MAX_CODES and looks_numeric(column)
        kinds[target] = "numeric" if measured and column.declared.type != "nominal" else "nominal"
    y = _read_target(column, kinds[target], cut, types.get(target))
    return (y if positive is None else _against_the_rest(y, positive)), kinds, reason


def _guess_without(table: RawTable, ignored: set[str]) -> tuple[str, str]:
    """The likeliest target among the columns that a person has not set aside, and why."""
    if table.target not in ignored:
        return table.target, table.target_reason
    others = {name: column for name, column in table.cells.items() if name not in ignored}
    if not others:
        raise DataError("Every column is set aside. Bring back a target and an attribute.")
    target, reason = guess_target(others, table.types, table.reasons, table.header is not False)
    return target, reason and f"{reason}, with {table.target!r} set aside"


def _find_column(table: RawTable, name: str) -> str:
    if name in table.cells:
        return name
    alike = [own for own in table.columns if own.casefold() == str(name).strip().casefold()]
    if len(alike) != 1:
        raise DataError(f"There is no column {name!r}. Choose from {quoted(table.columns, 30)}.")
    return alike[0]


def _choose_types(table: RawTable, chosen: Mapping[str, Any]) -> dict[str, ColumnType]:
    kinds = dict(table.types)
    for name, kind in chosen.items():
        if kind not in get_args(ColumnType):
            raise DataError(f"The type of {name!r} must be nominal, numeric or ignore: {kind!r}.")
        kinds[_find_column(table, name)] = kind
    return kinds


def _values(column: Column, kind: ColumnType) -> Any:
    if column.holds_numbers(kind):
        column.check_decimal()
    if kind == "numeric":
        if column.numbers.strays and np.isnan(column.numbers.values).all():
            raise DataError(
                f"Column {column.name!r} holds no numbers, but {quoted(column.numbers.strays, 3)}. "
                "It can only be nominal."
            )
        return column.number_series
    values = column.labels.values
    if len(values.categories) > limits.MAX_VALUES and column.declared.type != "nominal":
        raise DataError(
            f"Column {column.name!r} has {len(values.categories):,} values; the limit for a "
            f"nominal column is {limits.MAX_VALUES:,}. Group its values, or set it aside."
        )
    return values.copy()


def _read_target(column: Column, kind: ColumnType, cut: Cut | None, asked: str | None) -> pd.Series:
    if cut is not None:
        return _cut(pd.Series(_values(column, "numeric"), name=column.name), cut)
    y = pd.Series(_values(column, kind), name=column.name, copy=True)
    few = kind == "numeric" and y.nunique() <= min(MAX_CODES, max(2, len(y) / 2))
    if few and asked != "numeric" and not column.numbers.strays:
        y = pd.Series(column.labels.values, name=column.name, copy=True)
    return y


def _cut(numbers: pd.Series, cut: Cut) -> pd.Series:
    if isinstance(cut, Integral):
        if not 2 <= int(cut) <= limits.MAX_VALUES:
            raise DataError(f"Cut the target into 2 to {limits.MAX_VALUES:,} classes, not {cut}.")
        # Equal values stay together, so each cut is the one that comes nearest to its share.
        values, counts = np.unique(numbers.dropna(), return_counts=True)
        shares = np.cumsum(counts)[:-1] / max(counts.sum(), 1)
        wanted = np.arange(1, int(cut) if len(shares) else 1) / int(cut)
        thresholds = [values[np.abs(shares - share).argmin()] for share in wanted]
    else:
        try:
            thresholds = list(np.array(cut, dtype=float).ravel())
        except (TypeError, ValueError):
            thresholds = []
        if not thresholds or not np.isfinite(thresholds).all():
            raise DataError(f"Give a number of classes or a list of thresholds, not {cut!r}.")
    bins = Binned(str(numbers.name), tuple(sorted(set(map(float, thresholds)))))
    classes = pd.Categorical.from_codes(bins.encode(numbers), pd.Index(map(str, bins.labels)))
    return pd.Series(classes.remove_unused_categories(), name=numbers.name)


def _against_the_rest(y: pd.Series, positive: Value) -> pd.Series:
    classes = Nominal.of(y.dropna().astype("category").cat.remove_unused_categories())
    code = classes.codes_of([positive])[0]
    if code < 0:
        raise DataError(
            f"{y.name!r} has no class {positive!r}. Choose from {quoted(classes.values, 30)}."
        )
    chosen, codes = classes.values[code], classes.encode(y)
    two = classes.n_levels == 2
    labels = [classes.values[1 - code], chosen] if two else [f"not {chosen}", str(chosen)]
    binary = np.where(codes < 0, -1, codes == code)
    categories: pd.Index[Any] = pd.Index(labels)
    return pd.Series(pd.Categorical.from_codes(binary, categories), name=y.name)


def _lists_every_combination(X: pd.DataFrame) -> bool:
    if not 1 < X.shape[1] < 64 or prod(len(X[name].cat.categories) for name in X) != len(X):
        return False
    return bool(X.notna().all(axis=None) and not X.duplicated().any())


def _record(
    table: RawTable, used: Mapping[str, ColumnType], X: pd.DataFrame, as_written: bool
) -> Reading:
    """How `table` was read, with the `used` columns as attributes."""
    numbers = [table.cells[n] for n, kind in used.items() if table.cells[n].holds_numbers(kind)]
    marks = {
        column.decimal
        for column in numbers
        if column.numerals.doubtful and not column.numerals.shown
    }
    shown = {column.numerals.shown for column in numbers if column.numerals.shown}
    marks = marks or (shown if table.separator else shown - {"."})  # a program's point is no habit
    units = {column.name: _unit_of(column) for column in numbers if used[column.name] == "numeric"}
    columns = list(table.columns)
    for position in table.empty_columns:
        columns.insert(position, "")
    return Reading(
        missing=table.given_missing,
        decimal=marks.pop() if len(marks) == 1 else None,
        units={name: unit for name, unit in units.items() if unit},
        columns=tuple(columns) if table.header is False else (),
        separator=table.separator,
        classes_as_written=as_written,
        mostly_empty=tuple(X.columns[X.count() < len(X) / 2]),
    )


def _unit_of(column: Column) -> str:
    unit = column.unit or "".join(column.signs)
    if unit != "%":
        return unit
    bare = np.abs(column.numbers.values[~pc.match_substring(column.cells, "%").to_numpy()])
    return "% or none" if ((bare > 0) & (bare <= 1)).any() else "%"  # "%" refuses a bare 0.45


def _check_classes(y: pd.Series, table: RawTable, is_exhaustive: bool = False) -> list[str]:
    if y.empty:
        why = table.cells[str(y.name)].declared.reason
        raise DataError(f"The target {y.name!r} is empty{why and f' ({why})'}. Choose another.")
    if (y == y.iloc[0]).all():
        raise DataError(
            f"The target {y.name!r} has only one class, {str(y.iloc[0])!r}. Learning needs at "
            "least two: add rows of another class, or choose another target or cut."
        )
    if not isinstance(y.dtype, pd.CategoricalDtype):
        return [f"The target {y.name!r} holds numbers. Unless they name classes, cut it."]
    sizes = y.value_counts()
    if not is_exhaustive and (rare := list(sizes.index[(sizes > 0) & (sizes < FEW_ROWS)])):
        return [f"Fewer than {FEW_ROWS} rows have class {quoted(rare)}, so scores are rough."]
    return []


def _choose_group(
    table: RawTable, group: Group, target: str, types: Mapping[str, str]
) -> str | None:
    if group is None:
        brought_back = {_find_column(table, name) for name in types if types[name] != "ignore"}
        return guess_group(table.cells, table.reasons, {target, *brought_back})
    if group is False:
        return None
    if (name := _find_column(table, group)) == target:
        raise DataError(f"{name!r} is the target, so it cannot also say which rows go together.")
    return name


def _groups(
    X: pd.DataFrame, y: pd.Series, subjects: Column | None
) -> tuple[pd.Series | None, list[str]]:
    """Each row's subject or set of copies, and what a person should know about them."""
    names = None if subjects is None else np.asarray(subjects.labels.values)[y.index]
    if X.empty or (codes := row_groups(X, y, names)) is None:
        return None, []
    n_groups = int(codes.max()) + 1
    if subjects is None:
        note = (
            f"{len(y) - n_groups:,} of {len(y):,} rows repeat another, more than chance explains. "
            "Copies count once as evidence, and stay on one side of every split."
        )
        return pd.Series(codes, y.index), [note]
    note = (
        f"Rows with the same {subjects.name!r} stay on one side of every split, so scores are "
        f"for new ones ({n_groups:,} in {counted(len(y), 'row')})."
    )
    return pd.Series(codes, y.index, name=subjects.name), [note]
