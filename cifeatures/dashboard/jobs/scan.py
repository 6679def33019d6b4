"""A scan for interactions that runs in the background."""

from collections.abc import Iterator
from threading import Event

import numpy as np
import pandas as pd

from cifeatures.dashboard.jobs.job import Job
from cifeatures.dashboard.study import Study
from cifeatures.interactions.scan import scan_table
from cifeatures.interactions.survey import Survey
from cifeatures.parallel.stopping import checkpoint

TOP = 24
MAX_SECONDS = 30 * 60


class Scan:
    """Every set of 2 attributes, then of 3, and so on. Its job's one result is the best sets."""

    def __init__(self, study: Study, survey: Survey, largest: int, n_redraws: int) -> None:
        self.study, self.survey, self.largest, self.n_redraws = study, survey, largest, n_redraws
        self.job = Job(self._scan, about=self, study=study)
        self.results, self.number = self.job.results, self.job.ticket.number
        self.partners: list[tuple[str, str]] = []
        self.n_scans_done = 0.0  # the first is of the real classes, and the rest are redraws
        self._finish_early = Event()

    def finish_early(self) -> None:
        """Try no more sets, and rank those tried so far."""
        self._finish_early.set()
        self.job.ticket.seconds = 0  # to the front of the queue, since little is left to do

    def best_sets(self) -> pd.DataFrame:
        """In bits a row. Sets with no interaction are left out."""
        sets = self.results[0].copy()
        sets[["interaction_bits", "total_bits"]] /= len(self.survey.table.y)
        return sets[sets["interaction_bits"] > 1e-9]

    def _scan(self) -> Iterator[pd.DataFrame]:
        self.partners = self.survey.best_partners(lambda _: checkpoint(), self._finish_early)
        orders, rng = range(2, self.largest + 1), np.random.default_rng(0)
        yield scan_table(
            self.survey.table, orders, TOP, 1, self.n_redraws, rng, self._report, self._finish_early
        )

    def _report(self, share: float) -> None:
        self.n_scans_done = round(share * (1 + self.n_redraws), 9)
        self.job.report_progress(share)
