"""Evaluates a printed formula on one row, written from docs/formulas.md and nothing else."""

import json
import operator
import re

TOKEN = re.compile(
    r'\s*(`(?:[^`]|``)*`|"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?|\w+|<=|>=|!=|[=<>(){},\[\]+*/%-])'
)
COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
COMPARISONS |= {">": operator.gt, ">=": operator.ge}


ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else 1.0,
    "%": lambda a, b: a % b if b else 0.0,
    "<=": lambda a, b: float(a <= b),
}


def held(number):
    return min(max(float(number), -1e38), 1e38)


def number_from(formula, row):
    """The output of a count or a sum."""
    assert not TOKEN.sub("", formula), formula
    reader = _Reader(TOKEN.findall(formula), row)
    result = reader.n_holding() if reader.take("count") else reader.sum()
    assert reader.tokens == [""], formula
    return result


def holds(formula, row):
    assert not TOKEN.sub("", formula), formula
    reader = _Reader(TOKEN.findall(formula), row)
    result = reader.formula()
    assert reader.tokens == [""], formula
    return result


class _Reader:
    def __init__(self, tokens, row):
        self.tokens, self.row = [*tokens, ""], row

    def take(self, *options):
        return self.tokens.pop(0) if self.tokens[0] in options else None

    def expect(self, token):
        assert self.take(token), (token, self.tokens)

    def several(self, read, separator):
        items = [read()]
        while self.take(separator):
            items.append(read())
        return items

    def bracketed(self, read, opening, closing):
        self.expect(opening)
        items = self.several(read, ",")
        self.expect(closing)
        return items

    def formula(self):
        return any(self.several(lambda: all(self.several(self.factor, "and")), "or"))

    def n_holding(self):
        return sum(self.bracketed(self.formula, "(", ")"))

    def factor(self):
        if self.take("not"):
            return not self.factor()
        if self.tokens[0] == "(":
            (inner,) = self.bracketed(self.formula, "(", ")")
            return inner
        if word := self.take("odd", "even"):
            return self.n_holding() % 2 == (word == "odd")
        if self.take("exactly"):
            counts = self.several(self.operand, "or")
            self.expect("of")
            return self.n_holding() in counts
        if self.take("at"):
            compare = {"least": operator.ge, "most": operator.le}[self.tokens.pop(0)]
            bound = self.operand()
            self.expect("of")
            return compare(self.n_holding(), bound)
        return self.test()

    def test(self):
        if self.tokens[1] == "is":  # the row names its empty columns under the key None
            self.row, row = {name: name for name in self.row}, self.row
            name, self.row = self.operand(), row
            self.expect("is")
            denied = bool(self.take("not"))
            self.expect("missing")
            return (name in row.get(None, ())) != denied
        left = self.operand()
        if self.tokens[0] in ("in", "not"):
            denied = bool(self.take("not"))
            self.expect("in")
            return (left in self.bracketed(self.operand, "{", "}")) != denied
        results = []
        while sign := self.take(*COMPARISONS):
            right = self.operand()
            results.append(COMPARISONS[sign](left, right))
            left = right
        assert results or left in (0, 1)
        return all(results) if results else left == 1

    def chain(self, read, signs):
        result = read()
        while sign := self.take(*signs):
            result = held(ARITHMETIC[sign](result, read()))
        return result

    def sum(self):
        return self.chain(lambda: self.chain(self.number, "*/%"), "+-")

    def number(self):
        if self.tokens[0] == "(":
            return self.bracketed(self.sum, "(", ")")[0]
        if not self.take("["):
            return held(self.operand())
        first, second = self.tokens[:2]
        is_test = first == "not" or (first != "[" and second in ("]", "=", "!=", "in", "not"))
        result = self.factor() if is_test else self.chain(self.sum, ["<="])
        self.expect("]")
        return float(result)

    def operand(self):
        token = self.tokens.pop(0)
        if token[0] == "`":
            return self.row[token[1:-1].replace("``", "`")]
        if token[0] in '"-0123456789' or token in ("true", "false"):
            return json.loads(token)
        return self.row[token]
