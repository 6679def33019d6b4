"""The controls that give each column its part: the target, an attribute of some type, or none."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cifeatures.dashboard.state import session
from cifeatures.dashboard.study import MAX_CLASSES, Source, Study
from cifeatures.dashboard.widgets.basics import kept, show_caption
from cifeatures.dashboard.widgets.column_search import MAX_OPTIONS, limited_options, search_box
from cifeatures.data.reading import RawTable
from cifeatures.data.reading.classes import Group, target_column
from cifeatures.data.reading.guess import guess_group

MAX_TAGS = 30
UNCUT = 0


@dataclass
class _Overrides:
    """What a person has said about columns, by name. The rest follows the reader's guesses."""

    target: str | None = None
    group: Group = None
    aside: dict[str, bool] = field(default_factory=dict)
    numeric: dict[str, bool] = field(default_factory=dict)
    revision: str = field(default_factory=lambda: uuid4().hex)


def _overrides(source: Source) -> _Overrides:
    return st.session_state.setdefault(f"{source.token} overrides", _Overrides())


def _key(source: Source, table: RawTable, *depends_on: object) -> str:
    """These controls start from the overrides, and start afresh if anything else changes those."""
    guesses = hash((table.target, *table.types.items()))
    return str((_overrides(source).revision, guesses, *depends_on))


def column_controls(source: Source, table: RawTable, types_place: DeltaGenerator) -> dict[str, Any]:
    """The options of `make_dataset`. The control of the columns' types goes in `types_place`."""
    query = search_box(table.columns, f"{source.token} query")
    left, right = st.columns(2)
    with left:
        target = _target_control(source, table, query)
    with types_place:  # before anything can fail, since another type may mend it
        _type_control(source, table, target, query)
    with right:
        options = _class_controls(source, table, target)
    types = _column_types(source, table, target)
    left, right = st.columns([2, 1])
    with left:
        _aside_control(source, table, target, types, query)
    with right:
        options |= _group_control(source, table, target, types, query)
    if changed := {name: kind for name, kind in types.items() if kind != table.types[name]}:
        options["types"] = options.get("types", {}) | changed
    return options


def set_aside(source: Source, name: str) -> None:
    chosen = _overrides(source)
    chosen.aside[name], chosen.revision = True, uuid4().hex


def restore(study: Study) -> None:
    """Set the controls so that `column_controls` gives the study's options."""
    source, columns = study.source, study.choices.columns
    target, types = study.dataset.target, dict(columns.get("types", {}))
    of_target = {name: columns[name] for name in ("target", "cut") if name in columns}
    if is_uncut := types.pop(target, None) == "nominal":
        of_target["types"] = {target: "nominal"}
    classes = _classes(target_column(study.table, **of_target))[:MAX_OPTIONS]
    positive = columns.get("positive", classes[-1] if len(classes) == 2 else None)
    values = {
        f"{source.token} overrides": _Overrides(
            target,
            columns.get("group"),
            {name: kind == "ignore" for name, kind in types.items()},
            {name: kind == "numeric" for name, kind in types.items() if kind != "ignore"},
        ),
        f"{source.token} {target} cut": UNCUT if is_uncut else columns.get("cut", 2),
        _positive_key(source, target, classes): positive if positive in classes else None,
    }
    st.session_state.update(values)


def _target_control(source: Source, table: RawTable, query: str) -> str:
    chosen = _overrides(source)
    current = chosen.target if chosen.target and chosen.target in table.cells else table.target
    options, key = (
        limited_options(table.columns, query, [current]),
        _key(source, table, "target", query),
    )
    target = st.selectbox(
        "Target",
        options,
        options.index(current),
        help="The column to predict.",
        key=key,
        on_change=lambda: setattr(chosen, "target", st.session_state[key]),
    )
    if target == table.target and table.target_reason:
        show_caption(f"Chosen because {table.target_reason}.")
    return target


def _class_controls(source: Source, table: RawTable, target: str) -> dict[str, Any]:
    """How to make classes of the target if it is numeric, and the positive class."""
    options: dict[str, Any] = {} if target == table.target else {"target": target}
    y = target_column(table, **options)
    if y.dtype.kind in "iuf":
        cut = st.selectbox(
            "Classes",
            [*range(2, 11), *[UNCUT] * (y.nunique() <= MAX_CLASSES)],
            format_func=lambda n: "one for each number" if n == UNCUT else f"cut into {n}",
            help="The target holds numbers. Cutting makes classes of about equal size.",
            **kept(f"{source.token} {target} cut"),
        )
        options |= {"types": {target: "nominal"}} if cut == UNCUT else {"cut": cut}
        y = target_column(table, **options)
    every = _classes(y)
    classes = every[:MAX_OPTIONS]
    positive = st.selectbox(
        "Positive class",
        classes,
        1 if len(classes) == 2 else None,
        placeholder=f"none: keep all {len(every):,} classes",
        help="The class to look for, shown in orange. Any others are joined into one.",
        **kept(_positive_key(source, target, classes)),
    )
    if len(classes) < len(every):
        st.caption(f"The list has the first {len(classes):,}.")
    if positive is not None and (len(classes) > 2 or positive != classes[-1]):
        options["positive"] = positive
    return options


