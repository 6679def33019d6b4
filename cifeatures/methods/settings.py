"""A method's settings, described once for checking, for the dashboard and for the command line."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from cifeatures.errors import DataError


@dataclass(frozen=True)
class Setting:
    """One constructor parameter: either a number in a range, or one of some `choices`."""

    name: str
    label: str
    help: str
    low: float = 0  # an int here means that the setting is a whole number
    high: float = float("inf")
    choices: tuple[str, ...] = ()
    optional: bool = False  # None is allowed too
    advanced: bool = True
    slider: tuple[float, float, float] | None = None  # the dashboard's least, most and step

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)

    def check(self, value: Any) -> None:
        if value is None and self.optional:
            return
        if self.choices:
            valid, wanted = value in self.choices, "one of " + ", ".join(map(repr, self.choices))
        else:
            number = isinstance(value, Integral if self.whole else Real)
            valid = number and self.low <= value <= self.high
            limits = f"from {self.low:g} " + (f"to {self.high:g}" if self.high < 1e300 else "up")
            wanted = f"a {'whole ' * self.whole}number {limits}"
        if not valid:
            raise DataError(f"{self.name} must be {wanted}, not {value!r}.")
