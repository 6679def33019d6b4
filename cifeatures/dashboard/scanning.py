"""A scan for interactions that runs in the background. Nothing here calls Streamlit."""

from collections.abc import Callable, Iterator
from functools import partial
from threading import Event

import pandas as pd

from cifeatures.dashboard.job import Job
from cifeatures.dashboard.study import Study
from cifeatures.interactions.scan import scan_interactions
from cifeatures.interactions.survey import Survey
from cifeatures.parallel.stopping import stop_if_called_off

TOP = 24
MAX_SECONDS = 30 * 60


class Scan(Job[pd.DataFrame]):
    """Every set of 2 attributes, then of 3, and so on. Each result is one size's best sets."""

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
        self.order, self.share_done = 2, 0.0  # of the scan of this order
        self._cancel = Event()
        super().__init__(self._scan(), visitor_is_here)

    @property
    def is_whole(self) -> bool:
        return len(self.results) == self.largest - 1 and self.results[-1].attrs["complete"]

    def halt(self) -> None:
        """Unlike `stop`, this keeps the best sets of the size that is under way."""
        self._cancel.set()
        self._ticket.seconds = 0  # to the front of the queue, since little is left to do

    def best_sets(self) -> pd.DataFrame:
        """Of every size together, in bits a row. Sets with no interaction are left out."""
        sets = pd.concat(self.results, ignore_index=True)
        sets[["interaction_bits", "total_bits"]] /= len(self.survey.y)
        sets = sets[sets["interaction_bits"] > 1e-9]
        return sets.sort_values("interaction_bits", ascending=False, kind="stable")

    def _scan(self) -> Iterator[pd.DataFrame]:
        survey = self.survey
        self.partners = survey.best_partners(partial(self._report, 2), self._cancel)
        for order in range(2, self.largest + 1):
            yield scan_interactions(
                survey.X,
                survey.y,
                order,
                TOP,
                n_permutations=self.n_permutations,
                random_state=0,
                progress=partial(self._report, order),
                cancel=self._cancel,
            )
            if self._cancel.is_set():
                return

    def _report(self, order: int, share: float) -> None:
        self.order, self.share_done = order, share
        stop_if_called_off()


def seconds_for(survey: Survey, largest: int, n_permutations: int) -> float:
    return sum(survey.seconds_to_scan(order, n_permutations) for order in range(2, largest + 1))
