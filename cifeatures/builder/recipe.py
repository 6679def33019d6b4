"""A formula and a few numbers, from which a sample is made.

Rows are drawn evenly and independently, so some may repeat. The irrelevant columns x1, x2, ... copy
the relevant ones' sets of values in turn. Noise flips exactly its share of the classes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count, cycle, islice
from math import floor, log10

import numpy as np
import pandas as pd

from cifeatures.builder.structure import true_subsets
from cifeatures.caching import cached
from cifeatures.data.attributes import Binned, Discrete, Nominal
from cifeatures.data.concepts import Concept
from cifeatures.data.reading import RawTable, make_dataset, read_table
from cifeatures.data.samples import Sample
from cifeatures.data.simulations import with_label_noise
from cifeatures.errors import DataError
from cifeatures.features.expressions import Expression
from cifeatures.features.gaps import gap_flag, tested_for_gaps, with_gap_flags
from cifeatures.features.parsing import parse_condition
from cifeatures.features.parsing.bounds import TypedCuts
from cifeatures.methods.settings import Setting

MAX_COLUMNS = 24
TRAINING_SHARE = 0.3
GAP_SHARE = 0.3  # of a column that the formula tests with `is missing`
N_STEPS = 1000  # a numeric column's range has at least this many values
LIMITS = (
    Setting(
        "n_irrelevant",
        "Irrelevant attributes",
        "Columns x1, x2, … that say nothing about the class.",
        0,
        40,
    ),
    Setting("n_rows", "Rows", "Each is drawn at random, so some may repeat.", 100, 10_000),
    Setting("noise", "Label noise", "The share of rows whose class is flipped.", 0.0, 0.4),
)


@dataclass(frozen=True)
class Recipe:
    """A table to generate from a concept. The same recipe always gives the same rows.

    Parameters
    ----------
    formula : str
        The class is 1 where it holds.
    n_irrelevant : int, default 8
        Further columns, which say nothing about the class.
    n_rows : int, default 1000
    noise : float, default 0
        The share of rows whose class is flipped.

    Examples
    --------
    >>> Recipe("odd(a, b)", n_irrelevant=1, n_rows=100).sample().read().columns
    ('a', 'b', 'x1', 'class')
    """

    formula: str
    n_irrelevant: int = 8
    n_rows: int = 1000
    noise: float = 0.0

    def __post_init__(self) -> None:
        for limit in LIMITS:
            limit.check(getattr(self, limit.name))

    @cached
    def expression(self) -> Expression:
        expression = parse_condition(self.formula)
        texts = (
            text for attribute in expression.inputs for text in (attribute.name, *attribute.labels)
        )
        if not all(str(text).isprintable() for text in texts):
            raise DataError("A name or value has a character that cannot be shown. Retype it.")
        if len(expression.inputs) > MAX_COLUMNS:
            raise DataError(
                f"The formula names {len(expression.inputs)} columns; the limit is {MAX_COLUMNS}."
            )
        if any(attribute.name.strip().lower() == "class" for attribute in expression.inputs):
            raise DataError("'class' is the name of the column to predict. Choose another name.")
        return expression

    @property
    def digest(self) -> bytes:
        parts = str(self.expression), self.n_irrelevant, self.n_rows, float(self.noise)
        return sha256(repr(parts).encode()).digest()

    def rows(self, rng: np.random.Generator) -> pd.DataFrame:
        """The formula's columns, the irrelevant ones, and `class`."""
        relevant = self.expression.inputs
        attributes = [*relevant, *look_alikes(relevant, self.n_irrelevant)]
        space = {attribute.name: possible_values(attribute) for attribute in attributes}
        return with_label_noise(draw(self.expression, space, self.n_rows, rng), self.noise, rng)

    def sample(self) -> "BuiltSample":
        subsets, answer = true_subsets(self.expression), str(self.expression)
        title = f"Built concept {answer if len(answer) <= 50 else answer[:49] + '…'}"
        title += f" with {self.noise:.0%} noise" * (self.noise > 0)
        key = f"built_{self.digest.hex()[:16]}"
        return BuiltSample(
            key, title, "Built", "", answer, subsets, TRAINING_SHARE, self.rows, self
        )


