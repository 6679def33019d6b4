"""Where new features come from. Most build on the beam search in `families.py`.

A proposer is a heuristic for one kind of concept that small mutations cannot reach. It takes a
`Request` and yields feature sets. It may yield an empty set to let the caller stop it.
"""

from collections.abc import Callable, Iterator

from cifeatures.methods.constructor.fitness import Features
from cifeatures.methods.constructor.proposers.assembling import (
    best_of_each_family,
    joined_conditions,
    nested_conditions,
    rule_lists,
)
from cifeatures.methods.constructor.proposers.elimination import solved_parities
from cifeatures.methods.constructor.proposers.families import Request
from cifeatures.methods.constructor.proposers.lookahead import lookahead_terms
from cifeatures.methods.constructor.proposers.subsets import scanned_tables

Proposer = Callable[[Request], Iterator[Features]]

# Those that seed the first population, with their titles. The `factor` mutation calls one more,
# `annealing.annealed_tables`.
PROPOSERS: dict[Proposer, str] = {
    best_of_each_family: "beam search",
    solved_parities: "parity solver",
    joined_conditions: "joined conditions",
    nested_conditions: "nested conditions",
    rule_lists: "rule list",
    lookahead_terms: "lookahead",
    scanned_tables: "subset scan",
}
QUICK = (best_of_each_family, rule_lists)  # run on every table
