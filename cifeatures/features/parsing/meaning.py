"""From a syntax tree to an expression over attributes."""

from collections.abc import Iterable, Sequence
from operator import ge, gt, le, lt
from typing import Any

from lark import Token, Tree

from cifeatures.data.attributes import Binned, Discrete, Nominal, Numeric, Value
from cifeatures.features.arithmetic import Arithmetic, Constant, Indicator, Number, Operation
from cifeatures.features.expressions import (
    And,
    Compare,
    Count,
    Expression,
    Is,
    IsMissing,
    Not,
    Or,
    XOfN,
)
from cifeatures.features.notation import is_bit, value_text
from cifeatures.features.parsing.bounds import TypedCuts, TypedRange, threshold_of
from cifeatures.features.parsing.inference import infer_attributes
from cifeatures.features.parsing.syntax import (
    MAX_FEATURE_LENGTH,
    Syntax,
    column_name,
    error_at,
    literal_number,
    literal_value,
    read_syntax,
)

Attribute = Discrete | Numeric


def parse_feature(text: str, attributes: Sequence[Attribute]) -> Expression | Arithmetic:
    """Any formula that a feature prints, read back. Anything else raises `FormulaError`.

    Parameters
    ----------
    text : str
    attributes : sequence of attributes
        Those that it may name, such as a feature's `inputs`.

    Examples
    --------
    >>> print(parse_feature("[a] + [b]", parse_condition("a and b").inputs))
    [a] + [b]
    """
    return _Reader(attributes).read(
        read_syntax(text, may_be_a_sum=True, max_length=MAX_FEATURE_LENGTH)
    )


def parse_condition(text: str, attributes: Sequence[Attribute] | None = None) -> Expression:
    """A formula that is true or false. Anything else raises `FormulaError`.

    Parameters
    ----------
    text : str
    attributes : sequence of attributes, optional
        Those that it may name. By default they are inferred from it.

    Examples
    --------
    >>> parse_condition("odd(a, b) and age > 40").n_tests
    3
    """
    syntax = read_syntax(text, may_be_a_sum=False)
    if syntax.data == "count":
        problem = "count gives a number, not true or false. Try: at least 2 of (a, b, c)."
        raise error_at(syntax, problem)
    return _Reader(infer_attributes(syntax) if attributes is None else attributes).read(syntax)


