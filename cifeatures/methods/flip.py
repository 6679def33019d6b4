"""FLIP (Drake, 1995): a beam search for the conjunctions with most information gain.

The beam starts as the literals. Each iteration conjoins every member with every literal and keeps
the best, until the beam stays the same. On a large table, it starts from only as many of the best
literals as `FIRST_ITERATION_WORK` allows, and at least `beam_width`.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
from numpy.random import Generator

from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.beam import Scored, best_conjunctions, best_of, scored
from cifeatures.methods.conditions import (
    PackedLabels,
    RandomSample,
    SplitConditions,
    attribute_shares,
)
from cifeatures.methods.docstrings import documented
from cifeatures.methods.problem import Candidate, Problem
from cifeatures.methods.settings import Setting

MAX_ROWS = 100_000
# Work is counted in words of 64 rows; a core gets through about 400 million a second.
FIRST_ITERATION_WORK, WORK_BETWEEN_STOPS = 500_000_000, 20_000_000
SCORING_WORK = 30  # to turn one count into a gain


@documented
@dataclass(eq=False, repr=False)
class FLIP(Method):
    """Conjunctions of literals, found by beam search on information gain.

    `y` may have a column for each of several tasks; a conjunction then scores its mean gain.
    `random_state` matters only past 100,000 rows, where it draws the rows that are searched.

    References
    ----------
    P. Drake, "Constructive Induction for Improved Learning of Boolean Functions", master's thesis,
    Oregon State University, 1995.
    """

    title = "FLIP"
    summary = "A beam search for conjunctions. It can learn features shared by several targets."
    fitness_label = "information gain"
    higher_is_better = several_targets = True
    step_name, step_limit = "iteration", "max_iterations"
    settings = (
        Setting(
            "beam_width",
            "Beam width",
            "How many conjunctions each iteration keeps, and so the most features.",
            low=1,
            high=1000,
            advanced=False,
            slider=(1, 100, 1),
        ),
        Setting(
            "max_iterations",
            "Iteration limit",
            "Each iteration may lengthen a conjunction by one literal.",
            advanced=False,
            slider=(1, 30, 1),
        ),
    )

    beam_width: int = 10
    _: KW_ONLY
    max_iterations: int = 20
    random_state: int | None = None

    def _search(self, problem: Problem, rng: Generator) -> Iterator[Snapshot]:
        sample = RandomSample.of(problem, MAX_ROWS, rng)
        labels, literals, width = sample.labels, sample.literals, self.beam_width
        if not literals:
            yield replace(_snapshot(0, [], problem), stop_reason="no attribute varies")
            return

        # The first beam is every literal, or as many of the best as a very wide table allows.
        work = _work_to_extend_one(labels, literals)
        beam = scored(literals, labels.splits(literals).gain())
        beam = best_of(beam, max(FIRST_ITERATION_WORK // work, width), labels.rows)
        latest = _snapshot(0, beam[:width], problem)
        batch_size = max(WORK_BETWEEN_STOPS // work, 1)

        for iteration in range(1, self.max_iterations + 1):
            pool = list(beam)
            for start in range(0, len(beam), batch_size):
                yield latest
                members = beam[start : start + batch_size]
                batch = SplitConditions(member.condition for member in members)
                gains = labels.joint_splits(batch, literals).gain()
                pool += best_conjunctions(batch, literals, gains, width, labels.rows)
            previous, beam = beam, best_of(pool, width, labels.rows)
            latest = _snapshot(iteration, beam, problem)
            if beam == previous:
                yield replace(latest, stop_reason="an iteration found nothing new")
                return
        yield replace(latest, stop_reason=f"it reached the limit of {latest.step} iterations")


def _work_to_extend_one(labels: PackedLabels, literals: SplitConditions) -> int:
    n_tasks, n_classes, n_words = labels.by_class.shape
    return len(literals) * n_tasks * n_classes * (n_words + SCORING_WORK)


def _snapshot(step: int, beam: list[Scored], problem: Problem) -> Snapshot:
    gains = [member.score for member in beam] or [0.0]
    subsets = tuple(member.condition.subset for member in beam)
    useful = [member.condition.expression for member in beam if member.score > 0]
    return Snapshot(
        step=step,
        subsets=subsets,
        best_fitness=gains[0],
        mean_fitness=float(np.mean(gains)),
        terms={"information gain": gains[0]},
        attribute_shares=attribute_shares(subsets, len(problem.attributes)),
        build=lambda: problem.represent(map(Candidate, useful)),
        beam=tuple((str(member.condition.expression), member.score) for member in beam),
    )
