"""From text to a syntax tree, or to an error that points at the place."""

import json
from functools import cache
from itertools import pairwise

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from cifeatures.data.attributes import Value, plain_value
from cifeatures.errors import DataError
from cifeatures.features.notation import KEYWORDS

MAX_LENGTH, MAX_DEPTH = 2000, 60
MAX_FEATURE_LENGTH = 200_000  # a search can write far more than a person types

Syntax = Tree[Token]

_GRAMMAR = r"""
?logic: formula | table | COUNT parts -> count
table: TABLE _OVER COLUMN (_COMMA COLUMN)*
?formula: term | term (_OR term)+ -> any
?term: factor | factor (_AND factor)+ -> all
?factor: nominal | NOT factor -> negation
    | _OPEN (formula | table) _CLOSE
    | (TRUE | FALSE) -> truth
    | (ODD | EVEN) parts -> tally
    | EXACTLY NUMBER (_OR NUMBER)* _OF parts -> tally
    | _AT (LEAST | MOST) NUMBER _OF parts -> tally
    | COLUMN (EQUAL | UNEQUAL | LESS | NO_MORE | MORE | NO_LESS) COLUMN -> comparison
    | COLUMN (LESS | NO_MORE | MORE | NO_LESS) signed -> threshold
    | signed (LESS | NO_MORE) COLUMN (LESS | NO_MORE) signed -> interval
    | COLUMN IS_MISSING -> gap
parts: _OPEN formula (_COMMA formula)* _CLOSE
?nominal: COLUMN -> bit
    | COLUMN (EQUAL | UNEQUAL) value -> member
    | COLUMN NOT? IN _OPEN_SET value (_COMMA value)* _CLOSE_SET -> member
?value: signed | (TEXT | TRUE | FALSE) -> literal
signed: MINUS? NUMBER -> literal

?sum: product | sum (PLUS | MINUS) product -> operation
?product: operand | product (TIMES | DIVIDED | REMAINDER) operand -> operation
?operand: COLUMN -> number
    | NUMBER -> literal
    | _OPEN MINUS NUMBER _CLOSE -> literal
    | _OPEN sum _CLOSE
    | _OPEN_SQUARE sum NO_MORE sum _CLOSE_SQUARE -> operation
    | _OPEN_SQUARE NOT? nominal _CLOSE_SQUARE -> indicator

COLUMN: /[^\W\d]\w*/ | /`(?:[^`]|``)*`/
IS_MISSING.2: /is\s+(?:not\s+)?missing\b/i  // one token, so that neither word is a keyword
NUMBER: /(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?/
TEXT: /"(?:[^"\\\x00-\x1f]|\\["\\\/bfnrt]|\\u[0-9a-fA-F]{4})*"/
%ignore /\s+/
"""
_SIGNS = {
    "EQUAL": "=",
    "UNEQUAL": "!=",
    "LESS": "<",
    "NO_MORE": "<=",
    "MORE": ">",
    "NO_LESS": ">=",
    "PLUS": "+",
    "MINUS": "-",
    "TIMES": "*",
    "DIVIDED": "/",
    "REMAINDER": "%",
    "_COMMA": ",",
    "_OPEN": "(",
    "_CLOSE": ")",
    "_OPEN_SET": "{",
    "_CLOSE_SET": "}",
    "_OPEN_SQUARE": "[",
    "_CLOSE_SQUARE": "]",
}
_DROPPED = ("and", "or", "at", "of", "over")  # lark leaves names that start with _ out of the tree
_WORDS = {word: "_" * (word in _DROPPED) + word.upper() for word in sorted(KEYWORDS)}
_WORDING = {
    "COLUMN": "a column",
    "NUMBER": "a number",
    "TEXT": "text in double quotes",
    "IS_MISSING": "'is missing'",
    **{name: f"'{word}'" for word, name in _WORDS.items()},
    **{name: f"'{sign}'" for name, sign in _SIGNS.items()},
    "$END": "the end",
}
_ADVICE = {  # by what stands at the error, or just before it
    ("xor", "^"): "For exclusive or, write odd(a, b).",
    ("&", "|", "!", "~"): "Write the words and, or and not.",
    ("==",): "One = is enough.",
    ("<", ">"): "Write the column first, as in x > 4, or a range, as in 1 < x <= 4.",
    ("is ",): "Write x = 3 for a value, or x is missing.",
    ('"', "'", "“", "\u2018"): 'Text goes between two straight double quotes, as in "red".',
    ("`",): "A name that opens with a backtick must close with one.",
}


