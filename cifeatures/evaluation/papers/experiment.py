"""What an experiment is: runs to make, exhibits to draw from them, and claims to judge."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import call
from typing import Any, Literal, NamedTuple, Protocol

import pandas as pd

from cifeatures.methods.registry import METHODS, RECOMMENDED
from cifeatures.parallel.mapping import parallel_map

PUBLISHED, FRESH = "published", "fresh"
REPRODUCED, PARTLY, NOT_REPRODUCED = "Reproduced", "Partly reproduced", "Not reproduced"
DEFAULT_SEARCH = METHODS[RECOMMENDED].title
N_REPEATS = 20  # as in the MFE2/GA paper; the FLIP paper gives no number

Records = list[dict[str, Any]]


class Run(Protocol):
    """One piece of work. It carries its own seed, so equal runs give equal records."""

    @property
    def system(self) -> str: ...

    def __call__(self) -> Records: ...


class Cell(NamedTuple):
    row: str | int
    column: str
    source: str  # PUBLISHED or FRESH
    value: float
    spread: float = float("nan")  # what the exhibit's caption says it is


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure."""

    title: str
    caption: str
    cells: Sequence[Cell]
    kind: Literal["table", "dots", "lines"] = "table"
    row_label: str = "concept"
    value_label: str = "accuracy, %"
    digits: int = 1

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.cells, columns=list(Cell._fields))

    def table(self, with_spread: bool = False) -> pd.DataFrame:
        """The values as text, with a column for each system and source, side by side."""
        columns: dict[tuple[str, str], dict[str | int, str]] = {}
        for row, column, source, value, error in self.cells:
            text = "" if pd.isna(value) else f"{value:.{self.digits}f}"
            if with_spread and pd.notna(error):
                text += f" ({error:.{self.digits}f})"
            columns.setdefault((column, source), {})[row] = text
        order = [column for column, _ in columns]
        names = sorted(columns, key=lambda name: (order.index(name[0]), name[1] == FRESH))
        rows = pd.Index(dict.fromkeys(cell.row for cell in self.cells), name=self.row_label)
        return pd.DataFrame({name: columns[name] for name in names}, rows).fillna("")


class Judgement(NamedTuple):
    verdict: str
    evidence: str


class Claim(NamedTuple):
    statement: str
    judge: Callable[[pd.DataFrame], Judgement]  # from the records of whole repeats


class Report(NamedTuple):
    exhibits: list[Exhibit]
    findings: dict[str, Judgement]  # by statement; empty until there are enough repeats
    n_repeats: int  # that the findings rest on
    caveat: str  # if they are too few to trust


@dataclass(frozen=True)
class Experiment:
    title: str
    protocol: str
    repeat: Callable[[int, int], Iterable[Run]]  # the runs of one repeat, from a seed and a number
    exhibits: Callable[[pd.DataFrame], list[Exhibit]]  # from the records so far, if any
    claims: Sequence[Claim]
    left_out: Sequence[str]  # what the paper does not say, and what we chose
    is_random: bool = True

    def plan(self, n_repeats: int = N_REPEATS, seed: int = 0, with_default: bool = True) -> "Plan":
        repeats = [
            [run for run in self.repeat(seed, n) if with_default or run.system != DEFAULT_SEARCH]
            for n in range(n_repeats if self.is_random else 1)
        ]
        return Plan(self, repeats)


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    repeats: Sequence[Sequence[Run]]

    @property
    def runs(self) -> list[Run]:
        return [run for repeat in self.repeats for run in repeat]

    def report(self, done: Mapping[Run, Records]) -> Report:
        """Exhibits from every run that is `done`, and findings from the repeats that are whole."""

        def records(runs: Iterable[Run]) -> pd.DataFrame:
            return pd.DataFrame([record for run in runs for record in done.get(run, ())])

        whole = [repeat for repeat in self.repeats if all(run in done for run in repeat)]
        findings = {}
        if len(whole) > self.experiment.is_random:  # a test of significance needs two
            judged = records(run for repeat in whole for run in repeat)
            findings = {statement: judge(judged) for statement, judge in self.experiment.claims}
        caveat = ""
        if findings and self.experiment.is_random and len(whole) < N_REPEATS:
            caveat = (
                f"These verdicts rest on only {len(whole)} repeats, so a claim may fail by chance. "
                f"The full experiment has {N_REPEATS}."
            )
        return Report(self.experiment.exhibits(records(self.runs)), findings, len(whole), caveat)


def carry_out(runs: Sequence[Run], n_jobs: int = 1) -> Iterator[tuple[Run, Records]]:
    """Each run with its records, in order. Much of a run holds the GIL, so workers are processes.

    With one job there is no worker, and a run is made only when it is asked for.
    """
    results = parallel_map(call, runs, n_jobs, prefer="processes")
    return ((runs[number], records) for number, records in enumerate(results))


def verdict_on(checks: Iterable[bool]) -> str:
    """Reproduced if every check holds, and partly if at least half do."""
    held = pd.Series(list(checks))
    return REPRODUCED if held.all() else PARTLY if held.mean() >= 0.5 else NOT_REPRODUCED
