"""A method that constructs nothing, for when the user writes all the features."""

from collections.abc import Iterator

import numpy as np

from cifeatures.features.representation import Representation
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.problem import Problem


class NoSearch(Method):
    """Keeps every column and constructs nothing."""

    title = "No search"
    summary = "Leaves the table as it is."
    fitness_label = "no fitness"
    settings = ()
    random_state = None

    def _search(self, problem: Problem, rng: np.random.Generator) -> Iterator[Snapshot]:
        yield nothing_found(problem.names)


def nothing_found(columns: tuple[str, ...]) -> Snapshot:
    unchanged, unused = Representation(columns, ()), np.zeros(len(columns))
    return Snapshot(0, (), 0.0, 0.0, {}, unused, lambda: unchanged, "there was no search")
