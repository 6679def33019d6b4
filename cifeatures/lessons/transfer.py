"""Features that FLIP learns from some tasks, tried on a task that it was never shown."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from cifeatures.data.related_tasks import PAPER_FAMILIES, Clause
from cifeatures.evaluation.multitask import GeneratedTasks, compare_on_tasks
from cifeatures.lessons.puzzle import SEED
from cifeatures.methods.flip import FLIP

FAMILY = next(iter(PAPER_FAMILIES))
TASKS = GeneratedTasks(PAPER_FAMILIES[FAMILY], max_shown=5, n_training=200)
BEAM_WIDTH, N_TRIALS = 20, 5


class Transfer(NamedTuple):
    """The lists go by the number of tasks shown, from 0."""

    errors: list[float]  # on the unseen task, averaged over the trials
    tasks: list[list[Clause]]  # those of the first trial; the last is the unseen one
    found: list[set[Clause]]  # in the first trial, the clauses whose failure is a feature


@cache
def transfer() -> Transfer:
    *_, (_, curves, _) = compare_on_tasks([FLIP(BEAM_WIDTH)], TASKS, N_TRIALS, SEED)
    tasks = TASKS.family.draw_tasks(TASKS.max_shown + 1, _first_trials_rng())
    X, Y, training, _ = TASKS.trial(_first_trials_rng())
    found: list[set[Clause]] = [set()]
    for n_shown in range(1, TASKS.max_shown + 1):
        last = FLIP(BEAM_WIDTH).last_snapshot(X.iloc[training], Y.iloc[training, :n_shown])
        columns = [feature.evaluate(X).to_numpy() == 1 for feature in last.representation.features]
        # FLIP builds conjunctions, so it finds a clause as the rows on which the clause fails.
        patterns = {(~column).tobytes() for column in columns}
        found.append(
            {clause for task in tasks for clause in task if holds(clause, X).tobytes() in patterns}
        )
    return Transfer(curves.means()["unseen"].tolist(), tasks, found)


def holds(clause: Clause, X: pd.DataFrame) -> np.ndarray:
    return np.any([X[name] == bit for name, bit in clause], axis=0)


def failure_text(clause: Clause) -> str:
    """Where the clause fails, which is how FLIP writes it."""
    return " and ".join(f"not {name}" if bit else name for name, bit in clause)


def _first_trials_rng() -> np.random.Generator:
    return np.random.default_rng(SEED).spawn(1)[0]
