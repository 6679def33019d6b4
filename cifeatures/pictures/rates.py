"""A map of rates as a picture: bars if it has one axis, and otherwise a grid."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, product

import numpy as np
from numpy.typing import NDArray

from cifeatures.data.attributes import Value
from cifeatures.evaluation.axes import Axis
from cifeatures.evaluation.findings import describe_gaps, percent
from cifeatures.evaluation.rates import RateMap, axes_across
from cifeatures.features.notation import is_bit
from cifeatures.palette import FEATURE, NEUTRAL
from cifeatures.svg import INK, QUIET, picture, rect, tag, text, text_width, tooltip, wrapped
from cifeatures.wording import counted

MAX_SIDE, MIN_WIDTH = 84, 280  # pixels: of the labels on the left, and of a whole picture
MAX_NOTES, MAX_CLASSES_IN_A_TIP = 5, 10

Cell = tuple[int, ...]
Cells = NDArray[np.bool_]


def map_svg(rates: RateMap, colours: Mapping[Value, str], lit: Cells | None = None) -> str:
    """Draw a map.

    Parameters
    ----------
    rates : RateMap
    colours : mapping
        By class.
    lit : ndarray of bool, optional
        The cells that a followed row may be in, from `RateMap.cells_of`.
    """
    draw = _bars if len(rates.axes) == 1 else _grid
    shapes, width, height = draw(rates, colours, lit)
    facts = [f"{'Dashed: ' if draw is _bars else ''}{percent(rates.overall)} overall."]
    if rates.added is not None:
        facts.append(f"{'Ticks' if draw is _bars else '“If added”'}: the rate without interaction.")
    if rates.mark:
        facts.append(f"Outlined: {rates.mark}.")
    notes = [" ".join([*facts, describe_gaps(rates)]).strip(), *rates.notes[:MAX_NOTES]]
    return picture(shapes, width, height, f"How often {rates.outcome}", notes)


def _bars(
    rates: RateMap, colours: Mapping[Value, str], lit: Cells | None
) -> tuple[list[str], float, float]:
    (axis,) = rates.axes
    cells = [c for c in np.ndindex(rates.sizes.shape) if rates.sizes[c] or _has(lit, c)]
    if not axis.is_ordered and not axis.derive:
        cells.sort(key=rates.rate, reverse=True)
    side = min(max(map(text_width, axis.labels)), MAX_SIDE + 26) + 14
    rate_end = MIN_WIDTH - 12 - text_width(f"{max(rates.sizes.max(), 999):,}", 11)
    longest = rate_end - 44 - side
    top_rate = max(0.001, rates.overall, *(rates.rate(c, k) for c in cells for k in (False, True)))
    shapes = [
        text(0, 8, wrapped(axis.name, MIN_WIDTH - 44, 1, 12), 12, opacity=QUIET),
        text(MIN_WIDTH - 4, 8, "rows", 12, "end", opacity=QUIET),
    ]
    y, colour = 18.0, colours[rates.classes[rates.shown]]
    for cell in cells:
        label = wrapped(axis.labels[cell[0]], side - 14, 3)
        height, length = 12 + 15 * len(label), longest * rates.rate(cell) / top_rate
        middle, added = y + height / 2, longest * rates.rate(cell, added=True) / top_rate
        parts = [
            text(side - 8, middle, label, anchor="end"),
            rect(side, middle - 9, max(length, 1), 18, rx=2, fill=colour),
            text(rate_end, middle, _rate_text(rates, cell), 13, "end", bold=True),
            text(MIN_WIDTH - 4, middle, f"{rates.sizes[cell]:,}", 11, "end", opacity=QUIET),
        ]
        if rates.added is not None:
            parts.append(rect(side + added - 1.5, middle - 11, 3, 22))
        shapes.append(_cell(rates, cell, lit, parts, (0, y + 1, MIN_WIDTH, height - 2)))
        y += height
    line = f"M{side + longest * rates.overall / top_rate:.1f} 18V{y}"
    shapes.append(tag("path", d=line, stroke=NEUTRAL, stroke_width=1.5, stroke_dasharray="3 2"))
    return shapes, MIN_WIDTH, y


def _grid(
    rates: RateMap, colours: Mapping[Value, str], lit: Cells | None
) -> tuple[list[str], float, float]:
    outermost_first = np.argsort(rates.sizes.shape, kind="stable").tolist()
    across = [place for place in outermost_first if place in axes_across(rates.axes)]
    down = [place for place in outermost_first if place not in across]
    columns, lines = (_order([rates.axes[place] for place in side]) for side in (across, down))
    sides = [
        10 + min(max(text_width(axis.name, 12, True), *map(text_width, axis.labels)), MAX_SIDE)
        for axis in (rates.axes[place] for place in down)
    ]
    left = sum(sides)
    width = max((MIN_WIDTH + 40 - left) / len(columns), 78)
    height = 44 if rates.added is None and rates.outputs is None else 58
    names = [
        wrapped(rates.axes[p].name, w - 9, 3, 12, True) for p, w in zip(down, sides, strict=True)
    ]

    shapes, top = [], 0.0
    for depth, axis in enumerate(rates.axes[place] for place in across):
        name = wrapped(axis.name, width * len(columns), 2, 12, True)
        shapes.append(
            text(left + width * len(columns) / 2, top + 7 * len(name), name, 12, "middle", True)
        )
        runs = list(_runs(columns, depth))
        labels = [wrapped(axis.labels[level], n * width - 6, 3) for level, _, n in runs]
        room = 15 * max(map(len, labels)) + 6
        top += 14 * len(name) + room
        for label, (_, start, n) in zip(labels, runs, strict=True):
            x = left + start * width
            shapes.append(text(x + n * width / 2, top - room / 2, label, anchor="middle"))
            if depth < len(across) - 1:
                shapes.append(rect(x + 4, top - 3, n * width - 8, 1, fill=NEUTRAL))
    lift = max(15 * max(map(len, names)) + 4 - top, 0)  # a long name on the left needs more room
    shapes, top = [tag("g", *shapes, transform=f"translate(0 {lift})")], top + lift

    for depth, place in enumerate(down):
        right = sum(sides[: depth + 1]) - 8
        shapes.append(text(right, top - 3 - 7.2 * len(names[depth]), names[depth], 12, "end", True))
        for level, start, n in _runs(lines, depth):
            label = wrapped(rates.axes[place].labels[level], sides[depth] - 9, min(3 * n, 5))
            y = top + start * height
            shapes.append(text(right, y + n * height / 2, label, anchor="end"))
            if depth < len(down) - 1:
                shapes.append(rect(right + 4, y + 4, 1, n * height - 8, fill=NEUTRAL))

    for (i, line), (j, column) in product(enumerate(lines), enumerate(columns)):
        levels = dict(zip([*down, *across], line + column, strict=True))
        cell = tuple(levels[place] for place in sorted(levels))
        box = left + j * width + 2, top + i * height + 2, width - 4, height - 4
        shapes.append(_cell(rates, cell, lit, _tile(rates, cell, colours, *box), box))
    return shapes, left + width * len(columns), top + height * len(lines)


def _tile(
    rates: RateMap,
    cell: Cell,
    colours: Mapping[Value, str],
    x: float,
    y: float,
    width: float,
    height: float,
) -> list[str]:
    """The rate above its number of rows; below them, what adding up predicts or the output."""
    middle, n_rows, foot = x + width / 2, rates.sizes[cell], ""
    if not n_rows:
        outline = rect(x, y, width, height, fill="none", stroke=NEUTRAL, stroke_dasharray="2 3")
        return [outline, text(middle, y + height / 2, "no rows", 11, "middle", opacity=QUIET)]
    parts = [
        rect(x, y, width, min(height, 40) - 1, **_shade(rates, rates.rate(cell), colours)),
        text(middle, y + 14, percent(rates.rate(cell)), 16, "middle", bold=True),
        text(middle, y + 30, counted(n_rows, "row"), 11, "middle"),
    ]
    if rates.outputs is not None:
        foot = f"gives {rates.outputs[cell]}"
    if rates.added is not None:
        added = rates.rate(cell, added=True)
        parts.append(rect(x, y + 40, width, height - 40, **_shade(rates, added, colours)))
        foot = f"if added {added:.0%}"
    return [
        *parts,
        text(middle, y + 46.5, wrapped(foot, width, 1, 11) if foot else [], 11, "middle"),
    ]


def _shade(rates: RateMap, rate: float, colours: Mapping[Value, str]) -> dict[str, object]:
    """The class's colour above its overall rate, and the other's below."""
    if rate > rates.overall:
        colour, end = colours[rates.classes[rates.shown]], min(5 * rates.overall, 1)
    else:
        colour, end = colours[rates.classes[0]] if len(rates.classes) == 2 else NEUTRAL, 0
    strength = min(abs(rate - rates.overall) / (abs(end - rates.overall) or 1), 1)
    return {"fill": colour, "fill_opacity": 0.07 + 0.5 * strength}


def _cell(
    rates: RateMap,
    cell: Cell,
    lit: Cells | None,
    parts: list[str],
    box: tuple[float, float, float, float],
) -> str:
    """`parts`, with a tooltip and any outline."""
    counts = rates.counts[cell]
    present = np.argsort(-counts, kind="stable")[
        : min(np.count_nonzero(counts), MAX_CLASSES_IN_A_TIP)
    ]
    tip = [
        f"{axis.name}: {axis.labels[level]}" for axis, level in zip(rates.axes, cell, strict=True)
    ]
    tip += [f"{rates.target} {rates.classes[k]}: {counted(counts[k], 'row')}" for k in present]
    if _has(rates.marked, cell):
        parts.append(rect(*box, rx=3, fill="none", stroke=FEATURE, stroke_width=2.5))
    if lit is not None and lit[cell]:
        (x, y, width, height), dashes = box, "6 3" if lit.sum() > 1 else None
        ring = {"fill": "none", "stroke": INK, "stroke_width": 3, "stroke_dasharray": dashes}
        parts.append(rect(x - 2, y - 2, width + 4, height + 4, rx=4, **ring))
    kind, opacity = "cell" + " lit" * _has(lit, cell), None if lit is None or lit[cell] else 0.55
    return tag("g", tooltip(tip), *parts, class_=kind, opacity=opacity)


def _rate_text(rates: RateMap, cell: Cell) -> str:
    return percent(rates.rate(cell)) if rates.sizes[cell] else "–"


def _has(cells: Cells | None, cell: Cell) -> bool:
    return cells is not None and bool(cells[cell])


def _order(axes: Sequence[Axis]) -> list[Cell]:
    """Two bits go in Gray's order, as on a Karnaugh map, so that a parity is a chessboard."""
    if [len(axis.levels) for axis in axes if is_bit(axis.attribute)] == [2, 2] and len(axes) == 2:
        return [(0, 0), (0, 1), (1, 1), (1, 0)]
    return list(product(*(range(len(axis.levels)) for axis in axes)))


def _runs(order: Sequence[Cell], depth: int) -> Iterator[tuple[int, int, int]]:
    """The level, start and length of each stretch that shares a label of one axis."""
    for levels, run in groupby(range(len(order)), lambda place: order[place][: depth + 1]):
        places = list(run)
        yield levels[-1], places[0], len(places)
