"""The training rows as a search sees them, and the way back from expressions to features."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from cifeatures.data.attributes import MISSING, Codes, Discrete, Value, plain_value
from cifeatures.data.binning import discretise
from cifeatures.data.validation import Examples
from cifeatures.features.expressions import Expression
from cifeatures.features.feature import BOOLEAN, Feature, output_codes, tally_cells, unused_name
from cifeatures.features.representation import Representation


class Candidate(NamedTuple):
    """A feature as a search proposes it, before it has a name and counts."""

    expression: Expression
    evidence: float | None = None
    outputs: tuple[Value, ...] = BOOLEAN


@dataclass(frozen=True, eq=False)
class Problem:
    X: pd.DataFrame  # the user's columns, for methods that need the numbers themselves
    attributes: tuple[Discrete, ...]  # one a column
    codes: Codes  # (n_attributes, n_rows); MISSING where a cell is empty
    y: Codes  # (n_rows,): positions in `classes`
    classes: tuple[Value, ...]

    @classmethod
    def of(cls, examples: Examples) -> "Problem":
        X, y, classes = examples
        attributes = discretise(X, y)
        codes = np.stack([attribute.encode(X[attribute.name]) for attribute in attributes])
        return cls(X, attributes, codes, y, tuple(map(plain_value, classes)))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    def rows_over(self, attributes: Iterable[Discrete]) -> Codes:
        """The training rows' codes, with a column for each of `attributes`."""
        position = self._positions
        return np.column_stack(
            [
                self.codes[position[one]] if one in position else one.encode(self.X[one.name])
                for one in attributes
            ]
        )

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
        for expression, evidence, outputs in candidates:
            rows = self.rows_over(expression.inputs)
            column = output_codes(expression, rows)
            inputs = zip(expression.inputs, rows.T, strict=True)
            copies = {_partition(codes) for attribute, codes in inputs if attribute.name in kept}
            partition = _partition(column)
            if len(np.unique(column[column != MISSING])) < 2 or partition in partitions | copies:
                continue
            partitions.add(partition)
            name = unused_name(f"F{len(features) + 1}", self.names)
            cells, counts = tally_cells(rows, self.y, len(self.classes))
            features.append(
                Feature(name, expression, self.classes, cells, counts, outputs, evidence)
            )
        return Representation(kept, tuple(features))

    @cached_property
    def _positions(self) -> dict[Discrete, int]:
        return {attribute: position for position, attribute in enumerate(self.attributes)}


def _partition(codes: Codes) -> bytes:
    """The same for two columns exactly when they group the rows in the same way."""
    return pd.factorize(codes)[0].tobytes()
