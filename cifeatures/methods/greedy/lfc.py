"""Lookahead feature construction, LFC (Ragavan and Rendell, 1993).

At each node of a tree, a beam search looks for the best conjunction. Later nodes may use it as an
operand.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cifeatures.information import DIGITS, Splits, label_bits
from cifeatures.methods.beam import best_conjunctions, best_of, scored
from cifeatures.methods.conditions import (
    PackedLabels,
    RandomSample,
    SplitCondition,
    SplitConditions,
)
from cifeatures.methods.docstrings import documented
from cifeatures.methods.greedy import settings as options
from cifeatures.methods.greedy.method import NodeByNode
from cifeatures.methods.greedy.tree import is_worthwhile, most_gain


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LFC(NodeByNode):
    """A beam search for a conjunction at each node, which is an operand at later nodes.

    References
    ----------
    H. Ragavan and L. A. Rendell, "Lookahead feature construction for learning hard concepts", ICML
    1993.
    """

    title = "LFC-style"
    summary = "Looks ahead at each node of a tree for the best conjunction, and reuses it later."
    settings = (
        options.BEAM_WIDTH,
        options.LOOKAHEAD,
        options.SPLITS,
        replace(options.MAX_LITERALS, advanced=True),
        replace(options.PRUNING_SHARE, advanced=True),
    )

    beam_width: int = 20
    lookahead: int = 4
    max_steps: int = 30
    max_literals: int = 12
    pruning_share: float = 0.2
    random_state: int | None = None

    def _chooser(self, sample: RandomSample) -> Callable[[PackedLabels], SplitCondition | None]:
        operands = list(sample.literals)

        def choose(labels: PackedLabels) -> SplitCondition | None:
            best = self._look_ahead(SplitConditions(operands), labels)
            if best and best not in operands:
                operands.extend([best, ~best])
            return best

        return choose

    def _look_ahead(self, operands: SplitConditions, labels: PackedLabels) -> SplitCondition | None:
        width, rows = self.beam_width, labels.rows
        scores = _bits_saved_where_true(labels.splits(operands), labels)
        ranked = best_of(scored(operands, scores), width, rows)
        beam = SplitConditions(member.condition for member in ranked)
        tried = list(operands)
        for _ in range(self.lookahead - 1):
            splits = labels.joint_splits(beam, operands)
            narrows = splits.sizes[0] < labels.splits(beam).sizes[0][:, None]
            fits = beam.sizes[:, None] + operands.sizes <= self.max_literals
            scores = np.where(narrows & fits, _bits_saved_where_true(splits, labels), -np.inf)
            ranked = best_conjunctions(beam, operands, scores, width, rows)
            if not ranked:
                break
            beam = SplitConditions(member.condition for member in ranked)
            tried += beam
        return most_gain(SplitConditions(tried), labels)


def _bits_saved_where_true(splits: Splits, labels: PackedLabels) -> np.ndarray:
    """The bits saved on just the rows where a condition holds: high if they are many and pure."""
    holding = splits.counts[0, ..., 0, :]
    bits_before = -holding @ np.log2(np.maximum(labels.counts, 1) / labels.n_rows)
    return np.where(is_worthwhile(splits), bits_before - label_bits(holding), -np.inf).round(DIGITS)