@dataclass(frozen=True)
class BuiltSample(Sample):
    generate: Callable[[np.random.Generator], pd.DataFrame] = field(compare=False)
    recipe: Recipe = field(compare=False)  # `key` stands for it, however it was spaced

    @property
    def file_name(self) -> str:
        return "built_concept.csv"

    def read(self) -> RawTable:
        """As any file is read, but refused if that changes what the formula says of a row."""
        content = self.as_csv()
        table = read_table(content, name=self.file_name, header=True, separator=",", missing=())
        drawn = self.generate(np.random.default_rng(0))
        X = make_dataset(table).X
        for attribute in self.recipe.expression.inputs:
            if (
                attribute.name not in X
                or (
                    attribute.encode(X[attribute.name]) != attribute.encode(drawn[attribute.name])
                ).any()
            ):
                raise DataError(
                    f"The column {attribute.name!r} would not read back from a file as it was "
                    "written. "
                    "Give it a plainer name, and values that differ by more than spacing or case."
                )
        return table


def look_alikes(relevant: Sequence[Discrete], n: int) -> list[Discrete]:
    """Columns x1, x2, ... with the values of the relevant ones, each set of values in turn."""
    taken = {attribute.name for attribute in relevant}
    names = (name for number in count(1) if (name := f"x{number}") not in taken)
    models = islice(cycle(kinds_of(relevant)), n)
    return [replace(model, name=name) for model, name in zip(models, names, strict=False)]


def kinds_of(attributes: Sequence[Discrete]) -> list[Discrete]:
    return list({attribute.labels: attribute for attribute in attributes}.values())


def possible_values(attribute: Discrete) -> list:
    """For a numeric column, round numbers from well below its thresholds to well above."""
    if isinstance(attribute, Nominal):
        return list(attribute.values)
    low, high = _span(attribute)
    digits = -floor(log10((high - low) / N_STEPS))
    return np.unique(np.linspace(low, high, 20 * N_STEPS).round(digits) + 0.0).tolist()


def draw(
    expression: Expression, space: dict, n_rows: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Rows drawn evenly from `space`, which has each column's values, and their class.

    The columns that are tested with `is missing` get gaps, and then so do the irrelevant ones.
    Other tests of a column go by the value that its gap hides.
    """
    names = {attribute.name for attribute in expression.inputs}
    tested = tested_for_gaps(expression)
    gappy = [name for name in space if name in tested or (tested and name not in names)]
    gaps = {name: rng.random(n_rows) < GAP_SHARE for name in gappy}

    def rule(rows: pd.DataFrame) -> pd.Series:
        codes = {
            attribute.name: attribute.encode(rows[attribute.name])
            for attribute in expression.inputs
        }
        codes |= {gap_flag(name).attribute.name: gaps[name].astype(np.int32) for name in tested}
        return pd.Series(with_gap_flags(expression).evaluate(codes))

    rows = Concept(space, rule, str(expression), ()).draw(n_rows, rng)
    for name, is_gap in gaps.items():
        rows[name] = rows[name].convert_dtypes().mask(is_gap)
    if rows["class"].nunique() == 1:
        outcome = "true" if rows["class"].iloc[0] else "false"
        raise DataError(
            f"The formula is {outcome} on all {n_rows:,} rows, so there is nothing to learn. "
            "Change it, or draw more rows if the other class is only rare."
        )
    return rows


def _span(attribute: Binned) -> tuple[float, float]:
    if not attribute.thresholds:
        return 0.0, 100.0
    cuts = sorted(
        set(attribute.numbers if isinstance(attribute, TypedCuts) else attribute.thresholds)
    )
    first, last = cuts[0], cuts[-1]
    margin = (last - first) / max(len(cuts) - 1, 1) or abs(first) or 1.0
    margin = max(margin, 1e-9)
    return max(first - margin, 0) if first > 0 else first - margin, last + margin
