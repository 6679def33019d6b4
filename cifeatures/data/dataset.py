"""A table with a chosen target."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class Reading:
    """What a new file must share with the training file for its cells to mean the same."""

    missing: tuple[str, ...] | None = None  # the marks that a person gave, if any
    decimal: str | None = None  # settles a number such as 2.500; None if no number showed it
    units: Mapping[str, str | None] = field(default_factory=dict)  # absent: none; None: unknown
    columns: tuple[str, ...] = ()  # in order, if there was no header; "" for an empty one
    separator: str | None = None
    classes_as_written: bool = False  # not so if `cut` or `positive` made them
    mostly_empty: tuple[str, ...] = ()  # columns that may well have no value in a new file


@dataclass(frozen=True, eq=False)
class Dataset:
    """Attributes `X` and classes `y`, with what a person should know about how they were read.

    Attributes
    ----------
    X : DataFrame
    y : Series
    name : str
    set_aside : dict
        The columns that are not in `X`, each with the reason.
    notes : tuple of str
        What the reader guessed or changed.
    groups : Series or None
        Equal for rows that must stay on one side of a split.
    """

    X: pd.DataFrame
    y: pd.Series
    name: str
    set_aside: dict[str, str] = field(default_factory=dict)  # column -> why it is not in X
    notes: tuple[str, ...] = ()
    target_reason: str = ""  # completes "... is the target because"
    reading: Reading | None = None  # None unless it came from a file
    # Equal for rows of one subject, and named after that column; or, with no name, for copies.
    groups: pd.Series | None = None
    # The file lists every combination of its attributes once, as a truth table does. Some may
    # have had no class ("don't care"). Such a table defines its concept: nothing need be held out.
    is_exhaustive: bool = False

    def only(self, rows: NDArray[np.intp]) -> "Dataset":
        """The rows at these positions."""
        groups = None if self.groups is None else self.groups.iloc[rows]
        X, y = self.X.iloc[rows], self.y.iloc[rows]
        is_exhaustive = self.is_exhaustive and len(y) == len(self.y) and y.index.is_unique
        return replace(self, X=X, y=y, groups=groups, is_exhaustive=is_exhaustive)

    @property
    def target(self) -> str:
        return str(self.y.name)

    @property
    def target_is_numeric(self) -> bool:
        """Whether `y` holds measurements, which should be cut into classes before learning."""
        return self.y.dtype.kind in "iuf"  # classes are always categorical
