"""What the greedy methods share: the growing and pruning rows, the steps, and the snapshots."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from cifeatures.bitsets import pack
from cifeatures.features.cells import count_cells
from cifeatures.features.expressions import Expression
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.conditions import PackedLabels, RandomSample, attribute_shares
from cifeatures.methods.greedy.tree import GreedyTree, NodeQuestion, PrunedModel
from cifeatures.methods.problem import Candidate, Problem

MAX_ROWS = 10_000
MAX_FEATURES = 30
MAX_TABLE_NUMBERS = 15_000_000  # in all the features' truth tables, so that a model can be saved

Steps = Iterator[PrunedModel | None]


class GreedyMethod(Method):
    """The features are the questions that a tree or a decision list ends up asking."""

    fitness_label = "training accuracy"
    higher_is_better = True
    step_limit = "max_steps"

    max_steps: int
    pruning_share: float = 0.0

    @abstractmethod
    def _steps(self, sample: RandomSample, growing: PackedLabels, pruning: PackedLabels) -> Steps:
        """Yield the model after each step, and None now and then during a long one."""

    def _search(self, problem: Problem, rng: Generator) -> Iterator[Snapshot]:
        sample = RandomSample.of(problem, MAX_ROWS, rng)
        held_out = pack(_held_out(sample.y[0], self.pruning_share, rng))
        growing, pruning = sample.labels.within(~held_out), sample.labels.within(held_out)
        latest = _snapshot(0, GreedyTree(growing, pruning).pruned(), problem)
        steps = self._steps(sample, growing, pruning) if sample.literals else iter(())
        while latest.step < self.max_steps:
            yield latest
            try:
                model = next(steps)
            except StopIteration:
                yield replace(latest, stop_reason="it found nothing more to add")
                return
            if model:
                latest = _snapshot(latest.step + 1, model, problem)
        yield replace(latest, stop_reason=f"it reached the limit of {latest.step} steps")


class NodeByNode(GreedyMethod):
    """Grows one tree, and searches afresh for a feature on the rows of each node."""

    step_name = "split"

    @abstractmethod
    def _chooser(self, sample: RandomSample) -> Callable[[PackedLabels], NodeQuestion | None]:
        """The search that gives a node's question, or None to leave it a leaf."""

    def _steps(self, sample: RandomSample, growing: PackedLabels, pruning: PackedLabels) -> Steps:
        tree: GreedyTree[NodeQuestion] = GreedyTree(growing, pruning)
        for has_split in tree.grow(self._chooser(sample)):
            yield tree.pruned() if has_split else None


def _held_out(y: np.ndarray, share: float, rng: Generator) -> np.ndarray:
    """That share of each class, rounded down so that a rare class is left to learn from."""
    held_out = np.zeros(len(y), dtype=bool)
    for code in np.unique(y):
        rows = rng.permutation(np.flatnonzero(y == code))
        held_out[rows[: int(share * len(rows))]] = True
    return held_out


def _snapshot(step: int, model: PrunedModel, problem: Problem) -> Snapshot:
    constructed = _constructed(model.questions, problem)
    subsets = tuple(constructed.values())
    return Snapshot(
        step=step,
        subsets=subsets,
        best_fitness=model.accuracy,
        mean_fitness=model.accuracy,
        terms={"training accuracy": model.accuracy},
        attribute_shares=attribute_shares(subsets, len(problem.attributes)),
        build=lambda: problem.represent(map(Candidate, constructed)),
    )


def _constructed(
    questions: list[NodeQuestion], problem: Problem
) -> dict[Expression, tuple[int, ...]]:
    """The first questions about several attributes, as many as there is room for."""
    constructed: dict[Expression, tuple[int, ...]] = {}
    table_numbers = 0
    for question in questions:
        expression, subset = question.expression, question.subset
        if len(subset) > 1 and expression not in constructed:
            n_cells = min(count_cells(expression.inputs), len(problem.y))
            table_numbers += n_cells * (len(subset) + len(problem.classes))
            is_full = len(constructed) == MAX_FEATURES or table_numbers > MAX_TABLE_NUMBERS
            if constructed and is_full:
                break
            constructed[expression] = subset
    return constructed
