"""GALA (Hu and Kibler, 1996): features that improve on their parents.

At each node of a tree, it conjoins a pool of features with the literals. The conjunctions whose
gain ratio most exceeds their parents' form the next pool, with their negations.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cifeatures.information import Splits
from cifeatures.methods.beam import best_conjunctions, best_of, scored
from cifeatures.methods.conditions import (
    PackedLabels,
    RandomSample,
    SplitCondition,
    SplitConditions,
)
from cifeatures.methods.docstrings import documented
from cifeatures.methods.greedy.method import NodeByNode
from cifeatures.methods.greedy.settings import BEAM_WIDTH, MAX_LITERALS, PRUNING_SHARE, SPLITS
from cifeatures.methods.greedy.tree import is_worthwhile


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class GALA(NodeByNode):
    """Conjunctions that improve on their parents. Negating those gives disjunctions too.

    References
    ----------
    Y. Hu and D. F. Kibler, "Generation of attributes for learning algorithms", AAAI 1996.
    """

    title = "GALA-style"
    summary = "Joins tests with 'and' and 'not', keeping those that improve most on their parts."
    settings = (BEAM_WIDTH, MAX_LITERALS, SPLITS, replace(PRUNING_SHARE, advanced=True))

    beam_width: int = 20
    max_literals: int = 8
    max_steps: int = 30
    pruning_share: float = 0.0
    random_state: int | None = None

    def _chooser(self, sample: RandomSample) -> Callable[[PackedLabels], SplitCondition | None]:
        return partial(self._best_feature, sample.literals)

    def _best_feature(
        self, literals: SplitConditions, labels: PackedLabels
    ) -> SplitCondition | None:
        literal_ratios = _gain_ratio(labels.splits(literals))
        found = best_of(scored(literals, literal_ratios), self.beam_width, labels.rows)
        pool = SplitConditions(member.condition for member in found)
        for _ in range(self.max_literals - 1):
            ratios = _gain_ratio(labels.joint_splits(pool, literals))
            parents = np.broadcast_arrays(_gain_ratio(labels.splits(pool))[:, None], literal_ratios)
            scores = np.where(_stand_out(ratios, np.array(parents)), ratios, -np.inf)
            survivors = best_conjunctions(pool, literals, scores, self.beam_width, labels.rows)
            if not survivors:
                break
            found += survivors
            pool = SplitConditions(signed for child, _ in survivors for signed in (child, ~child))
        best = best_of(found, 1, labels.rows)[0]
        return best.condition if best.score > 0 else None


def _gain_ratio(splits: Splits) -> np.ndarray:
    return np.where(is_worthwhile(splits), splits.gain_ratio(), 0)


def _stand_out(ratios: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Children that beat both parents, and the mean child in gain ratio and in improvement."""
    improves = ratios > parents.max(axis=0)
    relative = 1 - parents / np.maximum(ratios, parents.max(axis=0)).clip(min=1e-12)
    for measure in (ratios, relative.max(axis=0), relative.min(axis=0)):
        improves &= measure >= measure.mean()
    return improves
