"""What a rule gives on rows with gaps: a value wherever every way of filling them in agrees.

This needs only NumPy, since an exported function carries the parts that it calls. A rule is one of
these lists, where a value is a nominal value or the label of a range:

    ["in", column, values]        ["missing", column]        ["compare", column, sign, column]
    ["and", rule, ...]            ["or", rule, ...]          ["not", rule]
    ["count", rule, ...]          ["count in", counts, rule, ...]
    ["table", columns, default, lines]

A table has a line for each cell that does not give `default`: its codes, and then its output.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

UNKNOWN = -1  # an output that is not settled, and the code of an empty cell
UNSEEN = -2  # the code of a value that training never saw: it is unknown, but not missing
MAX_CASES = 4096  # ways of filling in one row that are tried
MAX_PATHS = 2_000_000  # through a table, that are followed at once

Rule = Sequence[Any]
Levels = Mapping[str, Sequence[Any]]  # each column's values; a code is a position among them
Cases = dict[Any, np.ndarray]  # codes by column, and 0 or 1 by ("missing", column)
Evaluator = Callable[[Cases], np.ndarray]

_SIGNS = {"=": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal}


def settled_outputs(rule: Rule, codes: Mapping[str, np.ndarray], levels: Levels) -> np.ndarray:
    """Each row's output, or UNKNOWN.

    Working up from the tests is exact for a column that is read once. It would miss that
    `(a and b) or (not a and c)` holds whenever b and c do, so such a column is tried at each level.
    """
    cases: Cases = {name: np.maximum(column, UNKNOWN) for name, column in codes.items()}
    for kind, name, *_ in tests_of(rule):
        if kind == "missing":
            cases[kind, name] = (codes[name] == UNKNOWN).astype(np.int8)
    return settled(evaluator(rule, levels), cases, levels_to_try(rule, levels))


def settled(evaluate: Evaluator, cases: Cases, trials: Mapping[Any, list[int]]) -> np.ndarray:
    """The outputs, with each gap in a column of `trials` tried at each of its levels."""
    outputs = evaluate(cases)
    if trials:
        n_cases = sum((cases[name] < 0) * np.log2(len(tried)) for name, tried in trials.items())
        is_open = (outputs == UNKNOWN) & (n_cases < np.log2(MAX_CASES + 0.5))
        outputs[is_open] = _by_cases(evaluate, _some(cases, is_open), trials)
    return outputs


def _by_cases(evaluate: Evaluator, cases: Cases, trials: Mapping[str, list[int]]) -> np.ndarray:
    """Fill in each row's first gap among `trials` in every way, while the outputs agree."""
    has_gap = np.array([cases[name] == UNKNOWN for name in trials])
    first_gap, is_open = has_gap.argmax(axis=0), has_gap.any(axis=0)
    n_trials = np.array([len(tried) for tried in trials.values()])[first_gap]
    outputs = np.full(len(first_gap), UNKNOWN)
    for trial in range(n_trials.max(initial=0)):
        if not len(rows := np.flatnonzero(is_open & (trial < n_trials))):
            break
        filled = _some(cases, rows)
        for place, (name, tried) in enumerate(trials.items()):
            filled[name][first_gap[rows] == place] = tried[trial % len(tried)]
        found = evaluate(filled)
        found[found == UNKNOWN] = _by_cases(evaluate, _some(filled, found == UNKNOWN), trials)
        outputs[rows] = np.where((trial == 0) | (found == outputs[rows]), found, UNKNOWN)
        is_open &= outputs != UNKNOWN
    return outputs


def _some(cases: Cases, rows: np.ndarray) -> Cases:
    return {key: column[rows] for key, column in cases.items()}


def levels_to_try(rule: Rule, levels: Levels) -> dict[str, list[int]]:
    """For columns that are compared or read twice, one of each set of levels that test alike."""
    # For each reading of a column, what it makes of each level.
    answers: dict[str, list[Sequence[Any]]] = defaultdict(list)
    for test in tests_of(rule):
        match test:
            case ["in", name, values]:
                answers[name].append(_among(levels[name], values))
            case ["table", names, *_]:
                for name in names:
                    answers[name].append(levels[name])
            case ["compare", left, _, right]:
                for name in (left, left, right, right):
                    answers[name].append(levels[name])
    trials = {}
    for name in sorted(answers, key=lambda name: -len(answers[name])):
        if len(answers[name]) > 1:
            by_answers = {own: code for code, own in enumerate(zip(*answers[name], strict=True))}
            trials[name] = list(by_answers.values())
    return trials


def tests_of(rule: Rule) -> Iterator[Rule]:
    if rule[0] in ("in", "missing", "compare", "table"):
        yield rule
    else:
        for part in rule[2:] if rule[0] == "count in" else rule[1:]:
            yield from tests_of(part)


def _among(values: Sequence[Any], listed: Sequence[Any]) -> list[bool]:
    wanted = set(listed)
    return [value in wanted for value in values]


