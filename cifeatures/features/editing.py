"""A representation that a person is editing, with a record of how it differs from the search's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cifeatures.caching import cached
from cifeatures.data.attributes import Numeric, Value
from cifeatures.errors import DataError
from cifeatures.features.feature import DiscreteFeature, Feature
from cifeatures.features.representation import Representation
from cifeatures.features.tabulating import filled_table, with_outputs

MAX_NAME_LENGTH = 40


class Entry(NamedTuple):
    """A feature of a draft. It keeps its position when it is renamed or switched off."""

    feature: Any  # a Feature; every kind is a dataclass with an `expression`
    found: Any = None  # the search's feature that it started as, if any
    is_on: bool = True

    @property
    def is_as_found(self) -> bool:
        """Whether it computes what the search's feature did, whatever its name."""
        return self.found is not None and self.feature.expression is self.found.expression

    @property
    def edits(self) -> list[str]:
        name, found = self.feature.name, self.found
        if not self.is_on:
            return [f"{found.name} was switched off."] if found else []
        over = ", ".join(self.feature.attributes)
        if found is None:
            return [f"{name} was made by hand, over {over}."]
        edits = [f"{found.name} was renamed {name}."] if name != found.name else []
        if set(self.feature.attributes) != set(found.attributes):
            edits.append(f"{name} was given other attributes by hand: {over}.")
        elif not self.is_as_found:
            edits.append(f"The cells of {name} were changed by hand.")
        return edits


@dataclass(frozen=True, eq=False)
class Draft:
    """Each edit returns a new draft, so to undo one is to keep the draft before it.

    A draft is given only training rows, and so can fill a table from no others.
    """

    found: Representation
    X: pd.DataFrame = field(repr=False)
    y: pd.Series = field(repr=False)
    reserved: tuple[str, ...]  # names that no feature may take
    entries: tuple[Entry, ...]

    @classmethod
    def of(
        cls, found: Representation, X: pd.DataFrame, y: pd.Series, reserved: Sequence[str] = ()
    ) -> "Draft":
        """`reserved` names the user's further columns, such as those set aside."""
        names = (*X.columns, str(y.name), *reserved)
        return cls(found, X, y, names, tuple(Entry(feature, feature) for feature in found.features))

    @cached
    def representation(self) -> Representation:
        """Columns that the search dropped in favour of a feature return if it is changed or off."""
        features = tuple(entry.feature for entry in self.entries if entry.is_on)
        lost = [e.found for e in self.entries if e.found and not (e.is_on and e.is_as_found)]
        kept = self.found.kept
        if lost:
            wanted = {*kept, *(name for feature in lost for name in feature.attributes)}
            kept = tuple(name for name in self.X.columns if name in wanted or not features)
        edits = (edit for entry in self.entries for edit in entry.edits)
        return Representation(kept, features, (*self.found.edits, *edits))

    def computes_same_as(self, other: "Draft") -> bool:
        """Whether the two differ in names at most, and so must score alike."""
        mine, theirs = (
            [id(entry.feature.expression) for entry in draft.entries if entry.is_on]
            for draft in (self, other)
        )
        return mine == theirs

    def renamed(self, position: int, name: str) -> "Draft":
        name, feature = " ".join(name.split()), self.entries[position].feature
        if name == feature.name:
            return self
        if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
            raise DataError(f"A name needs 1 to {MAX_NAME_LENGTH} visible characters.")
        if name.casefold() in self._taken(but=position):
            raise DataError(f"A column or another feature is called {name!r}. Choose another name.")
        return self._with(position, feature=replace(feature, name=name))

    def switched(self, position: int, on: bool) -> "Draft":
        return self._with(position, is_on=on)

    def with_attributes(self, position: int, attributes: Sequence[str]) -> "Draft":
        """The feature as a table over other attributes, filled afresh from the training rows."""
        feature: Feature = self.entries[position].feature
        if set(attributes) == set(feature.attributes):
            return self
        known = [attribute for attribute in feature.inputs if not isinstance(attribute, Numeric)]
        table = filled_table(feature.name, list(dict.fromkeys(attributes)), self.X, self.y, known)
        return self._with(position, feature=table)

    def with_cells(self, position: int, outputs: Mapping[int, Value]) -> "Draft":
        """`outputs` gives new outputs by row of the feature's truth table."""
        feature, found, _ = self.entries[position]
        edited = with_outputs(feature, outputs)
        if edited is feature:
            return self
        if isinstance(found, DiscreteFeature) and _same_table(edited, found):
            edited = replace(found, name=feature.name)
        return self._with(position, feature=edited)

    def with_new_feature(self, attributes: Sequence[str]) -> "Draft":
        """A table over `attributes` joins the end, under the first free name of F1, F2, ..."""
        taken = self._taken() | {feature.name.casefold() for feature in self.found.features}
        name = next(f"F{n}" for n in count(len(self.entries) + 1) if f"f{n}" not in taken)
        table = filled_table(name, list(dict.fromkeys(attributes)), self.X, self.y)
        return replace(self, entries=(*self.entries, Entry(table)))

    def _with(self, position: int, **changes: Any) -> "Draft":
        entries = list(self.entries)
        entries[position] = entries[position]._replace(**changes)
        return replace(self, entries=tuple(entries))

    def _taken(self, but: int | None = None) -> set[str]:
        """Case is ignored, as it is by spreadsheets."""
        others = (e.feature.name for place, e in enumerate(self.entries) if place != but)
        return {name.casefold() for name in (*self.reserved, *others)}


def _same_table(feature: DiscreteFeature, other: DiscreteFeature) -> bool:
    is_alike = (feature.inputs, feature.outputs) == (other.inputs, other.outputs)
    return is_alike and np.array_equal(feature.cell_counts()[1], other.cell_counts()[1])
