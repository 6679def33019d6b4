"""Joining expressions with "and", "or", parity or a count, each in its plainest form.

These fold constants, flatten nesting and merge the tests of one column. They never look at
what else their parts have in common: that is for pruning.py.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import sqrt

from cifeatures.data.attributes import Discrete, Nominal
from cifeatures.features.expressions import (
    And,
    Compare,
    Compound,
    Count,
    Expression,
    Is,
    Not,
    Or,
    XOfN,
)
from cifeatures.features.notation import is_bit, whole_range

TRUE, FALSE = And(()), Or(())


def constant(value: object) -> Expression:
    """TRUE or FALSE."""
    return TRUE if value else FALSE


def one_of(attribute: Discrete, levels: Iterable[int]) -> Expression:
    """A test of one attribute, or a constant if it has all its levels or none."""
    codes = frozenset(levels)
    return Is(attribute, codes) if 0 < len(codes) < attribute.n_levels else constant(codes)


def rebuilt(gate: Expression, parts: Sequence[Expression]) -> Expression:
    """A gate of the same kind over other parts."""
    match gate:
        case Not():
            return negation(parts[0])
        case And() | Or():
            return joined(type(gate), parts)
        case Count(_, counts):
            return count(parts, counts)
    return XOfN(tuple(_counted_parts(parts)[0]))


def negation(expression: Expression) -> Expression:
    """The opposite, with "not" pushed inside."""
    match expression:
        case And(parts) | Or(parts):
            return (Or if isinstance(expression, And) else And)(tuple(map(negation, parts)))
        case Count(parts, counts):
            return count(parts, frozenset(range(len(parts) + 1)) - counts)
    return expression.negated()


def joined(kind: type[And] | type[Or], parts: Iterable[Expression]) -> Expression:
    """An "and" or an "or"."""
    flat = [inner for part in parts for inner in (part.parts if isinstance(part, kind) else [part])]
    merged = []
    for part in _by_column(dict.fromkeys(flat)):
        if isinstance(part, list):
            merge = frozenset.intersection if kind is And else frozenset.union
            part = one_of(part[0].attribute, merge(*(test.codes for test in part)))
        if part == constant(kind is Or):
            return part
        merged += [part] * (part != constant(kind is And))
    return merged[0] if len(merged) == 1 else kind(tuple(merged))


def parity(parts: Iterable[Expression], odd: bool) -> Expression:
    """Negating a part only swaps odd and even, so each is written in its plainer form."""
    flat: list[Expression] = []
    for part in parts:
        if isinstance(part, Count) and part.wording in ("odd", "even"):
            flat, odd = [*flat, *part.parts], odd ^ (part.wording == "even")
        else:
            flat.append(part)
    plain = []
    for term in _by_column(part for part, n in Counter(flat).items() if n % 2):
        if isinstance(term, list):
            term = one_of(term[0].attribute, (level for level, n in _times(term).items() if n % 2))
        if term == TRUE or size(negation(term)) < size(term):
            term, odd = negation(term), not odd
        plain += [term] * (term != FALSE)
    if len(plain) > 1:
        return Count(tuple(plain), frozenset(range(odd, len(plain) + 1, 2)))
    return joined(Or, plain) if odd else negation(joined(Or, plain))


def count(parts: Sequence[Expression], counts: frozenset[int]) -> Expression:
    """That the number of parts that hold is one of `counts`."""
    if (wording := Count(tuple(parts), counts).wording) in ("odd", "even"):
        return parity(parts, odd=wording == "odd")
    merged, n_always = _counted_parts(parts)
    n, possible = len(merged), frozenset(range(len(merged) + 1))
    counts = frozenset(k - n_always for k in counts) & possible
    if n < len(parts):
        return count(merged, counts)
    if counts in (frozenset(), possible):
        return constant(counts)
    options: list[Expression] = []
    failing = [*map(negation, merged)], frozenset(n - k for k in counts)
    for counted, wanted in (merged, counts), failing:
        if wanted in ({n}, possible - {0}):
            return joined(And if wanted == {n} else Or, counted)
        options += [Count(tuple(counted), wanted), Not(Count(tuple(counted), possible - wanted))]
    return min(options, key=size)


def size(expression: Expression) -> tuple[float, float]:
    """How much there is to read, and then how awkwardly it is put. Names do not count."""
    match expression:
        case Is(Nominal(_, values) as attribute, codes) if not whole_range(attribute, codes):
            n_listed = min(len(codes), len(values) - len(codes))
            if is_bit(attribute):
                return 1, not values[min(codes)]
            return sqrt(n_listed), 1 if n_listed < len(codes) else 0.1 * (0 in codes)
        case Is(_, codes):
            return expression.n_tests, 0.1 * (0 in codes)
        case Not(part):
            length, awkwardness = size(part)
            return length + 0.5, awkwardness
        case Compound(parts):
            length, awkwardness = map(sum, zip((0, 0), *map(size, parts), strict=True))
            if isinstance(expression, Count) and expression.wording == "exactly":
                length += (len(expression.counts) - 1) / 2
            is_upper_limit = isinstance(expression, Count) and expression.wording == "at most"
            return length, awkwardness + is_upper_limit
    return expression.n_tests, isinstance(expression, Compare) and expression.operator == "!="


def _counted_parts(parts: Iterable[Expression]) -> tuple[list[Expression], int]:
    """Fewer parts, of which as many hold but for some number that always did."""
    merged: list[Expression] = []
    for part in _by_column(parts):
        if isinstance(part, list):  # one test for the levels that pass once, one for twice, ...
            times = _times(part).items()
            passing = ([level for level, n in times if n > k] for k in range(len(part)))
            merged += [one_of(part[0].attribute, levels) for levels in passing]
        else:
            merged.append(part)
    return [part for part in merged if part not in (TRUE, FALSE)], merged.count(TRUE)


def _by_column(parts: Iterable[Expression]) -> list[Expression | list[Is]]:
    """The parts in order, with the tests of one column gathered where the first one was."""
    gathered: list[Expression | list[Is]] = []
    tests: dict[str, list[Is]] = defaultdict(list)
    for part in parts:
        if not isinstance(part, Is):
            gathered.append(part)
            continue
        same = tests[part.attribute.name]
        gathered += [same] * (not same)
        same.append(part)
    return gathered


def _times(tests: Iterable[Is]) -> Counter[int]:
    """How many of the tests each level passes."""
    return Counter(level for test in tests for level in test.codes)
