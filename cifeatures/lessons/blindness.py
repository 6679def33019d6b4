"""Why a tree is blind to XOR, and why it repeats subtrees."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cifeatures.data.concepts import Concept, dnf, span
from cifeatures.features.cells import all_cells, find_cells
from cifeatures.features.feature import tally_cells
from cifeatures.information import information_gain
from cifeatures.lessons.puzzle import PuzzleData
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.tree import Node, Tree

TERM_LENGTH = 3


class Piles(NamedTuple):
    """The training rows, sorted by their answers to some questions."""

    counts: dict[str, list[int]]  # by class, for each pile's answers, such as "a4 = 0, a5 = 1"
    gain: float  # bits a row


def piles(puzzle: PuzzleData, names: Sequence[str]) -> Piles:
    problem = puzzle.problem
    if not names:
        return Piles({"all rows": np.bincount(problem.y).tolist()}, 0.0)
    asked = [attribute for attribute in problem.attributes if attribute.name in names]
    rows = problem.rows_over(asked)
    cells, counts = tally_cells(rows, problem.y, len(problem.classes))
    answers = (
        ", ".join(
            f"{attribute.name} = {attribute.labels[code]}"
            for attribute, code in zip(asked, cell, strict=True)
        )
        for cell in cells
    )
    gain = information_gain(find_cells(all_cells(asked), rows), problem.y)
    return Piles(dict(zip(answers, counts.tolist(), strict=True)), gain)


@cache
def single_gains(puzzle: PuzzleData) -> dict[str, float]:
    return {name: piles(puzzle, [name]).gain for name in puzzle.problem.names}


@cache
def first_question(puzzle: PuzzleData) -> str | None:
    return C45Classifier().fit(*puzzle.training_rows).tree_.root.attribute


class Repeats(NamedTuple):
    concept: Concept
    tree: Tree
    copies: frozenset[Node]  # the roots of the subtrees that each spell out the same term
    term: tuple[str, ...]


@cache
def repeats(n_terms: int) -> Repeats:
    """The tree for an "or" of terms, grown on every row, and the term that it repeats most."""
    terms = [span(TERM_LENGTH * i + 1, TERM_LENGTH * (i + 1)) for i in range(n_terms)]
    concept = dnf(*terms, n_attributes=TERM_LENGTH * n_terms + 2)
    rows = concept.all_rows()
    tree = C45Classifier().fit(rows.drop(columns="class"), rows["class"]).tree_
    copies = {
        term: frozenset(node for node in tree.nodes() if _tested_below(node) == sorted(term))
        for term in terms
    }
    term = max(terms, key=lambda term: len(copies[term]))
    return Repeats(concept, tree, copies[term], term)


def _tested_below(node: Node) -> list[str]:
    below = [name for child in node.children for name in _tested_below(child)]
    return sorted([node.attribute, *below]) if node.attribute else []