class FormulaError(DataError):
    """`problem` was found at `position`, counted from 0, in the formula."""

    def __init__(self, problem: str, position: int = 0) -> None:
        super().__init__(problem, position)
        self.problem, self.position = problem, position

    def __str__(self) -> str:
        return f"At character {self.position + 1} of the formula: {self.problem}"

    def pointer(self, text: str, reach: int = 24) -> str:
        """Two lines: the text near the place, and a caret under it."""
        start = max(self.position - reach, 0)
        shown = "".join(c if c.isprintable() else " " for c in text[start : self.position + reach])
        lead = "…" * (start > 0)
        return f"{lead}{shown}\n{' ' * (len(lead) + self.position - start)}^"


def error_at(place: Syntax | Token, problem: str) -> FormulaError:
    token = place if isinstance(place, Token) else next(place.scan_values(lambda _: True))
    return FormulaError(problem, token.start_pos or 0)


def read_syntax(text: str, may_be_a_sum: bool, max_length: int = MAX_LENGTH) -> Syntax:
    if len(text) > max_length:
        problem = f"it has {len(text):,} characters, and the limit is {max_length:,}."
        raise FormulaError(problem, max_length)
    try:
        start = "sum" if may_be_a_sum and _is_sum(list(_parser().lex(text))) else "logic"
        syntax = _parser().parse(text, start)
    except UnexpectedCharacters as error:
        at = error.pos_in_stream or 0
        problem = f"{text[at]!r} cannot be read here.{_advice(text[at:])}"
        raise FormulaError(problem, at) from None
    except UnexpectedToken as error:
        raise _unexpected(text, error) from None
    _check_depth(syntax)
    return syntax


def column_name(token: Token) -> str:
    return token[1:-1].replace("``", "`") if token.startswith("`") else str(token)


def literal_value(literal: Syntax) -> Value:
    text = "".join(map(str, literal.children))
    if text.startswith('"'):
        return json.loads(text)
    return plain_value(float(text) if "." in text else json.loads(text.lower()))


def literal_number(literal: Syntax) -> float:
    return float("".join(map(str, literal.children)))


@cache
def _parser() -> Lark:
    signs = "".join(f'{name}: "{sign}"\n' for name, sign in _SIGNS.items())
    return Lark(
        f"{_GRAMMAR}{signs}%declare {' '.join(_WORDS.values())}\n",
        parser="lalr",
        lexer="basic",
        start=["logic", "sum"],
        lexer_callbacks={"COLUMN": lambda word: word.update(_WORDS.get(word.lower()))},
    )


def _is_sum(tokens: list[Token]) -> bool:
    """A minus is an operator only after an operand. Elsewhere it is a number's sign."""
    kinds = [token.type for token in tokens]
    subtracts = {("COLUMN", "MINUS"), ("NUMBER", "MINUS"), ("_CLOSE", "MINUS")}
    operators = {"PLUS", "TIMES", "DIVIDED", "REMAINDER", "_OPEN_SQUARE"}
    return bool(operators.intersection(kinds) or subtracts.intersection(pairwise(kinds)))


def _unexpected(text: str, error: UnexpectedToken) -> FormulaError:
    token, accepted = error.token, error.accepts
    at_end = token.type == "$END"
    at = len(text.rstrip()) if at_end else token.start_pos or 0
    options = [wording for name, wording in _WORDING.items() if name in accepted]
    if "ODD" in accepted:
        options = ["a column", "'not'", "'('", "a tally such as odd(a, b)"]
    expected = " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))
    found = "the formula ends" if at_end else f"found {str(token)[:30]!r}"
    advice = _advice(text[at:]) or _advice(text[:at].rstrip()[-1:] + text[at:])
    if token.lower() in KEYWORDS and "COLUMN" in accepted and token.type not in ("_AND", "_OR"):
        advice = f" A column of that name goes in backticks: `{token}`."
    return FormulaError(f"expected {expected}, but {found}.{advice}", at)


def _advice(rest: str) -> str:
    fitting = (advice for starts, advice in _ADVICE.items() if rest.lower().startswith(starts))
    return next((f" {advice}" for advice in fitting), "")


def _check_depth(syntax: Syntax) -> None:
    """Without recursion, which is what the limit protects."""
    level = [syntax]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
    if level:
        deepest = next(level[0].iter_subtrees())
        raise error_at(deepest, f"it is nested more than {MAX_DEPTH} deep. Write it more simply.")
