"""The training rows as a search sees them, and the way back from expressions to features."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pandas as pd

from cifeatures.caching import cached
from cifeatures.data.attributes import MISSING, Codes, Discrete, Value, plain_value
from cifeatures.data.binning import discretise_and_encode
from cifeatures.data.validation import Examples
from cifeatures.features.arithmetic import Arithmetic
from cifeatures.features.cells import MAX_FULL_TABLE
from cifeatures.features.expressions import Expression
from cifeatures.features.feature import (
    BOOLEAN,
    DiscreteFeature,
    Feature,
    output_codes,
    tally_cells,
    unused_name,
)
from cifeatures.features.numeric import NumericFeature, numbers_over, output_numbers
from cifeatures.features.representation import Representation
from cifeatures.parallel.stopping import stoppable

MAX_TALLIED_NUMBERS = 50_000_000  # in all the features' records of the cells that training had


class Candidate(NamedTuple):
    """A feature as a search proposes it, before it has a name and counts."""

    expression: Expression | Arithmetic
    evidence: float | None = None
    outputs: tuple[Value, ...] = BOOLEAN


class Task(NamedTuple):
    """One target column."""

    name: str
    y: Codes  # (n_rows,): positions in `classes`, never MISSING
    classes: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Problem:
    X: pd.DataFrame  # the user's columns, for methods that need the numbers themselves
    attributes: tuple[Discrete, ...]  # one a column
    codes: Codes  # (n_attributes, n_rows); MISSING where a cell is empty
    y: Codes  # (n_rows,): positions in `classes`
    classes: tuple[Value, ...]
    target: str = "class"
    further_tasks: tuple[Task, ...] = ()

    @classmethod
    def of(cls, examples: Examples) -> "Problem":
        return cls.of_tasks({"class": examples})

    @classmethod
    def of_tasks(cls, examples: Mapping[str, Examples]) -> "Problem":
        """Several targets for the same rows. A numeric column gets the cuts of each."""
        X = next(iter(examples.values())).X
        tasks = [
            Task(name, y, tuple(map(plain_value, classes)))
            for name, (_, y, classes) in examples.items()
        ]
        attributes, codes = discretise_and_encode(X, [task.y for task in tasks])
        target, y, classes = tasks[0]
        return cls(X, attributes, codes, y, classes, target, tuple(tasks[1:]))

    @property
    def tasks(self) -> tuple[Task, ...]:
        """Every target. `y` and `classes` are the first one's."""
        return (Task(self.target, self.y, self.classes), *self.further_tasks)

    @cached
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    def sampled(self, max_rows: int, rng: np.random.Generator) -> "Problem":
        """Itself, or its first target on `max_rows` of its rows drawn at random."""
        if len(self.y) <= max_rows:
            return self
        rows = np.sort(rng.choice(len(self.y), max_rows, replace=False))
        X, codes = self.X.iloc[rows], self.codes.take(rows, axis=1)
        return replace(self, X=X, codes=codes, y=self.y[rows], further_tasks=())

    def rows_over(self, attributes: Iterable[Discrete]) -> Codes:
        """The training rows' codes, with a column for each of `attributes`."""
        position = self._positions
        lines = [
            self.codes[position[one]] if one in position else one.encode(self.X[one.name])
            for one in attributes
        ]
        return np.array(lines).T  # so that each column lies together in memory

    def represent(
        self, candidates: Iterable[Candidate], kept: Iterable[str] | None = None
    ) -> Representation:
        """Name the candidates F1, F2, ... in order, beside the `kept` columns (default: all).

        A candidate is dropped if, on the training rows, it is constant or only relabels an
        earlier candidate or one of its own attributes that is kept.
        """
        kept = self.names if kept is None else tuple(kept)
        features: list[Feature] = []
        partitions: set[bytes] = set()
        candidates = list(candidates)
        for expression, evidence, outputs in stoppable(candidates):
            column, *inputs = self._coded(expression)
            copies = zip(expression.inputs, inputs, strict=True)
            fingerprint = _order if isinstance(expression, Arithmetic) else _partition
            taken = {fingerprint(codes) for attribute, codes in copies if attribute.name in kept}
            partition = fingerprint(column)
            if _is_constant(column) or partition in partitions | taken:
                continue
            partitions.add(partition)
            name = unused_name(f"F{len(features) + 1}", self.names)
            if isinstance(expression, Arithmetic):
                features.append(
                    NumericFeature.of(name, expression, self.X, self.y, self.classes, evidence)
                )
            else:
                room = MAX_TALLIED_NUMBERS // len(candidates) // (len(inputs) + len(self.classes))
                rows, max_cells = np.array(inputs).T, max(room, MAX_FULL_TABLE)
                seen = tally_cells(rows, self.y, len(self.classes), max_cells)
                features.append(
                    DiscreteFeature(name, expression, self.classes, *seen, outputs, evidence)
                )
        return Representation(kept, tuple(features))

    def _coded(self, expression: Expression | Arithmetic) -> list[Codes]:
        """Codes for its output and then for each input. A number's code is its rank."""
        if isinstance(expression, Expression):
            rows = self.rows_over(expression.inputs)
            return [output_codes(expression, rows), *rows.T]
        numbers = numbers_over(expression.inputs, self.X)
        columns = [output_numbers(expression, expression.inputs, numbers), *numbers.T]
        return [pd.factorize(column, sort=True)[0].astype(np.int32) for column in columns]

    @cached
    def _positions(self) -> dict[Discrete, int]:
        return {attribute: position for position, attribute in enumerate(self.attributes)}


def _is_constant(codes: Codes) -> bool:
    return not ((codes != MISSING) & (codes != codes.max())).any()


def _partition(codes: Codes) -> bytes:
    """The same for two columns exactly when they group the rows in the same way."""
    return _digest(pd.factorize(codes)[0].astype(np.int32))


def _order(ranks: Codes) -> bytes:
    """The same for two columns exactly when they sort the rows alike, or in reverse."""
    reverse = np.where(ranks == MISSING, ranks, ranks.max() - ranks)
    return min(_digest(ranks), _digest(reverse))


def _digest(codes: Codes) -> bytes:
    return sha256(codes.tobytes()).digest()
