"""A table with a chosen target."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True, eq=False)
class Dataset:
    """Attributes `X` and classes `y`, with what a person should know about how they were read."""

    X: pd.DataFrame
    y: pd.Series
    name: str
    set_aside: dict[str, str] = field(default_factory=dict)  # column -> why it is not in X
    notes: tuple[str, ...] = ()
    target_reason: str = ""  # completes "... is the target because"

    @property
    def target(self) -> str:
        return str(self.y.name)

    @property
    def target_is_numeric(self) -> bool:
        """Whether `y` holds measurements, which should be cut into classes before learning."""
        return self.y.dtype.kind in "iuf"  # classes are always categorical
