"""A scorecard as a picture: a line a term, shaded by how many points it can give."""

from collections.abc import Mapping

import pandas as pd

from cifeatures.palette import FEATURE, NEGATIVE, NEUTRAL, POSITIVE
from cifeatures.scorecard.card import Scorecard, Slope, Term, points_text
from cifeatures.svg import picture, rect, tag, text, text_width, tooltip, wrapped

MAX_CLASSES = 8  # with a column of points
MAX_LABEL, COLUMN = 300, 72  # pixels
STRONG = 2.5  # points that get the darkest shade


def card_svg(
    card: Scorecard,
    target: str,
    formulas: Mapping[str, str] | None = None,
    row: pd.DataFrame | None = None,
) -> str:
    """Draw a scorecard.

    Parameters
    ----------
    card : Scorecard
    target : str
    formulas : mapping, optional
        Of the constructed features, whose lines stand out.
    row : DataFrame, optional
        One row, whose own points are then added up.
    """
    formulas, table = formulas or {}, card.table(row).iloc[:, :MAX_CLASSES]
    columns = [None, *(term.column for term in card.terms), None]
    spans = [0, *(_n_steps(term) if row is None else 1 for term in card.terms), 1]
    if row is not None:
        table.loc["Total"] = table.sum()
    side = max(min(max(map(text_width, table.index)), MAX_LABEL) + 20, 280 - COLUMN)
    width = side + COLUMN * table.shape[1]

    shapes, y = [], 0.0
    if len(card.favoured) > 1:
        for place, label in enumerate(table.columns):
            head = wrapped(str(label), COLUMN - 4, 2, 12, True)
            shapes.append(text(side + COLUMN * (place + 0.5), 14, head, 12, "middle", True))
        y = 30
    for number, (name, points) in enumerate(table.iterrows()):
        lines, is_total = wrapped(str(name), side - 19, 3), number > len(card.terms)
        height = 8 + 15.6 * len(lines)
        parts = [
            rect(0, y, width, 1, fill=NEUTRAL, opacity=1 if is_total else 0.25),
            text(8, y + height / 2, lines, bold=is_total),
        ]
        if columns[number] in formulas:
            parts.append(rect(0, y + 2, 4, height - 3, fill=FEATURE))
        for place, own in enumerate(points):
            x, colour = side + COLUMN * place, POSITIVE if own > 0 else NEGATIVE
            shade = 0.57 * min(abs(own) * spans[number] / STRONG, 1) ** 0.7
            written = points_text(own) if own else "·"
            parts.append(rect(x + 1, y + 2, COLUMN - 2, height - 3, fill=colour, opacity=shade))
            parts.append(text(x + COLUMN - 7, y + height / 2, written, 13, "end", is_total))
        shapes.append(tag("g", tooltip([str(name)[:600]]), *parts, class_="term"))
        y += height

    heading = f"Points in favour of {target} = {card.favoured[0]}"
    notes = ["A total of 0 is an even chance, +1 is 73% and +2 is 88%."]
    if len(card.favoured) > 1:
        heading, notes = f"Points for each {target}", ["The highest total wins."]
    if len(card.favoured) > MAX_CLASSES:
        notes.append(f"The first {MAX_CLASSES} of {len(card.favoured)} classes.")
    notes += [f"{name}: {formulas[name]}" for name in card.tested_columns if name in formulas]
    least = f"min-width:{0.8 * width:.0f}px"  # on a narrow page it scrolls, to stay legible
    return picture(shapes, width, y, heading, notes, style=least)


def _n_steps(term: Term) -> float:
    """The most times that one row can get the points of this line."""
    slope = term.variable
    return (slope.high - slope.low) / term.step if isinstance(slope, Slope) else 1