def parts_of(rule: Rule, levels: Levels) -> tuple[Callable[..., Evaluator], list[Any], list[Rule]]:
    """The function that makes the rule's evaluator, its arguments, and the rules below it."""
    match rule:
        case ["missing", name]:
            return flag, [("missing", name)], []
        case ["in", name, values]:
            return among, [name, _among(levels[name], values)], []
        case ["compare", left, sign, right]:
            return comparison, [left, levels[left], sign, right, levels[right]], []
        case ["table", names, default, lines]:
            return table_of, [names, [len(levels[name]) for name in names], default, lines], []
        case ["count in", counts, *parts]:
            by_count = np.isin(np.arange(len(parts) + 1), counts)
        case [kind, *parts]:
            n = np.arange(len(parts) + 1)
            by_count = {"and": n == len(parts), "or": n > 0, "not": n == 0, "count": n}[kind]
    return gate, [by_count.astype(int)], parts


def evaluator(rule: Rule, levels: Levels) -> Evaluator:
    make, arguments, parts = parts_of(rule, levels)
    return make(*arguments, *(evaluator(part, levels) for part in parts))


def flag(key: Any) -> Evaluator:
    return lambda cases: cases[key].copy()


def among(name: str, holds: Sequence[bool]) -> Evaluator:
    """A test of one column, which `holds` at some of its levels."""
    by_code = np.array([*holds, UNKNOWN if len(set(holds)) > 1 else any(holds)], np.int8)
    return lambda cases: by_code[cases[name]]


def comparison(left: str, lefts: Any, sign: str, right: str, rights: Any) -> Evaluator:
    first, second = np.array(lefts, dtype=object), np.array(rights, dtype=object)
    return lambda cases: np.where(
        (cases[left] == UNKNOWN) | (cases[right] == UNKNOWN),
        UNKNOWN,
        _SIGNS[sign](first[cases[left]], second[cases[right]]),
    )


def gate(outputs: Any, *parts: Evaluator) -> Evaluator:
    """Gives `outputs[n]` if n parts hold. In Kleene's logic, each is 0, 1 or UNKNOWN by itself."""
    by_count = np.asarray(outputs)
    run = np.cumsum(np.diff(by_count, prepend=by_count[0]) != 0)  # of counts with one output

    def evaluate(cases: Cases) -> np.ndarray:
        found = np.array([part(cases) for part in parts])
        fewest, most = (found == 1).sum(axis=0), (found != 0).sum(axis=0)
        return np.where(run[fewest] == run[most], by_count[fewest], UNKNOWN)

    return evaluate


def table_of(names: Sequence[str], shape: list[int], default: int, lines: Any) -> Evaluator:
    trie = _Trie(np.reshape(lines, (-1, len(names) + 1)).astype(np.int64), default, shape)
    return lambda cases: trie.look_up(np.array([cases[name] for name in names]))


class _Trie:
    """A table as a tree that asks for each column in turn. A gap follows every branch."""

    def __init__(self, lines: np.ndarray, default: int, shape: list[int]) -> None:
        self.default, self.shape, self.branches = default, shape, []
        nodes = np.zeros(len(lines), np.int64)
        for codes, n_levels in zip(lines.T, shape, strict=False):
            # A branch is numbered by its parent and its code. Its place is its own node's number.
            branches, nodes = np.unique(nodes * n_levels + codes, return_inverse=True)
            self.branches.append(branches)
        self.outputs = lines[np.argsort(nodes), -1]

    def look_up(self, columns: np.ndarray) -> np.ndarray:
        n_ways = np.exp2(np.minimum(np.log2(np.maximum(self.shape, 1)) @ (columns == UNKNOWN), 60))
        n_paths = np.minimum(n_ways, len(self.outputs)).cumsum()
        blocks = np.split(columns, np.flatnonzero(np.diff(n_paths // MAX_PATHS)) + 1, axis=1)
        return np.concatenate([self._walk(block) for block in blocks])

    def _walk(self, columns: np.ndarray) -> np.ndarray:
        rows = np.arange(columns.shape[1])  # for each path, whose it is and the node that it is at
        nodes, meets_default = np.zeros_like(rows), np.zeros(len(rows), bool)
        for codes, n_levels, branches in zip(columns, self.shape, self.branches, strict=True):
            start = nodes * n_levels + np.maximum(codes[rows], 0)
            n_wanted = np.where(codes[rows] == UNKNOWN, n_levels, 1)
            first = branches.searchsorted(start)
            n_found = branches.searchsorted(start + n_wanted) - first
            meets_default[rows[n_found < n_wanted]] = True
            rows = rows.repeat(n_found)
            nodes = (first - n_found.cumsum() + n_found).repeat(n_found) + np.arange(len(rows))
        outputs = np.full(len(meets_default), self.default)
        outputs[rows] = self.outputs[nodes]
        differs = meets_default[rows] | (outputs[rows] != self.outputs[nodes])
        outputs[rows[differs]] = UNKNOWN
        return outputs
