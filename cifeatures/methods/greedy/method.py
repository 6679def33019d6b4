"""What the greedy methods share: their rows, their steps, and the features that they hand on."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from cifeatures.data.row_sets import pack
from cifeatures.features.cells import MAX_FULL_TABLE, all_cells, count_cells
from cifeatures.features.expressions import And, Expression, Is, Or, Table, XOfN
from cifeatures.features.feature import output_codes
from cifeatures.features.representation import Representation
from cifeatures.features.simplify import simplify
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.conditions import Labels, Sample, attribute_shares, n_literals
from cifeatures.methods.greedy.tree import Model, Question, Tree
from cifeatures.methods.problem import Candidate, Problem

MAX_ROWS = 10_000
MAX_FEATURES = 30
MAX_TABLE_NUMBERS = 15_000_000  # in all the features' truth tables, so that a model can be saved

Steps = Iterator[Model | None]


class GreedyMethod(Method):
    """The features are the questions that a tree or a decision list ends up asking."""

    fitness_label = "training accuracy"
    higher_is_better = True
    step_limit = "max_steps"

    max_steps: int
    pruning_share: float = 0.0

    @abstractmethod
    def _steps(self, sample: Sample, growing: Labels, pruning: Labels) -> Steps:
        """Yield the model after each step, and None now and then during a long one."""

    def _search(self, problem: Problem, rng: Generator) -> Iterator[Snapshot]:
        sample = Sample.of(problem, MAX_ROWS, rng)
        held_out = pack(_held_out(sample.y[0], self.pruning_share, rng))
        growing, pruning = sample.labels.within(~held_out), sample.labels.within(held_out)
        latest = _snapshot(0, Tree(growing, pruning).pruned(), problem)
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
    def _chooser(self, sample: Sample) -> Callable[[Labels], Question | None]:
        """The search that gives a node's question, or None to leave it a leaf."""

    def _steps(self, sample: Sample, growing: Labels, pruning: Labels) -> Steps:
        tree: Tree[Question] = Tree(growing, pruning)
        for has_split in tree.grow(self._chooser(sample)):
            yield tree.pruned() if has_split else None


def _held_out(y: np.ndarray, share: float, rng: Generator) -> np.ndarray:
    """That share of each class, rounded down so that a rare class is left to learn from."""
    held_out = np.zeros(len(y), dtype=bool)
    for code in np.unique(y):
        rows = rng.permutation(np.flatnonzero(y == code))
        held_out[rows[: int(share * len(rows))]] = True
    return held_out


def _snapshot(step: int, model: Model, problem: Problem) -> Snapshot:
    constructed = _handed_on(model.questions, problem)
    subsets = tuple(constructed.values())
    return Snapshot(
        step=step,
        subsets=subsets,
        best_fitness=model.accuracy,
        mean_fitness=model.accuracy,
        terms={"training accuracy": model.accuracy},
        attribute_shares=attribute_shares(subsets, len(problem.attributes)),
        build=partial(_represent, list(constructed), problem),
    )


def _handed_on(questions: list[Question], problem: Problem) -> dict[Expression, tuple[int, ...]]:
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


def _represent(expressions: list[Expression], problem: Problem) -> Representation:
    return problem.represent(
        Candidate(one, outputs=one.outputs) if isinstance(one, XOfN) else Candidate(_tidied(one))
        for one in expressions
    )


def _tidied(expression: Expression) -> Expression:
    """A feature made of features repeats itself; its truth table often has a shorter formula."""
    is_nested = isinstance(expression, And | Or) and not all(
        isinstance(part, Is) for part in expression.parts
    )
    if not is_nested or count_cells(expression.inputs) > MAX_FULL_TABLE:
        return expression
    cells = all_cells(expression.inputs)
    short = simplify(Table(expression.inputs, cells, output_codes(expression, cells) == 1))
    return expression if isinstance(short, Table) else min(short, expression, key=n_literals)
