"""One person's runs, each with the edits made to its result. Nothing here calls Streamlit."""

from dataclasses import dataclass, field

from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.study import Study

MAX_RUNS = 20
MAX_CELLS = 50_000_000  # of data, over all runs: each run holds its own copy of the training rows


@dataclass(eq=False)
class Record:
    number: int
    study: Study
    run: SearchRun | None  # None if the features are all made by hand
    edited: Result | None = None

    def result(self) -> Result | None:
        return self.edited or (self.run.result() if self.run else None)


@dataclass
class History:
    records: list[Record] = field(default_factory=list)  # the current one is last
    n_started: int = 0

    def run(self) -> SearchRun | None:
        return self.records[-1].run if self.records else None

    def shown(self) -> Record | None:
        """The current record or, if its run came to nothing, the one before it."""
        return next((record for record in reversed(self.records) if record.result()), None)

    def comparable_to(self, run: SearchRun) -> Record | None:
        """The latest other run of that method on that data, if its settings were not the same."""
        for record in reversed(self.records):
            other = record.run
            is_alike = other and other is not run and type(other.method) is type(run.method)
            if other and is_alike and record.study.choices == run.study.choices:
                return record if other.method.get_params() != run.method.get_params() else None
        return None

    def start(self, study: Study, run: SearchRun | None = None) -> Record:
        self.n_started += 1
        record = Record(self.n_started, study, run)
        self.make_current(record)
        return record

    def make_current(self, record: Record) -> None:
        """Any other run stops. Those longest out of use are forgotten, but never the last two."""
        if (run := self.run()) and run is not record.run:
            run.job.stop()
        others = [other for other in self.records if other is not record and other.result()]
        self.records = [*others, record][-MAX_RUNS:]
        while len(self.records) > 2 and self.n_cells > MAX_CELLS:
            del self.records[0]

    @property
    def n_cells(self) -> int:
        tables = (record.study.table for record in self.records)
        return sum(table.n_rows * len(table.columns) for table in tables)
