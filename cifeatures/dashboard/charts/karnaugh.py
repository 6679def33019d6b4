"""A feature's cells laid out as a Karnaugh map, in which neighbours differ in one attribute."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from math import prod

import numpy as np

from cifeatures.dashboard.charts.tables import table_html
from cifeatures.dashboard.text import clipped
from cifeatures.data.attributes import Discrete, Value
from cifeatures.features.cells import find_cells
from cifeatures.features.feature import BOOLEAN, DiscreteFeature, Feature, cell_kinds, level_labels
from cifeatures.wording import counted

MAX_CELLS, MAX_SIDE, MAX_CLASSES_SHOWN = 256, 24, 4
MAX_CLASSES_IN_A_TIP, MAX_LABEL, MAX_NAME = 10, 30, 40


def mapped_inputs(feature: DiscreteFeature) -> tuple[Discrete, ...]:
    """The attributes that fit on one map. Each of the others has to be held at one value."""
    mapped: list[Discrete] = []
    for attribute in feature.inputs:
        n_cells = prod(len(feature.levels(axis)) for axis in (*mapped, attribute))
        if attribute.n_levels <= MAX_SIDE and n_cells <= MAX_CELLS:
            mapped.append(attribute)
    return tuple(mapped)


def whole_map(feature: Feature, colours: Mapping[Value, str]) -> str | None:
    """The map, if the feature has cells and they all fit on one."""
    if isinstance(feature, DiscreteFeature) and mapped_inputs(feature) == feature.inputs:
        return karnaugh_map(feature, {}, colours)
    return None


def gray_order(
    attributes: Sequence[Discrete],
    levels: Callable[[Discrete], Sequence[int]] = lambda attribute: range(attribute.n_levels),
) -> list[tuple[int, ...]]:
    """Every combination of codes, each differing from the one before in a single place."""
    if not attributes:
        return [()]
    rest = gray_order(attributes[1:], levels)
    codes = enumerate(levels(attributes[0]))
    return [(code, *tail) for turn, code in codes for tail in (rest[::-1] if turn % 2 else rest)]


def karnaugh_map(
    feature: DiscreteFeature,
    held: Mapping[str, int],
    colours: Mapping[Value, str],
    max_columns: int = MAX_CELLS,
) -> str:
    """An HTML table. `held` has a code for each attribute off the map.

    Half of the attributes run across, or fewer if that keeps it within `max_columns`.
    """
    mapped = mapped_inputs(feature)
    n_down = len(mapped) // 2
    while (
        n_down < len(mapped) - 1 and len(gray_order(mapped[n_down:], feature.levels)) > max_columns
    ):
        n_down += 1
    down, across = mapped[:n_down], mapped[n_down:]
    lines, columns = gray_order(down, feature.levels), gray_order(across, feature.levels)
    names = [attribute.name for attribute in mapped]
    places = [{**held, **dict(zip(names, a + b, strict=True))} for a in lines for b in columns]
    cells = np.array([[place[name] for name in feature.attributes] for place in places], np.int32)
    no_rows = np.zeros((1, len(feature.classes)), dtype=np.int64)
    counts = np.vstack([feature.seen_counts, no_rows])[find_cells(feature.seen_cells, cells)]
    outputs = feature.output_codes(cells)
    is_boolean = feature.outputs == BOOLEAN
    drawn = iter(
        cell_html(
            (*feature.outputs, "?")[output],  # a cell with a gap may not be settled
            dict(zip(feature.classes, n, strict=True)),
            colours,
            is_boolean,
        )
        for output, n in zip(outputs, counts.tolist(), strict=True)
    )

    rows = []
    for position, attribute in enumerate(across):
        values = "".join(_heading(attribute, column[position]) for column in columns)
        name = (
            f'<th class="name" colspan="{len(down) + 1}">{_label(attribute.name, MAX_NAME)} →</th>'
        )
        rows.append(name + values)
    if down:
        rows.append(
            "".join(
                f'<th class="name">{_label(attribute.name, MAX_NAME)} ↓</th>' for attribute in down
            )
        )
    for line in lines:
        values = "".join(
            _heading(attribute, code) for attribute, code in zip(down, line, strict=True)
        )
        rows.append(values + "<th></th>" + "".join(next(drawn) for _ in columns))
    return table_html(rows, "ci-map")


def cell_html(
    output: Value,
    counts: Mapping[Value, int],
    colours: Mapping[Value, str],
    marks_one: bool = True,
) -> str:
    """The output above the class counts, on a background shared out among the classes."""
    kind, total = cell_kinds(np.array([list(counts.values())]))[0], sum(counts.values())
    stripes, start = [], 0.0
    for label, count in counts.items():
        if count:
            stripes.append(f"{colours[label]}66 {start:.0%} {start + count / total:.0%}")
            start += count / total
    style = f"background:linear-gradient(90deg,{','.join(stripes)})" if stripes else ""
    shown = " : ".join(map(str, counts.values())) if len(counts) <= MAX_CLASSES_SHOWN else total
    mark = "one" if marks_one and output == 1 else ""
    present = [label for label, n in counts.items() if n]
    if len(present) > MAX_CLASSES_IN_A_TIP:
        present.sort(key=lambda label: -counts[label])
    lines = [
        f"class {clipped(label)}: {counted(counts[label], 'row')}"
        for label in present[:MAX_CLASSES_IN_A_TIP]
    ]
    if len(lines) < len(present):
        lines.append(f"and {len(present) - len(lines)} more")
    tip = "\n".join([kind, *lines])
    return (
        f'<td class="{kind}" style="{style}" title="{escape(tip)}">'
        f'<b class="{mark}">{_label(output)}</b><br>{shown}</td>'
    )


def _heading(attribute: Discrete, code: int) -> str:
    return f"<th>{_label(level_labels(attribute)[code])}</th>"


def _label(value: Value, limit: int = MAX_LABEL) -> str:
    return escape(clipped(value, limit))
