"""Building conditions of several parts, each part proposed given all the others.

One part alone often saves less than it costs. So parts are put together here, judged only
against a target, before the fitness ever sees them.
"""

from itertools import islice

from cifeatures.methods.constructor.conditions import Condition, Gate, join
from cifeatures.methods.constructor.proposals import Proposer
from cifeatures.methods.constructor.targets import Target, refit_lookups

JOINS = ("and", "or", "parity")
MAX_NEW_PARTS = 12
SETBACK = 4.0  # bits that a new part may lose and still be built on


def extensions(
    proposer: Proposer, condition: Condition, shape: str, family: str, target: Target
) -> list[Condition]:
    """`condition` joined with more and more parts from one family; the best fitting first."""
    found: list[Condition] = []
    best_cost = target.cost(condition)
    for step in range(MAX_NEW_PARTS):
        wanted = target.for_part(Gate.of(shape, (condition, condition)), 1)
        proposals = islice(proposer.propose(family, wanted), 2)
        pairs = [refit_lookups(_paired(shape, condition, new), target) for new in proposals]
        if not pairs:
            break
        options = [pair.plain() for pair in pairs]
        found += options
        condition = min(options, key=target.cost)
        if target.cost(condition) > best_cost + (SETBACK if step == 0 else 0):
            break
        best_cost = min(best_cost, target.cost(condition))
    return sorted(found, key=target.cost)


def _paired(shape: str, old: Condition, new: Condition) -> Condition:
    if shape == "parity" and not isinstance(new, Gate):
        # Relabelling a table absorbs any parity of its own attributes.
        parts = old.parts if isinstance(old, Gate) and old.shape == "parity" else (old,)
        kept = [part for part in parts if not part.attributes <= new.attributes]
        if not kept:
            return new
        old = join("parity", kept)
    return Gate.of(shape, (old, new))
