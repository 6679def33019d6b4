"""How hard the default search tries, and when it stops.

A table is a *puzzle* if it may hide an exact rule. It gets every proposer and the whole patience.
Most real tables hide no rule, so any other gets a share of the effort, which grows with the bits
that its features save.

An individual is *exact* if its tree gets every training row right. The table is *solved* if the
best one is exact and also short, so that it cannot merely have memorised the rows.
"""

import numpy as np

from cifeatures.data.attributes import Nominal
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.fitness import Individual
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.problem import Problem


class StoppingRule:
    def __init__(
        self, max_generations: int, patience: int, size: int, sample: StratifiedSample
    ) -> None:
        self.max_generations, self.patience = max_generations, patience
        self._best_bits, self._improved_at = float("inf"), 0
        self._node_budget = float("inf")
        is_sampled = sample.n_rows < len(sample.problem.y)
        has_large_trees = is_sampled and sample.n_rows == tuning.ROWS_IF_MANY_NODES
        if has_large_trees or sample.has_pooled_classes:
            n_children = max_generations * size / 2
            self._node_budget = max(tuning.MIN_NODE_BUDGET, tuning.NODES_PER_CHILD * n_children)

    def reason(self, generation: int, best: Individual) -> str | None:
        """Why to stop, or None to go on. Call it once a generation."""
        if generation == 0:  # seeding does not count against the budget
            self._node_budget += best.evaluator.n_nodes_grown
        if best.bits < self._best_bits * (1 - tuning.NEGLIGIBLE):
            self._best_bits, self._improved_at = best.bits, generation
        patience = max(round(self.patience * effort_share(best)), 1)
        patience_used = (generation - self._improved_at) / patience  # from 0 to 1
        if patience_used >= 1:
            if patience < self.patience:
                return "breeding added no more, and the table does not look like an exact rule"
            return f"the best fitness hardly changed for {patience} generations"
        if is_solved(best) and patience_used >= best.bits / tuning.BITS_WORTH_FULL_PATIENCE:
            return "a short description gets every training row right"
        if generation == self.max_generations:
            return f"it reached the limit of {self.max_generations} generations"
        if best.evaluator.n_nodes_grown > self._node_budget:
            return "its large trees used up the work allowed, which grows with the generation limit"
        return None


def is_solved(best: Individual) -> bool:
    """Whether a short description gets every training row right."""
    return best.bits < tuning.SHORT_BITS_PER_ROW * best.sample.n_rows and best.is_exact


def looks_like_a_puzzle(problem: Problem) -> bool:
    return _could_be_exact(problem) or _lacks_main_effects(problem)


def effort_share(best: Individual) -> float:
    """From 0 to 1. The more that features have saved, the likelier it is that more can be saved."""
    saved = 1 - best.bits / best.evaluator.baseline_bits
    return 1 if best.evaluator.is_puzzle else min(saved / tuning.SAVING_FOR_FULL_EFFORT, 1) ** 2


def _could_be_exact(problem: Problem) -> bool:
    """Every column has a few named values, and equal rows have equal classes."""
    is_few = (
        isinstance(attribute, Nominal) and attribute.n_levels <= tuning.FEW_VALUES
        for attribute in problem.attributes
    )
    if not all(is_few):
        return False
    codes, y = problem.codes[:, : tuning.MIN_ROWS], problem.y[: tuning.MIN_ROWS]
    hashes = np.random.default_rng(0).integers(1 << 62, size=len(codes)) @ codes
    return len(np.unique(hashes)) == len(np.unique(hashes + y))


def _lacks_main_effects(problem: Problem) -> bool:
    """The columns' separate effects explain almost nothing, so any signal is in interactions."""
    model = problem.additive_model
    return model.fit.log_loss > (1 - tuning.MIN_MAIN_EFFECTS) * model.empty.log_loss
