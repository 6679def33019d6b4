"""The controls that turn a source into a study: reading options, target, columns and split.

Choices are kept by source: none outlives its file, and none is lost when the file is read again.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from cifeatures.dashboard import session
from cifeatures.dashboard.study import MAX_CLASSES, Source, Study
from cifeatures.dashboard.text import markdown_text
from cifeatures.data.dataset import Dataset
from cifeatures.data.reading import RawTable, make_dataset
from cifeatures.wording import counted

_READING_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "separator": (
        "Separator",
        {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"},
    ),
    "header": ("Header row", {True: "yes", False: "no"}),
    "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
    "encoding": (
        "Encoding",
        {
            "utf-8": "UTF-8",
            "utf-16": "UTF-16",
            "cp1252": "Western",
            "cp1251": "Cyrillic",
            "cp932": "Japanese",
        },
    ),
}
MAX_OPTIONS = 1000
UNCUT = 0


@dataclass
class _Overrides:
    """What a person has said about columns, by name. The rest follows the reader's guesses."""

    target: str | None = None
    aside: dict[str, bool] = field(default_factory=dict)
    numeric: dict[str, bool] = field(default_factory=dict)


def _overrides(source: Source) -> _Overrides:
    return st.session_state.setdefault(f"{source.token} overrides", _Overrides())


def reading_options(source: Source) -> dict[str, Any]:
    """The guesses that have been overridden. Read before the controls are drawn to show them."""
    names = (*_READING_CHOICES, "sheet", "missing")
    chosen = {name: st.session_state.get(f"{source.token} {name}") for name in names}
    if chosen["missing"]:
        chosen["missing"] = tuple(mark.strip() for mark in chosen["missing"].split(","))
    return {name: value for name, value in chosen.items() if value not in (None, "")}


def reading_controls(source: Source, table: RawTable | None) -> None:
    """Show each guess, and let it be changed. `table` is None if the file could not be read."""
    with st.grid(3, min_column_width=140):
        for name, (label, meanings) in _READING_CHOICES.items():
            guess = getattr(table, name, None)
            if table is None or guess is not None:
                shown = "automatic" if guess is None else f"{meanings.get(guess, guess)} (guessed)"
                _override(label, meanings, shown, f"{source.token} {name}")
        if table and table.sheets:
            _override(
                "Sheet",
                {name: name for name in table.sheets},
                str(table.sheet),
                f"{source.token} sheet",
            )
        st.text_input(
            "Marks for missing",
            placeholder="automatic",
            help="What stands for a missing value besides an empty cell, separated by commas.",
            key=f"{source.token} missing",
            persist_state="session",
        )


def _override(label: str, meanings: dict[Any, str], guess: str, key: str) -> None:
    st.selectbox(
        label,
        list(meanings),
        None,
        meanings.__getitem__,
        key,
        help="Choose another if the preview looks wrong. Clear it to go back to the guess.",
        placeholder=guess,
        persist_state="session",
    )


def target_controls(source: Source, table: RawTable) -> dict[str, Any]:
    """The target, how to make classes of it if it is numeric, and the positive class."""
    left, right = st.columns(2)
    chosen = _overrides(source)
    _show("target box", chosen.target if chosen.target in table.cells else table.target)
    target = left.selectbox(
        "Target",
        table.columns,
        help="The column to predict.",
        key="target box",
        on_change=lambda: setattr(chosen, "target", st.session_state["target box"]),
    )
    options: dict[str, Any] = {}
    if target == table.target:
        left.caption(markdown_text(f"Chosen because {table.target_reason}."))
    else:
        options["target"] = target
    if _dataset(table, options).target_is_numeric:
        few = _dataset(table, options).y.nunique() <= MAX_CLASSES
        cut = right.selectbox(
            "Classes",
            [*range(2, 11), *[UNCUT] * few],
            format_func=lambda n: "one for each number" if n == UNCUT else f"cut into {n}",
            help="The target holds numbers. Cutting makes classes of about equal size.",
            key=f"{source.token} {target} cut",
            persist_state="session",
        )
        options |= {"types": {target: "nominal"}} if cut == UNCUT else {"cut": cut}
    classes = _classes(table, options)
    positive = right.selectbox(
        "Positive class",
        classes,
        1 if len(classes) == 2 else None,
        placeholder=f"none: keep all {len(classes):,} classes",
        help="The class to look for, shown in orange. Any others are joined into one.",
        key=_positive_key(source, target, classes),
        persist_state="session",
    )
    if positive is not None and (len(classes) > 2 or positive != classes[-1]):
        options["positive"] = positive
    return options


def _dataset(table: RawTable, options: dict[str, Any]) -> Dataset:
    slot = f"dataset {sorted(options)}"
    return session.remember(slot, (table, dict(options)), lambda: make_dataset(table, **options))


def _classes(table: RawTable, options: dict[str, Any]) -> list[Any]:
    return _dataset(table, options).y.drop_duplicates().sort_values().tolist()[:MAX_OPTIONS]


def _positive_key(source: Source, target: str, classes: list[Any]) -> str:
    return f"{source.token} {target} {hash(tuple(classes))} positive"


