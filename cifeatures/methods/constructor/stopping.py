"""When the default search ends, and the reason that it gives."""

from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.effort import promise
from cifeatures.methods.constructor.fitness import Individual
from cifeatures.methods.constructor.sample import StratifiedSample


class StoppingRule:
    def __init__(
        self, max_generations: int, patience: int, size: int, sample: StratifiedSample
    ) -> None:
        self.max_generations, self.patience = max_generations, patience
        self._best_bits, self._improved_at = float("inf"), 0
        self._node_budget = float("inf")
        if sample.is_pooled or sample.n_rows == tuning.ROWS_IF_MANY_NODES < len(sample.problem.y):
            n_children = max_generations * size / 2
            self._node_budget = max(tuning.MIN_NODE_BUDGET, tuning.NODES_A_CHILD * n_children)

    def reason(self, generation: int, best: Individual) -> str | None:
        """Call it once a generation. None means go on."""
        if generation == 0:  # the first population is free
            self._node_budget += best.fitness.n_nodes_grown
        if best.bits < self._best_bits * (1 - tuning.NEGLIGIBLE):
            self._best_bits, self._improved_at = best.bits, generation
        patience = max(round(self.patience * promise(best)), 1)
        waited = (generation - self._improved_at) / patience
        if waited >= 1:
            if patience < self.patience:
                return "features do little for a tree on this table, and breeding added no more"
            return f"the best fitness hardly changed for {patience} generations"
        if is_solved(best) and waited >= best.bits / tuning.BITS_WORTH_FULL_PATIENCE:
            return "a short description gets every training row right"
        if generation == self.max_generations:
            return f"it reached the limit of {self.max_generations} generations"
        if best.fitness.n_nodes_grown > self._node_budget:
            return "its large trees used up the work allowed; more generations allow more"
        return None


def is_solved(best: Individual) -> bool:
    return best.bits < tuning.SHORT_BITS_A_ROW * best.sample.n_rows and best.is_exact
