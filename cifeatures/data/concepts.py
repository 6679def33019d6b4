"""Concepts with a known answer: a rule over a space of rows, and the subsets that it combines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

import numpy as np
import pandas as pd

from cifeatures.data.attributes import Value

Subset = tuple[str, ...]
Rule = Callable[[pd.DataFrame], pd.Series]


@dataclass(frozen=True)
class Concept:
    """`rule` says which rows are positive; `answer` says the same for a person."""

    space: Mapping[str, Sequence[Value]]  # each attribute's values
    rule: Rule
    answer: str
    subsets: tuple[Subset, ...]

    def all_rows(self) -> pd.DataFrame:
        """Every combination of values, with its class (0 or 1) in a last column, `class`."""
        rows = pd.MultiIndex.from_product(list(self.space.values()), names=list(self.space))
        return self._labelled(rows.to_frame(index=False))

    def draw(self, n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
        """Rows drawn uniformly and independently, laid out as in `all_rows`."""
        rows = {name: rng.choice(np.array(values), n_rows) for name, values in self.space.items()}
        return self._labelled(pd.DataFrame(rows))

    def _labelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([rows, self.rule(rows).astype(int).rename("class")], axis="columns")


def span(first: int, last: int, prefix: str = "a") -> Subset:
    return tuple(f"{prefix}{number}" for number in range(first, last + 1))


def _bits(names: Subset) -> dict[str, tuple[Value, ...]]:
    return dict.fromkeys(names, (0, 1))


def _n_true(rows: pd.DataFrame, subset: Subset) -> pd.Series:
    return rows[list(subset)].sum(axis="columns")


def _odd(rows: pd.DataFrame, subset: Subset) -> pd.Series:
    return _n_true(rows, subset) % 2 == 1


def _odd_text(subset: Subset) -> str:
    return f"odd({', '.join(subset)})"


def parities(*subsets: Subset, n_attributes: int = 12) -> Concept:
    """Each subset has an odd number of ones."""
    return Concept(
        _bits(span(1, n_attributes)),
        lambda rows: reduce(and_, (_odd(rows, subset) for subset in subsets)),
        " and ".join(map(_odd_text, subsets)),
        subsets,
    )


def _cdp(i: int, j: int) -> Concept:
    first, second, third = span(i, 4), span((i + j) // 2, 8), span(j, 12)
    return Concept(
        _bits(span(1, 12)),
        lambda rows: _odd(rows, first) & (_odd(rows, second) | _odd(rows, third)),
        f"{_odd_text(first)} and ({_odd_text(second)} or {_odd_text(third)})",
        (first, second, third),
    )


def _parity_with_count(word: str, *counts: int) -> Concept:
    odd, counted, join = span(3, 6), span(7, 12), {"and": and_, "or": or_}[word]
    return Concept(
        _bits(span(1, 12)),
        lambda rows: join(_odd(rows, odd), _n_true(rows, counted).isin(counts)),
        f"{_odd_text(odd)} {word} exactly {' or '.join(map(str, counts))} "
        f"of ({', '.join(counted)})",
        (odd, counted),
    )


# Shafti and Pérez (2005), appendix A, in the order of their Tables 2 and 3.
PAPER_CONCEPTS = {
    "cp(4,9)": parities(span(4, 6), span(7, 9)),
    "cp(3,10)": parities(span(3, 6), span(7, 10)),
    "cp(2,11)": parities(span(2, 6), span(7, 11)),
    "cdp(3,11)": _cdp(3, 11),
    "cdp(2,10)": _cdp(2, 10),
    "cdp(1,9)": _cdp(1, 9),
    "P(3,6) and (2)": _parity_with_count("and", 2),
    "P(3,6) and (3)": _parity_with_count("and", 3),
    "P(3,6) and (2 or 3)": _parity_with_count("and", 2, 3),
    "P(3,6) or (2)": _parity_with_count("or", 2),
    "P(3,6) or (3)": _parity_with_count("or", 3),
    "P(3,6) or (2 or 3)": _parity_with_count("or", 2, 3),
    "(P4 and P4)-of-6": parities(span(1, 4), span(3, 6)),
    "(P6 and P6)-of-8": parities(span(1, 6), span(3, 8)),
    "(P3 and P3 and P3)-of-6": parities(span(1, 3), span(3, 5), span(4, 6)),
    "(P4 and P4 and P4)-of-6": parities(span(1, 4), span(2, 5), span(3, 6)),
    "(P4 and P4 and P4)-of-8": parities(span(1, 4), span(3, 6), span(5, 8)),
    "(P6 and P6 and P6)-of-8": parities(span(1, 6), span(2, 7), span(3, 8)),
}


def multiplexer(n_address_bits: int) -> Concept:
    """The address bits, read as a binary number, say which data bit is the class."""
    address, data = span(1, n_address_bits), span(0, 2**n_address_bits - 1, prefix="d")

    def addressed_bit(rows: pd.DataFrame) -> pd.Series:
        number = rows[list(address)].to_numpy() @ 2 ** np.arange(n_address_bits)[::-1]
        bit = rows[list(data)].to_numpy()[np.arange(len(rows)), number]
        return pd.Series(bit == 1, index=rows.index)

    answer = f"the bit among {data[0]} to {data[-1]} whose number {', '.join(address)} spell"
    subsets = tuple((*address, bit) for bit in data)
    return Concept(_bits(address + data), addressed_bit, answer, subsets)


def dnf(*terms: Subset, n_attributes: int) -> Concept:
    """At least one term has all its attributes true."""
    return Concept(
        _bits(span(1, n_attributes)),
        lambda rows: reduce(or_, (_n_true(rows, term) == len(term) for term in terms)),
        " or ".join(f"({' and '.join(term)})" for term in terms),
        terms,
    )


# Thrun and others (1991), "The MONK's problems": three rules about the same robots.
_ROBOTS = {
    "head": ("round", "square", "octagon"),
    "body": ("round", "square", "octagon"),
    "smiling": ("yes", "no"),
    "holding": ("sword", "balloon", "flag"),
    "jacket": ("red", "yellow", "green", "blue"),
    "tie": ("yes", "no"),
}
_FIRST_VALUES = {name: values[0] for name, values in _ROBOTS.items()}
_FIRST_VALUE_TESTS = ", ".join(f'{name} = "{value}"' for name, value in _FIRST_VALUES.items())

MONKS_1 = Concept(
    _ROBOTS,
    lambda rows: (rows["head"] == rows["body"]) | (rows["jacket"] == "red"),
    'head = body or jacket = "red"',
    (("head", "body"), ("jacket",)),
)
MONKS_2 = Concept(
    _ROBOTS,
    lambda rows: rows.eq(pd.Series(_FIRST_VALUES)).sum(axis="columns") == 2,
    f"exactly 2 of ({_FIRST_VALUE_TESTS})",
    (tuple(_ROBOTS),),
)
MONKS_3 = Concept(
    _ROBOTS,
    lambda rows: (
        ((rows["jacket"] == "green") & (rows["holding"] == "sword"))
        | ((rows["jacket"] != "blue") & (rows["body"] != "octagon"))
    ),
    '(jacket = "green" and holding = "sword") or (jacket != "blue" and body != "octagon")',
    (("holding", "jacket"), ("body", "jacket")),
)
