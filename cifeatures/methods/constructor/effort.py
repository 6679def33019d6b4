"""How hard to search. Most real tables hide no rule, and a quick look tells which may.

A puzzle gets every specialist and the whole patience. Any other table earns them, as its features
begin to pay.
"""

import numpy as np

from cifeatures.data.attributes import Nominal
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.fitness import Individual
from cifeatures.methods.problem import Problem


def looks_like_a_puzzle(problem: Problem) -> bool:
    return _could_be_exact(problem) or _is_blank(problem)


def promise(best: Individual) -> float:
    """From 0 to 1. The more that features have saved, the likelier it is that more can be."""
    saved = 1 - best.bits / best.fitness.plain_bits
    return 1 if best.fitness.is_puzzle else min(saved / tuning.FULL_PROMISE, 1) ** 2


def _could_be_exact(problem: Problem) -> bool:
    """Every column has a few named values, and equal rows have equal classes."""
    is_few = (
        isinstance(one, Nominal) and one.n_levels <= tuning.FEW_VALUES for one in problem.attributes
    )
    if not all(is_few):
        return False
    codes, y = problem.codes[:, : tuning.MIN_ROWS], problem.y[: tuning.MIN_ROWS]
    hashes = np.random.default_rng(0).integers(1 << 62, size=len(codes)) @ codes
    return len(np.unique(hashes)) == len(np.unique(hashes + y))


def _is_blank(problem: Problem) -> bool:
    """Single columns say next to nothing, so whatever is there lies in their combinations."""
    model = problem.additive_model
    return model.fit.log_loss > (1 - tuning.BLANK) * model.empty.log_loss