def column_types(source: Source, table: RawTable, target: str) -> dict[str, str]:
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


def aside_control(source: Source, table: RawTable, target: str) -> None:
    types = column_types(source, table, target)
    _flag_columns(
        "Set aside",
        {name: kind == "ignore" for name, kind in types.items()},
        _overrides(source).aside.__setitem__,
        format_func=lambda name: (
            f"{name} ({table.reasons[name]})" if name in table.reasons else name
        ),
        placeholder="no columns",
        help="Columns that neither the search nor the trees may use.",
    )


def type_control(source: Source, table: RawTable, target: str) -> None:
    numeric = _overrides(source).numeric
    guessed = {name: kind == "numeric" for name, kind in table.types.items() if name != target}
    _flag_columns(
        "Change a column's type",
        {name: numeric.get(name, guess) != guess for name, guess in guessed.items()},
        lambda name, changed: numeric.update({name: guessed[name] != changed}),
        format_func=lambda name: f"{name}: read as {'nominal' if guessed[name] else 'numeric'}",
        placeholder="all as guessed",
        help="A nominal column holds names or codes; a numeric one is cut at thresholds.",
    )


def _flag_columns(
    label: str, flags: dict[str, bool], note: Callable[[str, bool], None], **looks: Any
) -> None:
    """A list of the flagged columns. `note` hears of each one that is added or removed."""

    def changed() -> None:
        listed = set(st.session_state[label])
        for name, flag in flags.items():
            if (name in listed) != flag:
                note(name, not flag)

    _show(label, [name for name, flag in flags.items() if flag])
    st.multiselect(label, list(flags), key=label, on_change=changed, **looks)


def _show(key: str, value: object) -> None:
    """Set a control only if it is out of date, so that one in use is not disturbed."""
    if st.session_state.get(key) != value:
        st.session_state[key] = value


def split_controls(source: Source) -> tuple[float, int]:
    left, right = st.columns([3, 1])
    percent = left.slider(
        "Training share",
        5,
        90,
        round(100 * (source.sample.training_share if source.sample else 0.7)),
        5,
        "%d%%",
        help="The rows that the search and the trees learn from. A third of the rest are for "
        "validation while you tune, and two thirds are for the final test.",
        key=f"{source.token} share",
        persist_state="session",
    )
    seed = right.number_input(
        "Shuffle",
        0,
        help="Each number deals the rows out differently.",
        key=f"{source.token} shuffle",
        persist_state="session",
    )
    return percent / 100, seed


def restore(study: Study) -> None:
    """Switch to `study`, and set the controls above so that they give it back."""
    source, table, columns = study.source, study.table, study.choices.columns
    reading = study.choices.reading
    target, types = study.dataset.target, dict(columns.get("types", {}))
    of_target = {name: columns[name] for name in ("target", "cut") if name in columns}
    if is_uncut := types.pop(target, None) == "nominal":
        of_target["types"] = {target: "nominal"}
    classes = _classes(table, of_target)
    positive = columns.get("positive", classes[-1] if len(classes) == 2 else None)
    values = {
        **{f"{source.token} {name}": reading.get(name) for name in (*_READING_CHOICES, "sheet")},
        f"{source.token} missing": ", ".join(reading.get("missing", ())),
        f"{source.token} overrides": _Overrides(
            target,
            {name: kind == "ignore" for name, kind in types.items()},
            {name: kind == "numeric" for name, kind in types.items() if kind != "ignore"},
        ),
        f"{source.token} {target} cut": UNCUT if is_uncut else columns.get("cut", 2),
        _positive_key(source, target, classes): positive if positive in classes else None,
        f"{source.token} share": round(100 * study.choices.training_share),
        f"{source.token} shuffle": study.choices.split_seed,
    }
    st.session_state.update(values)
    session.choose_source(source)
    session.adopt_study(study)


def class_balance(study: Study) -> str:
    sizes, colours = study.dataset.y.value_counts().to_dict(), study.colours
    bar = "".join(
        f'<div style="flex:{sizes[label]};background:{colours[label]}"></div>'
        for label in study.classes
    )
    total = len(study.dataset.y)
    texts = {
        label: f"{label}: {counted(sizes[label], 'row')} ({sizes[label] / total:.0%})"
        for label in study.classes
    }
    return f'<div class="ci-balance">{bar}</div>{class_key(study, texts)}'


def class_key(study: Study, texts: dict[Any, str] | None = None) -> str:
    texts = texts or {label: str(label) for label in study.classes}
    entries = (
        f'<span><i style="background:{colour}"></i>{escape(texts[label])}</span>'
        for label, colour in study.colours.items()
    )
    return f'<div class="ci-key"><b>{escape(study.dataset.target)}</b>{"".join(entries)}</div>'


def column_summary(study: Study) -> pd.DataFrame:
    X = study.dataset.X
    kinds = ["numeric" if dtype.kind in "iuf" else "nominal" for dtype in X.dtypes]
    return pd.DataFrame(
        {
            "column": X.columns,
            "type": kinds,
            "values": X.nunique().array,
            "missing": X.isna().sum().array,
        }
    )
