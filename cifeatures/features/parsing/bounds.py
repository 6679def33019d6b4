"""`x >= 40` and `x < 40`, for a measurement.

A number right on a threshold belongs below it. So these tests cut at the float just under 40,
which is exact, and they print with the 40 that was typed.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf, nextafter

from cifeatures.data.attributes import Binned, Value, plain_value
from cifeatures.features.expressions import Is, Not

Bound = tuple[str, float]  # the sign and the number of a test such as x >= 40
CUT_UNDER = ("<", ">=")


def threshold_of(sign: str, number: float) -> float:
    return nextafter(number, -inf) if sign in CUT_UNDER else number


def cut_at(name: str, bounds: Collection[Bound]) -> Binned:
    """The column that has a threshold for each of these tests."""
    typed = {threshold_of(sign, number): number for sign, number in bounds}
    thresholds = tuple(sorted(typed))
    numbers = tuple(typed[threshold] for threshold in thresholds)
    return (
        Binned(name, thresholds) if numbers == thresholds else TypedCuts(name, thresholds, numbers)
    )


@dataclass(frozen=True)
class TypedCuts(Binned):
    """A column with some thresholds just under the `numbers` that they stand for."""

    numbers: tuple[float, ...]

    @property
    def labels(self) -> tuple[Value, ...]:
        pairs = zip(self.numbers, self.thresholds, strict=True)
        cuts = [(plain_value(number), threshold < number) for number, threshold in pairs]
        between = (
            f"{'[' if has_low else '('}{low}, {high}{')' if lacks_high else ']'}"
            for (low, has_low), (high, lacks_high) in pairwise(cuts)
        )
        (first, lacks_first), (last, has_last) = cuts[0], cuts[-1]
        lowest = f"< {first}" if lacks_first else f"<= {first}"
        return (lowest, *between, f">= {last}" if has_last else f"> {last}")


@dataclass(frozen=True)
class TypedRange(Is):
    """A test of such a column, which keeps its wording."""

    wording: str = field(default="", compare=False)

    def negated(self) -> Not:  # type: ignore[override]
        return Not(self)

    def __str__(self) -> str:
        return self.wording
