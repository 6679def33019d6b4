"""Proposing a parity of any length, by Gaussian elimination modulo 2.

A search by size cannot reach the parity of 9 attributes among 60. But each row is a linear equation
whose unknowns say which attributes are in the parity, and a few more rows than attributes determine
them. With noisy labels, many small sets of rows are tried in the hope that one is clean:
information-set decoding (Prange, 1962).
"""

from collections.abc import Iterator

from numpy.random import Generator

from cifeatures.bitsets import RowInt
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.conditions import Condition, Literal, join
from cifeatures.methods.constructor.fitness import Features
from cifeatures.methods.constructor.proposers.families import Request
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.constructor.targets import Target

N_SPARE_ROWS = 2  # so that the equations seldom leave an attribute open


def solved_parities(request: Request) -> Iterator[Features]:
    for target in request.targets:
        yield tuple(_best_solution(request.families.sample, target, request.rng))


def _best_solution(sample: StratifiedSample, target: Target, rng: Generator) -> Iterator[Condition]:
    """The parity that agrees best with the target among those that solve a set of rows."""
    firsts = zip(sample.first_questions, sample.attributes, strict=True)
    bits = [question for question, attribute in firsts if attribute.n_levels == 2]
    places = sample.places(sample.known(sample.incomplete), tuning.MAX_ROWS_PER_SIDE)
    if len(bits) not in tuning.ELIMINATION_BITS or len(bits) > len(places) - 20:
        return
    columns = [sample.answers[question] for question in bits] + [sample.all_rows]
    best, least_wrong = [], sample.n_rows
    for _ in range(1 + tuning.ELIMINATION_STEPS // len(bits) ** 2):
        chosen = rng.choice(places, len(columns) + N_SPARE_ROWS, replace=False).tolist()
        rows = sum(1 << place for place in chosen)
        members = _solve([column & rows for column in columns], target.yes & rows)
        wrong = target.yes
        for member in members:
            wrong ^= columns[member]
        if wrong.bit_count() < least_wrong:
            best, least_wrong = members, wrong.bit_count()
    literals = [Literal(sample, bits[member]) for member in best if member < len(bits)]
    if len(literals) > 1:
        yield target.oriented(join("parity", literals))


def _solve(columns: list[RowInt], wanted: RowInt) -> list[int]:
    """Columns whose XOR is `wanted`, or none if there are no such columns."""
    pivots: dict[int, tuple[RowInt, int]] = {}  # by highest bit: a sum, and its members as bits
    for position, rows in enumerate([*columns, wanted]):
        members = 1 << position
        while pivot := pivots.get(rows.bit_length()):
            rows, members = rows ^ pivot[0], members ^ pivot[1]
        if rows:
            pivots[rows.bit_length()] = rows, members
    return [] if rows else [i for i in range(len(columns)) if members >> i & 1]
