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

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(map(repr, self.choices))
        limits = f"from {self.low:g} " + (f"to {self.high:g}" if self.high < 1e300 else "up")
        return f"a {'whole ' * self.whole}number {limits}"

    def check(self, value: Any) -> None:
        if value is None and self.optional:
            return
        if self.choices:
            valid = value in self.choices
        else:
            number = isinstance(value, Integral if self.whole else Real)
            valid = number and self.low <= value <= self.high
        if not valid:
            raise DataError(f"{self.name} must be {self.allowed}, not {value!r}.")


# What the genetic methods share. Each replaces the help or the slider where its own differ.
POPULATION = Setting(
    "population_size",
    "Population",
    "How many individuals each generation has. More explore more, and take longer.",
    low=2,
    high=10_000,
    advanced=False,
)
GENERATION_LIMIT = Setting(
    "max_generations",
    "Generation limit",
    "The search stops after breeding this many generations.",
    advanced=False,
)
PATIENCE = Setting(
    "patience",
    "Patience",
    "The search stops when the best fitness has not changed for this many generations.",
    low=1,
    advanced=False,
    slider=(1, 100, 1),
)
MUTATION_RATE = Setting(
    "mutation_rate",
    "Mutation rate",
    "The chance that a child gets one random change.",
    low=0.0,
    high=1.0,
    advanced=False,
    slider=(0.0, 1.0, 0.05),
)
CROSSOVER_RATE = Setting(
    "crossover_rate",
    "Crossover rate",
    "The chance that two parents are crossed.",
    low=0.0,
    high=1.0,
    slider=(0.0, 1.0, 0.05),
)
TOURNAMENT_SIZE = Setting(
    "tournament_size",
    "Tournament size",
    "Each parent is the fittest of this many individuals, drawn at random.",
    low=1,
    high=100,
    slider=(1, 10, 1),
)
