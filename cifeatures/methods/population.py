"""Records of individuals and their parents, in one form for all methods, for display.

They are computed only when they are read, and no search depends on them.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cifeatures.caching import cached
from cifeatures.features.arithmetic import Arithmetic
from cifeatures.features.expressions import Expression
from cifeatures.features.notation import column_text
from cifeatures.features.simplify import simplify
from cifeatures.methods.evolution import Generation

Subsets = tuple[tuple[int, ...], ...]  # for each feature, the positions of its columns
MAX_FORMULA = 400  # characters


@dataclass(frozen=True, eq=False)
class IndividualRecord:
    """One individual.

    Attributes
    ----------
    fitness : float
    subsets : tuple of tuple of int
    formulas : tuple of str
        One for each feature. A long one only names its columns.
    operator : str
        What made it.
    step : int
        When it was made.
    parents : tuple of IndividualRecord
        None, one or two. Their own parents are not kept.
    survivor_of : int or None
        If it only survived, its rank in the generation before. `story.birth_of` follows that back.
    """

    fitness: float
    subsets: Subsets
    describe: Callable[[], Iterable[str]]
    operator: str = "first population"
    step: int = 0
    parents: tuple["IndividualRecord", ...] = ()
    survivor_of: int | None = None

    @cached
    def formulas(self) -> tuple[str, ...]:
        return tuple(self.describe())


class PopulationRecord(NamedTuple):
    """A population. `member(0)` is the fittest, and `member(size - 1)` the least fit."""

    size: int
    member: Callable[[int], IndividualRecord]
    n_bytes: int  # roughly the memory that this record keeps alive


@dataclass(frozen=True, eq=False)
class Improvement:
    """A moment when the best so far changed. `gain` is in the units of the method's fitness."""

    after: IndividualRecord
    before: IndividualRecord | None = None
    gain: float = 0.0

    @property
    def added(self) -> list[str]:
        earlier = Counter(self.before.formulas if self.before else ())
        return list((Counter(self.after.formulas) - earlier).elements())

    @property
    def removed(self) -> list[str]:
        earlier = Counter(self.before.formulas if self.before else ())
        return list((earlier - Counter(self.after.formulas)).elements())


def record_population(
    generation: Generation,
    step: int,
    as_member: Callable[[Any, float], IndividualRecord],
    n_bytes: int,
) -> PopulationRecord:
    """For a generation of `evolve`. `as_member` takes an individual and its fitness."""

    def member(rank: int) -> IndividualRecord:
        record = as_member(generation.population[rank], float(generation.fitness[rank]))
        if (lineage := generation.lineage) is None:
            return replace(record, step=step)
        operator, (mother, father) = lineage.operators[rank], lineage.parents[rank].tolist()
        if operator is None:
            return replace(record, operator="survival", step=step, survivor_of=mother)
        places = (mother, father) if "crossover" in operator else (mother,)
        parents = (as_member(lineage.earlier[i], float(lineage.earlier_fitness[i])) for i in places)
        return replace(record, operator=operator, step=step, parents=tuple(parents))

    return PopulationRecord(len(generation.population), member, n_bytes)


def brief_formula(expression: Expression | Arithmetic) -> str:
    """Its formula if that is short enough to read at a glance, or else its columns."""
    text = str(simplify(expression) if isinstance(expression, Expression) else expression)
    if len(text) <= MAX_FORMULA:
        return text
    return f"long formula over {listing(attribute.name for attribute in expression.inputs)}"


def listing(names: Iterable[str]) -> str:
    return ", ".join(map(column_text, names))
