"""Small HTML pictures that several lessons share. They redraw faster than a chart would."""

from collections.abc import Mapping, Sequence
from html import escape

from cifeatures.data.attributes import Value
from cifeatures.evaluation.comparison import Score
from cifeatures.methods.mfe2ga.operators import Bits
from cifeatures.palette import NEGATIVE, POSITIVE


def panel(heading: str, *contents: str) -> str:
    return f"<section><header>{heading}</header>{''.join(contents)}</section>"


def side_by_side(*panels: str) -> str:
    return f'<div class="row">{"".join(panels)}</div>'


def figures(numbers: Mapping[str, object]) -> str:
    """Large numbers, each above what it counts."""
    items = "".join(f"<div><b>{number}</b>{what}</div>" for what, number in numbers.items())
    return f'<div class="figures">{items}</div>'


def tree_figures(score: Score, rows: str = "rows") -> str:
    return figures(
        {"nodes": score.classifier.n_nodes_, f"right on new {rows}": f"{score.accuracy:.0%}"}
    )


def pile(counts: Sequence[int]) -> str:
    """A dot for each row: rings for class 0, and discs for class 1."""
    rings = f'<i style="border-color:{NEGATIVE}"></i>' * counts[0]
    discs = f'<i style="border-color:{POSITIVE};background:{POSITIVE}"></i>' * counts[1]
    return f'<div class="pile">{rings}{discs}</div>'


def bars(rows: Mapping[str, Sequence[float] | None], longest: float, style: str) -> str:
    """A bar a row, stacked from its parts, and their total in `style`. None shows as a "?"."""
    lines = []
    for label, parts in rows.items():
        pieces = "".join(
            f'<i class="part{number}" style="width:{part / longest:.2%}"></i>'
            for number, part in enumerate(parts or ())
        )
        total = "?" if parts is None else format(sum(parts), style)
        lines.append(f"<span>{escape(label)}</span><div>{pieces}</div><b>{total}</b>")
    return f'<div class="bars">{"".join(lines)}</div>'


def swatch(number: int, meaning: str) -> str:
    """The key to one part of `bars`."""
    return f'<span class="swatch"><i class="part{number}"></i>{escape(meaning)}</span>'


def branches(counts: Mapping[Value, Sequence[int]]) -> str:
    """A box a branch, as wide as it has rows, and shared out between class 0 and class 1."""
    boxes = "".join(
        f'<span style="flex:{n_0 + n_1}" title="{n_0} of class 0, {n_1} of class 1">'
        f'<i style="background:linear-gradient(90deg,{NEGATIVE} {n_0 / (n_0 + n_1):.1%},'
        f'{POSITIVE} 0)"></i>{escape(str(value))}</span>'
        for value, (n_0, n_1) in counts.items()
    )
    return f'<div class="branches">{boxes}</div>'


def bit_grid(bits: Bits, names: Sequence[str], marked: Bits, style: str = "marked") -> str:
    """An individual: a row for each subset, with a 1 for each attribute in it."""
    rows = ["".join(f"<span>{escape(name)}</span>" for name in names)]
    rows += [
        "".join(
            f'<i class="{"on" * bit} {style * mark}">{bit}</i>'
            for bit, mark in zip(row, marks, strict=True)
        )
        for row, marks in zip(bits.astype(int).tolist(), marked.tolist(), strict=True)
    ]
    return f'<div class="bits" style="--n:{len(names)}">{"".join(rows)}</div>'


def columns(heights: Sequence[tuple[str, float | None, bool]], tallest: float, style: str) -> str:
    """Upright bars, each a label, a value or None if it is still hidden, and whether it is lit."""
    items = "".join(
        f'<div class="{"lit" * is_lit}"><small>{"?" if value is None else format(value, style)}'
        f'</small><i style="--share:{(value or 0) / tallest:.3f}"></i>'
        f"<span>{escape(label)}</span></div>"
        for label, value, is_lit in heights
    )
    return f'<div class="ci-scroll"><div class="columns">{items}</div></div>'
