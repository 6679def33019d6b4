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

    Parameters
    ----------
    X : DataFrame
    y : Series
    name : str
    set_aside : dict, optional
        The columns that are not in `X`, each with the reason.
    notes : tuple of str, optional
        What the reader guessed or changed.
    target_reason : str, optional
        Completes "... is the target because".
    reading : Reading, optional
        How its file was read, if it came from one.
    groups : Series, optional
        Equal for rows that must stay on one side of a split: those of one subject, and then named
        after that column; or, with no name, copies.
    is_exhaustive : bool, default False
        Whether it lists every combination of its attributes once, as a truth table does. Some may
        have had no class ("don't care"). Such a table defines its concept: nothing is held out.

    Examples
    --------
    >>> table = pd.DataFrame({"dose": [1, 2], "healed": ["no", "yes"]})
    >>> Dataset(table[["dose"]], table["healed"], "trial").target
    'healed'
    """

    X: pd.DataFrame
    y: pd.Series
    name: str
    set_aside: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    target_reason: str = ""
    reading: Reading | None = None
    groups: pd.Series | None = None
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
