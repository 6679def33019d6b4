"""Proposing many "and" terms at once, from a tree that looks one step ahead.

A greedy tree never splits on an attribute that only decides which others matter, such as a
multiplexer's address bit. This tree also credits an attribute with its synergy: how much more
information the others give once it is known.
"""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from cifeatures.bitsets import RowInt
from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.conditions import Condition, Literal, join
from cifeatures.methods.constructor.fitness import Features
from cifeatures.methods.constructor.proposers.families import Families, Request
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.constructor.targets import Target

Step = tuple[int, int]  # an attribute and its value


def lookahead_terms(request: Request) -> Iterator[Features]:
    for target in request.targets:
        for terms in _paths(request.families, target):
            yield (join("or", terms),) if terms else ()
            if terms and request.families.sample.incomplete:  # the search takes any gap as unknown
                yield tuple(terms)


def _paths(families: Families, target: Target) -> Iterator[list[Condition] | None]:
    """Yield None after each node, and lastly the paths to the leaves that favour `yes`."""
    sample = families.sample
    if sample.table.work(2) * len(sample.attributes) ** 2 / 2 > tuning.LOOKAHEAD_WORK:
        return
    n_yes, n_no = target.sizes(sample.all_rows)
    terms: list[Condition] = []
    nodes: list[tuple[tuple[Step, ...], RowInt]] = [((), sample.all_rows)]
    for path, rows in nodes:  # breadth first: the list grows as it is read
        has_room = len(nodes) < tuning.LOOKAHEAD_NODES
        attribute = _best_attribute(families, target.within(rows)) if has_room else None
        if attribute is not None:
            for code, having in enumerate(sample.values(attribute)):
                nodes.append(((*path, (attribute, code)), rows & having))
            yield None
            continue
        yes, no = target.sizes(rows)
        if path and yes * n_no > no * n_yes:
            terms.append(join("and", [_has_value(sample, step) for step in sorted(path)]))
    yield terms


def _best_attribute(families: Families, target: Target) -> int | None:
    """The attribute that says most, alone or as the others' context, if it beats chance."""
    if not target.is_mixed:
        return None
    sample, code = families.sample, families.sample.proposal_code
    table = families.table_for(target, max_rows=sample.n_rows)
    n = table.n_attributes
    unsplit = code.bits(target.sizes(sample.all_rows))
    alone = table.extension_bits(np.empty((1, 0), np.int64), code, onward=True)[0]
    paired = table.extension_bits(np.arange(n)[:, None], code, onward=True)
    paired = np.minimum(paired, paired.T)
    np.fill_diagonal(paired, alone)

    freedom = np.diff(table.starts)
    freedoms = np.outer(freedom, freedom)
    synergy = alone[:, None] + alone - paired - unsplit + (tuning.CELL_BITS - 0.75) * freedoms
    splits = unsplit - alone != 0  # false for attributes that are constant on these rows
    synergy[~(splits[:, None] & splits) | np.eye(n, dtype=bool)] = 0
    # By chance each degree of freedom adds about 0.75 bits, give or take 1.
    as_context = synergy.sum(axis=1) - 3.5 * sqrt(freedom[splits].sum()) * np.sqrt(freedom)
    scores = np.maximum(as_context * 1.5, unsplit - alone - sample.naming_bits(1) - 3)
    return int(scores.argmax()) if scores.max() > 0 else None


def _has_value(sample: StratifiedSample, step: Step) -> Condition:
    attribute, code = step
    first = sample.first_questions[attribute]
    if sample.attributes[attribute].n_levels == 2:
        return Literal(sample, first, positive=code == 1)
    return Literal(sample, first + code)
