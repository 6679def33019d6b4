"""Building conditions of several parts, each part proposed given all the others.

One part alone often saves less than it costs, so the fitness would reject it. Here parts are joined
and judged against a target, and only the whole is evaluated.
"""

from itertools import islice
from random import Random

from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.conditions import Condition, Gate, Literal, Lookup, join
from cifeatures.methods.constructor.proposers.families import Families, State
from cifeatures.methods.constructor.structure import paths, replaced
from cifeatures.methods.constructor.targets import Target, refit_lookups, target_at

JOINS = ("and", "or", "parity")
DUAL = {"and": "or", "or": "and"}


def extensions(
    families: Families, condition: Condition, shape: str, family: str, target: Target
) -> list[Condition]:
    """`condition` joined with more and more parts from one family; the best fitting first."""
    found: list[Condition] = []
    best_cost = target.cost(condition)
    for step in range(tuning.MAX_NEW_PARTS):
        options = _one_more(families, condition, shape, family, target)
        if step == 1 and shape in DUAL and isinstance(condition, Gate):
            # Or the new part belongs one level down, as in "a and (b or c)".
            last = len(condition.parts) - 1
            inner, wanted = condition.parts[last], target.for_part(condition, last)
            for nested in _one_more(families, inner, DUAL[shape], family, wanted):
                options.append(condition.with_part(last, nested).flattened())
        if not options:
            break
        found += options
        condition = min(options, key=target.cost)
        cost = target.cost(condition)
        if cost > best_cost + (tuning.TOLERATED_LOSS if step == 0 else 0):
            break
        best_cost = min(best_cost, cost)
    return sorted(found, key=target.cost)


def tidied(families: Families, whole: Condition, target: Target, random: Random) -> Condition:
    """Replace each part that is made of literals by its best neighbour, if that costs less."""
    sites = [path for path, part in paths(whole) if len(state_of(part)[1]) > 1]
    for path in random.sample(sites, min(len(sites), tuning.MAX_TIDIED)):
        part = dict(paths(whole)).get(path)  # an earlier change may have moved it
        family, near = state_of(part) if part else ("", ())
        if near:
            proposals = islice(families.propose(family, target_at(whole, path, target), near), 5)
            whole = min(
                [whole, *(replaced(whole, path, new) for new in proposals)], key=target.cost
            )
    return whole


def state_of(condition: Condition) -> tuple[str, State]:
    """The family and state that would build this condition; an empty state if none would."""
    if isinstance(condition, Lookup):
        return "table", condition.subset
    shape = condition.shape if isinstance(condition, Gate) else "and"
    parts = condition.parts if isinstance(condition, Gate) else (condition,)
    literals = [part for part in parts if isinstance(part, Literal)]
    if len(literals) < len(parts):
        return "and", ()
    # An "or" is the negated "and" of the opposite literals.
    opposite = (shape != "parity" and literal.positive == (shape == "or") for literal in literals)
    items = (2 * literal.index + flip for literal, flip in zip(literals, opposite, strict=True))
    return "and" if shape == "or" else shape, tuple(items)


def _one_more(
    families: Families, condition: Condition, shape: str, family: str, target: Target
) -> list[Condition]:
    holds, all_rows = condition.holds, condition.sample.all_rows
    if shape == "and":
        wanted = target.within(holds)
    elif shape == "or":
        wanted = target.within(~holds)
    else:
        wanted = target.through(all_rows ^ holds, holds)
    proposals = islice(families.propose(family, wanted), 2)
    return [refit_lookups(_paired(shape, condition, new), target).flattened() for new in proposals]


def _paired(shape: str, old: Condition, new: Condition) -> Condition:
    if shape == "parity" and not isinstance(new, Gate):
        # Relabelling a table absorbs any parity of its own attributes.
        parts = old.parts if isinstance(old, Gate) and old.shape == "parity" else (old,)
        kept = [part for part in parts if not part.attributes <= new.attributes]
        if not kept:
            return new
        old = join("parity", kept)
    return Gate.of(shape, (old, new))
