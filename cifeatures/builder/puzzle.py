"""A concept in disguise: a table that shows its answer only to someone who learns it.

Named values get random codes, but bits and values compared with `<` keep their order. Every number
runs from 0 to 100, with its thresholds at random places. Each set of values also occurs in an
irrelevant column, and more of those are added if need be, unless the recipe has none.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cifeatures.builder.recipe import Recipe, draw, kinds_of, look_alikes
from cifeatures.builder.structure import true_subsets
from cifeatures.data.attributes import Binned, Discrete, Nominal, Value
from cifeatures.data.simulations import with_label_noise
from cifeatures.features.expressions import Compare, Expression, Is, IsMissing
from cifeatures.features.notation import column_text, is_bit, value_text

SCALE = (np.arange(1001) / 10).tolist()  # of every numeric column


@dataclass(frozen=True, eq=False)
class Puzzle:
    table: pd.DataFrame
    answer: Expression  # over the table's own columns and values
    key: str  # for the teacher


def make_puzzle(recipe: Recipe) -> Puzzle:
    """Disguise a concept: columns get neutral names and values, in a random order.

    Parameters
    ----------
    recipe : Recipe

    Returns
    -------
    Puzzle
        A `table` of rows drawn afresh, the `answer` over its columns, and the teacher's `key`.

    Examples
    --------
    >>> list(make_puzzle(Recipe("rain and wind", n_irrelevant=1)).table)
    ['a1', 'a2', 'a3', 'class']
    """
    rng = np.random.default_rng(list(recipe.digest))
    relevant = recipe.expression.inputs
    # A set of values that only a relevant column had would single it out.
    n_irrelevant = recipe.n_irrelevant and max(recipe.n_irrelevant, len(kinds_of(relevant)))
    attributes = [*relevant, *look_alikes(relevant, n_irrelevant)]
    ordered = _ordered_values(recipe.expression)
    codes = {  # shared by columns with the same values, which the formula may compare
        attribute.labels: np.arange(attribute.n_levels)
        if is_bit(attribute) or attribute.labels in ordered
        else rng.permutation(attribute.n_levels)
        for attribute in kinds_of(relevant)
    }
    disguises: dict[str, Discrete] = {}
    for number, position in enumerate(rng.permutation(len(attributes)), start=1):
        attribute, name = attributes[position], f"a{number}"
        disguises[attribute.name] = (
            Nominal(name, tuple(codes[attribute.labels].tolist()))
            if isinstance(attribute, Nominal)
            else Binned(name, _random_thresholds(attribute.n_levels, rng))
        )
    answer = recipe.expression.with_tests(lambda test: _in_disguise(test, disguises))
    space = {
        disguise.name: range(disguise.n_levels) if isinstance(disguise, Nominal) else SCALE
        for disguise in disguises.values()
    }
    table = with_label_noise(draw(answer, space, recipe.n_rows, rng), recipe.noise, rng)
    return Puzzle(table, answer, _key(recipe, answer, disguises, table))


def _random_thresholds(n_ranges: int, rng: np.random.Generator) -> tuple[float, ...]:
    """Near to even, so that no range is rare."""
    places = np.arange(1, n_ranges) + rng.uniform(-0.3, 0.3, n_ranges - 1)
    return tuple((100 * places / n_ranges).round().tolist())


def _ordered_values(expression: Expression) -> set[tuple[Value, ...]]:
    comparisons = (test for test in expression.tests if isinstance(test, Compare))
    return {test.left.values for test in comparisons if "<" in test.operator}


def _in_disguise(test: Is | IsMissing | Compare, disguises: Mapping) -> Expression:
    """A disguise keeps each value's code, so only the attributes need replacing."""
    if isinstance(test, Compare):
        return Compare(disguises[test.left.name], test.operator, disguises[test.right.name])
    attribute = disguises[test.attribute.name]
    if isinstance(test, IsMissing):
        return IsMissing(attribute)
    return Is(attribute, test.codes, test.as_list)


def _key(
    recipe: Recipe, answer: Expression, disguises: Mapping[str, Discrete], table: pd.DataFrame
) -> str:
    relevant = {attribute.name for attribute in answer.inputs}
    irrelevant = [disguise.name for disguise in disguises.values() if disguise.name not in relevant]
    lines = [
        "Answer key",
        f"For the puzzle whose first row is {table[:1].to_csv(header=False, index=False).strip()}",
        "",
        f"The class is 1 where: {answer}",
        f"True subsets: {'; '.join(', '.join(subset) for subset in true_subsets(answer))}",
        f"Irrelevant: {', '.join(irrelevant) or 'none'}",
        f"Flipped labels: {round(recipe.noise * len(table)):,} of {len(table):,}",
        "",
        f"As you wrote it: {recipe.expression}",
    ]
    for attribute in recipe.expression.inputs:
        disguise = disguises[attribute.name]
        text = value_text if isinstance(attribute, Nominal) else str
        pairs = zip(attribute.labels, disguise.labels, strict=True)
        meanings = ", ".join(f"{text(old)} as {new}" for old, new in pairs)
        lines.append(f"  {column_text(attribute.name)} is {disguise.name}, with {meanings}")
    return "\n".join(lines) + "\n"
