"""The population as a picture, with a row an individual, and the card of the one that is picked."""

from collections.abc import Sequence
from html import escape
from itertools import cycle

import numpy as np
import streamlit as st

from cifeatures.dashboard.jobs.run import Frame, SearchRun
from cifeatures.dashboard.text import clipped
from cifeatures.dashboard.widgets.excerpts import short_formula
from cifeatures.dashboard.widgets.picture import show_clickable
from cifeatures.methods.base import Snapshot
from cifeatures.methods.population import IndividualRecord
from cifeatures.methods.story import birth_of
from cifeatures.palette import FEATURE, GREEN
from cifeatures.wording import counted

MAX_COLUMNS, MAX_SUBSETS, MAX_LEVEL_LETTERS = 24, 12, 56
COLOURS = (FEATURE, GREEN, "#D55E00", "#56B4E9", "#CC79A7", "#C9BD1F")
Colours = dict[tuple[int, ...], int]  # for each subset, a position in COLOURS


def show_population(run: SearchRun, frames: Sequence[Frame], position: int) -> None:
    """The best individual's subsets, each in a colour, and below them who else has each."""
    snapshot, names = frames[position].snapshot, run.study.dataset.X.columns
    step, population = run.name_of(snapshot), snapshot.population
    members = [population.member(rank) for rank in range(population.size)] if population else []
    columns, colours = _most_used_columns(snapshot), _colours(frames[: position + 1])
    if members:
        n_kinds = len({frozenset(member.subsets) for member in members})
        st.caption(
            f"The population at {step}: **{n_kinds} different** among {len(members)}.",
            help="Each row is an individual, the fittest on top. The best one's subsets are set "
            "out above them, and each makes a feature. A row has a colour where it holds that "
            "very subset, and is grey where it uses an attribute in another. Those with the same "
            "subsets count as alike. Click a row for its features and parents.",
        )
    else:
        st.caption(f"The best at {step}. Each subset makes a feature.")
    n_rows = min(max(3, *(len(frame.snapshot.subsets) for frame in frames)), MAX_SUBSETS)
    notes = [f"The {len(columns)} most used of {len(names):,} attributes."] * (
        len(columns) < len(names)
    )
    if len(snapshot.subsets) > MAX_SUBSETS:
        notes.append(f"The first {MAX_SUBSETS} subsets of {len(snapshot.subsets)}.")
    if frames[position].is_thinned:
        notes.append("To save memory, the rest of this generation was not kept.")
    data = {
        "head": _head([clipped(names[column]) for column in columns])
        + _best_rows(snapshot, columns, colours, n_rows),
        "foot": _shares(snapshot.attribute_shares[columns]),
        "note": " ".join(notes),
        "rows": [_row(member, columns, colours) for member in members],
        "empty": [rank for rank, member in enumerate(members) if not member.subsets],
        "fitness": [round(member.fitness, 4) for member in members],
        "colours": COLOURS,
        "position": position,
        "picked": run.picked,
    }
    if pick := show_clickable("population", data):
        run.replay(min(pick["position"], len(frames) - 1), pick["rank"])
        st.rerun()


def show_member(run: SearchRun, frames: Sequence[Frame], rank: int) -> None:
    """The individual of that rank in the last of the `frames`, above its parents."""
    member = birth_of([frame.snapshot for frame in frames], rank)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Individual {rank + 1}**, fitness {fitness_text(member.fitness)}")
        st.space("stretch")
        if st.button("Back to the charts", type="tertiary", icon=":material/close:"):
            run.picked = None
            st.rerun()
    step = f"{run.method.step_name} {member.step}"
    origin = f"Made in {step} by <b>{escape(member.operator)}</b>."
    if member.survivor_of is not None:
        origin = f"It has survived since before {step}. Its parents were not kept."
    elif not member.parents:
        origin = f"It has no parents. From {step}: <b>{escape(member.operator)}</b>."
    inherited = {formula for parent in member.parents for formula in parent.formulas}
    parts = [f"<p>{origin}</p>", _features(member, inherited if member.parents else None, "new")]
    for number, parent in enumerate(member.parents, start=1):
        parts.append(f"<p><b>Parent {number}</b>, fitness {fitness_text(parent.fitness)}</p>")
        parts.append(_features(parent, set(member.formulas), "not passed on"))
    st.html(f'<div class="ci-member">{"".join(parts)}</div>')


def fitness_text(value: float) -> str:
    return f"{value:,.1f}" if abs(value) >= 10 else f"{value:.3f}"


def _features(member: IndividualRecord, others: set[str] | None, mark: str) -> str:
    """Those that are not among the `others` get the `mark`."""
    items = "".join(
        f"<li><code>{escape(short_formula(formula))}</code>"
        f"{f' <i>{mark}</i>' * (others is not None and formula not in others)}</li>"
        for formula in member.formulas[:MAX_SUBSETS]
    )
    if len(member.formulas) > MAX_SUBSETS:
        items += f"<li>and {counted(len(member.formulas) - MAX_SUBSETS, 'more feature')}</li>"
    return f"<ul>{items or '<li>No features.</li>'}</ul>"


def _most_used_columns(snapshot: Snapshot) -> list[int]:
    interest = snapshot.attribute_shares.astype(float)
    interest[[column for subset in snapshot.subsets for column in subset]] += 1
    return sorted(np.argsort(-interest, kind="stable")[:MAX_COLUMNS].tolist())


def _colours(frames: Sequence[Frame]) -> Colours:
    """A subset keeps its colour for as long as the best individual has it."""
    colours: Colours = {}
    for subsets in (frame.snapshot.subsets for frame in frames if frame.improvements):
        colours = {subset: colours[subset] for subset in subsets if subset in colours}
        every = range(len(COLOURS))
        free = cycle([colour for colour in every if colour not in colours.values()] or every)
        colours |= {
            subset: next(free) for subset in dict.fromkeys(subsets) if subset not in colours
        }
    return colours


def _head(names: list[str]) -> str:
    slanted = (max(map(len, names)) + 1) * len(names) > MAX_LEVEL_LETTERS
    cells = "".join(f'<th title="{name}"><span>{name}</span></th>' for name in map(escape, names))
    return f'<tr class="{"slanted" * slanted}"><th></th>{cells}</tr>'


def _best_rows(snapshot: Snapshot, columns: list[int], colours: Colours, n_rows: int) -> str:
    rows = []
    for row, subset in enumerate((*snapshot.subsets, *[()] * n_rows)[:n_rows], start=1):
        on = f'<td class="on" style="background:{COLOURS[colours.get(subset, 0)]}"></td>'
        cells = "".join(on if column in subset else "<td></td>" for column in columns)
        rows.append(f'<tr class="{"vacant" * (not subset)}"><th>subset {row}</th>{cells}</tr>')
    return "".join(rows)


def _shares(shares: np.ndarray) -> str:
    bars = (
        f'<td title="{share:.0%}"><div style="height:{share:.0%}"></div></td>' for share in shares
    )
    return f'<tr class="shares"><th>used by</th>{"".join(bars)}</tr>'


def _row(member: IndividualRecord, columns: list[int], colours: Colours) -> list[int]:
    """For each column, a bit for each colour, and above them one for grey."""
    bits = dict.fromkeys(columns, 0)
    for subset in member.subsets:
        bit = 1 << colours.get(subset, len(COLOURS))
        for column in bits.keys() & subset:
            bits[column] |= bit
    return list(bits.values())