class _Reader:
    """It has a method for each kind of node in the grammar, which takes the node's children."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self.attributes = {attribute.name: attribute for attribute in attributes}

    def read(self, syntax: Syntax) -> Any:
        if syntax.data == "literal":
            return Constant(literal_number(syntax))
        return getattr(self, f"_{syntax.data}")(*syntax.children)

    def _parts(self, *parts: Syntax) -> tuple[Expression, ...]:
        return tuple(map(self.read, parts))

    def _any(self, *parts: Syntax) -> Or:
        return Or(self._parts(*parts))

    def _all(self, *parts: Syntax) -> And:
        return And(self._parts(*parts))

    def _negation(self, _: Token, part: Syntax) -> Expression:
        inner = self.read(part)
        return inner.negated() if isinstance(inner, Is | Not) else Not(inner)

    def _count(self, _: Token, parts: Syntax) -> XOfN:
        return XOfN(self.read(parts))

    def _table(self, word: Token, *_: Token) -> None:
        raise error_at(word, "'table over' does not say which cells are true. Write them out.")

    def _truth(self, word: Token) -> Is:
        for attribute in self.attributes.values():
            if not isinstance(attribute, Numeric):
                return Is(attribute, frozenset(range(attribute.n_levels * (word.type == "TRUE"))))
        raise error_at(word, "a formula needs at least one column, as in: a and not b.")

    def _tally(self, word: Token, *rest: Any) -> Count:
        parts = self.read(rest[-1])
        possible = range(len(parts) + 1)
        for number in rest[:-1]:
            if not number.isdigit() or int(number) not in possible:
                raise error_at(number, f"expected a whole number from 0 to {len(parts)}.")
        named = [int(number) for number in rest[:-1]]
        counts = {
            "ODD": possible[1::2],
            "EVEN": possible[::2],
            "EXACTLY": named,
            "LEAST": possible[min(named, default=0) :],
            "MOST": possible[: max(named, default=0) + 1],
        }
        return Count(parts, frozenset(counts[word.type]))

    def _bit(self, column: Token) -> Is:
        attribute = self._nominal(column)
        if not is_bit(attribute):
            example = f"{column} = {_some(attribute.values[:1])}"
            raise error_at(
                column, f"{column} is not just 0 or 1, so write a test, as in {example}."
            )
        return Is(attribute, frozenset({attribute.values.index(1)}))

    def _member(self, column: Token, sign: Token, *rest: Any) -> Is:
        attribute, codes = self._nominal(column), set()
        for literal in rest[sign.type == "NOT" :]:
            if (value := literal_value(literal)) not in attribute.values:
                raise error_at(literal, f"expected a value of {column}: {_some(attribute.values)}.")
            codes.add(attribute.values.index(value))
        test = Is(attribute, frozenset(codes), as_list=True)
        return test.negated() if sign.type in ("UNEQUAL", "NOT") else test

    def _comparison(self, left: Token, sign: Token, right: Token) -> Compare:
        first, second = self._nominal(left), self._nominal(right)
        if first is second:
            raise error_at(right, "a column is compared with itself. Name another.")
        if sign not in ("=", "!=") and any(
            isinstance(value, str) for value in first.values + second.values
        ):
            raise error_at(sign, "text has no order, so expected '=' or '!='.")
        if ">" in sign:
            return Compare(second, sign.replace(">", "<"), first)
        return Compare(first, str(sign), second)

    def _gap(self, column: Token, words: Token) -> Expression:
        test = IsMissing(self._find(column))
        return Not(test) if "not" in words.lower() else test

    def _threshold(self, column: Token, sign: str, limit: Syntax) -> Is:
        attribute, number = self._find(column), literal_number(limit)
        if isinstance(attribute, Nominal) and str not in map(type, attribute.values):
            passes, bound = {"<": lt, "<=": le, ">": gt, ">=": ge}[sign], literal_value(limit)
            values = enumerate(attribute.values)
            return Is(attribute, frozenset(code for code, value in values if passes(value, bound)))
        if not isinstance(attribute, Binned):
            raise error_at(column, f"{column} is not a column that is cut at thresholds.")
        if (threshold := threshold_of(sign, number)) not in attribute.thresholds:
            known = _some(attribute.thresholds)
            raise error_at(limit, f"expected <= or > one of the thresholds of {column}: {known}.")
        below = Is(attribute, frozenset(range(attribute.thresholds.index(threshold) + 1)))
        return _as_typed(below.negated() if ">" in sign else below, column, sign, limit)

    def _interval(self, low: Syntax, less: Token, column: Token, sign: Token, high: Syntax) -> Is:
        above = self._threshold(column, less.replace("<", ">"), low)
        if not (codes := above.codes & self._threshold(column, sign, high).codes):
            raise error_at(high, "expected a number above the one that the range starts at.")
        return _as_typed(Is(above.attribute, codes), low, less, column, sign, high)

    def _operation(self, left: Syntax, sign: Token, right: Syntax) -> Operation:
        return Operation(self.read(left), str(sign), self.read(right))

    def _number(self, column: Token) -> Number:
        attribute = self._find(column)
        if isinstance(attribute, Nominal):
            example = f"[{column} = {_some(attribute.values[:1])}]"
            raise error_at(column, f"{column} is nominal, so write a test, as in {example}.")
        return Number(Numeric(attribute.name))

    def _indicator(self, *children: Any) -> Indicator:
        test = self.read(children[-1])
        return Indicator(test.attribute, (test.negated() if children[1:] else test).codes)

    def _nominal(self, column: Token) -> Nominal:
        if not isinstance(attribute := self._find(column), Nominal):
            raise error_at(column, f"{column} holds measurements, so test it at a threshold.")
        return attribute

    def _find(self, column: Token) -> Attribute:
        if (name := column_name(column)) not in self.attributes:
            known = _some(self.attributes)
            raise error_at(column, f"there is no column {name!r}. The columns are {known}.")
        return self.attributes[name]


def _as_typed(test: Is, *parts: Syntax | str) -> Is:
    if not isinstance(test.attribute, TypedCuts):
        return test
    words = (value_text(literal_value(part)) if isinstance(part, Tree) else part for part in parts)
    return TypedRange(test.attribute, test.codes, wording=" ".join(words))


def _some(values: Iterable[Value], limit: int = 12) -> str:
    texts = [value_text(value) for value in values]
    return ", ".join(texts[:limit] + ["…"] * (len(texts) > limit))
