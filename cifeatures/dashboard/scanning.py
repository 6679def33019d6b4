"""A scan for interactions that runs in the background. Nothing here calls Streamlit."""

from collections.abc import Callable, Iterator
from threading import Event

import numpy as np
import pandas as pd

from cifeatures.dashboard.job import Job
from cifeatures.dashboard.study import Study
from cifeatures.interactions.scan import scan_table
from cifeatures.interactions.survey import Survey
from cifeatures.parallel.stopping import stop_if_called_off

TOP = 24
MAX_SECONDS = 30 * 60


class Scan(Job[pd.DataFrame]):
    """Every set of 2 attributes, then of 3, and so on. Its one result is the best sets."""

    def __init__(
        self,
        study: Study,
        survey: Survey,
        largest: int,
        n_permutations: int,
        visitor_is_here: Callable[[], bool] = lambda: True,
    ) -> None:
        self.study, self.survey = study, survey
        self.largest, self.n_permutations = largest, n_permutations
        self.partners: list[tuple[str, str]] = []
        self.share_done = 0.0
        self._cancel = Event()
        super().__init__(self._scan(), visitor_is_here)

    @property
    def is_whole(self) -> bool:
        return bool(self.results) and self.results[0].attrs["complete"]

    def halt(self) -> None:
        """Unlike `stop`, this keeps the best sets so far."""
        self._cancel.set()
        self._ticket.seconds = 0  # to the front of the queue, since little is left to do

    def best_sets(self) -> pd.DataFrame:
        """In bits a row. Sets with no interaction are left out."""
        sets = self.results[0].copy()
        sets[["interaction_bits", "total_bits"]] /= len(self.survey.table.y)
        return sets[sets["interaction_bits"] > 1e-9]

    def _scan(self) -> Iterator[pd.DataFrame]:
        self.partners = self.survey.best_partners(lambda _: stop_if_called_off(), self._cancel)
        orders, rng = range(2, self.largest + 1), np.random.default_rng(0)
        yield scan_table(
            self.survey.table, orders, TOP, 1, self.n_permutations, rng, self._report, self._cancel
        )

    def _report(self, share: float) -> None:
        self.share_done = share
        stop_if_called_off()
