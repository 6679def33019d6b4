"""What every picture is drawn with. Users' text is escaped here, and stays text.

A picture is complete as a file: dark ink on white paper. A page that shows one may recolour the
ink and hide the paper, as `exports/templates/tables.css` does.
"""

import re
from collections.abc import Iterable
from html import escape
from unicodedata import east_asian_width
from urllib.parse import quote

from cifeatures.wording import printable

INK, FONT = "#1f2328", "Arial, Helvetica, 'Liberation Sans', sans-serif"  # of equal widths
MARGIN, LINE = 6, 1.2  # pixels, and font sizes from one line to the next
QUIET = 0.75  # the opacity of lesser text
_BREAK = re.compile(r" |(?<=\w)[_-](?=.)|(?<=[a-z])(?=[A-Z])")
# In font sizes, rounded up from Arial's. Any other letter is taken for 0.56, or 1 if it is wide.
_WIDTHS = {
    **dict.fromkeys("ijl'|", 0.23),
    **dict.fromkeys(" ftI.,:;!/\\[]", 0.28),
    **dict.fromkeys('r-(){}`"*', 0.35),
    **dict.fromkeys("cksvxyzJ", 0.5),
    **dict.fromkeys("<>=+~FTZ", 0.61),
    **dict.fromkeys("ABEKPSVXY&", 0.67),
    **dict.fromkeys("CDGHNOQRUw", 0.75),
    **dict.fromkeys("mM%", 0.87),
    **dict.fromkeys("W@…", 1.0),
}


def tag(name: str, *children: str, **attributes: object) -> str:
    """An element. In attributes' names _ stands for -, and those that are None are left out."""
    written = "".join(
        f' {key.strip("_").replace("_", "-")}="{_attribute(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(children)}</{name}>"


def rect(x: float, y: float, width: float, height: float, **style: object) -> str:
    return tag("rect", x=x, y=y, width=width, height=height, **style)


def tooltip(lines: Iterable[str]) -> str:
    return tag("title", "\n".join(escape(printable(line)) for line in lines))


def text(
    x: float,
    y: float,
    lines: str | list[str],
    size: float = 13,
    anchor: str | None = None,
    bold: bool = False,
    **style: object,
) -> str:
    """One line or several, whose middle is at the height `y`."""
    lines = [lines] if isinstance(lines, str) else lines
    first = y + size * (0.35 - LINE * (len(lines) - 1) / 2)
    style |= {"font_size": size, "text_anchor": anchor, "font_weight": "bold" if bold else None}
    return "".join(
        tag("text", escape(printable(line)), x=x, y=first + size * LINE * number, **style)
        for number, line in enumerate(lines)
    )


def text_width(line: str, size: float = 13, bold: bool = False) -> float:
    widths = (_WIDTHS.get(letter) or _unusual_width(letter) for letter in printable(line))
    return size * (1.1 if bold else 1) * sum(widths)


def wrapped(
    whole: str, width: float, max_lines: int = 2, size: float = 13, bold: bool = False
) -> list[str]:
    """Lines of at most `width`, broken between words if possible. … marks a cut."""
    lines: list[str] = []
    rest = whole[: int(max_lines * width)]
    while rest and len(lines) < max_lines:
        end, room = 0, width
        while end < len(rest) and (room := room - text_width(rest[end], size, bold)) > -0.01:
            end += 1
        if end < len(rest) and len(lines) == max_lines - 1:
            return [*lines, rest[: max(end - 2, 1)] + "…"]
        if end < len(rest):
            breaks = (match.end() for match in _BREAK.finditer(rest, 0, end + 1))
            end = max(breaks, default=max(end, 1))
        lines, rest = [*lines, rest[:end].rstrip()], rest[end:]
    return lines or [""]


def picture(
    body: Iterable[str],
    width: float,
    height: float,
    heading: str,
    notes: Iterable[str] = (),
    **attributes: object,
) -> str:
    """A whole file: the heading, `body` of that size below it, and then each of the notes."""
    title = wrapped(heading, width, 2, bold=True)
    top = 16 * len(title) + 6
    footnotes = [line for note in notes for line in wrapped(note, width, 3, 12)]
    foot = 14.4 * len(footnotes) + 6 * bool(footnotes)
    outer = round(width + 2 * MARGIN), round(top + height + foot + 2 * MARGIN)
    return tag(
        "svg",
        rect(-MARGIN, -MARGIN, *outer, fill="#fff", class_="paper"),
        text(0, top / 2 - 3, title, bold=True),
        tag("g", *body, transform=f"translate(0 {top})"),
        text(0, top + height + foot / 2 + 3, footnotes, 12, opacity=QUIET),
        xmlns="http://www.w3.org/2000/svg",
        width=outer[0],
        height=outer[1],
        viewBox=f"{-MARGIN} {-MARGIN} {outer[0]} {outer[1]}",
        class_="ci-picture",
        role="figure",
        aria_label=heading,
        fill=INK,
        font_family=FONT,
        **attributes,
    )


def data_url(svg: str) -> str:
    """The picture as an address, for a link or an image in a page that loads nothing."""
    return f"data:image/svg+xml,{quote(svg, safe=' =/:,')}"


def _attribute(value: object) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else escape(printable(str(value)))


def _unusual_width(letter: str) -> float:
    return 1 if east_asian_width(letter) in "WF" else 0.56 if letter.isascii() else 0.66
