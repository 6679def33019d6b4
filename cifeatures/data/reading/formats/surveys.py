"""Survey exports, whose headers take two or three rows."""

import re
from collections import Counter

import pyarrow as pa

from cifeatures.data.reading.cells import Cells, Declared, Grid, Row, is_empty, rows_of, texts_of
from cifeatures.data.values import fold, is_number
from cifeatures.wording import listed

_ID = re.compile(r"respon(se|dent) ?id", re.IGNORECASE)
_RECORD = re.compile(  # what Qualtrics and SurveyMonkey note about each response
    r"(start|end|recorded) ?date|status|ip ?address|progress|duration \(in seconds\)|finished"
    r"|(recipient)?(first ?name|last ?name|email( ?address)?)|external(data)?reference|responseset"
    r"|location(latitude|longitude|accuracy)|distributionchannel|userlanguage|collector ?id"
    r"|custom data( \d+)?|q_\w+",
    re.IGNORECASE,
)
_ONE_ANSWER = ("", "Response", "Open-Ended Response")  # under a question that has one column


def read_survey(format: str, grid: Grid, start: int) -> Cells | None:
    """None unless the header in row `start` goes on below, as Qualtrics' and SurveyMonkey's do."""
    if len(grid[0]) < start + 3:
        return None
    grid = [column[start:] for column in grid] if start else grid
    while len(grid) > 1 and is_empty(grid[-1]):
        grid = grid[:-1]  # the lines end in a separator
    first, second, third = rows_of(grid, 0, 3)
    has_imports = "ImportId" in third[0]
    notes = []
    if has_imports or _is_qualtrics(first, second) or _has_questions(first, second, grid):
        # The oldest exports call their own columns V1, V2, ...
        pairs = list(zip(first, second, strict=True))
        names = [text if re.fullmatch(r"V\d+", name) else name for name, text in pairs]
        questions = [re.sub(r"_\d+$", "", name) for name in names]
        asked = (f"{name} is {text[:80]!r}" for name, text in pairs if name[1:2].isdigit())
        if told := listed(question for question in asked if question[0] != "V"):
            notes.append(f"The second row has the questions: {told}.")
    elif _has_options(first, second, grid):
        questions = []
        for name in first:
            questions.append(name or questions[-1])
        pairs = list(zip(questions, second, strict=True))
        names = [name if part in _ONE_ANSWER else f"{name} - {part}" for name, part in pairs]
    else:
        return None
    columns, n_parts = [column[2 + has_imports :] for column in grid], Counter(questions)
    declared = {}
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        if _ID.fullmatch(name) or _RECORD.fullmatch(name):
            declared[place] = Declared(reason="id" if _ID.fullmatch(name) else "not an answer")
        elif n_parts[questions[place]] > 1 and _is_tick(column):
            declared[place] = Declared("tick")
    notes.insert(0, f"Read the first {2 + has_imports} rows as a survey's header.")
    return Cells(format, names, columns, declared, header=True, has_points=False, notes=notes)


def _is_tick(column: pa.ChunkedArray) -> bool:
    """One answer, and otherwise nothing; or -99, Qualtrics' mark for a question that was seen."""
    texts = {fold(text) for text in column.unique()[:20].to_pylist()}
    return len(texts - {"", "-99"}) == 1 < len(texts)


def _is_qualtrics(first: Row, second: Row) -> bool:
    """Its workbooks, and its older files, have no row of import ids."""
    own = {("ResponseId", "Response ID"), ("StartDate", "Start Date"), ("V1", "ResponseID")}
    return not own.isdisjoint(zip(first, second, strict=True))


def _has_questions(first: Row, second: Row, grid: Grid) -> bool:
    """Whether the second row puts in words what the first abbreviates, unlike any row below."""
    pairs = zip(first, second, strict=True)
    is_worded = [t[1:].endswith("?") or (" " in t and re.match(r"Q\d", n)) for n, t in pairs]
    if not any(is_worded) or not all((*first, *second)) or len(grid[0]) < 10:
        return False
    for name, text, worded, column in zip(first, second, is_worded, grid, strict=True):
        below = texts_of(column[2:200])
        if {name, text} & below or is_number(text) or (worded and any("?" in t[1:] for t in below)):
            return False
    return any(2 * len(texts_of(column[:200])) <= len(column[:200]) for column in grid)


def _has_options(first: Row, second: Row, grid: Grid) -> bool:
    """Whether the second row says "Response" under questions, or names the columns of one."""
    if not first[0] or sum(map(bool, first)) < 2 or not all(map(max, first, second)):
        return False
    if not second[0] and not all(first) and not all(map(is_number, filter(None, second))):
        return True
    unnamed = (column[1:] for name, column in zip(first, grid, strict=True) if not name)
    if any(_is_tick(column) and not is_empty(column[1:]) for column in unnamed):
        return True  # a tick box with no question of its own
    marked = [place for place, part in enumerate(second) if part in _ONE_ANSWER[1:]]
    return bool(marked) and all(second[i] not in texts_of(grid[i][2:]) for i in marked)
