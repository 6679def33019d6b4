"""The training rows as a search sees them, and the way back from expressions to features."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pandas as pd

from cifeatures.caching import cached
from cifeatures.data.attributes import MISSING, Codes, Discrete, Value, plain_value
from cifeatures.data.binning import discretise_and_encode
from cifeatures.data.validation import Examples
from cifeatures.errors import DataError
from cifeatures.features.arithmetic import Arithmetic
from cifeatures.features.cells import MAX_FULL_TABLE
from cifeatures.features.expressions import And, Compound, Count, Expression, Not, Table, XOfN
from cifeatures.features.feature import (
    BOOLEAN,
    DiscreteFeature,
    Feature,
    tally_cells,
    unused_name,
)
from cifeatures.features.gaps import settled_codes
from cifeatures.features.gates import joined, negation, rebuilt
from cifeatures.features.numeric import NumericFeature, numbers_over, output_numbers
from cifeatures.features.representation import Representation
from cifeatures.features.simplify import essential, simplify
from cifeatures.interactions.additive import AdditiveModel
from cifeatures.parallel.stopping import stoppable

MAX_TALLIED_NUMBERS = 50_000_000  # in all the features' records of the cells that training had


class Candidate(NamedTuple):
    """A feature as a search proposes it, before it has a name and counts."""

    expression: Expression | Arithmetic
    evidence: float | None = None
    outputs: tuple[Value, ...] = BOOLEAN  # of a table; a count has its own


class Task(NamedTuple):
    """One target column."""

    name: str
    y: Codes  # (n_rows,): positions in `classes`, never MISSING
    classes: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Problem:
    """The training rows, with every column encoded as a few discrete values."""

    X: pd.DataFrame  # the user's columns, for methods that need the numbers themselves
    attributes: tuple[Discrete, ...]  # one a column
    codes: Codes  # (n_attributes, n_rows); MISSING where a cell is empty
    y: Codes  # (n_rows,): positions in `classes`
    classes: tuple[Value, ...]
    target: str = "class"
    further_tasks: tuple[Task, ...] = ()
    # A search notes here each column that it passes over, wholly or in part, and why.
    left_out: dict[str, str] = field(default_factory=dict)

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

    @cached
    def additive_model(self) -> AdditiveModel:
        """Of the first target."""
        return AdditiveModel(self.X, self.y)

    @property
    def by_task(self) -> list["Problem"]:
        """A problem for each target that has something to tell apart."""
        return self._several if self.further_tasks else [self]

    @cached
    def _several(self) -> list["Problem"]:
        return [
            replace(self, target=name, y=y, classes=classes, further_tasks=())
            for name, y, classes in self.tasks
            if len(classes) > 1
        ]

    def positive_code(self, positive_class: Value) -> int:
        if positive_class not in self.classes:
            raise DataError(
                f"positive_class must be one of {self.classes}, not {positive_class!r}."
            )
        return self.classes.index(positive_class)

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
            self.codes[position[attribute]]
            if attribute in position
            else attribute.encode(self.X[attribute.name])
            for attribute in attributes
        ]
        return np.array(lines).T  # so that each column lies together in memory

    def represent(
        self, candidates: Iterable[Candidate], kept: Iterable[str] | None = None
    ) -> Representation:
        """Name the candidates F1, F2, ... in order, beside the `kept` columns (default: all).

        Each is made minimal first. It is dropped if, on the training rows, it is constant or only
        relabels an earlier candidate or one of its own attributes that is kept.
        """
        kept = self.names if kept is None else tuple(kept)
        features: list[Feature] = []
        partitions: set[bytes] = set()
        candidates = list(candidates)
        for expression, evidence, outputs in stoppable(candidates):
            expression = self._minimal(expression)
            outputs = expression.outputs if isinstance(expression, XOfN) else outputs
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
                seen = tally_cells(rows, self.y, len(self.classes), max_cells, gaps=True)
                features.append(
                    DiscreteFeature(name, expression, self.classes, *seen, outputs, evidence)
                )
        return Representation(kept, tuple(features), left_out=dict(self.left_out))

    def _minimal(self, expression: Expression | Arithmetic) -> Expression | Arithmetic:
        if isinstance(expression, Arithmetic):
            return expression
        if isinstance(expression, Table):  # its formula is found later, when it is read
            return essential(expression)
        exact = simplify(expression)
        plainer = self._without_needless_parities(exact)
        return exact if plainer == exact else simplify(plainer)

    def _without_needless_parities(self, expression: Expression) -> Expression:
        """Rewrite a parity or an exact count as an "and", if the training rows allow it.

        They do if only one pattern of its parts ever gives one of its outputs.
        """
        if not isinstance(expression, Compound | Not):
            return expression
        parts = [self._without_needless_parities(part) for part in expression.parts]
        if isinstance(expression, Count) and expression.wording in ("odd", "even", "exactly"):
            holds = np.array([settled_codes(part, self.rows_over(part.inputs)) for part in parts])
            holds = holds.compress((holds != MISSING).all(axis=0), axis=1)
            outputs = expression.by_count(holds.sum(axis=0))
            for wanted in (False, True):
                patterns = holds.compress(outputs == wanted, axis=1)
                if patterns.size and (patterns == patterns[:, :1]).all():  # a single pattern
                    pairs = zip(parts, patterns[:, 0], strict=True)
                    only = joined(And, (part if held else negation(part) for part, held in pairs))
                    return only if wanted else negation(only)
        return expression if parts == list(expression.parts) else rebuilt(expression, parts)

    def _coded(self, expression: Expression | Arithmetic) -> list[Codes]:
        """Codes for its output and then for each input. A number's code is its rank."""
        if isinstance(expression, Expression):
            rows = self.rows_over(expression.inputs)
            return [settled_codes(expression, rows), *rows.T]
        numbers = numbers_over(expression.inputs, self.X)
        columns = [output_numbers(expression, expression.inputs, numbers), *numbers.T]
        return [pd.factorize(column, sort=True)[0].astype(np.int32) for column in columns]

    @cached
    def _positions(self) -> dict[Discrete, int]:
        return {attribute: position for position, attribute in enumerate(self.attributes)}


def _is_constant(codes: Codes) -> bool:
    return not ((codes != MISSING) & (codes != codes.max())).any()


def _partition(codes: Codes) -> bytes:
    """The same for two columns exactly when they group the rows alike and miss the same ones."""
    return _digest(np.where(codes == MISSING, MISSING, pd.factorize(codes)[0]).astype(np.int32))


def _order(ranks: Codes) -> bytes:
    """The same for two columns exactly when they sort the rows alike, or in reverse."""
    reverse = np.where(ranks == MISSING, ranks, ranks.max() - ranks)
    return min(_digest(ranks), _digest(reverse))


def _digest(codes: Codes) -> bytes:
    return sha256(codes.tobytes()).digest()