def _classes(y: pd.Series) -> list[Any]:
    return y.dropna().drop_duplicates().sort_values().tolist()


def _positive_key(source: Source, target: str, classes: list[Any]) -> str:
    return f"{source.token} {target} {hash(tuple(classes))} positive"


def _column_types(source: Source, table: RawTable, target: str) -> dict[str, str]:
    """Each attribute's type: as guessed, unless the person has said otherwise."""
    chosen = _overrides(source)
    types = {}
    for name in table.columns:
        guess = table.types[name]
        numeric = chosen.numeric.get(name, guess == "numeric")
        kind = "numeric" if numeric else "nominal"
        types[name] = "ignore" if chosen.aside.get(name, guess == "ignore") else kind
    del types[target]
    return types


def _aside_control(
    source: Source, table: RawTable, target: str, types: dict[str, str], query: str
) -> None:
    reasons = dict(table.reasons)  # Streamlit never forgets a widget, so it must not hold the table
    _flag_columns(
        "Set aside",
        {name: kind == "ignore" for name, kind in types.items()},
        _overrides(source).aside.__setitem__,
        query,
        _key(source, table, target),
        format_func=lambda name: f"{name} ({reasons[name]})" if name in reasons else name,
        placeholder="no columns",
        help="Columns that neither the search nor the trees may use.",
    )


def _group_control(
    source: Source, table: RawTable, target: str, types: dict[str, str], query: str
) -> dict[str, Group]:
    chosen = _overrides(source)
    used = [target, *(name for name, kind in types.items() if kind != "ignore")]
    guess = session.remember(
        "group", (table, used), lambda: guess_group(table.cells, table.reasons, used) or False
    )
    current: Any = chosen.group if chosen.group is False or chosen.group in types else guess
    options: list[Any] = [False, *limited_options(list(types), query, [current] if current else [])]
    key = _key(source, table, "group", target, guess, query)
    group = st.selectbox(
        "Keep rows together by",
        options,
        options.index(current),
        format_func=lambda name: name or "nothing",
        help="If a person has several rows, testing on some and training on others flatters the "
        "score. Rows with the same value here stay on one side of every split.",
        key=key,
        on_change=lambda: setattr(chosen, "group", st.session_state[key]),
    )
    return {} if group == guess else {"group": group}


def _type_control(source: Source, table: RawTable, target: str, query: str) -> None:
    numeric = _overrides(source).numeric
    guessed = {name: kind == "numeric" for name, kind in table.types.items() if name != target}
    _flag_columns(
        "Change a column's type",
        {name: numeric.get(name, guess) != guess for name, guess in guessed.items()},
        lambda name, changed: numeric.update({name: guessed[name] != changed}),
        query,
        _key(source, table, target),
        format_func=lambda name: f"{name}: read as {'nominal' if guessed[name] else 'numeric'}",
        placeholder="all as guessed",
        help="A nominal column holds names or codes; a numeric one is cut at thresholds.",
    )


def _flag_columns(
    label: str,
    flags: dict[str, bool],
    note: Callable[[str, bool], None],
    query: str,
    scope: str,
    **widget_options: Any,
) -> None:
    """A list of the flagged columns. `note` hears of each one that is added or removed."""
    flagged = [name for name, flag in flags.items() if flag]
    tags = flagged
    if len(flags) > MAX_OPTIONS and len(flagged) > MAX_TAGS:
        tags = limited_options(flagged, query)[:MAX_TAGS]
    hidden = set(flagged) - set(tags)
    options = limited_options([name for name in flags if name not in hidden], query, tags)
    key = f"{label} {scope} {query} {len(hidden)}"

    def changed() -> None:
        listed = set(st.session_state[key])
        for name in options:
            if (name in listed) != flags[name]:
                note(name, not flags[name])

    st.multiselect(label, options, tags, key=key, on_change=changed, **widget_options)
    if hidden:
        st.caption(f"And {len(hidden):,} more. Find one by its name to take it off the list.")
