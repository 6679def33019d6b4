"""Tables that come from a game or from chance, rather than from a rule over every possible row."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cifeatures.data.concepts import span

SQUARES = tuple(
    f"{row}_{column}"
    for row in ("top", "middle", "bottom")
    for column in ("left", "centre", "right")
)
_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
LINES = tuple(tuple(SQUARES[square] for square in line) for line in _LINES)
RISK_GENES = ("gene3", "gene8")

Board = tuple[str, ...]


def tic_tac_toe_endgames() -> pd.DataFrame:
    """Every board on which a game that x began can end (Aha, 1991)."""
    boards = sorted(set(_endgames(("blank",) * 9, "x", set())))
    table = pd.DataFrame(boards, columns=list(SQUARES))
    return table.assign(x_wins=["yes" if _has_line(board, "x") else "no" for board in boards])


def _endgames(board: Board, player: str, visited: set[Board]) -> Iterator[Board]:
    visited.add(board)
    if _has_line(board, "x") or _has_line(board, "o") or "blank" not in board:
        yield board
        return
    for square, mark in enumerate(board):
        following = (*board[:square], player, *board[square + 1 :])
        if mark == "blank" and following not in visited:
            yield from _endgames(following, "o" if player == "x" else "x", visited)


def _has_line(board: Board, player: str) -> bool:
    return any(all(board[square] == player for square in line) for line in _LINES)


def gene_interaction(n_people: int, rng: np.random.Generator) -> pd.DataFrame:
    """Risk is 90% if exactly one of two genes has one copy of the variant, and otherwise 10%.

    Half of all people have one copy of a gene's variant, so neither gene alone shifts the risk.
    """
    copies = pd.DataFrame(rng.binomial(2, 0.5, (n_people, 10)), columns=list(span(1, 10, "gene")))
    at_risk = (copies[list(RISK_GENES)] == 1).sum(axis="columns") == 1
    ill = rng.random(n_people) < np.where(at_risk, 0.9, 0.1)
    genotypes = copies.map(lambda n_copies: ("CC", "CT", "TT")[n_copies])
    return genotypes.assign(ill=np.where(ill, "yes", "no"))


def pure_noise(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(rng.integers(2, size=(n_rows, 17)), columns=[*span(1, 16), "class"])


def with_label_noise(table: pd.DataFrame, share: float, rng: np.random.Generator) -> pd.DataFrame:
    """`table` with that share of its 0/1 `class` column flipped."""
    flipped = rng.permutation(len(table)) < round(share * len(table))
    return table.assign(**{"class": table["class"].to_numpy() ^ flipped})
