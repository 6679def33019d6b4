"""The controls that turn a source into a study: reading options, target, columns and split.

Widget keys start with a `scope` that changes with the table, so no choice outlives its table.
"""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from cifeatures.dashboard import session
from cifeatures.dashboard.study import Source, Study
from cifeatures.dashboard.text import counted, markdown_text
from cifeatures.data.dataset import Dataset
from cifeatures.data.reading import RawTable, make_dataset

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
        placeholder=guess,
        persist_state="session",
    )


def target_controls(table: RawTable, scope: str) -> dict[str, Any]:
    """The target, how to cut it if it is numeric, and the positive class."""
    left, right = st.columns(2)
    options: dict[str, Any] = {}
    target = left.selectbox(
        "Target",
        table.columns,
        table.columns.index(table.target),
        help="The column to predict.",
        key=f"{scope} target",
        persist_state="session",
    )
    if target == table.target:
        left.caption(markdown_text(f"Chosen because {table.target_reason}."))
    else:
        options["target"] = target
    if _dataset(table, options).target_is_numeric:
        options["cut"] = right.number_input(
            "Classes to cut it into",
            2,
            10,
            help="The target holds numbers. They are cut into classes of about equal size.",
            key=f"{scope} cut",
            persist_state="session",
        )
    classes = _dataset(table, options).y.drop_duplicates().sort_values().tolist()[:MAX_OPTIONS]
    positive = right.selectbox(
        "Positive class",
        classes,
        1 if len(classes) == 2 else None,
        placeholder=f"none: keep all {len(classes):,} classes",
        help="The class to look for, shown in orange. Any others are joined into one.",
        key=f"{scope} {options} positive",
        persist_state="session",
    )
    if positive is not None and (len(classes) > 2 or positive != classes[-1]):
        options["positive"] = positive
    return options


def _dataset(table: RawTable, options: dict[str, Any]) -> Dataset:
    slot = f"dataset {sorted(options)}"
    return session.remember(slot, (table, dict(options)), lambda: make_dataset(table, **options))


def column_controls(table: RawTable, target: str, scope: str) -> dict[str, str]:
    """Three lists that between them set each column's type. Returns the changed types."""
    columns = [name for name in table.columns if name != target]
    scope = f"{scope} {target}"
    aside = st.multiselect(
        "Set aside",
        columns,
        [name for name in columns if table.types[name] == "ignore"],
        lambda name: f"{name} ({table.reasons[name]})" if name in table.reasons else name,
        placeholder="no columns",
        help="Columns that neither the search nor the trees may use.",
        key=f"{scope} aside",
        persist_state="session",
    )
    types = dict.fromkeys(aside, "ignore")
    for name in columns:
        if name not in types:
            numeric = table.types[name] == "numeric"
            swapped = name in st.session_state.get(f"{scope} swapped", ())
            types[name] = "numeric" if numeric != swapped else "nominal"
    return {name: kind for name, kind in types.items() if kind != table.types[name]}


def type_controls(table: RawTable, target: str, scope: str) -> None:
    other_way = {"numeric": "nominal", "nominal": "numeric", "ignore": "numeric"}
    st.multiselect(
        "Change a column's type",
        [name for name in table.columns if name != target],
        format_func=lambda name: f"{name}: read as {other_way[table.types[name]]}",
        placeholder="all as guessed",
        help="A nominal column holds names or codes; a numeric one is cut at thresholds.",
        key=f"{scope} {target} swapped",
        persist_state="session",
    )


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
    scope, target = f"{source.token} {reading}", study.dataset.target
    earlier = {name: columns[name] for name in ("target", "cut") if name in columns}
    classes = _dataset(table, earlier).y.drop_duplicates().sort_values().tolist()
    positive = columns.get("positive", classes[-1] if len(classes) == 2 else None)
    types = {**table.types, **columns.get("types", {})}
    del types[target]
    values = {
        **{f"{source.token} {name}": reading.get(name) for name in (*_READING_CHOICES, "sheet")},
        f"{source.token} missing": ", ".join(reading.get("missing", ())),
        f"{scope} target": target,
        f"{scope} cut": columns.get("cut", 2),
        f"{scope} {earlier} positive": positive if positive in classes else None,
        f"{scope} {target} aside": [name for name, kind in types.items() if kind == "ignore"],
        f"{scope} {target} swapped": [
            name
            for name, kind in types.items()
            if kind != "ignore" and (kind == "numeric") != (table.types[name] == "numeric")
        ],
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
