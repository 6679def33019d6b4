"""A table in a Markdown or LaTeX document. The text around it is passed over."""

import re
from collections.abc import Collection
from itertools import takewhile

from cifeatures.data.reading.cells import Cells, to_columns
from cifeatures.data.reading.formats.delimited import RULE
from cifeatures.data.reading.layout import find_table
from cifeatures.data.reading.source import head_of, lines_of

_UNDER_HEADER = re.compile(rb"(?m)^(?=.*\|)(.*+)\n(?=.*\|)(?=.*-)[-|: \t]++\r?\n")
_TABULAR = re.compile(rb"(?m)^[ \t]*+\\begin\{(?:tabular|array)\}.*")
_LATEX_RULES = re.compile(r"\\(hline|[a-z]+rule|cline\{[-\d]+\})")
_STYLED = re.compile(r"(?:\*\*|__|`|\$|\\text(?:bf|tt|it)\{)(.+?)(?:\*\*|__|`|\$|\})")


def read_markup(text: bytes, header: bool, expected: Collection[str]) -> Cells | None:
    """The first such table, if there is one."""
    head = head_of(text)
    if (found := _TABULAR.search(head)) and _is_outermost(head, found):
        body, _, after = text[found.end() :].decode().partition("\\end{")
        lines, separator = _LATEX_RULES.sub("", body).split("\\\\"), "&"
    elif (found := _UNDER_HEADER.search(head)) and _is_outermost(head, found):
        rest = lines_of(RULE.sub(b"", text[found.end() :]))
        below = takewhile(lambda line: "|" in line or line.isspace(), rest)
        lines = [line.strip().removeprefix("|") for line in (found[1].decode(), *below)]
        after, separator = "".join(rest), "|"
    else:
        return None
    rows = (re.split(rf"(?<!\\)[{separator}]", line) for line in lines)
    grid = to_columns([_plain(cell, separator) for cell in row] for row in rows)
    cells = find_table("markup", grid, header, expected)
    if separator in after:
        cells.notes.append("Read only the document's first table, up to the text that follows it.")
    return cells


def _is_outermost(head: bytes, found: re.Match[bytes]) -> bool:
    """Whether the table is in no quoted cell of another, and no row of it came earlier."""
    return head.count(b'"', 0, found.end()) % 2 == 0 and b"|" not in head[: found.start()]


def _plain(cell: str, separator: str) -> str:
    text = cell.strip().replace("\\" + separator, separator)
    return styled[1] if (styled := _STYLED.fullmatch(text)) else text
